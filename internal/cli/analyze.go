package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/activation"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/model"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/textfile"
)

func init() { register(newAnalyzeCommand) }

func newAnalyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "analyze SKILL",
		GroupID: groupAuthor,
		Short:   "Have a model write a skill's scenarios, run them, and save them",
		Long: "Have a model write a skill's scenarios, run them, and save them beside SKILL.md.\n\n" +
			"Scenarios that you wrote or edited are kept. The models are reached with ANTHROPIC_API_KEY,\n" +
			"or with OPENAI_BASE_URL and OPENAI_API_KEY for any compatible endpoint.",
		Args: cobra.ExactArgs(1),
	}
	t := testerFlags(cmd)
	writer := cmd.Flags().String("model", "", "the `model` that writes the prompts (default: the project's model)")
	judge := cmd.Flags().String("judge-model", "", "the `model` that scores the answers (default: the project's judge_model)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := loadSkill(args[0])
		if err != nil {
			return err
		}
		if b.Dir == "" {
			return fmt.Errorf("analyze writes into the skill's folder, so unpack or clone %s first", args[0])
		}
		ctx, stop, err := t.begin(cmd)
		if err != nil {
			return err
		}
		defer stop()
		result, err := t.analyze(ctx, b, *writer, *judge)
		return t.finishOne(cmd, result, err)
	}
	return cmd
}

func (t *tester) analyze(ctx context.Context, b *skill.Bundle, writerName, judgeName string) (evidence.SkillTest, error) {
	result := newSkillTest(b)
	settings, err := t.lint(&result, b)
	if err != nil || len(result.Lint) > 0 {
		return result, err
	}
	name, data, err := readCaseFile(b, "", activation.ScenarioFiles)
	if err != nil {
		return result, err
	}
	name = cmp.Or(name, filepath.Join(b.Path, activation.ScenarioFiles[0]))
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return result, fmt.Errorf("%s is not a regular file, so analyze will not write to it", name)
	}
	existing, err := activation.ParseScenarios(name, data)
	if err != nil {
		return result, err
	}
	if settings.ProbeCount == (config.ProbeCount{}) {
		return result, fmt.Errorf("%s: every number in probe_count is 0, so there is nothing to write", settings.File)
	}
	runner, err := t.runner(ctx, b, settings)
	if err != nil {
		return result, err
	}
	writerName = cmp.Or(writerName, settings.Model)
	writer, err := model.New(writerName)
	if err != nil {
		return result, err
	}
	if runner.Judge, err = model.New(cmp.Or(judgeName, settings.JudgeModel)); err != nil {
		if judgeName != "" || settings.JudgeModel != config.Default().JudgeModel {
			return result, err
		}
		runner.Judge = writer // whoever has only a local model need not name it twice
	}
	for _, target := range runner.Targets {
		if err := target.Agent.CanAnswer(); err != nil {
			t.warn(fmt.Errorf("answers will not be scored: %w", err))
		}
	}

	fmt.Fprintln(os.Stderr, "Writing prompts")
	kept := activation.Written(existing)
	generated, used, err := activation.Generate(ctx, writer, b, settings.ProbeCount, kept)
	if err != nil {
		return result, err
	}
	end := t.showProgress(&runner, len(kept)+len(generated))
	records, err := runner.Replay(ctx, append(kept, generated...))
	end()
	records[0].Usage.Add(used)
	if err == nil {
		err = saveScenarios(name, b.Name(), generated)
	}
	unchanged := false
	if err == nil {
		result.Wrote = name
		result.Hash, unchanged = hashAfterAnalysis(b, filepath.Base(name))
	}
	t.addReplays(&result, records, unchanged)
	return result, err
}

// saveScenarios reads the file again, since a person may have edited it during the run.
func saveScenarios(name, skillName string, generated []activation.Scenario) error {
	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data, err = activation.ReplaceGenerated(name, data, skillName, generated, time.Now()); err != nil {
		return err
	}
	return textfile.Write(name, data, 0o644)
}

// hashAfterAnalysis returns the bundle's new hash, and whether the scenarios
// file is all that changed, so that the result holds for it.
func hashAfterAnalysis(before *skill.Bundle, scenarios string) (string, bool) {
	after, err := source.Folder(before.Dir)
	if err != nil {
		return before.Hash, false
	}
	for _, f := range after.Files {
		if old := before.File(f.Path); f.Path != scenarios && (old == nil || old.Digest != f.Digest) {
			return before.Hash, false
		}
	}
	return after.Hash, true
}
