//go:build !unix

package agent

import "os/exec"

func runGroup(cmd *exec.Cmd) error { return cmd.Run() }
