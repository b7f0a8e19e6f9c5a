package evidence

import (
	"time"

	"assay/internal/finding"
)

// TestStatus is how a skill's activation tests or evals ended.
type TestStatus string

// The statuses.
const (
	TestPassed  TestStatus = "passed"
	TestFailed  TestStatus = "failed"
	TestSkipped TestStatus = "skipped"
	// TestInvalid means that the skill's scenarios or settings could not be used.
	TestInvalid TestStatus = "invalid"
	// TestError means that the infrastructure failed, which says nothing of the skill.
	TestError TestStatus = "error"
)

// TestReport is what test, test-all, analyze and eval print.
type TestReport struct {
	Schema int         `json:"schema"`
	Skills []SkillTest `json:"skills"`
	Shard  *Shard      `json:"shard,omitempty"`
}

// SkillTest is one skill's results on every agent and model.
type SkillTest struct {
	Name   string     `json:"name"`
	Path   string     `json:"path"`
	Hash   string     `json:"hash"`
	Status TestStatus `json:"status"`
	// Reason says why the skill was not tested to the end.
	Reason string `json:"reason,omitempty"`
	// Lint holds the errors that kept it from being tested.
	Lint       []finding.Finding `json:"lint,omitempty"`
	Activation []Replay          `json:"activation,omitempty"`
	Evals      []Eval            `json:"evals,omitempty"`
	// Wrote is the scenarios file that analyze saved.
	Wrote string `json:"wrote,omitempty"`
}

// Replay is an Activation with what follows from it.
type Replay struct {
	Activation
	Probes []ProbeSummary `json:"probes"`
	Zones  []ZoneSummary  `json:"zones"`
	Drift  *Drift         `json:"drift,omitempty"`
}

// Rate is the share of runs that did as expected, with its 95% Wilson interval.
type Rate struct {
	Value float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// ProbeSummary is a Probe with what follows from it.
type ProbeSummary struct {
	Probe
	Result ProbeResult `json:"result"`
	Flaky  bool        `json:"flaky"`
	Rate
}

// ZoneSummary adds up the runs of a zone's prompts.
type ZoneSummary struct {
	Zone  Zone `json:"zone"`
	Runs  int  `json:"runs"`
	Right int  `json:"right"`
	Rate
}

// Drift is what changed since an earlier run of the same bundle.
type Drift struct {
	AgentVersion string    `json:"agent_version"`
	Model        string    `json:"model"`
	Time         time.Time `json:"time"`
	// Broken prompts passed then and fail now; Fixed ones, the reverse.
	Broken []string `json:"broken,omitempty"`
	Fixed  []string `json:"fixed,omitempty"`
}

// Eval is a skill's eval cases, run on one agent and model.
type Eval struct {
	Agent        string     `json:"agent"`
	AgentVersion string     `json:"agent_version"`
	Model        string     `json:"model"`
	Cases        []EvalCase `json:"cases"`
	Usage        Usage      `json:"usage"`
}

// EvalCase is one prompt's answer, checked.
type EvalCase struct {
	Name      string     `json:"name"`
	Status    TestStatus `json:"status"`
	Activated bool       `json:"activated"`
	Answer    string     `json:"answer"`
	// Problems say why the case did not pass.
	Problems []string `json:"problems,omitempty"`
}
