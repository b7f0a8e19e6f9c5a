package extract

import "strings"

// maxContainers is how deep lists and quotations nest. Deeper markers are read as text.
const maxContainers = 24

// segment is the part of a line that belongs to a block, with its line end.
type segment struct{ Start, Stop int }

// container is an open list item or block quote, or the page itself.
type container struct {
	// indent is how far an item's content is set in, and 0 for a quotation.
	indent int
	in     setting
	// lead is the last paragraph directly in it.
	lead *Unit
}

// blockReader splits a page into CommonMark's blocks in one pass, with no tree:
// most of a skill's bytes come through here. It knows no HTML blocks, because
// an agent reads the Markdown inside tags as Markdown.
type blockReader struct {
	*page
	text  string
	open  []container
	lines []segment // of the block being read
	kind  blockKind

	marker      string // the fence that opened the block
	fenceIndent int
	info        segment
}

type blockKind uint8

const (
	noBlock blockKind = iota
	paragraphBlock
	indentedBlock
	fencedBlock
)

func (p *page) blocks(in setting) {
	r := blockReader{page: p, text: p.source.String(), open: append(make([]container, 0, 4), container{in: in, lead: in.lead}), lines: make([]segment, 0, 32)}
	for start := 0; start < len(r.text); {
		stop := min(lineEnd(r.text, start)+1, len(r.text))
		r.line(segment{start, stop})
		start = stop
	}
	r.finish()
}

// skip passes over up to limit columns of space, and returns how many there were.
func (r *blockReader) skip(line segment, limit int) (rest segment, columns int) {
	for ; line.Start < line.Stop && columns < limit; line.Start++ {
		if c := r.text[line.Start]; c == '\t' {
			columns += 4 - columns%4
		} else if c == ' ' {
			columns++
		} else {
			break
		}
	}
	return line, columns
}

func (r *blockReader) content(line segment) (rest segment, indent int, blank bool) {
	rest, indent = r.skip(line, len(r.text)*4)
	return rest, indent, rest.Start == rest.Stop || r.text[rest.Start] == '\n'
}

// continued returns how many containers a line stays in, and the rest of it.
func (r *blockReader) continued(line segment) (segment, int) {
	for depth := 1; depth < len(r.open); depth++ {
		rest, indent, blank := r.content(line)
		switch want := r.open[depth].indent; {
		case want > 0 && (blank || indent >= want):
			line, _ = r.skip(line, want)
		case want == 0 && !blank && indent < 4 && r.text[rest.Start] == '>':
			line, _ = r.skip(segment{rest.Start + 1, rest.Stop}, 1)
		default:
			return line, depth
		}
	}
	return line, len(r.open)
}

func (r *blockReader) line(line segment) {
	line, depth := r.continued(line)
	if r.kind == fencedBlock && depth == len(r.open) {
		r.fenceLine(line)
		return
	}
	for {
		rest, indent, blank := r.content(line)
		text := r.text[rest.Start:rest.Stop]
		inParagraph := r.kind == paragraphBlock
		switch {
		case r.kind == indentedBlock && depth == len(r.open) && (blank || indent >= 4):
			line, _ = r.skip(line, 4)
			r.lines = append(r.lines, line)
		case blank:
			r.start(noBlock, depth)
		case indent >= 4 && !inParagraph:
			r.start(indentedBlock, depth)
			continue
		case indent >= 4 || isLetter(text[0]):
			r.paragraphLine(rest, depth)
		case inParagraph && depth == len(r.open) && isUnderline(text):
			r.heading(r.lines)
		case isRule(text):
			r.start(noBlock, depth)
		case r.opensLeaf(rest, indent, depth):
		default:
			inner, opens := r.opensContainer(rest, indent, depth)
			if !opens {
				r.paragraphLine(rest, depth)
				return
			}
			line, depth = inner, len(r.open)
			continue
		}
		return
	}
}

func (r *blockReader) paragraphLine(line segment, depth int) {
	if r.kind != paragraphBlock {
		r.start(paragraphBlock, depth)
	}
	r.lines = append(r.lines, line)
}

