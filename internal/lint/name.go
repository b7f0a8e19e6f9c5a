package lint

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/finding"
)

const (
	nameKebabCase = "name-kebab-case"
	maxName       = 64
)

func nameRules() []rule {
	return []rule{
		{finding.Rule{
			ID: "name-present", Severity: finding.Error,
			Title: "The skill has no name",
			Why:   "The specification requires one, and most agents list and invoke a skill by it.",
			Fix:   "Add `name:` to the frontmatter, with the folder's name.",
		}, func(s *subject) { requireField(s, "name", s.Name) }},
		{finding.Rule{
			ID: nameKebabCase, Severity: finding.Error,
			Title: "The name is not in kebab case",
			Why:   "The specification allows lower-case letters and digits, in words joined by single hyphens.",
			Fix:   "Write it like `pdf-tools`, or run `assay lint --fix`.",
		}, func(s *subject) {
			switch kebab := kebabCase(s.Name); kebab {
			case s.Name:
			case "":
				s.report(s.atValue("name"), "The name %.80q may hold only a-z, 0-9 and hyphens.", s.Name)
			default:
				s.report(s.atValue("name"), "The name %.80q is not in kebab case; write %.80q.", s.Name, kebab)
			}
		}},
		{finding.Rule{
			ID: "name-length", Severity: finding.Error,
			Title: "The name is longer than 64 characters",
			Why:   "That is the specification's limit.",
			Fix:   "Shorten the name, and rename the folder to match.",
		}, func(s *subject) {
			if length := utf8.RuneCountInString(s.Name); length > maxName {
				s.report(s.atValue("name"), "The name has %d characters; the limit is %d.", length, maxName)
			}
		}},
		{finding.Rule{
			ID: "name-matches-folder", Severity: finding.Warning,
			Title: "The name differs from the folder's",
			Why:   "The specification requires them to be equal. Claude Code goes by the folder and other agents by the name, so the skill would have two names.",
			Fix:   "Rename one of them.",
		}, func(s *subject) {
			folder := s.bundle.Folder()
			if s.Name != "" && !s.bundle.NoFolder && s.Name != folder && kebabCase(s.Name) != folder {
				s.report(s.atValue("name"), "The name is %.80q, but the folder is %q.", s.Name, folder)
			}
		}},
	}
}

// kebabCase returns a name in its valid form, or nothing if letters would be lost.
func kebabCase(name string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range name {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		switch {
		case !isWord:
			words.WriteByte(' ')
		case r >= utf8.RuneSelf:
			return ""
		case unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)):
			words.WriteByte(' ')
			fallthrough
		default:
			words.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Join(strings.Fields(words.String()), "-")
}
