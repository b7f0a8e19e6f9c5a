package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"assay/internal/archive"
	"assay/internal/skill"
)

func folderRef(reached, dir string, plugin bool) Ref {
	return Ref{Path: filepath.ToSlash(reached), Dir: dir, Plugin: plugin, list: func() listing {
		l := lister{root: dir, plugin: plugin}
		l.walk(dir, ".", 0)
		return l.listing
	}}
}

// lister lists one bundle on disk without reading its files.
type lister struct {
	listing
	root   string
	plugin bool
}

func (l *lister) walk(dir, relative string, depth int) {
	if depth > archive.MaxFolderDepth {
		l.refused = archive.ErrTooDeep
		return
	}
	children, err := os.ReadDir(dir)
	if err != nil {
		l.entries = append(l.entries, failed(relative, err))
		return
	}
	if l.plugin && depth > 0 && (hasDocument(children) || isPluginFolder(dir, children)) {
		return // it is reported by itself
	}
	// Files come first, so that a refused bundle still has its SKILL.md.
	for _, child := range children {
		if len(l.entries) >= archive.MaxFiles {
			l.refused = archive.ErrTooMany
		}
		if !child.IsDir() && (l.refused == nil || skill.IsDocument(child.Name())) {
			l.entries = append(l.entries, l.describe(filepath.Join(dir, child.Name()), path.Join(relative, child.Name()), child))
		}
	}
	// A repository's object store may be huge, and is never read.
	inRepository := false
	if relative == ".git" {
		sortEntries(l.entries)
		inRepository = isCheckout(l.entries)
	}
	for _, child := range children {
		name := path.Join(relative, child.Name())
		if child.IsDir() && l.refused == nil && (!inRepository || !isGitsOwn(name)) {
			l.walk(filepath.Join(dir, child.Name()), name, depth+1)
		}
	}
}

func (l *lister) describe(disk, name string, child fs.DirEntry) entry {
	if child.Type()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(disk)
		if err != nil {
			return failed(name, err)
		}
		if within, err := filepath.Rel(l.root, target); err == nil && filepath.IsLocal(within) {
			target, _ = filepath.Rel(filepath.Dir(disk), target) // both are absolute
		}
		return entry{Entry: archive.Entry{Path: name, Link: filepath.ToSlash(target)}}
	}
	if !child.Type().IsRegular() {
		return entry{Entry: archive.Entry{Path: name, Unread: archive.Special}}
	}
	info, err := child.Info()
	if err != nil {
		return failed(name, err)
	}
	return entry{Entry: archive.Entry{Path: name, Executable: info.Mode()&0o100 != 0}, size: info.Size(), disk: disk}
}

func failed(name string, err error) entry {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return entry{Entry: archive.Entry{Path: name, Unread: "could not be read: " + err.Error()}, unhashed: true}
}

// read fills the entry from the disk.
func (e *entry) read() {
	file, err := os.OpenFile(e.disk, os.O_RDONLY|openFlags, 0)
	if err == nil {
		err = e.Fill(file, e.size)
		if more, _ := file.Read(make([]byte, 1)); more > 0 {
			err = errors.New("it changed meanwhile")
		}
		_ = file.Close()
	}
	if err != nil {
		*e = failed(e.Path, err)
	}
}

func hasDocument(children []fs.DirEntry) bool {
	return slices.ContainsFunc(children, func(c fs.DirEntry) bool { return !c.IsDir() && skill.IsDocument(c.Name()) })
}

func holdsSkill(dir string) bool {
	children, _ := os.ReadDir(dir)
	return hasDocument(children)
}
