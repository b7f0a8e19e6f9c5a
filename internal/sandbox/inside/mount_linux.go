package inside

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"
)

// While the tree is built, the root is a temporary one that holds these three.
const (
	host    = "/host"
	tree    = "/tree"
	storage = "/storage"
)

const inert = unix.MS_NOSUID | unix.MS_NODEV

// steps runs each function until one fails.
func steps(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func startTree() *Failure {
	defer unix.Umask(unix.Umask(0))
	err := steps(
		func() error { return unix.Mount("tmpfs", "/proc", "tmpfs", inert, "") },
		func() error { return os.Mkdir("/proc"+host, 0o755) },
		func() error { return unix.PivotRoot("/proc", "/proc"+host) },
		func() error { return mountNew("tmpfs", tree, inert, "mode=755") },
		mountDevices,
	)
	if err != nil {
		return failed(StepMount, err)
	}
	if err := mountNew("proc", tree+"/proc", inert|unix.MS_NOEXEC|unix.MS_RDONLY, ""); err != nil {
		return failed(StepProc, err)
	}
	openPorts(host + "/proc")
	return nil
}

func buildTree(plan *Plan, handles *Handles) *Failure {
	defer unix.Umask(unix.Umask(0))
	size := ""
	if plan.Disk > 0 {
		size = fmt.Sprintf("size=%d,nr_inodes=%d", plan.Disk, 1024+plan.Disk/4096)
	}
	if err := mountNew("tmpfs", storage, inert, size); err != nil {
		return failed(StepMount, err)
	}
	for i, m := range plan.Mounts {
		if err := m.apply(storage + "/" + strconv.Itoa(i)); err != nil {
			step := StepMount
			if m.Kind == Overlay {
				step = StepOverlay
			}
			return failed(step, fmt.Errorf("%s: %w", m.Path, err))
		}
	}
	return failed(StepMount, steps(
		func() error { return openFolder(storage, &handles.Storage) },
		func() error {
			return unix.MountSetattr(unix.AT_FDCWD, tree, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		},
		func() error { return unix.Chdir(tree) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return openFolder("/", &handles.Root) },
	))
}

func openFolder(path string, fd *int) (err error) {
	*fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return err
}

func mountNew(kind, target string, flags uintptr, options string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return unix.Mount(kind, target, kind, flags, options)
}

func (m Mount) apply(memory string) error {
	const safe = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	target := tree + m.Path
	switch m.Kind {
	case ReadOnly:
		return bind(host+m.Path, target, safe|unix.MOUNT_ATTR_RDONLY)
	case Writable:
		return bind(host+m.Path, target, safe)
	case Overlay:
		return overlay(host+m.Path, target, memory)
	case Scratch:
		mode := uint32(0o700)
		if m.Path == "/tmp" || m.Path == "/dev/shm" {
			mode = 0o1777
		}
		return errors.Join(unix.Mkdir(memory, mode), bind(memory, target, 0))
	case Filled:
		return errors.Join(unix.Mkdir(memory, 0o755), bind(memory, target, unix.MOUNT_ATTR_RDONLY))
	}
	// A link that cannot be made lies in one of the host's folders, which has it.
	_ = os.MkdirAll(path.Dir(target), 0o755)
	_ = os.Symlink(m.Target, target)
	return nil
}

func bind(source, target string, attributes uint64) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if _, err = os.Lstat(target); errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(path.Dir(target), 0o755), unix.Mknod(target, unix.S_IFREG|0o444, 0))
	}
	if err == nil {
		err = unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err != nil || attributes == 0 {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
}

func overlay(source, target, memory string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	// The link keeps commas and colons in the folder's name out of the options.
	options := fmt.Sprintf("lowerdir=%[1]s/lower,upperdir=%[1]s/upper,workdir=%[1]s/work,userxattr", memory)
	return steps(
		func() error { return os.MkdirAll(memory+"/work", 0o700) },
		func() error { return os.Mkdir(memory+"/upper", info.Mode().Perm()) },
		func() error { return os.Symlink(source, memory+"/lower") },
		func() error { return mountNew("overlay", target, inert, options) },
	)
}

func mountDevices() error {
	err := mountNew("devpts", tree+"/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620")
	for _, name := range [...]string{"null", "zero", "full", "random", "urandom", "tty"} {
		err = errors.Join(err, bind(host+"/dev/"+name, tree+"/dev/"+name, 0))
	}
	for _, link := range [...][2]string{
		{"ptmx", "pts/ptmx"}, {"fd", "/proc/self/fd"},
		{"stdin", "/proc/self/fd/0"}, {"stdout", "/proc/self/fd/1"}, {"stderr", "/proc/self/fd/2"},
	} {
		err = errors.Join(err, os.Symlink(link[1], tree+"/dev/"+link[0]))
	}
	return err
}
