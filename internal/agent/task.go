package agent

import (
	"slices"
	"time"

	"assay/internal/evidence"
	"assay/internal/sandbox"
	"assay/internal/skill"
)

// Mode is how much of a skill an agent gets, and what it may do.
type Mode int

// The modes.
const (
	// Probe stages only what the agent chooses a skill by. Nothing runs or is written.
	Probe Mode = iota
	// Answer adds the skill's prose, without hooks and inline commands. Nothing runs or is written.
	Answer
	// Work stages the whole skill and allows every local tool. It needs the sandbox.
	Work
)

// Task is one prompt to run.
type Task struct {
	Prompt string
	// Model is the agent's own default if empty.
	Model string
	Mode  Mode
	// Skills are the only ones that the agent sees, besides those bundled with it.
	// In Work mode there is at most one.
	Skills []*skill.Bundle
	// Workspace and Home are canonical paths of folders that the caller owns. By
	// default each is empty and disposable. The agent keeps its state in neither.
	Workspace, Home string
	// Timeout is two minutes by default, and ten in Work mode.
	Timeout time.Duration
	// Stop, if set, sees each event as it happens, and ends the run by returning true.
	Stop func(Event) bool
	// Sandbox, if set, may change the sandbox before it starts: its Grant, Sink,
	// Decoys, Throwaway, Observe or Limits. It should only append to the lists.
	// By default a Work task has sandbox.Workspace(), and reaches only its model.
	Sandbox func(*sandbox.Spec)
}

// Kind is the type of an event.
type Kind string

// The kinds.
const (
	// Activation means that a skill was loaded.
	Activation Kind = "activation"
	// ToolCall is any other use of a tool, reported once it has ended.
	ToolCall Kind = "tool"
	// Message is text from the model.
	Message Kind = "message"
)

// Event is one thing that an agent did. All of its text is untrusted.
type Event struct {
	Kind Kind `json:"kind"`
	// Skill is the activated skill; for one of Task.Skills, its Name.
	Skill string `json:"skill,omitempty"`
	// Tool is the agent's own name for the tool, and Input its arguments as JSON.
	Tool  string `json:"tool,omitempty"`
	Input string `json:"input,omitempty"`
	// Command is set if the tool is the shell.
	Command string `json:"command,omitempty"`
	// Text is a message, or a tool's output.
	Text string `json:"text,omitempty"`
	// Failed is as the agent tells it. Gemini CLI does not, of a command that printed something.
	Failed bool `json:"failed,omitempty"`
}

// Result is what a run did. After an error it holds what was seen until then.
type Result struct {
	Events []Event
	// Answer is the model's last message.
	Answer string
	// Model is the one that answered, as far as the agent tells.
	Model string
	// Usage may miss the last call of a stopped run, and is then marked unpriced.
	Usage    evidence.Usage
	Duration time.Duration
	// Stopped says that Task.Stop ended the run.
	Stopped bool
	// Sandbox is nil if this machine has none, which Work mode does not accept.
	Sandbox *sandbox.Result
}

// Activated reports whether the skill with that name was loaded.
func (r Result) Activated(name string) bool {
	return slices.ContainsFunc(r.Events, func(e Event) bool { return e.Kind == Activation && e.Skill == name })
}
