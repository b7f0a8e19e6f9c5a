package javascript

import "strings"

// maxLookahead bounds the bytes that are read twice to tell a type from an expression.
const maxLookahead = 600

// skipToken steps over one token, a whole string included.
func (p *parser) skipToken() {
	if p.kind != quote {
		p.next()
		return
	}
	mark := p.source[p.start]
	i := p.start + 1
	for ; i < len(p.source) && p.source[i] != mark && (mark == '`' || p.source[i] != '\n'); i++ {
		if p.source[i] == '\\' {
			i++
		}
	}
	p.resume(i + 1)
}

// skipBrackets steps over a bracketed part of a type, and reports whether it
// closed before the limit.
func (p *parser) skipBrackets(limit int) bool {
	for depth := 0; p.kind != eof && p.start < limit; {
		switch p.text {
		case "(", "[", "{", "<":
			depth++
		case ")", "]", "}", ">":
			depth--
		case "&&", "||", "===", "!==", "+", "++":
			return false
		case ";":
			if depth == 1 && limit < len(p.source) {
				return false
			}
		}
		if p.skipToken(); depth == 0 {
			return true
		}
	}
	return false
}

// skipType steps over a type.
func (p *parser) skipType(limit int) {
	conditionals := 0
	for p.start < limit {
		for p.accept("|") || p.accept("&") || p.accept("-") || p.accept("typeof") || p.accept("keyof") || p.accept("readonly") ||
			p.accept("infer") || p.accept("new") || p.accept("unique") || p.accept("asserts") {
			if p.start >= limit {
				return
			}
		}
		parameters := p.text == "(" || p.text == "<"
		switch {
		case parameters || p.text == "[" || p.text == "{":
			if generic := p.text == "<"; p.skipBrackets(limit) && generic {
				continue
			}
		case p.kind == operator || p.kind == eof:
			return
		case p.accept("import"):
			p.skipBrackets(limit)
		default:
			p.skipToken()
		}
		for (p.text == "<" || p.text == "[") && !p.onNewLine && p.skipBrackets(limit) {
			parameters = false
		}
		switch {
		case p.text == "extends" && !p.onNewLine:
			conditionals++
		case p.text == ":" && conditionals > 0:
			conditionals--
		case p.text == "?" && conditionals > 0, p.text == "=>" && parameters:
		case p.text == "." || p.text == "|" || p.text == "&" || p.text == "is" && !p.onNewLine:
		default:
			return
		}
		p.next()
	}
}

// skipAnnotation steps over ": Type" and the marks that may come before it.
func (p *parser) skipAnnotation() {
	if _ = p.accept("?") || p.accept("!"); p.accept(":") {
		p.skipType(len(p.source))
	}
}

// skipTypeArguments steps over "<T>" if what follows is one of the given bytes.
func (p *parser) skipTypeArguments(followers string) bool {
	if p.text != "<" || p.start < p.untyped {
		return false
	}
	saved := p.position
	if p.skipBrackets(min(len(p.source)-1, p.start+maxLookahead)) && p.kind != eof &&
		p.source[p.previousTo-1] == '>' && (followers == "" || strings.IndexByte(followers, p.source[p.start]) >= 0) {
		return true
	}
	p.untyped, p.position = p.previousTo, saved
	return false
}

// skipArrowType steps over ": Type" if "=>" follows it.
func (p *parser) skipArrowType() {
	if p.text != ":" {
		return
	}
	saved := p.position
	p.next()
	if p.skipType(p.start + maxLookahead); p.text != "=>" {
		p.position = saved
	}
}
