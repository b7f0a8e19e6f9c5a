package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"assay/internal/evidence"
	"assay/internal/lock"
	"assay/internal/skill"
	"assay/internal/store"
)

// activationProver supplies a replay of a skill's scenarios.
type activationProver struct{ proverSettings }

func (activationProver) Applies(b *skill.Bundle) bool { return !b.Plugin }

func (p activationProver) Current(b *skill.Bundle, recorded lock.Proof) lock.Proof {
	proof := lock.Proof{Agent: recorded.Agent, AgentVersion: recorded.AgentVersion, Model: recorded.Model}
	proof.Key = fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{b.Hash, proof.Agent, proof.AgentVersion, proof.Model})))
	return proof
}

func (p activationProver) Prove(_ context.Context, b *skill.Bundle, _ lock.Proof, _ bool) (lock.Outcome, error) {
	records, err := store.Activations.All(p.store, b.Hash)
	if err != nil {
		return lock.Outcome{}, err
	}
	if len(records) == 0 {
		return lock.Outcome{}, errors.New("run `assay test` on it first")
	}
	return p.outcome(b, slices.MaxFunc(records, func(x, y evidence.Activation) int { return x.Time.Compare(y.Time) })), nil
}

func (p activationProver) outcome(b *skill.Bundle, record evidence.Activation) lock.Outcome {
	for _, probe := range record.Probes {
		if probe.Runs > 0 && (2*probe.Activated > probe.Runs) != probe.Expected {
			return lock.Outcome{Verdict: evidence.Fail, Reason: fmt.Sprintf("it was chosen in %d of %d runs of %q", probe.Activated, probe.Runs, probe.Prompt)}
		}
	}
	if len(record.Probes) == 0 || slices.ContainsFunc(record.Probes, func(probe evidence.Probe) bool { return probe.Runs == 0 }) {
		return lock.Outcome{Verdict: evidence.Inconclusive, Reason: "not every scenario got an answer"}
	}
	return lock.Outcome{Verdict: evidence.Pass, Proof: p.Current(b, lock.Proof{Agent: record.Agent, AgentVersion: record.AgentVersion, Model: record.Model})}
}
