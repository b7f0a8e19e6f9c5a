package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/evidence"
)

// SkillTest prints one skill's activation tests or evals.
func (p *Printer) SkillTest(s evidence.SkillTest) {
	p.Line("%s %s  %s", testMark(s.Status), Strong.Of(s.Name), Faint.Of(s.Path))
	if s.Reason != "" && s.Status != evidence.TestError { // that one goes to standard error
		p.Wrap(Plain.Of("  "), Plain.Of(s.Reason))
	}
	for _, f := range s.Lint {
		p.Wrap(Plain.Of("    "), Plain.Of(fmt.Sprintf("%s:%d: %s (%s)", f.File, f.Line, f.Message, f.Rule)))
	}
	if len(s.Activation) > 0 {
		p.Blank()
		p.Table("  ", zoneTable(s.Activation))
	}
	for _, replay := range s.Activation {
		on := ""
		if len(s.Activation) > 1 {
			on = " on " + targetName(replay.Agent, "", replay.Model)
		}
		p.probeList(replay, on)
		p.drift(replay.Drift, on)
	}
	for _, eval := range s.Evals {
		p.evalCases(eval)
	}
	if s.Wrote != "" {
		p.Line("\n  Wrote %s", s.Wrote)
	}
	if len(s.Activation)+len(s.Evals)+len(s.Lint) > 0 {
		p.Blank()
	}
}

func testMark(status evidence.TestStatus) Span {
	switch status {
	case evidence.TestPassed:
		return Good.Of(MarkGood)
	case evidence.TestFailed:
		return Bad.Of(MarkBad)
	case evidence.TestSkipped:
		return Faint.Of(MarkNone)
	}
	return Warn.Of(MarkWarn)
}

func targetName(agent, version, model string) string {
	return strings.Join(strings.Fields(agent+" "+version+" "+model), " ")
}

func repeated(replay evidence.Replay) bool {
	return slices.ContainsFunc(replay.Probes, func(p evidence.ProbeSummary) bool { return p.Runs > 1 })
}

func rateText(rate evidence.Rate) string {
	return fmt.Sprintf("%.0f%% (%.0f–%.0f%%)", 100*rate.Value, 100*rate.Low, 100*rate.High)
}

