//go:build linux

package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// agentsVariable names a folder in which .ci/agents/package.json is installed.
const agentsVariable = "ASSAY_TEST_AGENTS"

// agentsDir is that folder, or else .cache/agents in the checkout.
func agentsDir() string {
	if dir := os.Getenv(agentsVariable); dir != "" {
		return dir
	}
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", ".cache", "agents")
}

// agentsPath returns a folder with the pinned agent CLIs and Node, to go first on PATH.
func agentsPath(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"claude", "codex", "gemini", "opencode"} {
		program, err := filepath.EvalSymlinks(filepath.Join(agentsDir(), "node_modules", ".bin", name))
		Need(t, "the agent CLIs (mkdir -p .cache/agents && cp .ci/agents/package.json .cache/agents && npm install --prefix .cache/agents)", err)
		link(t, program, filepath.Join(dir, name))
	}
	for _, name := range []string{"node", "rg"} { // OpenCode would download ripgrep
		link(t, Program(t, name), filepath.Join(dir, name))
	}
	return dir
}

func link(t testing.TB, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}
