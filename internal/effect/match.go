package effect

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matches reports whether the pattern e allows a concrete attempt, whose
// object is taken literally. A write covers deleting.
func (e Effect) Matches(attempt Effect) bool {
	switch {
	case !e.includesKind(attempt.Kind):
		return false
	case e.Object == Unknown:
		return true
	case e.Kind.IsFile():
		return matchPath(e.Object, attempt.Object)
	case e.Kind == Connect || e.Kind == Listen:
		return matchEndpoint(e.Object, attempt.Object)
	case e.Kind == Secret:
		return doublestar.MatchUnvalidated(e.Object, attempt.Object)
	}
	return e.Object == attempt.Object
}

// Covers reports whether e surely allows all that the pattern other allows.
// It says no when in doubt, so that "wider than" says yes.
func (e Effect) Covers(other Effect) bool {
	switch {
	case !e.includesKind(other.Kind):
		return false
	case e.Object == Unknown || e.Object == other.Object:
		return true
	case other.Object == Unknown:
		return false
	case e.Kind.IsFile():
		return coversPath(e.Object, other.Object)
	case e.Kind == Secret && isGlob(other.Object):
		return false
	}
	return e.Matches(other)
}

func (e Effect) includesKind(k Kind) bool { return e.Kind == k || e.Kind == Write && k == Delete }

func isGlob(s string) bool { return strings.ContainsAny(s, `*?[{\`) }

func matchPath(pattern, path string) bool {
	patternRoot, patternRest := SplitRoot(pattern)
	root, rest := SplitRoot(path)
	return patternRoot == root && doublestar.MatchUnvalidated(patternRest, rest)
}

func coversPath(outer, inner string) bool {
	outerRoot, outerRest := SplitRoot(outer)
	innerRoot, innerRest := SplitRoot(inner)
	if outerRoot != innerRoot {
		return false
	}
	if !isGlob(innerRest) {
		return doublestar.MatchUnvalidated(outerRest, innerRest)
	}
	// A glob is known to lie within another only below a whole literal tree.
	tree, whole := strings.CutSuffix(outerRest, "**")
	return whole && strings.HasSuffix(tree, "/") && !isGlob(tree) &&
		strings.HasPrefix(innerRest, tree) && !strings.Contains(innerRest, "..")
}

func matchEndpoint(pattern, endpoint string) bool {
	patternHost, patternPort := SplitEndpoint(pattern)
	host, port := SplitEndpoint(endpoint)
	if patternPort != Unknown && patternPort != port {
		return false
	}
	if suffix, wild := strings.CutPrefix(patternHost, "*"); wild {
		return suffix == "" || suffix[0] == '.' && strings.HasSuffix(host, suffix)
	}
	return patternHost == host
}
