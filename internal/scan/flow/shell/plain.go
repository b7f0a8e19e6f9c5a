package shell

import (
	"strings"

	"assay/internal/scan/flow/ir"
)

// isPlain reports whether the source has only simple commands, pipes, comments
// and quotes that close on their line, as most of a document's commands do.
func isPlain(source string) bool {
	for i := 0; i < len(source); i++ {
		switch c := source[i]; c {
		case '#':
			if i == 0 || source[i-1] <= ' ' {
				i = ir.LineEnd(source, i)
			}
		case '"', '\'':
			end := strings.IndexByte(source[i+1:], c)
			if end < 0 || i > 0 && source[i-1] > ' ' || strings.ContainsAny(source[i+1:i+1+end], "\n$`\\") {
				return false
			}
			if i += end + 1; i+1 < len(source) && source[i+1] > ' ' {
				return false
			}
		case '\\':
			if i == 0 || source[i-1] != ' ' || !strings.HasPrefix(source[i+1:], "\n") {
				return false
			}
		case '$', '`', '(', ')', '{', '}', '>', '&', ';', '=', '|', '!':
			return false
		case '<':
			end := placeholderEnd(source, i)
			if end < 0 {
				return false
			}
			i = end - 1
		case '\n':
			if isCompound(source[i+1:]) {
				return false
			}
		}
	}
	return !isCompound(source)
}

func isCompound(line string) bool {
	line = strings.TrimLeft(line, " \t")
	for _, word := range [...]string{"if ", "for ", "while ", "until ", "case ", "[[ ", "time "} {
		if strings.HasPrefix(line, word) {
			return true
		}
	}
	return false
}

// placeholderEnd returns the offset after a "<name>" that starts at i, or -1.
func placeholderEnd(source string, i int) int {
	for j := i + 1; j < len(source) && j < i+60; j++ {
		if c := source[j]; c == '>' && j > i+1 {
			return j + 1
		} else if c == '$' || !ir.IsLetter(c) && c != '-' {
			break
		}
	}
	return -1
}

// plainLines splits text into commands and words. That is exact for plain
// source, and the best that can be done for a line that is not shell.
func (l *lowerer) plainLines(body *ir.Children, i, end int) {
	source := l.source[:end]
	var words, stages ir.Children
	endCommand := func() {
		if words.First != nil {
			stages.Add(l.Parent(ir.Command, int(words.First.Start), i, words))
		}
		words = ir.Children{}
	}
	endPipe := func() {
		if endCommand(); stages.First != nil {
			body.Add(l.Parent(ir.Pipe, int(stages.First.Start), i, stages))
		}
		stages = ir.Children{}
	}
	for i < end && !l.Exceeded {
		start := i
		switch c := source[i]; {
		case c == '\n' || c == ';' || c == '&' || c == '`' || c == '(' || c == ')':
			endPipe()
			i++
		case c == '|':
			endCommand()
			i++
		case c == '\\':
			i = min(end, i+2)
		case c <= ' ' && c != ir.Hole[0]:
			i++
		case c == '#':
			i = ir.LineEnd(source, i)
			l.Comment(source, start+1, i)
		case c == '"' || c == '\'':
			for i++; i < end && source[i] != c && source[i] != '\n'; {
				i++
			}
			words.Add(l.plainWord(start+1, i))
			l.Quoted(start+1, i)
			if i < end && source[i] == c {
				i++
			}
		default:
			for i++; i < end && (source[i] > ' ' || source[i] == ir.Hole[0]) && source[i] != '|' && source[i] != ';' && source[i] != ')'; {
				i++
			}
			switch text := source[start:i]; {
			case words.First == nil && isKeyword(text):
			case text == ">" || text == ">>":
				endCommand()
				words.Add(l.Leaf(ir.String, "tee", start, i))
				if text == ">>" {
					words.Add(l.Leaf(ir.String, "-a", start, i))
				}
			default:
				words.Add(l.plainWord(start, i))
			}
		}
	}
	endPipe()
}

func isKeyword(word string) bool {
	switch word {
	case "if", "then", "else", "elif", "fi", "do", "done", "while", "until", "esac", "{", "}", "!", "$":
		return true
	}
	return false
}

// plainWord lowers a word, with its variables and placeholders.
func (l *lowerer) plainWord(start, end int) *ir.Node {
	source := l.source[:end]
	var parts ir.Children
	from := start
	for i := start; i < end; i++ {
		var part *ir.Node
		switch source[i] {
		case '<':
			if stop := placeholderEnd(source, i); stop > 0 {
				part = l.Leaf(ir.Nothing, "", i, stop)
			}
		case '$':
			stop := i + 1
			for stop < end && source[stop] != '$' && (ir.IsLetter(source[stop]) || source[stop] == '{' || source[stop] == '}') {
				stop++
			}
			part = l.Leaf(ir.Variable, strings.Trim(source[i+1:stop], "{}"), i, stop)
		}
		if part != nil {
			parts.Add(l.Leaf(ir.String, source[from:i], from, i))
			parts.Add(part)
			from = int(part.End)
			i = from - 1
		}
	}
	rest := l.Leaf(ir.String, source[from:end], from, end)
	if parts.First == nil {
		return rest
	}
	parts.Add(rest)
	return l.Parent(ir.Template, start, end, parts)
}
