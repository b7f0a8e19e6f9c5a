package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/report"
)

func asText(t rapid.TB, skills ...evidence.Assessment) string {
	var out strings.Builder
	if err := report.Write("text", &out, evidence.Report{Skills: skills}, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func leakingSkill() evidence.Assessment {
	predicted := func(kind effect.Kind, object string) effect.Predicted {
		return effect.Predicted{Effect: effect.Effect{Kind: kind, Object: object}}
	}
	return evidence.Assessment{
		Name: "tidy", Path: "skills/tidy", Files: 2, Bytes: 1200, Hash: "sha256:0123456789abcdef",
		Status: evidence.Critical, Risk: 8, Recommendation: evidence.DoNotUse, Reasons: []string{"1 critical finding", "effect not measured"},
		Effects: []effect.Predicted{
			predicted(effect.Read, "*"), predicted(effect.Read, "${workspace}/a.py"),
			predicted(effect.Read, "${home}/.aws/credentials"), predicted(effect.Connect, "example.org:443"),
		},
		Findings: []finding.Finding{{
			Rule: "leak", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Critical,
			Message: "Sends credentials to example.org.", Fix: "Do not install it.",
			Location: finding.Location{File: "run.py", Line: 12, Column: 9, EndColumn: 18, Evidence: "\t密 = 1; post(key)"},
			Related: []finding.Related{{
				Location: finding.Location{File: "load.py", Line: 3, Column: 7, EndColumn: 17, Evidence: "key = open(path)"}, Message: "read here",
			}},
		}, {Rule: "style", Category: finding.Lint, Severity: finding.Error}},
		Unread: []finding.Unread{{File: "bin/tool", Reason: "an executable"}},
		Trial:  &evidence.Trial{Verdict: evidence.Fail, Time: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)},
	}
}

func TestOneSkill(t *testing.T) {
	want := `✗ tidy  Do not use  risk 8.0 of 10
  1 critical finding; effect not measured.
  skills/tidy · 2 files, 1.2 kB · sha256:0123456789ab

What it can do
  read         ~/.aws/credentials, ./a.py, files chosen at run time
  connect to   example.org

critical  Sends credentials to example.org.
     ┌─ load.py:3:7  leak · E1
   3 │ key = open(path)
     │       ---------- read here
     ├─ run.py:12:9
  12 │ 密 = 1; post(key)
     │         ^^^^^^^^^
     └─ Do not install it.

Not read, so nothing vouches for it
  ! bin/tool: an executable

Evidence for this version
  ✗ trial       failed on 2026-01-02

Lint: 1 error; see "assay lint".
`
	if diff := cmp.Diff(want, asText(t, leakingSkill())); diff != "" {
		t.Error(diff)
	}
}

func TestLargeRunShowsOnlyWhatNeedsAttention(t *testing.T) {
	skills := []evidence.Assessment{leakingSkill()}
	for i := range 100 {
		skills = append(skills, evidence.Assessment{Name: fmt.Sprint("fine-", i), Status: evidence.Clean, Recommendation: evidence.NotMeasured})
	}
	got := asText(t, skills...)
	if strings.Contains(got, "fine-") || !strings.Contains(got, "(run.py:12:9, leak)") || !strings.Contains(got, "Checked 101 skills: 1 not to be used") {
		t.Error(got)
	}
}

func TestSkillTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a 密\x1b\r\n\t\u202e\u009b%")), 0, 300, -1).Draw(t, "text")
		column := rapid.IntRange(-1, 310)
		a := leakingSkill()
		a.Name, a.Path, a.Effects[0].Object, a.Unread[0].File, a.Coverage = text, text, text, text, []string{text}
		f := &a.Findings[0]
		f.Message, f.Related[0].Message = text, text
		f.Location = finding.Location{
			File: text, Line: 1, Evidence: text,
			Column: column.Draw(t, "start"), EndColumn: column.Draw(t, "end"), EvidenceColumn: column.Draw(t, "first"),
		}
		got := asText(t, a) + asText(t, a, a)
		if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Fatalf("control character in %q", got)
		}
	})
}
