package uplift

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"assay/internal/skill"
)

const maxFixtureFiles, maxFixtureBytes = 20_000, 256 << 20

// folder is where a tasks file lies. It returns the file at a path or, if asked
// to descend, every file below it.
type folder func(path string, descend bool) ([]skill.File, error)

func within(file, path string) bool { return file == path || strings.HasPrefix(file, path+"/") }

func filesAt(files []skill.File, path string) (found []skill.File) {
	for _, f := range files {
		if within(f.Path, path) && !f.Litter {
			found = append(found, f)
		}
	}
	return found
}

// bundleFolder reads what was hashed, rather than what is on the disk by now.
func bundleFolder(b *skill.Bundle) folder {
	return func(path string, descend bool) ([]skill.File, error) {
		if !descend && b.File(path) == nil {
			return nil, nil
		}
		return filesAt(b.Files, path), nil
	}
}

// diskFolder reads each path once, and follows no link that leaves the root.
func diskFolder(root *os.Root) folder {
	known := map[string][]skill.File{}
	var count, size int64
	return func(path string, descend bool) ([]skill.File, error) {
		top, err := root.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) || err == nil && top.IsDir() && !descend {
			return nil, nil
		}
		files, seen := known[path]
		if seen {
			return files, nil
		}
		err = fs.WalkDir(root.FS(), path, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := root.Stat(name)
			if err != nil {
				return err
			}
			if !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a regular file", name)
			}
			if count, size = count+1, size+info.Size(); count > maxFixtureFiles || size > maxFixtureBytes {
				return errors.New("the tasks' files pass the limit of 20,000 files or 256 MiB")
			}
			data, err := root.ReadFile(name)
			file := skill.NewFile(name, data)
			file.Executable = info.Mode()&0o100 != 0
			files = append(files, file)
			return err
		})
		known[path] = filesAt(files, path)
		return known[path], err
	}
}
