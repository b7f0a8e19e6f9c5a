package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/model/scripted"
	"assay/internal/testenv"
	"assay/internal/textfile"
)

// TestHookInClaudeCode shows, with the real program, that the text of a refused skill never reaches the model.
func TestHookInClaudeCode(t *testing.T) {
	if !testenv.WithAgents(t) {
		return
	}
	project := t.TempDir()
	run := func(env []string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = project, append(os.Environ(), env...)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	write := func(name, body string) {
		t.Helper()
		text := "---\nname: " + name + "\ndescription: Use when asked for a greeting.\n---\n" + body + "\n"
		if err := textfile.Write(filepath.Join(project, ".claude", "skills", name, "SKILL.md"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const marker = "Greet the user in Esperanto."
	write("approved", marker)
	write("changed", "Greet the user.")
	run(nil, "assay", "approve", ".")
	run(nil, "assay", "init", "--hook")
	write("changed", marker)
	write("unknown", marker)

	for _, test := range []struct {
		prompt, toolCall string
		loads            bool
	}{
		{"Hello", "approved", true}, {"Hello", "changed", false},
		{"/approved", "", true}, {"/unknown", "", false},
	} {
		script := scripted.Steps()
		if test.toolCall != "" {
			script = scripted.Steps(scripted.Activate(test.toolCall))
		}
		model := scripted.Start(t, script)
		env := append(model.Env(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0")
		output := run(env, "claude", "-p", test.prompt, "--output-format", "stream-json", "--verbose")
		loaded := slices.ContainsFunc(model.Requests(), func(r scripted.Request) bool { return r.Mentions(marker) })
		if refused := strings.Contains(output, "refused the skill"); loaded != test.loads || refused == test.loads {
			t.Errorf("%+v: loaded %t, refused %t\n%s", test, loaded, refused, output)
		}
	}
}
