package report

import (
	"strings"
	"unicode"

	"assay/internal/terminal"
)

// MarkdownCode returns any text as a code span on one line, which is also safe
// in a table's cell. Escapes and entities would not do: forges find mentions
// and references after they render, everywhere but in code.
func MarkdownCode(text string) string {
	// Renderers disagree on an escaped bar in a cell, so it becomes a broken one.
	text = strings.ReplaceAll(strings.TrimSpace(terminal.Escape(text)), "|", "¦")
	if text == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// MarkdownText returns a sentence that may quote a skill. Ordinary words stay
// prose, and all else becomes code.
func MarkdownText(text string) string {
	var parts, code []string
	flush := func() {
		if len(code) > 0 {
			span := strings.Join(code, " ")
			core := strings.TrimRight(span, ".,;:")
			if core == "" {
				core = span
			}
			parts, code = append(parts, MarkdownCode(core)+span[len(core):]), nil
		}
	}
	for i, word := range strings.Fields(text) {
		if startsList := i == 0 && strings.ContainsAny(word, ".)") && unicode.IsDigit(rune(word[0])); startsList || !isOrdinary(word) {
			code = append(code, word)
			continue
		}
		flush()
		parts = append(parts, word)
	}
	flush()
	return strings.Join(parts, " ")
}

// isOrdinary accepts a word of letters, or a number too short to be a commit,
// with the punctuation that a sentence puts around it.
func isOrdinary(word string) bool {
	word = strings.TrimRight(strings.TrimLeft(word, `("“`), `.,;:)"”?`)
	if word == "" {
		return false
	}
	const shortestCommit = 7
	if unicode.IsDigit(rune(word[0])) && strings.Trim(strings.TrimSuffix(word, "%"), "0123456789.,/") == "" {
		return len(word) < shortestCommit
	}
	if len(word) >= shortestCommit && strings.Trim(word, "abcdefABCDEF") == "" {
		return false
	}
	for i, r := range word {
		if !unicode.IsLetter(r) && (i == 0 || r != '-' && r != '\'') {
			return false
		}
	}
	return true
}

// fenceFor returns a run of backticks longer than any in the text.
func fenceFor(text string, shortest int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}
