package cli

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/osv"
	"assay/internal/report"
	"assay/internal/source"
	"assay/internal/store"
)

func init() { register(newCheckCommand) }

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check [TARGET...]",
		GroupID: groupInspect,
		Short:   "Say what a skill does, what is wrong with it, and whether to use it",
		Long: `Say what a skill does, what is wrong with it, and whether to use it. Nothing in
the skill is run.

A target is a skill's folder or SKILL.md, a tree of skills, a zip or tar archive,
or a git URL. With none, this folder's skill or this project's skills are checked.
Exits with 1 if a skill should not be used, or has a file that could not be read.`,
		Example: `  assay check ./pdf-tools
  assay check https://github.com/OWNER/REPO/tree/main/skills/pdf
  assay check --installed
  assay check skills --format sarif > assay.sarif`,
	}
	newReport := reportFlags(cmd)
	failOn := choiceFlag(cmd, "fail-on", "when to exit with 1", "critical", "warning", "never")
	installed := cmd.Flags().Bool("installed", false, "check every skill and plugin that Claude Code, Codex, Gemini CLI or OpenCode would load here")
	online := osvFlag(cmd)
	loadPolicy := policyFlag(cmd)
	part := shardFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := checkOptions()
		if err != nil {
			return err
		}
		if options.Policy, err = loadPolicy("."); err != nil {
			return err
		}
		if *online {
			options.Advisories = onlineAdvisories()
		}
		refs, err := checkTargets(args, *installed)
		if err != nil {
			return err
		}
		refs = part.take(refs)
		progress := report.NewProgress(cmd.ErrOrStderr(), "Checking", len(refs))
		defer progress.Clear()
		out := newReport(progress.Above(cmd.OutOrStdout()), len(refs))
		var result error
		var contacts check.Contacts
		for a := range check.Each(refs, options) {
			if fails(a, *failOn) {
				result = errSkillFailed
			}
			contacts.Add(a)
			if err := out.Skill(a); err != nil {
				return err
			}
			progress.Step(a.Path)
		}
		result = cmp.Or(options.Advisories.Err(), result)
		if err := out.Close(contacts.Pairs(), part.envelope(result)); err != nil {
			return err
		}
		return result
	}
	return cmd
}

func checkTargets(args []string, installed bool) ([]source.Ref, error) {
	if !installed {
		return findTargets(args)
	}
	folders, err := source.InstalledFolders()
	if err != nil {
		return nil, err
	}
	refs, err := source.FindAmong(folders, args...)
	if err == nil && len(refs) == 0 {
		printError(errors.New("no skill is installed for Claude Code, Codex, Gemini CLI or OpenCode"))
	}
	return refs, err
}

func fails(a evidence.Assessment, failOn string) bool {
	refused := a.Recommendation == evidence.DoNotUse || len(a.Unread) > 0
	return failOn != "never" && refused || failOn == "warning" && a.Status != evidence.Clean
}

// reportFlags adds --format and --verbose, and returns what starts a check's report.
func reportFlags(cmd *cobra.Command) func(w io.Writer, total int) report.Writer {
	format := reportFormatFlag(cmd)
	verbose := cmd.Flags().BoolP("verbose", "v", false, "show every skill, effect, note and lint finding in full")
	return func(w io.Writer, total int) report.Writer {
		return report.NewWriter(*format, w, report.Options{Version: version(), Rules: check.Rules(), Total: total, Verbose: *verbose})
	}
}

// reportFormatFlag adds --format with every format of a check's report.
func reportFormatFlag(cmd *cobra.Command) *string {
	return formatFlag(cmd, slices.DeleteFunc(report.Formats(), func(name string) bool { return name == "text" || name == "json" })...)
}

// checkOptions returns what a check consults on this machine.
func checkOptions() (check.Options, error) {
	evidenceStore, err := store.Open()
	return check.Options{Store: &evidenceStore, Configs: new(config.Finder), Advisories: osv.Offline(evidenceStore.Dir), Warn: warnOnce()}, err
}
