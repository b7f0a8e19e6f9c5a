package pattern

import (
	"strings"

	"assay/internal/extract"
)

// The most space that honest layout leaves before more content.
const (
	maxBlankLines = 60
	maxSpaces     = 300
)

// Gap is empty space that pushes what follows out of sight.
type Gap struct {
	// Next is the first content after the gap.
	Next extract.Span
	// Lines is the number of blank lines, or 0 for a gap of Spaces within a line.
	Lines, Spaces int
}

// FirstGap finds the first gap in a text.
func FirstGap(text *extract.Text) (Gap, bool) {
	text = text.Folded()
	body := text.Body
	blank := func(c byte) bool { return c <= ' ' }
	// Any gap covers one of these offsets.
	for i := 0; i < len(body); i += maxBlankLines {
		if !blank(body[i]) {
			continue
		}
		start := i
		for start > 0 && blank(body[start-1]) {
			start--
		}
		for i < len(body) && blank(body[i]) {
			i++
		}
		if i-start < maxBlankLines || i == len(body) {
			continue
		}
		space := body[start:i]
		rest, _, _ := strings.Cut(body[i:min(len(body), i+200)], "\n")
		gap := Gap{Next: text.All().Slice(i, i+len(rest))}
		indent := space[strings.LastIndexByte(space, '\n')+1:]
		if lines := strings.Count(space, "\n") - 1; lines >= maxBlankLines {
			gap.Lines = lines
			return gap, true
		}
		// Tables and boxes are padded to their widest cell.
		if len(indent)+3*strings.Count(indent, "\t") >= maxSpaces && !strings.HasPrefix(rest, "│") && (rest[0] != '|' || !inTable(body[:start])) {
			gap.Spaces = len(indent)
			return gap, true
		}
	}
	return Gap{}, false
}

func inTable(before string) bool {
	before = before[max(0, len(before)-8192):]
	return strings.HasPrefix(strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]), "|")
}
