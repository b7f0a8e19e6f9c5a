package evidence

import (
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
}
