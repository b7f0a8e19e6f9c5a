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
	Agent      string     `json:"agent"`
	Model      string     `json:"model"`
	Time       time.Time  `json:"time"`
	Conclusion Conclusion `json:"conclusion"`
	// With and Without are success rates from 0 to 1.
	With    float64 `json:"with"`
	Without float64 `json:"without"`
	// Low and High bound the 95% interval of Difference.
	Difference float64 `json:"difference"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Tasks      int     `json:"tasks"`
	// Complete says that every planned run was made.
	Complete bool `json:"complete"`
	// Reviewed says that the operator vouched for the tasks.
	Reviewed bool `json:"reviewed"`
}
