package cli

import (
	"cmp"
	"context"
	"sync"

	"assay/internal/agent"
	"assay/internal/evidence"
	"assay/internal/lock"
	"assay/internal/skill"
	"assay/internal/store"
	"assay/internal/trial"
)

// trialProver supplies trials of a skill's own code, or with an agent.
type trialProver struct {
	proverSettings
	withAgent bool
	fixtures  func() *trial.Fixtures

	mu sync.Mutex
	// agents and batches let all skills share one look-up and one run of the controls.
	agents  map[string]foundAgent
	batches map[[2]string]*trial.Batch
}

type foundAgent struct {
	*agent.Agent
	err error
}

func newTrialProver(settings proverSettings, withAgent bool) lock.Prover {
	return &trialProver{
		proverSettings: settings, withAgent: withAgent, agents: map[string]foundAgent{}, batches: map[[2]string]*trial.Batch{},
		fixtures: sync.OnceValue(func() *trial.Fixtures {
			fixtures, _ := trial.LoadFixtures(trial.Choices{}) // the defaults read no file
			return fixtures
		}),
	}
}

func (p *trialProver) Applies(b *skill.Bundle) bool {
	if p.withAgent {
		return !b.Plugin
	}
	return trial.HasCode(b)
}

func (p *trialProver) find(name string) foundAgent {
	p.mu.Lock()
	defer p.mu.Unlock()
	found, known := p.agents[name]
	if !known && name != "" {
		found.Agent, found.err = agent.Find(context.Background(), name)
		p.agents[name] = found
	}
	return found
}

// setup takes the lock's word for the agent's version where the agent is not installed.
func (p *trialProver) setup(b *skill.Bundle, recorded lock.Proof) evidence.TrialSetup {
	setup := evidence.TrialSetup{Skill: b.Hash, Policy: p.policy.Digest(), Fixtures: p.fixtures().Digest}
	if !p.withAgent {
		return setup
	}
	setup.Agent, setup.Model = cmp.Or(p.agent, recorded.Agent, "claude"), p.model
	if setup.Agent == recorded.Agent {
		setup.AgentVersion, setup.Model = recorded.AgentVersion, cmp.Or(p.model, recorded.Model)
	}
	if found := p.find(setup.Agent); found.err == nil {
		setup.AgentVersion = found.Version
	}
	return setup
}

func proofOf(setup evidence.TrialSetup) lock.Proof {
	return lock.Proof{Key: setup.Key(), Policy: setup.Policy, Agent: setup.Agent, AgentVersion: setup.AgentVersion, Model: setup.Model}
}

func (p *trialProver) Current(b *skill.Bundle, recorded lock.Proof) lock.Proof {
	return proofOf(p.setup(b, recorded))
}

func (p *trialProver) Prove(ctx context.Context, b *skill.Bundle, recorded lock.Proof, again bool) (lock.Outcome, error) {
	setup := p.setup(b, recorded)
	record, _, err := store.Trials.Get(p.store, b.Hash, setup.Key())
	// What was missing for an inconclusive trial may have been installed since.
	if err == nil && (again || record.Verdict != evidence.Pass && record.Verdict != evidence.Fail) {
		found := p.find(setup.Agent)
		if err = found.err; err == nil {
			record, err = runTrial(ctx, p.batch(ctx, found.Agent, setup), p.store, b)
		}
	}
	setup.Model = cmp.Or(setup.Model, record.Model)
	return lock.Outcome{Verdict: record.Verdict, Reason: record.Reason, Proof: proofOf(setup), Findings: record.Findings, Attempts: record.Events}, err
}

func (p *trialProver) batch(ctx context.Context, a *agent.Agent, setup evidence.TrialSetup) *trial.Batch {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := [2]string{setup.Agent, setup.Model}
	if p.batches[key] == nil {
		p.batches[key] = trial.NewBatch(ctx, trial.Options{Policy: p.policy, Fixtures: p.fixtures(), Agent: a, Model: setup.Model})
	}
	return p.batches[key]
}
