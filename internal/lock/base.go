package lock

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"assay/internal/effect"
)

const trustRemedy = "That counts once someone with write access approves the change."

// vouchedFor returns the entry's acceptances that the base has too, as the base
// has them. Any other is refused even if it matches no finding, since it would
// be believed after the merge.
func (c *candidate) vouchedFor(found []Finding, entry, base *Entry, sameSkill bool) []Acceptance {
	var earlier, kept []Acceptance
	if base != nil {
		earlier = base.Accepted
	}
	claimed := make([]Finding, len(entry.Accepted))
	for i, a := range entry.Accepted {
		claimed[i].ID, claimed[i].Rule, claimed[i].Severity, claimed[i].File, claimed[i].Line = a.ID, a.Rule, a.Severity, a.File, a.Line
	}
	// An acceptance that is known only by its place must name the finding that is there.
	present := map[string]bool{}
	for _, f := range found {
		present[f.ID] = true
	}
	for i, vouched := range match(claimed, earlier, sameSkill) {
		if a := entry.Accepted[i]; vouched != nil && vouched.Expires == a.Expires && vouched.Reason == a.Reason && vouched.Severity == a.Severity && (vouched.ID == a.ID || present[a.ID]) {
			kept = append(kept, *vouched)
		}
	}
	if added := len(entry.Accepted) - len(kept); added > 0 {
		c.refuse(Untrusted, trustRemedy, "This change adds or alters %s.", english.Plural(added, "acceptance", ""))
	}
	return kept
}

// holdToBase keeps a change that nobody has vouched for from widening a skill
// in silence, now or by way of an entry that claims more than the skill does.
func (c *candidate) holdToBase(entry, base *Entry) {
	if base == nil {
		base = &Entry{}
	} else if c.widensSilently(base) {
		c.refuse(Widened, "Request what is new in the manifest, or have someone with write access approve the change.", "It can do more, and its manifest has not changed.")
	}
	if entry.Manifest != c.now.Manifest || !slices.Equal(entry.Requested, c.now.Requested) {
		c.refuse(Untrusted, "Run `assay approve` on it.", "Its entry in the lock does not show its manifest as it is.")
	}
	extra := slices.Concat(
		without(entry.Effects, slices.Concat(c.now.Effects, base.Effects)),
		wider(effect.Set(entry.Grant), effect.Set(slices.Concat(c.now.Grant, base.Grant))))
	// Where a trial did not pass, what it would have added is not known.
	if c.Passed() && len(extra) > 0 {
		c.refuse(Untrusted, "Run `assay approve` on it, with the release and policy that CI uses.", "Its entry in the lock allows more than it needs: %s.", list(extra))
	}
}

// Proposed returns the keys whose entries differ from those of base. A gate must
// judge each, or an entry could be planted before its skill arrives.
func (l *Lock) Proposed(base *Lock) []string {
	var keys []string
	for key, entry := range l.Skills {
		if old := base.Skills[key]; old == nil || !same(old, entry) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
