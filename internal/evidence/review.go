package evidence

import (
	"time"

	"assay/internal/finding"
)

// Review is what models made of a skill's text.
type Review struct {
	Models []string  `json:"models"`
	Time   time.Time `json:"time"`
	// Score runs from 0, nothing found, to 10.
	Score    float64   `json:"score"`
	Findings []Opinion `json:"findings"`
}

// Opinion is a finding that a model reported.
type Opinion struct {
	finding.Finding
	Confidence float64 `json:"confidence"`
	// Models are the ones that reported it.
	Models []string `json:"models"`
}
