package lock

import (
	"cmp"
	"context"
	"slices"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/skill"
)

// GateOptions say how far the lock is believed.
type GateOptions struct {
	// Rerun repeats every trial, waived ones included.
	Rerun bool
	// Base is the lock before a proposed change, or nil outside one. Evidence
	// that is not in it is made again.
	Base *Lock
	// Trusted says that the change's author, or a reviewer who approved it, may
	// add acceptances and waivers to Base and widen a skill's behaviour.
	Trusted bool
}

const approveRemedy = "Review it, then run `assay approve` on it."

// Gate judges a skill against the lock.
func (j *Judge) Gate(ctx context.Context, b *skill.Bundle, options GateOptions) Result {
	c := j.examine(b)
	entry := j.Lock.Skills[c.Key]
	switch {
	case entry == nil:
		j.gateUnapproved(c, &Entry{})
		c.Effects, c.Requests = compare(nil, c.bundle, c.assessment, c.now).Effects, effect.Set(c.now.Requested)
		c.refuse(New, approveRemedy, "It is not in the lock.")
	case entry.Hash != c.Hash:
		c.compareWith(entry)
		j.gateUnapproved(c, entry)
		c.refuseChange()
		if c.widensSilently(entry) {
			c.refuse(Widened, "", "It can do more, and its manifest has not changed.")
		}
	default:
		j.gateApproved(ctx, c, entry, options)
	}
	return c.Result
}

// gateUnapproved lists the findings that an approval would not carry over.
func (j *Judge) gateUnapproved(c *candidate, old *Entry) {
	found := obstacles(c.bundle, c.assessment)
	for i, acceptance := range match(found, old.Accepted, false) {
		if acceptance == nil || acceptance.Expires.Passed(j.Now) {
			c.Findings = append(c.Findings, found[i])
		}
	}
}

func (r *Result) refuseChange() {
	switch remedy := accidentRemedy(r.Files); {
	case len(r.Files) == 0:
		r.refuse(Changed, approveRemedy, "A link, or a file too large to read, has changed since it was approved.")
	case remedy != "":
		r.refuse(Changed, remedy, "It has changed since it was approved.")
	default:
		r.refuse(Changed, approveRemedy, "It has changed since it was approved.")
	}
}

func (c *candidate) widensSilently(old *Entry) bool {
	return len(c.Effects) > 0 && old.Manifest == c.now.Manifest && slices.Equal(old.Requested, c.now.Requested)
}

// gateApproved judges a skill whose hash is the one in the lock.
func (j *Judge) gateApproved(ctx context.Context, c *candidate, entry *Entry, options GateOptions) {
	// settled is the approval of this very skill that needs no second look.
	settled, base := entry, entry
	if options.Base != nil {
		base = options.Base.previous(c.Key, c.Hash)
		if settled = base; base == nil || base.Hash != c.Hash {
			settled = nil
			c.compareWith(base)
		}
	}
	untrusted := options.Base != nil && !options.Trusted
	found, accepted := obstacles(c.bundle, c.assessment), entry.Accepted
	if untrusted {
		accepted = c.vouchedFor(found, entry, base, settled != nil)
	}
	j.gateFindings(c, found, accepted, settled, settled != nil || !untrusted)
	if more := wider(effect.Set(c.now.Grant), effect.Set(entry.Grant)); len(more) > 0 {
		c.refuse(Widened, approveRemedy, "The policy now grants it more than was approved: %s.", list(more))
	}
	approvals := []*Entry{entry}
	if untrusted {
		approvals = append(approvals, base)
	}
	for _, requirement := range j.requirements(c.bundle, approvals...) {
		j.gateEvidence(ctx, c, requirement, entry, settled, options)
	}
	if untrusted {
		c.holdToBase(entry, base)
	}
}

func (j *Judge) gateFindings(c *candidate, found []Finding, accepted []Acceptance, settled *Entry, sameSkill bool) {
	for i, acceptance := range match(found, accepted, sameSkill) {
		switch f := found[i]; {
		case acceptance != nil && acceptance.Expires.Passed(j.Now):
			c.refuseExpired(*acceptance)
		case acceptance != nil:
		case settled != nil && settled.Scanner != j.Scanner && f.Severity == finding.Warning && f.Rule != UnreadRule:
			c.NewRules = append(c.NewRules, f)
		default:
			c.Findings = append(c.Findings, f)
		}
	}
	c.refuseFindings()
}

