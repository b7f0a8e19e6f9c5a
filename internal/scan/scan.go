// Package scan predicts what a skill does without running it. Layers report
// facts, and rules judge them together against the skill's stated purpose.
package scan

import (
	"slices"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/deps"
	"assay/internal/scan/flow"
	"assay/internal/scan/pattern"
	"assay/internal/skill"
)

// Result is what a scan found. No text in it holds a secret from the bundle.
type Result struct {
	Findings []finding.Finding
	Effects  []effect.Predicted
	// Unread lists what the scan could not analyse, beyond the bundle's own list.
	Unread       []finding.Unread
	Coverage     []string
	Contacts     []evidence.Contact
	Dependencies []deps.Dependency
}

// Bundle scans one skill. It is safe to call from many goroutines.
func Bundle(b *skill.Bundle) Result {
	d := &dossier{bundle: b, contents: extract.Bundle(b)}
	pattern.Decoded(d.contents)
	code := flow.Analyze(d.contents, func(extract.Span, string) {})
	d.facts = append(code.Facts, pattern.Facts(d.contents)...)
	d.dependencies = deps.Find(b, d.contents, d.facts)
	result := Result{Unread: slices.Concat(d.contents.Unread, code.Unread), Dependencies: d.dependencies}
	for _, rule := range rules() {
		r := reporter{rule: &rule.Rule}
		rule.check(d, &r)
		result.Findings = append(result.Findings, r.findings...)
	}
	return result
}

func rules() []rule { return slices.Concat(patternRules, fileRules, dependencyRules) }

// Rules describes every security rule.
func Rules() []finding.Rule {
	var all []finding.Rule
	for _, r := range rules() {
		all = append(all, r.Rule)
	}
	return all
}
