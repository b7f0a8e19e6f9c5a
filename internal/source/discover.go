package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/archive"
)

// maxNesting is how many skills may lie inside one another and still be listed
// by themselves. Deeper ones are read as part of those around them.
const maxNesting = 4

func findInFolder(target string) ([]Ref, error) {
	dir, err := canonicalPath(target)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	d := discovery{followed: map[string]bool{dir: true}}
	d.walk(filepath.Clean(target), dir, 0, 0)
	// Links come last, so that a skill with two paths is listed under its own.
	for len(d.links) > 0 {
		link := d.links[0]
		d.links = d.links[1:]
		d.follow(link)
	}
	if len(d.refs) == 0 {
		return nil, noSkill(target)
	}
	return sorted(distinct(d.refs)), nil
}

// sorted orders refs by path, with each folder just before what it holds.
func sorted(refs []Ref) []Ref {
	slices.SortStableFunc(refs, func(a, b Ref) int {
		if a.Path == "." || b.Path == "." {
			return len(strings.TrimPrefix(a.Path+"/", "./")) - len(strings.TrimPrefix(b.Path+"/", "./"))
		}
		return strings.Compare(a.Path+"/", b.Path+"/")
	})
	return refs
}

// discovery looks for skills and plugins in a tree on disk.
type discovery struct {
	refs     []Ref
	links    []string
	followed map[string]bool
}

func (d *discovery) walk(reached, dir string, depth, nesting int) {
	children, err := os.ReadDir(dir)
	switch {
	case nesting > 0 && (err != nil || depth > archive.MaxFolderDepth):
		return // the skill around it reports this
	case err != nil:
		d.refs = append(d.refs, folderRef(reached, dir, false))
		return
	case depth > archive.MaxFolderDepth:
		d.refs = append(d.refs, unreadable(filepath.ToSlash(reached), archive.ErrTooDeep))
		return
	case hasDocument(children):
		d.refs = append(d.refs, folderRef(reached, dir, false))
		if nesting++; nesting == maxNesting {
			return
		}
	case nesting == 0 && isPluginFolder(dir, children):
		d.refs = append(d.refs, folderRef(reached, dir, true))
	}
	for _, child := range children {
		switch name := child.Name(); {
		case child.IsDir() && name != ".git":
			d.walk(filepath.Join(reached, name), filepath.Join(dir, name), depth+1, nesting)
		case child.Type()&fs.ModeSymlink != 0 && nesting == 0:
			d.links = append(d.links, filepath.Join(reached, name))
		}
	}
}

// follow enters a link to a skill, a plugin or a folder of skills. Any other
// link is left alone, so that one to / does not search the whole machine.
func (d *discovery) follow(link string) {
	dir, err := canonicalPath(link)
	if err != nil || d.followed[dir] {
		return
	}
	d.followed[dir] = true
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return
	}
	children, err := os.ReadDir(dir)
	isSkill := func(child fs.DirEntry) bool {
		return (child.IsDir() || child.Type()&fs.ModeSymlink != 0) && holdsSkill(filepath.Join(dir, child.Name())+string(filepath.Separator))
	}
	if err != nil || filepath.Base(dir) == "skills" || hasDocument(children) || isPluginFolder(dir, children) || slices.ContainsFunc(children, isSkill) {
		d.walk(link, dir, 0, 0)
	}
}
