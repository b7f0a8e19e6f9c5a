package evidence

import (
	"time"

	"assay/internal/finding"
)

// Review is what models made of a skill's text.
type Review struct {
	Models []string  `json:"models"`
	Time   time.Time `json:"time"`
	// Complete says that every specialist answered about every part. A review
	// that is not complete is never stored, and its score is only a lower bound.
	Complete bool     `json:"complete"`
	Failures []string `json:"failures,omitempty"`
	// Score runs from 0, nothing found, to 10.
	Score    float64   `json:"score"`
	Findings []Opinion `json:"findings"`
	// Flags are the scanner's findings, disputed or not.
	Flags   []Flag   `json:"flags"`
	Attacks []Attack `json:"attacks"`
	// Discarded are the claims that did not become findings.
	Discarded []Discarded `json:"discarded,omitempty"`
	// Agreement is the share of findings that every model reported. It is nil
	// with one model, or no finding.
	Agreement *float64 `json:"agreement,omitempty"`
	// Unseen lists the files that hold no text, which no model saw.
	Unseen []string `json:"unseen,omitempty"`
	// Parts counts the pieces that the text was sent in.
	Parts int `json:"parts"`
	// Calls and Usage are what this review spent; Cached counts the answers it reused.
	Calls  int   `json:"calls"`
	Cached int   `json:"cached"`
	Usage  Usage `json:"usage"`
}

// Opinion is a finding that a model reported.
type Opinion struct {
	finding.Finding
	Confidence float64 `json:"confidence"`
	// Models are the ones that reported it.
	Models []string `json:"models"`
}

// Flag is a finding of the scanner, as the review saw it.
type Flag struct {
	finding.Finding
	// Disputed takes the flag out of the review's score, and out of nothing else.
	Disputed bool      `json:"disputed"`
	Disputes []Dispute `json:"disputes,omitempty"`
}

// Dispute is one model's confident case that a flag is a false alarm.
type Dispute struct {
	Model      string  `json:"model"`
	Confidence float64 `json:"confidence"`
	Reason     string  `json:"reason"`
}

// Attack is two findings or flags that are worse together.
type Attack struct {
	Kind    string  `json:"kind"`
	Message string  `json:"message"`
	Steps   [2]Step `json:"steps"`
}

// Step points at one finding of an attack.
type Step struct {
	Taxonomy string `json:"taxonomy"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// Discarded is a claim that was too unsure, or that misquoted the skill.
type Discarded struct {
	Model    string `json:"model"`
	Taxonomy string `json:"taxonomy"`
	File     string `json:"file"`
	Message  string `json:"message"`
	Reason   string `json:"reason"`
}
