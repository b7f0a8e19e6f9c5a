package javascript

import (
	"strings"

	"assay/internal/scan/flow/ir"
)

type kind uint8

const (
	eof kind = iota
	name
	number
	quote // an opening quote; the parser reads the rest
	operator
)

// position is all that must be put back after looking ahead.
type position struct {
	kind kind
	// onNewLine says that a line break comes before the token.
	onNewLine                 bool
	text                      string
	start, offset, previousTo int
}

type lexer struct {
	*ir.Builder
	source string
	position
}

func (l *lexer) skipSpace() {
	source, i := l.source, l.offset
	l.onNewLine = false
	for i < len(source) {
		switch c := source[i]; {
		case c == ' ' || c == '\t':
			i++
		case c == '\n' || c == '\r':
			l.onNewLine = true
			i++
		case c == '/' && strings.HasPrefix(source[i:], "//") || i == 0 && strings.HasPrefix(source, "#!"):
			end := i
			for end < len(source) && source[end] != '\n' && source[end] != '\r' && !isSeparator(source, end) {
				end++
			}
			l.Comment(source, i+2, end)
			i = end
		case c == '/' && strings.HasPrefix(source[i:], "/*"):
			length := strings.Index(source[i+2:], "*/")
			if length < 0 {
				length = len(source) - i - 2
			}
			l.Comment(source, i+2, i+2+length)
			i = min(len(source), i+length+4)
		case isSeparator(source, i):
			l.onNewLine = true
			i += 3
		default:
			l.offset = i
			return
		}
	}
	l.offset = i
}

// isSeparator reports whether one of Unicode's two line ends is at an offset.
func isSeparator(source string, i int) bool {
	return source[i] == 0xe2 && (strings.HasPrefix(source[i:], "\u2028") || strings.HasPrefix(source[i:], "\u2029"))
}

func (l *lexer) next() {
	l.previousTo = l.offset
	l.skipSpace()
	source, i := l.source, l.offset
	l.start, l.text = i, ""
	if i >= len(source) || l.Exceeded {
		l.kind = eof
		return
	}
	switch c := source[i]; {
	case ir.StartsNumber(source, i):
		l.kind, i = number, ir.NumberEnd(source, i)
	case ir.IsLetter(c) || c == '#' || c == '\\':
		escaped := c == '\\'
		for i++; i < len(source) && (ir.IsLetter(source[i]) || source[i] == '\\'); i++ {
			escaped = escaped || source[i] == '\\'
		}
		if l.kind = name; escaped {
			l.offset, l.text = i, ir.Unescape(source[l.start:i])
			return
		}
	case c == '"' || c == '\'' || c == '`':
		l.kind = quote
		l.offset++
		return
	default:
		l.kind = operator
		i += operatorLength(source[i:])
	}
	l.offset, l.text = i, source[l.start:i]
}

// operatorLength leaves ">" and "/" alone, since only the parser can tell
// whether they end a type or start a regular expression.
func operatorLength(s string) int {
	c, n := s[0], 1
	switch c {
	case '(', ')', '[', ']', '{', '}', ',', ';', ':', '>', '/', '~', '@':
		return 1
	case '.':
		if strings.HasPrefix(s, "...") {
			return 3
		}
		return 1
	}
	if strings.HasPrefix(s, "=>") || strings.HasPrefix(s, "?.") && (len(s) == 2 || !ir.IsDigit(s[2])) {
		return 2
	}
	if n < len(s) && s[n] == c && c != '!' {
		n++
	}
	for n < len(s) && n < 3 && s[n] == '=' && (c != '?' || n > 1) {
		n++
	}
	return n
}

// widen completes an operator that starts with ">" or "/".
func (l *lexer) widen() {
	if l.text != ">" && l.text != "/" {
		return
	}
	for l.text == ">" && l.offset < min(len(l.source), l.start+3) && l.source[l.offset] == '>' {
		l.offset++
	}
	if strings.HasPrefix(l.source[l.offset:], "=") {
		l.offset++
	}
	l.text = l.source[l.start:l.offset]
}

// resume continues after a part that the parser has read by itself.
func (l *lexer) resume(offset int) {
	l.offset = min(offset, len(l.source))
	l.next()
}

func (l *lexer) peek() position {
	saved := l.position
	l.next()
	ahead := l.position
	l.position = saved
	return ahead
}

func (l *lexer) accept(text string) bool {
	if l.text != text {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.Errors++
	}
}

// atCloser reports whether the token ends whatever list is being read.
func (l *lexer) atCloser() bool {
	return l.kind == eof || l.text == ")" || l.text == "]" || l.text == "}"
}
