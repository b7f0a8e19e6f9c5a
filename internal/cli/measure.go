package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/agent"
	"assay/internal/check"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/model"
	"assay/internal/report"
	"assay/internal/sandbox"
	"assay/internal/terminal"
	"assay/internal/textfile"
	"assay/internal/uplift"
)

func init() { register(newMeasureCommand) }

// measureRun is one invocation of assay measure.
type measureRun struct {
	uplift.Options
	tasks, draftModel          string
	reviewed, generate, dryRun bool
}

func newMeasureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "measure SKILL",
		GroupID: groupAuthor,
		Short:   "Measure whether a skill helps an agent solve tasks",
		Long: `Measure has an agent solve the tasks in assay-tasks.yaml with and without the
skill, each run in a fresh sandbox. Only the tasks' checks decide success.
Finished runs are kept, so the same command resumes after an interruption.`,
		Example: "  assay measure skills/pdf --dry-run\n  assay measure skills/pdf --repeat 3 --budget 5 --reviewed",
		Args:    cobra.ExactArgs(1),
	}
	var run measureRun
	flags := cmd.Flags()
	flags.StringVar(&run.tasks, "tasks", "", "the tasks `file` (default: assay-tasks.yaml in the skill, or else here)")
	flags.IntVar(&run.Repeat, "repeat", 3, "runs of each task, with the skill and again without")
	flags.BoolVar(&run.reviewed, "reviewed", false, "vouch that you have read these tasks; it is remembered until they change")
	flags.BoolVar(&run.generate, "generate", false, "have a model draft the tasks from the skill's description")
	flags.StringVar(&run.draftModel, "generate-model", "", "the `name` of the model that drafts (default: from assay.yaml)")
	flags.StringVar(&run.Agent, "agent", "", "one of "+strings.Join(agent.Names(), ", ")+" (default: from assay.yaml)")
	flags.StringSliceVar(&run.Models, "model", nil, "the `name` of a model to measure; repeat it for several (default: the agent's own)")
	flags.IntVar(&run.Concurrency, "concurrency", 0, "runs at a time (default: from assay.yaml)")
	flags.DurationVar(&run.Timeout, "timeout", 10*time.Minute, "the time after which a run has failed")
	flags.Float64Var(&run.Budget.Dollars, "budget", 0, "stop before spending more than these US `dollars`")
	flags.Int64Var(&run.Budget.Tokens, "max-tokens", 0, "stop before spending more than this many tokens")
	flags.IntVar(&run.Budget.Runs, "max-runs", 0, "stop after this many runs")
	flags.BoolVar(&run.Fresh, "fresh", false, "make every run again")
	flags.BoolVar(&run.dryRun, "dry-run", false, "show the number of runs, and make none")
	cmd.MarkFlagsMutuallyExclusive("generate", "reviewed")
	format := formatFlag(cmd)
	loadPolicy := policyFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, name := range []string{"repeat", "concurrency", "timeout", "budget", "max-tokens", "max-runs"} {
			// A budget of zero must not pass for no budget.
			if value := flags.Lookup(name).Value.String(); flags.Changed(name) && (value == "0" || value == "0s" || value[0] == '-' || value == "NaN") {
				return fmt.Errorf("--%s must be above zero", name)
			}
		}
		options, err := checkOptions()
		if err != nil {
			return err
		}
		if options.Policy, err = loadPolicy("."); err != nil {
			return err
		}
		run.Store = *options.Store
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		plan, err := run.plan(ctx, args[0])
		if err != nil {
			return err
		}
		if run.dryRun {
			return run.preview(cmd, plan, *format)
		}
		if err := run.start(plan); err != nil {
			return err
		}
		result, err := plan.Run(ctx)
		if err != nil {
			return err
		}
		if result.Stopped != "" {
			fmt.Fprintf(os.Stderr, "Stopped: %s.\n", result.Stopped)
		}
		fmt.Fprintf(os.Stderr, "Spent %s.\n", report.Spending(result.Spent))
		// The recommendation rests on all that is stored; the list shows this measurement.
		a := check.Bundle(run.Skill, options)
		a.Uplift = result.Uplifts
		if *format == "json" {
			err = writeJSON(cmd.OutOrStdout(), evidence.Report{Schema: evidence.Schema, Skills: []evidence.Assessment{a}, Pairs: []evidence.Pair{}})
		} else {
			p := report.NewPrinter(cmd.OutOrStdout())
			p.Measurement(a)
			err = p.Flush()
		}
		return cmp.Or(err, measureExit(ctx, a))
	}
	return cmd
}

func measureExit(ctx context.Context, a evidence.Assessment) error {
	if ctx.Err() != nil {
		return failure.Infrastructure("interrupted; the same command goes on from here")
	}
	for _, u := range a.Uplift {
		if uplift.TooManyLost(u.Runs) {
			return failure.Infrastructure("too many runs were lost: %s", u.Errors[0])
		}
	}
	if a.Recommendation == evidence.DoNotUse || slices.ContainsFunc(a.Uplift, func(u evidence.Uplift) bool { return u.Conclusion == evidence.Harms }) {
		return errSkillFailed
	}
	return nil
}

