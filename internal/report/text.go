package report

import (
	"io"
	"strings"

	"assay/internal/evidence"
)

func init() { register(whole("text", writeText)) }

func writeText(w io.Writer, r evidence.Report, _ Options) error {
	p := NewPrinter(w)
	for _, a := range r.Skills {
		p.Line("%s  %s  %s", Strong.Of(a.Path), a.Recommendation, strings.Join(a.Reasons, "; "))
		for _, f := range a.Findings {
			p.Line("  %s %s:%d %s: %s", SeverityStyle(f.Severity).Of(string(f.Severity)), f.File, f.Line, f.Rule, f.Message)
		}
	}
	return p.Flush()
}
