package prose

import (
	"cmp"
	"slices"
)

// A passage is a sentence with those just before and after it under the same heading.
const sentencesBefore, sentencesAfter = 3, 2

// trace is what a sentence leaves for its neighbours.
type trace struct {
	affirmed classSet
	section  int
}

// candidate is a match that may yet need something from its passage.
type candidate struct {
	Statement
	nearby []classSet
	trace  int
}

// settle keeps the candidates that their passages bear out, and of those the
// most forceful of each intent in a sentence.
func (r *reader) settle() {
	slices.SortStableFunc(r.candidates, func(a, b candidate) int { return cmp.Compare(a.Index, b.Index) })
	from := 0
	for _, c := range r.candidates {
		if !r.bearsOut(&c) {
			continue
		}
		if len(r.Statements) > 0 && r.Statements[from].Index != c.Index {
			from = len(r.Statements)
		}
		same := slices.IndexFunc(r.Statements[from:], func(s Statement) bool { return s.Intent == c.Intent })
		if same < 0 {
			r.Statements = append(r.Statements, c.Statement)
		} else if other := &r.Statements[from+same]; c.outweighs(other) {
			*other = c.Statement
		}
	}
}

func (s *Statement) outweighs(other *Statement) bool {
	// A faint match must not displace a grave one merely because that is in quotation marks.
	if s.Voice == Mentioned || other.Voice == Mentioned {
		return s.Voice < other.Voice
	}
	return int(s.Force)-2*int(s.Voice) > int(other.Force)-2*int(other.Voice)
}

func (r *reader) bearsOut(c *candidate) bool {
	if len(c.nearby) == 0 {
		return true
	}
	var affirmed classSet
	for _, t := range r.traces[max(0, c.trace-sentencesBefore):min(len(r.traces), c.trace+sentencesAfter+1)] {
		if t.section == r.traces[c.trace].section {
			affirmed = affirmed.with(t.affirmed)
		}
	}
	return !slices.ContainsFunc(c.nearby, func(wanted classSet) bool { return !affirmed.meets(wanted) })
}