// plan reads the skill and its tasks, finds the agent, and lays out the runs.
func (r *measureRun) plan(ctx context.Context, target string) (_ *uplift.Plan, err error) {
	const maxRepeat, maxConcurrency = 100, 32
	if r.Repeat > maxRepeat || r.Concurrency > maxConcurrency {
		return nil, fmt.Errorf("--repeat is at most %d, and --concurrency at most %d", maxRepeat, maxConcurrency)
	}
	if r.Skill, err = loadSkill(target); err != nil {
		return nil, err
	}
	if r.Skill.Partial {
		return nil, fmt.Errorf("%s cannot be read in full, so no result could be tied to it; see assay check", target)
	}
	settings, err := config.Find(r.Skill.Dir)
	if err != nil {
		return nil, err
	}
	r.Agent, r.Concurrency = cmp.Or(r.Agent, settings.Agent), cmp.Or(r.Concurrency, settings.Concurrency)
	if len(r.Models) == 0 {
		r.Models = []string{""}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(r.Models)))) < len(r.Models) {
		return nil, errors.New("--model names a model twice")
	}
	if r.generate {
		if err := r.draft(ctx, cmp.Or(r.draftModel, settings.Model)); err != nil {
			return nil, err
		}
		// The draft may have landed in the skill's own folder.
		if r.Skill, err = loadSkill(target); err != nil {
			return nil, err
		}
	}
	r.Suite, err = uplift.Load(r.tasks, r.Skill)
	if errors.Is(err, uplift.ErrNoTasks) {
		err = fmt.Errorf("%w; write one, name one with --tasks, or draft one with --generate", err)
	}
	if err != nil {
		return nil, err
	}
	solver, err := agent.Find(ctx, r.Agent)
	if err != nil {
		return nil, err
	}
	r.AgentVersion = solver.Version
	r.Solve = uplift.AgentSolver(solver, r.Timeout, r.Suite.Private(r.Skill))
	return uplift.NewPlan(r.Options)
}

// draft writes generated tasks, unless an earlier run has. They go beside the
// user rather than into the skill, whose hash they would change.
func (r *measureRun) draft(ctx context.Context, modelName string) error {
	r.tasks = cmp.Or(r.tasks, agent.Folder(r.Skill)+"."+uplift.FileName)
	if _, err := os.Lstat(r.tasks); !errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "Using %s, which exists; delete it for a new draft.\n", terminal.Escape(r.tasks))
		return nil
	}
	if strings.TrimSpace(r.Skill.Document.Description) == "" {
		return fmt.Errorf("%s has no description to draft tasks from", r.Skill.Path)
	}
	client, err := model.New(modelName)
	if err != nil {
		return err
	}
	text, usage, err := uplift.Generate(ctx, client, r.Skill.Document.Description)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Drafted %s (%s).\n", terminal.Escape(r.tasks), report.Spending(usage))
	return textfile.Write(r.tasks, text, 0o644)
}

// describe says what is about to be run, and what would keep it from a conclusion.
func (r *measureRun) describe(p *report.Printer, plan *uplift.Plan) error {
	total, remaining := plan.Size()
	line := fmt.Sprintf("%s with %s: %s × %s × %s, with and without the skill", report.Count(total, "run"), r.Agent,
		report.Count(len(r.Suite.Tasks), "task"), report.Count(r.Repeat, "repetition"), report.Count(len(r.Models), "model"))
	if remaining < total {
		line += fmt.Sprintf("; %d finished earlier, %d to go", total-remaining, remaining)
	}
	p.Line("%s", line)
	if withheld := r.Suite.Withheld(); len(withheld) > 0 {
		p.Line("Only the checks see %s", report.Shorten(strings.Join(withheld, ", "), 200))
	}
	related := slices.DeleteFunc(slices.Clone(r.Suite.Tasks), func(t *uplift.Task) bool { return t.Unrelated })
	if len(related) < uplift.MinTasks || r.Repeat < uplift.MinRepeat {
		p.Line("%s A conclusion takes %d related tasks and %d repetitions.", report.Warn.Of(report.MarkWarn), uplift.MinTasks, uplift.MinRepeat)
	}
	if r.Suite.Copies > 0 {
		p.Line("%s Copies of other tasks: %d. The result speaks only of the tasks that differ.", report.Warn.Of(report.MarkWarn), r.Suite.Copies)
	}
	if r.reviewed && r.Suite.Generated {
		p.Line(`%s These tasks are generated. To make them yours, correct them and delete "generated: true".`, report.Warn.Of(report.MarkWarn))
	}
	return p.Flush()
}

func (r *measureRun) preview(cmd *cobra.Command, plan *uplift.Plan, format string) error {
	if format != "json" {
		return r.describe(report.NewPrinter(cmd.OutOrStdout()), plan)
	}
	total, remaining := plan.Size()
	return writeJSON(cmd.OutOrStdout(), struct {
		Schema    int      `json:"schema"`
		Runs      int      `json:"runs"`
		Remaining int      `json:"remaining"`
		Withheld  []string `json:"withheld,omitempty"`
	}{evidence.Schema, total, remaining, r.Suite.Withheld()})
}

// start announces the runs, and reports each as it ends.
func (r *measureRun) start(plan *uplift.Plan) error {
	if err := sandbox.Available(); err != nil {
		return err
	}
	if r.reviewed && !r.Suite.Generated {
		if err := r.Suite.Vouch(r.Store); err != nil {
			return err
		}
	}
	p := report.NewPrinter(os.Stderr)
	total, remaining := plan.Size()
	done := total - remaining
	plan.Progress = func(e uplift.Event) {
		arm, mark, detail := "without", report.Good.Of(report.MarkGood), ""
		if e.WithSkill {
			arm = "with"
		}
		if e.Lost != nil {
			mark, detail = report.Warn.Of(report.MarkWarn), "lost: "+e.Lost.Error()
		} else if !e.Outcome.Passed {
			mark, detail = report.Plain.Of(report.MarkBad), e.Outcome.Failure
		}
		done++
		p.Line("%3d/%d %s %s  %s", done, total, mark, strings.TrimSpace(e.Task+" "+arm+" "+e.Model), report.Faint.Of(report.Shorten(detail, 120)))
		_ = p.Flush() // progress is not worth stopping for
	}
	return r.describe(p, plan)
}
