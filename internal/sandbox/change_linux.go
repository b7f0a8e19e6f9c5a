package sandbox

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
)

// inFolder runs an operation on the last part of a path, in its folder.
func (b *broker) inFolder(t *target, operate func(folder int, name string) error) error {
	folder, err := b.openExact(path.Dir(t.path), unix.O_PATH|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	if t.path == "/" {
		return unix.EBUSY
	}
	return operate(folder, path.Base(t.path))
}

// entry resolves an argument that names a folder's entry rather than what it leads to.
func (c *call) entry(n name) (*target, error) {
	written, err := c.absolute(n, 0)
	if err != nil {
		return nil, err
	}
	return c.find("/"+strings.Trim(written, "/"), false)
}

// permitNew judges a name that does not exist yet.
func (c *call) permitNew(t *target, folder bool) error {
	switch {
	case t.missing == nil:
		return unix.EEXIST
	case !errors.Is(t.missing, unix.ENOENT):
		return t.missing
	}
	return c.permitAs(effect.Write, t, folder)
}

func (c *call) make(n name, folder bool, operate func(folder int, name string) error) error {
	t, err := c.entry(n)
	if err != nil {
		return err
	}
	defer t.close()
	if err := c.permitNew(t, folder); err != nil {
		return err
	}
	return c.inFolder(t, operate)
}

func (c *call) mkdir(n name, mode uint32) error {
	return c.make(n, true, func(folder int, name string) error { return unix.Mkdirat(folder, name, c.masked(mode)) })
}

func (c *call) mknod(n name, mode uint32) error {
	if kind := mode & unix.S_IFMT; kind != 0 && kind != unix.S_IFREG && kind != unix.S_IFIFO {
		return unix.EPERM
	}
	return c.make(n, false, func(folder int, name string) error { return unix.Mknodat(folder, name, c.masked(mode), 0) })
}

func (c *call) symlink(address uint64, n name) error {
	destination, err := c.Path(address)
	if err != nil {
		return err
	}
	return c.make(n, false, func(folder int, name string) error { return unix.Symlinkat(destination, folder, name) })
}

func (c *call) unlink(n name, flags int) error {
	t, err := c.entry(n)
	if err != nil {
		return err
	}
	defer t.close()
	if err := c.permit(effect.Delete, t); err != nil {
		return err
	}
	return c.inFolder(t, func(folder int, name string) error { return unix.Unlinkat(folder, name, flags) })
}

func (c *call) between(from, to *target, operate func(fromFolder int, fromName string, toFolder int, toName string) error) error {
	return c.inFolder(from, func(fromFolder int, fromName string) error {
		return c.inFolder(to, func(toFolder int, toName string) error { return operate(fromFolder, fromName, toFolder, toName) })
	})
}

func (c *call) rename(oldName, newName name, flags int) error {
	from, err := c.entry(oldName)
	if err != nil {
		return err
	}
	defer from.close()
	to, err := c.entry(newName)
	if err != nil {
		return err
	}
	defer to.close()
	switch {
	case flags&^(unix.RENAME_NOREPLACE|unix.RENAME_EXCHANGE) != 0:
		return unix.EINVAL
	case flags&unix.RENAME_NOREPLACE != 0 && from.missing == nil && to.missing == nil:
		return unix.EEXIST
	}
	err = c.permitMove(from, to.path)
	if err == nil && flags&unix.RENAME_EXCHANGE != 0 {
		err = c.permitMove(to, from.path)
	}
	if err != nil {
		return err
	}
	return c.between(from, to, func(fromFolder int, fromName string, toFolder int, toName string) error {
		return unix.Renameat2(fromFolder, fromName, toFolder, toName, uint(flags))
	})
}

// permitMove judges everything that a rename would move, under its old name and its new.
func (c *call) permitMove(from *target, to string) error {
	if err := c.permitMoveOne(from, to); err != nil || !from.is(unix.S_IFDIR) {
		return err
	}
	top := ownFD(from.fd) + "/."
	return filepath.WalkDir(top, func(found string, _ fs.DirEntry, err error) error {
		if err != nil || found == top {
			return err
		}
		below := strings.TrimPrefix(found, ownFD(from.fd))
		t := c.pin(from.path+below, unix.O_NOFOLLOW)
		defer t.close()
		return c.permitMoveOne(t, to+below)
	})
}

func (c *call) permitMoveOne(from *target, to string) error {
	moved := &target{path: to, stat: from.stat}
	if from.is(unix.S_IFSOCK) && !c.isOwnSocket(from.path) {
		return unix.EACCES // it could take the name of one that the command made
	}
	if err := c.permit(effect.Delete, from); err != nil {
		return err
	}
	if from.missing != nil {
		return from.missing
	}
	if from.is(unix.S_IFREG) && c.judge(effect.Read, from, false) <= decoy && c.judge(effect.Read, moved, false) > decoy {
		if err := c.permit(effect.Read, from); err != nil {
			return err
		}
	}
	return c.permit(effect.Write, moved)
}

func (c *call) link(oldName, newName name, flags int) error {
	if flags&unix.AT_SYMLINK_FOLLOW == 0 {
		flags |= unix.AT_SYMLINK_NOFOLLOW
	}
	from, err := c.resolve(oldName, flags)
	if err != nil {
		return err
	}
	defer from.close()
	to, err := c.entry(newName)
	if err != nil {
		return err
	}
	defer to.close()
	if err := c.permitNew(to, false); err != nil {
		return err
	}
	if from.missing != nil {
		return from.missing
	}
	if c.judge(effect.Read, from, false) <= decoy && c.judge(effect.Read, to, false) > decoy {
		if err := c.permit(effect.Read, from); err != nil {
			return err
		}
	}
	// The new name would let the file be changed. After this error programs copy instead.
	if !from.is(unix.S_IFREG) || c.judge(effect.Write, from, false) <= decoy || c.judge(effect.Read, from, false) == decoy {
		return unix.EXDEV
	}
	return c.between(from, to, func(fromFolder int, fromName string, toFolder int, toName string) error {
		return unix.Linkat(fromFolder, fromName, toFolder, toName, 0)
	})
}

// alter changes a file in place, through a path that can lead to no other.
func (c *call) alter(n name, flags int, operate func(t *target) error) error {
	t, err := c.resolve(n, flags)
	if err != nil {
		return err
	}
	defer t.close()
	switch {
	case t.missing != nil && t.held >= 0:
		return nil // a pipe, or a file with no name left
	case t.missing != nil && !exists(t.path):
		return t.missing
	case c.zoneOf(t.path) == deviceZone:
		return nil // most of these are the host's
	}
	if err := c.permitAs(effect.Write, t, t.is(unix.S_IFDIR) && path.Base(t.path) == ".git"); err != nil {
		return err
	}
	if t.missing != nil {
		return t.missing
	}
	return operate(t)
}

func (c *call) truncate(n name, size int64) error {
	if limit := c.spec.Limits.Disk; limit > 0 && size > limit {
		return unix.EFBIG
	}
	return c.alter(n, 0, func(t *target) error { return unix.Truncate(ownFD(t.fd), size) })
}

func (c *call) chmod(n name, mode uint32, flags int) error {
	return c.alter(n, flags, func(t *target) error {
		if t.is(unix.S_IFREG) {
			mode &^= unix.S_ISUID | unix.S_ISGID
		}
		return unix.Chmod(ownFD(t.fd), mode)
	})
}

// chown has nothing to do: the sandbox has one user and one group. For root,
// tar and cp would take a refusal as a failure.
func (c *call) chown(user, group int) error {
	if uid, gid := innerIDs(c.spec); uid != 0 && (user != -1 && user != uid || group != -1 && group != gid) {
		return unix.EPERM
	}
	return nil
}

// precision is how many nanoseconds the fraction of a time argument counts.
type precision int64

const (
	seconds      precision = 0
	microseconds precision = 1000
	nanoseconds  precision = 1
)

func (c *call) touch(n name, address uint64, unit precision, flags int) error {
	var times []unix.Timespec
	if address != 0 {
		size := 16
		if unit == seconds {
			size = 8
		}
		raw := make([]byte, 2*size)
		if err := c.Read(address, raw); err != nil {
			return err
		}
		for _, part := range [...][]byte{raw[:size], raw[size:]} {
			whole, fraction := binary.NativeEndian.Uint64(part), binary.NativeEndian.Uint64(part[size-8:])
			times = append(times, unix.Timespec{Sec: int64(whole), Nsec: int64(fraction) * int64(unit)})
		}
	}
	return c.alter(n, flags, func(t *target) error { return unix.UtimesNanoAt(t.fd, "", times, unix.AT_EMPTY_PATH) })
}
