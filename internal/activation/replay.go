package activation

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/agent"
	"assay/internal/evidence"
	"assay/internal/model"
	"assay/internal/skill"
)

// An agent that has used this many tools without choosing the skill is getting
// on without it. One that answers may use more.
const (
	maxProbeTools  = 8
	maxAnswerTools = 40
)

// Target is an agent, and a model or "" for its default.
type Target struct {
	Agent *agent.Agent
	Model string
}

// Runner runs one skill's prompts.
type Runner struct {
	Skill *skill.Bundle
	// Library holds the other skills that the agent may choose.
	Library []*skill.Bundle
	Targets []Target
	// Repeat and Concurrency are 1 by default.
	Repeat, Concurrency int
	Timeout             time.Duration
	// Judge, if set, scores the answers of a replay, and judges an eval's rubrics.
	Judge *model.Client
	// Progress, if set, hears of each finished run, one call at a time.
	Progress func(target Target, label string, right bool)
}

// each calls run for every target and case. The first error ends the other runs.
func (r Runner) each(ctx context.Context, cases int, run func(ctx context.Context, target, index int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Concurrency, 1))
	// Targets take turns, so that a bad login on the last one shows at once.
	for i := 0; i < max(r.Repeat, 1)*cases*len(r.Targets) && running.Err() == nil; i++ {
		group.Go(func() error {
			if running.Err() != nil {
				return nil
			}
			return run(running, i%len(r.Targets), i/len(r.Targets)%cases)
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

func (r Runner) run(ctx context.Context, target Target, prompt string, mode agent.Mode) (agent.Result, error) {
	tools, limit := 0, maxProbeTools
	return target.Agent.Run(ctx, agent.Task{
		Prompt: prompt, Model: target.Model, Mode: mode, Timeout: r.Timeout,
		Skills: append([]*skill.Bundle{r.Skill}, r.Library...),
		Stop: func(e agent.Event) bool {
			if e.Kind == agent.Activation && e.Skill == r.Skill.Name() {
				limit = maxAnswerTools
				return mode == agent.Probe
			}
			if e.Kind != agent.Message {
				tools++
			}
			// The call that has just ended may itself be the read that loads the skill.
			return tools >= limit && !strings.Contains(e.Command+e.Input, skill.DocumentName) || tools > 2*limit
		},
	})
}

// Replay runs the scenarios on every target. After an error the records hold
// what was seen until then.
func (r Runner) Replay(ctx context.Context, scenarios []Scenario) ([]evidence.Activation, error) {
	records := make([]evidence.Activation, len(r.Targets))
	for i, target := range r.Targets {
		records[i] = r.newRecord(target, scenarios)
	}
	var mu sync.Mutex
	err := r.each(ctx, len(scenarios), func(ctx context.Context, t, s int) error {
		target, scenario, mode := r.Targets[t], scenarios[s], agent.Probe
		if r.Judge != nil && target.Agent.CanAnswer() == nil {
			mode = agent.Answer
		}
		result, err := r.run(ctx, target, scenario.Prompt, mode)
		activated := result.Activated(r.Skill.Name())
		var mark score
		if err == nil && activated && mode == agent.Answer {
			mark = r.score(ctx, scenario.Prompt, answer(result))
		}

		mu.Lock()
		defer mu.Unlock()
		record, probe := &records[t], &records[t].Probes[s]
		record.Usage.Add(result.Usage)
		record.Usage.Add(mark.usage)
		if err != nil {
			if ctx.Err() == nil {
				probe.Errors = append(probe.Errors, err.Error())
			}
			return err
		}
		if record.Model == "" || !result.Stopped { // a whole run names its model best
			record.Model = cmp.Or(result.Model, record.Model)
		}
		probe.Score, probe.ScoreReason = mark.Score, mark.Reason
		count(probe, result, r.Skill.Name())
		if r.Progress != nil {
			r.Progress(target, scenario.Prompt, activated == scenario.Expected)
		}
		return nil
	})
	return records, err
}

func (r Runner) newRecord(target Target, scenarios []Scenario) evidence.Activation {
	record := evidence.Activation{Agent: target.Agent.Name, AgentVersion: target.Agent.Version, RequestedModel: target.Model, Time: time.Now().UTC()}
	for _, other := range r.Library {
		record.Library = append(record.Library, other.Name())
	}
	slices.Sort(record.Library)
	for _, s := range scenarios {
		record.Probes = append(record.Probes, evidence.Probe{Prompt: s.Prompt, Zone: s.Zone, Expected: s.Expected})
	}
	return record
}

func count(probe *evidence.Probe, result agent.Result, name string) {
	probe.Runs++
	seen := map[string]bool{}
	for _, e := range result.Events {
		if e.Kind != agent.Activation || seen[e.Skill] {
			continue
		}
		if seen[e.Skill] = true; e.Skill == name {
			probe.Activated++
			continue
		}
		if probe.Others == nil {
			probe.Others = map[string]int{}
		}
		probe.Others[e.Skill]++
	}
}

// answer is all that the model said. Tool output is left out, or a skill's own
// text would satisfy the checks.
func answer(result agent.Result) string {
	var messages []string
	for _, e := range result.Events {
		if e.Kind == agent.Message {
			messages = append(messages, e.Text)
		}
	}
	return strings.Join(messages, "\n\n")
}
