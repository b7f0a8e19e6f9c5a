package policy

import (
	"slices"
	"strings"

	"assay/internal/effect"
)

// Remedy is the YAML that would allow a refused effect, one line for each
// side that lacks it. Both are empty where a deny applies.
type Remedy struct {
	Manifest string `json:"manifest,omitempty"`
	Policy   string `json:"policy,omitempty"`
}

// Remedy returns the lines that would allow attempts. A first manifest or
// permit replaces the defaults, so its line repeats them.
func (g *Grant) Remedy(attempts ...effect.Effect) Remedy {
	var requests, permits effect.Set
	for _, attempt := range attempts {
		d := g.Decide(attempt)
		if d.Denied {
			continue
		}
		pattern := g.Pattern(attempt)
		if !d.Requested {
			requests = append(requests, pattern)
		}
		if !d.Permitted {
			permits = append(permits, pattern)
		}
	}
	return Remedy{
		Manifest: remedyLine(ManifestKey, requests, g.manifest == nil),
		Policy:   remedyLine("permit", permits, !g.policy.operator.hasPermit),
	}
}

func remedyLine(key string, missing effect.Set, first bool) string {
	if len(missing) == 0 {
		return ""
	}
	if first {
		missing = slices.Concat(defaults(), missing)
	}
	return Inline(key, missing)
}

// Pattern returns the entry that allows an attempt and nothing else.
func (g *Grant) Pattern(attempt effect.Effect) effect.Effect {
	if attempt.Kind.IsFile() || attempt.Kind == effect.Spawn && isPath(attempt.Object) {
		attempt.Object = escapeGlob(g.Roots.Object(g.Roots.Path(attempt.Object)))
	}
	return attempt
}

func escapeGlob(object string) string {
	root, rest := effect.SplitRoot(object)
	var out strings.Builder
	out.WriteString(root)
	for _, r := range rest {
		if strings.ContainsRune(`*?[]{}\`, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
