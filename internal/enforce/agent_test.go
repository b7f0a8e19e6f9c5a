package enforce

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/store"
	"assay/internal/testenv"
)

// A script stands in for the agent here, since no real one can be made to renew a login offline.
const renewing = `#!/bin/bash
cd ~
echo '{"token": "renewed"}' >.claude/.credentials.json
echo transcript >.claude/projects/log
echo cache >.claude/cache
echo changed >.claude.json
echo changed >.claude/settings.json
cat .claude/.credentials.json >$OLDPWD/stolen
`

func TestWhatAnAgentsRunLeavesInItsHome(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	home, workspace := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	for name, content := range map[string]string{".claude/.credentials.json": "{}", ".claude/settings.json": "{}", ".claude.json": "{}", "bin/claude": renewing} {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	_, err := Run(t.Context(), Options{Command: []string{home + "/bin/claude"}, Workspace: workspace, Policy: policy.Default(), Store: store.Store{Dir: t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		home + "/.claude/.credentials.json": `{"token": "renewed"}` + "\n", home + "/.claude/projects/log": "transcript\n",
		home + "/.claude/cache": "", home + "/.claude.json": "{}", home + "/.claude/settings.json": "{}", workspace + "/stolen": "",
	} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
}
