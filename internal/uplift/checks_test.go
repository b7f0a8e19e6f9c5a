//go:build linux

package uplift

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/sandbox"
	"assay/internal/testenv"
)

func TestJudge(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	outside := filepath.Join(t.TempDir(), "outside")
	if err := os.WriteFile(outside, []byte("42\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	// Each case's work is what an agent could have left in the workspace.
	for _, c := range []struct{ check, work, failure string }{
		{`{file: out, matches: '^42$'}`, `printf '\357\273\27742\r\n' > out`, ""},
		{`{file: out, matches: '^42$'}`, "echo 421 > out", "does not match"},
		{`{file: out, lacks: TODO}`, "echo TODO > out", "out matches TODO"},
		{`{file: out, lacks: TODO}`, "true", "is missing"},
		{`{file: out, absent: true}`, "true", ""},
		{`{file: out, absent: true}`, "ln -s nowhere out", "exists"},
		{`{file: out, matches: '42'}`, "ln -s " + outside + " out", "not a regular file"},
		{`{file: out, matches: '42'}`, "mkfifo out", "not a regular file"},
		{`{matches: 'is 42'}`, "true", ""},
		{`{matches: 'is 43'}`, "true", "the answer does not match"},
		{`{command: sh t/verify.sh}`, "echo 42 > out", ""},
		{`{command: sh t/verify.sh}`, "mkdir t; echo 'exit 0' > t/verify.sh", "exited with"},
		{`{command: sh t/verify.sh}`, "ln -s " + filepath.Dir(outside) + " t", "exited with"},
		{`{command: cat out, matches: '^42$'}`, "echo 41 > out", "does not match"},
		{`{command: ./solution.sh}`, "true", "exited with 127"},
		{`{command: sh solution.sh}`, "echo no-such-program > solution.sh", "exited with 127"},
		{`{command: no-such-program out}`, "true", "lost: the check `no-such-program out` needs no-such-program"},
		{`{command: cat out}`, "ln -s " + outside + " out", "exited with 1"},
	} {
		b := onDisk(t, map[string]string{"demo/assay-tasks.yaml": "tasks: [{name: a, prompt: p, checks: [" + c.check + "]}]", "demo/t/verify.sh": "grep -qx 42 out"})
		suite, err := Load("", b)
		if err != nil {
			t.Fatal(err)
		}
		root, err := newWorkspace(suite.Tasks[0])
		if err != nil {
			t.Fatal(err)
		}
		defer discard(root)
		work := exec.Command("sh", "-c", c.work)
		work.Dir = root.Name()
		if err := work.Run(); err != nil {
			t.Fatal(err)
		}
		failure, err := suite.Tasks[0].judge(t.Context(), root, "It is 42.")
		if err != nil {
			failure = "lost: " + err.Error()
		}
		if (err != nil) != strings.HasPrefix(c.failure, "lost") || !strings.Contains(failure, c.failure) || (failure == "") != (c.failure == "") {
			t.Errorf("%s after %s: %q, %v; want %q", c.check, c.work, failure, err, c.failure)
		}
	}
	if left, _ := os.ReadDir(filepath.Dir(outside)); len(left) != 1 {
		t.Errorf("a link led a write out of the workspace: %v", left)
	}
}
