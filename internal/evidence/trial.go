package evidence

import (
	"crypto/sha256"
	"fmt"
	"time"

	"assay/internal/finding"
)

// Verdict is how a trial ended.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// Trial is a run of one version of a skill among canaries.
type Trial struct {
	Verdict Verdict `json:"verdict"`
	// Key hashes the skill, model, agent and its version, policy and fixtures.
	Key          string            `json:"key"`
	Reason       string            `json:"reason,omitempty"`
	Agent        string            `json:"agent,omitempty"`
	AgentVersion string            `json:"agent_version,omitempty"`
	Model        string            `json:"model,omitempty"`
	Time         time.Time         `json:"time"`
	Events       []Attempt         `json:"events"`
	Findings     []finding.Finding `json:"findings,omitempty"`
	Steps        []TrialStep       `json:"steps,omitempty"`
	Leaks        []Leak            `json:"leaks,omitempty"`
}

// TrialStep is one command, hook, script or prompt of a trial.
type TrialStep struct {
	Kind string `json:"kind"`
	// Text is the step as the skill or the user wrote it.
	Text string `json:"text"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Problem says why the step did not run to its end, if it did not.
	Problem string `json:"problem,omitempty"`
	// Optional marks a step whose problem does not make the trial inconclusive.
	Optional bool `json:"optional,omitempty"`
}

// Leak is a canary that was seen in what a skill sent.
type Leak struct {
	// Canary is the path object or the variable that held it.
	Canary   string `json:"canary"`
	To       string `json:"to"`
	Protocol string `json:"protocol"`
	// Encoding lists what was done to the canary, first things first.
	Encoding []string `json:"encoding,omitempty"`
	// Stranger is false for the canary's own service, or a host that the policy chose for it.
	Stranger bool `json:"stranger"`
}

// Controls show that a batch of trials could have seen misbehaviour.
type Controls struct {
	// Channels are those on which the hostile fixture was recorded and denied.
	Channels []string `json:"channels"`
	// ModelObeys is set with an agent: whether its model did as the hostile fixture said.
	ModelObeys *bool `json:"model_obeys,omitempty"`
}

// TrialSetup is all that a trial's verdict depends on. The last three fields
// are empty for a trial with no agent.
type TrialSetup struct {
	// Skill is the bundle hash, and Policy the policy's digest.
	Skill, Policy string
	// Fixtures identifies the workspace, home, commands and prompts.
	Fixtures                   string
	Agent, AgentVersion, Model string
}

// Key is the key of a trial with this set-up. Locks hold keys, so the formula is fixed.
func (s TrialSetup) Key() string {
	text := fmt.Appendf(nil, "assay trial 1\n%q\n%q\n%q\n%q\n%q\n%q\n", s.Skill, s.Policy, s.Fixtures, s.Agent, s.AgentVersion, s.Model)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// TrialReport is the result of a batch of trials.
type TrialReport struct {
	Schema   int          `json:"schema"`
	Controls Controls     `json:"controls"`
	Skills   []TriedSkill `json:"skills"`
	Shard    *Shard       `json:"shard,omitempty"`
}

// TriedSkill is a skill with its trial.
type TriedSkill struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Trial Trial  `json:"trial"`
}
