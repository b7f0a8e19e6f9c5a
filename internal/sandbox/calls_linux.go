package sandbox

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"assay/internal/sandbox/seccomp"
)

// handler carries out a call. Its error is the call's result, unless it is errAnswered.
type handler func(*call) error

// handlers lists every call that the broker makes on the command's behalf.
func handlers() map[uint32]handler {
	all := map[uint32]handler{
		unix.SYS_OPENAT:    func(c *call) error { return c.open(c.at(0), c.Int(2), c.mode(3)) },
		unix.SYS_MKDIRAT:   func(c *call) error { return c.mkdir(c.at(0), c.mode(2)) },
		unix.SYS_MKNODAT:   func(c *call) error { return c.mknod(c.at(0), c.mode(2)) },
		unix.SYS_UNLINKAT:  func(c *call) error { return c.unlink(c.at(0), c.Int(2)) },
		unix.SYS_RENAMEAT:  func(c *call) error { return c.rename(c.at(0), c.at(2), 0) },
		unix.SYS_RENAMEAT2: func(c *call) error { return c.rename(c.at(0), c.at(2), c.Int(4)) },
		unix.SYS_LINKAT:    func(c *call) error { return c.link(c.at(0), c.at(2), c.Int(4)) },
		unix.SYS_SYMLINKAT: func(c *call) error { return c.symlink(c.Args[0], c.at(1)) },
		unix.SYS_TRUNCATE:  func(c *call) error { return c.truncate(c.cwd(0), int64(c.Args[1])) },
		unix.SYS_FCHMOD:    func(c *call) error { return c.chmod(name{dir: c.Int(0)}, c.mode(1), 0) },
		unix.SYS_FCHMODAT:  func(c *call) error { return c.chmod(c.at(0), c.mode(2), 0) },
		unix.SYS_FCHMODAT2: func(c *call) error { return c.chmod(c.at(0), c.mode(2), c.Int(3)) },
		unix.SYS_FCHOWN:    func(c *call) error { return c.chown(c.Int(1), c.Int(2)) },
		unix.SYS_FCHOWNAT:  func(c *call) error { return c.chown(c.Int(2), c.Int(3)) },
		unix.SYS_UTIMENSAT: func(c *call) error { return c.touch(c.at(0), c.Args[2], nanoseconds, c.Int(3)) },
		unix.SYS_EXECVE:    func(c *call) error { return c.exec(c.cwd(0), 0) },
		unix.SYS_EXECVEAT:  func(c *call) error { return c.exec(c.at(0), c.Int(4)) },

		unix.SYS_SOCKET:      (*call).socket,
		unix.SYS_SOCKETPAIR:  (*call).socket,
		unix.SYS_CONNECT:     withSocket((*call).connect),
		unix.SYS_BIND:        withSocket((*call).bind),
		unix.SYS_LISTEN:      withSocket((*call).listen),
		unix.SYS_GETPEERNAME: withSocket((*call).peer),
		unix.SYS_SENDTO:      withSocket((*call).send),
		unix.SYS_SENDMSG:     withSocket((*call).send),
		unix.SYS_SENDMMSG:    withSocket((*call).send),
		unix.SYS_KILL:        (*call).killGroup,
	}
	maps.Copy(all, olderHandlers())
	return all
}

const newNamespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

// filter returns the seccomp program. With listed programs, none may run from memory.
func filter(trapped map[uint32]handler, listedPrograms bool) ([]byte, error) {
	const setAttributes = 0x401c5820 // FS_IOC_FSSETXATTR
	rules := append(olderRules(),
		// Such a descriptor only names a file, and each use of it is trapped in turn.
		seccomp.Rule{Call: unix.SYS_OPENAT, If: seccomp.HasAny(2, unix.O_PATH), Action: seccomp.Allow},
		seccomp.Rule{Call: unix.SYS_CLONE, If: seccomp.HasAny(0, newNamespaces), Action: seccomp.Fail(unix.EPERM)},
		seccomp.Rule{Call: unix.SYS_UNSHARE, If: seccomp.HasAny(0, newNamespaces), Action: seccomp.Fail(unix.EPERM)},
		// Fast Open would connect without a connect.
		seccomp.Rule{Call: unix.SYS_SENDTO, If: seccomp.HasAny(3, unix.MSG_FASTOPEN), Action: seccomp.Fail(unix.EOPNOTSUPP)},
		seccomp.Rule{Call: unix.SYS_SENDMSG, If: seccomp.HasAny(2, unix.MSG_FASTOPEN), Action: seccomp.Fail(unix.EOPNOTSUPP)},
		seccomp.Rule{Call: unix.SYS_SENDMMSG, If: seccomp.HasAny(3, unix.MSG_FASTOPEN), Action: seccomp.Fail(unix.EOPNOTSUPP)},
		seccomp.Rule{Call: unix.SYS_SENDTO, If: seccomp.Equals(5, 0), Action: seccomp.Allow},
		// This would hide a process's descriptors from an ordinary user's broker. Nothing
		// inside can trace it or dump its core anyway, so the call just seems to work.
		seccomp.Rule{Call: unix.SYS_PRCTL, If: seccomp.Equals(0, unix.PR_SET_DUMPABLE), Action: seccomp.Fail(0)},
		seccomp.Rule{Call: unix.SYS_KILL, If: seccomp.HasAny(0, ^uint32(0)), Action: seccomp.Allow},
	)
	for _, request := range [...]uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCSETD, unix.FS_IOC_SETFLAGS, setAttributes, unix.FS_IOC_ENABLE_VERITY} {
		rules = append(rules, seccomp.Rule{Call: unix.SYS_IOCTL, If: seccomp.Equals(1, request), Action: seccomp.Fail(unix.EPERM)})
	}
	add := func(action seccomp.Action, calls ...uint32) {
		for _, number := range calls {
			rules = append(rules, seccomp.Rule{Call: number, Action: action})
		}
	}
	add(seccomp.Notify, slices.Sorted(maps.Keys(trapped))...)
	// These keep their arguments where a filter cannot see them. Programs fall back to the older calls.
	add(seccomp.Fail(unix.ENOSYS), unix.SYS_CLONE3, unix.SYS_OPENAT2, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	add(seccomp.Fail(unix.EOPNOTSUPP), unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR)
	add(seccomp.Fail(unix.EPERM), unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
		unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_OPEN_TREE, unix.SYS_FSOPEN, unix.SYS_CHROOT, unix.SYS_OPEN_BY_HANDLE_AT,
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN,
		unix.SYS_USERFAULTFD, unix.SYS_FANOTIFY_INIT, unix.SYS_SYSLOG)
	if listedPrograms {
		add(seccomp.Fail(unix.ENOSYS), unix.SYS_MEMFD_CREATE)
	}
	return seccomp.Compile(rules)
}
