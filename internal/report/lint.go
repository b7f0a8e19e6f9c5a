package report

import (
	"fmt"
	"io"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// Linted is what lint found in one skill.
type Linted struct {
	Name     string            `json:"name"`
	Path     string            `json:"path"`
	Findings []finding.Finding `json:"findings"`
	// Fixed says what --fix changed, and Fixable counts what it would.
	Fixed   []string `json:"fixed,omitempty"`
	Fixable int      `json:"fixable,omitempty"`
}

// Lint writes a line for each finding, in the form that editors can follow.
func Lint(w io.Writer, skills []Linted) error {
	p := NewPrinter(w)
	var all []finding.Finding
	fixable, spoken := 0, false
	for _, s := range skills {
		for _, edit := range s.Fixed {
			p.Line("%s: %s %s", Strong.Of(s.Path), Good.Of("fixed:"), edit)
		}
		for _, f := range s.Findings {
			f.File = within(s.Path, f.File)
			p.Line("%s: %s %s %s", Strong.Of(Position(f.Location)), SeverityStyle(f.Severity).Of(string(f.Severity)+":"), f.Message, Faint.Of("["+f.Rule+"]"))
		}
		all, fixable = append(all, s.Findings...), fixable+s.Fixable
		spoken = spoken || len(s.Fixed)+len(s.Findings) > 0
	}
	if spoken {
		p.Blank()
	}
	mark, tally := Good.Of(MarkGood), "No lint findings"
	if len(all) > 0 {
		tally = Tally(all)
	}
	for _, f := range all {
		if f.Severity == finding.Error {
			mark = Bad.Of(MarkBad)
		} else if f.Severity == finding.Warning && mark.Style == Good {
			mark = Warn.Of(MarkWarn)
		}
	}
	p.Line("%s %s in %s.", mark, tally, Count(len(skills), "skill"))
	if fixable > 0 {
		p.Line("%s", Faint.Of(fmt.Sprintf(`"assay lint --fix" can make %s.`, Count(fixable, "safe edit"))))
	}
	return p.Flush()
}

// LintSARIF writes lint's findings as SARIF.
func LintSARIF(w io.Writer, skills []Linted, options Options) error {
	var r evidence.Report
	for _, s := range skills {
		r.Skills = append(r.Skills, evidence.Assessment{Name: s.Name, Path: s.Path, Findings: s.Findings})
	}
	return writeSARIF(w, r, options)
}

// within returns a skill's file as reached from the user's argument.
func within(folder, file string) string {
	switch {
	case file == "." || file == "":
		return folder
	case folder == ".":
		return file
	}
	return folder + "/" + file
}
