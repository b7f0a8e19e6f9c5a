package uplift

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/evidence"
)

// Below these, a measurement concludes nothing.
const (
	MinTasks  = 5
	MinRepeat = 2
)

const maxErrors = 5

// TooManyLost reports whether the infrastructure failed more than 20% of the runs that were made.
func TooManyLost(runs evidence.RunCounts) bool { return runs.Lost*5 > runs.Finished+runs.Lost }

// summarise fills in a result from the runs of one model.
func summarise(u *evidence.Uplift, tasks []*Task, runs []*run) {
	results := map[*Task]*evidence.TaskResult{}
	u.Results = make([]evidence.TaskResult, len(tasks))
	for i, task := range tasks {
		u.Results[i] = evidence.TaskResult{Name: task.Name, Unrelated: task.Unrelated}
		results[task] = &u.Results[i]
	}
	u.Runs.Planned = len(runs)
	for _, r := range runs {
		result := results[r.task]
		tally, cost := &result.Without, &u.CostWithout
		if r.withSkill {
			tally, cost = &result.With, &u.CostWith
		}
		switch {
		case r.lost != nil:
			tally.Lost++
			u.Runs.Lost++
			if message := r.lost.Error(); len(u.Errors) < maxErrors && !slices.Contains(u.Errors, message) {
				u.Errors = append(u.Errors, message)
			}
		case r.outcome != nil:
			tally.Finished++
			u.Runs.Finished++
			cost.Add(r.outcome.Usage)
			cost.Runs, cost.Seconds = cost.Runs+1, cost.Seconds+r.outcome.Seconds
			if r.outcome.Passed {
				tally.Passed++
			}
			tally.Failure = cmp.Or(tally.Failure, r.outcome.Failure)
			if r.withSkill && r.outcome.Opened {
				result.Opened++
			}
		}
	}
	u.Complete = u.Runs.Finished+u.Runs.Lost == u.Runs.Planned && !TooManyLost(u.Runs)

	var related, unrelated []evidence.TaskResult
	for _, result := range u.Results {
		if result.Unrelated {
			unrelated = append(unrelated, result)
		} else {
			related = append(related, result)
		}
	}
	main, reason := compare(related, u.Runs, resamples)
	u.Conclusion, u.Reason, u.Tasks, u.Opened, u.Offered = main.Conclusion, reason, main.Tasks, main.Opened, main.Offered
	u.With, u.Without, u.Difference, u.Low, u.High = main.With, main.Without, main.Difference, main.Low, main.High
	if len(unrelated) > 0 {
		side, _ := compare(unrelated, u.Runs, resamples)
		u.Unrelated = &side
	}
}

// compare sets the two arms against each other, over the tasks that finished in
// both. Each task weighs the same. The reason says why there is not enough data.
func compare(results []evidence.TaskResult, runs evidence.RunCounts, resamples int) (c evidence.Interference, reason string) {
	var differences []float64
	repeated := 0
	for _, r := range results {
		c.Opened, c.Offered = c.Opened+r.Opened, c.Offered+r.With.Finished
		if r.With.Finished == 0 || r.Without.Finished == 0 {
			continue
		}
		differences = append(differences, r.With.Rate()-r.Without.Rate())
		c.With, c.Without = c.With+r.With.Rate(), c.Without+r.Without.Rate()
		if min(r.With.Finished+r.With.Lost, r.Without.Finished+r.Without.Lost) >= MinRepeat {
			repeated++
		}
	}
	c.Tasks, c.Low, c.High = len(differences), -1, 1
	if c.Tasks > 0 {
		c.With, c.Without = c.With/float64(c.Tasks), c.Without/float64(c.Tasks)
		c.Difference = c.With - c.Without
		c.Low, c.High = interval(differences, resamples)
	}
	c.Conclusion = evidence.NotEnoughData
	switch {
	case TooManyLost(runs):
		reason = fmt.Sprintf("%d of %d runs were lost to the infrastructure, which is more than 20%%", runs.Lost, runs.Finished+runs.Lost)
	case c.Tasks < MinTasks:
		reason = fmt.Sprintf("it takes %d tasks that ran with and without the skill, and there are %d", MinTasks, c.Tasks)
	case repeated < c.Tasks:
		reason = fmt.Sprintf("it takes %d repetitions of each task", MinRepeat)
	case c.Low > 0:
		c.Conclusion = evidence.Helps
	case c.High < 0:
		c.Conclusion = evidence.Harms
	default:
		c.Conclusion = evidence.NoDifference
	}
	return c, reason
}
