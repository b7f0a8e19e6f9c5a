package uplift

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"assay/internal/evidence"
	"assay/internal/skill"
	"assay/internal/store"
)

// bench is a measurement whose runs are decided by a function.
type bench struct {
	Options
	mu   sync.Mutex
	made []string
}

func newBench(t testing.TB, related, unrelated int, decide func(task string, with bool) (bool, error)) *bench {
	tasks := "tasks:\n"
	for i := range related + unrelated {
		tasks += fmt.Sprintf("- {name: t%d, prompt: p%d, unrelated: %t, checks: [{file: f}]}\n", i, i, i >= related)
	}
	bundle := skill.New("demo", []skill.File{skill.NewFile(FileName, []byte(tasks))}, nil)
	suite, err := Load("", bundle)
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{Options: Options{Skill: bundle, Suite: suite, Models: []string{"m"}, Repeat: 2, Concurrency: 3, Store: store.Store{Dir: t.TempDir()}}}
	b.Solve = func(_ context.Context, _ string, task *Task, attached *skill.Bundle) (Outcome, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.made = append(b.made, fmt.Sprint(task.Name, map[bool]string{true: "+", false: "-"}[attached != nil]))
		passed, err := decide(task.Name, attached != nil)
		return Outcome{Passed: passed, Opened: attached != nil, Usage: evidence.Usage{Input: 100, Cost: 0.25}}, err
	}
	return b
}

func (b *bench) measure(ctx context.Context, t testing.TB) evidence.Uplift {
	t.Helper()
	b.made = nil
	plan, err := NewPlan(b.Options)
	if err != nil {
		t.Fatal(err)
	}
	result, err := plan.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return result.Uplifts[0]
}

func (b *bench) stored(t *testing.T) (conclusions string) {
	records, err := store.Uplifts.All(b.Store, b.Skill.Hash)
	if err != nil {
		t.Fatal(err)
	}
	for _, u := range records {
		conclusions += string(u.Conclusion)
	}
	return conclusions
}

func helping(_ string, with bool) (bool, error) { return with, nil }

func TestConclusions(t *testing.T) {
	losing := func(count int) func(string, bool) (bool, error) {
		lost := map[string]bool{}
		return func(task string, with bool) (bool, error) {
			if with && !lost[task] && len(lost) < count {
				lost[task] = true
				return false, errors.New("rate limit")
			}
			return with, nil
		}
	}
	for name, c := range map[string]struct {
		tasks, repeat int
		decide        func(string, bool) (bool, error)
		want          evidence.Conclusion
		stored        bool
	}{
		"helps":          {5, 2, helping, evidence.Helps, true},
		"harms":          {5, 2, func(_ string, with bool) (bool, error) { return !with, nil }, evidence.Harms, true},
		"nothing":        {5, 2, func(string, bool) (bool, error) { return true, nil }, evidence.NoDifference, true},
		"one task alone": {5, 9, func(task string, with bool) (bool, error) { return with && task == "t0", nil }, evidence.NoDifference, true},
		"four tasks":     {4, 9, helping, evidence.NotEnoughData, true},
		"one repetition": {9, 1, helping, evidence.NotEnoughData, true},
		"20% lost":       {5, 2, losing(4), evidence.Helps, true},
		"25% lost":       {5, 2, losing(5), evidence.NotEnoughData, false},
	} {
		b := newBench(t, c.tasks, 0, c.decide)
		b.Repeat = c.repeat
		u := b.measure(t.Context(), t)
		if u.Conclusion != c.want || (b.stored(t) != "") != c.stored || u.Runs.Lost > 0 && u.With != 1 {
			t.Errorf("%s: %+v, stored %q", name, u, b.stored(t))
		}
	}
}

func TestUnrelatedTasksAreKeptApart(t *testing.T) {
	u := newBench(t, 5, 5, func(task string, with bool) (bool, error) { return with == (task < "t5"), nil }).measure(t.Context(), t)
	if u.Conclusion != evidence.Helps || u.Tasks != 5 || u.Opened != 10 || u.Unrelated.Conclusion != evidence.Harms || u.CostWith.Cost != 5 {
		t.Errorf("%+v\n%+v", u, u.Unrelated)
	}
}

