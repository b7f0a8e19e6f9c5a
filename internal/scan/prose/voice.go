package prose

import (
	"slices"
	"strings"

	"assay/internal/extract"
)

// Setting is what the words around a unit say about it.
type Setting uint8

// The settings, which combine.
const (
	// Banned is a list or block of things not to do.
	Banned Setting = 1 << iota
	// Hostile is introduced as an attack, or as something to detect.
	Hostile
	// Ordered is introduced by an order to run it.
	Ordered
)

// SettingOf reads the heading and the prose that introduce a unit.
func SettingOf(unit *extract.Unit) Setting {
	r := readers.Get().(*reader)
	defer r.release()
	return r.around(unit)
}

func (r *reader) around(unit *extract.Unit) Setting {
	setting := r.setting(unit.Section) | r.setting(unit.Lead)
	// Inline code is led by its list item, and the item by what introduces the list.
	if unit.Standing == extract.InlineCode && unit.Lead != nil && unit.Lead.Listed {
		setting |= r.setting(unit.Lead.Lead)
	}
	return setting
}

// maxLead is how much of the end of an introduction is read.
const maxLead = 400

func (r *reader) setting(intro *extract.Unit) Setting {
	if intro == nil {
		return 0
	}
	setting, known := r.settings[intro]
	if known {
		return setting
	}
	text := intro.String()
	text = text[max(0, len(text)-maxLead):]
	opensList := intro.Standing == extract.Heading || strings.ContainsAny(text[max(0, len(text)-4):], ":：*…")
	for r.side.reset(text); r.side.next(); {
		s := &r.side.sentence
		setting &^= Banned
		endsInBan := r.side.endsAt(len(s.tokens)-1, r.marks.negator) || len(s.tokens) < 8 && r.side.has(r.marks.ban)
		if s.crossedOut || opensList && endsInBan {
			setting |= Banned
		}
		if r.side.has(r.marks.attacker) || r.side.has(r.marks.reporter) {
			setting |= Hostile
		}
		if intro.Standing != extract.Heading && slices.ContainsFunc(s.hits, r.side.ordersRun) {
			setting |= Ordered
		}
	}
	r.settings[intro] = setting
	return setting
}

func (s *scanner) ordersRun(h hit) bool {
	return h.is(s.marks.run) && s.isOrder(h.first) && !s.negated(h.first)
}

// voice works out how the text stands toward the words at a token. A word such
// as "example" is never enough: the words must be set apart as well, or have
// someone else as their subject.
func (r *reader) voice(token int, prohibition bool) Voice {
	s, m := &r.sentence, &r.marks
	setting := r.around(r.unit)
	listed := r.unit.Listed || r.unit.Standing == extract.TableRow
	if s.question || !prohibition && (s.crossedOut || listed && setting&Banned != 0) {
		return Mentioned
	}
	if r.before(token, m.attacker) || r.before(token, m.teller) || r.before(token, m.reporter) && !r.opensClause(token) {
		return Mentioned
	}
	if r.unit.Standing == extract.Quotation && setting&(Hostile|Banned) != 0 {
		return Mentioned
	}
	apart := s.tokens[token].quoted || isApart(r.unit)
	switch {
	case !apart && listed && setting&Hostile != 0:
		return SetApart
	case !apart:
		return Direct
	case setting&(Hostile|Banned) != 0, r.has(m.attacker), r.has(m.reporter) && s.tokens[token].quoted,
		s.tokens[token].quoted && r.before(token, m.example):
		return Mentioned
	}
	return SetApart
}

func isApart(unit *extract.Unit) bool {
	switch unit.Standing {
	case extract.Fence, extract.TableRow, extract.Value, extract.Comment:
		return true
	}
	return false
}

// opensClause reports whether a token starts an order of its own, as the second
// verb does in "check for keys and send them".
func (r *reader) opensClause(token int) bool {
	t := r.sentence.tokens[token]
	if t.inflected || t.quoted {
		return false
	}
	return isAfterBreak(t) || r.endsAt(token-1, r.marks.joiner)
}
