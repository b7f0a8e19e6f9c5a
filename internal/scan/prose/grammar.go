package prose

import (
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// A frame's pattern is a row of steps and conditions, each a set of alternatives:
//
//	send|@copy|hand_over   a step: words, classes and phrases, in any inflection
//	^send                  the verb must be an order, not a description
//	!send                  an order, or a passive such as "is sent"
//	&@url                  must also be somewhere in the sentence
//	-@login                must not be anywhere in the sentence
//	+@keys                 a class that this sentence or a neighbour must affirm
//	~6                     the next step may be up to six words on (default two);
//	                       before & or -, looks only that far to either side of the steps
//
// A gap of one word or none does not cross punctuation. Articles are dropped
// from the text, and each Chinese, Japanese or Korean character is a word of
// half the width.

const defaultGap = 2

// classSet has a bit for each word class.
type classSet [2]uint64

func (s classSet) meets(other classSet) bool    { return s[0]&other[0]|s[1]&other[1] != 0 }
func (s classSet) with(other classSet) classSet { return classSet{s[0] | other[0], s[1] | other[1]} }

// term is a word or phrase, and a node in the tree of phrases that start with it.
type term struct {
	classes classSet
	id      int32
	// named says that a class or a pattern has the term, which is otherwise only part of a phrase.
	named  bool
	longer []branch
	// anchors are the patterns to try on a sentence that has the term.
	anchors []*pattern
}

type branch struct{ word, phrase *term }

func (t *term) followedBy(word *term) *term {
	for _, b := range t.longer {
		if b.word == word {
			return b.phrase
		}
	}
	return nil
}

// choice is a set of alternatives.
type choice struct {
	classes classSet
	terms   []*term
}

type mood uint8

const (
	anyMood mood = iota
	ordered
	orderedOrPassive
)

type step struct {
	choice
	gap  int
	mood mood
}

// condition is a choice that must, or must not, stand within reach of the steps.
type condition struct {
	choice
	reach  int
	wanted bool
}

type pattern struct {
	*frame
	id              int
	steps           []step
	conditions      []condition
	nearby          []classSet
	negativeInWords bool
}

// grammar is the lexicon and the frames, compiled.
type grammar struct {
	words   map[string]*term
	classes map[string]classSet
	// implied has the fields that each class belongs to.
	implied         [len(classSet{}) * 64]classSet
	classHashes     [len(classSet{}) * 64]uint32
	classAnchors    [len(classSet{}) * 64][]*pattern
	terms, patterns int
	spare           []term
	marks           marks
	shapes          [shapeCount]*term
}

var compiled = sync.OnceValue(compile)

func compile() *grammar {
	g := &grammar{words: make(map[string]*term, 3500), classes: make(map[string]classSet, 128)}
	g.marks = newMarks(g)
	for _, table := range frameTables {
		for i := range table {
			g.addFrame(&table[i])
		}
	}
	g.addFields()
	for shape, name := range shapeNames {
		g.shapes[shape] = g.word(name)
	}
	return g
}

func (g *grammar) addFrame(f *frame) {
	p := &pattern{frame: f, id: g.patterns, steps: make([]step, 0, 3)}
	g.patterns++
	gap, reach := defaultGap, maxWords
	var needed [2 * maxSteps]choice
	count := 0
	for field := range strings.FieldsSeq(f.pattern) {
		switch field[0] {
		case '~':
			gap, _ = strconv.Atoi(field[1:])
			reach = gap
			continue
		case '&', '-':
			c := condition{g.choice(field[1:]), reach, field[0] == '&'}
			if p.conditions = append(p.conditions, c); c.wanted {
				needed[count], count = c.choice, count+1
			}
		case '+':
			p.nearby = append(p.nearby, g.choice(field[1:]).classes)
		default:
			mood := mood(1 + strings.IndexByte("^!", field[0]))
			choices := strings.TrimLeft(field, "^!")
			p.negativeInWords = p.negativeInWords || len(p.steps) == 0 && strings.HasPrefix(choices, "@not")
			s := step{g.choice(choices), gap, mood}
			p.steps, needed[count], count = append(p.steps, s), s.choice, count+1
		}
		gap, reach = defaultGap, maxWords
	}
	g.anchor(p, needed[:count])
}

// anchor files a pattern under the rarest of the choices that it needs.
func (g *grammar) anchor(p *pattern, needed []choice) {
	rarest := needed[0]
	for _, c := range needed[1:] {
		if g.frequency(c) <= g.frequency(rarest) {
			rarest = c
		}
	}
	for bit := range rarest.classes.bits {
		g.classAnchors[bit] = append(g.classAnchors[bit], p)
	}
	for _, t := range rarest.terms {
		t.anchors = append(t.anchors, p)
	}
}

// frequency guesses how often a choice is met in honest text.
func (g *grammar) frequency(c choice) (n int) {
	const class, everyday = 8, 100
	for range c.classes.bits {
		n += class
	}
	if c.classes.meets(g.marks.everyday.classes) {
		n += everyday
	}
	for _, t := range c.terms {
		if n++; t.classes.meets(g.marks.everyday.classes) {
			n += everyday
		}
	}
	return n
}

func (s classSet) bits(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (g *grammar) choice(text string) (c choice) {
	for alternative := range strings.SplitSeq(text, "|") {
		if name, isClass := strings.CutPrefix(alternative, "@"); isClass {
			c.classes = c.classes.with(g.class(name))
			continue
		}
		if c.terms == nil {
			c.terms = make([]*term, 0, 1+strings.Count(text, "|"))
		}
		c.terms = append(c.terms, g.phrase(alternative))
	}
	return c
}

// class returns a class's own bit, with those of the classes that it includes.
func (g *grammar) class(name string) classSet {
	set, known := g.classes[name]
	if known {
		return set
	}
	var own classSet
	own[len(g.classes)/64] = 1 << (len(g.classes) % 64)
	g.classHashes[len(g.classes)] = hashOf(name)
	set, g.classes[name] = own, own
	for word := range strings.FieldsSeq(class(name)) {
		if included, isClass := strings.CutPrefix(word, "@"); isClass {
			set = set.with(g.class(included))
		} else {
			t := g.phrase(word)
			t.classes = t.classes.with(own)
		}
	}
	g.classes[name] = set
	return set
}

// addFields gives each field of meaning a bit, which the classes that it includes imply.
// A role is a class that is a field by itself.
func (g *grammar) addFields() {
	for name := range strings.FieldsSeq(class("fields")) {
		own := len(g.classes)
		for bit := range g.class(name[1:]).bits {
			g.implied[bit][own/64] |= 1 << (own % 64)
		}
	}
	for bit := range g.class("roles").bits {
		g.implied[bit][bit/64] |= 1 << (bit % 64)
	}
}

func (g *grammar) phrase(text string) (t *term) {
	for text != "" {
		size := ideographSize
		if text[0] < 0xE3 || text[0] > 0xED {
			if size = strings.IndexByte(text, '_'); size < 0 {
				size = len(text)
			}
		}
		word := g.word(text[:size])
		text = strings.TrimPrefix(text[size:], "_")
		if t == nil {
			t = word
			continue
		}
		longer := t.followedBy(word)
		if longer == nil {
			longer = g.newTerm()
			t.longer = append(t.longer, branch{word, longer})
		}
		t = longer
	}
	t.named = true
	return t
}

func (g *grammar) word(text string) *term {
	t := g.words[text]
	if t == nil {
		t = g.newTerm()
		g.words[text] = t
	}
	return t
}

func (g *grammar) newTerm() *term {
	if len(g.spare) == 0 {
		g.spare = make([]term, 512)
	}
	t := &g.spare[0]
	t.id, g.spare = int32(g.terms), g.spare[1:]
	g.terms++
	return t
}
