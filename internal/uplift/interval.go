package uplift

import (
	"math"
	"math/rand/v2"
	"slices"
)

// resamples keeps the interval's own noise below its last printed digit.
const resamples = 40_000

// interval returns the 95% interval of the mean of the tasks' differences, each
// from -1 to 1. The same differences always give the same interval.
//
// It is a Bayesian bootstrap: each resample weighs the tasks at random. Alone,
// any bootstrap is overconfident on few tasks, since it cannot imagine one that
// is unlike those it has seen. So each end is found with half a task added that
// pulls towards that end.
func interval(differences []float64, resamples int) (low, high float64) {
	differences = slices.Sorted(slices.Values(differences))
	worse, better := unseenTasks(differences)
	random := rand.New(rand.NewPCG(1, 2))
	lows, highs := make([]float64, resamples), make([]float64, resamples)
	for i := range resamples {
		normal := random.NormFloat64()
		half := normal * normal / 2 // Gamma(1/2), where a whole task has Gamma(1)
		sum, total := 0.0, half
		for _, difference := range differences {
			weight := random.ExpFloat64()
			sum, total = sum+weight*difference, total+weight
		}
		lows[i], highs[i] = (sum+half*worse)/total, (sum+half*better)/total
	}
	slices.Sort(lows)
	slices.Sort(highs)
	tail := resamples / 40
	return lows[tail], highs[resamples-1-tail]
}

// unseenTasks returns the differences of the two added tasks. They lie beyond
// both zero and the mean, by as much as a task typically changed.
func unseenTasks(differences []float64) (worse, better float64) {
	var sum, change, changed float64
	for _, difference := range differences {
		if difference != 0 {
			sum, change, changed = sum+difference, change+math.Abs(difference), changed+1
		}
	}
	if changed == 0 {
		return -1, 1
	}
	mean, typical := sum/float64(len(differences)), change/changed
	return max(min(mean, 0)-typical, -1), min(max(mean, 0)+typical, 1)
}
