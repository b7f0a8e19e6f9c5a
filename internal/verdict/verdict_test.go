package verdict_test

import (
	"testing"

	"pgregory.net/rapid"

	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/verdict"
)

func TestDecide(t *testing.T) {
	found := func(category finding.Category, severity finding.Severity) []finding.Finding {
		return []finding.Finding{{Rule: "r", Category: category, Severity: severity}}
	}
	critical, warning := found(finding.Abuse, finding.Critical), found(finding.Abuse, finding.Warning)
	helps := evidence.Uplift{Conclusion: evidence.Helps, Complete: true, Reviewed: true}
	harms := evidence.Uplift{Conclusion: evidence.Harms}
	measured := func(uplifts ...evidence.Uplift) evidence.Assessment { return evidence.Assessment{Uplift: uplifts} }
	reviewed := evidence.Assessment{Review: &evidence.Review{Findings: []evidence.Opinion{{Finding: critical[0]}}}}
	for name, c := range map[string]struct {
		evidence.Assessment
		trustReview bool
		status      evidence.Status
		want        evidence.Recommendation
	}{
		"nothing":         {evidence.Assessment{}, false, evidence.Clean, evidence.NotMeasured},
		"lint":            {evidence.Assessment{Findings: found(finding.Lint, finding.Error)}, false, evidence.Clean, evidence.NotMeasured},
		"note":            {evidence.Assessment{Findings: found(finding.Abuse, finding.Note)}, false, evidence.Clean, evidence.NotMeasured},
		"unread":          {evidence.Assessment{Unread: []finding.Unread{{}}, Uplift: []evidence.Uplift{helps}}, false, evidence.Warning, evidence.Caution},
		"warning, helps":  {evidence.Assessment{Findings: warning, Uplift: []evidence.Uplift{helps}}, false, evidence.Warning, evidence.Caution},
		"critical, helps": {evidence.Assessment{Findings: critical, Uplift: []evidence.Uplift{helps}}, false, evidence.Critical, evidence.DoNotUse},
		"trial":           {evidence.Assessment{Trial: &evidence.Trial{Verdict: evidence.Fail, Findings: critical}}, false, evidence.Critical, evidence.DoNotUse},
		"helps":           {measured(helps), false, evidence.Clean, evidence.Use},
		"unreviewed":      {measured(evidence.Uplift{Conclusion: evidence.Helps, Complete: true}), false, evidence.Clean, evidence.Caution},
		"unfinished":      {measured(evidence.Uplift{Conclusion: evidence.Helps, Reviewed: true}), false, evidence.Clean, evidence.Caution},
		"no benefit":      {measured(evidence.Uplift{Conclusion: evidence.NoDifference}), false, evidence.Clean, evidence.Caution},
		"harms some":      {measured(helps, harms), false, evidence.Clean, evidence.Caution},
		"harms all":       {measured(harms, harms), false, evidence.Clean, evidence.DoNotUse},
		"review":          {reviewed, false, evidence.Clean, evidence.NotMeasured},
		"trusted review":  {reviewed, true, evidence.Clean, evidence.DoNotUse},
	} {
		verdict.Decide(&c.Assessment, verdict.Options{TrustReview: c.trustReview})
		if c.Status != c.status || c.Recommendation != c.want {
			t.Errorf("%s: got %s and %s, want %s and %s", name, c.Status, c.Recommendation, c.status, c.want)
		}
	}
}

func TestRiskRisesWithinTheBandOfItsStatus(t *testing.T) {
	bands := map[evidence.Status][2]float64{evidence.Clean: {0, 0}, evidence.Warning: {3, 6.9}, evidence.Critical: {8, 10}}
	rapid.Check(t, func(t *rapid.T) {
		var findings []finding.Finding
		unread, before := rapid.Bool().Draw(t, "unread"), 0.0
		for range rapid.IntRange(1, 30).Draw(t, "count") {
			findings = append(findings, finding.Finding{
				Rule:     rapid.StringMatching("[a-k]").Draw(t, "rule"),
				Severity: rapid.SampledFrom([]finding.Severity{finding.Note, finding.Warning, finding.Critical}).Draw(t, "severity"),
			})
			risk, band := verdict.Risk(findings, unread), bands[verdict.Status(findings, unread)]
			if risk < before || risk < band[0] || risk > band[1] {
				t.Fatalf("risk went from %v to %v in the band %v", before, risk, band)
			}
			before = risk
		}
	})
}
