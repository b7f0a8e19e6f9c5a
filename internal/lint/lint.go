// Package lint checks how a skill is written.
package lint

import (
	"assay/internal/config"
	"assay/internal/finding"
	"assay/internal/skill"
)

// Bundle lints one skill.
func Bundle(*skill.Bundle, config.Config) []finding.Finding { return nil }

// Rules describes every lint rule.
func Rules() []finding.Rule { return nil }
