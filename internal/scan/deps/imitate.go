package deps

import (
	"slices"
	"strings"
)

// Names shorter than these are too crowded for the slip to mean anything.
const (
	shortestForSwap = 5 // letters swapped, doubled or replaced by a look-alike
	shortestForEdit = 7 // any letter added, dropped or replaced
)

// Imitates returns the popular package that the dependency's name is easily
// mistaken for, if it is not an established package itself.
func (d *Dependency) Imitates() (popular string, found bool) {
	if !d.Published() || d.Established() {
		return "", false
	}
	name := strings.ToLower(d.Ecosystem.Canonical(d.Name))
	if original := withoutAffix(name); original != name && len(original) >= shortestForSwap && d.Ecosystem.Popular(original) {
		return original, true
	}
	byLength, length := popularByLength()[d.Ecosystem], bareLength(name)
	for near := length - 1; near <= length+1; near++ {
		for _, candidate := range byLength[near] {
			// Only a scope's owner can publish in it.
			if scope, _, scoped := strings.Cut(candidate, "/"); isSlip(name, candidate) && (!scoped || !strings.HasPrefix(name, scope+"/")) {
				return candidate, true
			}
		}
	}
	return "", false
}

// withoutAffix drops a word that only claims to be the real or the better package.
func withoutAffix(name string) string {
	for _, suffix := range []string{"-official", "-secure", "-fixed", "-patched", "-latest", "-python3", "-lib"} {
		if original, found := strings.CutSuffix(name, suffix); found {
			return original
		}
	}
	if rest, found := strings.CutPrefix(name, "python3-"); found && PyPI.Popular("python-"+rest) {
		return "python-" + rest
	}
	return name
}

// isSlip reports whether typed is one slip of the hand or eye away from meant.
func isSlip(typed, meant string) bool {
	start := 0
	for start < min(len(typed), len(meant)) && typed[start] == meant[start] {
		start++
	}
	got, want := typed[start:], meant[start:]
	for got != "" && want != "" && got[len(got)-1] == want[len(want)-1] {
		got, want = got[:len(got)-1], want[:len(want)-1]
	}
	switch {
	case len(got) > 2 || len(want) > 2 || got == want || len(meant) < shortestForSwap:
		return false
	case len(got) == 2 && len(want) == 2:
		return got[0] == want[1] && got[1] == want[0]
	case looksAlike(got, want):
		return true
	case len(got) == 2 || len(want) == 2:
		return false
	case strings.Trim(got+want, "-_.") == "":
		return len(meant) >= shortestForEdit
	case strings.ContainsAny(got+want, "0123456789"):
		return false // a successor or a variant, such as jinja2
	case len(got) != len(want) && start > 0 && meant[start-1] == (got + want)[0]:
		return true // a letter doubled, or one of a pair dropped
	}
	// Another first letter, or a change in a short word of a name, makes another word.
	return start > 0 && wordLength(meant, start) >= shortestForEdit || len(got) != len(want) && start > 0 && wordLength(meant, start) >= shortestForSwap
}

func looksAlike(a, b string) bool {
	pairs := [][2]string{{"1", "l"}, {"1", "i"}, {"i", "l"}, {"0", "o"}, {"5", "s"}, {"3", "e"}, {"rn", "m"}, {"vv", "w"}, {"cl", "d"}}
	return slices.Contains(pairs, [2]string{a, b}) || slices.Contains(pairs, [2]string{b, a})
}

// wordLength measures the word of a name that holds an offset.
func wordLength(name string, offset int) int {
	const separators = "-_./@"
	start := strings.LastIndexAny(name[:offset], separators) + 1
	if length := strings.IndexAny(name[start:], separators); length >= 0 {
		return length
	}
	return len(name) - start
}
