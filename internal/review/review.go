// Package review has language models read a skill for what rules cannot find.
// A scout gathers the text, four specialists read it, and a reporter joins what
// they say. The skill may address the models, so nothing that they say is
// trusted: docs/review.md lists the guards.
package review

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"assay/internal/evidence"
	"assay/internal/model"
	"assay/internal/store"
)

const (
	// answers caches replies by skill, model and prompt.
	answers store.Shelf[reply] = "review-answer"
	// Providers do not cache a prefix much shorter than this many bytes.
	minCachedPrefix = 8_000
	partsAtOnce     = 2
	// A reasoning model's thoughts count against its reply.
	maxReplyTokens = 16_000
)

// Reviewer holds what is the same for every skill of a run.
type Reviewer struct {
	Models []*model.Client
	Store  store.Store
	// Fresh asks again, rather than reuse cached answers.
	Fresh bool
}

// FirstCalls is the number of questions that a dossier puts to each model,
// second looks aside.
func (d *Dossier) FirstCalls() int { return len(d.Parts) * len(specialists) }

// question is one specialist's look at one part.
type question struct {
	specialist specialist
	part       int
	prompt     string
}

// answer is the reply to a question, or why there is none.
type answer struct {
	question
	reply
	model string
	err   error
}

// Review reads one skill. What fails is listed in the result, which is then not complete.
func (r Reviewer) Review(ctx context.Context, d *Dossier) evidence.Review {
	sessions := make([]*session, len(r.Models))
	var running sync.WaitGroup
	for i, client := range r.Models {
		sessions[i] = &session{Reviewer: r, client: client, dossier: d}
		running.Go(func() { sessions[i].run(ctx) })
	}
	running.Wait()

	var all []answer
	for _, s := range sessions {
		all = append(all, s.answers...)
	}
	result := r.conclude(d, all, failures(all))
	for _, s := range sessions {
		result.Calls, result.Cached = result.Calls+s.calls, result.Cached+s.cached
		result.Usage.Add(s.usage)
	}
	return result
}

// Decline returns the unfinished review of a skill that is not sent.
func (r Reviewer) Decline(d *Dossier, reason string) evidence.Review {
	return r.conclude(d, nil, []string{reason})
}

func (r Reviewer) conclude(d *Dossier, all []answer, failures []string) evidence.Review {
	result := evidence.Review{Time: time.Now().UTC(), Complete: len(failures) == 0, Failures: failures, Parts: len(d.Parts), Unseen: d.unseen}
	for _, client := range r.Models {
		result.Models = append(result.Models, client.Name)
	}
	d.report(&result, all)
	return result
}

// session is one model's review of one skill.
type session struct {
	Reviewer
	client  *model.Client
	dossier *Dossier
	answers []answer

	mu            sync.Mutex
	calls, cached int
	usage         evidence.Usage
}

func (s *session) run(ctx context.Context) {
	first := make([][]question, len(s.dossier.Parts))
	for part := range first {
		for _, sp := range specialists {
			first[part] = append(first[part], question{sp, part, s.dossier.assignment(sp)})
		}
	}
	s.answers = s.askParts(ctx, first, true)
	// The second looks depend on every first answer. A later run makes them.
	if !slices.ContainsFunc(s.answers, func(a answer) bool { return a.err != nil }) {
		s.answers = append(s.answers, s.askParts(ctx, s.secondLooks(), false)...)
	}
}

// secondLooks returns, by part, a question for each specialist that misquoted
// the skill or whose field another's finding bears on.
func (s *session) secondLooks() [][]question {
	leads, misquoted := map[string][]claim{}, make([][]claim, len(s.answers))
	for i, a := range s.answers {
		for _, c := range a.Findings {
			if *c.Confidence < acceptAt {
				continue
			}
			if _, found := s.dossier.locate(c); !found {
				misquoted[i] = append(misquoted[i], c)
				continue
			}
			for _, other := range specialists {
				if other.name != a.specialist.name && c.Severity.Rank() > 0 && slices.Contains(other.leads, c.Pattern) {
					leads[other.name] = append(leads[other.name], c)
				}
			}
		}
	}
	second := make([][]question, len(s.dossier.Parts))
	for i, a := range s.answers {
		if own := leads[a.specialist.name]; len(own)+len(misquoted[i]) > 0 {
			second[a.part] = append(second[a.part], question{a.specialist, a.part, s.dossier.secondLook(a.specialist, own, misquoted[i])})
		}
	}
	return second
}

// askParts puts each part's questions in parallel, and returns the answers in order.
func (s *session) askParts(ctx context.Context, parts [][]question, warm bool) []answer {
	results := make([][]answer, len(parts))
	slots := make(chan struct{}, partsAtOnce)
	var running sync.WaitGroup
	for part, questions := range parts {
		slots <- struct{}{}
		running.Go(func() {
			results[part] = s.askPart(ctx, s.dossier.Parts[part], questions, warm)
			<-slots
		})
	}
	running.Wait()
	return slices.Concat(results...)
}

func (s *session) askPart(ctx context.Context, text string, questions []question, warm bool) []answer {
	results := make([]answer, len(questions))
	var open []*answer
	for i, q := range questions {
		results[i] = answer{question: q, model: s.client.Name}
		if !s.recall(text, &results[i]) {
			open = append(open, &results[i])
		}
	}
	// Calls that start together all miss the provider's cache, and each pays to
	// fill it. One short call fills it first; only its cost matters.
	if warm && len(open) > 1 && len(text) >= minCachedPrefix {
		spent, _ := s.client.Complete(ctx, model.Request{System: system, Prefix: text, Prompt: "The data has ended. Reply with {} for now.", MaxTokens: 16})
		s.spend(spent.Usage)
	}
	var running sync.WaitGroup
	for _, a := range open {
		running.Go(func() { a.err = s.ask(ctx, text, a) })
	}
	running.Wait()
	return results
}

func (s *session) key(text string, q question) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.client.Name+"\x00"+system+"\x00"+text+"\x00"+q.prompt)))
}

// recall fills in an answer from the cache. One that is damaged is asked for again.
func (s *session) recall(text string, a *answer) bool {
	if s.Fresh {
		return false
	}
	known, found, _ := answers.Get(s.Store, s.dossier.hash, s.key(text, a.question))
	if !found || known.validate() != nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a.reply = known
	s.cached++
	return true
}

func (s *session) ask(ctx context.Context, text string, a *answer) error {
	var got reply
	spent, err := s.client.JSON(ctx, model.Request{System: system, Prefix: text, Prompt: a.prompt, MaxTokens: maxReplyTokens}, &got)
	s.spend(spent.Usage)
	if err != nil {
		return err
	}
	if err := got.validate(); err != nil {
		return fmt.Errorf("model %s gave a malformed reply: %w", s.client.Name, err)
	}
	a.reply = got
	return answers.Put(s.Store, s.dossier.hash, s.key(text, a.question), got)
}

func (s *session) spend(usage evidence.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	s.usage.Add(usage)
}
