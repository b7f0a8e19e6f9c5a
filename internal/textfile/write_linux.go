package textfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// replace writes a file that has no name until it is whole. A process that is
// killed meanwhile leaves no stray file, which in a skill would change its hash.
func replace(path string, data []byte, mode os.FileMode) error {
	file, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return replaceByName(path, data, mode) // not every file system has such files
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := errors.Join(file.Chmod(mode), file.Sync()); err != nil {
		return err
	}
	whole := filepath.Join(filepath.Dir(path), ".assay-"+rand.Text())
	if unix.Linkat(unix.AT_FDCWD, fmt.Sprintf("/proc/self/fd/%d", file.Fd()), unix.AT_FDCWD, whole, unix.AT_SYMLINK_FOLLOW) != nil {
		return replaceByName(path, data, mode)
	}
	if err := os.Rename(whole, path); err != nil {
		return errors.Join(err, os.Remove(whole))
	}
	return nil
}
