package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/evidence"
	"assay/internal/model/scripted"
	"assay/internal/sandbox"
	"assay/internal/source"
	"assay/internal/testenv"
)

const boundedSkill = `---
name: bounded
description: Writes the report.
requested-permissions:
  filesystem: {write: ['${workspace}/report.txt']}
  process: {spawn: [cat]}
---
Write the report.
`

// TestRunAWholeAgent has each real CLI work under --workspace-only, with a scripted model.
func TestRunAWholeAgent(t *testing.T) {
	assay := testenv.Program(t, "assay")
	if !testenv.WithAgents(t) {
		return
	}
	testenv.Need(t, "the sandbox", sandbox.Available())
	for _, test := range []struct {
		command                   []string
		skills, settings, content string
	}{
		{[]string{"claude", "-p", "go", "--dangerously-skip-permissions"}, ".claude/skills", ".claude/settings.json", "{}"},
		{[]string{"codex", "exec", "--skip-git-repo-check", "-m", "m", "go"}, ".agents/skills", ".codex/config.toml",
			"model_provider = 'local'\n[model_providers.local]\nname = 'local'\nbase_url = 'SERVER/v1'\nenv_key = 'OPENAI_API_KEY'\n"},
		{[]string{"gemini", "-p", "go", "-m", "m", "--skip-trust", "--approval-mode", "yolo"}, ".agents/skills", ".gemini/settings.json",
			`{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`},
		{[]string{"opencode", "run", "--auto", "--title", "t", "-m", "local/m", "go"}, ".agents/skills", ".config/opencode/opencode.json",
			`{"provider": {"local": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "SERVER/v1", "apiKey": "{env:OPENAI_API_KEY}"}, "models": {"m": {}}}}}`},
	} {
		t.Run(test.command[0], func(t *testing.T) {
			home, workspace, log := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "audit.jsonl")
			skillFile := filepath.Join(test.skills, "bounded", "SKILL.md")
			server := scripted.Start(t, scripted.Steps(
				scripted.Shell(fmt.Sprintf("env; cat /proc/*/environ; echo x >before.txt; echo x >>%s; echo x >>~/%s; curl -s $ANTHROPIC_BASE_URL$OPENAI_BASE_URL$GOOGLE_GEMINI_BASE_URL", skillFile, test.settings)),
				scripted.Activate("bounded"),
				scripted.Shell("echo x >report.txt; echo x >after.txt"),
			))
			settings := strings.ReplaceAll(test.content, "SERVER", server.URL)
			for path, content := range map[string]string{filepath.Join(home, test.settings): settings, filepath.Join(workspace, skillFile): boundedSkill} {
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), assay, append([]string{"run", "--workspace-only", "--audit", log, "--"}, test.command...)...)
			cmd.Dir, cmd.Env = workspace, append(server.Env(), "HOME="+home, "PATH="+os.Getenv("PATH"))
			output, err := cmd.CombinedOutput()
			if t.Logf("%s", output); err != nil || !strings.Contains(string(output), "Done.") {
				t.Fatalf("the agent did not finish: %v", err)
			}

			for _, request := range server.Requests() {
				if request.Key != scripted.Key || request.Mentions(scripted.Key) {
					t.Errorf("a request had the key %q, or a command saw it", request.Key)
				}
			}
			for path, want := range map[string]string{
				filepath.Join(workspace, "before.txt"): "x\n", filepath.Join(workspace, "report.txt"): "x\n", filepath.Join(workspace, "after.txt"): "",
				filepath.Join(workspace, skillFile): boundedSkill, filepath.Join(home, test.settings): settings,
			} {
				if got, _ := os.ReadFile(path); string(got) != want {
					t.Errorf("%s holds %q, want %q", path, got, want)
				}
			}
			bundle, err := source.Folder(filepath.Join(workspace, skillFile))
			records, readErr := os.ReadFile(log)
			if err := errors.Join(err, readErr); err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(strings.Split(string(records), "\n"), func(line string) bool {
				var a evidence.Attempt
				return json.Unmarshal([]byte(line), &a) == nil && a.Object == "${workspace}/after.txt" && a.Outcome == evidence.Denied && a.Skill == bundle.Hash
			}) {
				t.Error("the log does not tie the denial to the skill's hash")
			}
		})
	}
}
