// Package source turns folders, archives, git URLs and installed skills into bundles.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"assay/internal/skill"
)

// Ref is a skill that has been found and not yet read.
type Ref struct {
	// Path is the skill's folder as reached from the user's argument.
	Path string
	// Dir is the canonical folder on this machine. It is empty for a skill from
	// an archive or a URL, whose configuration is never trusted.
	Dir string
	// Plugin marks the files of a plugin that lie outside its skills.
	Plugin bool

	noFolder bool
	list     func() listing
}

// Load reads the skill. It never fails: what cannot be read is listed in the
// bundle as unread.
func (r Ref) Load() *skill.Bundle { return r.assemble(r.list()) }

// ErrNoSkill is wrapped by the error for a target that holds no skill.
var ErrNoSkill = errors.New("no skill found")

func noSkill(target string) error {
	return fmt.Errorf("%w in %s: a skill is a folder with a SKILL.md", ErrNoSkill, target)
}

// Find lists the skills and plugins in the targets, in a stable order, each once.
// A target is a SKILL.md, a folder, an archive or a git URL. Among several
// targets, a refused archive is listed as unread and does not stop the rest.
func Find(targets ...string) ([]Ref, error) {
	var all []Ref
	for _, target := range targets {
		refs, err := find(target)
		if refused, ok := errors.AsType[*refusal](err); ok && len(targets) > 1 {
			refs, err = []Ref{unreadable(target, refused.reason)}, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, refs...)
	}
	return distinct(all), nil
}

// Skills returns the refs that are not plugins.
func Skills(refs []Ref) []Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool { return r.Plugin })
}

// Folder reads the one skill whose folder, or SKILL.md, is at dir. Skills
// nested in it are part of it.
func Folder(dir string) (*skill.Bundle, error) {
	info, err := stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && skill.IsDocument(filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	canonical, err := canonicalPath(dir)
	if err != nil {
		return nil, err
	}
	if !holdsSkill(canonical) {
		return nil, fmt.Errorf("%w in %s: name a folder that has a SKILL.md", ErrNoSkill, dir)
	}
	return folderRef(filepath.Clean(dir), canonical, false).Load(), nil
}

func find(target string) ([]Ref, error) {
	if isURL(target) {
		return findInGit(target)
	}
	info, err := stat(target)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return findInFolder(target)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file or a folder", target)
	case skill.IsDocument(filepath.Base(target)):
		dir := filepath.Dir(target)
		canonical, err := canonicalPath(dir)
		return []Ref{folderRef(dir, canonical, false)}, err
	}
	return findInFile(target, info.Size())
}

func stat(target string) (fs.FileInfo, error) {
	info, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingError(target)
	}
	return info, err
}

type missingError string

func (e missingError) Error() string { return string(e) + " does not exist" }
func (missingError) Unwrap() error   { return fs.ErrNotExist }

func canonicalPath(dir string) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	// The working folder may itself have been reached through a link.
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	return filepath.Join(working, resolved), err
}

// distinct keeps the first of the refs that name one folder.
func distinct(refs []Ref) []Ref {
	seen := make(map[string]bool, len(refs))
	return slices.DeleteFunc(refs, func(r Ref) bool {
		key := cmp.Or(r.Dir, r.Path)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// refusal is a target that exists, but that is unsafe or too large to read.
type refusal struct {
	target string
	reason error
}

func (r *refusal) Error() string { return fmt.Sprintf("refusing %s: it %v", r.target, r.reason) }

func unreadable(path string, reason error) Ref {
	return Ref{Path: path, list: func() listing { return listing{refused: reason} }}
}
