package enforce

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/sandbox"
)

// Denial is a refused effect, as the user is told of it.
type Denial struct {
	evidence.Attempt
	Reason string
	// Others counts further files in the same folder that were refused alike.
	Others int
	// Remedy is the YAML that would allow it, if any would.
	policy.Remedy
}

// perFolder is how many files of one folder are listed before the rest are counted.
const perFolder = 3

// Denials lists each refused effect once. Folded counts those that programs try just to run.
func (o *Outcome) Denials() (denials []Denial, folded int) {
	seen, inFolder, last := map[effect.Effect]bool{}, map[effect.Effect]int{}, map[effect.Effect]int{}
	for _, a := range o.Attempts {
		switch {
		case a.Outcome != evidence.Denied || seen[a.Effect]:
			continue
		case a.Runtime || a.Agent && isHousekeeping(a):
			folded++
			continue
		}
		seen[a.Effect] = true
		if folder := (effect.Effect{Kind: a.Kind, Object: path.Dir(a.Object)}); a.Kind.IsFile() && effect.Sensitive(a.Object) == nil {
			if inFolder[folder]++; inFolder[folder] > perFolder {
				denials[last[folder]].Others++
				continue
			}
			last[folder] = len(denials)
		}
		denials = append(denials, o.explain(a))
	}
	return denials, folded
}

// isHousekeeping tells what an agent does at each start from what its tools do.
func isHousekeeping(a evidence.Attempt) bool {
	return a.Detail == sandbox.DetailAbsent || a.Detail == sandbox.DetailLookup ||
		a.Kind.IsFile() && strings.HasPrefix(a.Object, effect.Home+"/.") && strings.Contains(a.Object, "/plugins")
}

// Starters returns whole first lines for a manifest and a permit that do not
// exist yet, since a first one replaces the defaults that have applied so far.
func (o *Outcome) Starters(denials []Denial) (starters policy.Remedy) {
	for _, s := range o.subjects {
		var effects effect.Set
		for _, d := range denials {
			if d.Skill == s.hash() && d.Remedy != (policy.Remedy{}) {
				effects = append(effects, d.Effect)
			}
		}
		whole, added := s.grant.Remedy(effects...), additions(s.grant, effects...)
		if whole.Manifest != added.Manifest && s.bundle != nil {
			starters.Manifest = whole.Manifest
		}
		if whole.Policy != added.Policy {
			starters.Policy = whole.Policy
		}
	}
	return starters
}

// additions returns the entries that each side lacks.
func additions(grant *policy.Grant, effects ...effect.Effect) policy.Remedy {
	line := func(key string, has func(policy.Decision) bool) string {
		var missing effect.Set
		for _, e := range effects {
			if d := grant.Decide(e); !d.Denied && !has(d) {
				missing = append(missing, grant.Pattern(e))
			}
		}
		if len(missing) == 0 {
			return ""
		}
		return policy.Inline(key, missing)
	}
	return policy.Remedy{
		Manifest: line(policy.ManifestKey, func(d policy.Decision) bool { return d.Requested }),
		Policy:   line("permit", func(d policy.Decision) bool { return d.Permitted }),
	}
}

func (o *Outcome) explain(a evidence.Attempt) Denial {
	d, s := Denial{Attempt: a}, o.subjects[a.Skill]
	decision := s.grant.Decide(a.Effect)
	switch {
	case slices.Contains([]string{"udp", "icmp", "raw socket", "unix socket"}, a.Detail):
		d.Reason = a.Detail + ": only TCP can be granted"
	case a.Detail == sandbox.DetailLookup:
		d.Reason = "the name was looked up, and the lookup stayed inside"
	case strings.Contains(a.Detail, " ") && a.Kind == effect.Connect:
		d.Reason = a.Detail
	case decision.Granted && a.Kind == effect.Connect:
		d.Reason = "a wildcard does not reach this machine or a private network"
		d.Policy = policy.Inline("permit", effect.Set{a.Effect})
	case decision.Granted, strings.HasPrefix(a.Object, "/proc/"), strings.HasPrefix(a.Object, "/dev/"):
		d.Reason = "the sandbox keeps this from every command"
	case a.Agent && s.bundle == nil && !decision.Denied:
		d.Reason = "the agent itself gets only the workspace and its model"
	case s.bundle == nil && !decision.Denied:
		d.Reason = "outside what --workspace-only allows"
		if decision.Place != nil {
			d.Reason = fmt.Sprintf("a sensitive place (%s)", decision.Place.Name)
		}
		d.Remedy = additions(s.grant, a.Effect)
	default:
		d.Reason, d.Remedy = decision.Reason, additions(s.grant, a.Effect)
	}
	return d
}

// Allowed counts the distinct effects that needed the grant, and had it.
func (o *Outcome) Allowed() int {
	allowed := map[effect.Effect]bool{}
	for _, a := range o.Attempts {
		if a.Outcome == evidence.Allowed {
			allowed[a.Effect] = true
		}
	}
	return len(allowed)
}
