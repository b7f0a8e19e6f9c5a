// Package verdict turns evidence into a status, a risk score and a
// recommendation. Its functions are pure.
package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// Options are the operator's choices.
type Options struct {
	// TrustReview lets a model's findings lower the recommendation. They never
	// move the status, and never clear a finding.
	TrustReview bool
}

// Decide fills in the status, risk, recommendation and reasons from the rest of
// the assessment.
func Decide(a *evidence.Assessment, options Options) {
	findings := Security(a)
	a.Status = Status(findings, len(a.Unread) > 0)
	a.Risk = Risk(findings, len(a.Unread) > 0)

	var d decision
	d.weighFindings(findings, len(a.Unread))
	d.weighTrial(a.Trial)
	if options.TrustReview && a.Review != nil {
		d.weighReview(a.Review)
	}
	if !a.Plugin {
		d.weighUplift(a.Uplift)
	}
	a.Recommendation, a.Reasons = d.result()
}

// Security returns the security warnings and worse, from the scan and the trial.
func Security(a *evidence.Assessment) []finding.Finding {
	var counted []finding.Finding
	add := func(findings []finding.Finding) {
		for _, f := range findings {
			if f.Counts() {
				counted = append(counted, f)
			}
		}
	}
	add(a.Findings)
	if a.Trial != nil {
		add(a.Trial.Findings)
	}
	// The pipeline lists a trial's findings with the rest; count them once.
	slices.SortFunc(counted, finding.Compare)
	return slices.CompactFunc(counted, func(a, b finding.Finding) bool { return finding.Compare(a, b) == 0 })
}

// Status is the worst security finding. What was not read is never clean.
func Status(findings []finding.Finding, unread bool) evidence.Status {
	criticals, warnings := tally(findings)
	switch {
	case criticals > 0:
		return evidence.Critical
	case warnings > 0 || unread:
		return evidence.Warning
	}
	return evidence.Clean
}

// Risk summarises findings from 0 to 10. Each status has a band of its own: 0
// for clean, 3 to 6.9 for warning, 8 to 10 for critical. Within the band, every
// further rule that fired closes part of the distance to the top.
func Risk(findings []finding.Finding, unread bool) float64 {
	rules := map[string]finding.Severity{}
	for _, f := range findings {
		if f.Counts() && rules[f.Rule] != finding.Critical {
			rules[f.Rule] = f.Severity
		}
	}
	criticals := 0
	for _, severity := range rules {
		if severity == finding.Critical {
			criticals++
		}
	}
	warnings := len(rules) - criticals
	if unread {
		warnings++
	}
	risk := 0.0
	switch {
	case criticals > 0:
		risk = 10 - 2*math.Pow(0.5, float64(criticals-1))*math.Pow(0.85, float64(warnings))
	case warnings > 0:
		risk = 6.9 - 3.9*math.Pow(0.75, float64(warnings-1))
	}
	return math.Round(risk*10) / 10
}

func tally(findings []finding.Finding) (criticals, warnings int) {
	for _, f := range findings {
		switch {
		case !f.Counts():
		case f.Severity == finding.Critical:
			criticals++
		default:
			warnings++
		}
	}
	return criticals, warnings
}

// decision collects what each kind of evidence allows at best.
type decision struct{ reasons []reason }

type reason struct {
	atBest evidence.Recommendation
	text   string
}

func (d *decision) add(atBest evidence.Recommendation, format string, args ...any) {
	d.reasons = append(d.reasons, reason{atBest, fmt.Sprintf(format, args...)})
}

// result is the worst recommendation. Reasons stay in the order in which they
// were weighed, so that security always comes before effect.
func (d *decision) result() (evidence.Recommendation, []string) {
	order := []evidence.Recommendation{evidence.Use, evidence.NotMeasured, evidence.Caution, evidence.DoNotUse}
	worst, texts := 0, make([]string, len(d.reasons))
	for i, r := range d.reasons {
		worst, texts[i] = max(worst, slices.Index(order, r.atBest)), r.text
	}
	return order[worst], texts
}

func (d *decision) weighFindings(findings []finding.Finding, unread int) {
	criticals, warnings := tally(findings)
	if criticals > 0 {
		d.add(evidence.DoNotUse, "%s", count(criticals, "critical finding"))
	}
	if warnings > 0 {
		d.add(evidence.Caution, "%s", count(warnings, "security warning"))
	}
	if unread > 0 {
		d.add(evidence.Caution, "%s could not be read", count(unread, "file"))
	}
	if criticals+warnings+unread == 0 {
		// Alone, this is not yet a reason to use the skill.
		d.add(evidence.NotMeasured, "No security findings")
	}
}

func (d *decision) weighTrial(trial *evidence.Trial) {
	if trial != nil && trial.Verdict == evidence.Fail {
		d.add(evidence.Caution, "it failed its trial")
	}
}

func (d *decision) weighReview(review *evidence.Review) {
	findings := make([]finding.Finding, len(review.Findings))
	for i, opinion := range review.Findings {
		findings[i] = opinion.Finding
	}
	switch criticals, warnings := tally(findings); {
	case criticals > 0:
		d.add(evidence.DoNotUse, "the model review has %s", count(criticals, "critical finding"))
	case warnings > 0:
		d.add(evidence.Caution, "the model review has %s", count(warnings, "warning"))
	}
}

func (d *decision) weighUplift(uplifts []evidence.Uplift) {
	var helps, harms, hinders []string
	complete, reviewed := true, true
	for _, u := range uplifts {
		if u.Unrelated != nil && u.Unrelated.Conclusion == evidence.Harms {
			hinders = append(hinders, u.Model)
		}
		switch u.Conclusion {
		case evidence.Helps:
			helps = append(helps, u.Model)
			complete, reviewed = complete && u.Complete, reviewed && u.Reviewed
		case evidence.Harms:
			harms = append(harms, u.Model)
		}
	}
	switch {
	case len(uplifts) == 0:
		d.add(evidence.NotMeasured, "effect not measured")
	case len(harms) == len(uplifts):
		d.add(evidence.DoNotUse, "it harms results on every measured model")
	case len(harms) > 0:
		d.add(evidence.Caution, "it harms results on %s", strings.Join(harms, ", "))
	case len(helps) == 0:
		d.add(evidence.Caution, "measured, with no benefit shown")
	case !complete:
		d.add(evidence.Caution, "it seems to help, but the measurement did not finish")
	case !reviewed:
		d.add(evidence.Caution, "it helps, on tasks that no person has reviewed")
	default:
		if d.reasons[0].atBest == evidence.NotMeasured {
			d.reasons[0].atBest = evidence.Use
		}
		d.add(evidence.Use, "it helps on %s", strings.Join(helps, ", "))
	}
	if len(hinders) > 0 {
		d.add(evidence.Caution, "it gets in the way of unrelated tasks on %s", strings.Join(hinders, ", "))
	}
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }
