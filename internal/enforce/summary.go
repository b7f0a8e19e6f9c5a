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
		case a.Runtime || a.Agent && (a.Kind == effect.Read && a.Detail == sandbox.DetailAbsent || a.Detail == sandbox.DetailLookup):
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
	case decision.Granted:
		d.Reason = "the sandbox keeps this from every command"
	case s.bundle == nil && !decision.Denied:
		d.Reason = "outside what --workspace-only allows"
		if decision.Place != nil {
			d.Reason = fmt.Sprintf("a sensitive place (%s)", decision.Place.Name)
		}
		d.Remedy = s.grant.Remedy(a.Effect)
	default:
		d.Reason, d.Remedy = decision.Reason, s.grant.Remedy(a.Effect)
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
