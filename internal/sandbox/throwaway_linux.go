package sandbox

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/sandbox/inside"
)

const maxChangeData = 1 << 20

// changes reads the upper layer of each overlay, once no process is left to alter it.
func (r *run) changes() ([]Change, error) {
	var all []Change
	for i, m := range r.mounts {
		if m.Kind != inside.Overlay {
			continue
		}
		upper := memory(r.storage, i) + "/upper"
		err := filepath.WalkDir(upper, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			original := m.Path + strings.TrimPrefix(file, upper)
			if entry.IsDir() {
				if err := os.Chmod(file, 0o700); err != nil {
					return err
				}
				// Only a folder that was removed and made again hides what it held.
				if _, err := unix.Lgetxattr(file, "user.overlay.opaque", nil); err != nil && !isFile(original) {
					return nil
				}
			}
			all = append(all, r.deletions(original, file)...)
			if !isFile(file) {
				return nil
			}
			change, differs, err := compare(original, file)
			if change.Effect = (effect.Effect{Kind: effect.Write, Object: r.roots.Object(original)}); differs {
				all = append(all, change)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b Change) int { return cmp.Compare(a.Object, b.Object) })
	return slices.CompactFunc(all, func(a, b Change) bool { return a.Effect == b.Effect }), nil
}

// isFile is true for a regular file or a link.
func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type()&^fs.ModeSymlink == 0
}

// deletions lists the files at or below original that its replacement lacks.
func (r *run) deletions(original, replacement string) (deleted []Change) {
	info, err := os.Lstat(replacement)
	replacedByFolder := err == nil && info.IsDir()
	_ = filepath.WalkDir(original, func(file string, entry fs.DirEntry, err error) error {
		below := strings.TrimPrefix(file, original)
		if err == nil && !entry.IsDir() && (below != "" && !replacedByFolder || !isFile(replacement+below)) {
			deleted = append(deleted, Change{Effect: effect.Effect{Kind: effect.Delete, Object: r.roots.Object(file)}})
		}
		return nil // most often there was no original
	})
	return deleted
}

// compare describes a written file. One that was only opened, or touched, does not differ.
func compare(original, file string) (change Change, differs bool, err error) {
	now, err := os.Lstat(file)
	if err != nil {
		return change, false, err
	}
	if now.Mode().IsRegular() {
		_ = os.Chmod(file, 0o600) // if this fails, so does the read
	}
	change.Size, change.Created = now.Size(), !isFile(original)
	if change.Data, err = beginning(file, now); err != nil || change.Created {
		return change, true, err
	}
	before, err := os.Lstat(original)
	if err != nil || before.Mode() != now.Mode() || before.Size() != now.Size() || now.Size() > maxChangeData {
		return change, true, err
	}
	data, err := beginning(original, before)
	return change, !bytes.Equal(data, change.Data), err
}

// beginning returns the start of a file, or the target of a link.
func beginning(path string, info fs.FileInfo) ([]byte, error) {
	if !info.Mode().IsRegular() {
		target, err := os.Readlink(path)
		return []byte(target), err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxChangeData))
}
