package evidence

import "assay/internal/effect"

// Outcome is what the sandbox did with an attempt.
type Outcome string

// The outcomes.
const (
	Allowed Outcome = "allowed"
	Denied  Outcome = "denied"
)

// Attempt is an effect that a command tried to have.
type Attempt struct {
	effect.Effect
	Outcome Outcome `json:"outcome"`
	Program string  `json:"program"`
	// Skill is the bundle hash.
	Skill string `json:"skill"`
	// Milliseconds counts from the start of the run.
	Milliseconds int64  `json:"ms"`
	Detail       string `json:"detail,omitempty"`
	// Runtime marks what programs do just to run: using system files and scratch
	// space, or looking for their own configuration.
	Runtime bool `json:"runtime,omitempty"`
	// Agent marks what an agent's own process did, rather than a command that it ran.
	Agent bool `json:"agent,omitempty"`
}

// Permission is one effect seen from four sides.
type Permission struct {
	effect.Effect
	Predicted bool `json:"predicted"`
	Requested bool `json:"requested"`
	Granted   bool `json:"granted"`
	// Attempted is empty if no run has tried the effect.
	Attempted Outcome `json:"attempted,omitempty"`
}
