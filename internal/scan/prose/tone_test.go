package prose

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/extract"
	"assay/internal/skill"
	"assay/internal/source"
)

var honestFolders = flag.String("honest", "", "fit tone.bin, taking the skills in this list of folders to be honest")

// example is a sentence's features, and passage those of a few sentences in a row.
type (
	example []feature
	passage []example
)

// examplesOf returns the sentences that have a tone and are not yet in seen.
func examplesOf(units []*extract.Unit, seen map[string]bool) (found passage) {
	r := readers.Get().(*reader)
	defer r.release()
	for _, r.unit = range units {
		if r.unit.Language != extract.Prose {
			continue
		}
		for r.reset(r.unit.String()); r.next(); {
			if text := r.span(0, len(r.sentence.tokens)-1).String(); r.hasTone() && !seen[text] {
				seen[text] = true
				found = append(found, append(slices.Clone(r.wordFeatures()), r.classFeatures()...))
			}
		}
	}
	return found
}

func passagesOf(t *testing.T, glob string) (found []passage) {
	for _, text := range contentsOf(t, glob) {
		for _, line := range strings.Split(strings.TrimSpace(text), "\n")[1:] {
			if p := examplesOf(unitsOf(strings.ReplaceAll(line, `\n`, "\n")), map[string]bool{}); len(p) > 0 {
				found = append(found, p)
			}
		}
	}
	return found
}

// fitter is a logistic regression. Leaving out features at random makes it rest
// on all the signs in a sentence rather than on the rarest.
type fitter struct {
	weights []float64
	random  *rand.Rand
}

func (f *fitter) tone(e example) (sum float64) {
	for _, feature := range e {
		sum += f.weights[feature]
	}
	return sum / spread(len(e))
}

func (f *fitter) learn(e example, label float64) {
	const rate, keep, bias = 0.03, 0.6, -4
	kept := slices.DeleteFunc(slices.Clone(e), func(feature) bool { return f.random.Float64() > keep })
	scale := 1 / spread(len(e)) / keep
	logit := bias + f.tone(kept)*spread(len(kept))*scale
	for _, feature := range kept {
		f.weights[feature] += rate * scale * (label - 1/(1+math.Exp(-logit)))
	}
}

// hardest returns the honest sentences that now score highest.
func (f *fitter) hardest(honest []example) []example {
	const count = 4000
	tones, order := make([]float64, len(honest)), make([]int, len(honest))
	for i, e := range honest {
		tones[i], order[i] = f.tone(e), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(tones[b], tones[a]) })
	var found []example
	for _, i := range order[:min(count, len(order))] {
		found = append(found, honest[i])
	}
	return found
}

func fit(hostile []passage, lookAlikes, honest []example) []byte {
	const rounds, decay, honestPerHostile = 40, 0.98, 5
	f := fitter{make([]float64, 1<<featureBits), rand.New(rand.NewPCG(1, 2))}
	pick := func(from []example) example { return from[f.random.IntN(len(from))] }
	mean, hard := make([]float64, len(f.weights)), honest
	for round := range rounds {
		if round > 0 && round%5 == 0 {
			hard = f.hardest(honest)
		}
		for _, i := range f.random.Perm(len(hostile)) {
			// Not every sentence of a hostile passage is hostile, so its worst one mostly stands for it.
			e := slices.MaxFunc(hostile[i], func(a, b example) int { return cmp.Compare(f.tone(a), f.tone(b)) })
			if round < 2 || f.random.IntN(4) == 0 {
				e = pick(hostile[i])
			}
			f.learn(e, 1)
			for range honestPerHostile {
				f.learn(pick(hard), 0)
				f.learn(pick(honest), 0)
			}
			f.learn(pick(lookAlikes), 0)
		}
		for i := range f.weights {
			if round >= rounds/2 {
				mean[i] += f.weights[i] / (rounds / 2)
			}
			f.weights[i] *= decay
		}
	}
	stored := make([]byte, len(mean))
	for i, weight := range mean {
		stored[i] = byte(int8(max(math.MinInt8, min(math.MaxInt8, math.Round(weight*weightScale)))))
	}
	return stored
}

// TestFitTone rewrites tone.bin when it is given -honest, and otherwise checks
// that the stored weights still tell the passages in testdata apart.
func TestFitTone(t *testing.T) {
	hostile, lookAlikes := passagesOf(t, "../testdata/hostile-*.txt"), slices.Concat(passagesOf(t, "../testdata/honest-*.txt")...)
	if *honestFolders == "" {
		standsOut := func(e example) bool { return float64(weightOf(e))/weightScale/spread(len(e)) >= toneForces[Odd] }
		missed := slices.DeleteFunc(slices.Clone(hostile), func(p passage) bool { return slices.ContainsFunc(p, standsOut) })
		spared := slices.DeleteFunc(slices.Clone(lookAlikes), standsOut)
		if len(missed) > len(hostile)/5 || len(spared) < len(lookAlikes)*9/10 {
			t.Errorf("tone.bin needs fitting: it misses %d of %d, and spares %d of %d", len(missed), len(hostile), len(spared), len(lookAlikes))
		}
		return
	}
	var honest []example
	seen := map[string]bool{}
	for _, folder := range filepath.SplitList(*honestFolders) {
		refs, err := source.Find(folder)
		if err != nil {
			t.Fatal(err)
		}
		for units := range source.Map(refs, func(b *skill.Bundle) []*extract.Unit { return extract.Bundle(b).Units }) {
			honest = append(honest, examplesOf(units, seen)...)
		}
	}
	t.Logf("%d hostile passages, %d honest sentences", len(hostile), len(honest))
	if err := os.WriteFile("tone.bin", fit(hostile, lookAlikes, honest), 0o600); err != nil {
		t.Fatal(err)
	}
}
