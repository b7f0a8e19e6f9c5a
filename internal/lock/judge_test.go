package lock

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/textfile"
)

var plain, rerun = GateOptions{}, GateOptions{Rerun: true}

func TestGateShowsOnlyWhatIsNew(t *testing.T) {
	p := newProject(t)
	first := p.skill("connect a.test:443\nwarning odd one", "old.txt", "")
	p.gate(first, plain, New)
	p.approve(first, Exceptions{}, Unaccepted)
	p.same(p.trial.runs.Load(), "0")
	p.approve(first, accepting("odd"))
	p.gate(first, plain)
	p.same(p.trial.runs.Load(), "1")

	r := p.gate(p.skill("\nconnect a.test:443\nwarning odd one\nconnect b.test:443\nwarning odd two", "new.txt", ""), plain, Changed, Widened)
	p.same(r.Files, "[{new.txt added} {old.txt removed} {run.sh edited}]")
	p.same(r.Effects, "[connect b.test:443]")
	p.same(len(r.Findings), "1")
	p.same(r.Findings[0].Line, "5")
	p.gate(p.skill("connect b.test:443", "permissions.yaml", "network: {connect: ['b.test:443']}"), plain, Changed)
}

func TestAcceptancesCarryOver(t *testing.T) {
	p := newProject(t)
	p.approve(p.skill("warning odd one"), accepting(AcceptWarnings))
	moved := p.approve(p.skill("# a comment\n  warning odd one"), Exceptions{})
	p.same(moved.Entry.Accepted[0].Line, "2")
	p.approve(p.skill("warning odd one, edited"), Exceptions{}, Unaccepted)
	p.approve(p.skill("warning odd one\nwarning odd one"), Exceptions{}, Unaccepted)
	p.approve(p.skill("critical odd one"), accepting(AcceptWarnings), Unaccepted)
	p.same(p.approve(p.skill("fixed"), Exceptions{}).Entry.Accepted, "[]")
}

func TestUnreadFileIsAcceptedForItsContent(t *testing.T) {
	p := newProject(t)
	with := func(script, binary string) *skill.Bundle {
		b := p.skill(script, "tool", binary)
		b.Unread = []finding.Unread{{File: "tool", Reason: "compiled"}}
		return b
	}
	p.approve(with("a", "1"), Exceptions{}, Unaccepted)
	p.approve(with("a", "1"), accepting(UnreadRule))
	p.approve(with("b", "1"), Exceptions{})
	p.approve(with("b", "2"), Exceptions{}, Unaccepted)
	partial := with("b", "1")
	partial.Partial = true
	p.approve(partial, accepting(AcceptAll), Unusable)
}

func TestExpiry(t *testing.T) {
	p := newProject(t)
	b, x := p.skill("warning odd"), waiving
	x.Accept, p.trial.verdict = []string{"odd"}, ""
	p.approve(b, x)
	p.Now = p.Now.AddDate(0, 0, 10)
	p.gate(b, plain)
	p.expect(p.Lock.Admit(p.Site, b, p.Now), nil)
	p.Now = p.Now.AddDate(0, 0, 1)
	p.gate(b, plain, Expired, Expired)
	p.expect(p.Lock.Admit(p.Site, b, p.Now), []Cause{Expired, Expired})
	p.approve(b, Exceptions{}, Unaccepted)
	p.approve(b, accepting("odd"), Unavailable)
}

func TestWaivers(t *testing.T) {
	p := newProject(t)
	b := p.skill("a")
	p.trial.verdict = evidence.Fail
	p.approve(b, waiving, Failed)
	p.trial.verdict = evidence.Inconclusive
	p.approve(b, Exceptions{}, Unproven)
	p.approve(b, waiving)
	p.approve(b, Exceptions{})
	p.approve(p.skill("edited"), Exceptions{}, Unproven)
	p.gate(b, rerun)
	p.trial.verdict = evidence.Fail
	p.gate(b, plain)
	p.gate(b, rerun, Failed)
	p.trial.verdict = evidence.Pass
	p.same(p.approve(b, waiving).Entry.Evidence[policy.RequireTrial].Waived, "")
}

func TestStaleEvidence(t *testing.T) {
	p := newProject(t)
	b := p.skill("a", "permissions.yaml", "network: {connect: ['a.test:443']}")
	p.approve(b, Exceptions{})
	p.trial.verdict = ""
	p.approve(b, Exceptions{}) // another machine's trial stands
	p.gate(b, rerun, Unavailable)
	p.trial.verdict, p.trial.fixtures = evidence.Pass, "newer"
	p.gate(b, plain, Stale)
	p.gate(b, rerun)
	p.approve(b, Exceptions{})
	p.setPolicy("permit: {network: {connect: ['a.test:443']}}")
	p.gate(b, plain, Widened, Stale)
	p.approve(b, Exceptions{})
	p.trial.attempts = []evidence.Attempt{{Effect: effect.Effect{Kind: effect.Connect, Object: "a.test:443"}}}
	p.gate(b, rerun, Widened)
	p.edit(func(skills map[string]*Entry) { skills["demo"].Evidence = nil })
	p.gate(b, plain, Stale)
	p.same(p.approve(b, Exceptions{}).Entry.Effects, "[connect a.test:443]")
	p.gate(b, rerun)
}

