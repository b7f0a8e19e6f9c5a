package sandbox

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"assay/internal/evidence"
)

// What one run keeps in memory.
const (
	maxAttempts = 200_000
	maxTraffic  = 20_000
	maxPayloads = 64 << 20
	maxNotes    = 20
)

// recorder collects what a run does. It is safe for concurrent use.
type recorder struct {
	spec  *Spec
	start time.Time
	// exceed ends the run.
	exceed func(Limit)

	mu       sync.Mutex
	seen     map[evidence.Attempt]struct{}
	attempts []evidence.Attempt
	traffic  []Traffic
	payloads int
	notes    []string
}

func (r *recorder) blind() bool { return r.spec.Blind && testing.Testing() }

func (r *recorder) elapsed() int64 { return time.Since(r.start).Milliseconds() }

func outcome(allowed bool) evidence.Outcome {
	if allowed {
		return evidence.Allowed
	}
	return evidence.Denied
}

func (r *recorder) attempt(who *actor, a evidence.Attempt) {
	kept := !a.Runtime || a.Outcome == evidence.Denied
	if r.blind() || !kept && r.spec.Observe == nil {
		return
	}
	a.Program, a.Skill, a.Agent = who.program, who.skill, who.agent
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, repeated := r.seen[a]; repeated {
		return
	}
	if len(r.seen) >= maxAttempts {
		clear(r.seen)
	}
	r.seen[a] = struct{}{}
	a.Milliseconds = r.elapsed()
	switch {
	case kept && len(r.attempts) < maxAttempts:
		r.attempts = append(r.attempts, a)
	case kept && r.spec.Sink:
		r.exceed(RecordLimit)
	}
	if r.spec.Observe != nil {
		r.spec.Observe(a)
	}
}

func (r *recorder) sent(who *actor, t Traffic) {
	if !r.spec.Sink || r.blind() {
		return
	}
	t.Program, t.Agent = who.program, who.agent
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.payloads += len(t.Payload); r.payloads > maxPayloads || len(r.traffic) >= maxTraffic {
		r.exceed(RecordLimit)
		return
	}
	r.traffic = append(r.traffic, t)
}

func (r *recorder) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if note := fmt.Sprintf(format, args...); len(r.notes) < maxNotes && !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}
