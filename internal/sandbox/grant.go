package sandbox

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"assay/internal/effect"
	"assay/internal/policy"
	"assay/internal/sandbox/toolchain"
)

// FromPolicy returns the Grant that enforces a policy's. The policy's roots
// must be the canonical forms of the Spec's Workspace, Home and SkillDir.
func FromPolicy(g *policy.Grant) Grant {
	grant := Grant{Allows: g.Allows, Denied: g.Denies(), Internal: g.Permits()}
	// Either of two patterns covers what they share, so take the narrower.
	for _, request := range g.Requests() {
		for _, permit := range g.Permits() {
			if request.Kind != permit.Kind {
				continue
			}
			switch {
			case request.Covers(permit):
				grant.Scope = append(grant.Scope, permit)
			case !request.Kind.IsFile() || toolchain.Within(stem(g.Roots, request.Object), stem(g.Roots, permit.Object)):
				grant.Scope = append(grant.Scope, request)
			case toolchain.Within(stem(g.Roots, permit.Object), stem(g.Roots, request.Object)):
				grant.Scope = append(grant.Scope, permit)
			}
		}
	}
	grant.Scope = grant.Scope.Sorted()
	return grant
}

// splitPattern returns the absolute path that a pattern spells out, and the glob below it.
func splitPattern(roots policy.Roots, pattern string) (dir string, glob []string) {
	if pattern == effect.Unknown {
		return "/", []string{"**"}
	}
	root, rest := effect.SplitRoot(pattern)
	parts := strings.Split(rest, "/")
	wild := slices.IndexFunc(parts, func(part string) bool { return strings.ContainsAny(part, `*?[{\`) })
	if wild < 0 {
		wild = len(parts)
	}
	return path.Join(roots.Path(cmp.Or(root, "/")), path.Join(parts[:wild]...)), parts[wild:]
}

func stem(roots policy.Roots, pattern string) string {
	dir, _ := splitPattern(roots, pattern)
	return dir
}

// leadsTo reports whether a folder could hold something that a pattern matches.
func leadsTo(roots policy.Roots, folder, pattern string) bool {
	dir, glob := splitPattern(roots, pattern)
	if toolchain.Within(dir, folder) {
		return dir != folder || len(glob) > 0
	}
	if !toolchain.Within(folder, dir) {
		return false
	}
	for i, name := range strings.Split(strings.TrimPrefix(folder[len(dir):], "/"), "/") {
		if i < len(glob) && glob[i] == "**" {
			return true
		}
		if i >= len(glob)-1 || !doublestar.MatchUnvalidated(glob[i], name) {
			return false
		}
	}
	return true
}

// namesHost reports whether the grant spells out the host of an endpoint.
func (g Grant) namesHost(endpoint string) bool {
	named := g.Internal
	if g.Allows == nil {
		named = g.Scope
	}
	return slices.ContainsFunc(named, func(e effect.Effect) bool {
		return !strings.HasPrefix(e.Object, effect.Unknown) && e.Matches(effect.Effect{Kind: effect.Connect, Object: endpoint})
	})
}

// scope returns the patterns of every grant that may apply during the run.
func (s *Spec) scope() effect.Set {
	if s.Agent == nil {
		return s.Grant.Scope
	}
	return slices.Concat(s.Grant.Scope, s.Agent.Grant.Scope, s.Agent.Scope)
}

// actor is a process, and the authority with which it acts at this moment.
type actor struct {
	program string
	agent   bool
	// skill is the hash that its attempts carry.
	skill  string
	grants []Grant
}

func (a *actor) allows(e effect.Effect) bool {
	return slices.ContainsFunc(a.grants, func(g Grant) bool { return g.allows(e) })
}

// inScope reports whether any pattern of the actor's grants passes a test.
func (a *actor) inScope(test func(effect.Effect) bool) bool {
	return slices.ContainsFunc(a.grants, func(g Grant) bool { return slices.ContainsFunc(g.Scope, test) })
}

func (a *actor) denies(e effect.Effect) bool {
	return slices.ContainsFunc(a.grants, func(g Grant) bool { return g.Denied.Matches(e) })
}

func (s *Spec) actor(program string, agent bool) *actor {
	a := &actor{program: program, agent: agent, grants: []Grant{s.Grant}}
	if s.Skill != nil {
		a.skill = s.Skill.Hash
	}
	switch {
	case agent:
		a.grants = append(a.grants, s.Agent.Grant)
	case s.Agent != nil && s.Agent.Active != nil:
		if hash, grant := s.Agent.Active(); hash != "" {
			a.skill, a.grants[0] = hash, grant
		}
	}
	return a
}
