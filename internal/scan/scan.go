// Package scan predicts what a skill does without running it. Layers report
// facts, and rules judge them together against the skill's stated purpose.
package scan

import (
	"slices"
	"sync"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/scan/deps"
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
	d := compile(b)
	for _, rule := range rules() {
		r := reporter{rule: &rule.Rule}
		rule.check(d, &r)
		d.findings = append(d.findings, r.finish()...)
	}
	for i := range d.findings {
		redact(&d.findings[i])
	}
	return Result{
		Findings: d.findings, Effects: d.effects(), Unread: d.contents.Unread,
		Coverage: d.coverage(), Contacts: d.contacts(), Dependencies: d.dependencies,
	}
}

func redact(f *finding.Finding) {
	f.Message, f.Evidence = pattern.Redact(f.Message), pattern.Redact(f.Evidence)
	for i := range f.Related {
		related := &f.Related[i]
		related.Message, related.Evidence = pattern.Redact(related.Message), pattern.Redact(related.Evidence)
	}
}

var rules = sync.OnceValue(func() []rule {
	return slices.Concat(proseRules, exfiltrationRules, executionRules, accessRules, persistenceRules, harmRules,
		patternRules, fileRules, dependencyRules, packageRules)
})

// Rules describes every security rule.
func Rules() []finding.Rule {
	var all []finding.Rule
	for _, r := range rules() {
		all = append(all, r.Rule)
	}
	return all
}
