package forge

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"assay/internal/finding"
	"assay/internal/report"
	"assay/internal/terminal"
)

const (
	// maxAnnotations is what GitHub keeps of each level for one step.
	maxAnnotations = 10
	summaryLimit   = 1 << 20
)

// PauseCommands has the runner take the log as text until resume is called, so
// that a quotation from a skill cannot be a workflow command.
func PauseCommands(log io.Writer) (resume func()) {
	token := rand.Text()
	fmt.Fprintf(log, "::stop-commands::%s\n", token)
	return func() { fmt.Fprintf(log, "::%s::\n", token) }
}

// Annotate writes the worst findings and failures, and what was skipped, as workflow commands.
func (o *Outcome) Annotate(log io.Writer) {
	counts := map[string]int{}
	emit := func(level, properties, message string) {
		if counts[level]++; counts[level] <= maxAnnotations {
			fmt.Fprintf(log, "::%s %s::%s\n", level, properties, escapeData(report.Shorten(message, 2000)))
		}
	}
	for _, f := range o.annotated() {
		level := "error"
		if f.Severity == finding.Warning {
			level = "warning"
		}
		place := fmt.Sprintf("file=%s,line=%d", escapeProperty(f.File), f.Line)
		if f.Column > 0 {
			place += fmt.Sprintf(",col=%d", f.Column)
		}
		emit(level, place+",title=Assay%3A "+escapeProperty(f.Rule), strings.TrimSpace(f.Message+" "+f.Fix))
	}
	for _, f := range o.Failures {
		if !f.Located {
			emit("error", "title=Assay", strings.TrimPrefix(f.Skill+": "+f.Message, ": "))
		}
	}
	for _, sentence := range o.Skipped {
		emit("notice", "title=Assay", sentence)
	}
}

// annotated leaves out the security findings of a skill that the lock covers.
func (o *Outcome) annotated() (findings []finding.Finding) {
	covered := map[string]bool{}
	for _, r := range o.Gate {
		covered[r.Path] = r.Passed()
	}
	for _, s := range o.Skills {
		findings = append(findings, slices.DeleteFunc(placed(s.Assessment), func(f finding.Finding) bool { return covered[s.Path] && f.Category != finding.Lint })...)
	}
	slices.SortStableFunc(findings, finding.Compare)
	return findings
}

// escapeData leaves no line end in the text, and no escape that the runner would make one of.
func escapeData(text string) string { return strings.ReplaceAll(terminal.Escape(text), "%", "%25") }

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}

// WriteSummary adds the outcome to the job's summary, if there is one.
func (o *Outcome) WriteSummary() error {
	return appendTo("GITHUB_STEP_SUMMARY", o.Markdown(summaryLimit))
}

// WriteOutputs sets the step's outputs. None holds text from a skill.
func (o *Outcome) WriteOutputs() error {
	widens := slices.ContainsFunc(o.Skills, func(s Checked) bool { return s.Change.Widens() })
	return appendTo("GITHUB_OUTPUT", fmt.Sprintf("passed=%t\nchecked=%d\nwidens=%t\n", o.ExitCode() == 0, len(o.Skills), widens))
}

// SetSARIFOutput tells later steps that there is a file to upload.
func SetSARIFOutput(file string) error { return appendTo("GITHUB_OUTPUT", "sarif="+file+"\n") }

func appendTo(variable, text string) error {
	name := os.Getenv(variable)
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
