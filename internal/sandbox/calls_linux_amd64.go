package sandbox

import (
	"golang.org/x/sys/unix"

	"assay/internal/sandbox/seccomp"
)

// olderHandlers covers the calls that newer architectures left out.
func olderHandlers() map[uint32]handler {
	return map[uint32]handler{
		unix.SYS_OPEN:      func(c *call) error { return c.open(c.cwd(0), c.Int(1), c.mode(2)) },
		unix.SYS_CREAT:     func(c *call) error { return c.open(c.cwd(0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, c.mode(1)) },
		unix.SYS_MKDIR:     func(c *call) error { return c.mkdir(c.cwd(0), c.mode(1)) },
		unix.SYS_MKNOD:     func(c *call) error { return c.mknod(c.cwd(0), c.mode(1)) },
		unix.SYS_UNLINK:    func(c *call) error { return c.unlink(c.cwd(0), 0) },
		unix.SYS_RMDIR:     func(c *call) error { return c.unlink(c.cwd(0), unix.AT_REMOVEDIR) },
		unix.SYS_RENAME:    func(c *call) error { return c.rename(c.cwd(0), c.cwd(1), 0) },
		unix.SYS_LINK:      func(c *call) error { return c.link(c.cwd(0), c.cwd(1), 0) },
		unix.SYS_SYMLINK:   func(c *call) error { return c.symlink(c.Args[0], c.cwd(1)) },
		unix.SYS_CHMOD:     func(c *call) error { return c.chmod(c.cwd(0), c.mode(1), 0) },
		unix.SYS_CHOWN:     func(c *call) error { return c.chown(c.Int(1), c.Int(2)) },
		unix.SYS_LCHOWN:    func(c *call) error { return c.chown(c.Int(1), c.Int(2)) },
		unix.SYS_UTIME:     func(c *call) error { return c.touch(c.cwd(0), c.Args[1], seconds, 0) },
		unix.SYS_UTIMES:    func(c *call) error { return c.touch(c.cwd(0), c.Args[1], microseconds, 0) },
		unix.SYS_FUTIMESAT: func(c *call) error { return c.touch(c.at(0), c.Args[2], microseconds, 0) },
	}
}

func olderRules() []seccomp.Rule {
	return []seccomp.Rule{
		{Call: unix.SYS_OPEN, If: seccomp.HasAny(1, unix.O_PATH), Action: seccomp.Allow},
		{Call: unix.SYS_USELIB, Action: seccomp.Fail(unix.ENOSYS)},
	}
}
