// Package scan predicts what a skill does without running it. Layers report
// facts, and rules judge them together against the skill's stated purpose.
package scan

import (
	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/skill"
)

// Result is what a scan found. No text in it holds a secret from the bundle.
type Result struct {
	Findings []finding.Finding
	Effects  []effect.Predicted
	// Unread lists what the scan could not analyse, beyond the bundle's own list.
	Unread   []finding.Unread
	Coverage []string
	Contacts []evidence.Contact
}

// Bundle scans one skill. It is safe to call from many goroutines.
func Bundle(*skill.Bundle) Result { return Result{} }

// Rules describes every security rule.
func Rules() []finding.Rule { return nil }
