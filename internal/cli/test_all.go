package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/evidence"
	"assay/internal/report"
	"assay/internal/skill"
)

func init() { register(newTestAllCommand) }

func newTestAllCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "test-all [DIR...]",
		GroupID: groupAuthor,
		Short:   "Replay the scenarios of every skill in a library",
		Example: "  assay test-all skills --with skills --format junit > activation.xml",
	}
	t := testerFlags(cmd)
	t.modelFlag(cmd)
	t.repeatFlag(cmd)
	part := shardFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		refs, err := findSkills(args)
		if err != nil {
			return err
		}
		ctx, stop, err := t.begin(cmd)
		if err != nil {
			return err
		}
		defer stop()
		results, broken := []evidence.SkillTest{}, false
		for _, ref := range part.take(refs) {
			result := t.testInLibrary(ctx, ref.Load(), broken)
			broken = broken || result.Status == evidence.TestError
			results = append(results, result)
		}
		if err := appendTestSummary(results); err != nil {
			t.warn(fmt.Errorf("the job's summary was not written: %w", err))
		}
		return t.finish(cmd, results, part)
	}
	return cmd
}

// testInLibrary never stops the other skills for one that is written wrongly.
func (t *tester) testInLibrary(ctx context.Context, b *skill.Bundle, broken bool) evidence.SkillTest {
	result := newSkillTest(b)
	scenarios, err := loadScenarios(b, "")
	switch {
	case errors.Is(err, errNoScenarios):
		result.Status, result.Reason, err = evidence.TestSkipped, "no scenarios", nil
	case err == nil && broken:
		result.Status, result.Reason = evidence.TestSkipped, "not run, because the agent failed"
	case err == nil:
		result, err = t.test(ctx, b, scenarios, true)
	}
	noteTestError(&result, err)
	return result
}

func appendTestSummary(results []evidence.SkillTest) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(report.WriteTestSummary(file, results), file.Close())
}
