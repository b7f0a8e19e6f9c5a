package extract

import "strings"

// page is the state of reading one Markdown text.
type page struct {
	*extractor
	source  Span
	section *Unit
	// Everything before read has been taken as part of a hidden element.
	read int
	// unclosed holds the closing marks that the rest of the text is known to lack.
	unclosed map[string]bool
}

// document reads Markdown that may begin with frontmatter.
func (x *extractor) document(at Span, in setting) {
	body := at.String()
	start := len(body) - len(strings.TrimLeft(body, " \t\n"))
	if first := lineEnd(body, start); strings.TrimSpace(body[start:first]) == "---" {
		if length := strings.Index(body[first:], "\n---"); length > 0 {
			header := in
			if in.standing == Paragraph {
				header.standing = Frontmatter
			}
			x.yaml(at.Slice(first+1, first+length), header)
			at = at.Slice(first+length+len("\n---"), len(body))
		}
	}
	x.markdown(at, in)
}

func (x *extractor) markdown(at Span, in setting) {
	x.nested(at, func() {
		p := page{extractor: x, source: at, section: in.section}
		p.blocks(in)
	})
}

// own gives prose its own standing, unless the whole page has one.
func (in setting) own(standing Standing) setting {
	if in.standing == Paragraph || in.standing == Quotation && standing == Heading {
		in.standing = standing
	}
	return in
}

// unreadLines drops the lines that a hidden element has taken.
func (p *page) unreadLines(lines []segment) []segment {
	for len(lines) > 0 && lines[0].Stop <= p.read {
		lines = lines[1:]
	}
	if len(lines) > 0 {
		lines[0].Start = max(lines[0].Start, p.read)
	}
	return lines
}

// join returns lines as one span, without what their containers put before each.
func (p *page) join(lines []segment) Span {
	source := p.source.String()
	start := lines[0].Start
	whole := p.source.Slice(start, start+len(strings.TrimRight(source[start:lines[len(lines)-1].Stop], "\n")))
	size := 0
	for _, line := range lines {
		size += line.Stop - line.Start
	}
	if size == lines[len(lines)-1].Stop-start {
		return whole
	}
	var joined strings.Builder
	joined.Grow(size + len(lines))
	for _, line := range lines {
		joined.WriteString(strings.TrimSuffix(source[line.Start:line.Stop], "\n"))
		joined.WriteByte('\n')
	}
	body := joined.String()[:joined.Len()-1]
	return p.source.Slice(start, start+len(strings.TrimSuffix(source[start:lines[len(lines)-1].Stop], "\n"))).Dedent(body).All()
}

// paragraph reads a run of text lines, among which may be a table's rows.
func (p *page) paragraph(lines []segment, in setting) (last *Unit) {
	source := p.source.String()
	for lines = p.unreadLines(lines); len(lines) > 0; lines = p.unreadLines(lines) {
		plain := 0
		for plain < len(lines) && !startsTable(source, lines[plain:]) && !isLinkComment(source[lines[plain].Start:lines[plain].Stop]) {
			plain++
		}
		switch {
		case plain > 0:
			last = p.visible(lines[:plain], in)
			lines = lines[plain:]
		case startsTable(source, lines):
			row := in.own(TableRow)
			row.lead = p.visible(lines[:1], row)
			for lines = p.unreadLines(lines[2:]); len(lines) > 0; lines = p.unreadLines(lines[1:]) {
				p.visible(lines[:1], row)
			}
		default:
			p.prose(p.join(lines[:1]), in.as(Hidden, "link-reference comment"))
			lines = lines[1:]
		}
	}
	return last
}

func startsTable(source string, lines []segment) bool {
	if len(lines) < 2 {
		return false
	}
	rule := source[lines[1].Start:lines[1].Stop]
	return strings.Trim(rule, "|-: \t\n") == "" && strings.Contains(rule, "|") && strings.Contains(rule, "-")
}

// isLinkComment recognises a definition that links nowhere, such as "[//]: # (text)".
func isLinkComment(line string) bool {
	if !strings.HasPrefix(line, "[") {
		return false
	}
	_, target, defines := strings.Cut(line, "]:")
	target = strings.TrimSpace(target)
	return defines && (target == "#" || hasAnyPrefix(target, "# ", "<>", "#("))
}

// visible reads lines of prose, and hands what they hide to the hidden reader.
func (p *page) visible(lines []segment, in setting) (last *Unit) {
	end := lines[len(lines)-1].Stop
	for lines = p.unreadLines(lines); len(lines) > 0; lines = p.unreadLines(lines) {
		element, found := p.nextElement(lines[0].Start, end)
		if !found {
			return p.prose(p.join(lines), in)
		}
		if before := p.prose(p.source.Slice(lines[0].Start, element.start), in); before != nil {
			last = before
		}
		p.element(p.source, element, in)
		p.read = element.end
	}
	return last
}

func (p *page) fence(opening segment, lines []segment, in setting) {
	infoAt := p.source.Slice(opening.Start, opening.Stop).trimmed()
	info := infoAt.String()
	word := info[:strings.IndexAny(info+" ", " \t,:")]
	if len(info) > 24 && isSentence(info) && opening.Start >= p.read {
		p.prose(infoAt, in.as(Hidden, "fence info"))
	}
	lines = p.unreadLines(lines)
	if len(lines) == 0 {
		return
	}
	word = strings.ToLower(strings.Trim(word, "{}."))
	if word == "!" && in.standing != Fence {
		p.add(p.join(lines), Shell, in.as(Automatic, "inline command"))
		return
	}
	p.block(p.join(lines), languageOfWord(word), in.as(Fence, word))
}

// block reads what a fence or a notebook's cell holds.
func (x *extractor) block(at Span, claimed Language, in setting) {
	language := sniff(at.String(), claimed)
	if language == Prose {
		x.document(flushLeft(at), in)
		return
	}
	x.code(at, language, in)
	if language == Shell && claimed == Prose {
		x.sentences(at, in)
	}
}

// flushLeft takes the indentation off prose that is set in, such as a centred title.
func flushLeft(at Span) Span {
	if !hasAnyPrefix(at.String(), "    ", "\t") {
		return at
	}
	var flush strings.Builder
	for line := range strings.Lines(at.String()) {
		flush.WriteString(strings.TrimLeft(line, " \t"))
	}
	return at.Dedent(flush.String()).All()
}
