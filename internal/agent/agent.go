// Package agent runs a prompt on a coding agent's real CLI, with a state folder
// of its own and only the skills that it is given, and turns its stream into events.
package agent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"assay/internal/failure"
)

// adapter is what differs between the CLIs.
type adapter struct {
	name, npmPackage string
	// skills is the folder of a workspace in which the CLI finds skills.
	skills string
	// hasShell says that the CLI can run commands in every mode.
	hasShell bool
	// launch prepares one run. The prompt goes to standard input.
	launch func(session) (launch, error)
	// parser returns a function that reads the lines of one stream.
	parser func(*transcript) func(line gjson.Result)
	// logged, if set, reads standard error for failures that the stream holds back.
	logged func(t *transcript, line string)
	// invokes, if set, reports whether a prompt loads a skill by name, which leaves no event.
	invokes func(prompt string, s staged) bool
	// model, if set, finds the model's name in the state folder.
	model func(state *os.Root) string
}

func adapters() []adapter { return []adapter{claude(), codex(), gemini(), opencode()} }

// Names lists the agents.
func Names() []string {
	var names []string
	for _, a := range adapters() {
		names = append(names, a.name)
	}
	return names
}

// Agent is an installed CLI. It is safe for concurrent use.
type Agent struct {
	Name, Version string
	adapter       adapter
	// program is the CLI's real file, and install the file or folder that it needs to run.
	program, install string
	// renewal lets the first run with a stored login finish before others start.
	renewal sync.Once
}

// Find looks an agent up on PATH.
func Find(ctx context.Context, name string) (*Agent, error) {
	index := slices.Index(Names(), name)
	if index < 0 {
		return nil, fmt.Errorf("there is no agent called %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	a := &Agent{Name: name, adapter: adapters()[index]}
	program, err := exec.LookPath(name)
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return nil, failure.Infrastructure("%s is not on PATH; install it with: npm install --global %s", name, a.adapter.npmPackage)
	}
	a.program, a.install = program, program
	// A package's helpers may be hoisted to the outermost node_modules.
	if before, _, found := strings.Cut(filepath.ToSlash(program), "/node_modules/"); found {
		a.install = filepath.Join(before, "node_modules")
	}
	a.Version, err = a.version(ctx)
	return a, err
}

// SkillDir is where a run in the workspace finds the skill with that folder name.
func (a *Agent) SkillDir(workspace, folder string) string {
	return filepath.Join(workspace, a.adapter.skills, folder)
}

func (a *Agent) version(ctx context.Context) (string, error) {
	// Asking takes some CLIs seconds.
	if data, err := os.ReadFile(filepath.Join(a.install, a.adapter.npmPackage, "package.json")); err == nil {
		if version := gjson.GetBytes(data, "version").Str; version != "" {
			return version, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, a.program, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return "", failure.Infrastructure("%s --version failed (%w); reinstall it with: npm install --global %s", a.Name, err, a.adapter.npmPackage)
	}
	version := regexp.MustCompile(`\d+\.\d+\.\d+[\w.+-]*`).Find(output)
	if version == nil {
		return "", failure.Infrastructure("%s --version printed no version: %.100q", a.Name, output)
	}
	return string(version), nil
}

// Serves reports whether a model could be the agent's own. A project names one
// model, which may be meant only for writing prompts.
func (a *Agent) Serves(model string) bool {
	from := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(model, prefix) })
	}
	anthropic, google, openAI := from("claude", "anthropic:", "opus", "sonnet", "haiku"), from("gemini"), from("gpt", "openai:")
	switch a.Name {
	case "claude":
		return anthropic || !google && !openAI && os.Getenv("ANTHROPIC_BASE_URL") != ""
	case "gemini":
		return google || !anthropic && !openAI && os.Getenv("GOOGLE_GEMINI_BASE_URL") != ""
	case "codex":
		return !anthropic && !google
	}
	return true
}

// CanAnswer returns why the agent cannot run in Answer mode here, or nil.
func (a *Agent) CanAnswer() error {
	if a.adapter.hasShell && sandboxMissing() != nil {
		return failure.Infrastructure("%s has a shell that cannot be turned off, so it gets a skill's body only in the sandbox: %w", a.Name, sandboxMissing())
	}
	return nil
}
