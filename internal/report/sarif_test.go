package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"assay/internal/evidence"
	"assay/internal/finding"
)

func TestSARIFKeepsEveryResultWithinGitHubsLimit(t *testing.T) {
	findings := slices.Repeat([]finding.Finding{{Rule: "minor", Severity: finding.Note}}, maxSARIFResults)
	findings = append(findings, finding.Finding{Rule: "grave", Severity: finding.Critical})
	var out bytes.Buffer
	var log sarifLog
	if err := Write("sarif", &out, evidence.Report{Skills: []evidence.Assessment{{Findings: findings}}}, Options{}); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &log); err != nil || len(log.Runs) != 2 {
		t.Fatalf("got %d runs, %v", len(log.Runs), err)
	}
	first, second := log.Runs[0], log.Runs[1]
	if len(first.Results) != maxSARIFResults || len(second.Results) != 1 || first.Results[0].RuleID != "grave" || first.Automation == second.Automation {
		t.Errorf("got %d and %d results, starting with %s", len(first.Results), len(second.Results), first.Results[0].RuleID)
	}
}
