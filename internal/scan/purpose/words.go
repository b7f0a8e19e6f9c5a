package purpose

import (
	"index/suffixarray"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// HasWord reports whether a text has a word that starts with a stem.
func HasWord(text, stem string) bool {
	for at := range occurrences(text, stem) {
		if startsWord(text, at) {
			return true
		}
	}
	return false
}

func startsWord(text string, at int) bool {
	return at == 0 || text[at] > unicode.MaxASCII || text[at-1] < 'a' || text[at-1] > 'z'
}

func occurrences(text, stem string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; stem != ""; from += len(stem) {
			at := strings.Index(text[from:], stem)
			if from += at; at < 0 || !yield(from) {
				return
			}
		}
	}
}

// manual is SKILL.md, searched without regard to case.
type manual struct {
	text   string
	counts map[string]int
	index  *suffixarray.Index
}

// searchesBeforeIndex keeps a skill with thousands of hosts from costing a search of its text for each.
const searchesBeforeIndex = 256

// count returns how many words start with a lower-case stem.
func (m *manual) count(stem string) int {
	n, known := m.counts[stem]
	if known {
		return n
	}
	switch len(m.counts) {
	case 0:
		m.text, m.counts = strings.ToLower(m.text), map[string]int{}
	case searchesBeforeIndex:
		m.index = suffixarray.New([]byte(m.text))
	}
	found := occurrences(m.text, stem)
	if m.index != nil {
		found = slices.Values(m.index.Lookup([]byte(stem), -1))
	}
	for at := range found {
		if startsWord(m.text, at) {
			n++
		}
	}
	m.counts[stem] = n
	return n
}
