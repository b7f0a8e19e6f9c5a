package sandbox

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// name is a path argument: a folder's descriptor, and the address of a string.
// With no address it means the descriptor's own file.
type name struct {
	dir     int
	address uint64
}

func (c *call) at(argument int) name     { return name{c.Int(argument), c.Args[argument+1]} }
func (c *call) cwd(argument int) name    { return name{unix.AT_FDCWD, c.Args[argument]} }
func (c *call) mode(argument int) uint32 { return uint32(c.Args[argument]) & 0xffff }

// target is a file of the command's tree, under a path with no link in it.
type target struct {
	path string
	// fd pins the file. If missing says why there is none, it is -1.
	fd      int
	missing error
	stat    unix.Stat_t
	// held is the caller's own descriptor, if the path named one through /proc, or else -1.
	held int
}

func (t *target) close() {
	if t.fd >= 0 {
		_ = unix.Close(t.fd)
	}
}

func (t *target) is(kind uint32) bool { return t.missing == nil && t.stat.Mode&unix.S_IFMT == kind }

// openExact opens a path of the command's tree, and fails if any part of it is a link.
func (b *broker) openExact(path string, flags int, mode uint32) (int, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Mode: uint64(mode), Resolve: unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_IN_ROOT}
	return unix.Openat2(b.root, path, &how)
}

func (b *broker) pin(path string, flags int) *target {
	t := &target{path: path, held: -1}
	if t.fd, t.missing = b.openExact(path, unix.O_PATH|flags, 0); t.missing == nil {
		t.missing = unix.Fstat(t.fd, &t.stat)
	} else {
		t.fd = -1
	}
	return t
}

// absolute copies a path argument once. The caller can no longer change it.
func (c *call) absolute(n name, flags int) (string, error) {
	written, err := c.Path(n.address)
	switch {
	case n.address == 0 && n.dir != unix.AT_FDCWD, err == nil && written == "" && flags&unix.AT_EMPTY_PATH != 0:
		if n.dir == unix.AT_FDCWD {
			return c.relativeTo(n.dir, ".")
		}
		return "/proc/self/fd/" + strconv.Itoa(n.dir), nil
	case err != nil:
		return "", err
	case written == "":
		return "", unix.ENOENT
	}
	return c.relativeTo(n.dir, written)
}

func (c *call) relativeTo(dir int, written string) (string, error) {
	if written[0] == '/' {
		return written, nil
	}
	link := "cwd"
	if dir != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(dir)
	}
	base, err := c.procLink(link)
	switch {
	case err != nil:
		return "", unix.EBADF
	case base[0] != '/':
		return "", unix.ENOTDIR
	}
	return base + "/" + written, nil
}

// resolve finds the file that an argument names. It takes AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH.
func (c *call) resolve(n name, flags int) (*target, error) {
	written, err := c.absolute(n, flags)
	if err != nil {
		return nil, err
	}
	return c.find(written, flags&unix.AT_SYMLINK_NOFOLLOW == 0 || n.address == 0)
}

func (c *call) find(written string, follow bool) (t *target, err error) {
	flags := 0
	folder := strings.HasSuffix(written, "/") || strings.HasSuffix(written, "/.")
	if follow = follow || folder; !follow {
		flags = unix.O_NOFOLLOW
	}
	if !strings.Contains(written, "/..") {
		t = c.pin(path.Clean(written), flags)
	}
	if t == nil || errors.Is(t.missing, unix.ELOOP) {
		if t, err = c.walk(written, follow); err != nil {
			return nil, err
		}
	}
	if folder && t.missing == nil && !t.is(unix.S_IFDIR) {
		t.close()
		return nil, unix.ENOTDIR
	}
	return t, nil
}

// walk follows links as the kernel would for the caller. What it finds is only
// a name, which is then opened with no link allowed.
func (c *call) walk(rest string, follow bool) (*target, error) {
	const maxLinks = 40
	found, held := "/", -1
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(found, part)
		if part == "" || part == "." || part == ".." || rest == "" && !follow {
			found = next
			continue
		}
		link, err := c.linkAt(next)
		if errors.Is(err, unix.EINVAL) {
			found = next
			continue
		}
		if err != nil {
			if strings.Contains(rest, "..") {
				return nil, err // cleaning the path could make it name a file that exists
			}
			return &target{path: path.Join(next, rest), fd: -1, held: held, missing: err}, nil
		}
		if links++; links > maxLinks {
			return nil, unix.ELOOP
		}
		if rest == "" && held < 0 && path.Base(found) == "fd" && c.isOwnProc(found) {
			held, _ = strconv.Atoi(part)
		}
		if link[0] == '/' {
			found = "/"
		}
		rest = strings.TrimSuffix(link+"/"+rest, "/")
	}
	t := c.pin(found, unix.O_NOFOLLOW)
	t.held = held
	return t, nil
}

// linkAt reads a link. The kernel would answer /proc/self for this process.
func (c *call) linkAt(path string) (string, error) {
	switch path {
	case "/proc/self":
		return c.innerID("NStgid") + "/.", nil
	case "/proc/thread-self":
		return c.innerID("NStgid") + "/task/" + c.innerID("NSpid"), nil
	}
	t := c.pin(path, unix.O_NOFOLLOW)
	defer t.close()
	switch {
	case t.missing != nil:
		return "", t.missing
	case !t.is(unix.S_IFLNK):
		return "", unix.EINVAL
	}
	return readLink(t.fd, "")
}

// procOwner returns the process that a path below /proc belongs to, or "".
func procOwner(path string) string {
	rest, inProc := strings.CutPrefix(path, "/proc/")
	if pid, _, _ := strings.Cut(rest, "/"); inProc && pid != "" && pid[0] >= '0' && pid[0] <= '9' {
		return pid
	}
	return ""
}

func (c *call) isOwnProc(path string) bool {
	owner := procOwner(path)
	return owner != "" && owner == c.innerID("NStgid")
}
