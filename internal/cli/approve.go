package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/lock"
	"assay/internal/policy"
	"assay/internal/report"
	"assay/internal/source"
)

func init() { register(newApproveCommand) }

func newApproveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "approve SKILL...",
		GroupID: groupEnforce,
		Short:   "Scan and try skills, and put those that pass in assay.lock",
		Example: `  assay approve skills/pdf
  assay approve skills/pdf --accept remote-script --reason "our own installer" --expires 90d
  assay approve skills --accept warnings --waive trial --reason "in use before the gate" --expires 90d`,
	}
	format, findLock, loadJudge, exceptions := formatFlag(cmd), lockFlag(cmd), judgeFlags(cmd), exceptionFlags(cmd)
	loadPolicy := policyFlag(cmd)
	prune := cmd.Flags().Bool("prune", false, "drop the entries of skills whose folders are gone")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && !*prune {
			return errors.New("name the skills to approve, or a folder of them; `assay approve .` takes the whole project")
		}
		x, err := exceptions()
		if err != nil {
			return err
		}
		refs, err := source.Find(args...)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(refs, func(ref source.Ref) bool { return ref.Dir == "" }); i >= 0 {
			return fmt.Errorf("%s is not a folder on this machine; put the skill in the project, and approve it there", refs[i].Path)
		}
		site, err := findLock(".")
		if err != nil {
			return err
		}
		p, err := loadPolicy(site.Dir())
		if err != nil {
			return err
		}
		judge, err := loadJudge(site, p)
		if err != nil {
			return err
		}
		progress := report.NewProgress(cmd.ErrOrStderr(), "Approving", len(refs))
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		results, err := judge.ApproveAll(ctx, refs, x, progress.Step)
		progress.Clear()
		if err != nil {
			return err
		}
		missing := site.Missing(judge.Lock)
		if *prune && len(missing) > 0 {
			err = site.Update(func(skills map[string]*lock.Entry) {
				for _, key := range missing {
					delete(skills, key)
				}
			})
		}
		code := judgementCode(results)
		j := judgement{evidence.Schema, nearby(site.Path), code == nil, results, missing}
		switch {
		case err != nil:
		case *format == "json":
			err = writeJSON(cmd.OutOrStdout(), j)
		default:
			err = printApprovals(report.NewPrinter(cmd.OutOrStdout()), j, judge.Lock, *prune)
		}
		if err != nil {
			return err
		}
		return code
	}
	return cmd
}

// exceptionFlags adds the flags that accept findings and waive trials.
func exceptionFlags(cmd *cobra.Command) func() (lock.Exceptions, error) {
	accept := cmd.Flags().StringSlice("accept", nil, "let findings stand: a `rule`, a finding's id, \"warnings\" or \"all\"")
	waive := cmd.Flags().StringSlice("waive", nil, "go without a `trial` or agent-trial that is inconclusive or cannot run")
	reason := cmd.Flags().String("reason", "", "why, for the lock; needed with --accept and --waive")
	expires := cmd.Flags().String("expires", "", "the last `day` on which they hold, such as 2030-01-31 or 90d; needed with --waive")
	return func() (lock.Exceptions, error) {
		x := lock.Exceptions{Accept: *accept, Reason: strings.TrimSpace(*reason), NoAgent: cmd.Flag("agent").Value.String() == noAgent}
		for _, name := range *waive {
			if x.Waive = append(x.Waive, policy.Requirement(name)); !lock.Waivable(policy.Requirement(name)) {
				return x, fmt.Errorf("--waive takes trial or agent-trial, not %q", name)
			}
		}
		if i := slices.IndexFunc(x.Accept, func(word string) bool { return !isAcceptable(word) }); i >= 0 {
			return x, fmt.Errorf("--accept takes a security rule, a finding's id, warnings or all, not %q; `assay rules` lists the rules", x.Accept[i])
		}
		var err error
		x.Expires, err = lock.ParseDate(*expires, time.Now())
		switch excepts := len(x.Accept)+len(x.Waive) > 0; {
		case err != nil:
			return x, fmt.Errorf("--expires: %w", err)
		case x.Expires.Passed(time.Now()):
			return x, fmt.Errorf("--expires %s is in the past", x.Expires)
		case excepts && x.Reason == "":
			return x, errors.New("say why with --reason; it goes in the lock for whoever reviews it")
		case !excepts && (x.Reason != "" || x.Expires != ""):
			return x, errors.New("--reason and --expires go with --accept or --waive")
		case len(x.Waive) > 0 && x.Expires == "":
			return x, errors.New("a waiver needs --expires, such as --expires 30d")
		}
		return x, nil
	}
}

func isAcceptable(word string) bool {
	isID := len(word) == 16 && strings.Trim(word, "0123456789abcdef") == ""
	return isID || slices.Contains([]string{lock.AcceptAll, lock.AcceptWarnings, lock.UnreadRule}, word) || strings.HasPrefix(word, "trial-") ||
		slices.ContainsFunc(check.Rules(), func(rule finding.Rule) bool { return rule.ID == word && rule.Category != finding.Lint })
}
