package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/report"
)

func init() { register(newRulesCommand) }

func newRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules [ID]",
		GroupID: groupAuthor,
		Short:   "List the rules, or explain one",
		Long:    "List the rules, or explain those with an id, a category or a SkillScan code.",
		Example: "  assay rules\n  assay rules missing-file\n  assay rules SC2",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
			for _, r := range check.Rules() {
				ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Title))
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
	}
	format := formatFlag(cmd, "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rules, show := check.Rules(), report.RuleList
		if len(args) == 1 {
			var err error
			if rules, err = selectRules(rules, args[0]); err != nil {
				return err
			}
			show = report.RuleDetails
		}
		switch *format {
		case "json":
			return writeJSON(cmd.OutOrStdout(), struct {
				Schema int            `json:"schema"`
				Rules  []finding.Rule `json:"rules"`
			}{evidence.Schema, rules})
		case "markdown":
			show = report.RuleReference
		}
		return show(cmd.OutOrStdout(), rules)
	}
	return cmd
}

func selectRules(rules []finding.Rule, name string) ([]finding.Rule, error) {
	selected := slices.DeleteFunc(slices.Clone(rules), func(r finding.Rule) bool {
		return !strings.EqualFold(name, r.ID) && !strings.EqualFold(name, r.Taxonomy) && !strings.EqualFold(name, string(r.Category))
	})
	if len(selected) > 0 {
		return selected, nil
	}
	for _, r := range rules {
		if strings.Contains(r.ID, name) || levenshtein.ComputeDistance(name, r.ID) <= 3 {
			return nil, fmt.Errorf("there is no rule %q; did you mean %q?", name, r.ID)
		}
	}
	return nil, fmt.Errorf(`there is no rule %q; "assay rules" lists them`, name)
}
