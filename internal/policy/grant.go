package policy

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"assay/internal/effect"
)

// Grant is what is requested, and permitted, and not denied. It is safe for concurrent use.
type Grant struct {
	Roots Roots

	policy   *Policy
	manifest *Manifest
	requests effect.Set
	permits  effect.Set
	// programs maps a file to the listed names that the operator's PATH resolves to it.
	programs func() map[string][]string
	// noRepository says that the workspace has no git hooks or configuration to guard.
	noRepository bool
}

// Grant intersects the policy with a manifest, which is nil for a skill that has none.
func (p *Policy) Grant(manifest *Manifest, roots Roots) *Grant {
	g := &Grant{Roots: roots, policy: p, manifest: manifest, requests: manifest.Requests(), permits: defaults()}
	if p.operator.hasPermit {
		g.permits = effectsOf(p.operator.permit)
	}
	if roots.Workspace != "" {
		_, err := os.Lstat(roots.Workspace + "/.git")
		g.noRepository = os.IsNotExist(err)
	}
	g.programs = sync.OnceValue(g.resolvePrograms)
	return g
}

// Requests returns the patterns that the skill asks for. Nothing outside them
// is granted, besides reading the skill's own folder.
func (g *Grant) Requests() effect.Set { return g.requests }

// Decision is a grant's answer about one effect.
type Decision struct {
	Granted bool
	// Requested and Permitted are the skill's side and the operator's.
	Requested, Permitted bool
	// Denied says that a deny, or a rule that nothing lifts, applies. No convenience may override it.
	Denied bool
	// Place is the sensitive place that the effect reaches, if any.
	Place *effect.Place
	// Reason says why the effect is not granted.
	Reason string
}

// Allows reports whether an attempt is granted.
func (g *Grant) Allows(attempt effect.Effect) bool { return g.Decide(attempt).Granted }

// Decide judges an attempt, whose object is literal. A path is clean and free
// of links, and starts from "/" or from any root. A program is the path of its
// file, or a name already known to mean the file on the operator's PATH.
func (g *Grant) Decide(attempt effect.Effect) Decision {
	return g.decide(attempt, effect.Effect.Matches)
}

// DecidePattern judges a prediction or a request, whose object may be a glob.
// It is granted if all of it is, apart from denied or sensitive places within it.
func (g *Grant) DecidePattern(pattern effect.Effect) Decision {
	return g.decide(pattern, effect.Effect.Covers)
}

// subject is an effect under all of its names.
type subject struct {
	kind    effect.Kind
	names   []string
	compare func(pattern, e effect.Effect) bool
}

func (s subject) in(pattern effect.Effect) bool {
	kind := s.kind
	if kind == effect.Spawn && pattern.Kind == kind && isPath(pattern.Object) {
		// A program that is listed by its path is matched as a file.
		kind, pattern.Kind = effect.Read, effect.Read
	}
	return slices.ContainsFunc(s.names, func(name string) bool { return s.compare(pattern, effect.Effect{Kind: kind, Object: name}) })
}

func (g *Grant) subject(e effect.Effect, compare func(pattern, e effect.Effect) bool) subject {
	s := subject{e.Kind, []string{e.Object}, compare}
	if e.Kind.IsFile() || e.Kind == effect.Spawn && isPath(e.Object) {
		s.names = g.Roots.names(e.Object)
		if e.Kind == effect.Spawn {
			s.names = append(s.names, g.programs()[s.names[0]]...)
		}
	}
	return s
}

func (g *Grant) decide(e effect.Effect, compare func(pattern, e effect.Effect) bool) Decision {
	s := g.subject(e, compare)
	guard := guardOf(e.Kind, s.names, g.Roots)
	if g.noRepository && guard.place != nil && strings.HasPrefix(s.names[0], g.Roots.Workspace+"/.git/") {
		guard.nested = true
	}
	d := Decision{Place: guard.place}
	if e.Kind == effect.Read && g.isOwnFile(s, guard) {
		d = Decision{Requested: true, Permitted: true}
	} else {
		d.Requested = slices.ContainsFunc(g.requests, s.in) && (g.manifest != nil || guard.place == nil)
		d.Permitted = g.operatorPermits(s, guard) && g.workspacePermits(s)
	}
	d.Reason = g.denial(s)
	d.Denied = d.Reason != ""
	d.Granted = d.Requested && d.Permitted && !d.Denied
	if !d.Granted && !d.Denied {
		d.Reason = g.shortfall(d, s, guard)
	}
	return d
}

// isOwnFile is false for a secret of a workspace or home that lies within the skill's folder.
func (g *Grant) isOwnFile(s subject, guard guard) bool {
	roots := g.Roots.all()
	if _, ok := within(s.names[0], roots[0].dir); !ok {
		return false
	}
	return guard.place == nil || !slices.ContainsFunc(roots[1:], func(other root) bool {
		_, holdsPath := within(s.names[0], other.dir)
		return holdsPath && len(other.dir) >= len(roots[0].dir)
	})
}

