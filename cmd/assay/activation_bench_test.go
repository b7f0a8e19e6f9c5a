package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/model/scripted"
	"assay/internal/testenv"
)

// bareAgent is how a person would run a CLI by hand, in a home that it has used before.
type bareAgent struct {
	name, model, skills string
	args                []string
	// settings is a file in the home, in whose text URL stands for the server.
	settings, text string
}

var bareAgents = []bareAgent{
	{"claude", "claude-sonnet-4-6", ".claude/skills", []string{"--output-format", "stream-json", "--verbose", "--permission-mode", "plan", "-p"},
		".claude/settings.json", `{"env":{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC":"1"}}`},
	{"codex", "gpt-5", ".agents/skills", []string{"exec", "--json", "--skip-git-repo-check", "--sandbox", "read-only"},
		".codex/config.toml", `model_provider = "s"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.s = {name = "s", base_url = "URL/v1", env_key = "OPENAI_API_KEY"}`},
	{"gemini", "gemini-2.5-pro", ".agents/skills", []string{"-o", "stream-json", "--skip-trust", "--approval-mode", "yolo", "-p"},
		".gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}`},
	{"opencode", "anthropic/claude-sonnet-4-6", ".agents/skills", []string{"run", "--format", "json", "--title", "t"},
		".config/opencode/opencode.json", `{"autoupdate":false,"provider":{"anthropic":{"options":{"baseURL":"URL/v1"}}}}`},
}

// BenchmarkReplay times 24 scenarios, three at once, with "assay test" and with
// the bare CLI in turn. The model answers at once, which is the worst case for
// the ratio. Where all prompts are quiet, stopping early gains Assay nothing.
func BenchmarkReplay(b *testing.B) {
	if !testenv.WithAgents(b) {
		return
	}
	for _, agent := range bareAgents {
		for _, activating := range []int{16, 0} {
			b.Run(fmt.Sprintf("%s-%d-activating", agent.name, activating), func(b *testing.B) { agent.compare(b, activating) })
		}
	}
}

func (a bareAgent) compare(b *testing.B, activating int) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dir, home, server := b.TempDir(), b.TempDir(), scripted.Start(b, zebraModel())
	run := func(program string, args ...string) error {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, append(server.Env(), "HOME="+home, "PATH="+os.Getenv("PATH"), "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true")
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", program, err, output)
		}
		return nil
	}
	bare := func(prompt string) error { return run(a.name, append(a.args, prompt, "--model", a.model)...) }

	prompts, scenarios := make([]string, 24), "scenarios:\n"
	for i := range prompts {
		zone := "negative"
		if prompts[i] = fmt.Sprint("Bake cake ", i); i < activating {
			prompts[i], zone = fmt.Sprint("Count ZEBRA ", i), "core"
		}
		scenarios += fmt.Sprintf("- {prompt: %s, zone: %s}\n", prompts[i], zone)
	}
	check(writeAnimalSkills(dir))
	check(os.WriteFile(filepath.Join(dir, "scenarios.yaml"), []byte(scenarios), 0o644))
	check(os.CopyFS(filepath.Join(dir, a.skills, "zebra"), os.DirFS(filepath.Join(dir, "skills", "zebra"))))
	check(os.MkdirAll(filepath.Dir(filepath.Join(home, a.settings)), 0o755))
	check(os.WriteFile(filepath.Join(home, a.settings), []byte(strings.ReplaceAll(a.text, "URL", server.URL)), 0o644))
	check(bare("Warm up"))

	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		check(run("assay", "test", "skills/zebra", "--scenarios", "scenarios.yaml", "--agent", a.name+":"+a.model))
		ours, start = ours+time.Since(start), time.Now()
		var group errgroup.Group
		group.SetLimit(3)
		for _, prompt := range prompts {
			group.Go(func() error { return bare(prompt) })
		}
		check(group.Wait())
		theirs += time.Since(start)
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "assay-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "bare-s")
	b.ReportMetric(100*(ours.Seconds()/theirs.Seconds()-1), "overhead-%")
}
