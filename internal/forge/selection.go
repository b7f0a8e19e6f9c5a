package forge

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"assay/internal/skill"
	"assay/internal/source"
)

// Matching keeps the skills and plugins that a list of globs names, by their
// SKILL.md or by a folder around it. The globs start at the working folder, and
// are separated by commas or lines. The refs' paths start at Root.
func (c *Checkout) Matching(refs []source.Ref, globs string) ([]source.Ref, error) {
	var patterns []string
	for glob := range strings.FieldsFuncSeq(globs, func(r rune) bool { return r == ',' || r == '\n' }) {
		if glob = strings.TrimSpace(glob); !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!") {
			return nil, fmt.Errorf("%q in paths is not a glob such as skills/**/SKILL.md", glob)
		} else if glob != "" {
			patterns = append(patterns, strings.ToLower(path.Clean(glob)))
		}
	}
	if len(patterns) == 0 {
		return refs, nil
	}
	return slices.DeleteFunc(slices.Clone(refs), func(ref source.Ref) bool {
		document := strings.TrimPrefix(path.Join(ref.Path, skill.DocumentName), c.Folder+"/")
		return !slices.ContainsFunc(Lineage(strings.ToLower(document)), func(name string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
		})
	}), nil
}

// Lineage returns a relative path and each folder around it, ending with ".".
func Lineage(name string) []string {
	names := []string{name}
	for name != path.Dir(name) {
		name = path.Dir(name)
		names = append(names, name)
	}
	return names
}

// Touched keeps the refs in which any of the files lies. all is every skill
// that there is, since a plugin leaves its skills' files to them.
func (c *Checkout) Touched(refs, all []source.Ref, files []string) []source.Ref {
	bundles := map[string]bool{}
	for _, ref := range all {
		bundles[c.folderOf(ref.Dir)] = true
	}
	changed, holds, owns := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, file := range files {
		changed[file] = true
		owned := false
		for _, folder := range Lineage(file) {
			holds[folder] = true
			if bundles[folder] && !owned {
				owns[folder], owned = true, true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(refs), func(ref source.Ref) bool {
		folder := c.folderOf(ref.Dir)
		// To git, a link or a submodule on the way to a skill is one file.
		moved := slices.ContainsFunc(append(Lineage(ref.Path), Lineage(folder)...), func(name string) bool { return changed[name] })
		return !moved && !owns[folder] && (ref.Plugin || !holds[folder]) && (ref.Dir != "" || !holds[ref.Path])
	})
}
