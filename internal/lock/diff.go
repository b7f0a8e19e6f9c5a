package lock

import (
	"slices"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/permissions"
	"assay/internal/policy"
	"assay/internal/skill"
)

// Change is what a version of a skill has that an earlier one did not.
type Change struct {
	Files    []FileChange       `json:"files,omitempty"`
	Effects  []effect.Predicted `json:"new_effects,omitempty"`
	Requests effect.Set         `json:"new_requests,omitempty"`
	Findings []Finding          `json:"new_findings,omitempty"`
	// Dropped are the effects that it no longer has.
	Dropped effect.Set `json:"dropped_effects,omitempty"`
}

// Widens reports whether the version can do, asks for or is suspected of anything new.
func (c Change) Widens() bool { return len(c.Effects)+len(c.Requests)+len(c.Findings) > 0 }

// Diff compares two versions of a skill, given what a check found in each.
// For a skill that had no earlier version, old is nil.
func Diff(old *skill.Bundle, before evidence.Assessment, updated *skill.Bundle, after evidence.Assessment) Change {
	var entry *Entry
	var known []Acceptance
	if old != nil {
		entry = describe(old, before, policy.Default())
		for _, f := range obstacles(old, before) {
			known = append(known, f.accept("", ""))
		}
	}
	change := compare(entry, updated, after, describe(updated, after, policy.Default()))
	found := obstacles(updated, after)
	for i, acceptance := range match(found, known, false) {
		if acceptance == nil {
			change.Findings = append(change.Findings, found[i])
		}
	}
	return change
}

// describe returns the entry of a skill with no evidence or acceptance yet. A broken manifest requests nothing.
func describe(b *skill.Bundle, a evidence.Assessment, p *policy.Policy) *Entry {
	manifest, err := policy.ReadManifest(b)
	if err != nil {
		manifest = &policy.Manifest{}
	}
	entry := &Entry{
		Name: a.Name, Hash: b.Hash, Manifest: manifest != nil, Files: fileDigests(b),
		Effects: Effects(permissions.Effects(a.Effects)), Grant: Effects(p.Grant(manifest, policy.Roots{}).Granted()),
	}
	if manifest != nil {
		entry.Requested = Effects(manifest.Requests().Sorted())
	}
	return entry
}

func (e *Entry) requests() effect.Set {
	if !e.Manifest {
		return (*policy.Manifest)(nil).Requests()
	}
	return effect.Set(e.Requested)
}

// compare leaves findings to the caller. old is nil for a new skill.
func compare(old *Entry, b *skill.Bundle, a evidence.Assessment, now *Entry) Change {
	var c Change
	if old == nil {
		old = &Entry{Manifest: now.Manifest}
	} else {
		c.Files = changedFiles(old.Files, b)
	}
	// Predictions are compared as they stand: an unknown host in the old version excuses no new one.
	added := members(without(now.Effects, old.Effects))
	for _, p := range a.Effects {
		if added[p.Effect] {
			c.Effects = append(c.Effects, p)
			delete(added, p.Effect)
		}
	}
	slices.SortFunc(c.Effects, func(a, b effect.Predicted) int { return effect.Compare(a.Effect, b.Effect) })
	c.Requests, c.Dropped = wider(now.requests(), old.requests()), without(old.Effects, now.Effects)
	return c
}

func members(set effect.Set) map[effect.Effect]bool {
	has := make(map[effect.Effect]bool, len(set))
	for _, e := range set {
		has[e] = true
	}
	return has
}

func without(set, other Effects) effect.Set {
	has := members(effect.Set(other))
	return slices.DeleteFunc(slices.Clone(effect.Set(set)), func(e effect.Effect) bool { return has[e] })
}

// wider returns the patterns that may allow more than old does. No wildcard covers a sensitive place.
func wider(set, old effect.Set) effect.Set {
	return slices.DeleteFunc(without(Effects(set), Effects(old)), func(e effect.Effect) bool {
		return old.Covers(e) && (!e.Kind.IsFile() || effect.Sensitive(e.Object) == nil)
	})
}
