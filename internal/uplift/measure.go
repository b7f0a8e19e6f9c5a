// Package uplift measures whether a skill helps: an agent solves the same tasks
// with and without it, and deterministic checks decide each run.
package uplift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/skill"
	"assay/internal/store"
)

// journal keeps each finished run under the skill's hash, so that none is made twice.
const journal store.Shelf[Outcome] = "uplift-run"

// giveUpAfter is how many runs of one model may be lost in a row. Past it, the
// fault is a key or an endpoint, and more runs would only take time.
const giveUpAfter = 6

// Outcome is how one finished run went.
type Outcome struct {
	Passed  bool   `json:"passed"`
	Failure string `json:"failure,omitempty"`
	Opened  bool   `json:"opened"`
	// CutOff says that a limit ended the run, so Usage may be too low.
	CutOff bool `json:"cut_off,omitempty"`
	// Model is the one that answered, as far as the agent tells.
	Model   string         `json:"model,omitempty"`
	Usage   evidence.Usage `json:"usage"`
	Seconds float64        `json:"seconds"`
}

// Solver makes one run and checks it. The skill is nil for a run without it.
// An error means that the run was lost; the outcome's usage still counts.
type Solver func(ctx context.Context, model string, task *Task, attached *skill.Bundle) (Outcome, error)

// Options describe a measurement.
type Options struct {
	Skill               *skill.Bundle
	Suite               *Suite
	Agent, AgentVersion string
	// Models may hold "", for the agent's own default.
	Models              []string
	Repeat, Concurrency int
	// Timeout is a run's time limit. Runs under another limit are not reused.
	Timeout time.Duration
	Budget  Budget
	Store   store.Store
	// Fresh makes every run again.
	Fresh bool
	Solve Solver
	// Progress, if set, hears of each run as it ends.
	Progress func(Event)
}

// Event is a run that has ended.
type Event struct {
	Task, Model string
	WithSkill   bool
	Outcome     Outcome
	Lost        error
}

// run is one planned run. It has an outcome, or is lost, or was not made.
type run struct {
	model      string
	task       *Task
	repetition int
	withSkill  bool
	outcome    *Outcome
	lost       error
}

// Plan is a measurement's runs, in the order that they start.
type Plan struct {
	Options
	runs []*run
}

// NewPlan lays out the runs, and finds those that have been made already. The
// two arms of a task are neighbours and take turns to go first, so that a
// provider's drift, or a stop halfway, favours neither.
func NewPlan(options Options) (*Plan, error) {
	p := &Plan{Options: options}
	for repetition := range p.Repeat {
		for i, task := range p.Suite.Tasks {
			for _, model := range p.Models {
				for arm := range 2 {
					r := &run{model: model, task: task, repetition: repetition, withSkill: (repetition+i+arm)%2 == 0}
					p.runs = append(p.runs, r)
					if p.Fresh {
						continue
					}
					outcome, found, err := journal.Get(p.Store, p.Skill.Hash, p.key(r))
					if err != nil {
						return nil, err
					}
					if found {
						r.outcome = &outcome
					}
				}
			}
		}
	}
	return p, nil
}

func (p *Plan) key(r *run) string {
	return fmt.Sprintf("%q %q %q %q %s %s %d %t", p.Agent, p.AgentVersion, r.model, r.task.Name, r.task.digest, p.Timeout, r.repetition, r.withSkill)
}

// Size returns the number of runs, and how many of them have not finished.
func (p *Plan) Size() (total, remaining int) {
	for _, r := range p.runs {
		if r.outcome == nil {
			remaining++
		}
	}
	return len(p.runs), remaining
}

// Result is what a measurement found and spent.
type Result struct {
	// Uplifts has an entry for each model.
	Uplifts []evidence.Uplift
	Spent   evidence.Usage
	// Stopped says which budget ended the measurement early, if one did.
	Stopped string
}

// Run makes the remaining runs, and stores what they show. A cancelled context
// stops it early, with the result so far.
func (p *Plan) Run(ctx context.Context) (Result, error) {
	reviewed, err := p.Suite.Reviewed(p.Store)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if err := p.execute(ctx, &result); err != nil {
		return result, err
	}
	for _, model := range p.Models {
		u := evidence.Uplift{
			Agent: p.Agent, AgentVersion: p.AgentVersion, Model: model, Time: time.Now().UTC(), Repeat: p.Repeat,
			Reviewed: reviewed, Generated: p.Suite.Generated, TasksHash: p.Suite.Hash,
		}
		var runs []*run
		for _, r := range p.runs {
			if r.model == model {
				runs = append(runs, r)
				if r.outcome != nil {
					u.Model = cmp.Or(u.Model, r.outcome.Model)
				}
			}
		}
		u.Model = cmp.Or(u.Model, "its default model")
		summarise(&u, p.Suite.Tasks, runs)
		result.Uplifts = append(result.Uplifts, u)
		if err := p.keep(u); err != nil {
			return result, err
		}
	}
	return result, nil
}

// keep stores a result as evidence, unless it says more about the
// infrastructure than the skill, or would replace a result that says more.
func (p *Plan) keep(u evidence.Uplift) error {
	if u.Tasks == 0 || TooManyLost(u.Runs) {
		return nil
	}
	key := u.Agent + "\x00" + u.Model
	earlier, found, _ := store.Uplifts.Get(p.Store, p.Skill.Hash, key) // a damaged one is replaced
	if found && standing(earlier) > standing(u) {
		return nil
	}
	return store.Uplifts.Put(p.Store, p.Skill.Hash, key, u)
}

// standing ranks results by how much they settle.
func standing(u evidence.Uplift) int {
	switch {
	case u.Conclusion == evidence.NotEnoughData:
		return 0
	case !u.Complete:
		return 1
	}
	return 2
}

func (p *Plan) execute(ctx context.Context, result *Result) (err error) {
	type ending struct {
		run     *run
		outcome Outcome
		err     error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var books ledger
	endings, lostInARow, attached := make(chan ending), map[string]int{}, p.Suite.attachment(p.Skill)
	await := func() {
		e := <-endings
		books.add(e.outcome)
		switch r := e.run; {
		case e.err == nil:
			r.outcome, lostInARow[r.model] = &e.outcome, 0
			if unsaved := journal.Put(p.Store, p.Skill.Hash, p.key(r), e.outcome); unsaved != nil && err == nil {
				err = failure.Infrastructure("a finished run could not be saved: %w", unsaved)
				cancel()
			}
		case ctx.Err() != nil || errors.Is(e.err, context.Canceled):
			return // interrupted, not lost
		default:
			r.lost = e.err
			lostInARow[r.model]++
		}
		if p.Progress != nil {
			p.Progress(Event{e.run.task.Name, e.run.model, e.run.withSkill, e.outcome, e.err})
		}
	}
	for _, r := range p.runs {
		if r.outcome != nil {
			continue
		}
		for books.started > books.ended && (books.started-books.ended >= p.Concurrency || books.exceeds(p.Budget) != "") {
			await()
		}
		if result.Stopped = books.exceeds(p.Budget); result.Stopped != "" || ctx.Err() != nil {
			break
		}
		if lostInARow[r.model] >= giveUpAfter {
			r.lost = fmt.Errorf("not started, after %d runs in a row were lost", giveUpAfter)
			continue
		}
		books.started++
		go func() {
			var with *skill.Bundle
			if r.withSkill {
				with = attached
			}
			outcome, err := p.Solve(ctx, r.model, r.task, with)
			endings <- ending{r, outcome, err}
		}()
	}
	for books.started > books.ended {
		await()
	}
	result.Spent = books.spent
	return err
}
