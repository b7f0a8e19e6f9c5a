package activation

import (
	"math"
	"slices"
	"strings"

	"assay/internal/evidence"
	"assay/internal/store"
)

// Summarise works out a record's rates, and its drift from the earlier records of the same bundle.
func Summarise(record evidence.Activation, history []evidence.Activation) evidence.Replay {
	replay := evidence.Replay{Activation: record, Drift: drift(record, history)}
	for _, p := range record.Probes {
		replay.Probes = append(replay.Probes, evidence.ProbeSummary{Probe: p, Result: p.Result(), Flaky: p.Flaky(), Rate: wilson(p.Right(), p.Runs)})
	}
	for _, zone := range evidence.Zones {
		summary, present := evidence.ZoneSummary{Zone: zone}, false
		for _, p := range record.Probes {
			if p.Zone == zone {
				summary.Runs, summary.Right, present = summary.Runs+p.Runs, summary.Right+p.Right(), true
			}
		}
		if present {
			summary.Rate = wilson(summary.Right, summary.Runs)
			replay.Zones = append(replay.Zones, summary)
		}
	}
	return replay
}

func wilson(right, runs int) evidence.Rate {
	if runs == 0 {
		return evidence.Rate{High: 1}
	}
	const z = 1.959964
	n, p := float64(runs), float64(right)/float64(runs)
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	round := func(x float64) float64 { return math.Abs(math.Round(x*1e4) / 1e4) }
	return evidence.Rate{Value: round(p), Low: round((centre - spread) / (1 + z*z/n)), High: round((centre + spread) / (1 + z*z/n))}
}

// baseline is the newest record of the same agent and library, and if possible the same model.
func baseline(record evidence.Activation, history []evidence.Activation) (best *evidence.Activation) {
	sameModel := func(old *evidence.Activation) bool { return old.RequestedModel == record.RequestedModel }
	for i := range history {
		old := &history[i]
		if old.Agent != record.Agent || !slices.Equal(old.Library, record.Library) {
			continue
		}
		if best == nil || sameModel(old) && !sameModel(best) || sameModel(old) == sameModel(best) && old.Time.After(best.Time) {
			best = old
		}
	}
	return best
}

func drift(record evidence.Activation, history []evidence.Activation) *evidence.Drift {
	old := baseline(record, history)
	if old == nil {
		return nil
	}
	before := map[string]evidence.Probe{}
	for _, p := range old.Probes {
		before[p.Prompt] = p
	}
	d, compared := &evidence.Drift{AgentVersion: old.AgentVersion, Model: old.Model, Time: old.Time}, false
	for _, now := range record.Probes {
		then := before[now.Prompt]
		if then.Runs == 0 || now.Runs == 0 || then.Expected != now.Expected {
			continue
		}
		compared = true
		switch passed, passes := then.Right() == then.Runs, now.Right() == now.Runs; {
		case passed && !passes:
			d.Broken = append(d.Broken, now.Prompt)
		case passes && !passed:
			d.Fixed = append(d.Fixed, now.Prompt)
		}
	}
	if !compared {
		return nil
	}
	return d
}

// Save stores a finished replay under the bundle's hash, the agent's version and the model.
func Save(s store.Store, hash string, record evidence.Activation) error {
	key := strings.Join(append([]string{record.Agent, record.AgentVersion, record.Model}, record.Library...), " ")
	return store.Activations.Put(s, hash, key, record)
}
