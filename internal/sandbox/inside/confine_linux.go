package inside

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// confine restricts the calling thread, and whatever it forks, for good.
func confine(plan *Plan, handles *Handles) *Failure {
	if err := errors.Join(setLimits(plan), dropPrivileges()); err != nil {
		return failed(StepPrivileges, err)
	}
	if err := landlock(plan.LandlockABI, plan.Executable); err != nil {
		return failed(StepLandlock, err)
	}
	program := unix.SockFprog{
		Len:    uint16(len(plan.Filter) / unix.SizeofSockFilter),
		Filter: (*unix.SockFilter)(unsafe.Pointer(&plan.Filter[0])),
	}
	// Once the broker has a call, no signal may restart it: its work would be done twice.
	flags := unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, uintptr(flags), uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return failed(StepSeccomp, errno)
	}
	handles.Notifications = int(fd)
	return nil
}

// ThreadsPerProcess is how many threads a limit on processes leaves room for.
const ThreadsPerProcess = 16

func setLimits(plan *Plan) error {
	lower := func(resource int, value uint64) error {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		return unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, value), Max: min(limit.Max, value)})
	}
	// A core dump would be a file that the broker never saw. With a limit of
	// exactly 1 the kernel does not pipe one to the host's handler either.
	err := lower(unix.RLIMIT_CORE, 1)
	if plan.Disk > 0 {
		err = errors.Join(err, lower(unix.RLIMIT_FSIZE, uint64(plan.Disk)))
	}
	if plan.Processes > 0 {
		err = errors.Join(err, lower(unix.RLIMIT_NPROC, uint64(plan.Processes+1)*ThreadsPerProcess))
	}
	return err
}

func dropPrivileges() error {
	// With no_new_privs, an exec cannot give back what the thread has lost, even to root.
	var none [2]unix.CapUserData
	return errors.Join(
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
	)
}

// The Landlock ABIs that matter here.
const (
	OldestABI     = 4 // Linux 6.7: TCP
	signalABI     = 6
	UnixSocketABI = 9
)

// landlock leaves the command no way to change a file or to connect, and lets
// it execute only the given trees. All else it gets from the broker.
func landlock(abi int, executable []string) error {
	ruleset := unix.LandlockRulesetAttr{
		Handled_access_fs:  unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1,
		Handled_access_net: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP,
	}
	// Only the caller can bind a socket to a path, so the broker merely checks that.
	ruleset.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_MAKE_SOCK
	if abi >= signalABI {
		ruleset.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= UnixSocketABI {
		ruleset.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&ruleset)), unsafe.Sizeof(ruleset), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(fd))
	for _, path := range executable {
		// This thread is still free to open, and a program that is absent needs no rule.
		file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		rule := unix.LandlockPathBeneathAttr{
			Allowed_access: unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE,
			Parent_fd:      int32(file),
		}
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		_ = unix.Close(file)
		if errno != 0 {
			return errno
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
