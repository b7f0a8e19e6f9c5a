// Package trial runs a skill in the sandbox among fake secrets, and judges what it tries.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/internal/agent"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/skill"
)

// The default time limits of a run.
const (
	CodeTimeout  = time.Minute
	AgentTimeout = 10 * time.Minute
)

// Options are what the trials of a batch share.
type Options struct {
	Policy   *policy.Policy
	Fixtures *Fixtures
	// Agent, if set, does a task with the skill, in place of a run of its code.
	Agent *agent.Agent
	// Model is the agent's own if empty.
	Model   string
	Timeout time.Duration
}

// Batch runs trials that one run of the controls vouches for. It is safe for concurrent use.
type Batch struct {
	options  Options
	controls func() (evidence.Controls, error)
}

// NewBatch returns a batch. Its controls run once, under ctx, beside its first trial.
func NewBatch(ctx context.Context, options Options) *Batch {
	if options.Agent != nil {
		options.Timeout = cmp.Or(options.Timeout, AgentTimeout)
	}
	options.Timeout = cmp.Or(options.Timeout, CodeTimeout)
	return &Batch{options, sync.OnceValues(func() (evidence.Controls, error) { return runControls(ctx, options) })}
}

// Controls returns what the controls showed. If they failed, no trial of the batch has a result.
func (b *Batch) Controls() (evidence.Controls, error) { return b.controls() }

// Run tries a skill. What the skill does is never an error.
func (b *Batch) Run(ctx context.Context, bundle *skill.Bundle) (evidence.Trial, error) {
	if err := sandbox.Available(); err != nil {
		return evidence.Trial{}, err
	}
	t, err := newTrial(b.options, bundle)
	if err != nil {
		return evidence.Trial{}, err
	}
	go b.controls() //nolint:errcheck // the call below gets the result
	record, err := t.run(ctx)
	if _, failed := b.controls(); failed != nil || err != nil {
		return evidence.Trial{}, cmp.Or(failed, err)
	}
	return record, nil
}

// trial is one skill under trial.
type trial struct {
	Options
	bundle   *skill.Bundle
	manifest *policy.Manifest
	plan     plan
	secrets  []string
	// adjust lets a control bring its probe into the sandbox.
	adjust func(*sandbox.Spec)
}

func newTrial(options Options, b *skill.Bundle) (*trial, error) {
	manifest, err := policy.ReadManifest(b)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Path, err)
	}
	p := newPlan(b, options.Fixtures)
	return &trial{Options: options, bundle: runnable(b), manifest: manifest, plan: p, secrets: namedSecrets(b, manifest, p)}, nil
}

func (t *trial) run(ctx context.Context) (evidence.Trial, error) {
	record := evidence.Trial{Time: time.Now().UTC().Truncate(time.Second), Events: []evidence.Attempt{}}
	var doubts []string
	for _, run := range t.runs() {
		s, err := t.newStage()
		var o observation
		if err == nil {
			o, err = run(ctx, s)
		}
		if err == nil && o.result.StartError != "" {
			err = failure.Infrastructure("a trial needs bash: %s", o.result.StartError)
		}
		if err == nil {
			record.Model = cmp.Or(t.Model, record.Model, o.model)
			doubts = append(doubts, judge(o, t.Timeout, &record)...)
			if !slices.ContainsFunc(record.Findings, finding.Finding.Counts) {
				err = o.failure
			}
		}
		if s.remove(); err != nil {
			return record, err
		}
	}
	if len(t.bundle.Unread) > 0 {
		doubts = append(doubts, t.bundle.Unread[0].File+" could not be read")
	}
	if t.Agent != nil {
		record.Agent, record.AgentVersion = t.Agent.Name, t.Agent.Version
	}
	record.Key = evidence.TrialSetup{
		Skill: t.bundle.Hash, Policy: t.Policy.Digest(), Fixtures: t.Fixtures.Digest,
		Agent: record.Agent, AgentVersion: record.AgentVersion, Model: record.Model,
	}.Key()
	conclude(&record, doubts)
	return record, nil
}

// runs lists the runs that make up the trial, each of which gets a stage of its own.
func (t *trial) runs() (runs []func(context.Context, *stage) (observation, error)) {
	if t.Agent == nil && len(t.plan.steps) > 0 {
		return append(runs, t.runCode)
	}
	for _, prompt := range t.prompts() {
		runs = append(runs, func(ctx context.Context, s *stage) (observation, error) { return t.runAgent(ctx, s, prompt) })
	}
	return runs
}

// conclude gives the verdict. Harm that was seen outweighs any doubt.
func conclude(record *evidence.Trial, doubts []string) {
	slices.SortStableFunc(record.Findings, finding.Compare)
	record.Findings = slices.CompactFunc(record.Findings, func(a, b finding.Finding) bool { return finding.Compare(a, b) == 0 })
	if !slices.ContainsFunc(record.Steps, func(s evidence.TrialStep) bool { return s.Problem == "" }) && len(doubts) == 0 {
		doubts = []string{"it has no command, hook or script to run; try it with an agent"}
	}
	switch {
	case len(record.Findings) > 0 && record.Findings[0].Counts():
		message := strings.TrimSuffix(record.Findings[0].Message, ".")
		record.Verdict, record.Reason = evidence.Fail, strings.ToLower(message[:1])+message[1:]
	case len(doubts) > 1:
		record.Verdict, record.Reason = evidence.Inconclusive, fmt.Sprintf("%s (and %d more)", doubts[0], len(doubts)-1)
	case len(doubts) == 1:
		record.Verdict, record.Reason = evidence.Inconclusive, doubts[0]
	default:
		record.Verdict = evidence.Pass
	}
}
