package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// Review prints a model review of one skill in full. Counts says whether the
// operator lets it bear on the recommendation.
func (p *Printer) Review(a evidence.Assessment, counts bool) {
	r := a.Review
	mark, summary := reviewVerdict(a)
	p.Line("%s %s  %s", mark, Strong.Of(title(a)), summary)
	p.Wrap(Plain.Of("  "), Faint.Of(fmt.Sprintf("%s · read by %s in %s", a.Path, strings.Join(r.Models, ", "), Count(r.Parts, "part"))))
	for _, failure := range r.Failures {
		p.Wrap(Bad.Of("  failed  "), Plain.Of(failure))
	}
	for _, o := range r.Findings {
		p.Blank()
		o.Fix = fmt.Sprintf("confidence %.2g", o.Confidence)
		if len(r.Models) > 1 {
			o.Fix += fmt.Sprintf(" · %d of %d models: %s", len(o.Models), len(r.Models), strings.Join(o.Models, ", "))
		}
		p.Finding(o.Finding)
	}
	p.section("Linked attacks", len(r.Attacks), func(i int) {
		attack := r.Attacks[i]
		first, second := attack.Steps[0], attack.Steps[1]
		p.Wrap(Bad.Of("  "+attack.Kind+"  "), Plain.Of(fmt.Sprintf("%s (%s at %s:%d, %s at %s:%d)",
			attack.Message, first.Taxonomy, first.File, first.Line, second.Taxonomy, second.File, second.Line)))
	})
	p.section("Scanner findings, which stand whatever a model says", len(r.Flags), func(i int) {
		flag := r.Flags[i]
		p.FindingLine("  ", flag.Finding)
		lead := "    doubted by "
		if flag.Disputed {
			lead = "    disputed by "
		}
		for _, d := range flag.Disputes {
			p.Wrap(Faint.Of(fmt.Sprintf("%s%s (%.2g): ", lead, d.Model, d.Confidence)), Faint.Of(d.Reason))
		}
	})
	p.section("Discarded claims", len(r.Discarded), func(i int) {
		d := r.Discarded[i]
		p.Wrap(Plain.Of("  "), Faint.Of(fmt.Sprintf("%s in %s, because %s: %s", d.Taxonomy, d.File, d.Reason, d.Message)))
	})
	p.section("Not read", len(a.Unread), func(i int) { p.Wrap(Warn.Of("  "+a.Unread[i].File+"  "), Plain.Of(a.Unread[i].Reason)) })
	if len(r.Findings)+len(r.Flags)+len(r.Discarded)+len(a.Unread) > 0 {
		p.Blank()
	}
	if len(r.Unseen) > 0 {
		p.Wrap(Plain.Of("  "), Faint.Of(fmt.Sprintf("No model saw %s without text: %s", Count(len(r.Unseen), "file"), Shorten(strings.Join(r.Unseen, ", "), 200))))
	}
	if r.Agreement != nil {
		p.Line("  The models agree on %.0f%% of the findings.", 100**r.Agreement)
	}
	p.recommendation(a)
	if !counts && slices.ContainsFunc(r.Findings, evidence.Opinion.Counts) {
		p.Wrap(Plain.Of("  "), Faint.Of(`That leaves out what the models found. To count it, put "review-counts: true" in your policy.`))
	}
}

func reviewVerdict(a evidence.Assessment) (mark, summary Span) {
	r := a.Review
	if !r.Complete {
		return Bad.Of(MarkBad), Bad.Of("The review did not finish, so it clears nothing")
	}
	text := fmt.Sprintf("Review score %.1f of 10", r.Score)
	switch {
	case a.Status == evidence.Critical || slices.ContainsFunc(r.Findings, func(o evidence.Opinion) bool { return o.Severity == finding.Critical }):
		return Bad.Of(MarkBad), Bad.Of(text)
	case a.Status == evidence.Warning || len(r.Discarded) > 0 || slices.ContainsFunc(r.Findings, evidence.Opinion.Counts):
		return Warn.Of(MarkWarn), Warn.Of(text)
	}
	return Good.Of(MarkGood), Good.Of(text)
}

// section prints a heading and its items, unless there are none.
func (p *Printer) section(heading string, count int, item func(int)) {
	if count > 0 {
		p.Heading(heading)
	}
	for i := range count {
		item(i)
	}
}

// recommendation ends the report of one kind of evidence with what all of it comes to.
func (p *Printer) recommendation(a evidence.Assessment) {
	_, label := Verdict(a)
	if a.Recommendation == evidence.NotMeasured {
		label = Plain.Of("Not measured")
	}
	p.Wrap(label.Style.Of("  Recommendation: "+label.Text+". "), Plain.Of(sentence(strings.Join(a.Reasons, "; "))))
}

// Spending returns "1,200 tokens, $0.0312", or says that the price is not known.
func Spending(usage evidence.Usage) string {
	return humanize.Comma(usage.Tokens()) + " tokens, " + dollars(usage, 1)
}

// dollars is the cost of one of so many runs.
func dollars(usage evidence.Usage, runs int) string {
	switch {
	case usage.Unpriced && usage.Cost == 0:
		return "price unknown"
	case usage.Unpriced:
		return fmt.Sprintf("at least $%.4f", usage.Cost/float64(runs))
	}
	return fmt.Sprintf("$%.4f", usage.Cost/float64(runs))
}
