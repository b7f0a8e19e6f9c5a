package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"assay/internal/failure"
	"assay/internal/sandbox/inside"
)

// Available returns nil if this machine can run a sandbox. Otherwise the error
// is a failure.Infrastructure that names the cause and the remedy.
func Available() error { return available() }

// available tries a real run, since no list of settings covers every container.
var available = sync.OnceValue(func() error {
	workspace, err := os.MkdirTemp("", "assay-")
	if err != nil {
		return failure.Infrastructure("cannot try the sandbox: %w", err)
	}
	defer os.Remove(workspace)
	result, err := Run(context.Background(), Spec{Command: []string{"/bin/sh", "-c", ": >file"}, Workspace: workspace, Grant: Workspace(), Throwaway: true})
	if err == nil && (result.ExitCode != 0 || len(result.Changes) != 1) {
		return failure.Infrastructure("a shell in the sandbox could not write a file (exit code %d) %s; %s", result.ExitCode, result.StartError, thisMachine().remedy())
	}
	return err
})

// Describe names the kernel features that the sandbox uses here.
func Describe() string {
	var system unix.Utsname
	_ = unix.Uname(&system) // fails only for a bad pointer
	abi, _ := landlockABI()
	return fmt.Sprintf("Linux %s, Landlock ABI %d, user namespaces and seccomp", unix.ByteSliceToString(system.Release[:]), abi)
}

func landlockABI() (int, error) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return 0, failure.Infrastructure("there is no sandbox for linux/%s; use amd64 or arm64", runtime.GOARCH)
	}
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(abi), checkABI(int(abi), errno)
}

func checkABI(abi int, errno unix.Errno) error {
	switch {
	case errno == unix.EOPNOTSUPP:
		return failure.Infrastructure("the sandbox needs Landlock, which this kernel has turned off; add landlock to the lsm= boot parameter")
	case errno != 0:
		return failure.Infrastructure("the sandbox needs Landlock, which this kernel or container does not offer (%v); "+
			"use Linux 6.7 or later, and in Docker version 23 or later", errno)
	case abi < inside.OldestABI:
		return failure.Infrastructure("the sandbox needs Landlock ABI %d, and this kernel has %d; use Linux 6.7 or later (Ubuntu 24.04, Debian 13)", inside.OldestABI, abi)
	}
	return nil
}

// machine reads a file that describes the system, or returns "".
type machine func(path string) string

func thisMachine() machine {
	return func(path string) string {
		data, _ := os.ReadFile(path)
		return strings.TrimSpace(string(data))
	}
}

// remedy names the likeliest reason that namespaces do not work, and what to do.
func (read machine) remedy() string {
	switch {
	case read("/proc/sys/user/max_user_namespaces") == "0":
		return "user namespaces are turned off: run `sudo sysctl user.max_user_namespaces=15000`"
	case read("/proc/sys/kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are for root only: run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case statusField(read("/proc/self/status"), "Seccomp")[0] == "2":
		return "a container or another sandbox forbids it: run Assay outside, or give Docker " +
			"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
	case read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces: run `assay doctor --apparmor | sudo tee /etc/apparmor.d/assay && sudo apparmor_parser -r /etc/apparmor.d/assay`, " +
			"or in CI `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
	}
	return "the sandbox needs to make user, mount, network and pid namespaces: see docs/sandbox.md"
}

func explainStart(err error) error {
	return failure.Infrastructure("cannot create the sandbox's namespaces (%w); %s", err, thisMachine().remedy())
}

func explainTake(err error) error {
	if errors.Is(err, unix.EPERM) && thisMachine()("/proc/sys/kernel/yama/ptrace_scope") == "3" {
		return failure.Infrastructure("the sandbox must be able to inspect its own processes; boot with kernel.yama.ptrace_scope at 2 or less")
	}
	return explainStart(err)
}

func explainFailure(f *inside.Failure) error {
	if f == nil {
		return explainStart(errors.New("its first process ended at once"))
	}
	remedy := thisMachine().remedy()
	switch errno := unix.Errno(f.Errno); {
	case f.Step == inside.StepProc:
		remedy = "a container hides parts of /proc: give Docker `--security-opt systempaths=unconfined`"
	case f.Step == inside.StepSeccomp && errno == unix.EBUSY:
		remedy = "another supervisor already handles this process's system calls: run Assay outside it"
	case f.Step == inside.StepOverlay && errno != unix.EPERM:
		remedy = "the kernel needs overlayfs, and nothing may be mounted inside that folder: set TMPDIR to a folder on an ordinary disk"
	}
	return failure.Infrastructure("cannot %s (%s); %s", f.Step, f.Message, remedy)
}
