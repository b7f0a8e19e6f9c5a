// Package testenv gives tests what they need from the machine. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Need skips a test whose requirement is missing. In CI that is a failure.
func Need(t testing.TB, what string, missing error) {
	t.Helper()
	if missing == nil {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s: %v", what, missing)
	}
	t.Skipf("needs %s: %v", what, missing)
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Need(t, name, err)
	return path
}