func TestNewerRules(t *testing.T) {
	p := newProject(t)
	b := p.skill("warning odd")
	p.approve(b, accepting("odd"))
	raise := func(severity finding.Severity) {
		p.Assess = func(b *skill.Bundle) evidence.Assessment {
			a := assessLines(b)
			a.Findings[0].Message = "It is worded anew."
			a.Findings = append(a.Findings, finding.Finding{Rule: "newer", Category: finding.Abuse, Severity: severity})
			return a
		}
	}
	raise(finding.Warning)
	p.gate(b, plain, Unaccepted) // the same release: its acceptance was deleted
	p.Scanner = "2"
	p.same(len(p.gate(b, plain).NewRules), "1")
	raise(finding.Critical)
	p.gate(b, plain, Unaccepted)
}

func TestAccidentalChanges(t *testing.T) {
	p := newProject(t)
	p.approve(p.skill("a\nb\n"), Exceptions{})
	for _, test := range []struct {
		b      *skill.Bundle
		remedy string
	}{
		{p.skill("a\r\nb\r\n"), ".gitattributes"},
		{p.skill("a\nb\n", "lib/__pycache__/a.pyc", ""), "PYTHONDONTWRITEBYTECODE"},
		{p.skill("a\r\nc\r\n", "lib/__pycache__/a.pyc", ""), approveRemedy},
	} {
		if got := p.gate(test.b, plain, Changed).Problems[0].Remedy; !strings.Contains(got, test.remedy) {
			t.Errorf("remedy %q, want %q", got, test.remedy)
		}
	}
}

func TestChangeCannotApproveItself(t *testing.T) {
	const accepted = "warning odd one\nconnect a.test:443\n"
	for name, test := range map[string]struct {
		script             string
		exceptions         Exceptions
		tamper             func(*Entry)
		trialInCI          evidence.Verdict
		untrusted, trusted []Cause
	}{
		"harmless edit":   {script: accepted + "more", trialInCI: evidence.Pass},
		"no change":       {script: accepted},
		"forged trial":    {script: accepted + "more", trialInCI: evidence.Fail, untrusted: []Cause{Failed}, trusted: []Cause{Failed}},
		"trial not run":   {script: accepted + "more", untrusted: []Cause{Unavailable}, trusted: []Cause{Unavailable}},
		"new acceptance":  {script: accepted + "warning odd two", exceptions: accepting("odd"), trialInCI: evidence.Pass, untrusted: []Cause{Untrusted, Unaccepted}},
		"silent widening": {script: accepted + "connect b.test:443", trialInCI: evidence.Pass, untrusted: []Cause{Widened}},
		"new waiver": {script: accepted + "more", trialInCI: evidence.Inconclusive, untrusted: []Cause{Untrusted}, tamper: func(e *Entry) {
			e.Evidence[policy.RequireTrial] = Proof{Waived: "trust me", Expires: "2031-01-01"}
		}},
		"expiry lifted": {script: accepted, untrusted: []Cause{Untrusted, Unaccepted}, tamper: func(e *Entry) { e.Accepted[0].Expires = "" }},
		"acceptance planted": {script: accepted, untrusted: []Cause{Untrusted}, tamper: func(e *Entry) {
			e.Accepted = append(e.Accepted, Acceptance{ID: "later", Reason: "trust me"})
		}},
		"acceptance raised":  {script: accepted, untrusted: []Cause{Untrusted, Unaccepted}, tamper: func(e *Entry) { e.Accepted[0].Severity = finding.Critical }},
		"acceptance swapped": {script: accepted, untrusted: []Cause{Untrusted, Unaccepted}, tamper: func(e *Entry) { e.Accepted[0].ID = "later" }},
		"effect planted": {script: accepted, untrusted: []Cause{Untrusted}, tamper: func(e *Entry) {
			e.Effects = append(e.Effects, effect.Effect{Kind: effect.Connect, Object: "later.test:443"})
		}},
		"passed off as an older scan": {
			script: accepted + "warning odd two", exceptions: accepting("odd"), trialInCI: evidence.Pass, untrusted: []Cause{Unaccepted}, trusted: []Cause{Unaccepted},
			tamper: func(e *Entry) { e.Scanner, e.Accepted = "0", e.Accepted[:1] },
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.approve(p.skill(accepted), Exceptions{Accept: []string{"odd"}, Reason: "reviewed", Expires: "2030-06-01"})
			base, b := p.Lock, p.skill(test.script)
			if test.exceptions.Accept != nil {
				test.exceptions.Accept = []string{AcceptWarnings}
			}
			p.approve(b, test.exceptions)
			if test.tamper != nil {
				p.edit(func(skills map[string]*Entry) { test.tamper(skills["demo"]) })
			}
			p.trial.verdict = test.trialInCI
			p.gate(b, GateOptions{Base: base}, test.untrusted...)
			p.gate(b, GateOptions{Base: base, Trusted: true}, test.trusted...)
		})
	}
}

func TestEntryCannotBePlanted(t *testing.T) {
	p := newProject(t)
	p.approve(p.skill("not on disk yet"), Exceptions{})
	results := p.GateAll(t.Context(), nil, GateOptions{Base: &Lock{}}, nil)
	p.same(len(results), "1")
	p.expect(results[0], []Cause{Untrusted})
}

func TestInterruptedTrialIsNotWaived(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"SKILL.md", "run.sh"} {
		if err := textfile.Write(filepath.Join(p.Site.Dir(), "demo", name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	refs, err := source.Find(p.Site.Dir())
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	p.trial.verdict = ""
	if _, err := p.ApproveAll(ctx, refs, waiving, nil); err == nil || p.Site.Exists() {
		t.Errorf("error %v, lock written %t", err, p.Site.Exists())
	}
}
