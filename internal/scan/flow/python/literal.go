package python

import (
	"strings"

	"assay/internal/scan/flow/ir"
)

// strings parses one or more adjacent string literals.
func (p *parser) strings() *ir.Node {
	start := p.start
	var parts ir.Children
	for p.kind == quote {
		p.literal(&parts)
		p.next()
	}
	if only := parts.First; only != nil && only.Next == nil && only.Op == ir.String {
		only.Start, only.End = int32(start), int32(p.previousTo)
		return only
	}
	return p.Parent(ir.Template, start, p.previousTo, parts)
}

func (p *parser) literal(parts *ir.Children) {
	source, i := p.source, p.offset-1
	var raw, formatted bool
	for _, c := range source[p.start:i] {
		raw = raw || c|' ' == 'r'
		formatted = formatted || c|' ' == 'f' || c|' ' == 't'
	}
	mark := source[i]
	closer := source[i : i+1]
	if i+2 < len(source) && source[i+1] == mark && source[i+2] == mark {
		closer = source[i : i+3]
	}
	i += len(closer)
	content, from := i, i
	flush := func(to int) {
		text := source[from:to]
		if !raw {
			text = ir.Unescape(text)
		}
		parts.Add(p.Leaf(ir.String, text, from, to))
	}
	for ; i < len(source) && !p.Exceeded; i++ {
		switch c := source[i]; {
		case c > '\'' && c != '\\' && c < '{':
		case c == '\\':
			if rest := source[i+1:]; strings.HasPrefix(rest, "\r\n") {
				i += 2
			} else if formatted && !raw && strings.HasPrefix(rest, "N{") {
				i += 2
			} else if rest != "" && (!formatted || rest[0] != '{' && rest[0] != '}') {
				i++
			}
		case c == mark && strings.HasPrefix(source[i:], closer):
			flush(i)
			p.Quoted(content, i)
			p.offset = i + len(closer)
			return
		case c == '\n' && len(closer) == 1:
			p.Errors++
			flush(i)
			p.offset = i
			return
		case formatted && (c == '{' || c == '}') && i+1 < len(source) && source[i+1] == c:
			flush(i + 1)
			i++
			from = i + 1
		case formatted && c == '{':
			if from < i {
				flush(i)
			}
			from = p.field(parts, i+1, mark)
			i = from - 1
		}
	}
	p.Errors++
	flush(len(source))
	p.offset = len(source)
}

// field parses a replacement field, and returns the offset after it.
func (p *parser) field(parts *ir.Children, offset int, mark byte) int {
	brackets := p.brackets
	p.offset, p.brackets = offset, 1
	p.next()
	parts.Add(p.expressions())
	p.brackets, p.kind = brackets, quote
	depth := 1
	for i := p.start; i < len(p.source); i++ {
		switch p.source[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '\n', mark:
			if depth == 1 {
				return i
			}
		}
	}
	return len(p.source)
}
