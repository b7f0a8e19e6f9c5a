// Package lint checks how a skill is written.
package lint

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"assay/internal/config"
	"assay/internal/finding"
	"assay/internal/skill"
)

// rule is a lint rule with its check. A check opens no file and prints nothing.
type rule struct {
	finding.Rule
	check func(*subject)
}

// maxPerRule bounds what one rule reports about one skill.
const maxPerRule = 20

var rules = sync.OnceValue(func() []rule {
	all := slices.Concat(frontmatterRules(), nameRules(), descriptionRules(), bodyRules(), referenceRules())
	for i := range all {
		all[i].Category = finding.Lint
	}
	return all
})

// Bundle lints one skill, and orders the findings by position.
func Bundle(b *skill.Bundle, settings config.Config) []finding.Finding {
	if b.Document.File == "" {
		return nil
	}
	s := newSubject(b)
	for _, r := range rules() {
		s.rule, s.room = r.Rule, maxPerRule
		r.check(s)
	}
	return Configure(s.findings, settings)
}

// Unreadable is the finding for a skill whose SKILL.md could not be read at all.
func Unreadable(b *skill.Bundle) (findings []finding.Finding) {
	for _, unread := range b.Unread {
		if unread.File == "." || skill.IsDocument(unread.File) {
			at := finding.Location{File: unread.File, Line: 1, Column: 1}
			findings = append(findings, rules()[0].At(at, "The skill cannot be read: "+unread.Reason+"."))
		}
	}
	return findings
}

// Configure applies a project's levels to lint findings, and orders all by
// position. It leaves security findings and a parse error as they are.
func Configure(findings []finding.Finding, settings config.Config) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		level, set := settings.Rules[f.Rule]
		switch {
		case f.Category != finding.Lint || f.Rule == parseError:
		case level == config.Off:
			continue
		case set:
			f.Severity = finding.Severity(level)
		case f.Severity == finding.Warning && slices.Contains(settings.Extends, config.Strict):
			f.Severity = finding.Error
		}
		kept = append(kept, f)
	}
	slices.SortStableFunc(kept, func(a, b finding.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return kept
}

// Rules describes every lint rule.
func Rules() []finding.Rule {
	described := make([]finding.Rule, len(rules()))
	for i, r := range rules() {
		described[i] = r.Rule
	}
	return described
}
