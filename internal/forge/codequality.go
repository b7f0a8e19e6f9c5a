package forge

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/terminal"
)

type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// WriteCodeQuality writes GitLab's Code Quality report.
func WriteCodeQuality(w io.Writer, r evidence.Report) error {
	issues, repeats := []qualityIssue{}, map[string]int{}
	for _, a := range r.Skills {
		for _, f := range placed(a) {
			// GitLab shows one issue of each fingerprint, and calls it new if that changes, so the line is left out.
			identity := fmt.Sprintf("%q", []string{f.File, f.Rule, f.Evidence})
			repeats[identity]++
			issue := qualityIssue{
				Description: terminal.Escape(f.Message), CheckName: f.Rule, Severity: qualitySeverity(f),
				Fingerprint: fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, identity, repeats[identity]))),
			}
			issue.Location.Path, issue.Location.Lines.Begin = f.File, f.Line
			issues = append(issues, issue)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(issues)
}

func qualitySeverity(f finding.Finding) string {
	switch {
	case f.Severity == finding.Critical:
		return "critical"
	case f.Severity == finding.Error || f.Counts():
		return "major"
	}
	return "minor"
}