func (g *Grant) operatorPermits(s subject, guard guard) bool {
	guarded := guard.place != nil && (!guard.nested || !g.policy.operator.hasPermit)
	return slices.ContainsFunc(g.permits, func(pattern effect.Effect) bool {
		// A path with no wildcard names its file, under whichever root.
		return s.in(pattern) && (!guarded || !strings.ContainsAny(pattern.Object, "*?") || namesPlace(pattern))
	})
}

func (g *Grant) workspacePermits(s subject) bool {
	l := g.policy.workspace
	return l == nil || !l.hasPermit || slices.ContainsFunc(l.permit, func(entry Entry) bool { return s.in(entry.Effect) })
}

func (g *Grant) denial(s subject) string {
	for _, l := range [...]*layer{&g.policy.operator, g.policy.workspace} {
		if l == nil {
			continue
		}
		for _, entry := range l.deny {
			if s.in(entry.Effect) {
				return fmt.Sprintf("denied by %s:%d", l.file, entry.Line)
			}
		}
	}
	if s.kind != effect.Write && s.kind != effect.Delete {
		return ""
	}
	if _, ok := within(s.names[0], g.Roots.all()[0].dir); ok {
		return "a skill's own folder is read-only"
	}
	if g.configuresAssay(s) {
		return "no skill may change Assay's policy, approvals or evidence"
	}
	return ""
}

func (g *Grant) configuresAssay(s subject) bool {
	holds := func(name string) func(string) bool {
		return func(dir string) bool { _, ok := within(name, dir); return ok }
	}
	return slices.ContainsFunc(g.policy.protected, holds(s.names[0])) ||
		slices.ContainsFunc(s.names, func(name string) bool { return slices.ContainsFunc(assayFiles, holds(name)) })
}

var assayFiles = []string{
	effect.Workspace + "/assay.lock", effect.Workspace + "/" + WorkspaceFile, effect.Workspace + "/assay-policy.yml",
	effect.Home + "/.config/assay", effect.Home + "/.local/state/assay",
}

func (g *Grant) shortfall(d Decision, s subject, guard guard) string {
	var reasons []string
	if !d.Requested {
		reasons = append(reasons, "not requested")
	}
	switch {
	case d.Permitted:
	case g.operatorPermits(s, guard):
		reasons = append(reasons, "not permitted by "+g.policy.workspace.file)
	case guard.place != nil:
		reasons = append(reasons, "the policy does not name this place ("+guard.place.Name+")")
	default:
		reasons = append(reasons, "not permitted")
	}
	return strings.Join(reasons, " and ")
}

func (g *Grant) resolvePrograms() map[string][]string {
	listed := slices.Concat(g.requests, g.permits, effectsOf(g.policy.operator.deny))
	if l := g.policy.workspace; l != nil {
		listed = slices.Concat(listed, effectsOf(l.permit), effectsOf(l.deny))
	}
	programs := map[string][]string{}
	for _, e := range listed.Sorted() {
		if e.Kind != effect.Spawn || strings.Contains(e.Object, effect.Unknown) {
			continue
		}
		// A path is resolved too, since /bin/sh is usually a link.
		if path, err := exec.LookPath(e.Object); err == nil {
			for _, file := range slices.Compact([]string{path, canonical(path)}) {
				programs[file] = append(programs[file], e.Object)
			}
		}
	}
	return programs
}

// Secrets returns the granted variables that the manifest or secret-hosts names, sorted.
func (g *Grant) Secrets() []string {
	var names []string
	for _, e := range slices.Concat(g.requests, g.permits) {
		if e.Kind == effect.Secret && !strings.Contains(e.Object, effect.Unknown) {
			names = append(names, e.Object)
		}
	}
	for name := range g.policy.operator.secretHosts {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !g.Allows(effect.Effect{Kind: effect.Secret, Object: name})
	})
}

// SendsSecret reports whether a secret is granted and its real value may go to host:port.
func (g *Grant) SendsSecret(name, endpoint string) bool {
	return g.Allows(effect.Effect{Kind: effect.Secret, Object: name}) && g.policy.SendsSecret(name, endpoint)
}

// Granted returns the patterns of the request and of the permit that lie
// within both. It describes the grant for people; only Decide enforces it.
func (g *Grant) Granted() effect.Set {
	candidates := slices.Concat(g.requests, g.permits)
	if l := g.policy.workspace; l != nil {
		candidates = append(candidates, effectsOf(l.permit)...)
	}
	return Smallest(slices.DeleteFunc(candidates, func(e effect.Effect) bool { return !g.DecidePattern(e).Granted }))
}

// Smallest drops each member that another covers, unless it names a sensitive place.
func Smallest(set effect.Set) effect.Set {
	set = set.Sorted()
	wide := effect.NewIndex(slices.DeleteFunc(slices.Clone(set), func(e effect.Effect) bool { return !strings.Contains(e.Object, effect.Unknown) }))
	return slices.DeleteFunc(set, func(e effect.Effect) bool {
		for other := range wide.Covering(e) {
			if !e.Covers(other) {
				return !e.Kind.IsFile() || !namesPlace(e)
			}
		}
		return false
	})
}
