// Package flow follows values through a bundle's Python, JavaScript and shell.
package flow

import (
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
)

// Result is what a bundle's code does.
type Result struct {
	Facts []*fact.Fact
	// Comments are the comments, docstrings and sentence-like strings, as prose.
	Comments []*extract.Unit
	Unread   []finding.Unread
}

// Analyze reports what the code in a bundle does. It calls more with each
// constant that the code decodes into text.
func Analyze(contents *extract.Contents, more func(span extract.Span, decoded string)) Result {
	return Result{}
}
