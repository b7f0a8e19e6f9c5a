package lint

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"

	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/textfile"
)

const (
	parseError          = "parse-error"
	frontmatterPosition = "frontmatter-position"
	maxCompatibility    = 500
)

var (
	specifiedKeys = []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	claudeKeys    = []string{
		"when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable",
		"disallowed-tools", "model", "effort", "context", "agent", "background", "hooks", "paths", "shell",
	}
)

func frontmatterRules() []rule {
	return []rule{
		{finding.Rule{
			ID: parseError, Severity: finding.Error,
			Title: "The frontmatter is not valid YAML",
			Why:   "Some agents forgive broken frontmatter and others drop the skill without a word. This rule cannot be turned off.",
			Fix:   "Correct the YAML. Put quotes around a value that holds a colon, or run `assay lint --fix`.",
		}, checkSyntax},
		{finding.Rule{
			ID: frontmatterPosition, Severity: finding.Note,
			Title: "The frontmatter does not start on the first line",
			Why:   "The specification has the file begin with ---. A strict reader takes anything later for part of the body.",
			Fix:   "Delete the blank lines at the top, or run `assay lint --fix`.",
		}, func(s *subject) {
			if s.BodyStart > 0 && s.Text[0] != '-' {
				s.report(atNode(nil), "There is blank space above the frontmatter.")
			}
		}},
		{finding.Rule{
			ID: "file-name", Severity: finding.Note,
			Title: "The file is not called exactly SKILL.md",
			Why:   "On a file system that tells letter cases apart, an agent may not find any other spelling.",
			Fix:   "Rename it to SKILL.md.",
		}, func(s *subject) {
			if s.File != skill.DocumentName {
				s.report(atNode(nil), "The file is called %s, not %s.", s.File, skill.DocumentName)
			}
		}},
		{finding.Rule{
			ID: "field-type", Severity: finding.Warning,
			Title: "A field has the wrong type",
			Why:   "The specification makes every field text, but for metadata, which maps text to text. Strict validators refuse other types.",
			Fix:   "Write the value as text, in quotes if it looks like a number, a list or a map.",
		}, checkTypes},
		{finding.Rule{
			ID: "compatibility-length", Severity: finding.Error,
			Title: "The compatibility field is longer than 500 characters",
			Why:   "That is the specification's limit.",
			Fix:   "Keep the requirements, and move the details to the body.",
		}, func(s *subject) {
			if _, value := s.Field("compatibility"); value != nil && utf8.RuneCountInString(value.Value) > maxCompatibility {
				s.report(atNode(value), "The compatibility field has %d characters; the limit is %d.", utf8.RuneCountInString(value.Value), maxCompatibility)
			}
		}},
		{finding.Rule{
			ID: "agent-specific-key", Severity: finding.Note,
			Title: "Only some agents understand a key",
			Why:   "Other agents ignore it, so the skill behaves differently there.",
			Fix:   "Make sure that the skill works without it, or name the agent under compatibility.",
		}, func(s *subject) {
			for _, key := range s.keys() {
				if slices.Contains(claudeKeys, key.Value) {
					s.report(atNode(key), "Only Claude Code understands %q.", key.Value)
				}
			}
		}},
		{finding.Rule{
			ID: "unknown-key", Severity: finding.Note,
			Title: "A key is not in the specification",
			Why:   "Agents ignore it, and strict validators refuse the skill. It may be a misspelling.",
			Fix:   "Correct the key, or move it under metadata.",
		}, checkUnknownKeys},
	}
}

func (s *subject) keys() (keys []*yaml.Node) {
	if s.Frontmatter != nil {
		for pair := range slices.Chunk(s.Frontmatter.Content, 2) {
			keys = append(keys, pair[0])
		}
	}
	return keys
}

func checkSyntax(s *subject) {
	lines := map[string]int{}
	for _, key := range s.keys() {
		if first, repeated := lines[key.Value]; repeated {
			s.report(atNode(key), "The key %.60q is already on line %d, and agents disagree on which one counts.", key.Value, first)
		}
		if strings.HasPrefix(key.Value, "\u00a0") {
			s.report(atNode(key), "This line is indented with a non-breaking space, which YAML does not take for a space.")
		}
		lines[key.Value] = key.Line
	}
	if s.Err == nil {
		return
	}
	tabbed := strings.Contains(s.Text[:s.BodyStart], "\n\t")
	for i, key := range s.keys() {
		if value := s.Frontmatter.Content[2*i+1]; !tabbed && needsQuotes(value) && strings.Contains(value.Value+" ", ": ") {
			s.report(atNode(value), "The value of %.60q holds a colon, so YAML needs quotes around it.", key.Value)
			return
		}
	}
	var at finding.Location
	var reason string
	at.Line, at.Column, reason = textfile.ExplainYAML(s.Text[:s.BodyStart], s.Err)
	s.report(at, "The frontmatter cannot be read: %s.", reason)
}

// needsQuotes reports whether a value that YAML refused was surely meant as plain text.
func needsQuotes(value *yaml.Node) bool {
	return value.Tag == skill.Salvaged && value.Value != "" && !strings.ContainsAny(value.Value[:1], `"'[{|>&*!-#`)
}

func checkTypes(s *subject) {
	for _, field := range specifiedKeys {
		_, value := s.Field(field)
		switch {
		case value == nil || value.Tag == "!!null" || value.Tag == skill.Salvaged || value.Kind == yaml.AliasNode:
		case field == "metadata" && value.Kind != yaml.MappingNode:
			s.report(atNode(value), "The metadata field should be a map of keys to text.")
		case field == "metadata":
			for pair := range slices.Chunk(value.Content, 2) {
				if len(pair[1].Content) > 0 {
					s.report(atNode(pair[0]), "The value of metadata.%.60s should be text, not a list or a map.", pair[0].Value)
					break
				}
			}
		case field == "allowed-tools" && value.Kind == yaml.SequenceNode:
			// Claude Code, which is the agent that reads it, takes a list too.
		case value.Kind != yaml.ScalarNode:
			s.report(atNode(value), "The %s field should be text, not a list or a map.", field)
		case (field == "name" || field == "description") && value.Tag != "!!str":
			s.report(atNode(value), "YAML does not read this %s as text; put quotes around it.", field)
		}
	}
}

func checkUnknownKeys(s *subject) {
	for _, key := range s.keys() {
		name := key.Value
		if s.room <= 0 || slices.Contains(specifiedKeys, name) || slices.Contains(claudeKeys, name) || name == "requested-permissions" {
			continue
		}
		known := slices.Concat(specifiedKeys, claudeKeys)
		if i := slices.IndexFunc(known, func(k string) bool {
			return len(name) < 40 && levenshtein.ComputeDistance(lower(name), k) <= len(k)/5
		}); i >= 0 {
			s.report(atNode(key), "The key %q is not in the specification; did you mean %q?", name, known[i])
		} else {
			s.report(atNode(key), "The key %.60q is not in the specification; it can go under metadata.", name)
		}
	}
}

// requireField reports a field that is absent or empty.
func requireField(s *subject, field, text string) {
	key, value := s.Field(field)
	switch {
	case text != "" || s.Err != nil && s.Frontmatter == nil:
	case s.BodyStart == 0:
		s.report(atNode(nil), "There is no frontmatter, so the skill has no %s.", field)
	case key == nil:
		s.report(atNode(nil), "The frontmatter has no %s.", field)
	case len(value.Content) > 0:
		s.report(atNode(value), "The %s is not text.", field)
	default:
		s.report(atNode(key), "The %s is empty.", field)
	}
}
