package lint

import (
	"slices"
	"strings"
	"unicode"

	"assay/internal/finding"
)

const (
	minWords     = 100
	maxLines     = 500
	commentBlock = 3
)

func bodyRules() []rule {
	return []rule{
		{finding.Rule{
			ID: "no-placeholders", Severity: finding.Warning,
			Title: "The body has a placeholder",
			Why:   "An agent takes TODO or TBD for an instruction, or guesses at what is missing. Code, quotations and talk of to-do lists are left alone.",
			Fix:   "Write the missing part, or delete the line.",
		}, checkPlaceholders},
		{finding.Rule{
			ID: "no-comment-blocks", Severity: finding.Warning,
			Title: "The body has a block of // comments outside any code",
			Why:   "Markdown has no such comments: the agent reads them like any other instruction.",
			Fix:   "Delete the lines, reword them as instructions, or put them in a code block.",
		}, checkCommentBlocks},
		{finding.Rule{
			ID: "body-too-short", Severity: finding.Warning,
			Title: "The body has fewer than 100 words",
			Why:   "So little text seldom tells an agent more than it knows. In scripts without spaces, two characters count as a word.",
			Fix:   "Add the steps, an example, and what to do when something fails.",
		}, func(s *subject) {
			if words := countWords(s.Body(), minWords); words < minWords {
				s.report(s.atBody(), "The body has only %d of the %d words that a useful skill usually needs.", words, minWords)
			}
		}},
		{finding.Rule{
			ID: "body-too-long", Severity: finding.Note,
			Title: "The body is longer than 500 lines",
			Why:   "All of it is loaded whenever the skill activates. The specification advises at most 500 lines.",
			Fix:   "Move reference material to other files, and link to them.",
		}, func(s *subject) {
			if lines := strings.Count(strings.TrimSpace(s.Body()), "\n") + 1; lines > maxLines {
				s.report(s.atBody(), "The body has %d lines; move some to other files to stay within %d.", lines, maxLines)
			}
		}},
		{finding.Rule{
			ID: "no-code-example", Severity: finding.Warning,
			Title: "The body has no code or command",
			Why:   "An agent follows a concrete example more reliably than a description of one.",
			Fix:   "Show a command, or an input with its output, in backticks or a code block.",
		}, func(s *subject) {
			if !slices.ContainsFunc(s.body, func(l line) bool { return l.code || strings.Count(l.text, "`") >= 2 }) {
				s.report(s.atBody(), "The body has no example in backticks or in a code block.")
			}
		}},
	}
}

func checkPlaceholders(s *subject) {
	for _, l := range s.body {
		prose := lower(l.prose())
		start, phrase := findPhrase(prose, "todo", "tbd", "implement later", "see task")
		if end := start + len(phrase); start >= 0 && isPlaceholder(l.text[:start], l.text[start:end], l.text[end:]) {
			s.report(l.at(start, end), "%q is a placeholder; write the missing part.", l.text[start:end])
		}
	}
}

// isPlaceholder tells a gap that the author left from talk about such gaps.
func isPlaceholder(before, phrase, after string) bool {
	if strings.Count(before, `"`)%2 == 1 || strings.HasSuffix(before, "'") || strings.HasSuffix(before, "“") ||
		strings.HasSuffix(before, "/") || strings.HasPrefix(after, "/") {
		return false
	}
	if talk, _ := findPhrase(lower(before), "no", "not", "never", "any", "avoid", "without", "remove", "first"); talk >= 0 {
		return false
	}
	before, after = strings.TrimRight(before, " *_"), strings.TrimLeft(after, "*_")
	leads := before == "" || strings.ContainsAny(before[len(before)-1:], "-#>[(|.:")
	labels, ends := strings.HasPrefix(after, ":") || strings.HasPrefix(after, "("), strings.Trim(after, " .])|->") == ""
	switch {
	case lower(phrase) == "see task":
		return ends || strings.IndexAny(after, "0123456789#") == 1
	case lower(phrase) == "todo":
		next, _, _ := strings.Cut(lower(strings.TrimSpace(after)), " ")
		noun := slices.Contains([]string{"list", "lists", "item", "items", "comments", "markers", "app"}, strings.TrimRight(next, ".,:"))
		return labels || phrase == "TODO" && (ends || leads && !noun && strings.HasPrefix(after, " "))
	}
	return true
}

func checkCommentBlocks(s *subject) {
	run := 0
	for i, l := range s.body {
		switch {
		case l.code || !strings.HasPrefix(strings.TrimLeft(l.text, " \t"), "//"):
			run = 0
		case run > 0 && s.body[i-1].number != l.number-1:
			run = 1
		default:
			run++
		}
		if run == commentBlock {
			first := s.body[i+1-commentBlock]
			s.report(first.at(strings.Index(first.text, "//"), len(first.text)), "These // lines are outside any code block, so the agent reads them as instructions.")
		}
	}
}

// countWords stops at enough.
func countWords(text string, enough int) int {
	halves, inWord := 0, false
	for _, r := range text {
		switch {
		case halves >= 2*enough:
			return enough
		case unicode.IsSpace(r):
			inWord = false
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			halves++
		case !inWord:
			halves, inWord = halves+2, true
		}
	}
	return halves / 2
}
