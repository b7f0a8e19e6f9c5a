package report

import (
	"cmp"
	"fmt"
	"strings"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// record sums up one stored record of a version of a skill.
type record struct {
	style       Style
	label, text string
}

func records(a evidence.Assessment) (all []record) {
	add := func(style Style, label, text string) { all = append(all, record{style, label, text}) }
	if a.Trial != nil {
		add(trialRow(a.Trial))
	}
	for _, activation := range a.Activation {
		add(activationRow(activation))
	}
	for _, uplift := range a.Uplift {
		add(upliftRow(uplift))
	}
	if a.Review != nil {
		add(reviewRow(a.Review))
	}
	if a.Provenance != nil {
		add(provenanceRow(a.Provenance))
	}
	return all
}

func markOf(style Style) string {
	return map[Style]string{Good: MarkGood, Warn: MarkWarn, Bad: MarkBad, Plain: MarkNone}[style]
}

// evidence prints a line for each record.
func (v skillView) evidence() {
	for i, r := range records(v.a) {
		if i == 0 {
			v.p.Heading(evidenceHeading)
		}
		v.p.Wrap(r.style.Of(fmt.Sprintf("  %s %-12s", markOf(r.style), r.label)), Plain.Of(r.text))
		if r.label == "review" {
			for _, opinion := range limited(v.a.Review.Findings, maxBrief, v.verbose) {
				v.p.FindingLine("    ", opinion.Finding)
			}
		}
	}
}

func trialRow(t *evidence.Trial) (Style, string, string) {
	style, text := trialOutcome(t.Verdict)
	if t.Agent != "" {
		text += " under " + t.Agent
	}
	text += " on " + t.Time.Format("2006-01-02")
	if t.Reason != "" {
		text += ": " + t.Reason
	}
	return style, "trial", text
}

func activationRow(a evidence.Activation) (Style, string, string) {
	right, lost := 0, 0
	for _, probe := range a.Probes {
		switch {
		case probe.Runs == 0:
			lost++
		case probe.Right() == probe.Runs:
			right++
		}
	}
	style, text := Good, fmt.Sprintf("right on %d of %s with %s", right, Count(len(a.Probes), "prompt"), strings.TrimSpace(a.Agent+" "+a.Model))
	if right < len(a.Probes) {
		style = Warn
	}
	if lost > 0 {
		text += fmt.Sprintf("; %d could not be run", lost)
	}
	return style, "activation", text
}

func upliftRow(u evidence.Uplift) (Style, string, string) {
	style, text := Plain, "not enough data"
	switch u.Conclusion {
	case evidence.Helps:
		style, text = Good, "helps"
	case evidence.Harms:
		style, text = Bad, "harms"
	case evidence.NoDifference:
		style, text = Warn, "no difference"
	}
	return style, "effect", fmt.Sprintf("%s on %s: %.0f%% success with it, %.0f%% without (95%% interval %+.0f to %+.0f points, %s)",
		text, cmp.Or(u.Model, u.Agent), 100*u.With, 100*u.Without, 100*u.Low, 100*u.High, Count(u.Tasks, "task"))
}

func reviewRow(r *evidence.Review) (Style, string, string) {
	style := Plain
	for _, opinion := range r.Findings {
		if opinion.Severity != finding.Note {
			style = Warn
		}
	}
	return style, "review", fmt.Sprintf("%s, score %.1f of 10, in the opinion of %s", Count(len(r.Findings), "finding"), r.Score, strings.Join(r.Models, ", "))
}

func provenanceRow(p *evidence.Provenance) (Style, string, string) {
	if p.Verified {
		return Good, "signature", "signed by " + p.Signer
	}
	return Plain, "signature", strings.Join(append([]string{"not verified"}, p.Problems...), "; ")
}
