package cli

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/lock"
	"assay/internal/report"
)

func init() { register(newDiffCommand) }

// skillVersion is one side of a diff.
type skillVersion struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Path        string          `json:"path"`
	Hash        string          `json:"hash"`
	Status      evidence.Status `json:"status"`
}

type diffReport struct {
	Schema int          `json:"schema"`
	Old    skillVersion `json:"old"`
	New    skillVersion `json:"new"`
	Widens bool         `json:"widens"`
	lock.Change
}

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "diff OLD NEW",
		GroupID: groupInspect,
		Short:   "Show what an update of a skill can newly do",
		Example: "  assay diff ~/.claude/skills/pdf ~/Downloads/pdf.zip",
		Args:    cobra.ExactArgs(2),
	}
	format := formatFlag(cmd)
	exit := cmd.Flags().Bool("exit-code", false, "exit with 1 if NEW has a new effect, request or finding")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		old, err := loadSkill(args[0])
		if err != nil {
			return err
		}
		updated, err := loadSkill(args[1])
		if err != nil {
			return err
		}
		before, after := check.Bundle(old, check.Options{}), check.Bundle(updated, check.Options{})
		change := lock.Diff(old, before, updated, after)
		r := diffReport{evidence.Schema, versionOf(before), versionOf(after), change.Widens(), change}
		if *format == "json" {
			err = writeJSON(cmd.OutOrStdout(), r)
		} else {
			err = r.print(report.NewPrinter(cmd.OutOrStdout()))
		}
		if err == nil && *exit && r.Widens {
			return errSkillFailed
		}
		return err
	}
	return cmd
}

func versionOf(a evidence.Assessment) skillVersion {
	return skillVersion{a.Name, a.Description, a.Path, a.Hash, a.Status}
}

func (r diffReport) print(out *report.Printer) error {
	out.Line("%s  %s", report.Strong.Of(r.New.Name), report.Faint.Of(r.Old.Path+" → "+r.New.Path))
	if r.Old.Hash == r.New.Hash {
		out.Line("%s The two are identical.", report.Good.Of(report.MarkGood))
		return out.Flush()
	}
	for _, field := range [][3]string{
		{"name", r.Old.Name, r.New.Name}, {"description", r.Old.Description, r.New.Description}, {"status", string(r.Old.Status), string(r.New.Status)},
	} {
		if field[1] != field[2] {
			printField(out, field[0], []string{"- " + field[1], "+ " + field[2]})
		}
	}
	printChange(out, r.New.Path, r.Change)
	printField(out, "no longer", effectLines(r.Dropped))
	if r.Widens {
		counts := []string{report.Count(len(r.Effects), "new effect"), report.Count(len(r.Requests), "new request"), report.Count(len(r.Findings), "new finding")}
		counts = slices.DeleteFunc(counts, func(count string) bool { return strings.HasPrefix(count, "0 ") })
		out.Line("\n%s The update has %s.", report.Warn.Of(report.MarkWarn), english.WordSeries(counts, "and"))
	} else {
		out.Line("\n%s The scan finds nothing that the update can newly do.", report.Good.Of(report.MarkGood))
	}
	return out.Flush()
}
