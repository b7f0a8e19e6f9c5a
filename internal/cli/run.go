package cli

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/enforce"
	"assay/internal/report"
	"assay/internal/store"
)

func init() { register(newRun) }

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run (--skill DIR | --workspace-only) [flags] -- COMMAND...",
		Short:   "Run a command with only the permissions that a skill was granted",
		GroupID: groupEnforce,
		Long: `Run a command in a sandbox. It may do what the skill requests and your policy permits.
Everything else is denied, for every process that it starts, and written to an audit log.

The exit code is the command's own, or 125 if Assay could not run it.`,
		Example: `  assay run --skill skills/pdf -- python3 skills/pdf/scripts/fill.py form.pdf
  assay run --workspace-only -- npm test
  assay run --workspace-only -- claude`,
	}
	o := enforce.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	target := flags.String("skill", "", "the `skill` whose grant applies")
	workspaceOnly := flags.Bool("workspace-only", false, "with no skill, confine the command to the project")
	flags.StringVar(&o.Workspace, "workspace", ".", "the project's `folder`")
	flags.StringVar(&o.Audit, "audit", "", "append the audit log to this `file` (default: a new one in your state folder)")
	flags.StringArrayVar(&o.Env, "env", nil, "pass on a variable that is no secret, as `NAME` or NAME=value")
	quiet := flags.BoolP("quiet", "q", false, "print no summary unless something was denied")
	loadPolicy := policyFlag(cmd)

	run := func() (outcome *enforce.Outcome, err error) {
		switch {
		case (*target != "") == *workspaceOnly:
			return nil, errors.New("give either --skill DIR or --workspace-only")
		case len(o.Command) == 0:
			return nil, errors.New("name the command after --, as in: assay run --workspace-only -- npm test")
		case *target != "":
			if o.Skill, err = loadSkill(*target); err != nil {
				return nil, err
			}
		}
		if o.Policy, err = loadPolicy(o.Workspace); err != nil {
			return nil, err
		}
		if o.Store, err = store.Open(); err != nil {
			return nil, err
		}
		return enforce.Run(cmd.Context(), o)
	}
	// Any other code could be the command's.
	ownFailure := func(_ *cobra.Command, err error) error {
		printError(err)
		return exitCode(enforce.ExitFailure)
	}
	cmd.SetFlagErrorFunc(ownFailure)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		o.Command = args
		outcome, err := run()
		if err != nil {
			return ownFailure(cmd, err)
		}
		printRun(cmd.ErrOrStderr(), outcome, *quiet)
		return exitCode(outcome.ExitCode)
	}
	return cmd
}

// maxDenials is how many are explained. The audit log has them all.
const maxDenials = 12

func printRun(w io.Writer, outcome *enforce.Outcome, quiet bool) {
	p := report.NewPrinter(w)
	defer p.Flush()
	if outcome.StartError != "" {
		p.Line("assay: %s", outcome.StartError)
	}
	for _, note := range outcome.Notes {
		p.Line("assay: %s", note)
	}
	denials, folded := outcome.Denials()
	total := len(denials)
	for _, d := range denials {
		total += d.Others
	}
	if total == 0 {
		if !quiet && outcome.StartError == "" {
			p.Line("%s", report.Faint.Of("assay: "+report.Count(outcome.Allowed(), "effect")+" allowed, none denied. Audit log: "+outcome.Audit))
		}
		return
	}
	p.Line("\nassay: %s, %d allowed", report.Bad.Of(report.Count(total, "effect")+" denied"), outcome.Allowed())
	shown := denials[:min(len(denials), maxDenials)]
	for _, d := range shown {
		object := d.Object
		if d.Others > 0 {
			object += " and " + report.Count(d.Others, "other file") + " there"
		}
		p.Line("  %s %s %s %s", report.Bad.Of(report.MarkBad), d.Kind, report.Strong.Of(object), report.Faint.Of("by "+cmp.Or(d.Program, "the command")+": "+d.Reason))
		if d.Manifest != "" {
			p.Line("      in a manifest:  %s", report.Accent.Of(d.Manifest))
		}
		if d.Policy != "" {
			p.Line("      in your policy: %s", report.Accent.Of(d.Policy))
		}
	}
	if len(denials) > maxDenials {
		p.Line("  … and %d more", len(denials)-maxDenials)
	}
	starters := outcome.Starters(shown)
	if starters.Manifest != "" {
		p.Line("A first manifest replaces the defaults. To keep them as well:\n  %s", starters.Manifest)
	}
	if starters.Policy != "" {
		p.Line("A first permit replaces the defaults. To keep them as well:\n  %s", starters.Policy)
	}
	closing := "Audit log: " + outcome.Audit
	if folded > 0 {
		closing = "Not shown: " + report.Count(folded, "routine probe") + " for configuration and caches. " + closing
	}
	p.Line("%s", report.Faint.Of(closing))
}
