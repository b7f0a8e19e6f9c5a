package scan

import (
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/deps"
	"assay/internal/scan/fact"
	"assay/internal/skill"
)

// rule is a security rule with its check. A check opens no file and prints nothing.
type rule struct {
	finding.Rule
	check func(*dossier, *reporter)
}

// dossier is all that the layers found in one bundle.
type dossier struct {
	bundle       *skill.Bundle
	contents     *extract.Contents
	facts        []*fact.Fact
	dependencies []deps.Dependency
}

// reporter takes one rule's findings.
type reporter struct {
	rule     *finding.Rule
	findings []finding.Finding
}

// report adds a finding. The message is one plain sentence about this skill.
func (r *reporter) report(severity finding.Severity, at extract.Span, message string, related ...finding.Related) {
	f := r.rule.At(at.Location(), message)
	f.Severity, f.Related = severity, related
	r.findings = append(r.findings, f)
}
