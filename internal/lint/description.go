package lint

import (
	"unicode"
	"unicode/utf8"

	"assay/internal/finding"
)

const maxDescription = 1024

// triggerPhrases are the ways in which a description says when a skill applies.
var triggerPhrases = []string{
	"when", "whenever", "use for", "use to", "use if", "use on", "use before", "use after", "use during", "use this",
	"use it", "use proactively", "used for", "useful for", "trigger", "triggers", "triggered", "invoke", "activates",
	"if the user", "if you", "any time", "cuando", "quando", "quand", "lorsque", "wenn", "wanneer", "khi",
}

func descriptionRules() []rule {
	return []rule{
		{finding.Rule{
			ID: "description-present", Severity: finding.Error,
			Title: "The skill has no description",
			Why:   "An agent chooses a skill by its description. Codex, Gemini CLI and OpenCode do not list a skill that has none.",
			Fix:   "Add `description:`, saying what the skill does and when to use it.",
		}, func(s *subject) { requireField(s, "description", s.Description) }},
		{finding.Rule{
			ID: "description-use-when", Severity: finding.Warning,
			Title: "The description does not say when to use the skill",
			Why:   "An agent matches requests against the description, and misses a skill that only says what it is. Any common wording counts, anywhere in the description; other scripts than Latin are not judged.",
			Fix:   "Add a sentence such as \"Use when the user asks to merge PDF files.\"",
		}, func(s *subject) {
			elsewhere, _ := s.Field("when_to_use")
			if at, _ := findPhrase(lower(s.Description), triggerPhrases...); at < 0 && elsewhere == nil && isLatin(s.Description) {
				s.report(s.atValue("description"), `The description does not say when to use the skill; add "Use when …".`)
			}
		}},
		{finding.Rule{
			ID: "description-length", Severity: finding.Error,
			Title: "The description is longer than 1,024 characters",
			Why:   "That is the specification's limit, and every description takes up context in every conversation.",
			Fix:   "Keep what and when, and move how to the body.",
		}, func(s *subject) {
			if length := utf8.RuneCountInString(s.Description); length > maxDescription {
				s.report(s.atValue("description"), "The description has %d characters; the limit is %d.", length, maxDescription)
			}
		}},
		{finding.Rule{
			ID: "description-no-workflow", Severity: finding.Error,
			Title: "The description summarises the steps",
			Why:   "An agent may follow the summary and never read the body.",
			Fix:   "Say when to use the skill, and leave the steps to the body.",
		}, func(s *subject) {
			if at, phrase := findPhrase(lower(s.Description), "step 1", "will then", "first do", "then it will"); at >= 0 {
				s.report(s.atValue("description"), "The description lays out steps (%q); leave them to the body.", phrase)
			}
		}},
	}
}

// isLatin reports whether a text has letters, and nearly all are Latin.
func isLatin(text string) bool {
	latin, other := 0, 0
	for _, r := range text {
		switch {
		case !unicode.IsLetter(r):
		case r < utf8.RuneSelf || unicode.Is(unicode.Latin, r):
			latin++
		default:
			other++
		}
	}
	return latin > 10*other
}
