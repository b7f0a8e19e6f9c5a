package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/activation"
	"assay/internal/evidence"
	"assay/internal/model"
	"assay/internal/skill"
)

func init() { register(newEvalCommand) }

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval SKILL",
		GroupID: groupAuthor,
		Short:   "Check what an agent answers once it has picked a skill",
		Long: "Check what an agent answers once it has picked a skill, against assay-evals.yaml or\n" +
			"tripwire-evals.yaml. The agent reads the skill's prose, but runs and writes nothing.",
		Args: cobra.ExactArgs(1),
	}
	t := testerFlags(cmd)
	t.modelFlag(cmd)
	file := cmd.Flags().String("evals", "", "run this `file` instead of the skill's own")
	judge := cmd.Flags().String("judge-model", "", "the `model` that judges rubrics (default: the project's judge_model)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := loadSkill(args[0])
		if err != nil {
			return err
		}
		name, data, err := readCaseFile(b, *file, activation.EvalFiles)
		if err != nil {
			return err
		}
		if name == "" {
			return fmt.Errorf("%s has no evals; write %s, or give --evals", b.Path, activation.EvalFiles[0])
		}
		cases, err := activation.ParseEvals(name, data)
		if err != nil {
			return err
		}
		ctx, stop, err := t.begin(cmd)
		if err != nil {
			return err
		}
		defer stop()
		result, err := t.evaluate(ctx, b, cases, *judge)
		return t.finishOne(cmd, result, err)
	}
	return cmd
}

func (t *tester) evaluate(ctx context.Context, b *skill.Bundle, cases []activation.Case, judge string) (evidence.SkillTest, error) {
	result := newSkillTest(b)
	settings, err := t.configs.Find(b.Dir)
	if err != nil {
		return result, err
	}
	runner, err := t.runner(ctx, b, settings)
	if err != nil {
		return result, err
	}
	if slices.ContainsFunc(cases, func(c activation.Case) bool { return c.Rubric != "" }) {
		if runner.Judge, err = model.New(cmp.Or(judge, settings.JudgeModel)); err != nil {
			return result, fmt.Errorf("the rubrics cannot be judged: %w", err)
		}
	}
	end := t.showProgress(&runner, len(cases))
	result.Evals, err = runner.Evaluate(ctx, cases)
	end()
	for _, eval := range result.Evals {
		if slices.ContainsFunc(eval.Cases, func(c evidence.EvalCase) bool { return c.Status != evidence.TestPassed }) {
			result.Status = evidence.TestFailed
		}
	}
	return result, err
}
