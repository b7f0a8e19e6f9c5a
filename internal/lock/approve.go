package lock

import (
	"context"
	"reflect"
	"slices"

	"github.com/dustin/go-humanize/english"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/skill"
)

// Words that accept many findings at once.
const (
	AcceptWarnings = "warnings"
	AcceptAll      = "all"
)

// Exceptions are what the operator lets stand in one approval.
type Exceptions struct {
	// Accept holds rules, IDs of findings, AcceptWarnings or AcceptAll.
	Accept []string
	// Waive holds trials to go without if they are inconclusive or cannot run.
	Waive   []policy.Requirement
	Reason  string
	Expires Date
	// NoAgent drops a trial with the agent that only an earlier approval calls for.
	NoAgent bool
}

func (x Exceptions) names(f Finding) bool {
	return slices.Contains(x.Accept, f.ID) || slices.Contains(x.Accept, f.Rule)
}

func (x Exceptions) accepts(f Finding) bool {
	return x.names(f) || slices.Contains(x.Accept, AcceptAll) || f.Severity == finding.Warning && slices.Contains(x.Accept, AcceptWarnings)
}

// Approve judges a skill, and makes whatever evidence is missing. The result of
// one that passes has the entry for the lock, which the caller saves.
func (j *Judge) Approve(ctx context.Context, b *skill.Bundle, x Exceptions) Result {
	c := j.examine(b)
	old := j.Lock.previous(c.Key, c.Hash)
	if old != nil && old.Hash != c.Hash {
		c.compareWith(old)
	}
	j.accept(c, old, x)
	// Code with findings that nobody has accepted is not worth a run yet.
	if c.Passed() {
		// An approval that rested on a trial with the agent goes on doing so.
		var kept Entry
		if !x.NoAgent {
			kept.Evidence = map[policy.Requirement]Proof{policy.RequireAgentTrial: old.proof(policy.RequireAgentTrial)}
		}
		for _, requirement := range j.requirements(c.bundle, &kept) {
			j.prove(ctx, c, requirement, old, x)
		}
	}
	if !c.Passed() {
		return c.Result
	}
	if slices.ContainsFunc(c.bundle.Files, func(f skill.File) bool { return isBytecode(f.Path) }) {
		c.note("It holds __pycache__, which a fresh checkout will lack: delete that and approve it again.")
	}
	c.Entry = c.now
	if old != nil && same(old, c.now) {
		c.Entry = old
	}
	return c.Result
}

// same ignores the scanner, so that a new release does not rewrite every entry.
func same(a, b *Entry) bool {
	normal := func(e Entry) Entry {
		e.Scanner = ""
		for _, set := range []*Effects{&e.Effects, &e.Requested, &e.Grant} {
			*set = append(Effects(nil), *set...)
		}
		return e
	}
	return reflect.DeepEqual(normal(*a), normal(*b))
}

func (j *Judge) accept(c *candidate, old *Entry, x Exceptions) {
	if old == nil {
		old = &Entry{}
	}
	found := obstacles(c.bundle, c.assessment)
	lapsed := 0
	for i, earlier := range match(found, old.Accepted, old.Hash == c.Hash) {
		switch f := found[i]; {
		// A sweeping acceptance does not overwrite the reason or the expiry of an earlier one.
		case earlier != nil && !earlier.Expires.Passed(j.Now) && !x.names(f):
			c.now.Accepted = append(c.now.Accepted, f.accept(earlier.Reason, earlier.Expires))
		case x.accepts(f):
			c.now.Accepted = append(c.now.Accepted, f.accept(x.Reason, x.Expires))
		default:
			c.Findings = append(c.Findings, f)
			if earlier != nil {
				lapsed++
			}
		}
	}
	if lapsed > 0 {
		c.note("%s expired.", english.Plural(lapsed, "earlier acceptance has", "earlier acceptances have"))
	}
	c.refuseFindings()
}

func (c *candidate) refuseFindings() {
	if len(c.Findings) > 0 {
		c.refuse(Unaccepted, "Fix each, or approve with --accept RULE --reason TEXT.", "%s not accepted.", english.Plural(len(c.Findings), "finding is", "findings are"))
	}
}

func (j *Judge) prove(ctx context.Context, c *candidate, requirement policy.Requirement, old *Entry, x Exceptions) {
	prover, recorded := j.Provers[requirement], old.proof(requirement)
	record := func(proof Proof, contacts Effects) {
		if c.now.Evidence == nil {
			c.now.Evidence = map[policy.Requirement]Proof{}
		}
		c.now.Evidence[requirement] = proof
		c.now.Effects = Effects(effect.Set(slices.Concat(c.now.Effects, contacts)).Sorted())
	}
	unchanged := old != nil && old.Hash == c.Hash
	// Evidence that another machine made still stands.
	if unchanged && recorded.Waived == "" && !j.mustRepeat(c, requirement) && prover.Current(c.bundle, recorded) == recorded && recorded.Key != "" {
		record(recorded, old.contacts())
		return
	}
	outcome, err := prover.Prove(ctx, c.bundle, recorded, false)
	switch {
	case err == nil && outcome.Verdict == evidence.Pass:
		record(outcome.Proof, outcome.contacts())
	case err == nil && outcome.Verdict == evidence.Fail:
		c.unmet(requirement, outcome, nil)
	case Waivable(requirement) && slices.Contains(x.Waive, requirement):
		record(Proof{Agent: prover.Current(c.bundle, recorded).Agent, Waived: x.Reason, Expires: x.Expires}, nil)
	case unchanged && recorded.Waived != "" && !recorded.Expires.Passed(j.Now):
		record(recorded, nil)
	default:
		c.unmet(requirement, outcome, err)
	}
}

// mustRepeat reports whether the lock's word is not enough: a signer may have
// lost trust since, or this machine has seen the same trial fail.
func (j *Judge) mustRepeat(c *candidate, requirement policy.Requirement) bool {
	seen := c.assessment.Trial
	return requirement == policy.RequireSignature ||
		seen != nil && seen.Verdict == evidence.Fail && seen.Key == j.Lock.previous(c.Key, c.Hash).proof(requirement).Key
}

// contacts returns the effects that a trial may have added to an entry.
func (e *Entry) contacts() Effects {
	return slices.DeleteFunc(slices.Clone(e.Effects), func(e effect.Effect) bool { return e.Kind != effect.Connect && e.Kind != effect.Secret })
}
