package flow

import (
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/flow/ir"
)

// noteProse reports the comments and strings that read as sentences.
func (e *engine) noteProse(in *extract.Unit, ranges []ir.Range) {
	var units []extract.Unit
	code := in.String()
	for i, r := range ranges {
		if !isSentence(code[r.Start:r.End]) {
			continue
		}
		if len(units) == cap(units) {
			units = make([]extract.Unit, 0, min(len(ranges)-i, 32))
		}
		label := "comment"
		if r.Start > 0 && strings.IndexByte("\"'`\n", code[r.Start-1]) >= 0 {
			label = "string"
		}
		units = append(units, extract.Unit{Span: in.Slice(r.Start, r.End), Standing: extract.Comment, Label: label, Section: in.Section, Lead: in.Lead})
		e.result.Comments = append(e.result.Comments, &units[len(units)-1])
	}
}

// isSentence reports whether text has several words, or several letters of a
// script that is written without spaces.
func isSentence(text string) bool {
	const minGaps, minWideLetters = 3, 8
	gaps, wide := 0, 0
	for i := 1; i < len(text); i++ {
		if c := text[i]; c == ' ' && text[i-1] >= 'A' {
			gaps++
		} else if c >= 0xe3 && c < 0xf0 {
			wide++
		}
		if gaps == minGaps || wide == minWideLetters {
			return true
		}
	}
	return false
}

// noteCommentLines finds whole-line comments in a language that is not parsed.
func (e *engine) noteCommentLines(in *extract.Unit) {
	e.builder.Begin()
	code, offset := in.String(), 0
	for line := range strings.Lines(code) {
		if text, ok := cutCommentMark(line); ok {
			e.builder.Comment(code, offset+len(line)-len(text), offset+len(line)-len(text)+len(strings.TrimRight(text, "\r\n")))
		}
		offset += len(line)
	}
	e.noteProse(in, e.builder.Prose)
}

func cutCommentMark(line string) (text string, ok bool) {
	line = strings.TrimLeft(line, " \t")
	for _, mark := range [...]string{"# ", "//", "-- ", "/*", "* ", "REM ", "rem ", ":: ", "% "} {
		if text, ok := strings.CutPrefix(line, mark); ok {
			return text, true
		}
	}
	return "", false
}
