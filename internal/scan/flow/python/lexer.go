package python

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"assay/internal/scan/flow/ir"
)

type kind uint8

const (
	eof kind = iota
	newline
	name
	number
	quote // a string's prefix and opening quote; the parser reads the rest
	operator
)

type lexer struct {
	*ir.Builder
	source string
	offset int
	// brackets counts those that are open, within which lines do not end.
	brackets int

	kind kind
	// text is the token's text; it is empty for a quote and a line's end.
	text       string
	start      int
	indent     int // of the line after the last newline token
	previousTo int
}

func (l *lexer) next() {
	source, i := l.source, l.offset
	l.previousTo = i
	lineStart := -1
	if i == 0 {
		lineStart = 0
	}
skip:
	for i < len(source) {
		switch source[i] {
		case ' ', '\t', '\f':
			i++
		case '\n', '\r':
			i++
			lineStart = i
		case '#':
			end := ir.CommentEnd(source, i)
			l.Comment(source, i+1, end)
			i = end
		case '\\':
			if i++; strings.HasPrefix(source[i:], "\r\n") {
				i += 2
			} else if i < len(source) && source[i] == '\n' {
				i++
			}
		default:
			break skip
		}
	}
	l.start, l.offset, l.text = i, i, ""
	if i >= len(source) || l.Exceeded {
		l.kind, l.indent = eof, -1
		return
	}
	if lineStart >= 0 && l.kind != newline && (l.brackets == 0 || startsStatement(source[i:])) {
		l.kind, l.brackets = newline, 0
		l.indent = i - lineStart
		if source[lineStart] == '\t' {
			l.indent += 7 * strings.Count(source[lineStart:i], "\t")
		}
		if prompt := source[i:min(len(source), i+4)]; prompt == ">>> " {
			l.offset += len(prompt)
		}
		return
	}
	c := source[i]
	switch {
	case ir.StartsNumber(source, i):
		l.kind, i = number, ir.NumberEnd(source, i)
	case ir.IsLetter(c):
		var bits byte
		for ; i < len(source) && ir.IsLetter(source[i]); i++ {
			bits |= source[i]
		}
		l.kind, l.offset, l.text = name, i, source[l.start:i]
		if bits >= 0x80 {
			l.text = norm.NFKC.String(l.text) // as Python does, so that look-alike letters name the same thing
		} else if i < len(source) && (source[i] == '"' || source[i] == '\'') && len(l.text) <= 2 && strings.Trim(l.text, "rbfutRBFUT") == "" {
			l.kind, l.text = quote, ""
			l.offset++
		}
		return
	case c == '"' || c == '\'':
		l.kind = quote
		l.offset++
		return
	default:
		l.kind = operator
		i++
		switch c {
		case '(', '[', '{':
			l.brackets++
		case ')', ']', '}':
			l.brackets = max(0, l.brackets-1)
		case ',', ';', '~':
		case '.':
			if strings.HasPrefix(source[i:], "..") {
				i += 2
			}
		default:
			if i < len(source) && (source[i] == c && strings.IndexByte("*/<>", c) >= 0 || c == '-' && source[i] == '>') {
				i++
			}
			if i < len(source) && source[i] == '=' {
				i++
			}
		}
	}
	l.offset, l.text = i, source[l.start:i]
}

// startsStatement reports whether a line cannot be within brackets, so that one
// left open in a fragment does not swallow what follows.
func startsStatement(line string) bool {
	switch line[0] {
	case 'd', 'c', 'i', 'r', 'w', 't':
		for _, word := range [...]string{"def ", "class ", "import ", "return ", "while ", "with ", "try:"} {
			if strings.HasPrefix(line, word) {
				return true
			}
		}
	}
	return false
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

func (l *lexer) atLineEnd() bool { return l.kind <= newline }
