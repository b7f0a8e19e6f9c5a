package effect

import (
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// spelling is one brace-free form of a place's glob.
type spelling struct {
	place      *Place
	root, rest string
	// literal is in every path that matches; looking for it first is far
	// cheaper than matching the glob.
	literal string
	pairs   pairSet
}

// pairSet hashes each two neighbouring bytes of a text to one bit. A text
// cannot hold another that has a bit which it lacks.
type pairSet uint64

func pairsOf(text string) (set pairSet) {
	for i := 1; i < len(text); i++ {
		set |= 1 << ((text[i-1]*7 + text[i]) % 64)
	}
	return set
}

var placeSpellings = sync.OnceValue(func() []spelling {
	var all []spelling
	for i := range Places {
		root, rest := SplitRoot(Places[i].Glob)
		for _, form := range expandBraces(rest) {
			literal := slices.MaxFunc(strings.Split(form, "*"), func(a, b string) int { return len(a) - len(b) })
			literal = strings.Trim(literal, "/")
			all = append(all, spelling{&Places[i], root, form, literal, pairsOf(literal)})
		}
	}
	return all
})

func expandBraces(glob string) []string {
	before, rest, found := strings.Cut(glob, "{")
	if !found {
		return []string{glob}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var forms []string
	for choice := range strings.SplitSeq(choices, ",") {
		forms = append(forms, expandBraces(before+choice+after)...)
	}
	return forms
}

// Sensitive returns the place that a path object lies in, or nil. A path whose
// start is not known, such as "*/.aws/credentials", may lie under any root.
func Sensitive(object string) *Place {
	root, rest := SplitRoot(object)
	rest, anyRoot := strings.CutPrefix(rest, Unknown+"/")
	if anyRoot {
		rest = "/" + rest
	}
	pairs, spellings := pairsOf(rest), placeSpellings()
	for i := range spellings {
		s := &spellings[i]
		if s.pairs&^pairs != 0 || !strings.Contains(rest, s.literal) || s.root != root && !anyRoot && s.rest[0] != '*' {
			continue
		}
		if doublestar.MatchUnvalidated(s.rest, rest) {
			if s.place.Class == Credential && isHarmless(rest) {
				return nil
			}
			return s.place
		}
	}
	return nil
}

func isHarmless(path string) bool {
	return slices.ContainsFunc(harmless, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}
