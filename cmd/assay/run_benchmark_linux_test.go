package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// BenchmarkRun times three jobs natively and in each sandbox that is on PATH.
// The sandboxes take turns, so that a busy machine slows them alike, and each
// metric is a median in milliseconds. CPU time covers the whole tree of processes.
func BenchmarkRun(b *testing.B) {
	tools, workspace := b.TempDir(), b.TempDir()
	assay, settings := filepath.Join(tools, "assay"), filepath.Join(tools, "srt.json")
	if output, err := exec.Command("go", "build", "-o", assay, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	files := map[string]string{settings: `{"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []}}`}
	for i := range 5000 {
		files[fmt.Sprintf("%s/src/%d/%d.txt", workspace, i%50, i)] = fmt.Sprintln("line", i)
	}
	for path, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			b.Fatal(err)
		}
	}
	// A version manager's shim would slow only the native run.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		b.Fatal(err)
	}
	sandboxes := map[string][]string{
		"native": {},
		"assay":  {assay, "run", "--workspace-only", "--"},
		"strace": {"bwrap", "--ro-bind", "/", "/", "--bind", workspace, workspace, "--bind", tools, tools, "--dev", "/dev", "--proc", "/proc", "--unshare-all",
			"strace", "-f", "--seccomp-bpf", "-e", "trace=%file,%network", "-o", tools + "/trace"},
		"srt": {"srt", "--settings", settings, "--"},
	}
	for _, job := range [][]string{{"true"}, {string(python), "-c", "import json, http.client, asyncio"}, {"grep", "-rc", "line", "src"}} {
		b.Run(filepath.Base(job[0]), func(b *testing.B) {
			samples := map[string][]time.Duration{}
			for b.Loop() {
				for name, prefix := range sandboxes {
					command := slices.Concat(prefix, job)
					cmd := exec.Command(command[0], command[1:]...)
					if cmd.Err != nil {
						continue
					}
					cmd.Dir, cmd.Env = workspace, append(os.Environ(), "ASSAY_HOME="+tools+"/state")
					wall, cpu := timeTree(b, cmd)
					samples[name+"-ms"], samples[name+"-cpu-ms"] = append(samples[name+"-ms"], wall), append(samples[name+"-cpu-ms"], cpu)
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, times := range samples {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
			}
		})
	}
}

// timeTree also waits for orphans, whose time would otherwise be lost: bubblewrap leaves one.
func timeTree(b *testing.B, cmd *exec.Cmd) (wall, cpu time.Duration) {
	children := func() time.Duration {
		var usage unix.Rusage
		_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		b.Fatal(err)
	}
	before, start := children(), time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v", cmd, err)
	}
	wall = time.Since(start)
	for err := error(nil); !errors.Is(err, unix.ECHILD); {
		_, err = unix.Wait4(-1, nil, 0, nil)
	}
	return wall, children() - before
}
