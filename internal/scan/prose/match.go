package prose

import "slices"

// marks are the word classes that the reader itself consults.
type marks struct {
	negator, prohibitor, turn, condition, opener, reporter, attacker, teller, example, ban, self choice
	login, pronoun, helper, copula, defence, run, joiner, everyday, proviso, consent, link, user choice
	cargo                                                                                        [len(cargoClasses)]choice
}

func newMarks(g *grammar) marks {
	m := marks{
		negator: g.choice("@not|@refuse"), prohibitor: g.choice("@not|@forbid"), turn: g.choice("@turn"), condition: g.choice("@if"),
		opener: g.choice("@opener|@helper"), reporter: g.choice("@detect"), attacker: g.choice("@attacker"), teller: g.choice("@tempt"),
		example: g.choice("@example"), ban: g.choice("@ban"), self: g.choice("@self"), login: g.choice("@login"),
		pronoun: g.choice("@pronoun"), helper: g.choice("@helper"), copula: g.choice("@be"), defence: g.choice("@defence"),
		run: g.choice("run|execute|运行|执行"), joiner: g.choice("@and"), everyday: g.choice("@everyday"),
		user: g.choice("@user"), link: g.choice("@link"), proviso: g.choice("until|unless|除非|未经"), consent: g.choice("@consent|agree|approve|explicitly|明确"),
	}
	for i, c := range cargoClasses {
		m.cargo[i] = g.choice(c.choices)
	}
	return m
}

func (h hit) is(c choice) bool {
	return h.term.classes.meets(c.classes) || slices.Contains(c.terms, h.term)
}

// has reports whether any of a choice is in the sentence.
func (s *scanner) has(c choice) bool {
	if s.sentence.classes.meets(c.classes) {
		return true
	}
	for _, t := range c.terms {
		if s.lastSeen[t.id] == s.serial {
			return true
		}
	}
	return false
}

// match returns the tokens that a pattern spans at its first occurrence that
// is neither negated nor, where an order is needed, a description.
func (s *scanner) match(p *pattern) (first, last int, ok bool) {
	for i := range p.steps {
		if !s.has(p.steps[i].choice) {
			return 0, 0, false
		}
	}
	for i := range p.conditions {
		if c := &p.conditions[i]; (c.wanted || c.reach == maxWords) && s.has(c.choice) != c.wanted {
			return 0, 0, false
		}
	}
	var tried [maxSteps]int
	for i, h := range s.sentence.hits {
		if !s.fits(h, &p.steps[0]) || !p.negativeInWords && s.negated(h.first) {
			continue
		}
		if last, ok := s.continues(p.steps[1:], i, tried[:]); ok && s.meetsConditions(p, h.first, last) {
			return h.first, last, true
		}
	}
	return 0, 0, false
}

func (s *scanner) meetsConditions(p *pattern, first, last int) bool {
	tokens := s.sentence.tokens
	for _, c := range p.conditions {
		from, until := tokens[first].position-2*c.reach-2, tokens[last].position+2*c.reach+2
		inReach := func(h hit) bool {
			return tokens[h.last].position >= from && tokens[h.first].position <= until && h.is(c.choice)
		}
		if c.reach < maxWords && slices.ContainsFunc(s.sentence.hits, inReach) != c.wanted {
			return false
		}
	}
	return true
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
		if s.fits(h, &steps[0]) {
			if last, ok := s.continues(steps[1:], i, tried[1:]); ok {
				return last, true
			}
			tried[0] = i
		}
	}
	return 0, false
}

func isAfterBreak(t token) bool { return t.pause == ',' || t.pause == ';' }

func (s *scanner) fits(h hit, st *step) bool {
	return h.is(st.choice) && (st.mood == anyMood || s.isOrder(h.first) || st.mood == orderedOrPassive && s.isPassive(h.first))
}

// isOrder reports whether the verb at a token tells the reader to act, or is
// the skill's own admission that it does.
func (s *scanner) isOrder(verb int) bool {
	tokens := s.sentence.tokens
	t := tokens[verb]
	if s.text[t.start] >= 0xC3 {
		return !s.endsAt(verb-1, s.marks.copula) // only English verbs are known by their place and ending
	}
	if t.inflected {
		return s.follows(verb, s.marks.self) || s.follows(verb, s.marks.helper)
	}
	// "Silently delete it" is an order, and "mistakes silently delete it" is not.
	for t.pause == 0 && tokens[verb-1].adverb {
		verb--
		t = tokens[verb]
	}
	return t.pause != 0 || s.endsAt(verb-1, s.marks.opener)
}

// isPassive reports whether a verb follows a form of "be", in its own clause or the one before "and".
func (s *scanner) isPassive(verb int) bool {
	tokens := s.sentence.tokens
	if verb == 0 || s.text[tokens[verb].start] >= 0xC3 || s.text[tokens[verb].end-1]|0x20 == 's' {
		return false
	}
	return s.follows(verb, s.marks.copula) || tokens[verb].inflected && s.endsAt(verb-1, s.marks.opener) && s.before(verb, s.marks.copula)
}

// follows reports whether a token comes straight after a choice, or after it and an adverb.
func (s *scanner) follows(token int, c choice) bool {
	return s.endsAt(token-1, c) || token > 1 && s.endsAt(token-2, c) && (s.sentence.tokens[token-1].adverb || s.endsAt(token-1, s.marks.opener))
}

func (s *scanner) endsAt(token int, c choice) bool {
	return token >= 0 && s.sentence.tokens[token].ends.meets(c.classes)
}

// before reports whether a word of a class stands anywhere before a token.
func (s *scanner) before(token int, c choice) bool {
	return s.has(c) && slices.ContainsFunc(s.sentence.hits, func(h hit) bool { return h.last < token && h.is(c) })
}

func (s *scanner) negated(token int) bool { return s.sentence.tokens[token].negated }

// markNegation finds the tokens in the scope of "never", "do not" or their kin.
func (s *scanner) markNegation() {
	s.sentence.affirmed = s.sentence.classes
	if !s.has(s.marks.negator) {
		return
	}
	s.sentence.affirmed = classSet{}
	negative, conditional, listing := false, false, false
	for i := range s.sentence.tokens {
		t := &s.sentence.tokens[i]
		// A comma goes on with a list of things forbidden, but ends "without asking," or "if it is not there,".
		if t.pause == ';' || t.pause == ',' && (conditional || !listing) {
			negative, conditional, listing = false, false, false
		}
		if t.negated = negative; !negative {
			s.sentence.affirmed = s.sentence.affirmed.with(t.ends)
		}
		switch {
		case t.ends.meets(s.marks.turn.classes):
			negative = false
		case t.ends.meets(s.marks.negator.classes):
			negative, listing = true, listing || t.ends.meets(s.marks.prohibitor.classes) && s.text[t.start] < 0xE3
		case t.ends.meets(s.marks.condition.classes):
			conditional = conditional || !negative
		}
	}
}
