//go:build linux

package testenv

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// agentsVariable names a folder in which .ci/agents/package.json is installed.
const agentsVariable = "ASSAY_TEST_AGENTS"

// agentsDir is that folder, or else .cache/agents in the checkout, which CI fills on first use.
func agentsDir(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv(agentsVariable); dir != "" {
		return dir
	}
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	Need(t, "the checkout's path", err)
	checkout := filepath.Dir(strings.TrimSpace(string(module)))
	dir := filepath.Join(checkout, ".cache", "agents")
	if os.Getenv("CI") != "" {
		Need(t, "the agent CLIs", install(filepath.Join(checkout, ".ci", "agents", "package.json"), dir))
	}
	return dir
}

// install holds a lock, because the tests of several packages run at once.
func install(manifest, dir string) error {
	pinned, err := os.ReadFile(manifest)
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	stamp := filepath.Join(dir, "installed.json")
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, pinned) {
		return nil
	}
	if err := os.WriteFile(filepath.Join(dir, "package.json"), pinned, 0o644); err != nil {
		return err
	}
	if output, err := exec.Command("npm", "install", "--no-audit", "--no-fund", "--prefix", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("npm install: %w\n%s", err, output)
	}
	return os.WriteFile(stamp, pinned, 0o644)
}

// agentsPath returns a folder with the pinned agent CLIs and Node, to go first on PATH.
func agentsPath(t testing.TB) string {
	t.Helper()
	dir, installed := t.TempDir(), agentsDir(t)
	for _, name := range []string{"claude", "codex", "gemini", "opencode"} {
		program, err := filepath.EvalSymlinks(filepath.Join(installed, "node_modules", ".bin", name))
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
