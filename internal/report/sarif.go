package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"assay/internal/evidence"
	"assay/internal/finding"
)

func init() { register(whole("sarif", writeSARIF)) }

// SARIF has only results, so unread files and pairs get a rule each.
var (
	unreadRule = finding.Rule{
		ID: "unread-file", Category: finding.SupplyChain, Severity: finding.Warning,
		Title: "A file could not be analysed",
		Why:   "Nothing vouches for what was not read, so the skill cannot be clean.",
		Fix:   "Ship the file's source instead, or remove it.",
	}
	pairRule = finding.Rule{
		ID: "risky-pair", Category: finding.SupplyChain, Severity: finding.Note,
		Title: "Two skills complete an attack together",
		Why:   "One writes to a place that the other sends from or runs.",
		Fix:   "Do not install both, or have them use separate places.",
	}
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Automation struct {
		ID string `json:"id"`
	} `json:"automationDetails,omitzero"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
	Configuration    struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties struct {
		Tags []string `json:"tags"`
		// SecuritySeverity is the score by which GitHub ranks an alert.
		SecuritySeverity string `json:"security-severity,omitempty"`
	} `json:"properties"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	ID       int       `json:"id,omitempty"`
	Message  sarifText `json:"message,omitzero"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn,omitempty"`
			EndColumn   int `json:"endColumn,omitempty"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

func writeSARIF(w io.Writer, r evidence.Report, options Options) error {
	b := sarifBuilder{known: append(slices.Clone(options.Rules), unreadRule, pairRule), indexes: map[string]int{}, repeats: map[string]int{}}
	b.run.Tool.Driver.Name, b.run.Tool.Driver.Version, b.run.Tool.Driver.Rules = "assay", options.Version, []sarifRule{}
	b.run.ColumnKind, b.run.Results = "unicodeCodePoints", []sarifResult{}
	for _, a := range r.Skills {
		for _, f := range a.Findings {
			b.add(a.Path, f)
		}
		for _, u := range a.Unread {
			b.add(a.Path, unreadRule.At(finding.Location{File: u.File}, "Not read: "+u.Reason))
		}
	}
	for _, pair := range r.Pairs {
		b.add(pair.Paths[1], pairRule.At(finding.Location{File: "SKILL.md"}, pair.Message))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", splitRun(b.run)})
}

// maxSARIFResults is the most that GitHub takes in one run. It rejects a file with more.
const maxSARIFResults = 25_000

// splitRun spreads too many results over several runs, the gravest first.
func splitRun(whole sarifRun) (runs []sarifRun) {
	if len(whole.Results) <= maxSARIFResults {
		return []sarifRun{whole}
	}
	levels := []string{"error", "warning", "note"}
	slices.SortStableFunc(whole.Results, func(a, b sarifResult) int {
		return slices.Index(levels, a.Level) - slices.Index(levels, b.Level)
	})
	for results := range slices.Chunk(whole.Results, maxSARIFResults) {
		run := whole
		if run.Results = results; len(runs) > 0 {
			// Runs of one tool need categories of their own.
			run.Automation.ID = fmt.Sprintf("assay-part-%d/", len(runs)+1)
		}
		runs = append(runs, run)
	}
	return runs
}

type sarifBuilder struct {
	run     sarifRun
	known   []finding.Rule
	indexes map[string]int
	repeats map[string]int
}

func (b *sarifBuilder) add(folder string, f finding.Finding) {
	message := f.Message
	if strings.Contains(f.File, "!") {
		message += " (in " + Position(f.Location) + ")"
	}
	// The fingerprint leaves out the line, so that an alert survives an edit above it.
	identity := fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join([]string{folder, f.File, f.Rule, f.Evidence}, "\x00"))))
	b.repeats[identity]++
	result := sarifResult{
		RuleID: f.Rule, RuleIndex: b.index(f), Level: sarifLevel(f.Severity), Message: sarifMessage(message),
		Locations:    []sarifLocation{sarifPlace(folder, f.Location)},
		Fingerprints: map[string]string{"assay/v1": fmt.Sprintf("%s:%d", identity, b.repeats[identity])},
	}
	for i, related := range f.Related {
		place := sarifPlace(folder, related.Location)
		place.ID, place.Message = i+1, sarifMessage(related.Message)
		result.Related = append(result.Related, place)
	}
	b.run.Results = append(b.run.Results, result)
}

// index describes a finding's rule on its first use.
func (b *sarifBuilder) index(f finding.Finding) int {
	if index, found := b.indexes[f.Rule]; found {
		return index
	}
	rule := finding.Rule{ID: f.Rule, Category: f.Category, Taxonomy: f.Taxonomy, Severity: f.Severity, Title: f.Rule, Fix: f.Fix}
	if i := slices.IndexFunc(b.known, func(r finding.Rule) bool { return r.ID == f.Rule }); i >= 0 {
		rule = b.known[i]
	}
	described := sarifRule{ID: rule.ID, ShortDescription: sarifText{rule.Title}, FullDescription: sarifText{cmp.Or(rule.Why, rule.Title)}, Help: sarifText{cmp.Or(rule.Fix, rule.Title)}}
	described.Configuration.Level = sarifLevel(rule.Severity)
	described.Properties.Tags = strings.Fields(string(rule.Category) + " " + rule.Taxonomy)
	if rule.Category != finding.Lint {
		described.Properties.Tags = append(described.Properties.Tags, "security")
		described.Properties.SecuritySeverity = map[finding.Severity]string{finding.Critical: "9.5", finding.Warning: "5.5", finding.Note: "2.0"}[rule.Severity]
	}
	b.indexes[f.Rule] = len(b.indexes)
	b.run.Tool.Driver.Rules = append(b.run.Tool.Driver.Rules, described)
	return b.indexes[f.Rule]
}

func sarifLevel(s finding.Severity) string {
	if s == finding.Critical {
		return "error"
	}
	return string(s)
}

// sarifMessage keeps a skill's text from forming a link or a placeholder.
func sarifMessage(text string) sarifText {
	return sarifText{sarifEscaper().Replace(text)}
}

var sarifEscaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
})

// sarifPlace points at the archive itself for a place inside one.
func sarifPlace(folder string, at finding.Location) (place sarifLocation) {
	file, _, packed := strings.Cut(at.File, "!")
	uri := url.URL{Path: within(folder, file)}
	if filepath.IsAbs(folder) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	} else if remote, err := url.Parse(folder); err == nil && strings.Contains(folder, "://") {
		uri = *remote.JoinPath(file)
	}
	place.Physical.Artifact.URI = uri.String()
	region := &place.Physical.Region
	if region.StartLine = 1; !packed && at.Line > 0 {
		region.StartLine, region.StartColumn = at.Line, at.Column
		if at.EndColumn > at.Column {
			region.EndColumn = at.EndColumn
		}
	}
	return place
}
