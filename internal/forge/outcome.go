package forge

import (
	"path"
	"slices"
	"strings"

	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/lock"
	"assay/internal/report"
	"assay/internal/skill"
)

// Outcome is all that a job found. Paths start at the repository's root.
type Outcome struct {
	// Commit is what was checked, if it is the head of a request.
	Commit string
	// Compared says that only changed skills were checked.
	Compared bool
	Skills   []Checked
	Pairs    []evidence.Pair
	// Gate has a result for every skill, changed or not, if the gate ran.
	Gate []lock.Result
	// Failures fail the job, and Skipped says what was left out and why.
	Failures []Failure
	Skipped  []string
}

// Checked is one skill that a job looked at.
type Checked struct {
	evidence.Assessment
	// Change is what it can newly do, and Added says that there was no earlier version.
	Change lock.Change `json:"change,omitzero"`
	Added  bool        `json:"added,omitempty"`
}

// Failure is one reason for which a job fails.
type Failure struct {
	// Skill is a path, or empty if no skill is at fault.
	Skill   string `json:"skill,omitempty"`
	Message string `json:"message"`
	// Code is the exit code that it calls for.
	Code int `json:"code"`
	// Located says that findings show where it is.
	Located bool `json:"-"`
}

// Report returns the checked skills as `assay check` would.
func (o *Outcome) Report() evidence.Report {
	r := evidence.Report{Schema: evidence.Schema, Pairs: o.Pairs}
	for _, s := range o.Skills {
		r.Skills = append(r.Skills, s.Assessment)
	}
	return r
}

// Scope says how much was checked.
func (o *Outcome) Scope() string {
	if o.Compared {
		return report.Count(len(o.Skills), "skill") + " changed"
	}
	return report.Count(len(o.Skills), "skill") + " checked"
}

// ExitCode is 1 if any skill failed, whatever else went wrong.
func (o *Outcome) ExitCode() (code int) {
	for _, f := range o.Failures {
		if code == 0 || f.Code < code {
			code = f.Code
		}
	}
	return code
}

// placed returns a skill's findings above notes and its unread files, with paths
// from the repository's root. A place inside an archive becomes the archive.
func placed(a evidence.Assessment) []finding.Finding {
	findings := slices.DeleteFunc(slices.Clone(a.Findings), func(f finding.Finding) bool { return f.Severity == finding.Note })
	for _, unread := range a.Unread {
		findings = append(findings, finding.Finding{
			Rule: lock.UnreadRule, Category: finding.SupplyChain, Severity: finding.Warning,
			Location: finding.Location{File: unread.File}, Message: "Not read: " + unread.Reason,
		})
	}
	for i := range findings {
		f := &findings[i]
		file, _, packed := strings.Cut(f.File, "!")
		if packed {
			f.Message, f.Line, f.Column = f.Message+" (in "+f.File+")", 0, 0
		}
		if file == "" || file == "." {
			file = skill.DocumentName
		}
		f.File, f.Line = path.Join(a.Path, file), max(f.Line, 1)
	}
	return findings
}
