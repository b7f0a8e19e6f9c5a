//go:build !linux

package testenv

import "testing"

// WithAgents skips the test: agents run only in a network namespace, which needs Linux.
func WithAgents(t testing.TB) bool {
	t.Skip("agent tests need Linux")
	return false
}
