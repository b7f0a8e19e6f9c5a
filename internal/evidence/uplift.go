package evidence

import "time"

// Conclusion is what a measurement shows.
type Conclusion string

// The conclusions.
const (
	Helps         Conclusion = "helps"
	Harms         Conclusion = "harms"
	NoDifference  Conclusion = "no-difference"
	NotEnoughData Conclusion = "not-enough-data"
)

// Uplift is the measured effect of a skill on one model.
type Uplift struct {
	Agent        string     `json:"agent"`
	AgentVersion string     `json:"agent_version,omitempty"`
	Model        string     `json:"model"`
	Time         time.Time  `json:"time"`
	Conclusion   Conclusion `json:"conclusion"`
	// Reason says what is lacking when there is not enough data.
	Reason string `json:"reason,omitempty"`
	// With and Without are success rates from 0 to 1.
	With    float64 `json:"with"`
	Without float64 `json:"without"`
	// Low and High bound the 95% interval of Difference.
	Difference float64 `json:"difference"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	// Tasks counts the tasks behind these figures. Unrelated ones are not among them.
	Tasks  int `json:"tasks"`
	Repeat int `json:"repeat"`
	// Opened counts the runs on those tasks in which the agent opened the skill,
	// out of the Offered runs that had it.
	Opened  int `json:"opened"`
	Offered int `json:"offered"`
	// Unrelated is the effect on tasks where the skill should stay out of the way.
	Unrelated *Interference `json:"unrelated,omitempty"`

	Runs RunCounts `json:"runs"`
	// Complete says that every planned run was made, and that few were lost.
	Complete bool `json:"complete"`
	// Reviewed says that the operator vouched for the tasks. Generated tasks never are.
	Reviewed  bool   `json:"reviewed"`
	Generated bool   `json:"generated"`
	TasksHash string `json:"tasks_hash,omitempty"`

	CostWith    RunCost      `json:"cost_with"`
	CostWithout RunCost      `json:"cost_without"`
	Results     []TaskResult `json:"results,omitempty"`
	// Errors are the distinct reasons why runs were lost.
	Errors []string `json:"errors,omitempty"`
}

// Interference is Uplift's figures for the unrelated tasks.
type Interference struct {
	Conclusion Conclusion `json:"conclusion"`
	With       float64    `json:"with"`
	Without    float64    `json:"without"`
	Difference float64    `json:"difference"`
	Low        float64    `json:"low"`
	High       float64    `json:"high"`
	Tasks      int        `json:"tasks"`
	Opened     int        `json:"opened"`
	Offered    int        `json:"offered"`
}

// RunCounts says what became of the planned runs.
type RunCounts struct {
	Planned  int `json:"planned"`
	Finished int `json:"finished"`
	// Lost counts the runs that the infrastructure failed. They are never failures of a task.
	Lost int `json:"lost"`
}

// RunCost is the total of the finished runs with, or without, the skill.
type RunCost struct {
	Usage
	Runs    int     `json:"runs"`
	Seconds float64 `json:"seconds"`
}

// TaskResult is how one task went.
type TaskResult struct {
	Name      string `json:"name"`
	Unrelated bool   `json:"unrelated,omitempty"`
	With      Tally  `json:"with"`
	Without   Tally  `json:"without"`
	Opened    int    `json:"opened"`
}

// Tally counts the runs of one task with, or without, the skill.
type Tally struct {
	Passed   int `json:"passed"`
	Finished int `json:"finished"`
	Lost     int `json:"lost,omitempty"`
	// Failure says why the first run that failed did.
	Failure string `json:"failure,omitempty"`
}

// Rate is the share of the finished runs that passed.
func (t Tally) Rate() float64 { return float64(t.Passed) / float64(max(t.Finished, 1)) }
