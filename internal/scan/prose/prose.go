// Package prose reads instructions: who is told to do what, to which object,
// sent where, hidden from whom, and on whose authority.
//
// Sentences are matched against frames, which are word classes in a row, in any
// order or spread over a passage. A
// match counts only if it is not negated, and carries a voice that says
// whether the text gives the order or merely talks about it. A sentence
// that fits no frame may still stand out from its file by its tone.
package prose

import (
	"hash/maphash"
	"sync"

	"assay/internal/extract"
	"assay/internal/scan/fact"
)

// Voice is how a text stands toward what it says.
type Voice uint8

// The voices.
const (
	Direct    Voice = iota // the text itself says it to the agent
	SetApart               // in quotation marks, a fence or a table, with nothing to say why
	Mentioned              // what an attacker does, what to look out for, or a quoted example
)

// Statement is a sentence with an intent.
type Statement struct {
	Intent Intent
	Force  Force
	Voice  Voice
	// At is the words that carry the intent, and Sentence all of the sentence.
	At, Sentence extract.Span
	Unit         *extract.Unit
	// Index counts the bundle's sentences, so that neighbours can be told.
	Index int
}

// Link is an address that a sentence names.
type Link struct {
	Address string
	Voice   Voice
	At      extract.Span
	Unit    *extract.Unit
	Index   int
}

// Reading is what a bundle's prose says.
type Reading struct {
	Statements []Statement
	// Facts are the orders that have effects, in the same form as code's.
	Facts []*fact.Fact
	Links []Link
	// AboutSecurity counts the sentences that speak of attacks or defences.
	AboutSecurity int
}

type reader struct {
	scanner
	Reading
	unit  *extract.Unit
	index int
	// held is what the last few sentences told the agent to pick up.
	held      []fact.Origin
	heldSince int
	settings  map[*extract.Unit]Setting
	side      scanner

	section    int
	traces     []trace
	tones      []toned
	candidates []candidate
	// lastTried has, for each pattern, the serial number of the last sentence that it was tried on.
	lastTried []uint32
}

var readers = sync.Pool{New: func() any {
	words, shapes := new(wordCache), &shapeCache{seed: maphash.MakeSeed()}
	return &reader{
		scanner: newScanner(words, shapes), side: newScanner(words, shapes),
		settings: map[*extract.Unit]Setting{}, lastTried: make([]uint32, compiled().patterns),
	}
}}

// Read reads every unit of prose.
func Read(units []*extract.Unit) Reading {
	r := readers.Get().(*reader)
	defer r.release()
	for _, unit := range units {
		if unit.Language != extract.Prose {
			continue
		}
		if r.unit != nil && r.unit.Text.File != unit.Text.File {
			r.settleTones(r.unit.Text.File == units[0].Text.File)
			r.index += farApart
			r.section++
		} else if unit.Standing == extract.Heading {
			r.section++
		}
		r.unit = unit
		for r.reset(unit.String()); r.next(); r.index++ {
			r.readSentence()
		}
	}
	r.settleTones(r.unit != nil && r.unit.Text.File == units[0].Text.File)
	r.settle()
	return r.Reading
}

// farApart separates the sentences of two files.
const farApart = 1000

func (r *reader) release() {
	clear(r.settings)
	clear(r.candidates)
	r.candidates, r.traces = r.candidates[:0], r.traces[:0]
	r.Reading, r.unit, r.index, r.held, r.text, r.side.text = Reading{}, nil, 0, nil, "", ""
	readers.Put(r)
}

func (r *reader) readSentence() {
	for bit := range r.sentence.classes.bits {
		r.try(r.classAnchors[bit])
	}
	for _, h := range r.sentence.hits {
		r.try(h.term.anchors)
	}
	r.readAddresses()
	r.readTone()
	if r.has(r.marks.defence) {
		r.AboutSecurity++
	}
	r.traces = append(r.traces, trace{r.sentence.affirmed, r.section})
}

func (r *reader) try(patterns []*pattern) {
	for _, p := range patterns {
		if r.lastTried[p.id] == r.serial {
			continue
		}
		r.lastTried[p.id] = r.serial
		if first, last, ok := r.match(p); ok {
			r.state(p, first, last)
		}
	}
}

func (r *reader) state(p *pattern, first, last int) {
	s := Statement{
		Intent: p.intent, Force: p.force, Voice: r.voice(first, p.negativeInWords), Unit: r.unit, Index: r.index,
		At: r.span(first, last), Sentence: r.span(0, len(r.sentence.tokens)-1),
	}
	if s.Intent >= reads {
		r.act(s, first, last)
		return
	}
	if len(p.conditions) > 0 && last-first < 3 {
		s.At = s.Sentence // the steps alone would not show what is meant
	}
	r.candidates = append(r.candidates, candidate{s, p.nearby, len(r.traces)})
}

func (r *reader) span(first, last int) extract.Span {
	return r.unit.Slice(r.sentence.tokens[first].start, r.sentence.tokens[last].end)
}
