package lock

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/skill"
)

// Judge holds what approving and gating both consult. Its methods are safe for concurrent use.
type Judge struct {
	Site   Site
	Lock   *Lock
	Policy *policy.Policy
	// Assess checks a skill, and Scanner names the release and rules that it uses.
	Assess  func(*skill.Bundle) evidence.Assessment
	Scanner string
	Provers map[policy.Requirement]Prover
	// AgentTrial requires a trial with the agent, whatever the policy says.
	AgentTrial bool
	Now        time.Time
}

// Prover supplies one kind of evidence. It is called from many goroutines.
// recorded is the lock's proof, if any: it names the agent and model to use
// where the operator has chosen none.
type Prover interface {
	// Applies reports whether a skill needs this evidence at all.
	Applies(b *skill.Bundle) bool
	// Current returns, without running anything, the proof that a pass would give now.
	Current(b *skill.Bundle, recorded Proof) Proof
	// Prove returns stored evidence that is current, or else makes it; with
	// again, it always makes it. An error says that it cannot be had here.
	Prove(ctx context.Context, b *skill.Bundle, recorded Proof, again bool) (Outcome, error)
}

// Outcome is what a Prover found.
type Outcome struct {
	Verdict  evidence.Verdict
	Reason   string
	Proof    Proof
	Findings []finding.Finding
	Attempts []evidence.Attempt
}

// contacts returns the hosts and secrets that the skill's code used. Files and
// programs are left out, since their paths differ from run to run.
func (o Outcome) contacts() Effects {
	var set effect.Set
	for _, a := range o.Attempts {
		if !a.Runtime && !a.Agent && (a.Kind == effect.Connect && !isLoopback(a.Object) || a.Kind == effect.Secret) {
			set = append(set, a.Effect)
		}
	}
	return Effects(set.Sorted())
}

func isLoopback(endpoint string) bool {
	host, _ := effect.SplitEndpoint(endpoint)
	return host == "localhost" || host == "127.0.0.1" || host == "::1"
}

// Cause is a kind of reason to refuse a skill.
type Cause string

// The causes. Unavailable alone is no fault of the skill or the lock.
const (
	New         Cause = "new"
	Changed     Cause = "changed"
	Widened     Cause = "widened"
	Expired     Cause = "expired"
	Stale       Cause = "stale"
	Unaccepted  Cause = "unaccepted"
	Failed      Cause = "failed"
	Unproven    Cause = "unproven"
	Untrusted   Cause = "untrusted"
	Unusable    Cause = "unusable"
	Unavailable Cause = "unavailable"
)

// Problem is one reason to refuse a skill.
type Problem struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Result is the judgement of one skill. It passes if it has no problems.
type Result struct {
	Name string `json:"name"`
	// Path is as the user reached the skill, and Key as the lock names it.
	Path     string    `json:"path"`
	Key      string    `json:"key"`
	Hash     string    `json:"hash"`
	Problems []Problem `json:"problems"`
	Notes    []string  `json:"notes,omitempty"`
	// Change holds what is new since the approval, and the findings that nobody has accepted.
	Change
	// NewRules are warnings that a later release raises on an unchanged skill. They fail nothing.
	NewRules []Finding `json:"new_rule_findings,omitempty"`
	// Waivers are those on which the skill passes the gate.
	Waivers []Waiver `json:"waivers,omitempty"`
	// Entry is what an approval puts in the lock.
	Entry *Entry `json:"entry,omitempty"`
}

// Waiver is evidence that a skill goes without.
type Waiver struct {
	Requirement policy.Requirement `json:"requirement"`
	Reason      string             `json:"reason"`
	Expires     Date               `json:"expires"`
}

// Passed reports whether the skill has no problems.
func (r *Result) Passed() bool { return len(r.Problems) == 0 }

func (r *Result) refuse(cause Cause, remedy, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{cause, fmt.Sprintf(format, args...), remedy})
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// candidate is a skill under judgement.
type candidate struct {
	Result
	bundle     *skill.Bundle
	assessment evidence.Assessment
	// now describes the skill as it is.
	now *Entry
}

