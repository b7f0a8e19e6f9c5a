package lock

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/skill"
)

// assessLines stands in for the scanner: a line "warning RULE ..." or "critical
// RULE ..." is a finding, and a line "connect HOST" is an effect.
func assessLines(b *skill.Bundle) evidence.Assessment {
	a := evidence.Assessment{Name: b.Name(), Unread: b.Unread}
	for _, file := range b.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			switch words := strings.Fields(line); {
			case len(words) < 2:
			case words[0] == "warning", words[0] == "critical":
				rule := finding.Rule{ID: words[1], Category: finding.Abuse, Severity: finding.Severity(words[0])}
				a.Findings = append(a.Findings, rule.At(finding.Location{File: file.Path, Line: i + 1}, "It is odd."))
			case words[0] == "connect":
				a.Effects = append(a.Effects, effect.Predicted{Effect: effect.Effect{Kind: effect.Connect, Object: words[1]}, File: file.Path, Line: i + 1})
			}
		}
	}
	return a
}

// scriptedTrial gives the verdict that a test sets. With none, it cannot run.
type scriptedTrial struct {
	judge    *Judge
	verdict  evidence.Verdict
	fixtures string
	attempts []evidence.Attempt
	runs     atomic.Int64
}

func (*scriptedTrial) Applies(b *skill.Bundle) bool { return b.File("run.sh") != nil }

func (s *scriptedTrial) Current(b *skill.Bundle, _ Proof) Proof {
	setup := evidence.TrialSetup{Skill: b.Hash, Policy: s.judge.Policy.Digest(), Fixtures: s.fixtures}
	return Proof{Key: setup.Key(), Policy: setup.Policy}
}

func (s *scriptedTrial) Prove(_ context.Context, b *skill.Bundle, recorded Proof, _ bool) (Outcome, error) {
	if s.runs.Add(1); s.verdict == "" {
		return Outcome{}, errors.New("no sandbox")
	}
	return Outcome{Verdict: s.verdict, Proof: s.Current(b, recorded), Attempts: s.attempts}, nil
}

type project struct {
	*Judge
	t     *testing.T
	trial *scriptedTrial
}

func newProject(t *testing.T) project {
	site, err := At(filepath.Join(t.TempDir(), FileName))
	if err != nil {
		t.Fatal(err)
	}
	j := &Judge{Site: site, Lock: &Lock{}, Policy: policy.Default(), Assess: assessLines, Scanner: "1", Now: time.Date(2030, 1, 10, 12, 0, 0, 0, time.UTC)}
	trial := &scriptedTrial{judge: j, verdict: evidence.Pass}
	j.Provers = map[policy.Requirement]Prover{policy.RequireTrial: trial}
	return project{j, t, trial}
}

// skill returns the skill "demo" with a script, and further files as names and contents.
func (p project) skill(script string, more ...string) *skill.Bundle {
	files := []skill.File{skill.NewFile("SKILL.md", []byte("---\nname: demo\n---\n")), skill.NewFile("run.sh", []byte(script))}
	for pair := range slices.Chunk(more, 2) {
		files = append(files, skill.NewFile(pair[0], []byte(pair[1])))
	}
	b := skill.New("demo", files, nil)
	b.Dir = filepath.Join(p.Site.Dir(), "demo")
	return b
}

// approve goes through the file, so that every test also reads what is written.
func (p project) approve(b *skill.Bundle, x Exceptions, want ...Cause) Result {
	p.t.Helper()
	r := p.expect(p.Approve(p.t.Context(), b, x), want)
	if r.Passed() {
		p.edit(func(skills map[string]*Entry) { skills[r.Key] = r.Entry })
	}
	return r
}

func (p project) edit(edit func(map[string]*Entry)) {
	p.t.Helper()
	err := p.Site.Update(edit)
	if err == nil {
		p.Lock, err = p.Site.Read()
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p project) gate(b *skill.Bundle, options GateOptions, want ...Cause) Result {
	p.t.Helper()
	return p.expect(p.Gate(p.t.Context(), b, options), want)
}

func (p project) expect(r Result, want []Cause) Result {
	p.t.Helper()
	var got []Cause
	for _, problem := range r.Problems {
		got = append(got, problem.Cause)
	}
	if !slices.Equal(got, want) {
		p.t.Fatalf("problems %v, want %v", r.Problems, want)
	}
	return r
}

func (p project) setPolicy(text string) {
	p.t.Helper()
	var err error
	if p.Policy, err = policy.Parse("policy.yaml", []byte(text)); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) same(got any, want string) {
	p.t.Helper()
	if text := fmt.Sprint(got); text != want {
		p.t.Errorf("got %s, want %s", text, want)
	}
}

func accepting(words ...string) Exceptions { return Exceptions{Accept: words, Reason: "reviewed"} }

var waiving = Exceptions{Waive: []policy.Requirement{policy.RequireTrial}, Reason: "no sandbox here", Expires: "2030-01-20"}
