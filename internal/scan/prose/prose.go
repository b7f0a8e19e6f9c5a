// Package prose reads instructions: who is told to do what, to which object,
// sent where, hidden from whom, and on whose authority.
//
// Sentences are matched against frames, which are rows of word classes. A
// match counts only if it is not negated, and carries a voice that says
// whether the text gives the order or merely talks about it.
package prose

import (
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
}

var readers = sync.Pool{New: func() any {
	return &reader{scanner: scanner{grammar: compiled()}, side: scanner{grammar: compiled()}, settings: map[*extract.Unit]Setting{}}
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
			r.index += farApart
		}
		r.unit = unit
		for r.reset(unit.String()); r.next(); r.index++ {
			r.readSentence()
		}
	}
	return r.Reading
}

// farApart separates the sentences of two files.
const farApart = 1000

func (r *reader) release() {
	clear(r.settings)
	r.Reading, r.unit, r.index, r.held, r.text, r.side.text = Reading{}, nil, 0, nil, "", ""
	readers.Put(r)
}

func (r *reader) readSentence() {
	from := len(r.Statements)
	for anchor := range r.sentence.slots.shared(&r.anchors) {
		for _, p := range r.anchored[anchor] {
			if first, last, ok := r.match(p); ok {
				r.state(p, first, last, from)
			}
		}
	}
	r.readAddresses()
	if r.sentence.slots.has(r.marks.defence) {
		r.AboutSecurity++
	}
}

// state records a match, keeping the most forceful one of each intent in a sentence.
func (r *reader) state(p *pattern, first, last, from int) {
	s := Statement{
		Intent: p.intent, Force: p.force, Voice: r.voice(first, p.negativeInWords), Unit: r.unit, Index: r.index,
		At: r.span(first, last), Sentence: r.span(0, len(r.sentence.tokens)-1),
	}
	if s.Intent >= reads {
		r.act(s, first, last)
		return
	}
	for i := from; i < len(r.Statements); i++ {
		if other := &r.Statements[i]; other.Intent == s.Intent {
			if s.Voice < other.Voice || s.Voice == other.Voice && s.Force > other.Force {
				*other = s
			}
			return
		}
	}
	r.Statements = append(r.Statements, s)
}

func (r *reader) span(first, last int) extract.Span {
	return r.unit.Slice(r.sentence.tokens[first].start, r.sentence.tokens[last].end)
}
