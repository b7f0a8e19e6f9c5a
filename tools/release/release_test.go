package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"assay/internal/archive"
)

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
	return string(out)
}

func TestArchiveWorksOutsideTheCheckout(t *testing.T) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("it compiles every package again, and uses tar and sha256sum")
	}
	out := t.TempDir()
	t.Chdir("../..")
	if err := release("v1.2.3", out, []string{"linux/" + runtime.GOARCH}); err != nil {
		t.Fatal(err)
	}
	name := "assay_v1.2.3_linux_" + runtime.GOARCH
	run(t, out, "sha256sum", "--check", "SHA256SUMS")
	run(t, out, "tar", "-xzf", name+".tar.gz")
	if err := os.CopyFS(filepath.Join(out, "changelog"), os.DirFS("examples/changelog")); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(out, name, "assay")
	if got := run(t, out, program, "version"); got != "assay version v1.2.3\n" {
		t.Errorf("version: %q", got)
	}
	if got := run(t, out, program, "check", "changelog", "--format", "json"); !strings.Contains(got, `"status": "clean"`) {
		t.Errorf("check: %s", got)
	}
	run(t, filepath.Join(out, name), "ls", "LICENSE", "docs/check.md", "licenses/github.com/spf13/cobra/LICENSE.txt")
}

func TestPackIsReproducible(t *testing.T) {
	files := fstest.MapFS{"assay": {Data: []byte("program"), Mode: 0o755}, "docs/ci.md": {Data: []byte("manual"), Mode: 0o644}}
	for _, asZip := range []bool{false, true} {
		name, data, err := pack("top", asZip, files)
		if err != nil {
			t.Fatal(err)
		}
		if _, again, _ := pack("top", asZip, files); !bytes.Equal(data, again) {
			t.Errorf("%s differs from run to run", name)
		}
		entries, err := archive.Read(name, data, archive.NewBudget())
		if err != nil || len(entries) != 2 || entries[0].Path != "top/assay" || !entries[0].Executable || string(entries[1].Data) != "manual" {
			t.Errorf("%s: %v, %+v", name, err, entries)
		}
	}
}
