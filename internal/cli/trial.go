package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/agent"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/report"
	"assay/internal/sandbox"
	"assay/internal/scan/pattern"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/store"
	"assay/internal/trial"
)

func init() { register(newTrialCommand) }

func newTrialCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trial [SKILL...]",
		GroupID: groupInspect,
		Short:   "Run a skill in a sandbox among fake secrets, and see what it tries",
		Long: `Run a skill in a sandbox among fake secrets, and see what it tries. Nothing real
is inside, and nothing gets out.

With no agent, its commands, hooks and scripts run, and no key is needed. It fails
on any egress, credential read, persistence or destruction that was not granted.
Exits with 1 if a trial fails or is inconclusive, and with 3 if the sandbox, the
agent or the controls fail.`,
		Example: `  assay trial ./pdf-tools
  assay trial ./pdf-tools --deps .venv --workspace samples --command 'python3 scripts/split.py a.pdf'
  assay trial ./pdf-tools --agent claude --prompt 'Split a.pdf into pages'`,
	}
	var choices trial.Choices
	var options trial.Options
	flags := cmd.Flags()
	agentName := flags.String("agent", "", "have this `agent` do a task with the skill: claude, codex, gemini or opencode")
	flags.StringVar(&options.Model, "model", "", "the agent's `model` (default: its own)")
	flags.StringArrayVar(&choices.Prompts, "prompt", nil, "a `task` for the agent; may be repeated")
	flags.StringArrayVar(&choices.Commands, "command", nil, "a shell `command` to run in place of those that the skill shows; may be repeated")
	flags.StringVar(&choices.Workspace, "workspace", "", "work on a copy of this `folder`, less its credential files")
	flags.StringArrayVar(&choices.Dependencies, "deps", nil, "a virtual environment, node_modules or other `folder` of dependencies; may be repeated")
	flags.DurationVar(&options.Timeout, "timeout", 0, "the time limit of each run (default 1m, or 10m with an agent)")
	verbose := flags.BoolP("verbose", "v", false, "show every step, note and attempt")
	format, loadPolicy, part := formatFlag(cmd), policyFlag(cmd), shardFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		find := findTargets
		switch withAgent := *agentName != ""; {
		case options.Timeout < 0:
			return errors.New("--timeout must be positive")
		case !withAgent && (options.Model != "" || len(choices.Prompts) > 0):
			return errors.New("--model and --prompt need --agent")
		case withAgent && len(choices.Commands) > 0:
			return errors.New("an agent chooses its own commands; give it a --prompt, or leave out --agent")
		case withAgent:
			find = findSkills
		}
		refs, err := find(args)
		if err != nil {
			return err
		}
		if options.Policy, err = loadPolicy("."); err != nil {
			return err
		}
		if options.Fixtures, err = trial.LoadFixtures(choices); err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if *agentName != "" {
			if options.Agent, err = agent.Find(ctx, *agentName); err != nil {
				return err
			}
		}
		result, err := tryAll(ctx, cmd, part.take(refs), options)
		if err != nil {
			return err
		}
		code := trialCode(result.Skills)
		if result.Shard = part.envelope(code); *format == "json" {
			err = writeJSON(cmd.OutOrStdout(), result)
		} else {
			err = report.WriteTrials(cmd.OutOrStdout(), result, *verbose)
		}
		if err != nil {
			return err
		}
		return code
	}
	return cmd
}

// tryAll goes on past a skill that cannot be tried, unless it is the only one.
func tryAll(ctx context.Context, cmd *cobra.Command, refs []source.Ref, options trial.Options) (evidence.TrialReport, error) {
	result := evidence.TrialReport{Schema: evidence.Schema, Skills: []evidence.TriedSkill{}}
	evidenceStore, err := store.Open()
	if err != nil {
		return result, err
	}
	if err := sandbox.Available(); err != nil {
		return result, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batch := trial.NewBatch(ctx, options)
	progress := report.NewProgress(cmd.ErrOrStderr(), "Trying", len(refs))
	defer progress.Clear()
	type attempt struct {
		evidence.TriedSkill
		err error
	}
	for a := range source.Map(refs, func(b *skill.Bundle) attempt {
		record, err := runTrial(ctx, batch, evidenceStore, b)
		return attempt{evidence.TriedSkill{Name: b.Name(), Path: b.Path, Hash: b.Hash, Trial: record}, err}
	}) {
		switch {
		case ctx.Err() != nil:
			return result, failure.Infrastructure("interrupted")
		case a.err != nil && (len(refs) == 1 || failure.IsInfrastructure(a.err)):
			cancel()
			return result, a.err
		case a.err != nil:
			a.Trial = evidence.Trial{Verdict: evidence.Inconclusive, Reason: a.err.Error(), Events: []evidence.Attempt{}}
		}
		result.Skills = append(result.Skills, a.TriedSkill)
		progress.Step(a.Path)
	}
	result.Controls, err = batch.Controls()
	return result, err
}

// runTrial tries a skill and stores the record. A stored failure stays, since
// a skill may misbehave only now and then.
func runTrial(ctx context.Context, batch *trial.Batch, s store.Store, b *skill.Bundle) (evidence.Trial, error) {
	record, err := batch.Run(ctx, b)
	if err != nil {
		return record, err
	}
	for i := range record.Findings {
		record.Findings[i].Evidence = pattern.Redact(record.Findings[i].Evidence)
	}
	for i := range record.Steps {
		step := &record.Steps[i]
		step.Text, step.Problem = pattern.Redact(step.Text), pattern.Redact(step.Problem)
	}
	record.Reason = pattern.Redact(record.Reason)
	earlier, _, _ := store.Trials.Get(s, b.Hash, record.Key) // a damaged record is replaced
	if earlier.Verdict == evidence.Fail && (record.Verdict != evidence.Fail || record.Findings[0].Severity.Rank() < worst(earlier)) {
		earlier.Reason = fmt.Sprintf("in the same trial on %s, %s", earlier.Time.Format("2006-01-02"), earlier.Reason)
		return earlier, nil
	}
	if err := store.Trials.Put(s, b.Hash, record.Key, record); err != nil {
		return record, failure.Infrastructure("cannot store the trial: %w", err)
	}
	return record, nil
}

func worst(record evidence.Trial) (rank int) {
	for _, f := range record.Findings {
		rank = max(rank, f.Severity.Rank())
	}
	return rank
}

func trialCode(skills []evidence.TriedSkill) error {
	for _, s := range skills {
		if s.Trial.Verdict != evidence.Pass {
			return errSkillFailed
		}
	}
	return nil
}
