package extract

import (
	"encoding/hex"
	"strconv"
	"strings"
)

// pdfValue is one value or operator. It is parsed here because a hostile file
// must cost no more than its size, and reading must not depend on its index.
type pdfValue struct {
	kind  pdfKind
	text  string
	items []pdfValue // of a list, or a dictionary's keys and values in turn
}

type pdfKind uint8

const (
	pdfEnd  pdfKind = iota
	pdfWord         // a number or an operator
	pdfName
	pdfString
	pdfReference // text is the object's number
	pdfList
	pdfDictionary
	pdfCloser
)

func (v pdfValue) get(key string) pdfValue {
	for i := 0; v.kind == pdfDictionary && i+1 < min(len(v.items), 2*maxPDFKeys); i += 2 {
		if v.items[i].text == key {
			return v.items[i+1]
		}
	}
	return pdfValue{}
}

func (v pdfValue) number() float64 {
	n, _ := strconv.ParseFloat(v.text, 64)
	return n
}

const (
	maxPDFDepth = 32
	// maxPDFItems bounds one value with all that is nested in it.
	maxPDFItems = 1 << 20
	// maxPDFKeys is how many of a dictionary's keys are searched.
	maxPDFKeys = 256
)

// pdfLexer holds what is still to be read.
type pdfLexer struct {
	rest  string
	items int // in the last value
}

func (l *pdfLexer) next(depth int) pdfValue {
	if l.items++; depth == 0 {
		l.items = 1
	}
	for l.rest != "" && (l.rest[0] <= ' ' || l.rest[0] == '%') {
		if l.rest[0] == '%' {
			l.until("\r\n")
		} else {
			l.rest = l.rest[1:]
		}
	}
	if l.rest == "" {
		return pdfValue{}
	}
	first := l.rest[0]
	if !isPDFDelimiter(first) {
		return pdfValue{kind: pdfWord, text: l.word()}
	}
	l.rest = l.rest[1:]
	switch first {
	case '/':
		return pdfValue{kind: pdfName, text: unescapeName(l.word())}
	case '(':
		return pdfValue{kind: pdfString, text: l.literal()}
	case '[':
		return l.container(pdfList, depth)
	case '<':
		if rest, double := strings.CutPrefix(l.rest, "<"); double {
			l.rest = rest
			return l.container(pdfDictionary, depth)
		}
		digits := strings.Join(strings.Fields(l.until(">")), "")
		l.rest = strings.TrimPrefix(l.rest, ">")
		data, _ := hex.DecodeString(digits + "0"[:len(digits)%2])
		return pdfValue{kind: pdfString, text: string(data)}
	case '>':
		l.rest = strings.TrimPrefix(l.rest, ">")
	}
	return pdfValue{kind: pdfCloser}
}

func isPDFDelimiter(c byte) bool {
	switch c {
	case '(', ')', '<', '>', '[', ']', '/', '%':
		return true
	}
	return c <= ' '
}

func (l *pdfLexer) word() (word string) {
	i := 0
	for i < len(l.rest) && !isPDFDelimiter(l.rest[i]) {
		i++
	}
	word, l.rest = l.rest[:i], l.rest[i:]
	return word
}

func (l *pdfLexer) until(stops string) (text string) {
	i := strings.IndexAny(l.rest, stops)
	if i < 0 {
		i = len(l.rest)
	}
	text, l.rest = l.rest[:i], l.rest[i:]
	return text
}

func unescapeName(name string) string {
	if !strings.Contains(name, "#") {
		return name
	}
	parts := strings.Split(name, "#")
	for i, part := range parts[1:] {
		if code, err := hex.DecodeString(part[:min(len(part), 2)]); err == nil && len(code) == 1 {
			parts[i+1] = string(code) + part[2:]
		}
	}
	return strings.Join(parts, "")
}

func (l *pdfLexer) container(kind pdfKind, depth int) pdfValue {
	v := pdfValue{kind: kind}
	for depth < maxPDFDepth && l.items < maxPDFItems {
		item, n := l.next(depth+1), len(v.items)
		switch {
		case item.kind == pdfEnd, item.kind == pdfCloser, item.kind == pdfWord && item.text == "endobj":
			return v
		case item.kind == pdfWord && item.text == "R" && n >= 2:
			v.items = v.items[:n-1]
			v.items[n-2].kind = pdfReference
		default:
			v.items = append(v.items, item)
		}
	}
	return v
}

func (l *pdfLexer) literal() string {
	var text []byte
	for open := 1; l.rest != ""; {
		c := l.rest[0]
		l.rest = l.rest[1:]
		switch {
		case c == '(':
			open++
		case c == ')':
			if open--; open == 0 {
				return string(text)
			}
		case c == '\\' && l.rest != "":
			head := l.rest[:min(len(l.rest), 3)]
			octal := head[:len(head)-len(strings.TrimLeft(head, "01234567"))]
			c, l.rest = l.rest[0], l.rest[max(len(octal), 1):]
			if code, err := strconv.ParseUint(octal, 8, 16); err == nil {
				c = byte(code)
			} else if i := strings.IndexByte("nrtbf", c); i >= 0 {
				c = "\n\r\t\b\f"[i]
			} else if c == '\n' || c == '\r' {
				continue
			}
		}
		text = append(text, c)
	}
	return string(text)
}
