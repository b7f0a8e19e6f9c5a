package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/activation"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/store"
)

func init() { register(newTestCommand) }

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "test SKILL",
		GroupID: groupAuthor,
		Short:   "Test that an agent picks a skill on the right prompts, and only on those",
		Long: "Test that an agent picks a skill on the right prompts, and only on those.\n\n" +
			"It replays the skill's assay-scenarios.yaml or tripwire-scenarios.yaml, or one prompt,\n" +
			"with your agent's own login. None of the skill's code runs.",
		Example: "  assay test skills/pdf --prompt 'Merge these two PDFs' --expect activate\n" +
			"  assay test skills/pdf --agent claude --agent codex --repeat 5",
		Args: cobra.ExactArgs(1),
	}
	t := testerFlags(cmd)
	t.modelFlag(cmd)
	t.repeatFlag(cmd)
	file := cmd.Flags().String("scenarios", "", "replay this `file` instead of the skill's own")
	prompt := cmd.Flags().String("prompt", "", "run this one prompt")
	expect := cmd.Flags().String("expect", "", "what --prompt should do: `activate|quiet`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scenarios, err := promptScenario(cmd, *prompt, *expect)
		if err != nil {
			return err
		}
		b, err := loadSkill(args[0])
		if err != nil {
			return err
		}
		// One prompt is no record of how a skill activates.
		keep := scenarios == nil
		if keep {
			if scenarios, err = loadScenarios(b, *file); err != nil {
				return err
			}
		}
		ctx, stop, err := t.begin(cmd)
		if err != nil {
			return err
		}
		defer stop()
		result, err := t.test(ctx, b, scenarios, keep)
		return t.finishOne(cmd, result, err)
	}
	return cmd
}

// promptScenario returns the scenario that the flags give, if they give one.
func promptScenario(cmd *cobra.Command, prompt, expect string) ([]activation.Scenario, error) {
	given := cmd.Flags().Changed
	switch {
	case !given("prompt") && !given("expect"):
		return nil, nil
	case given("scenarios"):
		return nil, errors.New("give either --scenarios, or --prompt and --expect")
	case strings.TrimSpace(prompt) == "":
		return nil, errors.New("--expect needs a --prompt that is not blank")
	case expect == "activate":
		return []activation.Scenario{{Prompt: prompt, Zone: evidence.Core, Expected: true}}, nil
	case expect == "quiet":
		return []activation.Scenario{{Prompt: prompt, Zone: evidence.Negative}}, nil
	}
	return nil, errors.New("--prompt needs --expect activate or --expect quiet")
}

var errNoScenarios = errors.New("no scenarios")

func loadScenarios(b *skill.Bundle, file string) ([]activation.Scenario, error) {
	name, data, err := readCaseFile(b, file, activation.ScenarioFiles)
	if err != nil {
		return nil, err
	}
	scenarios, err := activation.ParseScenarios(name, data)
	switch {
	case err != nil || len(scenarios) > 0:
		return scenarios, err
	case name != "":
		return nil, fmt.Errorf("%s lists no scenarios", name)
	}
	return nil, fmt.Errorf("%s has %w; write %s, have \"assay analyze\" write it, or give --prompt and --expect", b.Path, errNoScenarios, activation.ScenarioFiles[0])
}

// readCaseFile reads the given file, or else the first of the skill's own. The
// name is empty if there is none.
func readCaseFile(b *skill.Bundle, given string, names []string) (name string, data []byte, err error) {
	if given != "" {
		file, err := os.Open(given)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, activation.MaxFileBytes+1))
		return given, data, err
	}
	for _, name := range names {
		for _, unread := range b.Unread {
			if strings.EqualFold(unread.File, name) {
				return "", nil, fmt.Errorf("%s cannot be read: %s", filepath.Join(b.Path, unread.File), unread.Reason)
			}
		}
		if i := slices.IndexFunc(b.Files, func(f skill.File) bool { return strings.EqualFold(f.Path, name) }); i >= 0 {
			return filepath.Join(b.Path, b.Files[i].Path), b.Files[i].Data, nil
		}
	}
	return "", nil, nil
}

// lint fails the result if the skill has lint errors, with which an agent may not even list it.
func (t *tester) lint(result *evidence.SkillTest, b *skill.Bundle) (config.Config, error) {
	outcome := t.linter.lint(b)
	if outcome.err != nil {
		return config.Config{}, outcome.err
	}
	result.Lint = slices.DeleteFunc(outcome.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
	if len(result.Lint) > 0 {
		result.Status, result.Reason = evidence.TestFailed, "not run, because of lint errors"
	}
	return t.configs.Find(b.Dir)
}

// test lints a skill and replays its scenarios. With keep, a finished replay is stored.
func (t *tester) test(ctx context.Context, b *skill.Bundle, scenarios []activation.Scenario, keep bool) (evidence.SkillTest, error) {
	result := newSkillTest(b)
	settings, err := t.lint(&result, b)
	if err != nil || len(result.Lint) > 0 {
		return result, err
	}
	runner, err := t.runner(ctx, b, settings)
	if err != nil {
		return result, err
	}
	end := t.showProgress(&runner, len(scenarios))
	records, err := runner.Replay(ctx, scenarios)
	end()
	t.addReplays(&result, records, keep && err == nil)
	return result, err
}

// addReplays sums the records up. With keep, they are compared with the stored ones, and then stored.
func (t *tester) addReplays(result *evidence.SkillTest, records []evidence.Activation, keep bool) {
	var history []evidence.Activation
	if keep {
		evidenceStore, err := store.Open()
		if err == nil {
			history, err = store.Activations.All(evidenceStore, result.Hash)
		}
		for i := 0; err == nil && i < len(records); i++ {
			err = activation.Save(evidenceStore, result.Hash, records[i])
		}
		if err != nil {
			t.warn(fmt.Errorf("the result was not stored: %w", err))
		}
	}
	for _, record := range records {
		result.Activation = append(result.Activation, activation.Summarise(record, history))
		if !record.Passed() {
			result.Status = evidence.TestFailed
		}
	}
}

// testSkill replays and stores a skill's own scenarios, and prints only progress.
// An empty agentName means the project's agent.
func testSkill(ctx context.Context, b *skill.Bundle, agentName string) (evidence.Activation, error) {
	scenarios, err := loadScenarios(b, "")
	if err != nil {
		return evidence.Activation{}, err
	}
	t := newTester()
	t.agents = strings.Fields(agentName)
	result, err := t.test(ctx, b, scenarios, true)
	if err != nil {
		return evidence.Activation{}, err
	}
	if len(result.Lint) > 0 {
		return evidence.Activation{}, fmt.Errorf("%s has lint errors; see \"assay lint\"", b.Path)
	}
	return result.Activation[0].Activation, nil
}
