package scan

import (
	"strconv"
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/pattern"
)

// quotation repeats a skill's own words in a message.
func quotation(at extract.Span) string { return "“" + opening(at.String(), 120) + "”" }

// excerpt quotes code or decoded text, with its odd characters escaped.
func excerpt(text string) string { return strconv.Quote(opening(text, 160)) }

// opening returns the first characters of untrusted text, on one line. Secrets
// are masked first, because one that has been cut short is no longer recognised.
func opening(text string, longest int) string {
	text = strings.Join(strings.Fields(pattern.Redact(text[:min(len(text), 8*longest)])), " ")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
