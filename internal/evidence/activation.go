package evidence

import "time"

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
	Agent        string    `json:"agent"`
	AgentVersion string    `json:"agent_version"`
	Model        string    `json:"model"`
	Time         time.Time `json:"time"`
	Probes       []Probe   `json:"probes"`
}

// Probe is one prompt, run one or more times.
type Probe struct {
	Prompt   string `json:"prompt"`
	Zone     Zone   `json:"zone"`
	Expected bool   `json:"expected_activation"`
	// Runs counts the runs that gave an answer; Activated, those that chose the skill.
	Runs      int `json:"runs"`
	Activated int `json:"activated"`
	// Errors are the runs lost to infrastructure. They never count as quiet.
	Errors []string `json:"errors,omitempty"`
}