func (j *Judge) examine(b *skill.Bundle) *candidate {
	b = j.Site.withoutLock(b)
	a := j.Assess(b)
	c := &candidate{Result{Name: a.Name, Path: b.Path, Key: j.Site.Key(b.Path, b.Dir), Hash: b.Hash, Problems: []Problem{}}, b, a, describe(b, a, j.Policy)}
	c.now.Scanner = j.Scanner
	if _, err := policy.ReadManifest(b); err != nil {
		c.refuse(Unusable, "", "Its manifest has a mistake: %v.", err)
	}
	if b.Partial {
		c.refuse(Unusable, "`assay check` names what could not be read.", "Part of it cannot be hashed, so a change there would go unnoticed.")
	}
	if b.Dir == "" {
		c.Key = b.Path
		c.refuse(Unusable, "Put it in the project first.", "Only a folder on this machine can be approved.")
	}
	return c
}

// compareWith records what is new since an approval, which is nil if there was none.
func (c *candidate) compareWith(old *Entry) {
	c.Change = compare(old, c.bundle, c.assessment, c.now)
	if old != nil && old.Scanner != c.now.Scanner && len(c.Effects) > 0 {
		c.note("Another release of Assay approved it, so some of these effects may be newly seen rather than new.")
	}
}

// requirements lists the evidence that a skill needs: what is asked for now,
// and whatever an approval of it has rested on.
func (j *Judge) requirements(b *skill.Bundle, approvals ...*Entry) []policy.Requirement {
	var needed []policy.Requirement
	for _, requirement := range policy.Requirements {
		wanted := j.Policy.Requires(requirement) || requirement == policy.RequireAgentTrial && j.AgentTrial
		applied := false
		for _, entry := range approvals {
			if entry.proof(requirement) != (Proof{}) {
				wanted, applied = true, applied || entry.Hash == b.Hash
			}
		}
		if applied || wanted && j.Provers[requirement].Applies(b) {
			needed = append(needed, requirement)
		}
	}
	return needed
}

func (e *Entry) proof(requirement policy.Requirement) Proof {
	if e == nil {
		return Proof{}
	}
	return e.Evidence[requirement]
}

// previous finds a skill's entry under its key, or else one with its hash, as after a move.
func (l *Lock) previous(key, hash string) *Entry {
	if entry := l.Skills[key]; entry != nil {
		return entry
	}
	var first string
	for other, entry := range l.Skills {
		if entry.Hash == hash && (first == "" || other < first) {
			first = other
		}
	}
	return l.Skills[first]
}

// label is what a sentence calls a requirement.
func label(requirement policy.Requirement) string {
	switch requirement {
	case policy.RequireAgentTrial:
		return "trial with the agent"
	case policy.RequireActivation:
		return "activation test"
	case policy.RequireSignature:
		return "signature check"
	}
	return string(requirement)
}

// unmet records evidence that did not pass.
func (c *candidate) unmet(requirement policy.Requirement, outcome Outcome, err error) {
	var remedy string
	if Waivable(requirement) {
		remedy = fmt.Sprintf("If it cannot be made to run, approve with --waive %s --reason TEXT --expires 30d.", requirement)
	}
	reason := strings.TrimSuffix(cmp.Or(outcome.Reason, "no reason was given"), ".")
	switch {
	case err != nil:
		c.refuse(Unavailable, remedy, "Its %s cannot run here: %s.", label(requirement), strings.TrimSuffix(err.Error(), "."))
	case outcome.Verdict == evidence.Fail:
		remedy = ""
		for _, f := range outcome.Findings {
			if f.Counts() && !strings.Contains(remedy, f.Fix) {
				remedy += " " + f.Fix
			}
		}
		c.refuse(Failed, strings.TrimSpace(remedy), "It failed its %s: %s.", label(requirement), reason)
	default:
		c.refuse(Unproven, remedy, "Its %s was inconclusive: %s.", label(requirement), reason)
	}
}

func list(set effect.Set) string {
	const most = 5
	var parts []string
	for _, e := range set[:min(len(set), most)] {
		parts = append(parts, e.String())
	}
	if len(set) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(set)-most))
	}
	return strings.Join(parts, ", ")
}
