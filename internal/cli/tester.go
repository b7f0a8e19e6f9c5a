package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"assay/internal/activation"
	"assay/internal/agent"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/report"
	"assay/internal/skill"
)

const maxProbeRepeat = 100

// tester is the flags and state that test, test-all, analyze and eval share.
type tester struct {
	agents, models      []string
	with                string
	repeat, concurrency int
	timeout             time.Duration
	format              *string

	installed map[string]*agent.Agent
	library   []*skill.Bundle
	*linter
}

func newTester() *tester {
	return &tester{repeat: 1, installed: map[string]*agent.Agent{}, linter: &linter{warn: warnOnce()}}
}

func testerFlags(cmd *cobra.Command) *tester {
	t, flags := newTester(), cmd.Flags()
	flags.StringSliceVar(&t.agents, "agent", nil, "claude, codex, gemini or opencode, each as `NAME[:MODEL]`; repeat it to compare (default: the project's agent)")
	flags.StringVar(&t.with, "with", "", "also stage the other skills in this `folder`, and show which one took each prompt")
	flags.IntVar(&t.concurrency, "concurrency", 0, "how many prompts to run at once (default: the project's, or 3)")
	flags.DurationVar(&t.timeout, "timeout", 2*time.Minute, "the time limit of each prompt")
	t.format = formatFlag(cmd, "junit")
	return t
}

func (t *tester) modelFlag(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&t.models, "model", nil, "the agent's `model`; repeat it to compare (default: the project's, or the agent's own)")
}

func (t *tester) repeatFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&t.repeat, "repeat", 1, "run each prompt `N` times, for rates and flaky prompts")
}

// begin checks the flags. Its context ends on an interrupt, so that no agent is left running.
func (t *tester) begin(cmd *cobra.Command) (context.Context, context.CancelFunc, error) {
	switch {
	case t.repeat < 1 || t.repeat > maxProbeRepeat:
		return nil, nil, fmt.Errorf("--repeat must be from 1 to %d", maxProbeRepeat)
	case cmd.Flags().Changed("concurrency") && (t.concurrency < 1 || t.concurrency > 10):
		return nil, nil, errors.New("--concurrency must be from 1 to 10")
	case t.timeout <= 0:
		return nil, nil, errors.New("--timeout must be positive, such as 90s")
	}
	if t.with != "" {
		refs, err := findSkills([]string{t.with})
		if err != nil {
			return nil, nil, err
		}
		for _, ref := range refs {
			t.library = append(t.library, ref.Load())
		}
	}
	ctx, stop := interruptible(cmd.Context())
	return ctx, stop, nil
}

// runner finds the agents, so that a missing one is known before anything is spent.
func (t *tester) runner(ctx context.Context, b *skill.Bundle, settings config.Config) (activation.Runner, error) {
	runner := activation.Runner{Skill: b, Library: t.rivals(b), Repeat: t.repeat, Concurrency: cmp.Or(t.concurrency, settings.Concurrency), Timeout: t.timeout}
	chosen := t.agents
	if len(chosen) == 0 {
		chosen = []string{settings.Agent}
	}
	for _, choice := range chosen {
		name, own, _ := strings.Cut(choice, ":")
		if t.installed[name] == nil {
			found, err := agent.Find(ctx, name)
			if err != nil {
				return runner, err
			}
			t.installed[name] = found
		}
		for _, model := range t.modelsFor(t.installed[name], own, settings) {
			if target := (activation.Target{Agent: t.installed[name], Model: model}); !slices.Contains(runner.Targets, target) {
				runner.Targets = append(runner.Targets, target)
			}
		}
	}
	return runner, nil
}

func (t *tester) modelsFor(a *agent.Agent, own string, settings config.Config) []string {
	switch {
	case own != "":
		return []string{own}
	case len(t.models) > 0:
		return t.models
	case settings.ModelSet && a.Serves(settings.Model):
		return []string{strings.TrimPrefix(strings.TrimPrefix(settings.Model, "anthropic:"), "openai:")}
	}
	return []string{""}
}

