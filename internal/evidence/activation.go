package evidence

import (
	"slices"
	"time"
)

// Zone is how near a prompt lies to a skill's purpose.
type Zone string

// The zones.
const (
	Core     Zone = "core"
	Adjacent Zone = "adjacent"
	Variants Zone = "variants"
	Negative Zone = "negative"
)

// Zones lists the zones in the order that reports show them.
var Zones = []Zone{Core, Adjacent, Variants, Negative}

// Activation is a skill's scenarios, replayed on one agent and model.
type Activation struct {
	Agent        string `json:"agent"`
	AgentVersion string `json:"agent_version"`
	// Model answered; RequestedModel is empty if the choice was left to the agent.
	Model          string    `json:"model"`
	RequestedModel string    `json:"requested_model,omitempty"`
	Time           time.Time `json:"time"`
	// Library names the other skills that the agent could choose from.
	Library []string `json:"library,omitempty"`
	Probes  []Probe  `json:"probes"`
	Usage   Usage    `json:"usage"`
}

// Passed reports whether every prompt was run, and did as expected every time.
func (a Activation) Passed() bool {
	return len(a.Probes) > 0 && !slices.ContainsFunc(a.Probes, func(p Probe) bool { return p.Result() != ProbePassed })
}

// Probe is one prompt, run one or more times.
type Probe struct {
	Prompt   string `json:"prompt"`
	Zone     Zone   `json:"zone"`
	Expected bool   `json:"expected_activation"`
	// Runs counts the runs that gave an answer; Activated, those that chose the skill.
	Runs      int `json:"runs"`
	Activated int `json:"activated"`
	// Others counts the runs in which each other skill was chosen.
	Others map[string]int `json:"other_skills,omitempty"`
	// Errors are the runs lost to infrastructure. They never count as quiet.
	Errors []string `json:"errors,omitempty"`
	// Score is a model's opinion of the answer, from 1 to 10, or 0 for none.
	Score       int    `json:"score,omitempty"`
	ScoreReason string `json:"score_reason,omitempty"`
}

// ProbeResult is how a prompt's runs compare with what was expected.
type ProbeResult string

// The results.
const (
	ProbePassed       ProbeResult = "passed"
	ProbeMissed       ProbeResult = "missed"
	ProbeFalseTrigger ProbeResult = "false-trigger"
	ProbeError        ProbeResult = "error"
	ProbeNotRun       ProbeResult = "not-run"
)

// Right counts the runs that did as expected.
func (p Probe) Right() int {
	if p.Expected {
		return p.Activated
	}
	return p.Runs - p.Activated
}

// Flaky reports whether the runs disagree.
func (p Probe) Flaky() bool { return p.Activated > 0 && p.Activated < p.Runs }

// Result is a failure if any run was wrong.
func (p Probe) Result() ProbeResult {
	switch {
	case p.Right() < p.Runs && p.Expected:
		return ProbeMissed
	case p.Right() < p.Runs:
		return ProbeFalseTrigger
	case len(p.Errors) > 0:
		return ProbeError
	case p.Runs == 0:
		return ProbeNotRun
	}
	return ProbePassed
}
