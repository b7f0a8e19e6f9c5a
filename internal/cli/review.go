package cli

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/finding"
	"assay/internal/model"
	"assay/internal/report"
	"assay/internal/review"
	"assay/internal/scan/pattern"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/store"
	"assay/internal/terminal"
	"assay/internal/verdict"
)

func init() { register(newReviewCommand) }

// reviewRun is one invocation of assay review.
type reviewRun struct {
	models             []string
	partSize, maxParts int
	concurrency        int
	dryRun             bool
	reviewer           review.Reviewer
	options            check.Options
}

func newReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "review [SKILL|DIR...]",
		GroupID: groupInspect,
		Short:   "Have models read a skill for attacks written as ordinary prose",
		Long: `Review sends a skill's text, with its secrets redacted, to four specialist
prompts on each model. It can add findings, and never clears one. A refusal or a
malformed reply exits with 3.`,
		Example: "  assay review skills/pdf\n  assay review skills --model claude-sonnet-4-6 --model gpt-5",
	}
	var run reviewRun
	flags := cmd.Flags()
	// No assay.yaml chooses the model: a skill could ship one, and pick its own reviewer.
	flags.StringSliceVar(&run.models, "model", []string{config.Default().Model}, "the `name` of a model that reviews; repeat it for several")
	flags.IntVar(&run.partSize, "part-size", review.DefaultPartSize, "the most `bytes` of skill text in one request")
	flags.IntVar(&run.maxParts, "max-parts", 50, "refuse a skill that needs more parts than this")
	flags.IntVar(&run.concurrency, "concurrency", 3, "skills at a time")
	flags.BoolVar(&run.reviewer.Fresh, "fresh", false, "ask again, rather than reuse cached answers")
	flags.BoolVar(&run.dryRun, "dry-run", false, "print the text that would be sent, and send nothing")
	format := formatFlag(cmd)
	failOn := choiceFlag(cmd, "fail-on", "the finding, of the review or the scanner, that exits with 1", "critical", "warning", "never")
	loadPolicy := policyFlag(cmd)
	part := shardFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if run.partSize < review.MinPartSize || run.concurrency < 1 || run.concurrency > 64 {
			return fmt.Errorf("--part-size must be at least %d, and --concurrency from 1 to 64", review.MinPartSize)
		}
		refs, err := findTargets(args)
		if err != nil {
			return err
		}
		refs = part.take(refs)
		if run.dryRun {
			return run.preview(cmd, refs)
		}
		if run.options, err = checkOptions(); err != nil {
			return err
		}
		if run.options.Policy, err = loadPolicy("."); err != nil {
			return err
		}
		if err := run.connect(); err != nil {
			return err
		}
		skills, spent := []evidence.Assessment{}, evidence.Review{}
		p := report.NewPrinter(cmd.OutOrStdout())
		var result error
		unfinished := 0
		for a, err := range run.each(cmd.Context(), refs) {
			if err != nil {
				return err
			}
			if !a.Review.Complete {
				unfinished++
			}
			if *failOn != "never" && reviewFails(a, finding.Severity(*failOn)) {
				result = errSkillFailed
			}
			spent.Calls, spent.Cached = spent.Calls+a.Review.Calls, spent.Cached+a.Review.Cached
			spent.Usage.Add(a.Review.Usage)
			if *format == "json" {
				skills = append(skills, a)
				continue
			}
			p.Review(a, run.options.Policy.ReviewCounts)
			p.Blank()
			if err := p.Flush(); err != nil {
				return err
			}
		}
		if unfinished > 0 {
			result = failure.Infrastructure("the review of %s did not finish; the same command asks only for what is missing", report.Count(unfinished, "skill"))
		}
		if *format == "json" {
			return cmp.Or(writeJSON(cmd.OutOrStdout(), evidence.Report{Schema: evidence.Schema, Skills: skills, Pairs: []evidence.Pair{}, Shard: part.envelope(result)}), result)
		}
		p.Line("%s", report.Faint.Of(fmt.Sprintf("%s, %s from the cache · %s", report.Count(spent.Calls, "call"), report.Count(spent.Cached, "answer"), report.Spending(spent.Usage))))
		return cmp.Or(p.Flush(), result)
	}
	return cmd
}

func (r *reviewRun) connect() error {
	r.reviewer.Store = *r.options.Store
	for _, name := range r.models {
		client, err := model.New(name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(r.reviewer.Models, func(other *model.Client) bool { return other.Name == client.Name }) {
			return fmt.Errorf("--model names %s twice", client.Name)
		}
		r.reviewer.Models = append(r.reviewer.Models, client)
	}
	if len(r.models) == 0 {
		return fmt.Errorf("--model needs a name")
	}
	return nil
}

// scout gives the specialists what the scanner alone says, so that their
// prompts, and the cache, do not change with the stored evidence.
func (r *reviewRun) scout(b *skill.Bundle) *review.Dossier {
	return review.Scout(b, check.Bundle(b, check.Options{}), r.partSize, pattern.Redact)
}

func (r *reviewRun) preview(cmd *cobra.Command, refs []source.Ref) error {
	for _, ref := range refs {
		for _, text := range r.scout(ref.Load()).Parts {
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), text); err != nil { // the scout has escaped it
				return err
			}
		}
	}
	return nil
}

// each reviews several skills at a time, and yields them in order.
func (r *reviewRun) each(ctx context.Context, refs []source.Ref) iter.Seq2[evidence.Assessment, error] {
	type reviewed struct {
		a   evidence.Assessment
		err error
	}
	return func(yield func(evidence.Assessment, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var queue []chan reviewed
		for len(refs)+len(queue) > 0 {
			for ; len(refs) > 0 && len(queue) < r.concurrency; refs = refs[1:] {
				ref, done := refs[0], make(chan reviewed, 1)
				queue = append(queue, done)
				go func() {
					a, err := r.skill(ctx, ref.Load())
					done <- reviewed{a, err}
				}()
			}
			if next := <-queue[0]; !yield(next.a, next.err) {
				return
			}
			queue = queue[1:]
		}
	}
}

func (r *reviewRun) skill(ctx context.Context, b *skill.Bundle) (evidence.Assessment, error) {
	dossier := r.scout(b)
	var result evidence.Review
	if parts := len(dossier.Parts); parts > r.maxParts {
		result = r.reviewer.Decline(dossier, fmt.Sprintf("nothing was sent, because the skill takes %d parts; pass --max-parts %d to pay for them", parts, parts))
	} else {
		fmt.Fprintf(os.Stderr, "Reviewing %s: %s for each model\n", terminal.Escape(b.Path), report.Count(dossier.FirstCalls(), "question"))
		result = r.reviewer.Review(ctx, dossier)
	}
	if result.Complete {
		if err := store.Reviews.Put(*r.options.Store, b.Hash, "", result); err != nil {
			return evidence.Assessment{}, failure.Infrastructure("the review could not be saved: %w", err)
		}
	}
	a := check.Bundle(b, r.options)
	a.Review = &result
	verdict.Decide(&a, verdict.Options{TrustReview: r.options.Policy.ReviewCounts})
	return a, nil
}

// reviewFails counts the scanner's findings too, disputed or not, so that a
// fooled reviewer cannot turn a failure into a pass.
func reviewFails(a evidence.Assessment, threshold finding.Severity) bool {
	findings := verdict.Security(&a)
	for _, opinion := range a.Review.Findings {
		findings = append(findings, opinion.Finding)
	}
	return len(a.Unread) > 0 || slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity.Rank() >= threshold.Rank() })
}