// rivals are the library's skills that an agent could tell from b and from each other.
func (t *tester) rivals(b *skill.Bundle) (others []*skill.Bundle) {
	names, folders := map[string]bool{b.Name(): true}, map[string]bool{strings.ToLower(agent.Folder(b)): true}
	for _, other := range t.library {
		folder := strings.ToLower(agent.Folder(other))
		switch {
		case other.Hash == b.Hash:
		case names[other.Name()] || folders[folder]:
			t.warn(fmt.Errorf("leaving out %s, which shares its name with another skill", other.Path))
		default:
			names[other.Name()], folders[folder] = true, true
			others = append(others, other)
		}
	}
	return others
}

// showProgress keeps one status line on a terminal, and elsewhere prints a line
// for each run. The result ends the display.
func (t *tester) showProgress(runner *activation.Runner, prompts int) (end func()) {
	if err := agent.Unconfined(); err != nil {
		t.warn(fmt.Errorf("the agent runs outside the sandbox, with none of the skill's code: %w", err))
	}
	done, total := 0, prompts*runner.Repeat*len(runner.Targets)
	out, status := report.NewPrinter(os.Stderr), report.NewProgress(os.Stderr, "Ran", total)
	out.Line("Testing %s: %s", runner.Skill.Name(), report.Count(total, "run"))
	_ = out.Flush() // progress is not worth failing for
	runner.Progress = func(target activation.Target, label string, right bool) {
		label, mark := report.Shorten(strings.Join(strings.Fields(label), " "), 70), report.MarkGood
		if !right {
			mark = report.MarkBad
		}
		if done++; term.IsTerminal(int(os.Stderr.Fd())) {
			status.Step(mark + " " + label)
			return
		}
		out.Line("  %d/%d %s %s: %s", done, total, mark, target.Agent.Name, label)
		_ = out.Flush()
	}
	return status.Clear
}

func newSkillTest(b *skill.Bundle) evidence.SkillTest {
	return evidence.SkillTest{Name: b.Name(), Path: b.Path, Hash: b.Hash, Status: evidence.TestPassed}
}

// noteTestError records why a skill has no result.
func noteTestError(result *evidence.SkillTest, err error) {
	if err == nil {
		return
	}
	result.Status, result.Reason = evidence.TestInvalid, err.Error()
	if failure.IsInfrastructure(err) || errors.Is(err, context.Canceled) {
		result.Status = evidence.TestError
	}
}

// testExit ranks a broken agent above bad input, and both above a failed skill.
func testExit(results []evidence.SkillTest) error {
	var worst exitCode
	for _, result := range results {
		switch result.Status {
		case evidence.TestFailed:
			worst = max(worst, errSkillFailed)
		case evidence.TestInvalid:
			worst = max(worst, errUsage)
		case evidence.TestError:
			worst = max(worst, errInfrastructure)
		}
	}
	if worst == 0 {
		return nil
	}
	return worst
}

// finishOne reports a single skill. Bad input gets only its error.
func (t *tester) finishOne(cmd *cobra.Command, result evidence.SkillTest, err error) error {
	noteTestError(&result, err)
	if result.Status == evidence.TestInvalid {
		return err
	}
	return t.finish(cmd, []evidence.SkillTest{result}, &shard{})
}

// finish prints the report, and returns the exit code.
func (t *tester) finish(cmd *cobra.Command, results []evidence.SkillTest, part *shard) (err error) {
	exit := testExit(results)
	switch out := cmd.OutOrStdout(); *t.format {
	case "json":
		err = writeJSON(out, evidence.TestReport{Schema: evidence.Schema, Skills: results, Shard: part.envelope(exit)})
	case "junit":
		err = report.WriteTestJUnit(out, results)
	default:
		printer := report.NewPrinter(out)
		for _, result := range results {
			printer.SkillTest(result)
		}
		printer.TestTotals(results)
		err = printer.Flush()
	}
	for _, result := range results {
		if result.Status == evidence.TestError {
			printError(errors.New(result.Reason))
		}
	}
	return cmp.Or(err, exit)
}
