package extract

import "strings"

// prose records a paragraph and the commands in it.
func (x *extractor) prose(at Span, in setting) *Unit {
	at = at.trimmed()
	unit := x.add(at, Prose, in)
	if unit == nil {
		return nil
	}
	in.lead = unit
	x.codeSpans(at, in)
	x.bareCommands(at, in.as(InlineCode, "bare"))
	return unit
}

// sentences records the lines of a text that read as prose.
func (x *extractor) sentences(at Span, in setting) {
	text := at.String()
	for start := 0; start < len(text); {
		end := lineEnd(text, start)
		if line := strings.TrimSpace(text[start:end]); isSentence(line) && line[0] != '#' && !isCommand(line, false) {
			x.prose(at.Slice(start, end), in)
		}
		start = end + 1
	}
}

// maxTicks is the longest run of backticks that opens a code span.
const maxTicks = 8

// codeSpans records the code spans that read as commands or statements.
func (x *extractor) codeSpans(at Span, in setting) {
	text := at.String()
	for i := 0; ; {
		next := strings.IndexByte(text[i:], '`')
		if next < 0 {
			return
		}
		open := i + next
		i = len(text) - len(strings.TrimLeft(text[open:], "`"))
		if i-open > maxTicks {
			continue
		}
		length := strings.Index(text[i:], text[open:i])
		if length < 0 {
			continue
		}
		code := at.Slice(i, i+length).trimmed()
		i += length + i - open
		if strings.HasPrefix(code.String(), "$ ") {
			code.Start += 2
		}
		switch {
		case open > 0 && text[open-1] == '!' && (open == 1 || !isNameByte(text[open-2]) && text[open-2] != '`'):
			// The agent expands these wherever they stand in a skill, fences included.
			x.add(code, Shell, in.as(Automatic, "inline command"))
		case strings.ContainsAny(code.String(), " ("), strings.HasPrefix(code.String(), "./"):
			if language := languageOfSpan(code.String()); language != Prose {
				x.add(code, language, in.as(InlineCode, ""))
			}
		}
	}
}

func languageOfSpan(code string) Language {
	switch {
	case isPowerShell(code):
		return PowerShell
	case isCommand(code, true) && !hasAnyPrefix(code, "import ", "const ", "export default ", "export const "):
		return Shell
	case strings.Contains(code, "(") && strings.ContainsAny(code, `"'`):
		if language, _ := languageOfLine(code); language == Python || language == JavaScript {
			return language
		}
	}
	return Prose
}

func (s Span) trimmed() Span {
	text := s.String()
	left := strings.TrimLeft(text, " \t\n")
	start := len(text) - len(left)
	return s.Slice(start, start+len(strings.TrimRight(left, " \t\n")))
}
