package speed

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

var library = flag.String("skills", "", "a folder of skills to check; by default, copies of the examples")

// cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

func run(b *testing.B, env []string, command ...string) cost {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v", command[0], err)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

func build(b *testing.B) string {
	b.Helper()
	b.Setenv("ASSAY_HOME", b.TempDir())
	program := filepath.Join(b.TempDir(), "assay")
	run(b, nil, "go", "build", "-o", program, "assay/cmd/assay")
	return program
}

func skills(b *testing.B) string {
	b.Helper()
	if *library != "" {
		return *library
	}
	dir := b.TempDir()
	for i := range 1000 {
		if err := os.CopyFS(filepath.Join(dir, fmt.Sprint(i)), os.DirFS("../../examples")); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

func checkCommand(program string, targets ...string) []string {
	return append([]string{program, "check", "--format", "jsonl", "--fail-on", "never"}, targets...)
}

// ratios collects one figure from each round, and reports the medians.
type ratios map[string][]float64

func (r ratios) add(unit string, value float64) { r[unit] = append(r[unit], value) }

func (r ratios) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range r {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

func BenchmarkLibrary(b *testing.B) {
	program, dir, figures := build(b), skills(b), ratios{}
	for b.Loop() {
		hashing := run(b, nil, "sh", "-c", `find "$0" -type f -print0 | xargs -0 sha256sum`, dir)
		two := run(b, []string{"GOMAXPROCS=2"}, checkCommand(program, dir)...)
		one := run(b, nil, append([]string{"taskset", "-c", "0"}, checkCommand(program, dir)...)...)
		figures.add("cpu-s", two.cpu.Seconds())
		figures.add("x-sha256sum", float64(two.cpu)/float64(hashing.cpu))
		figures.add("x-one-core", float64(one.wall)/float64(two.wall))
		figures.add("peak-MB", float64(two.peakBytes)/1e6)
	}
	figures.report(b)
}

func BenchmarkTenLibraries(b *testing.B) {
	program, dir, copies, figures := build(b), skills(b), b.TempDir(), ratios{}
	for i := range 10 {
		linkTree(b, dir, filepath.Join(copies, fmt.Sprint(i)))
	}
	for b.Loop() {
		once, tenTimes := run(b, nil, checkCommand(program, dir)...), run(b, nil, checkCommand(program, copies)...)
		figures.add("x-one-library", float64(tenTimes.cpu)/float64(once.cpu))
		figures.add("peak-MB", float64(tenTimes.peakBytes)/1e6)
	}
	figures.report(b)
}

// linkTree copies a folder with hard links, which take no room.
func linkTree(b *testing.B, from, to string) {
	b.Helper()
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, name), 0o755)
		}
		return os.Link(filepath.Join(from, name), filepath.Join(to, name))
	})
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkOneSkill(b *testing.B) {
	program, figures := build(b), ratios{}
	for b.Loop() {
		const runs = 20
		for range runs {
			git, check := run(b, nil, "git", "--version"), run(b, nil, program, "check", "../../examples/changelog")
			figures.add("ms", float64(check.wall)/float64(time.Millisecond))
			figures.add("x-git", float64(check.wall)/float64(git.wall))
		}
	}
	figures.report(b)
}
