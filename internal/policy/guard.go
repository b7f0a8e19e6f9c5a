package policy

import (
	"path"
	"strings"

	"assay/internal/effect"
)

// guard is a sensitive place that an attempt lies in. A wildcard does not reach it.
type guard struct {
	place *effect.Place
	// nested marks a write to what configures a folder further down, such as a
	// fresh clone's .git/config. Only the defaults hold that back.
	nested bool
}

// guardOf finds the place that makes a file effect dangerous, under any name of its path.
func guardOf(kind effect.Kind, names []string, roots Roots) guard {
	var found guard
	if !kind.IsFile() {
		return found
	}
	for i, name := range names {
		root, rest := effect.SplitRoot(name)
		// Where a skill is installed says nothing about its own files.
		if root == effect.Skill || i == 0 && strings.HasPrefix(name, "/\x00") {
			continue
		}
		place := effect.Sensitive(name)
		if place == nil || kind == effect.Read && !place.Class.Confidential() {
			continue
		}
		if !place.Class.Confidential() && holdsWorkspace(name, place, names[0], roots) {
			continue
		}
		found = guard{place, kind != effect.Read && isNested(root, rest, place)}
		if !found.nested {
			break
		}
	}
	return found
}

// holdsWorkspace reports whether a name lies in a place only because the whole
// workspace does, as a checkout in .claude/worktrees would.
func holdsWorkspace(name string, place *effect.Place, absolute string, roots Roots) bool {
	rest, inWorkspace := within(absolute, roots.all()[1].dir)
	workspace, outer := strings.CutSuffix(name, rest)
	return inWorkspace && outer && strings.Contains(workspace, "/") && effect.Sensitive(path.Dir(workspace)+"/-") == place
}

// isNested reports whether a path would lie in the place without its first folder too.
func isNested(root, rest string, place *effect.Place) bool {
	_, below, found := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	return found && effect.Sensitive(root+"/"+below) == place
}

// namesPlace reports whether a pattern spells out a sensitive place, and so may reach into one.
func namesPlace(pattern effect.Effect) bool {
	// "${workspace}/.git/**" and "${workspace}/.env*" name what they hold.
	stem := strings.TrimRight(pattern.Object, "*")
	for _, object := range [...]string{pattern.Object, stem, stem + "config"} {
		if place := effect.Sensitive(object); place != nil && (pattern.Kind != effect.Read || place.Class.Confidential()) {
			return true
		}
	}
	return false
}
