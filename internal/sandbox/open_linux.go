package sandbox

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
)

// keptFlags are the flags of an open that mean the same when the broker makes it.
const keptFlags = unix.O_ACCMODE | unix.O_APPEND | unix.O_TRUNC | unix.O_NONBLOCK | unix.O_SYNC | unix.O_DSYNC | unix.O_DIRECT | unix.O_DIRECTORY

func (c *call) open(n name, flags int, mode uint32) error {
	if flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return unix.EOPNOTSUPP // a file with no name cannot be judged, and every user of these has a fallback
	}
	written, err := c.absolute(n, 0)
	if err != nil {
		return err
	}
	access := flags & unix.O_ACCMODE
	if access == unix.O_RDONLY {
		if content := c.network.substitute(written); content != nil {
			return c.returnContent(content, flags)
		}
	}
	exclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	t, err := c.find(written, flags&unix.O_NOFOLLOW == 0 && !exclusive)
	if err != nil {
		return err
	}
	defer t.close()
	if t.held >= 0 {
		if err := c.reopenHeld(t.held, flags); err != nil {
			return err
		}
	}
	switch {
	case errors.Is(t.missing, unix.ENOENT) && flags&unix.O_CREAT != 0:
		return c.create(t, flags, mode)
	case t.missing != nil && access != unix.O_RDONLY && !exists(t.path):
		return t.missing
	case t.missing == nil && exclusive:
		return unix.EEXIST
	case t.is(unix.S_IFLNK):
		return unix.ELOOP
	case t.missing == nil && flags&unix.O_DIRECTORY != 0 && !t.is(unix.S_IFDIR):
		return unix.ENOTDIR
	case t.is(unix.S_IFDIR) && (access != unix.O_RDONLY || flags&unix.O_CREAT != 0):
		return unix.EISDIR
	}
	if err := c.permitOpen(t, flags); err != nil {
		return err
	}
	switch {
	case t.missing != nil:
		return t.missing
	case t.path == "/dev/tty":
		return c.openTerminal(flags)
	case t.is(unix.S_IFIFO):
		return c.openPipe(t.fd, flags)
	}
	return c.returnReopened(t.fd, flags)
}

func (c *call) permitOpen(t *target, flags int) error {
	access := flags & unix.O_ACCMODE
	if access != unix.O_RDONLY || flags&unix.O_TRUNC != 0 {
		if err := c.permit(effect.Write, t); err != nil {
			return err
		}
	}
	if access == unix.O_WRONLY || flags&unix.O_TRUNC != 0 && t.is(unix.S_IFREG) {
		return nil // nothing of what the file held can be read
	}
	if err := c.permit(effect.Read, t); err != nil {
		return err
	}
	if c.isUnlistedProgram(t) {
		return unix.EACCES
	}
	if agent := c.spec.Agent; agent != nil && agent.Read != nil && t.is(unix.S_IFREG) && !c.actor().agent {
		agent.Read(t.path)
	}
	return nil
}

func (c *call) create(t *target, flags int, mode uint32) error {
	if err := c.permitNew(t, false); err != nil {
		return err
	}
	fd, err := c.openExact(t.path, flags&keptFlags|unix.O_CREAT|unix.O_EXCL, c.masked(mode)&0o7777)
	if err != nil {
		return err
	}
	c.ReturnFile(fd, flags&unix.O_CLOEXEC != 0)
	return errAnswered
}

func (b *broker) reopen(pinned, flags int) (int, error) {
	return unix.Openat(b.files, strconv.Itoa(pinned), flags&keptFlags|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
}

func (c *call) returnReopened(pinned, flags int) error {
	fd, err := c.reopen(pinned, flags)
	if err != nil {
		return err
	}
	c.ReturnFile(fd, flags&unix.O_CLOEXEC != 0)
	return errAnswered
}

// reopenHeld serves /dev/stdout and its kin, with no more access than the
// caller has already. It returns nil if the file's own path must decide.
func (c *call) reopenHeld(held, flags int) error {
	fd, err := c.borrow(held)
	if err != nil {
		return unix.ENOENT
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	has, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err := errors.Join(err, unix.Fstat(fd, &stat)); err != nil {
		return err
	}
	access, kind := has&unix.O_ACCMODE, stat.Mode&unix.S_IFMT
	switch {
	case has&unix.O_PATH != 0 || kind == unix.S_IFDIR:
		return nil
	case access != unix.O_RDWR && access != flags&unix.O_ACCMODE, access == unix.O_RDONLY && flags&unix.O_TRUNC != 0:
		return nil
	case kind != unix.S_IFREG:
		// A copy never waits for a pipe's other end, and needs no permission on a terminal.
		if fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return err
		}
		c.ReturnFile(fd, flags&unix.O_CLOEXEC != 0)
		return errAnswered
	}
	return c.returnReopened(fd, flags)
}

func (c *call) returnContent(content []byte, flags int) error {
	fd, err := unix.MemfdCreate("", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, content); err != nil {
		return err
	}
	return c.returnReopened(fd, flags&^unix.O_TRUNC)
}

// openPipe waits for a named pipe's other end, while other calls go on.
func (c *call) openPipe(pinned, flags int) error {
	pinned, err := unix.FcntlInt(uintptr(pinned), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	opened := make(chan error, 1)
	go func() { opened <- c.returnReopened(pinned, flags) }()
	c.waiting.Go(func() {
		defer unix.Close(pinned)
		for {
			select {
			case err := <-opened:
				if !errors.Is(err, errAnswered) {
					c.Return(err)
				}
				return
			case <-time.After(patience):
			}
			if !c.Waiting() {
				// Opening both ends releases the open that waits.
				if fd, err := c.reopen(pinned, unix.O_RDWR); err == nil {
					_ = unix.Close(fd)
				}
			}
		}
	})
	return errAnswered
}

// patience is how often a call that waits checks that its caller is still there.
const patience = 20 * time.Millisecond

// openTerminal opens the caller's controlling terminal, which need not be the broker's.
func (c *call) openTerminal(flags int) error {
	const sessionField, terminalField = 3, 4
	stat := c.procFile("stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= terminalField || fields[terminalField] == "0" {
		return unix.ENXIO
	}
	path := "/dev/tty"
	if session, _ := unix.Getsid(os.Getpid()); fields[sessionField] != strconv.Itoa(session) {
		device, _ := strconv.ParseUint(fields[terminalField], 10, 64)
		path = "/dev/pts/" + strconv.Itoa(int(unix.Minor(device)))
	}
	t := c.pin(path, 0)
	defer t.close()
	if t.missing != nil {
		return unix.ENXIO
	}
	return c.returnReopened(t.fd, flags)
}
