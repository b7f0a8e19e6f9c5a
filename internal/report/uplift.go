package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"assay/internal/evidence"
)

// Measurement prints a skill's measured effect on each model in full.
func (p *Printer) Measurement(a evidence.Assessment) {
	for _, u := range a.Uplift {
		mark, label := conclusion(u.Conclusion)
		p.Line("%s %s  %s  %s", mark, Strong.Of(a.Name), label, Faint.Of(fmt.Sprintf("%s with %s %s", u.Model, u.Agent, u.AgentVersion)))
		say := func(style Style, format string, args ...any) {
			p.Wrap(Plain.Of("  "), style.Of(fmt.Sprintf(format, args...)))
		}
		if u.Reason != "" {
			say(Plain, "%s", sentence(u.Reason))
		}
		if u.Tasks > 0 {
			say(Plain, "%.0f%% success with the skill, %.0f%% without, on %s: %s.", 100*u.With, 100*u.Without, Count(u.Tasks, "task"), points(u.Difference, u.Low, u.High))
			say(Plain, "The agent opened it in %d of %s.", u.Opened, Count(u.Offered, "run"))
		}
		if side := u.Unrelated; side != nil && side.Tasks > 0 {
			style, verdict := Plain, ""
			if side.Conclusion == evidence.Harms {
				style, verdict = Warn, " It gets in the way."
			}
			say(style, "On %s: %.0f%% with, %.0f%% without: %s; opened in %d of %s.%s", Count(side.Tasks, "unrelated task"),
				100*side.With, 100*side.Without, points(side.Difference, side.Low, side.High), side.Opened, Count(side.Offered, "run"), verdict)
		}
		if made := u.Runs.Finished + u.Runs.Lost; made < u.Runs.Planned {
			say(Warn, "Only %d of %s were made. Run the same command again to go on.", made, Count(u.Runs.Planned, "run"))
		}
		if u.Runs.Lost > 0 {
			say(Warn, "Lost to the infrastructure, and not counted: %s. The same command tries them again.", Count(u.Runs.Lost, "run"))
		}
		for _, message := range u.Errors {
			p.Wrap(Plain.Of("    "), Faint.Of(message))
		}
		switch {
		case u.Generated:
			say(Warn, `A model drafted these tasks, so they cannot earn "Use".`)
		case !u.Reviewed:
			say(Warn, `Nobody has reviewed these tasks, so they cannot earn "Use". Read them, then pass --reviewed.`)
		}
		p.Blank()
		if u.Runs.Finished > 0 {
			p.taskTable(u)
			p.Blank()
		}
	}
	p.recommendation(a)
}

func conclusion(c evidence.Conclusion) (mark, label Span) {
	switch c {
	case evidence.Helps:
		return Good.Of(MarkGood), Good.Of("Helps")
	case evidence.Harms:
		return Bad.Of(MarkBad), Bad.Of("Harms")
	case evidence.NoDifference:
		return Warn.Of(MarkWarn), Warn.Of("No difference shown")
	}
	return Plain.Of(MarkNone), Strong.Of("Not enough data")
}

func points(difference, low, high float64) string {
	return fmt.Sprintf("%+.0f points (95%% interval %+.0f to %+.0f)", 100*difference, 100*low, 100*high)
}

func (p *Printer) taskTable(u evidence.Uplift) {
	rows := [][]Span{{Faint.Of("task"), Faint.Of("with"), Faint.Of("without"), Faint.Of("opened"), Faint.Of("a failure with the skill")}}
	passed := func(t evidence.Tally) Span { return Plain.Of(fmt.Sprintf("%d/%d", t.Passed, t.Finished)) }
	for _, r := range u.Results {
		name := Shorten(r.Name, 30)
		if r.Unrelated {
			name += " (unrelated)"
		}
		rows = append(rows, []Span{Plain.Of(name), passed(r.With), passed(r.Without), Plain.Of(fmt.Sprint(r.Opened)), Faint.Of(Shorten(r.With.Failure, 60))})
	}
	if u.CostWith.Runs > 0 && u.CostWithout.Runs > 0 {
		mean := func(label string, show func(evidence.RunCost) string) []Span {
			return []Span{Faint.Of(label), Plain.Of(show(u.CostWith)), Plain.Of(show(u.CostWithout))}
		}
		rows = append(rows, nil,
			mean("tokens a run", func(c evidence.RunCost) string { return humanize.Comma(c.Tokens() / int64(c.Runs)) }),
			mean("cost a run", func(c evidence.RunCost) string { return dollars(c.Usage, c.Runs) }),
			mean("time a run", func(c evidence.RunCost) string { return fmt.Sprintf("%.1f s", c.Seconds/float64(c.Runs)) }),
		)
	}
	p.Table("  ", rows)
}
