package deps

import (
	_ "embed"
	"strings"
	"sync"
)

// Each list is sorted bytewise, a name a line. Popular names are those worth
// imitating. Established ones are widely used, or are real packages that happen
// to lie near a popular one. docs/dependencies.md says how they are chosen.
var (
	//go:embed names/pypi-popular.txt
	popularPyPI string
	//go:embed names/pypi-established.txt
	establishedPyPI string
	//go:embed names/npm-popular.txt
	popularNPM string
	//go:embed names/npm-established.txt
	establishedNPM string
	//go:embed names/crates-popular.txt
	popularCrates string
	//go:embed names/rubygems-popular.txt
	popularRubyGems string
)

func (e Ecosystem) names() (popular, established string) {
	switch e {
	case PyPI:
		return popularPyPI, establishedPyPI
	case NPM:
		return popularNPM, establishedNPM
	case Crates:
		return popularCrates, ""
	case RubyGems:
		return popularRubyGems, ""
	}
	return "", ""
}

// listed is a binary search in place, so that a list needs no loading.
func listed(list, name string) bool {
	for list != "" {
		start := strings.LastIndexByte(list[:len(list)/2], '\n') + 1
		line, rest, _ := strings.Cut(list[start:], "\n")
		switch {
		case line == name:
			return true
		case line < name:
			list = rest
		default:
			list = list[:start]
		}
	}
	return false
}

// Popular reports whether a name is among the most used in the ecosystem.
func (e Ecosystem) Popular(name string) bool {
	popular, _ := e.names()
	return listed(popular, e.Canonical(name))
}

// Established reports whether the package is one that many people use.
func (d *Dependency) Established() bool {
	_, established := d.Ecosystem.names()
	return d.Ecosystem.Popular(d.Name) || listed(established, d.Ecosystem.Canonical(d.Name))
}

// popularByLength groups names by their length without separators, which one slip changes by one at most.
var popularByLength = sync.OnceValue(func() map[Ecosystem]map[int][]string {
	all := map[Ecosystem]map[int][]string{}
	for _, e := range Ecosystems {
		byLength := map[int][]string{}
		popular, _ := e.names()
		for name := range strings.FieldsSeq(popular) {
			length := bareLength(name)
			byLength[length] = append(byLength[length], name)
		}
		all[e] = byLength
	}
	return all
})

func isSeparator(c byte) bool { return c == '-' || c == '_' || c == '.' }

func bareLength(name string) (length int) {
	for i := range len(name) {
		if !isSeparator(name[i]) {
			length++
		}
	}
	return length
}
