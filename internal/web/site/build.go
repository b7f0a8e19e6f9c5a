package site

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// Build writes the static site into a folder. It needs Go, and a working
// folder inside the checkout.
func Build(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if _, err := goForBrowser("build", "-ldflags=-s -w", "-trimpath", "-o", filepath.Join(dir, "assay.wasm"), "assay/cmd/assay-wasm"); err != nil {
		return err
	}
	root, err := goForBrowser("env", "GOROOT")
	if err != nil {
		return err
	}
	loader, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	for _, file := range append(Static(), newFile("wasm_exec.js", loader)) {
		name := filepath.Join(dir, file.Name)
		if err := atomic.WriteFile(name, bytes.NewReader(file.Data)); err != nil {
			return err
		}
		// A web server often runs as another user.
		if err := os.Chmod(name, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func goForBrowser(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}
