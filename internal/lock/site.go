package lock

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"assay/internal/skill"
	"assay/internal/textfile"
)

// FileName is what a lock is called.
const FileName = "assay.lock"

const maxLockSize = 256 << 20

// Site is where a lock is, or will be.
type Site struct {
	// Path is absolute, and its folder is canonical.
	Path string
}

// At returns the site of a lock file, whose folder must exist.
func At(file string) (Site, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return Site{}, err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(file))
	return Site{filepath.Join(dir, filepath.Base(file))}, err
}

// Find returns the nearest lock from dir up to the repository's root. With no
// lock, the site is that root, or dir outside a repository.
func Find(dir string) (Site, error) {
	start, err := At(filepath.Join(dir, FileName))
	if err != nil {
		return Site{}, err
	}
	for site := start; ; {
		if _, err := os.Lstat(filepath.Join(site.Dir(), ".git")); err == nil || site.Exists() {
			return site, nil
		}
		parent := filepath.Dir(site.Dir())
		if parent == site.Dir() {
			return start, nil
		}
		site = Site{filepath.Join(parent, FileName)}
	}
}

// Dir is the project's folder, which keys are relative to.
func (s Site) Dir() string { return filepath.Dir(s.Path) }

// Exists reports whether the lock has been written.
func (s Site) Exists() bool {
	_, err := os.Lstat(s.Path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns the lock, which is empty if there is no file.
func (s Site) Read() (*Lock, error) {
	info, err := os.Stat(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Lock{}, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxLockSize) {
		return nil, fmt.Errorf("%s must be a regular file of at most 256 MiB", s.Path)
	}
	data, err := os.ReadFile(s.Path)
	if err != nil {
		return nil, err
	}
	return Parse(s.Path, data)
}

// Update applies an edit to the lock as it is on disk now, while no other Assay does.
func (s Site) Update(edit func(skills map[string]*Entry)) error {
	// The file itself is replaced on each write, so its folder is what is held.
	guard := flock.New(s.Dir(), flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		guard = flock.New(filepath.Join(os.TempDir(), "assay-"+shortDigest([]byte(s.Path))))
	}
	if err := guard.Lock(); err != nil {
		return fmt.Errorf("cannot get sole use of %s: %w", s.Path, err)
	}
	defer guard.Close()
	l, err := s.Read()
	if err != nil {
		return err
	}
	if l.Skills == nil {
		l.Skills = map[string]*Entry{}
	}
	edit(l.Skills)
	data, err := l.Encode()
	if err != nil {
		return err
	}
	return textfile.Write(s.Path, data, 0o644)
}

// Key names a skill's folder in a way that holds in every checkout: from the
// project if it is there or linked from there, else from the home folder.
func (s Site) Key(reached, canonical string) string {
	if key, ok := inside(s.Dir(), canonical); ok {
		return key
	}
	if working, err := At(filepath.Join(".", FileName)); err == nil && !filepath.IsAbs(reached) {
		reached = filepath.Join(working.Dir(), reached)
	}
	if key, ok := inside(s.Dir(), reached); ok {
		return key
	}
	if key, ok := inside(home(), canonical); ok {
		return "~/" + key
	}
	return filepath.ToSlash(canonical)
}

// Folder is the reverse of Key.
func (s Site) Folder(key string) string {
	if rest, ok := strings.CutPrefix(key, "~/"); ok {
		return filepath.Join(home(), rest)
	}
	if filepath.IsAbs(key) {
		return filepath.FromSlash(key)
	}
	return filepath.Join(s.Dir(), key)
}

// Holds reports whether a folder is in the project.
func (s Site) Holds(dir string) bool {
	other, err := At(filepath.Join(dir, FileName))
	_, ok := inside(s.Dir(), other.Dir())
	return err == nil && ok
}

func inside(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	relative = filepath.ToSlash(relative)
	if strings.HasPrefix(relative, "~/") {
		return "./" + relative, true
	}
	return relative, err == nil && filepath.IsLocal(relative)
}

func home() string {
	dir, _ := os.UserHomeDir() // with no home, nothing is inside it
	if canonical, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		return canonical
	}
	return dir
}

// withoutLock leaves the lock out of a skill or plugin that is the whole
// project, since no file can hold its own hash.
func (s Site) withoutLock(b *skill.Bundle) *skill.Bundle {
	name, ok := inside(b.Dir, s.Path)
	if !ok || b.File(name) == nil {
		return b
	}
	rest := skill.New(b.Path, slices.DeleteFunc(slices.Clone(b.Files), func(f skill.File) bool { return f.Path == name }), b.Unread)
	// What was hashed without being read cannot be carried over.
	rest.Dir, rest.Plugin, rest.Partial = b.Dir, b.Plugin, b.Partial || skill.New(b.Path, slices.Clone(b.Files), nil).Hash != b.Hash
	return rest
}

// Missing returns the keys in the project whose folders are gone. A skill in
// somebody's home may be missing only on this machine.
func (s Site) Missing(l *Lock) []string {
	var keys []string
	for key := range l.Skills {
		if _, err := os.Lstat(s.Folder(key)); errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(key, "~/") && !filepath.IsAbs(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
