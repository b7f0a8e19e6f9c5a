package conflict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestIndexAgreesWithComparingAllPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sets := rapid.SliceOfN(rapid.SliceOfDistinct(rapid.StringMatching("[a-f]"), rapid.ID), 0, 20).Draw(t, "sets")
		threshold, limit := rapid.Float64Range(0, 1).Draw(t, "threshold"), rapid.IntRange(0, 10).Draw(t, "limit")
		var want []float64
		for i, a := range sets {
			for _, b := range sets[:i] {
				union := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))))
				if both := len(a) + len(b) - union; both > 0 && float64(both)/float64(union) >= threshold {
					want = append(want, float64(both)/float64(union))
				}
			}
		}
		slices.Sort(want)
		slices.Reverse(want)
		best, count := bestMatches(sets, threshold, limit)
		if count != len(want) || !slices.EqualFunc(best, want[:min(limit, count)], func(m match, score float64) bool { return m.score == score }) {
			t.Fatalf("got %v of %d, want %v", best, count, want)
		}
	})
}

func BenchmarkTenThousandSkills(b *testing.B) {
	vocabulary := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 20_000)
	skills := make([]Skill, 10_000)
	for i := range skills {
		var description strings.Builder
		for range 40 {
			fmt.Fprint(&description, " word", vocabulary.Uint64())
		}
		skills[i] = Skill{Name: fmt.Sprint(i), Description: description.String()}
	}
	for b.Loop() {
		Find(skills, 0.3, 100)
	}
}
