//go:build !linux

package sandbox

import (
	"context"
	"runtime"

	"assay/internal/failure"
)

// Available returns nil if this machine can run a sandbox. Otherwise the error
// is a failure.Infrastructure that names the cause and the remedy.
func Available() error {
	return failure.Infrastructure("there is no sandbox for %s/%s, and Assay runs no skill code without one; "+
		"use Linux on amd64 or arm64 (a virtual machine, WSL 2 or CI will do)", runtime.GOOS, runtime.GOARCH)
}

// Run runs a command to its end, and leaves no process behind. What the command
// does is never an error. If ctx ends first, the command is killed and Run
// returns what was seen until then, with the context's error.
func Run(context.Context, Spec) (Result, error) { return Result{}, Available() }

// Describe names the kernel features that the sandbox uses here.
func Describe() string { return "none" }
