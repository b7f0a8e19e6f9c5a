package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/forge"
	"assay/internal/lock"
	"assay/internal/policy"
	"assay/internal/report"
	"assay/internal/source"
)

func init() { register(newCICommand) }

// job is one invocation of assay ci.
type job struct {
	paths, base, policyFile, sarifFile, qualityFile string
	all, probe, trial, failOnWarning, comment       bool
	issue                                           int
	gate, format                                    *string

	cmd *cobra.Command
	// service is nil outside CI.
	service  forge.Forge
	change   forge.Change
	checkout *forge.Checkout
	rules    forge.Rules
	// library is the skills that paths names, and chosen those of them to check.
	library, chosen []source.Ref
	tests           []evidence.SkillTest
	// gated holds the gate's results by path.
	gated map[string]*lock.Result
	// editsRules says that the change edits a policy or a lock.
	editsRules bool
	forge.Outcome
}

func newCICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ci",
		GroupID: groupEnforce,
		Short:   "Check the skills that a pull or merge request changes, and report there",
		Long: `Lint and check each skill in which a file changed, and apply assay.lock if there
is one. In GitHub Actions or GitLab CI it finds the change by itself, judges it by
the base branch's policy, and keeps one comment up to date. Elsewhere, name the base.`,
		Example: "  assay ci --base origin/main\n  assay ci --all --issue 12",
		Args:    cobra.NoArgs,
	}
	j, flags := &job{cmd: cmd}, cmd.Flags()
	flags.StringVar(&j.paths, "paths", "**/SKILL.md", "the `globs` of the skills to look at, separated by commas or lines")
	flags.StringVar(&j.base, "base", "", "compare with this `commit` (default: the base of the request or push)")
	flags.BoolVar(&j.all, "all", false, "check every skill, changed or not")
	flags.BoolVar(&j.probe, "probe", false, "replay the skills' activation scenarios")
	flags.BoolVar(&j.trial, "trial", false, "run the skills' code in the sandbox")
	flags.BoolVar(&j.failOnWarning, "fail-on-warning", false, "fail on lint and security warnings too")
	flags.BoolVar(&j.comment, "comment", true, "keep a comment on the request up to date")
	flags.IntVar(&j.issue, "issue", 0, "post the report as a new comment on the issue with this `number`")
	flags.StringVar(&j.policyFile, "policy", "", "the operator's policy `file`; one in the repository is read from the base")
	flags.StringVar(&j.sarifFile, "sarif", "", "write every skill's findings to this SARIF `file`")
	flags.StringVar(&j.qualityFile, "code-quality", "", "write them to this `file` as a GitLab Code Quality report")
	j.gate = choiceFlag(cmd, "gate", "apply assay.lock; auto does if the change or its base has one", "auto", "true", "false")
	j.format = formatFlag(cmd, "markdown")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if j.service, err = forge.Detect(); err != nil {
			return err
		}
		if j.issue < 0 || j.issue != 0 && j.service == nil {
			return errors.New("--issue takes an issue's number, in a job of GitHub Actions or GitLab CI")
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		return j.run(ctx, cmd.OutOrStdout())
	}
	return cmd
}

func (j *job) run(ctx context.Context, out io.Writer) error {
	_, onGitHub := j.service.(*forge.GitHub)
	resume := func() {}
	if onGitHub {
		// The runner reads two streams in no fixed order, so a quotation could overtake the pause.
		if *j.format == "text" {
			os.Stderr = os.Stdout
		}
		resume = forge.PauseCommands(j.cmd.ErrOrStderr())
	}
	// Even a job that cannot start says so, or its last comment would stand.
	j.failWith("", j.examine(ctx))
	if j.service != nil && ctx.Err() == nil {
		j.publish(ctx)
	}
	if onGitHub {
		if err := errors.Join(j.WriteSummary(), j.WriteOutputs()); err != nil {
			j.skip("The job's summary or outputs were not written: %v.", err)
		}
	}
	err := j.print(out)
	if resume(); onGitHub {
		j.Annotate(j.cmd.ErrOrStderr())
	}
	if code := j.ExitCode(); err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}

func (j *job) skip(format string, args ...any) {
	j.Skipped = append(j.Skipped, fmt.Sprintf(format, args...))
}

func (j *job) fail(skill string, code exitCode, format string, args ...any) {
	j.Failures = append(j.Failures, forge.Failure{Skill: skill, Message: fmt.Sprintf(format, args...), Code: int(code)})
}

// failWith records an error, if there is one, that kept something from being checked.
func (j *job) failWith(skill string, err error) {
	if failure.IsInfrastructure(err) {
		j.fail(skill, errInfrastructure, "%v", err)
	} else if err != nil {
		j.fail(skill, errUsage, "%v", err)
	}
}

