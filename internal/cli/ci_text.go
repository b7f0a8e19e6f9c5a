package cli

import (
	"io"
	"math"
	"strings"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/forge"
	"assay/internal/lock"
	"assay/internal/report"
)

// jobReport is the JSON of ci.
type jobReport struct {
	Schema   int                  `json:"schema"`
	Passed   bool                 `json:"passed"`
	Skills   []forge.Checked      `json:"skills"`
	Pairs    []evidence.Pair      `json:"pairs"`
	Gate     []lock.Result        `json:"gate,omitempty"`
	Tests    []evidence.SkillTest `json:"tests,omitempty"`
	Failures []forge.Failure      `json:"failures,omitempty"`
	Skipped  []string             `json:"skipped,omitempty"`
}

func (j *job) print(w io.Writer) error {
	switch *j.format {
	case "json":
		return writeJSON(w, jobReport{
			evidence.Schema, j.ExitCode() == 0, append([]forge.Checked{}, j.Skills...), append([]evidence.Pair{}, j.Pairs...), j.Gate, j.tests, j.Failures, j.Skipped,
		})
	case "markdown":
		_, err := io.WriteString(w, j.Markdown(math.MaxInt32))
		return err
	}
	if len(j.Skills) > 0 {
		if err := report.Write("text", w, j.Report(), report.Options{Version: version(), Rules: check.Rules()}); err != nil {
			return err
		}
	}
	out := report.NewPrinter(w)
	for _, s := range j.Skills {
		if s.Change.Widens() {
			out.Line("\n%s", report.Strong.Of("What is new in "+s.Path))
			printChange(out, s.Path, s.Change)
		}
	}
	for _, test := range j.tests {
		if len(test.Activation) > 0 {
			out.Blank()
			out.SkillTest(test)
		}
	}
	out.Blank()
	for _, sentence := range j.Skipped {
		out.Wrap(report.Faint.Of(report.MarkNone+" "), report.Plain.Of(sentence))
	}
	for _, f := range j.Failures {
		out.Wrap(report.Bad.Of(report.MarkBad+" "), report.Plain.Of(strings.TrimPrefix(f.Skill+": "+f.Message, ": ")))
	}
	if len(j.Failures) == 0 {
		out.Line("%s Passed: %s.", report.Good.Of(report.MarkGood), j.Scope())
	}
	return out.Flush()
}
