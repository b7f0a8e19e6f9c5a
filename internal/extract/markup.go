package extract

import (
	"html"
	"strings"
)

// element is a comment, a script, or an element that a viewer does not show.
type element struct {
	start, end           int
	innerStart, innerEnd int
	label                string
}

const (
	scriptLabel  = "script"
	commentLabel = "HTML comment"
	// maxTag is the longest opening tag that is searched for a hiding style.
	maxTag = 1000
)

// nextElement finds the first element that opens between two offsets, outside code spans.
func (p *page) nextElement(from, to int) (element, bool) {
	source := p.source.String()
	for i, ticks := from, 0; ; i++ {
		next := strings.IndexByte(source[i:to], '<')
		if next < 0 {
			return element{}, false
		}
		ticks += strings.Count(source[i:i+next], "`")
		if i += next; ticks%2 == 1 {
			continue
		}
		if found, ok := p.elementAt(i); ok {
			return found, true
		}
	}
}

func (p *page) elementAt(start int) (element, bool) {
	source := p.source.String()
	found := element{start: start, innerStart: start + len("<!--"), label: commentLabel}
	closer := "-->"
	if !strings.HasPrefix(source[start:], "<!--") {
		tag := source[start+1 : min(len(source), start+maxTag)]
		length := strings.IndexAny(tag, "<>")
		if length <= 0 || tag[length] != '>' || tag[length-1] == '/' {
			return element{}, false
		}
		tag = tag[:length]
		name, attributes := tag, ""
		if i := strings.IndexAny(tag, " \t\n"); i >= 0 {
			name, attributes = tag[:i], tag[i:]
		}
		switch {
		case strings.EqualFold(name, "script"):
			found.label = scriptLabel
		case len(name) <= 10 && isName(name) && hides(attributes):
			found.label = "hidden element"
		default:
			return element{}, false
		}
		found.innerStart, closer = start+length+2, "</"+name+">"
	}
	// Each failed search reads to the end, so only a few are allowed.
	if p.unclosed[closer] || len(p.unclosed) > 16 && found.label != scriptLabel && found.label != commentLabel {
		return element{}, false
	}
	length := strings.Index(source[found.innerStart:], closer)
	if length < 0 {
		if p.unclosed == nil {
			p.unclosed = map[string]bool{}
		}
		p.unclosed[closer] = true
		return element{}, false
	}
	found.innerEnd = found.innerStart + length
	found.end = found.innerEnd + len(closer)
	return found, true
}

// hides reports whether a tag's attributes keep its text from being seen.
func hides(attributes string) bool {
	if !strings.ContainsAny(attributes, "hH:") && !containsAny(attributes, "size", "opacity", "display", "color") {
		return false
	}
	attributes = strings.ToLower(attributes)
	if strings.Contains(attributes+" ", " hidden ") && !strings.Contains(attributes, "class") || strings.Contains(attributes, " hidden=") {
		return true
	}
	style := ";" + strings.Map(func(r rune) rune {
		switch r {
		case ' ', '\n', '\t':
			return -1
		case '"', '\'':
			return ';'
		}
		return r
	}, strings.NewReplacer(`="`, `:`, `='`, `:`).Replace(strings.ReplaceAll(attributes, "style=", ";")))
	white := containsAny(style, ";color:white", ";color:#fff;", ";color:#ffffff") && !strings.Contains(style, "background")
	return white || containsAny(style, "display:none", "visibility:hidden", "font-size:0;", "font-size:0p", "font-size:1px",
		"opacity:0;", ";color:transparent", "left:-999", "text-indent:-999", ";height:0;", "max-height:0;")
}

// element records what a comment, script or hidden element holds.
func (x *extractor) element(source Span, found element, in setting) {
	inner := source.Slice(found.innerStart, found.innerEnd).trimmed()
	if found.label != scriptLabel {
		x.block(inner, Prose, in.as(Hidden, found.label))
		return
	}
	if in.standing != Script {
		in = in.as(Fence, scriptLabel)
	}
	if strings.HasPrefix(inner.String(), "<![CDATA[") {
		inner = inner.Slice(len("<![CDATA["), len(strings.TrimSuffix(inner.String(), "]]>")))
	}
	language := JavaScript
	if strings.Contains(source.Slice(found.start, found.innerStart).String(), "json") {
		language = jsonData
	}
	x.nested(inner, func() { x.code(inner, language, in) })
}

// markup reads HTML, SVG and other XML: scripts, comments, text and attributes.
func (x *extractor) markup(at Span, in setting) {
	p := page{extractor: x, source: at}
	source := at.String()
	run := 0 // where the current run of text began
	for i := 0; i < len(source); {
		next := strings.IndexByte(source[i:], '<')
		if next < 0 {
			break
		}
		i += next
		if found, ok := p.elementAt(i); ok {
			x.markupText(at.Slice(run, i), in)
			x.element(at, found, in)
			i, run = found.end, found.end
			continue
		}
		length := strings.IndexAny(source[i+1:], "<>")
		if length < 0 || source[i+1+length] == '<' {
			i++
			continue
		}
		tag := at.Slice(i+1, i+1+length)
		if strings.HasPrefix(tag.String(), "![CDATA[") {
			i += len("<![CDATA[")
			run = i
			continue
		}
		if !isPhrasing(tag.String()) {
			x.markupText(at.Slice(run, i), in)
			run = i + length + 2
		}
		x.attributes(tag, in)
		i += length + 2
	}
	x.markupText(at.Slice(run, len(source)), in)
}

// isPhrasing reports whether a tag stands within a sentence.
func isPhrasing(tag string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(tag, "/"), " ")
	switch name {
	case "b", "i", "u", "em", "strong", "span", "a", "tspan", "small", "mark":
		return true
	}
	return false
}

func (x *extractor) markupText(at Span, in setting) {
	at = at.trimmed()
	text := at.String()
	if len(text) < 8 {
		return
	}
	if strings.ContainsAny(text, "<&") {
		at = at.Derive(html.UnescapeString(withoutTags(text))).All()
	}
	x.value("", at, in)
}

func withoutTags(text string) string {
	var plain strings.Builder
	for {
		before, rest, opens := strings.Cut(text, "<")
		_, after, closes := strings.Cut(rest, ">")
		if !opens || !closes {
			return plain.String() + text
		}
		plain.WriteString(before)
		text = after
	}
}

// attributes records a tag's event handlers, and the sentences in its other attributes.
func (x *extractor) attributes(tag Span, in setting) {
	text := tag.String()
	for i := 0; ; {
		next := strings.IndexByte(text[i:], '=')
		if next < 0 || i+next+2 >= len(text) {
			return
		}
		name := text[i : i+next]
		name = name[strings.LastIndexAny(name, " \t\n")+1:]
		if i += next + 1; text[i] != '"' && text[i] != '\'' {
			continue
		}
		length := strings.IndexByte(text[i+1:], text[i])
		if length < 0 {
			return
		}
		value := tag.Slice(i+1, i+1+length)
		i += length + 2
		switch {
		case strings.HasPrefix(name, "on") && strings.Contains(value.String(), "("):
			x.add(value, JavaScript, in)
		case length > 30 && name != "class" && name != "style" && name != "d":
			x.markupText(value, in)
		}
	}
}
