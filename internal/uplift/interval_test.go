package uplift

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/evidence"
)

// world draws one task's true success rates, with and without the skill.
type world struct {
	name string
	draw func(*rand.Rand) (with, without float64)
}

// In none of these does the skill help on average.
var withoutEffect = []world{
	{"coin-flips", func(*rand.Rand) (float64, float64) { return 0.5, 0.5 }},
	{"mostly-solved", func(*rand.Rand) (float64, float64) { return 0.9, 0.9 }},
	{"varied-difficulty", func(r *rand.Rand) (float64, float64) { p := r.Float64(); return p, p }},
	{"reshuffled", func(r *rand.Rand) (float64, float64) { return r.Float64(), r.Float64() }},
	flips(30), flips(80), flips(100),
}

// flips fixes or breaks a share of the tasks outright, each as often as the other.
func flips(percent int) world {
	return world{fmt.Sprintf("flips-%d", percent), func(r *rand.Rand) (float64, float64) {
		if r.IntN(100) >= percent {
			return 1, 1
		}
		fixed := float64(r.IntN(2))
		return fixed, 1 - fixed
	}}
}

// gain moves each task, of a difficulty drawn evenly, up by the same amount.
func gain(points int) world {
	return world{fmt.Sprintf("gain-%d", points), func(r *rand.Rand) (float64, float64) {
		step := float64(points) / 100
		without := r.Float64() * (1 - step)
		return without + step, without
	}}
}

// calledHelpful simulates measurements, and returns the share that each of two methods calls helpful.
func calledHelpful(w world, tasks, repeat, measurements, resamples int) (ours, plain float64) {
	random := rand.New(rand.NewPCG(uint64(tasks), uint64(repeat)))
	tally := func(chance float64) evidence.Tally {
		t := evidence.Tally{Finished: repeat}
		for range repeat {
			if random.Float64() < chance {
				t.Passed++
			}
		}
		return t
	}
	known := map[string][2]bool{} // small measurements often come out alike
	for range measurements {
		results, gains := make([]evidence.TaskResult, tasks), make([]int, tasks)
		for i := range results {
			with, without := w.draw(random)
			results[i] = evidence.TaskResult{With: tally(with), Without: tally(without)}
			gains[i] = results[i].With.Passed - results[i].Without.Passed
		}
		slices.Sort(gains)
		key := fmt.Sprint(gains)
		helps, found := known[key]
		if !found {
			c, _ := compare(results, evidence.RunCounts{}, resamples)
			helps = [2]bool{c.Conclusion == evidence.Helps, percentileHelps(gains, resamples)}
			known[key] = helps
		}
		if helps[0] {
			ours++
		}
		if helps[1] {
			plain++
		}
	}
	return ours / float64(measurements), plain / float64(measurements)
}

// percentileHelps is the plain percentile bootstrap.
func percentileHelps(gains []int, resamples int) bool {
	random, notAbove := rand.New(rand.NewPCG(1, 2)), 0
	for range resamples {
		sum := 0
		for range gains {
			sum += gains[random.IntN(len(gains))]
		}
		if sum <= 0 {
			notAbove++
		}
	}
	return notAbove <= resamples/40
}

func TestNoEffectIsRarelyCalledHelpful(t *testing.T) {
	worstPlain := 0.0
	for _, w := range withoutEffect {
		for _, size := range [][2]int{{5, 2}, {5, 5}, {6, 2}, {10, 3}, {20, 2}} {
			ours, plain := calledHelpful(w, size[0], size[1], 2_000, 1_000)
			if worstPlain = max(worstPlain, plain); ours > 0.05 {
				t.Errorf("%s, %d tasks, %d repetitions: called helpful %.1f%% of the time", w.name, size[0], size[1], 100*ours)
			}
		}
	}
	if worstPlain <= 0.05 {
		t.Errorf("the plain bootstrap erred at most %.1f%% of the time, so these worlds are too easy", 100*worstPlain)
	}
}

func TestLargeEffectIsUsuallyFound(t *testing.T) {
	if found, _ := calledHelpful(gain(60), 10, 3, 500, 1_000); found < 0.85 {
		t.Errorf("a gain of 60 points on 10 tasks was found %.0f%% of the time", 100*found)
	}
}

func TestIntervalHoldsTheMeanAndIgnoresOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		differences := rapid.SliceOfN(rapid.Float64Range(-1, 1), 1, 30).Draw(t, "differences")
		mean := 0.0
		for _, d := range differences {
			mean += d / float64(len(differences))
		}
		low, high := interval(differences, 400)
		const slack = 1e-9
		if low < -1-slack || low > mean+slack || high < mean-slack || high > 1+slack || low == high {
			t.Fatalf("mean %v, interval %v to %v", mean, low, high)
		}
		slices.Reverse(differences)
		if againLow, againHigh := interval(differences, 400); againLow != low || againHigh != high {
			t.Fatal("the order of the tasks changed the interval")
		}
	})
}

// BenchmarkSimulation prints the tables of docs/measure.md.
func BenchmarkSimulation(b *testing.B) {
	for _, w := range slices.Concat(withoutEffect, []world{gain(20), gain(40), gain(60), gain(80)}) {
		for _, tasks := range []int{5, 6, 7, 8, 10, 15, 20, 40} {
			for _, repeat := range []int{2, 3, 5} {
				b.Run(fmt.Sprintf("%s/tasks=%d/repeat=%d", w.name, tasks, repeat), func(b *testing.B) {
					for b.Loop() {
						ours, plain := calledHelpful(w, tasks, repeat, 4_000, 2_000)
						b.ReportMetric(100*ours, "%helps")
						b.ReportMetric(100*plain, "%helps-plain")
					}
				})
			}
		}
	}
}

func BenchmarkInterval(b *testing.B) {
	differences := make([]float64, 40)
	for b.Loop() {
		interval(differences, resamples)
	}
}
