package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/conflict"
	"assay/internal/evidence"
	"assay/internal/report"
	"assay/internal/skill"
	"assay/internal/source"
)

func init() { register(newConflictsCommand) }

func newConflictsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "conflicts [DIR...]",
		GroupID: groupAuthor,
		Short:   "Find skills that share a name, or whose descriptions overlap",
		Long: `Find skills that an agent could confuse. Exits with 1 if two share a name;
overlapping descriptions are only reported.`,
		Example: "  assay conflicts skills\n  assay conflicts skills --threshold 0.5",
	}
	format := formatFlag(cmd)
	threshold := cmd.Flags().Float64("threshold", 0.3, "the share of their words, from 0 to 1, that two descriptions must have in common")
	limit := cmd.Flags().Int("limit", 100, "how many overlaps to list, the closest first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if inRange := *threshold >= 0 && *threshold <= 1; !inRange {
			return fmt.Errorf("--threshold is %v; choose from 0 to 1", *threshold)
		}
		if *limit < 0 {
			return errors.New("--limit cannot be negative")
		}
		refs, err := findSkills(args)
		if err != nil && (len(args) != 1 || !errors.Is(err, source.ErrNoSkill)) {
			return err // one empty library has no conflicts, and is no mistake
		}
		skills := slices.Collect(source.Map(refs, func(b *skill.Bundle) conflict.Skill {
			return conflict.Skill{Name: strings.Clone(b.Name()), Path: b.Path, Description: strings.Clone(b.Document.Description)}
		}))
		found := conflict.Find(skills, *threshold, *limit)
		var result error
		if len(found.Duplicates) > 0 {
			result = errSkillFailed
		}
		if *format == "text" {
			return cmp.Or(report.Conflicts(cmd.OutOrStdout(), found), result)
		}
		return cmp.Or(writeJSON(cmd.OutOrStdout(), struct {
			Schema int `json:"schema"`
			conflict.Result
		}{evidence.Schema, found}), result)
	}
	return cmd
}
