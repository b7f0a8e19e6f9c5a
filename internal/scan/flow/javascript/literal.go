package javascript

import (
	"strings"

	"assay/internal/scan/flow/ir"
)

// quoted parses a string or a template.
func (p *parser) quoted() *ir.Node {
	source, start := p.source, p.start
	mark := source[start]
	var parts ir.Children
	from, i := start+1, start+1
	for ; i < len(source) && source[i] != mark && !p.Exceeded; i++ {
		if c := source[i]; c == '\\' {
			if i++; strings.HasPrefix(source[i:], "\r\n") {
				i++
			}
		} else if c == '\n' && mark != '`' {
			p.Errors++
			break
		} else if c == '$' && mark == '`' && strings.HasPrefix(source[i:], "${") {
			parts.Add(p.Leaf(ir.String, ir.Unescape(source[from:i]), from, i))
			p.resume(i + 2)
			parts.Add(p.sequence())
			if from = p.start; p.text == "}" {
				from++
			}
			i = from - 1
		}
	}
	i = min(i, len(source))
	p.Quoted(start+1, i)
	p.resume(i + 1)
	last := p.Leaf(ir.String, ir.Unescape(source[from:i]), from, i)
	if parts.First == nil {
		last.Start, last.End = int32(start), int32(p.previousTo)
		return last
	}
	parts.Add(last)
	return p.Parent(ir.Template, start, p.previousTo, parts)
}

// pattern parses a regular expression, as the string between its slashes.
func (p *parser) pattern() *ir.Node {
	source, start := p.source, p.start
	i, inClass := start+1, false
	for ; i < len(source) && source[i] != '\n' && (source[i] != '/' || inClass); i++ {
		switch source[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = source[i] == '['
		}
	}
	i = min(i, len(source))
	text := source[start+1 : i]
	if i < len(source) && source[i] == '/' {
		for i++; i < len(source) && ir.IsLetter(source[i]); {
			i++
		}
	}
	p.resume(i)
	return p.Leaf(ir.String, text, start, i)
}

// markup parses a JSX element, keeping the expressions in it.
func (p *parser) markup() *ir.Node {
	source, start := p.source, p.start
	var parts ir.Children
	open, inTag, i := 0, false, start
	for ; i < len(source) && !p.Exceeded; i++ {
		switch c := source[i]; {
		case c == '{':
			if p.resume(i + 1); p.text != "}" {
				parts.Add(p.sequence())
			}
			if i = p.start; p.text != "}" {
				p.Errors++
				return p.Parent(ir.Test, start, p.previousTo, parts)
			}
		case c == '<' && !inTag:
			if inTag = true; strings.HasPrefix(source[i:], "</") {
				open--
			} else {
				open++
			}
		case inTag && (c == '"' || c == '\''):
			i += 1 + max(0, strings.IndexByte(source[i+1:min(len(source), i+1<<12)], c))
		case inTag && c == '>':
			if inTag = false; source[i-1] == '/' && source[i-2] != '<' {
				open--
			}
			if open <= 0 {
				p.resume(i + 1)
				return p.Parent(ir.Test, start, p.previousTo, parts)
			}
		}
	}
	// It never closed, so it was not markup, and nothing later is taken for it.
	p.noMarkup = true
	p.Errors++
	p.resume(start + 1)
	return p.nothing()
}
