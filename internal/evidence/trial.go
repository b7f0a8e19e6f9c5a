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