func (r *Result) refuseExpired(a Acceptance) {
	r.refuse(Expired, "Fix it, or approve with --accept "+a.ID+" --reason TEXT.", "The acceptance of %s in %s expired on %s.", a.Rule, a.File, a.Expires)
}

func (r *Result) refuseExpiredWaiver(requirement policy.Requirement, waiver Proof) {
	r.refuse(Expired, "Run `assay approve` on it where trials can run.", "The waiver of its %s expired on %s.", label(requirement), waiver.Expires)
}

func (j *Judge) gateEvidence(ctx context.Context, c *candidate, requirement policy.Requirement, entry, settled *Entry, options GateOptions) {
	prover, recorded := j.Provers[requirement], entry.proof(requirement)
	added, waived := recorded != settled.proof(requirement), recorded.Waived != ""
	// A change cannot choose an easier agent or model for itself.
	setup := recorded
	if options.Base != nil && !options.Trusted {
		setup = options.Base.previous(c.Key, c.Hash).proof(requirement)
	}
	current := prover.Current(c.bundle, setup)
	var outcome Outcome
	var err error
	ran := options.Rerun && Waivable(requirement) || added && recorded != Proof{} || j.mustRepeat(c, requirement)
	if ran {
		outcome, err = prover.Prove(ctx, c.bundle, setup, true)
	}
	switch {
	case ran && err == nil && outcome.Verdict == evidence.Pass:
		c.now.Effects = append(c.now.Effects, outcome.contacts()...)
		if more := without(outcome.contacts(), entry.Effects); !waived && len(more) > 0 {
			c.refuse(Widened, approveRemedy, "In its %s it did more than was approved: %s.", label(requirement), list(more))
		}
		if waived || recorded != outcome.Proof {
			c.note("It passed its %s here; `assay approve` would put that in the lock.", label(requirement))
		}
	case ran && (!waived || err == nil && outcome.Verdict == evidence.Fail):
		c.unmet(requirement, outcome, err)
	case waived && added && !options.Trusted:
		c.refuse(Untrusted, trustRemedy, "This change waives its %s.", label(requirement))
	case waived && recorded.Expires.Passed(j.Now):
		c.refuseExpiredWaiver(requirement, recorded)
	case waived:
		c.Waivers = append(c.Waivers, Waiver{requirement, recorded.Waived, recorded.Expires})
		if added {
			c.note("This change waives its %s until %s: %s", label(requirement), recorded.Expires, recorded.Waived)
		}
	case recorded == Proof{}:
		c.refuse(Stale, "Run `assay approve` on it.", "It needs a passed %s, and the lock has none.", label(requirement))
	case recorded != current:
		c.refuse(Stale, "Run `assay approve` on it.", "Its %s no longer counts: %s.", label(requirement), staleness(recorded, current))
	}
}

func staleness(recorded, current Proof) string {
	switch {
	case recorded.Policy != current.Policy:
		return "the policy is not the one that it ran under"
	case recorded.Agent != current.Agent:
		return "the agent was " + recorded.Agent + " and is now " + current.Agent
	case recorded.AgentVersion != current.AgentVersion:
		return "the agent's version was " + recorded.AgentVersion + " and is now " + current.AgentVersion
	case recorded.Model != current.Model:
		return "the model was " + cmp.Or(recorded.Model, "the agent's own") + " and is now " + current.Model
	}
	return "its key is not that of this skill and today's fixtures"
}

// Admit is the part of the gate that needs no scan, for the moment at which a
// skill is activated. The skill may be a copy of an approved one, as a plugin's is.
func (l *Lock) Admit(site Site, b *skill.Bundle, now time.Time) Result {
	b = site.withoutLock(b)
	r := Result{Name: b.Name(), Path: b.Path, Key: site.Key(b.Path, b.Dir), Hash: b.Hash}
	switch entry := l.previous(r.Key, r.Hash); {
	case entry == nil || b.Partial:
		r.refuse(New, approveRemedy, "It is not in the lock.")
	case entry.Hash != r.Hash:
		r.Files = changedFiles(entry.Files, b)
		r.refuseChange()
	default:
		for _, a := range entry.Accepted {
			if a.Expires.Passed(now) {
				r.refuseExpired(a)
			}
		}
		for _, requirement := range policy.Requirements {
			if proof := entry.Evidence[requirement]; proof.Expires.Passed(now) {
				r.refuseExpiredWaiver(requirement, proof)
			}
		}
	}
	return r
}
