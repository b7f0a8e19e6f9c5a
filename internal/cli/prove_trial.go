package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"assay/internal/evidence"
	"assay/internal/extract"
	"assay/internal/lock"
	"assay/internal/skill"
	"assay/internal/store"
)

// trialProver supplies trials of a skill's own code, or with an agent.
type trialProver struct {
	proverSettings
	withAgent bool
}

func newTrialProver(settings proverSettings, withAgent bool) lock.Prover {
	return trialProver{settings, withAgent}
}

func (p trialProver) Applies(b *skill.Bundle) bool {
	if p.withAgent {
		return !b.Plugin
	}
	return hasCode(b)
}

// hasCode reports whether a skill has a script, a hook or a command in its instructions.
func hasCode(b *skill.Bundle) bool {
	return slices.ContainsFunc(b.Files, func(f skill.File) bool { return f.Executable && !f.Litter }) ||
		slices.ContainsFunc(extract.Bundle(b).Units, func(u *extract.Unit) bool {
			switch u.Standing {
			case extract.Automatic:
				return true
			case extract.Script:
				return u.Language != extract.Prose && u.Language != extract.Data
			}
			return u.Standing == extract.Fence && u.Language == extract.Shell
		})
}

func (p trialProver) setup(b *skill.Bundle, recorded lock.Proof) evidence.TrialSetup {
	setup := evidence.TrialSetup{Skill: b.Hash, Policy: p.policy.Digest()}
	if p.withAgent {
		setup.Agent, setup.AgentVersion, setup.Model = cmp.Or(p.agent, recorded.Agent, "claude"), recorded.AgentVersion, cmp.Or(p.model, recorded.Model)
	}
	return setup
}

func (p trialProver) Current(b *skill.Bundle, recorded lock.Proof) lock.Proof {
	setup := p.setup(b, recorded)
	return lock.Proof{Key: setup.Key(), Policy: setup.Policy, Agent: setup.Agent, AgentVersion: setup.AgentVersion, Model: setup.Model}
}

func (p trialProver) Prove(_ context.Context, b *skill.Bundle, recorded lock.Proof, again bool) (lock.Outcome, error) {
	proof := p.Current(b, recorded)
	trial, found, err := store.Trials.Get(p.store, b.Hash, proof.Key)
	if err == nil && (again || !found) {
		err = errors.New("this build runs no trials")
	}
	return lock.Outcome{Verdict: trial.Verdict, Reason: trial.Reason, Proof: proof, Findings: trial.Findings, Attempts: trial.Events}, err
}