// zoneTable has a row for each agent and model. A cell counts the runs that did as expected.
func zoneTable(replays []evidence.Replay) [][]Span {
	head := []Span{Faint.Of("agent"), Faint.Of("model")}
	for _, zone := range replays[0].Zones {
		head = append(head, Faint.Of(string(zone.Zone)))
	}
	rows := [][]Span{head}
	for _, replay := range replays {
		row := []Span{Plain.Of(replay.Agent + " " + replay.AgentVersion), Plain.Of(cmp.Or(replay.Model, replay.RequestedModel, "default"))}
		for _, zone := range replay.Zones {
			cell := Good.Of(fmt.Sprintf("%d/%d", zone.Right, zone.Runs))
			if repeated(replay) {
				cell.Text += " " + rateText(zone.Rate)
			}
			if zone.Runs == 0 {
				cell = Faint.Of("not run")
			} else if zone.Right < zone.Runs {
				cell.Style = Bad
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// probeList names the prompts that need a look, and with a library who took each.
func (p *Printer) probeList(replay evidence.Replay, on string) {
	section := func(title string, style Style, belongs func(evidence.ProbeSummary) bool) {
		for _, probe := range replay.Probes {
			if !belongs(probe) {
				continue
			}
			if title != "" {
				p.Line("\n  %s", style.Of(title+on))
				title = ""
			}
			p.Wrap(Faint.Of(fmt.Sprintf("    %-8s  ", probe.Zone)), Plain.Of(promptLine(probe.Prompt)))
			if detail := probeDetail(probe, len(replay.Library) > 0); detail != "" {
				p.Wrap(Plain.Of(strings.Repeat(" ", 14)), Faint.Of(detail))
			}
		}
	}
	steady := func(result evidence.ProbeResult) func(evidence.ProbeSummary) bool {
		return func(probe evidence.ProbeSummary) bool { return probe.Result == result && !probe.Flaky }
	}
	section("Missed activations", Bad, steady(evidence.ProbeMissed))
	section("False triggers", Bad, steady(evidence.ProbeFalseTrigger))
	section("Flaky", Bad, func(probe evidence.ProbeSummary) bool { return probe.Flaky })
	section("No result", Warn, steady(evidence.ProbeError))
	if len(replay.Library) > 0 {
		section("As expected", Good, steady(evidence.ProbePassed))
	} else {
		section("Low scores", Warn, func(probe evidence.ProbeSummary) bool {
			return probe.Result == evidence.ProbePassed && probe.Score > 0 && probe.Score <= 5
		})
	}
	p.scores(replay.Probes, on)
}

func promptLine(prompt string) string { return Shorten(strings.Join(strings.Fields(prompt), " "), 300) }

func probeDetail(probe evidence.ProbeSummary, library bool) string {
	var parts, takers []string
	if probe.Runs > 1 {
		parts = append(parts, fmt.Sprintf("activated in %d of %d runs, right %s", probe.Activated, probe.Runs, rateText(probe.Rate)))
	}
	for _, name := range slices.Sorted(maps.Keys(probe.Others)) {
		if probe.Runs > 1 {
			name = fmt.Sprintf("%s (%d)", name, probe.Others[name])
		}
		takers = append(takers, name)
	}
	if probe.Activated > 0 && (library || takers != nil) {
		takers = append(takers, "this skill")
	}
	if takers != nil || library && probe.Runs > 0 {
		parts = append(parts, "taken by "+cmp.Or(strings.Join(takers, ", "), "no skill"))
	}
	if probe.Score > 0 {
		parts = append(parts, fmt.Sprintf("scored %d/10: %s", probe.Score, promptLine(probe.ScoreReason)))
	}
	return strings.Join(parts, "; ")
}

func (p *Printer) scores(probes []evidence.ProbeSummary, on string) {
	sum, scored, unscored, cause := 0, 0, 0, ""
	for _, probe := range probes {
		if probe.Score > 0 {
			sum, scored = sum+probe.Score, scored+1
		} else if probe.ScoreReason != "" {
			unscored, cause = unscored+1, probe.ScoreReason
		}
	}
	if scored > 0 {
		p.Line("\n  Mean score%s: %.1f/10 over %s, in the judge's opinion", on, float64(sum)/float64(scored), Count(scored, "answer"))
	}
	if unscored > 0 {
		p.Blank()
		p.Wrap(Plain.Of("  "), Warn.Of(Count(unscored, "answer")+" could not be scored: "+cause))
	}
}

func (p *Printer) drift(d *evidence.Drift, on string) {
	if d == nil {
		return
	}
	since := fmt.Sprintf("%s since %s (%s)", on, d.Time.Local().Format("2006-01-02 15:04"), targetName("version", d.AgentVersion+",", d.Model))
	if len(d.Broken)+len(d.Fixed) == 0 {
		p.Line("\n  %s", Faint.Of("No change"+since))
		return
	}
	p.Line("\n  %s", Warn.Of("Drift"+since))
	for _, prompt := range d.Broken {
		p.Wrap(Bad.Of("    now fails   "), Plain.Of(promptLine(prompt)))
	}
	for _, prompt := range d.Fixed {
		p.Wrap(Good.Of("    now passes  "), Plain.Of(promptLine(prompt)))
	}
}

func (p *Printer) evalCases(eval evidence.Eval) {
	p.Line("\n  %s", Faint.Of(targetName(eval.Agent, eval.AgentVersion, eval.Model)))
	for _, c := range eval.Cases {
		p.Line("  %s %s", testMark(c.Status), promptLine(c.Name))
		for _, problem := range c.Problems {
			p.Wrap(Plain.Of("      "), Plain.Of(promptLine(problem)))
		}
		if c.Status == evidence.TestFailed && c.Answer != "" {
			p.Wrap(Faint.Of("      answer: "), Faint.Of(promptLine(c.Answer)))
		}
	}
}

// TestTotals prints the last line of a report: how many skills passed, and what it cost.
func (p *Printer) TestTotals(skills []evidence.SkillTest) {
	var used evidence.Usage
	counts := map[evidence.TestStatus]int{}
	for _, s := range skills {
		counts[s.Status]++
		for _, replay := range s.Activation {
			used.Add(replay.Usage)
		}
		for _, eval := range s.Evals {
			used.Add(eval.Usage)
		}
	}
	var parts []string
	for _, status := range []evidence.TestStatus{evidence.TestPassed, evidence.TestFailed, evidence.TestError, evidence.TestInvalid, evidence.TestSkipped} {
		word := strings.Replace(string(status), "error", "without a result", 1)
		if counts[status] > 0 {
			parts = append(parts, Count(counts[status], "skill")+" "+word)
		}
	}
	cost := ""
	if used.Tokens() > 0 {
		cost = humanize.Comma(used.Tokens()) + " tokens"
		if used.Cost > 0 {
			cost += fmt.Sprintf(", $%.4f", used.Cost)
		}
		if used.Unpriced {
			cost = "at least " + cost
		}
	}
	p.Line("%s  %s", Strong.Of(strings.Join(parts, ", ")), Faint.Of(cost))
}
