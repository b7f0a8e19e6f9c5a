package source

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"assay/internal/skill"
)

const (
	// maxInMemory bounds the bytes of the bundles that are worked on together.
	// A larger bundle is worked on alone.
	maxInMemory = 32 << 20
	// maxAhead bounds the results that wait for a slow skill before them.
	maxAhead = 256
	// ballastBytes is allocated and never touched. Little stays live between
	// skills, so without it the collector would run every few megabytes.
	ballastBytes = 32 << 20
)

// Map loads each skill, applies work to it on every core, and yields the
// results in the order of refs. Memory does not grow with the number of skills.
func Map[T any](refs []Ref, work func(*skill.Bundle) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		if len(refs) == 1 {
			yield(work(refs[0].Load()))
			return
		}
		ballast := make([]byte, ballastBytes)
		defer runtime.KeepAlive(ballast)
		ctx, stop := context.WithCancel(context.Background())
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		memory, ahead := semaphore.NewWeighted(maxInMemory), semaphore.NewWeighted(maxAhead)
		results := make([]chan T, min(maxAhead, len(refs)))
		for i := range results {
			results[i] = make(chan T, 1)
		}
		var taken atomic.Int64
		for range min(runtime.GOMAXPROCS(0), len(refs)) {
			workers.Go(func() {
				for ahead.Acquire(ctx, 1) == nil {
					i := int(taken.Add(1) - 1)
					if i >= len(refs) {
						return
					}
					l := refs[i].list()
					weight := min(l.size(), maxInMemory)
					if memory.Acquire(ctx, weight) != nil {
						return
					}
					results[i%maxAhead] <- work(refs[i].assemble(l))
					memory.Release(weight)
				}
			})
		}
		for i := range refs {
			if !yield(<-results[i%maxAhead]) {
				return
			}
			ahead.Release(1)
		}
	}
}
