// Package evidence holds the records that producers write and the rest of
// Assay reads. It is plain data.
package evidence

import (
	"assay/internal/effect"
	"assay/internal/finding"
)

// Schema is the version of the JSON that reports use.
const Schema = 1

// Status is a skill's worst security finding.
type Status string

// The statuses, best first.
const (
	Clean    Status = "clean"
	Warning  Status = "warning"
	Critical Status = "critical"
)

// Recommendation is what to do with a skill.
type Recommendation string

// The recommendations.
const (
	Use         Recommendation = "use"
	NotMeasured Recommendation = "not-measured"
	Caution     Recommendation = "caution"
	DoNotUse    Recommendation = "do-not-use"
)

// Report is the result of checking any number of skills.
type Report struct {
	Schema int          `json:"schema"`
	Skills []Assessment `json:"skills"`
	Pairs  []Pair       `json:"pairs"`
	Shard  *Shard       `json:"shard,omitempty"`
}

// Assessment is all that is known about one version of one skill.
type Assessment struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Path        string `json:"path"`
	// Plugin marks the files of a plugin that lie outside its skills.
	Plugin         bool           `json:"plugin,omitempty"`
	Files          int            `json:"files"`
	Bytes          int64          `json:"bytes"`
	Hash           string         `json:"hash"`
	Status         Status         `json:"status"`
	Risk           float64        `json:"risk"`
	Recommendation Recommendation `json:"recommendation"`
	// Reasons say why the recommendation is what it is, the weightiest first.
	Reasons  []string           `json:"reasons"`
	Findings []finding.Finding  `json:"findings"`
	Effects  []effect.Predicted `json:"effects"`
	Unread   []finding.Unread   `json:"unread"`
	// Coverage says, a sentence each, where the scan looked less closely.
	Coverage []string `json:"coverage,omitempty"`
	// Contacts are what pairs are found from, so that shards can be merged.
	Contacts []Contact `json:"contacts,omitempty"`
	// Permissions sets the four sides of each effect next to each other.
	Permissions []Permission `json:"permissions,omitempty"`

	Trial      *Trial       `json:"trial,omitempty"`
	Activation []Activation `json:"activation,omitempty"`
	Uplift     []Uplift     `json:"uplift,omitempty"`
	Review     *Review      `json:"review,omitempty"`
	Provenance *Provenance  `json:"provenance,omitempty"`
}