// open finds the change, and moves to the repository's root, from which a forge names files.
func (j *job) open(ctx context.Context) (err error) {
	if j.service != nil {
		j.change = j.service.Change()
	}
	if j.base != "" {
		// Whoever names a base on their own machine may accept findings there.
		j.change = forge.Change{Number: j.change.Number, Proposed: true, Vouched: j.change.Number == 0, Base: j.base, Local: true}
	}
	if j.all && !j.change.Proposed {
		j.change.Base = ""
	}
	j.Commit = j.change.Head
	if j.checkout, err = forge.Open(ctx, j.change); j.checkout != nil && err != nil && !j.change.Proposed {
		j.skip("The commit before this push cannot be fetched, so every skill is checked.")
	} else if err != nil {
		return err
	}
	for _, file := range []*string{&j.policyFile, &j.sarifFile, &j.qualityFile} {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(j.checkout.Root, j.checkout.Folder, *file)
		}
	}
	return os.Chdir(j.checkout.Root)
}

func (j *job) choose(ctx context.Context) error {
	found, err := source.Find("./" + j.checkout.Folder)
	if err != nil && !errors.Is(err, source.ErrNoSkill) {
		return err
	}
	if j.library, err = j.checkout.Matching(found, j.paths); err != nil {
		return err
	}
	if len(j.library) == 0 {
		j.skip("No skill matches %s.", j.paths)
	}
	if j.chosen, j.Compared = j.library, !j.all && j.checkout.ForkPoint != ""; !j.Compared {
		return nil
	}
	files, err := j.checkout.ChangedFiles(ctx)
	j.chosen = j.checkout.Touched(j.library, found, files)
	if j.change.Number != 0 {
		j.refuseOutsiders()
	}
	for _, file := range files {
		isPolicy := strings.HasPrefix(path.Base(file), strings.TrimSuffix(policy.WorkspaceFile, "yaml")) || filepath.Join(j.checkout.Root, file) == j.policyFile
		if isPolicy && j.change.Proposed {
			j.skip("The edit of %s was not applied: a policy counts once it is merged, so review it with care.", file)
		}
		j.editsRules = j.editsRules || isPolicy || path.Base(file) == lock.FileName
	}
	return err
}

// refuseOutsiders keeps a request from having the runner's own files quoted in its comment.
func (j *job) refuseOutsiders() {
	for _, ref := range slices.Clone(j.chosen) {
		if !j.checkout.Holds(ref) {
			j.fail(ref.Path, errSkillFailed, "It is a link that leads out of the repository.")
			same := func(other source.Ref) bool { return other.Path == ref.Path }
			j.chosen, j.library = slices.DeleteFunc(j.chosen, same), slices.DeleteFunc(j.library, same)
		}
	}
}

// examine goes on past whatever fails only one step.
func (j *job) examine(ctx context.Context) error {
	if err := j.open(ctx); err != nil {
		return err
	}
	if err := j.choose(ctx); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "assay-base-")
	if err != nil {
		return failure.Infrastructure("%w", err)
	}
	defer os.RemoveAll(scratch)
	if j.change.Proposed {
		j.rules, err = j.checkout.BaseRules(ctx, j.policyFile, scratch)
	} else {
		j.rules, err = j.checkout.OwnRules(j.policyFile)
	}
	if err != nil {
		return err
	}
	options, err := checkOptions()
	if err != nil {
		return err
	}
	options.Policy = j.rules.Policy
	// These come first, so that the check shows the evidence that they store.
	if *j.gate == "true" || *j.gate == "auto" && j.rules.Gated {
		j.failWith("", j.applyGate(ctx))
	}
	if j.trial {
		j.failWith("", j.runTrials(ctx))
	}
	if j.probe {
		j.runProbes(ctx)
	}
	j.checkChosen(ctx, options)
	return cmp.Or(j.writeReports(j.checkLibrary(options)), ctx.Err())
}

// writeReports covers unchanged skills too, since a forge takes a missing finding for a fixed one.
func (j *job) writeReports(whole evidence.Report) error {
	// Unlike textfile.Write, this replaces a link that the change may have put there.
	write := func(file string, encode func(io.Writer) error) error {
		var data bytes.Buffer
		if err := encode(&data); err != nil {
			return err
		}
		if err := atomic.WriteFile(file, &data); err != nil {
			return err
		}
		return os.Chmod(file, 0o644)
	}
	if j.qualityFile != "" {
		if err := write(j.qualityFile, func(w io.Writer) error { return forge.WriteCodeQuality(w, whole) }); err != nil {
			return err
		}
	}
	if j.sarifFile == "" {
		return nil
	}
	if err := write(j.sarifFile, func(w io.Writer) error {
		return report.Write("sarif", w, whole, report.Options{Version: version(), Rules: check.Rules()})
	}); err != nil {
		return err
	}
	return forge.SetSARIFOutput(j.sarifFile)
}

// publish fails the job only for an audit, whose comment is all that it is for.
func (j *job) publish(ctx context.Context) {
	thread := j.service.Comments(j.issue)
	if j.issue != 0 {
		if err := thread.Post(ctx, j.Markdown(thread.Limit)); err != nil {
			j.failWith("", fmt.Errorf("the report was not posted: %w", err))
		}
		return
	}
	if !j.comment || j.change.Number == 0 {
		return
	}
	nothingToSay := len(j.Skills)+len(j.Failures) == 0 && !j.editsRules
	folder := "."
	if j.checkout != nil {
		folder = j.checkout.Folder
	}
	if err := thread.Update(ctx, forge.Marker(folder, j.paths), j.Markdown(thread.Limit), nothingToSay); err != nil {
		j.skip("The comment was not written: %v.", err)
	}
}