func (r *blockReader) fenceLine(line segment) {
	if rest, indent := r.skip(line, 4); indent < 4 && rest.Start < rest.Stop && r.text[rest.Start] == r.marker[0] {
		if text := strings.TrimSpace(r.text[rest.Start:rest.Stop]); len(text) >= len(r.marker) && strings.Trim(text, r.marker[:1]) == "" {
			r.finish()
			return
		}
	}
	line, _ = r.skip(line, r.fenceIndent)
	r.lines = append(r.lines, line)
}

func isUnderline(line string) bool {
	return (line[0] == '=' || line[0] == '-') && strings.TrimSpace(strings.TrimLeft(line, line[:1])) == ""
}

func isRule(line string) bool {
	mark, count := line[0], 0
	if mark != '-' && mark != '*' && mark != '_' {
		return false
	}
	for i := range len(line) {
		if line[i] == mark {
			count++
		} else if line[i] > ' ' {
			return false
		}
	}
	return count >= 3
}

// opensLeaf reads a heading or the start of a fence.
func (r *blockReader) opensLeaf(line segment, indent, depth int) bool {
	text := r.text[line.Start:line.Stop]
	if text[0] != '#' && text[0] != '`' && text[0] != '~' {
		return false
	}
	after := strings.TrimLeft(text, text[:1])
	marks := len(text) - len(after)
	line.Start += marks
	switch {
	case text[0] == '#' && marks <= 6 && (after == "" || after[0] <= ' '):
		r.start(noBlock, depth)
		r.heading(append(r.lines, line))
	case text[0] != '#' && marks >= 3 && (text[0] == '~' || !strings.Contains(after, "`")):
		r.start(fencedBlock, depth)
		r.marker, r.fenceIndent, r.info = text[:marks], indent, line
	default:
		return false
	}
	return true
}

// opensContainer starts a quotation or a list item, and returns the rest of the line.
func (r *blockReader) opensContainer(line segment, indent, depth int) (segment, bool) {
	text := r.text[line.Start:line.Stop]
	width := 0
	for width < min(len(text)-1, 9) && text[width] >= '0' && text[width] <= '9' {
		width++
	}
	mark := text[width]
	width++
	after := segment{line.Start + width, line.Stop}
	rest, gap, blank := r.content(after)
	isItem := (gap > 0 || blank) && (width == 1 && (mark == '-' || mark == '*' || mark == '+') || width > 1 && (mark == '.' || mark == ')'))
	// Only the first item of a list may break into a paragraph.
	interrupts := r.kind == paragraphBlock && depth == len(r.open) && (blank || width > 1 && text[:width-1] != "1")
	if depth > maxContainers || text[0] != '>' && (!isItem || interrupts) {
		return line, false
	}
	r.start(noBlock, depth)
	in := r.setting()
	if !isItem || blank || gap > 4 {
		rest, _ = r.skip(after, 1)
		gap = 1
	}
	if isItem {
		in.listed = true
		r.open = append(r.open, container{indent + width + gap, in, in.lead})
	} else {
		r.open = append(r.open, container{0, in.own(Quotation), in.lead})
	}
	return rest, true
}

// setting is that of a block which starts now.
func (r *blockReader) setting() setting {
	top := &r.open[len(r.open)-1]
	in := top.in
	in.section, in.lead = r.section, top.lead
	return in
}

// start ends the block at hand and the containers beyond a depth.
func (r *blockReader) start(kind blockKind, depth int) {
	r.finish()
	r.kind, r.open, r.info = kind, r.open[:depth], segment{}
}

func (r *blockReader) heading(lines []segment) {
	in := r.setting()
	in.lead = nil
	if heading := r.paragraph(lines, in.own(Heading)); heading != nil {
		r.section, r.open[len(r.open)-1].lead = heading, nil
	}
	r.kind, r.lines = noBlock, r.lines[:0]
}

func (r *blockReader) finish() {
	switch top := &r.open[len(r.open)-1]; r.kind {
	case paragraphBlock:
		in := r.setting()
		in.lead = top.in.lead
		if paragraph := r.paragraph(r.lines, in); paragraph != nil {
			top.lead = paragraph
		}
	case indentedBlock, fencedBlock:
		r.fence(r.info, r.lines, r.setting())
	}
	r.kind, r.lines = noBlock, r.lines[:0]
}
