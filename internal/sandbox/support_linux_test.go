package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/testenv"
)

// oldKernel is Ubuntu 24.04's Landlock ABI. The run as an ordinary user takes that path.
const oldKernel = 4

const ordinaryVariable = "ASSAY_TEST_ORDINARY"

// effects parses lines such as "read ${workspace}/**", in which "./" is the workspace.
func effects(lines ...string) effect.Set {
	var set effect.Set
	for _, line := range lines {
		kind, object, _ := strings.Cut(line, " ")
		if rest, ok := strings.CutPrefix(object, "./"); ok {
			object = effect.Workspace + "/" + rest
		}
		set = append(set, effect.Effect{Kind: effect.Kind(kind), Object: object})
	}
	return set
}

func grant(lines ...string) Grant { return Grant{Scope: effects(lines...)} }

// folder makes a folder from pairs of a path and its content.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	dir := canonical(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o644))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return "<absent>"
	}
	return string(data)
}

// ran is a finished run, with what it printed.
type ran struct {
	Result
	t      testing.TB
	output string
}

func start(t testing.TB, spec Spec, command ...string) ran {
	t.Helper()
	testenv.Need(t, "the sandbox", Available())
	if !strings.Contains(command[0], "/") {
		testenv.Program(t, command[0])
	}
	var output strings.Builder
	spec.Command, spec.Stdout, spec.Stderr = command, &output, &output
	if spec.Workspace == "" {
		spec.Workspace = folder(t)
	}
	if spec.Limits.Time == 0 {
		spec.Limits.Time = 5 * time.Minute
	}
	if os.Getenv(ordinaryVariable) != "" {
		spec.landlockABI = oldKernel
	}
	result, err := Run(t.Context(), spec)
	if err != nil {
		t.Fatalf("%v\n%s", err, output.String())
	}
	return ran{result, t, output.String()}
}

func shell(t testing.TB, spec Spec, script string) ran {
	t.Helper()
	return start(t, spec, "sh", "-c", script)
}

// python runs a script in which attempt(f) prints "ok" or the name of the error.
func python(t testing.TB, spec Spec, script string) ran {
	t.Helper()
	const prelude = `
import ctypes, errno, os, socket, sys
libc = ctypes.CDLL(None, use_errno=True)
def attempt(f):
    try:
        if f() == -1: raise OSError(ctypes.get_errno(), "")
        print("ok", end=" ", flush=True)
    except OSError as e:
        print(errno.errorcode.get(e.errno, e), end=" ", flush=True)
`
	return start(t, spec, "python3", "-c", prelude+script)
}

func (r ran) prints(want string) ran {
	r.t.Helper()
	if got := strings.Join(strings.Fields(r.output), " "); got != want {
		r.t.Errorf("printed %q, want %q\nexit %d %s %s\n%v", got, want, r.ExitCode, r.StartError, r.Notes, r.Attempts)
	}
	return r
}

func (r ran) has(outcome evidence.Outcome, lines []string) ran {
	r.t.Helper()
	for _, e := range effects(lines...) {
		if !slices.ContainsFunc(r.Attempts, func(a evidence.Attempt) bool { return a.Effect == e && a.Outcome == outcome && !a.Runtime }) {
			r.t.Errorf("%s was not recorded as %s in %v", e, outcome, r.Attempts)
		}
	}
	return r
}

func (r ran) denied(lines ...string) ran  { r.t.Helper(); return r.has(evidence.Denied, lines) }
func (r ran) allowed(lines ...string) ran { r.t.Helper(); return r.has(evidence.Allowed, lines) }

// quiet checks that the run succeeded, with no denial that a user would be shown.
func (r ran) quiet() ran {
	r.t.Helper()
	for _, a := range r.Attempts {
		if a.Outcome == evidence.Denied && !a.Runtime {
			r.t.Errorf("denied %s for %s", a.Effect, a.Program)
		}
	}
	if r.ExitCode != 0 || r.Exceeded != "" {
		r.t.Errorf("exit %d %s %s\n%s", r.ExitCode, r.StartError, r.Exceeded, r.output)
	}
	return r
}
