package policy

import "assay/internal/effect"

// Permits returns the patterns that the operator permits.
func (g *Grant) Permits() effect.Set { return g.permits }

// Denies returns the patterns that the operator or the workspace denies.
func (g *Grant) Denies() effect.Set {
	denies := effectsOf(g.policy.operator.deny)
	if l := g.policy.workspace; l != nil {
		denies = append(denies, effectsOf(l.deny)...)
	}
	return denies
}

// Matches reports whether a set holds a file effect under any name of its path.
func (r Roots) Matches(set effect.Set, kind effect.Kind, path string) bool {
	if len(set) == 0 {
		return false
	}
	for _, name := range r.names(path) {
		if set.Matches(effect.Effect{Kind: kind, Object: name}) {
			return true
		}
	}
	return false
}

// HasSecretHosts reports whether the operator ties a secret to any host.
func (g *Grant) HasSecretHosts(name string) bool { return len(g.policy.operator.secretHosts[name]) > 0 }
