package scan

import (
	"fmt"
	"slices"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
)

// rule is a security rule with its check. A check opens no file and prints nothing.
type rule struct {
	finding.Rule
	check func(*dossier, *reporter)
}

// maxFindings is how many findings of one severity a rule lists for one skill.
const maxFindings = 25

// reporter takes one rule's findings.
type reporter struct {
	rule     *finding.Rule
	findings []finding.Finding
	counts   map[finding.Severity]int
}

// report adds a finding. The message is one plain sentence about this skill.
func (r *reporter) report(severity finding.Severity, at extract.Span, message string, related ...finding.Related) {
	if r.counts == nil {
		r.counts = map[finding.Severity]int{}
	}
	if r.counts[severity] >= maxFindings {
		r.counts[severity]++
		return
	}
	f := r.rule.At(at.Location(), message)
	f.Severity, f.Related = severity, related
	if !slices.ContainsFunc(r.findings, func(other finding.Finding) bool {
		return other.File == f.File && other.Line == f.Line && other.Message == message && other.Severity == severity
	}) {
		r.counts[severity]++
		r.findings = append(r.findings, f)
	}
}

// finish returns the findings. The last of each severity counts those left out.
func (r *reporter) finish() []finding.Finding {
	for i := range slices.Backward(r.findings) {
		f := &r.findings[i]
		if more := r.counts[f.Severity] - maxFindings; more > 0 {
			f.Message += fmt.Sprintf(" There are %d more like this.", more)
			r.counts[f.Severity] = 0
		}
	}
	return r.findings
}

// judgement is a rule's opinion of one fact. The zero value has no objection.
type judgement struct {
	severity finding.Severity
	message  string
	// origin is the value that makes the fact matter, if there is one.
	origin *fact.Origin
}

func judge(severity finding.Severity, format string, args ...any) judgement {
	return judgement{severity: severity, message: fmt.Sprintf(format, args...)}
}

func (j judgement) from(origin *fact.Origin) judgement {
	j.origin = origin
	return j
}

// eachFact makes a check of a function that judges one fact, as if it were sure to run.
func eachFact(opinion func(*dossier, *fact.Fact) judgement, actions ...fact.Action) func(*dossier, *reporter) {
	return func(d *dossier, r *reporter) {
		for _, action := range actions {
			for _, f := range d.byAction[action] {
				j := opinion(d, f)
				if j.severity == "" {
					continue
				}
				var related []finding.Related
				if j.origin != nil && j.origin.At.Text != nil && r.counts[j.severity] < maxFindings {
					related = []finding.Related{{Location: j.origin.At.Location(), Message: "The value comes from here."}}
				}
				r.report(d.weigh(f, j.severity), f.At, j.message, related...)
			}
		}
	}
}

// worstOrigin returns the gravest judgement of the values that reach a fact.
func worstOrigin(f *fact.Fact, opinion func(*fact.Origin) judgement) (worst judgement) {
	for i := range f.Carries {
		if j := opinion(&f.Carries[i]); j.severity.Rank() > worst.severity.Rank() {
			worst = j.from(&f.Carries[i])
		}
	}
	return worst
}

// carried returns the first value from one of the sources that reaches a fact.
func carried(f *fact.Fact, sources ...fact.Source) *fact.Origin {
	for i := range f.Carries {
		if slices.Contains(sources, f.Carries[i].Source) {
			return &f.Carries[i]
		}
	}
	return nil
}
