package policy

import (
	"cmp"
	"strings"

	"assay/internal/effect"
)

// Roots are the canonical absolute folders that path objects start from. They
// may nest in any order. An empty one is taken to lie apart from the others.
type Roots struct{ Workspace, Skill, Home string }

type root struct{ name, dir string }

// all lists the roots, the one that wins a tie first. No real path holds a NUL.
func (r Roots) all() [3]root {
	dir := func(dir, name string) string { return strings.TrimSuffix(cmp.Or(dir, "/\x00"+name), "/") }
	return [3]root{
		{effect.Skill, dir(r.Skill, "skill")},
		{effect.Workspace, dir(r.Workspace, "workspace")},
		{effect.Home, dir(r.Home, "home")},
	}
}

func within(path, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, dir)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// Path returns the absolute form of a path object.
func (r Roots) Path(object string) string {
	name, rest := effect.SplitRoot(object)
	for _, root := range r.all() {
		if root.name == name {
			return cmp.Or(root.dir+rest, "/")
		}
	}
	return object
}

// Object names an absolute path from the innermost root that holds it.
func (r Roots) Object(path string) string {
	object, depth := path, -1
	for _, root := range r.all() {
		if rest, ok := within(path, root.dir); ok && len(root.dir) > depth {
			object, depth = root.name+strings.TrimSuffix(rest, "/"), len(root.dir)
		}
	}
	return object
}

// names returns every way to write a path object: from "/" first, then from each root that holds it.
func (r Roots) names(object string) []string {
	path := r.Path(object)
	names := append(make([]string, 0, 4), path)
	for _, root := range r.all() {
		if rest, ok := within(path, root.dir); ok {
			names = append(names, root.name+rest)
		}
	}
	return names
}
