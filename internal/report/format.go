// Package report writes results for people and for programs. It knows nothing
// about rules, and treats all text from a skill as text.
package report

import (
	"io"
	"slices"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// Options are what a format may need besides the results.
type Options struct {
	// Version is Assay's own.
	Version string
	// Rules describes the rules that findings name.
	Rules []finding.Rule
	// Total is how many skills will be written.
	Total int
	// Verbose asks for notes, lint and every skill in full.
	Verbose bool
}

// Writer takes a check's results as they come.
type Writer interface {
	Skill(evidence.Assessment) error
	// Close ends the report. Shard is nil unless the run was split.
	Close(pairs []evidence.Pair, shard *evidence.Shard) error
}

// Format is one value of check's --format.
type Format struct {
	Name string
	New  func(io.Writer, Options) Writer
}

// formats is filled by each format's file, so that adding one touches nothing else.
var formats []Format

func register(format Format) { formats = append(formats, format) }

// Formats returns the names of the formats, sorted.
func Formats() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	slices.Sort(names)
	return names
}

// NewWriter starts a report in the format with one of the names in Formats.
func NewWriter(name string, w io.Writer, options Options) Writer {
	return formats[slices.IndexFunc(formats, func(f Format) bool { return f.Name == name })].New(w, options)
}

// Write writes a whole report in one of the Formats.
func Write(name string, w io.Writer, r evidence.Report, options Options) error {
	options.Total = len(r.Skills)
	writer := NewWriter(name, w, options)
	for _, a := range r.Skills {
		if err := writer.Skill(a); err != nil {
			return err
		}
	}
	return writer.Close(r.Pairs, r.Shard)
}

// whole makes a format of a function that needs every skill at once.
func whole(name string, write func(io.Writer, evidence.Report, Options) error) Format {
	return Format{name, func(w io.Writer, options Options) Writer {
		return &collector{write: func(r evidence.Report) error { return write(w, r, options) }}
	}}
}

type collector struct {
	skills []evidence.Assessment
	write  func(evidence.Report) error
}

func (c *collector) Skill(a evidence.Assessment) error {
	c.skills = append(c.skills, a)
	return nil
}

func (c *collector) Close(pairs []evidence.Pair, shard *evidence.Shard) error {
	return c.write(evidence.Report{Schema: evidence.Schema, Skills: c.skills, Pairs: pairs, Shard: shard})
}
