package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/lock"
	"assay/internal/report"
)

func init() { register(newInitCommand) }

// scaffold is one thing that init can set up in a project.
type scaffold struct {
	// flag asks for it. One without a flag is set up when no flag is given.
	flag, usage string
	// impliedBy is a flag of its own that asks for it too.
	impliedBy string
	// prepare adds any further flags, and returns what does the work.
	prepare func(*cobra.Command) func(project string, out *report.Printer) error
}

// scaffolds is filled by each scaffold's file.
var scaffolds []scaffold

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init [DIR]",
		GroupID: groupSetUp,
		Short:   "Set a project up to check its skills",
		Long:    "Write a GitHub workflow that checks pull requests, or what the flags ask for. No workflow is overwritten.",
		Example: "  assay init --action OWNER/REPO@REF --drift\n  assay init --hook",
		Args:    cobra.MaximumNArgs(1),
	}
	type step struct {
		asked     *bool
		impliedBy string
		run       func(string, *report.Printer) error
	}
	var steps []step
	for _, s := range scaffolds {
		next := step{impliedBy: s.impliedBy, run: s.prepare(cmd)}
		if s.flag != "" {
			next.asked = cmd.Flags().Bool(s.flag, false, s.usage)
		}
		steps = append(steps, next)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		project, err := projectFolder(args)
		if err != nil {
			return err
		}
		chosen := slices.DeleteFunc(slices.Clone(steps), func(s step) bool {
			return (s.asked == nil || !*s.asked) && !cmd.Flags().Changed(s.impliedBy)
		})
		if len(chosen) == 0 {
			chosen = slices.DeleteFunc(steps, func(s step) bool { return s.asked != nil })
		}
		out := report.NewPrinter(cmd.OutOrStdout())
		for _, s := range chosen {
			if err = s.run(project, out); err != nil {
				break
			}
		}
		return errors.Join(err, out.Flush())
	}
	return cmd
}

// projectFolder is the argument, or else the folder of the lock or the repository's root.
func projectFolder(args []string) (string, error) {
	if len(args) == 0 {
		site, err := lock.Find(".")
		return nearby(site.Dir()), err
	}
	if info, err := os.Stat(args[0]); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", args[0])
	}
	return args[0], nil
}
