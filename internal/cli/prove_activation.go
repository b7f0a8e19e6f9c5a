package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/lock"
	"assay/internal/skill"
	"assay/internal/store"
)

// activationProver supplies a replay of a skill's scenarios.
type activationProver struct{ proverSettings }

func (activationProver) Applies(b *skill.Bundle) bool { return !b.Plugin }

// Current keeps the recorded version of the agent: drift is for a scheduled replay to find.
func (p activationProver) Current(b *skill.Bundle, recorded lock.Proof) lock.Proof {
	proof := lock.Proof{Agent: cmp.Or(p.agent, recorded.Agent), AgentVersion: recorded.AgentVersion, Model: cmp.Or(p.model, recorded.Model)}
	proof.Key = fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{b.Hash, proof.Agent, proof.AgentVersion, proof.Model})))
	return proof
}

func (p activationProver) Prove(ctx context.Context, b *skill.Bundle, recorded lock.Proof, again bool) (lock.Outcome, error) {
	wanted := p.Current(b, recorded)
	records, err := store.Activations.All(p.store, b.Hash)
	if err != nil {
		return lock.Outcome{}, err
	}
	records = slices.DeleteFunc(records, func(r evidence.Activation) bool {
		return again || r.Agent != cmp.Or(wanted.Agent, r.Agent) || r.RequestedModel != cmp.Or(wanted.Model, r.RequestedModel)
	})
	if len(records) > 0 {
		return p.outcome(b, slices.MaxFunc(records, func(x, y evidence.Activation) int { return x.Time.Compare(y.Time) })), nil
	}
	target := wanted.Agent
	if wanted.Model != "" {
		target = cmp.Or(target, "claude") + ":" + wanted.Model
	}
	record, err := testSkill(ctx, b, target)
	if err != nil && !failure.IsInfrastructure(err) {
		return lock.Outcome{Verdict: evidence.Inconclusive, Reason: err.Error()}, nil
	}
	return p.outcome(b, record), err
}

func (p activationProver) outcome(b *skill.Bundle, record evidence.Activation) lock.Outcome {
	if record.Passed() {
		return lock.Outcome{Verdict: evidence.Pass, Proof: p.Current(b, lock.Proof{Agent: record.Agent, AgentVersion: record.AgentVersion, Model: record.RequestedModel})}
	}
	for _, probe := range record.Probes {
		if probe.Right() < probe.Runs {
			return lock.Outcome{Verdict: evidence.Fail, Reason: fmt.Sprintf("it was chosen in %d of %d runs of %q", probe.Activated, probe.Runs, probe.Prompt)}
		}
	}
	return lock.Outcome{Verdict: evidence.Inconclusive, Reason: "not every scenario got an answer"}
}
