// Package finding describes rules, what they find, and where.
package finding

import (
	"cmp"
	"slices"
)

// Severity is how much a finding matters.
type Severity string

// The severities, mildest first. Error is for lint alone.
const (
	Note     Severity = "note"
	Warning  Severity = "warning"
	Error    Severity = "error"
	Critical Severity = "critical"
)

// Rank orders severities: a worse one ranks higher.
func (s Severity) Rank() int { return slices.Index([]Severity{Note, Warning, Error, Critical}, s) }

// Category groups rules by the kind of harm.
type Category string

// The categories. Every one but Lint is about security.
const (
	Lint         Category = "lint"
	Injection    Category = "prompt-injection"
	Exfiltration Category = "exfiltration"
	Privilege    Category = "privilege"
	SupplyChain  Category = "supply-chain"
	Persistence  Category = "persistence"
	Destruction  Category = "destruction"
	Abuse        Category = "abuse"
)

// Rule describes one check. The package that owns a rule embeds this value
// beside the function that applies it.
type Rule struct {
	ID       string   `json:"id"`
	Category Category `json:"category"`
	// Taxonomy is the SkillScan id, such as "SC2", where one fits.
	Taxonomy string   `json:"taxonomy,omitempty"`
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	Why      string   `json:"why"`
	Fix      string   `json:"fix"`
}

// At returns a finding of the rule at its default severity.
func (r Rule) At(where Location, message string) Finding {
	return Finding{Rule: r.ID, Category: r.Category, Taxonomy: r.Taxonomy, Severity: r.Severity, Location: where, Message: message, Fix: r.Fix}
}

// Location is a place in a bundle. Lines and columns start at 1, and columns
// count characters.
type Location struct {
	// File is relative to the skill's folder. "a.zip!b" is b inside a.zip.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// EndColumn is just past the last character meant on Line.
	EndColumn int `json:"end_column,omitempty"`
	// Evidence is the source line, or the part of a long one around Column.
	Evidence string `json:"evidence"`
	// EvidenceColumn is the column of the first character of Evidence.
	EvidenceColumn int `json:"evidence_column,omitempty"`
}

// Related is another place that a finding involves, such as where a value
// that reaches the network was read.
type Related struct {
	Location
	Message string `json:"message"`
}

// Finding is one thing that a rule found.
type Finding struct {
	Rule     string   `json:"rule"`
	Category Category `json:"category"`
	Taxonomy string   `json:"taxonomy,omitempty"`
	Severity Severity `json:"severity"`
	Location
	Message string    `json:"message"`
	Fix     string    `json:"fix,omitempty"`
	Related []Related `json:"related,omitempty"`
}

// Counts reports whether the finding bears on a skill's status.
func (f Finding) Counts() bool { return f.Category != Lint && f.Severity != Note }

// Compare orders findings worst first, then by position.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message),
	)
}

// Unread is a file that could not be analysed. A skill with one is never clean.
type Unread struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}
