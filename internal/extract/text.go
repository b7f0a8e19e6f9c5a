package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/finding"
)

// Text is decoded text that can say where each of its bytes came from.
type Text struct {
	// File is the path in the bundle; "a.zip!b" is b inside a.zip.
	File string
	Body string
	// Lifted says that Body was taken out of a format that is not text, such as
	// a PDF, so its layout is not the author's.
	Lifted bool

	folded     *Text
	origin     Span
	sameLines  bool
	shifts     []shift // set if the text was folded from its origin
	lineStarts []int
	// characterMarks counts the characters before each multiple of markSpacing.
	characterMarks []int
}

// All returns the span of the whole text.
func (t *Text) All() Span { return Span{t, 0, len(t.Body)} }

// Folded returns the text of a file as its units have it: without invisible
// characters, and with look-alikes replaced. It is t itself if there were none.
func (t *Text) Folded() *Text { return cmp.Or(t.folded, t) }

// shift says that the bytes from an offset on came from another in the origin.
type shift struct{ offset, origin int32 }

func (t *Text) unshift(offset int) int {
	next, _ := slices.BinarySearchFunc(t.shifts, offset+1, func(s shift, offset int) int { return int(s.offset) - offset })
	last := t.shifts[next-1]
	return int(last.origin) + offset - int(last.offset)
}

// line returns the index and the bounds of the line that holds an offset.
func (t *Text) line(offset int) (index, start, end int) {
	if t.lineStarts == nil {
		t.lineStarts = make([]int, 0, strings.Count(t.Body, "\n")+2)
		for line := range strings.SplitSeq(t.Body, "\n") {
			t.lineStarts = append(t.lineStarts, start)
			start += len(line) + 1
		}
		t.lineStarts = append(t.lineStarts, start)
	}
	next, _ := slices.BinarySearch(t.lineStarts, offset+1)
	return next - 1, t.lineStarts[next-1], t.lineStarts[next] - 1
}

const markSpacing = 1024

// characters counts those between two offsets, at a cost that does not grow
// with the distance: a minified file is one line with very many locations.
func (t *Text) characters(start, end int) int {
	if end-start <= markSpacing {
		return countCharacters(t.Body[start:end])
	}
	if t.characterMarks == nil {
		t.characterMarks = make([]int, len(t.Body)/markSpacing+1)
		for i := 1; i < len(t.characterMarks); i++ {
			t.characterMarks[i] = t.characterMarks[i-1] + countCharacters(t.Body[(i-1)*markSpacing:i*markSpacing])
		}
	}
	before := func(offset int) int {
		return t.characterMarks[offset/markSpacing] + countCharacters(t.Body[offset-offset%markSpacing:offset])
	}
	return before(end) - before(start)
}

// countCharacters counts first bytes, so the text may be cut inside a character.
func countCharacters(text string) (count int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// Span is a run of bytes in a text.
type Span struct {
	Text       *Text
	Start, End int
}

func (s Span) String() string {
	if s.Text == nil {
		return ""
	}
	return s.Text.Body[s.Start:s.End]
}

// Slice returns part of the span, with offsets counted from its start.
func (s Span) Slice(start, end int) Span {
	return Span{s.Text, min(s.Start+start, s.End), min(s.Start+end, s.End)}
}

// Derive returns a text that was decoded or unquoted from the span. Every
// position in it is reported at the span.
func (s Span) Derive(body string) *Text { return &Text{File: s.Text.File, Body: body, origin: s} }

// Dedent returns a text that has the span's lines, less a prefix of each.
// Positions in it are reported exactly.
func (s Span) Dedent(body string) *Text {
	return &Text{File: s.Text.File, Body: body, origin: s, sameLines: true}
}

// InFile returns the span as it stands in the file itself.
func (s Span) InFile() Span {
	t := s.Text
	if t.origin.Text == nil {
		return s
	}
	if t.shifts != nil {
		return t.origin.Slice(t.unshift(s.Start), t.unshift(s.End)).InFile()
	}
	if !t.sameLines {
		return t.origin.InFile()
	}
	outer := t.origin.Text
	first, _, _ := outer.line(t.origin.Start)
	place := func(offset int) int {
		index, _, end := t.line(offset)
		outerEnd := outer.lineStarts[min(first+index+1, len(outer.lineStarts)-1)] - 1
		return max(t.origin.Start, min(outerEnd, t.origin.End)-(end-offset))
	}
	return Span{outer, place(s.Start), place(s.End)}.InFile()
}

// Line returns the number of the file's line on which the span starts.
func (s Span) Line() int {
	s = s.InFile()
	index, _, _ := s.Text.line(s.Start)
	return index + 1
}

// The bytes of a long line that are kept as evidence, around a span's start.
const evidenceBefore, evidenceAfter = 120, 280

// Location returns where the span starts, with its line as evidence.
func (s Span) Location() finding.Location {
	s = s.InFile()
	body := s.Text.Body
	index, start, end := s.Text.line(s.Start)
	from, to := max(start, s.Start-evidenceBefore), min(end, s.Start+evidenceAfter)
	// Half of a secret would not be known for one, so no token is cut.
	for from > start && from < s.Start && isTokenByte(body[from-1]) {
		from++
	}
	if to < end {
		cut := to
		for cut > s.Start && isTokenByte(body[cut]) {
			cut--
		}
		if cut > s.Start+evidenceAfter/4 {
			to = cut
		}
	}
	for from > start && !utf8.RuneStart(body[from]) {
		from--
	}
	for to < end && !utf8.RuneStart(body[to]) {
		to++
	}
	first := s.Text.characters(start, from) + 1
	column := first + utf8.RuneCountInString(body[from:s.Start])
	return finding.Location{
		File: s.Text.File, Line: index + 1, Column: column,
		EndColumn: column + utf8.RuneCountInString(body[s.Start:max(s.Start, min(s.End, to))]),
		// A copy, so that a finding does not keep its whole file in memory.
		Evidence: strings.Clone(body[from:to]), EvidenceColumn: first,
	}
}

func isTokenByte(c byte) bool { return isNameByte(c) || c == '-' }
