package main

import (
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"assay": main})
}

type scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// runScripts runs testdata/<area>/*.txtar, each with a home and a store of its
// own. $REPO is the checkout. An area's own set-up and commands go in params.
func runScripts(t *testing.T, area string, params testscript.Params) {
	t.Helper()
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	setUp, commands := params.Setup, scriptCommands{"exits": exits}
	maps.Copy(commands, params.Cmds)
	params.Dir, params.Cmds = filepath.Join("testdata", area), commands
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("REPO", repo)
		env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
		env.Setenv("ASSAY_HOME", t.TempDir())
		if setUp == nil {
			return nil
		}
		return setUp(env)
	}
	testscript.Run(t, params)
}

// exits runs a program and checks its exact exit code: exits 2 assay check nowhere.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
