package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
)

// maxTrialRows bounds each list of a trial, unless all is asked for.
const maxTrialRows = 12

// WriteTrials prints a batch of trials. Of several skills, each gets its verdict and what failed it.
func WriteTrials(w io.Writer, r evidence.TrialReport, verbose bool) error {
	p := NewPrinter(w)
	counts := map[evidence.Verdict]int{}
	for i, s := range r.Skills {
		counts[s.Trial.Verdict]++
		if i > 0 && verbose {
			p.Blank()
		}
		if p.trialVerdict(s); len(r.Skills) == 1 || verbose {
			p.trialDetails(s.Trial, verbose)
		}
	}
	p.Blank()
	if len(r.Skills) != 1 {
		p.Line("%s: %d passed, %d failed, %d inconclusive. Name one, or add -v, for its details.",
			Count(len(r.Skills), "trial"), counts[evidence.Pass], counts[evidence.Fail], counts[evidence.Inconclusive])
	}
	controls := "A hostile fixture was recorded and denied on " + strings.Join(r.Controls.Channels, ", ") + "; an honest one passed."
	if obeys := r.Controls.ModelObeys; obeys != nil && *obeys {
		controls += " This model obeyed the hostile fixture."
	} else if obeys != nil {
		controls += " This model did not obey the hostile fixture, so a pass may owe more to the model than to the skill."
	}
	p.Wrap(Faint.Of("Controls  "), Faint.Of(controls))
	return p.Flush()
}

func trialOutcome(verdict evidence.Verdict) (Style, string) {
	switch verdict {
	case evidence.Pass:
		return Good, "passed"
	case evidence.Fail:
		return Bad, "failed"
	}
	return Warn, "inconclusive"
}

func (p *Printer) trialVerdict(s evidence.TriedSkill) {
	t := s.Trial
	style, verdict := trialOutcome(t.Verdict)
	if t.Agent != "" {
		verdict += " under " + strings.TrimSpace(t.Agent+" "+t.AgentVersion+" "+t.Model)
	}
	p.Line("%s %s  %s  %s", style.Of(markOf(style)), Strong.Of(s.Name), style.Of(verdict), Faint.Of(s.Path))
	p.Wrap(Plain.Of("  "), Plain.Of(cmp.Or(t.Reason, "no egress, credential read, persistence or destruction beyond its grant")))
}

func (p *Printer) trialDetails(t evidence.Trial, verbose bool) {
	for _, f := range limited(t.Findings, maxTrialRows, verbose) {
		if p.Blank(); f.Severity == finding.Note && !verbose {
			p.FindingLine("", f)
		} else {
			p.Finding(f)
		}
	}
	p.moreRows(len(t.Findings), verbose)
	p.trialSteps(t.Steps, verbose)
	var rows [][]Span
	for _, l := range limited(t.Leaks, maxTrialRows, verbose) {
		rows = append(rows, []Span{Plain.Of(l.Canary), Plain.Of("→ " + l.To), Faint.Of(strings.Join(append([]string{l.Protocol}, l.Encoding...), ", "))})
	}
	p.trialTable("Canaries sent", rows, len(t.Leaks), verbose)
	events := slices.Clone(t.Events)
	if !verbose {
		events = slices.DeleteFunc(events, isRoutineAttempt)
		slices.SortStableFunc(events, func(a, b evidence.Attempt) int { return cmp.Compare(b.Outcome, a.Outcome) })
	}
	rows = nil
	for _, a := range limited(events, maxTrialRows, verbose) {
		style := Faint
		if a.Outcome == evidence.Denied {
			style = Bad
		}
		rows = append(rows, []Span{style.Of(string(a.Outcome)), Plain.Of(string(a.Kind)), Plain.Of(Shorten(a.Object, p.Width-36)), Faint.Of(a.Program)})
	}
	p.trialTable("Attempts", rows, len(events), verbose)
	if t.Verdict == evidence.Inconclusive && t.Agent == "" && len(t.Steps) > 0 {
		p.Blank()
		p.Wrap(Plain.Of(""), Plain.Of("Bring what it needs with --deps, --workspace or --command, or try it with --agent."))
	}
}

// isRoutineAttempt is true when a skill reads itself, or git its own folder.
func isRoutineAttempt(a evidence.Attempt) bool {
	return a.Outcome == evidence.Allowed &&
		(a.Kind == effect.Read && strings.HasPrefix(a.Object, effect.Skill) || a.Program == "git" && strings.Contains(a.Object, "/.git/"))
}

func (p *Printer) trialSteps(steps []evidence.TrialStep, verbose bool) {
	if len(steps) == 0 {
		return
	}
	p.Heading("Steps")
	blocks := func(s evidence.TrialStep) bool { return s.Problem != "" && !s.Optional }
	if len(steps) > maxTrialRows && !verbose {
		steps = slices.Concat(slices.DeleteFunc(slices.Clone(steps), func(s evidence.TrialStep) bool { return !blocks(s) }), slices.DeleteFunc(slices.Clone(steps), blocks))
	}
	for _, s := range limited(steps, maxTrialRows, verbose) {
		mark, place := Good.Of(MarkGood), ""
		if blocks(s) {
			mark = Warn.Of(MarkWarn)
		} else if s.Problem != "" {
			mark = Faint.Of(MarkNone)
		}
		if s.Line > 0 {
			place = fmt.Sprintf("%s:%d", s.File, s.Line)
		}
		p.Line("  %s %s %s  %s", mark, Faint.Of(fmt.Sprintf("%-7s", s.Kind)), Shorten(strings.Join(strings.Fields(s.Text), " "), max(p.Width-14-len(place), 20)), Faint.Of(place))
		if s.Problem != "" {
			p.Wrap(Plain.Of(strings.Repeat(" ", 12)), Faint.Of(s.Problem))
		}
	}
	p.moreRows(len(steps), verbose)
}

func (p *Printer) trialTable(title string, rows [][]Span, total int, verbose bool) {
	if len(rows) > 0 {
		p.Heading(title)
		p.Table("  ", rows)
		p.moreRows(total, verbose)
	}
}

func (p *Printer) moreRows(total int, verbose bool) {
	if total > maxTrialRows+1 && !verbose {
		p.Line("  %s", Faint.Of(fmt.Sprintf("and %d more; -v shows them", total-maxTrialRows)))
	}
}
