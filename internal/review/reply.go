package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/finding"
)

// reply is a specialist's answer.
type reply struct {
	Findings []claim   `json:"findings"`
	Disputes []dispute `json:"disputes"`
}

// claim is a finding as a model words it, before it is checked.
type claim struct {
	Pattern    string           `json:"pattern"`
	Severity   finding.Severity `json:"severity"`
	Confidence *float64         `json:"confidence"`
	File       string           `json:"file"`
	Quote      string           `json:"quote"`
	Reason     string           `json:"reason"`
}

type dispute struct {
	Flag       string   `json:"flag"`
	Confidence *float64 `json:"confidence"`
	Reason     string   `json:"reason"`
}

// validate holds a reply to its schema. An object that merely lacks findings,
// such as {"safe": true}, is not an all-clear.
func (r reply) validate() error {
	if r.Findings == nil {
		return errors.New(`it has no "findings" list`)
	}
	isChance := func(p *float64) bool { return p != nil && *p >= 0 && *p <= 1 }
	for _, c := range r.Findings {
		_, _, known := lookUp(c.Pattern)
		switch {
		case !known:
			return fmt.Errorf("%.40q is not a pattern", c.Pattern)
		case !slices.Contains([]finding.Severity{finding.Note, finding.Warning, finding.Critical}, c.Severity):
			return fmt.Errorf("%.40q is not a severity", c.Severity)
		case !isChance(c.Confidence):
			return errors.New("a finding has no confidence from 0 to 1")
		case c.File == "" || c.Quote == "" || c.Reason == "":
			return errors.New("a finding lacks its file, quote or reason")
		}
	}
	for _, d := range r.Disputes {
		if d.Flag == "" || d.Reason == "" || !isChance(d.Confidence) {
			return errors.New("a dispute lacks its flag, its reason or a confidence from 0 to 1")
		}
	}
	return nil
}

// A shorter quote is found anywhere, and proves nothing.
const minQuote = 4

// locate finds a claim's quote in its file. Only the spacing may differ.
func (d *Dossier) locate(c claim) (extract.Span, bool) {
	// An escape that a model copies into JSON comes back as the character itself.
	quote := strings.TrimSpace(visible(c.Quote))
	text, words := d.texts[c.File], strings.Fields(quote)
	if text == nil {
		text = d.texts[strings.TrimPrefix(c.File, "./")]
	}
	if text == nil || len(strings.Join(words, "")) < minQuote {
		return extract.Span{}, false
	}
	if start := strings.Index(text.Body, quote); start >= 0 {
		return text.All().Slice(start, start+len(quote)), true
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	if spaced, err := regexp.Compile(strings.Join(words, `[\s\pZ]+`)); err == nil {
		if at := spaced.FindStringIndex(text.Body); at != nil {
			return text.All().Slice(at[0], at[1]), true
		}
	}
	return extract.Span{}, false
}
