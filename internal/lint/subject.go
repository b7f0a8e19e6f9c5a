package lint

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"assay/internal/finding"
	"assay/internal/skill"
)

// subject is the skill being linted, and takes the findings of one rule at a time.
type subject struct {
	skill.Document
	bundle *skill.Bundle
	body   []line

	rule     finding.Rule
	room     int
	findings []finding.Finding
}

// line is a line of the body that is not blank.
type line struct {
	number int
	text   string
	// code says that the line is part of a code block.
	code bool
}

// maxLintedLines bounds the memory that a body of very many short lines can take.
const maxLintedLines = 100_000

// newSubject splits the body by line instead of parsing it: every check runs
// lint, and the rules need to know only what is code.
func newSubject(b *skill.Bundle) *subject {
	s := &subject{Document: b.Document, bundle: b}
	number := strings.Count(s.Text[:s.BodyStart], "\n")
	fence, indented, afterBlank, inList := "", false, true, false
	for text := range strings.SplitSeq(s.Body(), "\n") {
		if number++; len(s.body) == maxLintedLines {
			break
		}
		content := strings.TrimLeft(text, " \t>")
		if content == "" {
			afterBlank = true
			continue
		}
		deep := strings.HasPrefix(text, "    ") || text[0] == '\t'
		indented = deep && !inList && (indented || afterBlank)
		code := indented || fence != ""
		if fence != "" {
			if strings.HasPrefix(content, fence) && strings.Trim(content, fence[:1]+" \t") == "" {
				fence = ""
			}
		} else if !indented {
			item := withoutListMarker(content)
			inList = len(item) < len(content) || inList && (text[0] == ' ' || text[0] == '\t')
			fence = openingFence(item)
			code = fence != ""
		}
		s.body, afterBlank = append(s.body, line{number, text, code}), false
	}
	return s
}

func withoutListMarker(content string) string {
	marker, item, _ := strings.Cut(content[:min(len(content), 5)], " ")
	switch strings.TrimLeft(marker, "0123456789") {
	case "-", "*", "+", ".", ")":
		if len(marker)+len(item) < min(len(content), 5) {
			return content[len(marker)+1:]
		}
	}
	return content
}

func openingFence(content string) string {
	if !strings.HasPrefix(content, "```") && !strings.HasPrefix(content, "~~~") {
		return ""
	}
	info := strings.TrimLeft(content, content[:1])
	if strings.Contains(info, "`") {
		return "" // a code span
	}
	return content[:len(content)-len(info)]
}

// prose returns the line with its code spans blanked, so that offsets still hold.
func (l line) prose() string {
	if l.code {
		return ""
	}
	if !strings.Contains(l.text, "`") {
		return l.text
	}
	text, inside := []byte(l.text), false
	for i, c := range text {
		if c == '`' && (i == 0 || l.text[i-1] != '`') {
			inside = !inside
		}
		if inside || c == '`' {
			text[i] = ' '
		}
	}
	return string(text)
}

// report adds a finding. It quotes no source line: lint cannot tell whether
// the line holds a secret.
func (s *subject) report(at finding.Location, format string, args ...any) {
	if s.room--; s.room >= 0 {
		at.File = s.File
		s.findings = append(s.findings, s.rule.At(at, fmt.Sprintf(format, args...)))
	}
}

func (l line) at(start, end int) finding.Location {
	column := utf8.RuneCountInString(l.text[:start]) + 1
	return finding.Location{Line: l.number, Column: column, EndColumn: column + utf8.RuneCountInString(l.text[start:end])}
}

func atNode(node *yaml.Node) finding.Location {
	if node == nil {
		return finding.Location{Line: 1, Column: 1}
	}
	return finding.Location{Line: max(node.Line, 1), Column: max(node.Column, 1)}
}

func (s *subject) atValue(field string) finding.Location {
	_, value := s.Field(field)
	return atNode(value)
}

func (s *subject) atBody() finding.Location {
	if len(s.body) == 0 {
		return finding.Location{Line: strings.Count(s.Text[:s.BodyStart], "\n") + 1, Column: 1}
	}
	return finding.Location{Line: s.body[0].number, Column: 1}
}

// findPhrase returns the offset of the first of the phrases that stands in the
// text as whole words, or -1.
func findPhrase(text string, phrases ...string) (offset int, phrase string) {
	for _, phrase := range phrases {
		for from := 0; ; {
			i := strings.Index(text[from:], phrase)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(phrase)
			if (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end])) {
				return start, phrase
			}
			from = start + 1
		}
	}
	return -1, ""
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

// lower folds ASCII letters only, so that offsets still hold.
func lower(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c | 0x20
		}
	}
	return string(folded)
}
