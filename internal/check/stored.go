package check

import (
	"cmp"
	"slices"
	"time"

	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/store"
)

// addStored attaches what is known about this very hash.
func addStored(a *evidence.Assessment, s store.Store) {
	if trials := stored(a, s, store.Trials); len(trials) > 0 {
		// Misbehaviour seen once is not undone by a later run that missed it.
		trial := slices.MaxFunc(trials, func(x, y evidence.Trial) int {
			return cmp.Or(cmp.Compare(weight(x), weight(y)), x.Time.Compare(y.Time))
		})
		a.Trial = &trial
		a.Findings = append(a.Findings, trial.Findings...)
	}
	a.Activation = latest(stored(a, s, store.Activations), func(r evidence.Activation) (string, time.Time) {
		return r.Agent + "\x00" + r.Model, r.Time
	})
	a.Uplift = latest(stored(a, s, store.Uplifts), func(r evidence.Uplift) (string, time.Time) {
		return r.Agent + "\x00" + r.Model, r.Time
	})
	if reviews := latest(stored(a, s, store.Reviews), func(r evidence.Review) (string, time.Time) { return "", r.Time }); len(reviews) > 0 {
		a.Review = &reviews[0]
	}
	if records := latest(stored(a, s, store.Provenances), func(r evidence.Provenance) (string, time.Time) { return "", r.Time }); len(records) > 0 {
		a.Provenance = &records[0]
	}
}

// stored reads a shelf. A record that cannot be read may have been a failed
// trial, so it counts as unread.
func stored[T any](a *evidence.Assessment, s store.Store, shelf store.Shelf[T]) []T {
	records, err := shelf.All(s, a.Hash)
	if err != nil {
		a.Unread = append(a.Unread, finding.Unread{File: ".", Reason: err.Error()})
	}
	return records
}

// weight ranks trials by their worst finding, and then by their verdict.
func weight(trial evidence.Trial) int {
	worst := 0
	for _, f := range trial.Findings {
		worst = max(worst, f.Severity.Rank())
	}
	verdicts := []evidence.Verdict{evidence.Inconclusive, evidence.Pass, evidence.Fail}
	return worst*len(verdicts) + slices.Index(verdicts, trial.Verdict)
}

// latest keeps the newest record of each key, in the order of the keys.
func latest[T any](records []T, identify func(T) (key string, made time.Time)) []T {
	slices.SortStableFunc(records, func(x, y T) int {
		xKey, xTime := identify(x)
		yKey, yTime := identify(y)
		return cmp.Or(cmp.Compare(xKey, yKey), yTime.Compare(xTime))
	})
	return slices.CompactFunc(records, func(x, y T) bool {
		xKey, _ := identify(x)
		yKey, _ := identify(y)
		return xKey == yKey
	})
}
