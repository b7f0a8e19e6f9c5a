package prose

import (
	"iter"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// A frame's pattern is a row of steps, each a set of alternatives:
//
//	send|@copy|hand_over   words, classes and phrases; any inflection matches
//	^send                  the verb must be an order, not a description
//	~6                     the next step may be up to six words on (default two)
//	&@url                  must also be somewhere in the sentence
//	-@login                must not be anywhere in the sentence
//
// A gap of one word or none does not cross punctuation. Articles are dropped
// from the text, and each Chinese, Japanese or Korean character is a word of
// half the width.

const defaultGap = 2

// slot numbers one distinct set of alternatives.
type slot uint16

type slotSet [20]uint64

func (s *slotSet) add(n slot)      { s[n/64] |= 1 << (n % 64) }
func (s *slotSet) has(n slot) bool { return s[n/64]&(1<<(n%64)) != 0 }

func (s *slotSet) union(other *slotSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// shared yields the slots that are in both sets.
func (s *slotSet) shared(other *slotSet) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for i := range s {
			for word := s[i] & other[i]; word != 0; word &= word - 1 {
				if !yield(slot(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// term is a word or phrase, and a node in the tree of phrases that start with it.
type term struct {
	slots  *slotSet
	longer map[*term]*term
}

type step struct {
	slot    slot
	gap     int
	ordered bool
}

type pattern struct {
	*frame
	steps           []step
	with, without   []slot
	negativeInWords bool
}

// grammar is the lexicon and the frames, compiled.
type grammar struct {
	words    map[string]*term
	slots    map[string]slot
	anchors  slotSet
	anchored map[slot][]*pattern
	marks    marks
	shapes   [shapeCount]*term
}

var compiled = sync.OnceValue(func() *grammar {
	g := &grammar{words: make(map[string]*term, 4096), slots: map[string]slot{}, anchored: map[slot][]*pattern{}}
	for _, table := range frameTables {
		for i := range table {
			g.addFrame(&table[i])
		}
	}
	g.marks = newMarks(g)
	for shape, name := range shapeNames {
		g.shapes[shape] = g.word(name)
	}
	return g
})

func (g *grammar) addFrame(f *frame) {
	p, gap := &pattern{frame: f}, defaultGap
	var anchor slot
	rarity := -1
	for field := range strings.FieldsSeq(f.pattern) {
		switch field[0] {
		case '~':
			gap, _ = strconv.Atoi(field[1:])
		case '&':
			p.with = append(p.with, g.slot(field[1:]))
		case '-':
			p.without = append(p.without, g.slot(field[1:]))
		default:
			choices, ordered := strings.CutPrefix(field, "^")
			p.negativeInWords = p.negativeInWords || len(p.steps) == 0 && strings.HasPrefix(choices, "@not")
			p.steps, gap = append(p.steps, step{g.slot(choices), gap, ordered}), defaultGap
			// Later steps name objects, which are rarer than verbs; words are rarer than classes.
			if r := len(p.steps) - 2*strings.Count(choices, "@"); r >= rarity || len(p.steps) == 1 {
				anchor, rarity = g.slot(choices), r
			}
		}
	}
	g.anchors.add(anchor)
	g.anchored[anchor] = append(g.anchored[anchor], p)
}

func (g *grammar) slot(choices string) slot {
	n, known := g.slots[choices]
	if !known {
		n = slot(len(g.slots))
		g.slots[choices] = n
		g.fill(n, strings.SplitSeq(choices, "|"))
	}
	return n
}

func (g *grammar) fill(n slot, choices iter.Seq[string]) {
	for choice := range choices {
		if name, isClass := strings.CutPrefix(choice, "@"); isClass {
			g.fill(n, strings.FieldsSeq(class(name)))
			continue
		}
		t := g.phrase(choice)
		if t.slots == nil {
			t.slots = new(slotSet)
		}
		t.slots.add(n)
	}
}

func (g *grammar) phrase(text string) *term {
	var t *term
	extend := func(word string) {
		next := g.word(word)
		if t != nil {
			if t.longer == nil {
				t.longer = map[*term]*term{}
			}
			if t.longer[next] == nil {
				t.longer[next] = &term{}
			}
			next = t.longer[next]
		}
		t = next
	}
	for word := range strings.SplitSeq(text, "_") {
		if word[0] < 0xE3 || word[0] > 0xED {
			extend(word)
			continue
		}
		for i := 0; i < len(word); i += ideographSize {
			extend(word[i : i+ideographSize])
		}
	}
	return t
}

func (g *grammar) word(text string) *term {
	t := g.words[text]
	if t == nil {
		t = &term{}
		g.words[text] = t
	}
	return t
}

// lookUp finds a lower-case word, or the word that it is an inflection of.
func (g *grammar) lookUp(word []byte) (t *term, inflected bool) {
	if t = g.words[string(word)]; t != nil || len(word) < 4 {
		return t, false
	}
	n := len(word)
	var stem []byte
	switch {
	case word[n-1] == 's':
		if t = g.words[string(word[:n-1])]; t != nil || word[n-2] != 'e' {
			return t, true
		}
		stem = word[:n-2]
	case word[n-1] == 'd' && word[n-2] == 'e':
		stem = word[:n-2]
	case n > 4 && string(word[n-3:]) == "ing":
		stem = word[:n-3]
	default:
		return nil, false
	}
	last := len(stem) - 1
	if t = g.words[string(append(stem, 'e'))]; t != nil {
		return t, true
	}
	if t = g.words[string(stem)]; t != nil {
		return t, true
	}
	if stem[last] == 'i' {
		stem[last] = 'y'
		return g.words[string(stem)], true
	}
	if stem[last] == stem[last-1] {
		return g.words[string(stem[:last])], true
	}
	return nil, false
}