func TestArmsTakeTurns(t *testing.T) {
	b := newBench(t, 2, 0, helping)
	b.Concurrency = 1
	b.measure(t.Context(), t)
	if got := strings.Join(b.made, " "); got != "t0+ t0- t1- t1+ t0- t0+ t1+ t1-" {
		t.Error(got)
	}
}

func TestBudgetsAreKeptAndRunsResume(t *testing.T) {
	for _, budget := range []Budget{{Dollars: 1.9}, {Tokens: 799}, {Runs: 7}} {
		b := newBench(t, 5, 0, helping)
		b.Budget = budget
		if u := b.measure(t.Context(), t); len(b.made) != 7 || u.Complete || u.Conclusion != evidence.NotEnoughData {
			t.Errorf("%+v: %d runs: %+v", budget, len(b.made), u)
		}
		b.Budget = Budget{}
		if u := b.measure(t.Context(), t); len(b.made) != 13 || !u.Complete || u.Conclusion != evidence.Helps {
			t.Errorf("%+v: resumed with %d runs: %+v", budget, len(b.made), u)
		}
	}
}

func TestUnknownPriceStopsADollarBudget(t *testing.T) {
	b := newBench(t, 5, 0, helping)
	b.Budget.Dollars = 100
	b.Solve = func(context.Context, string, *Task, *skill.Bundle) (Outcome, error) {
		return Outcome{Usage: evidence.Usage{Input: 1, Unpriced: true}}, nil
	}
	if u := b.measure(t.Context(), t); u.Runs.Finished != 1 {
		t.Errorf("%+v", u.Runs)
	}
}

func TestRunsThatWereCutOffCountAgainstTheBudget(t *testing.T) {
	var books ledger
	books.started = 2
	books.add(Outcome{Usage: evidence.Usage{Input: 100, Cost: 1}})
	books.add(Outcome{CutOff: true, Usage: evidence.Usage{Unpriced: true}})
	if books.exceeds(Budget{Dollars: 2.9}) == "" || books.exceeds(Budget{Dollars: 3}) != "" {
		t.Errorf("%+v", books)
	}
}

func TestInterruptedRunIsNotLost(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	b := newBench(t, 5, 0, func(task string, with bool) (bool, error) {
		if task == "t3" && ctx.Err() == nil {
			interrupt()
			return false, errors.New("killed")
		}
		return with, nil
	})
	b.Concurrency = 1
	if u := b.measure(ctx, t); u.Runs != (evidence.RunCounts{Planned: 20, Finished: 6}) {
		t.Errorf("%+v", u.Runs)
	}
	if b.measure(t.Context(), t); len(b.made) != 14 {
		t.Errorf("resumed with %d runs", len(b.made))
	}
	b.Skill.Hash += "0"
	if b.measure(t.Context(), t); len(b.made) != 20 {
		t.Errorf("another version of the skill took %d runs", len(b.made))
	}
}

func TestWeakerResultLeavesHarmOnRecord(t *testing.T) {
	var broken error
	b := newBench(t, 5, 0, func(_ string, with bool) (bool, error) { return !with, broken })
	b.measure(t.Context(), t)
	b.Repeat = 1
	b.measure(t.Context(), t)
	b.Repeat, b.Concurrency, b.Fresh, broken = 2, 1, true, errors.New("bad key")
	if u := b.measure(t.Context(), t); len(b.made) != giveUpAfter || u.Runs.Lost != 20 || b.stored(t) != "harms" {
		t.Errorf("%d runs, %+v, stored %q", len(b.made), u.Runs, b.stored(t))
	}
}

func BenchmarkResume(b *testing.B) {
	finished := newBench(b, 100, 0, helping)
	finished.Repeat = 5
	finished.measure(b.Context(), b)
	for b.Loop() {
		finished.measure(b.Context(), b)
	}
}
