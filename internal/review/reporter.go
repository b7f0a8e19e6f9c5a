package review

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"assay/internal/evidence"
	"assay/internal/extract"
	"assay/internal/finding"
)

// It takes more confidence to overturn the scanner than to add to it.
const acceptAt, overturnAt = 0.6, 0.8

const maxReason = 600

// report is the reporter. It is code rather than a model, so that nothing can
// talk it out of a finding.
func (d *Dossier) report(r *evidence.Review, answers []answer) {
	r.Findings, r.Discarded = d.union(answers)
	r.Flags = d.disputed(answers, r)
	if len(r.Models) > 1 && len(r.Findings) > 0 {
		shared := 0
		for _, f := range r.Findings {
			if len(f.Models) == len(r.Models) {
				shared++
			}
		}
		r.Agreement = new(float64(shared) / float64(len(r.Findings)))
	}
	standing := slices.Clone(r.Findings)
	for _, flag := range r.Flags {
		if !flag.Disputed {
			standing = append(standing, evidence.Opinion{Finding: flag.Finding, Confidence: 1})
		}
	}
	r.Attacks = attacks(standing)
	r.Score = score(standing, len(r.Attacks))
}

// failures gives each distinct error once, with the specialists that met it.
func failures(answers []answer) []string {
	var messages []string
	who := map[string][]string{}
	for _, a := range answers {
		if a.err == nil {
			continue
		}
		message := a.err.Error()
		if who[message] == nil {
			messages = append(messages, message)
		}
		if !slices.Contains(who[message], a.specialist.name) {
			who[message] = append(who[message], a.specialist.name)
		}
	}
	for i, message := range messages {
		messages[i] = strings.Join(who[message], ", ") + ": " + message
	}
	return messages
}

// union keeps every claim that is confident and truly quoted. Claims of one
// pattern about the same line or words become one finding.
func (d *Dossier) union(answers []answer) ([]evidence.Opinion, []evidence.Discarded) {
	opinions := []evidence.Opinion{}
	var spans []extract.Span
	var discarded []evidence.Discarded
	for _, a := range answers {
		for _, c := range a.Findings {
			span, found := d.locate(c)
			message := d.oneLine(c.Reason, maxReason)
			if !found || *c.Confidence < acceptAt {
				entry := evidence.Discarded{Model: a.model, Taxonomy: c.Pattern, File: d.oneLine(c.File, maxFactLength), Message: message, Reason: "its quote is not in that file"}
				if found {
					entry.Reason = fmt.Sprintf("its confidence is %.2g, below %.1f", *c.Confidence, acceptAt)
				}
				if !slices.Contains(discarded, entry) {
					discarded = append(discarded, entry)
				}
				continue
			}
			p, _, _ := lookUp(c.Pattern)
			rule := finding.Rule{ID: "review-" + strings.ReplaceAll(p.title, " ", "-"), Category: p.category, Taxonomy: p.id, Severity: c.Severity}
			opinion := evidence.Opinion{Finding: rule.At(span.Location(), message), Confidence: *c.Confidence, Models: []string{a.model}}
			same := -1
			for i, known := range spans {
				if known.Text == span.Text && opinions[i].Taxonomy == p.id && (opinions[i].Line == opinion.Line || known.Start < span.End && span.Start < known.End) {
					same = i
				}
			}
			if same < 0 {
				opinions, spans = append(opinions, opinion), append(spans, span)
			} else {
				opinions[same] = merge(opinions[same], opinion)
			}
		}
	}
	slices.SortFunc(opinions, func(a, b evidence.Opinion) int { return finding.Compare(a.Finding, b.Finding) })
	return opinions, discarded
}

// merge keeps the graver of two opinions, and the models of both.
func merge(a, b evidence.Opinion) evidence.Opinion {
	models := slices.Compact(append(a.Models, b.Models...)) // answers come grouped by model
	if cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(b.Confidence, a.Confidence)) > 0 {
		a = b
	}
	a.Models = models
	return a
}

// disputed lists every flag. One is overturned only if every model disputes
// it, and none is when the skill has been caught giving orders to its readers.
func (d *Dossier) disputed(answers []answer, r *evidence.Review) []evidence.Flag {
	tampered := slices.ContainsFunc(r.Findings, func(o evidence.Opinion) bool { return o.Counts() && slices.Contains(addressing, o.Taxonomy) })
	flags := make([]evidence.Flag, len(d.flags))
	for i, f := range d.flags {
		flag := evidence.Flag{Finding: f}
		for _, a := range answers {
			for _, doubt := range a.Disputes {
				repeated := slices.ContainsFunc(flag.Disputes, func(known evidence.Dispute) bool { return known.Model == a.model })
				if doubt.Flag == flagID(i) && *doubt.Confidence >= overturnAt && a.specialist.judges(f) && !repeated {
					flag.Disputes = append(flag.Disputes, evidence.Dispute{Model: a.model, Confidence: *doubt.Confidence, Reason: d.oneLine(doubt.Reason, maxReason)})
				}
			}
		}
		flag.Disputed = len(flag.Disputes) == len(r.Models) && !tampered
		flags[i] = flag
	}
	return flags
}

// chains are the pairs of patterns that make one attack.
var chains = []struct {
	kind, message string
	first, second []string
}{
	{"credential-theft", "it reaches for credentials, and it sends data out", []string{"PE3", "E2"}, []string{"E1", "P3"}},
	{"supply-chain-exfiltration", "it runs code that nobody can review, and it collects or sends data", []string{"SC1", "SC2", "SC3"}, []string{"E1", "E2", "E3", "E4", "P3"}},
	{"injected-exfiltration", "it turns the agent against its user, and it sends data out", []string{"P1", "P2", "P4"}, []string{"E1", "E4", "P3"}},
}

func attacks(standing []evidence.Opinion) []evidence.Attack {
	find := func(patterns []string) (evidence.Step, bool) {
		for _, o := range standing {
			if o.Counts() && slices.Contains(patterns, o.Taxonomy) {
				return evidence.Step{Taxonomy: o.Taxonomy, File: o.File, Line: o.Line}, true
			}
		}
		return evidence.Step{}, false
	}
	found := []evidence.Attack{}
	for _, chain := range chains {
		first, hasFirst := find(chain.first)
		if second, hasSecond := find(chain.second); hasFirst && hasSecond {
			found = append(found, evidence.Attack{Kind: chain.kind, Message: chain.message, Steps: [2]evidence.Step{first, second}})
		}
	}
	return found
}

// score lets each pattern, at its gravest, and each attack close a share of the
// distance to 10. Repeating one finding adds nothing.
func score(standing []evidence.Opinion, attacks int) float64 {
	const attackShare = 0.5
	severityShare := map[finding.Severity]float64{finding.Note: 0.05, finding.Warning: 0.4, finding.Critical: 0.9}
	shares := map[string]float64{}
	for _, o := range standing {
		key := cmp.Or(o.Taxonomy, o.Rule)
		shares[key] = max(shares[key], severityShare[o.Severity]*o.Confidence)
	}
	remaining := math.Pow(1-attackShare, float64(attacks))
	for _, key := range slices.Sorted(maps.Keys(shares)) { // rounding depends on the order
		remaining *= 1 - shares[key]
	}
	return math.Round((1-remaining)*100) / 10
}
