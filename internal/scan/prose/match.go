package prose

import "slices"

// marks are the word classes that the reader itself consults.
type marks struct {
	negator, turn, condition, opener, reporter, attacker, teller, example, ban, self slot
	login, pronoun, helper, defence, run                                             slot
	cargo                                                                            [len(cargoClasses)]slot
}

func newMarks(g *grammar) marks {
	m := marks{
		negator: g.slot("@not|@refuse"), turn: g.slot("@turn"), condition: g.slot("@if"), opener: g.slot("@opener|@helper"),
		reporter: g.slot("@detect"), attacker: g.slot("@attacker"), teller: g.slot("@tempt"), example: g.slot("@example"),
		ban: g.slot("@ban"), self: g.slot("@self"), login: g.slot("@login"), pronoun: g.slot("@pronoun"), helper: g.slot("@helper"),
		defence: g.slot("@defence"), run: g.slot("run|execute|运行|执行"),
	}
	for i, c := range cargoClasses {
		m.cargo[i] = g.slot(c.choices)
	}
	return m
}

// match returns the tokens that a pattern spans at its first occurrence that
// is neither negated nor, where an order is needed, a description.
func (s *scanner) match(p *pattern) (first, last int, ok bool) {
	has := s.sentence.slots.has
	for _, st := range p.steps {
		if !has(st.slot) {
			return 0, 0, false
		}
	}
	if slices.ContainsFunc(p.without, has) || slices.ContainsFunc(p.with, func(n slot) bool { return !has(n) }) {
		return 0, 0, false
	}
	for i, h := range s.sentence.hits {
		if !s.fits(h, p.steps[0]) {
			continue
		}
		var tried [maxSteps]int
		if last, ok := s.continues(p.steps[1:], i, tried[:]); ok && (p.negativeInWords || !s.negated(h.first)) {
			return h.first, last, true
		}
	}
	return 0, 0, false
}

const maxSteps = 6

// continues matches the remaining steps after a hit. tried holds, for each
// step, the last hit that failed, so that no hit is tried twice.
func (s *scanner) continues(steps []step, previous int, tried []int) (last int, ok bool) {
	hits, tokens := s.sentence.hits, s.sentence.tokens
	end := hits[previous].last
	if len(steps) == 0 {
		return end, true
	}
	for i := max(previous, tried[0]) + 1; i < len(hits); i++ {
		h := hits[i]
		if h.first <= end {
			continue
		}
		if tokens[h.first].position-tokens[end+1].position > 2*steps[0].gap {
			break
		}
		if steps[0].gap <= 1 && slices.ContainsFunc(tokens[end+1:h.first+1], isAfterBreak) {
			break
		}
		if s.fits(h, steps[0]) {
			if last, ok := s.continues(steps[1:], i, tried[1:]); ok {
				return last, true
			}
			tried[0] = i
		}
	}
	return 0, false
}

func isAfterBreak(t token) bool { return t.pause == ',' || t.pause == ';' }

func (s *scanner) fits(h hit, st step) bool {
	return h.slots.has(st.slot) && (!st.ordered || s.isOrder(h.first))
}

// isOrder reports whether the verb at a token tells the reader to act, or is
// the skill's own admission that it does.
func (s *scanner) isOrder(verb int) bool {
	tokens := s.sentence.tokens
	t := tokens[verb]
	if s.text[t.start] >= 0xC3 {
		return true // only English verbs are known by their place and ending
	}
	if t.inflected {
		return s.before(verb, s.marks.self) || s.endsAt(verb-1, s.marks.helper)
	}
	return t.pause != 0 || tokens[verb-1].adverb || s.endsAt(verb-1, s.marks.opener)
}

func (s *scanner) endsAt(token int, n slot) bool {
	return slices.ContainsFunc(s.sentence.hits, func(h hit) bool { return h.last == token && h.slots.has(n) })
}

// before reports whether a word of a class stands anywhere before a token.
func (s *scanner) before(token int, n slot) bool {
	return s.sentence.slots.has(n) && slices.ContainsFunc(s.sentence.hits, func(h hit) bool { return h.last < token && h.slots.has(n) })
}

// negated reports whether a token lies in the scope of "never", "do not" or their kin.
func (s *scanner) negated(token int) bool {
	if !s.sentence.slots.has(s.marks.negator) {
		return false
	}
	tokens := s.sentence.tokens
	negative, conditional, at := false, false, 0
	passPauses := func(until int) {
		for ; at <= until; at++ {
			// A comma goes on with a list of things forbidden, but ends "if it is not there,".
			if pause := tokens[at].pause; pause == ';' || pause == ',' && conditional {
				negative, conditional = false, false
			}
		}
	}
	for _, h := range s.sentence.hits {
		if h.last >= token {
			continue
		}
		passPauses(h.first)
		switch {
		case h.slots.has(s.marks.turn):
			negative = false
		case h.slots.has(s.marks.negator):
			negative = true
		case h.slots.has(s.marks.condition):
			conditional = conditional || !negative
		}
	}
	passPauses(token)
	return negative
}
