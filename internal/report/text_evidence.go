package report

import (
	"cmp"
	"fmt"
	"strings"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// evidence prints a line for each stored record of this version of the skill.
func (v skillView) evidence() {
	a := v.a
	if a.Trial == nil && a.Review == nil && a.Provenance == nil && len(a.Activation)+len(a.Uplift) == 0 {
		return
	}
	v.p.Heading("Evidence for this version")
	row := func(style Style, label, text string) {
		mark := map[Style]string{Good: MarkGood, Warn: MarkWarn, Bad: MarkBad, Plain: MarkNone}[style]
		v.p.Wrap(style.Of(fmt.Sprintf("  %s %-12s", mark, label)), Plain.Of(text))
	}
	if a.Trial != nil {
		row(trialRow(a.Trial))
	}
	for _, activation := range a.Activation {
		row(activationRow(activation))
	}
	for _, uplift := range a.Uplift {
		row(upliftRow(uplift))
	}
	if a.Review != nil {
		row(reviewRow(a.Review))
		for _, opinion := range limited(a.Review.Findings, maxBrief, v.verbose) {
			v.p.FindingLine("    ", opinion.Finding)
		}
	}
	if a.Provenance != nil {
		row(provenanceRow(a.Provenance))
	}
}

func trialRow(t *evidence.Trial) (Style, string, string) {
	style, text := Warn, "inconclusive"
	switch t.Verdict {
	case evidence.Pass:
		style, text = Good, "passed"
	case evidence.Fail:
		style, text = Bad, "failed"
	}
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
		case probe.Expected && probe.Activated == probe.Runs, !probe.Expected && probe.Activated == 0:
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
