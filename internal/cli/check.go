package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/report"
	"assay/internal/store"
)

func init() { register(newCheckCommand) }

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check [TARGET...]",
		GroupID: groupInspect,
		Short:   "Say what a skill does, what is wrong with it, and whether to use it",
	}
	format := reportFormatFlag(cmd)
	failOn := choiceFlag(cmd, "fail-on", "when to exit with 1", "critical", "warning", "never")
	part := shardFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		refs, err := findTargets(args)
		if err != nil {
			return err
		}
		refs = part.take(refs)
		options, err := checkOptions()
		if err != nil {
			return err
		}
		out := report.NewWriter(*format, cmd.OutOrStdout(), report.Options{Total: len(refs)})
		var result error
		for a := range check.Each(refs, options) {
			if *failOn != "never" && (a.Recommendation == evidence.DoNotUse || len(a.Unread) > 0) {
				result = errSkillFailed
			}
			if err := out.Skill(a); err != nil {
				return err
			}
		}
		if err := out.Close(nil, part.envelope(result)); err != nil {
			return err
		}
		return result
	}
	return cmd
}

// reportFormatFlag adds --format with every format of a check's report.
func reportFormatFlag(cmd *cobra.Command) *string {
	return formatFlag(cmd, slices.DeleteFunc(report.Formats(), func(name string) bool { return name == "text" || name == "json" })...)
}

// checkOptions returns what a check consults on this machine.
func checkOptions() (check.Options, error) {
	evidenceStore, err := store.Open()
	return check.Options{Store: &evidenceStore, Configs: new(config.Finder), Warn: warnOnce()}, err
}
