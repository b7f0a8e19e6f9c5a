package extract

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// maxContainers is how deep lists and quotations nest. Deeper markers are read as text.
const maxContainers = 24

// shallow keeps a container's parser from nesting without end, which costs quadratic time.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) > 2*maxContainers {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// blockParser knows no HTML blocks, because an agent reads the Markdown inside tags as Markdown.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized[parser.BlockParser](shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized[parser.BlockParser](shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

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
		p.blocks(blockParser().ParseStringSource(at.String()), in)
	})
}

// own gives prose its own standing, unless the whole page has one.
func (in setting) own(standing Standing) setting {
	if in.standing == Paragraph || in.standing == Quotation && standing == Heading {
		in.standing = standing
	}
	return in
}

func (p *page) blocks(parent ast.Node, outer setting) {
	lead := outer.lead
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		in := outer
		in.section, in.lead = p.section, lead
		switch node := node.(type) {
		case *ast.Heading:
			in.lead = nil
			if heading := p.paragraph(node.Source(), in.own(Heading)); heading != nil {
				p.section, lead = heading, nil
			}
		case *ast.Paragraph:
			in.lead = outer.lead
			if paragraph := p.paragraph(node.Source(), in); paragraph != nil {
				lead = paragraph
			}
		case *ast.CodeBlock:
			p.fence(node, in)
		case *ast.Blockquote:
			p.blocks(node, in.own(Quotation))
		case *ast.List, *ast.ListItem:
			in.listed = true
			p.blocks(node, in)
		}
	}
}

// unreadLines drops the lines that a hidden element has taken.
func (p *page) unreadLines(lines []text.Segment) []text.Segment {
	for len(lines) > 0 && lines[0].Stop <= p.read {
		lines = lines[1:]
	}
	if len(lines) > 0 {
		lines[0].Start = max(lines[0].Start, p.read)
	}
	return lines
}

// join returns lines as one span, without what their containers put before each.
func (p *page) join(lines []text.Segment) Span {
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
func (p *page) paragraph(lines []text.Segment, in setting) (last *Unit) {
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

func startsTable(source string, lines []text.Segment) bool {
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
func (p *page) visible(lines []text.Segment, in setting) (last *Unit) {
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

func (p *page) fence(block *ast.CodeBlock, in setting) {
	info := strings.TrimSpace(block.Info.Str(p.source.bytes()))
	word := info[:strings.IndexAny(info+" ", " \t,:")]
	if len(info) > 24 && isSentence(info) && block.Info.Index().Start >= p.read {
		p.prose(p.source.Slice(block.Info.Index().Start, block.Info.Index().Stop), in.as(Hidden, "fence info"))
	}
	lines := p.unreadLines(block.Value.Segments())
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

func (s Span) bytes() []byte { return util.StringToReadOnlyBytes(s.String()) }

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
