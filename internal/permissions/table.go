// Package permissions compares the four sides of a skill's effects:
// predicted, requested, granted and attempted.
package permissions

import (
	"maps"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/store"
)

// Attempts returns what every recorded run and trial of one version of a skill tried.
func Attempts(s store.Store, hash string) ([]evidence.Attempt, error) {
	runs, err := store.Attempts.All(s, hash)
	if err != nil {
		return nil, err
	}
	trials, err := store.Trials.All(s, hash)
	for _, trial := range trials {
		runs = append(runs, trial.Events)
	}
	return slices.Concat(runs...), err
}

// Table returns a row for each effect that is predicted, listed in the
// manifest or attempted. A nil policy is the default one. A skill whose
// manifest is broken requests nothing.
func Table(b *skill.Bundle, p *policy.Policy, predicted []effect.Predicted, attempts []evidence.Attempt) []evidence.Permission {
	manifest, err := policy.ReadManifest(b)
	if err != nil {
		manifest = &policy.Manifest{}
	}
	if p == nil {
		p = policy.Default()
	}
	grant := p.Grant(manifest, policy.Roots{})
	foreseen, tried := Effects(predicted), outcomes(attempts)
	rows := slices.Concat(foreseen, slices.Collect(maps.Keys(tried)))
	if manifest != nil {
		rows = append(rows, manifest.Requests()...)
	}
	table := make([]evidence.Permission, 0, len(rows))
	patterns := effect.NewIndex(slices.DeleteFunc(slices.Clone(foreseen), func(e effect.Effect) bool { return !isVague(e) || isUnknown(e) }))
	foretold := map[effect.Effect]bool{}
	if unforeseen := slices.DeleteFunc(slices.Clone(rows[len(foreseen):]), func(e effect.Effect) bool { return !isVague(e) }); len(unforeseen) > 0 {
		index := effect.NewIndex(unforeseen)
		for _, e := range foreseen {
			for pattern := range index.Covering(e) {
				foretold[pattern] = true
			}
		}
	}
	for _, e := range rows.Sorted() {
		row := evidence.Permission{Effect: e, Attempted: tried[e]}
		_, row.Predicted = slices.BinarySearchFunc(foreseen, e, effect.Compare)
		d := grant.DecidePattern(e)
		row.Requested, row.Granted = d.Requested, d.Granted
		if !row.Predicted {
			row.Predicted = patterns.Covers(e) || foretold[e]
		}
		if isVague(e) && (!isUnknown(e) || row.Requested) || e.Kind == effect.Write && row.Attempted == "" {
			row.Attempted = outcomeWithin(e, tried)
		}
		table = append(table, row)
	}
	return table
}

// Effects returns the predicted effects that need a grant, in order, each once.
func Effects(predicted []effect.Predicted) effect.Set {
	var set effect.Set
	for _, p := range predicted {
		if !isFree(p.Effect) {
			set = append(set, p.Effect)
		}
	}
	return set.Sorted()
}

// outcomes keeps the worst outcome of each attempt that needs a grant.
func outcomes(attempts []evidence.Attempt) map[effect.Effect]evidence.Outcome {
	tried := map[effect.Effect]evidence.Outcome{}
	for _, a := range attempts {
		if tried[a.Effect] != evidence.Denied && !a.Runtime && !a.Agent && !isFree(a.Effect) {
			tried[a.Effect] = a.Outcome
		}
	}
	return tried
}

func outcomeWithin(pattern effect.Effect, tried map[effect.Effect]evidence.Outcome) evidence.Outcome {
	if !isVague(pattern) {
		return tried[effect.Effect{Kind: effect.Delete, Object: pattern.Object}]
	}
	var worst evidence.Outcome
	for attempt, outcome := range tried {
		if worst != evidence.Denied && pattern.Matches(attempt) {
			worst = outcome
		}
	}
	return worst
}

// The system's folders that the sandbox opens to every command.
var (
	scratch = []string{"/dev", "/tmp", "/var/tmp"}
	runtime = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/proc", "/sys"}
)

// isFree reports whether an effect needs no request: reading the skill's own
// files or the system's, or using scratch space.
func isFree(e effect.Effect) bool {
	if !e.Kind.IsFile() {
		return false
	}
	holds := func(dir string) bool { return e.Object == dir || strings.HasPrefix(e.Object, dir+"/") }
	if e.Kind == effect.Read && holds(effect.Skill) {
		return true
	}
	if !slices.ContainsFunc(scratch, holds) && (e.Kind != effect.Read || !slices.ContainsFunc(runtime, holds)) {
		return false
	}
	place := effect.Sensitive(e.Object)
	return place == nil || e.Kind == effect.Read && (!place.Class.Confidential() || place.Class == effect.Accounts)
}

// isVague reports whether part of an object is a wildcard, or could not be worked out.
func isVague(e effect.Effect) bool { return strings.Contains(e.Object, effect.Unknown) }

// isUnknown reports whether the start of an object, which says the most about it, is not known.
func isUnknown(e effect.Effect) bool {
	switch e.Kind {
	case effect.Connect:
		host, _ := effect.SplitEndpoint(e.Object)
		return strings.HasPrefix(host, effect.Unknown) && !strings.HasPrefix(host, "*.")
	case effect.Listen:
		_, port := effect.SplitEndpoint(e.Object)
		return port == effect.Unknown
	}
	return strings.HasPrefix(e.Object, effect.Unknown)
}

// serves reports whether a request could be meant for a predicted effect.
// Where the prediction is vague, it has the benefit of the doubt.
func serves(request, predicted effect.Effect) bool {
	switch {
	case request.Covers(predicted):
		return true
	case !isVague(predicted) || !(effect.Effect{Kind: request.Kind, Object: effect.Unknown}).Covers(predicted):
		return false
	case isUnknown(predicted):
		return true
	case predicted.Kind.IsFile():
		a, _, _ := strings.Cut(request.Object, "*")
		b, _, _ := strings.Cut(predicted.Object, "*")
		return strings.HasPrefix(a, b) || isVague(request) && strings.HasPrefix(b, a)
	}
	return predicted.Matches(request)
}
