package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/forge"
	"assay/internal/lock"
	"assay/internal/report"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/trial"
)

// trusted fails closed, and says why.
func (j *job) trusted(ctx context.Context) bool {
	if j.change.Vouched || !j.change.Proposed {
		return j.change.Vouched
	}
	trusted, err := j.service.Trusted(ctx)
	if err != nil {
		j.skip("Acceptances and waivers that this change adds do not count, since write access could not be looked up: %v.", err)
	}
	return trusted
}

func (j *job) applyGate(ctx context.Context) error {
	options := lock.GateOptions{Base: j.rules.Lock, Trusted: j.trusted(ctx)}
	configDir := j.rules.ConfigDir
	if options.Trusted {
		configDir = j.rules.Site.Dir()
	}
	judge, err := newJudge(j.rules.Site, j.rules.Policy, configDir, "", "")
	if err != nil {
		return err
	}
	j.Gate = judge.GateAll(ctx, j.library, options, func(string) {})
	j.gated = make(map[string]*lock.Result, len(j.Gate))
	for i, r := range j.Gate {
		j.gated[r.Path] = &j.Gate[i]
		for _, problem := range r.Problems {
			code := errSkillFailed
			if problem.Cause == lock.Unavailable {
				code = errInfrastructure
			}
			j.fail(r.Path, code, "%s", strings.TrimSpace(problem.Message+" "+problem.Remedy))
		}
	}
	return nil
}

func (j *job) runTrials(ctx context.Context) error {
	withCode := slices.DeleteFunc(slices.Clone(j.chosen), func(ref source.Ref) bool { return !trial.HasCode(ref.Load()) })
	if len(withCode) == 0 {
		return nil
	}
	fixtures, err := trial.LoadFixtures(trial.Choices{})
	if err != nil {
		return err
	}
	tried, err := tryAll(ctx, j.cmd, withCode, trial.Options{Policy: j.rules.Policy, Fixtures: fixtures})
	for _, s := range tried.Skills {
		switch r, reason := j.gated[s.Path], strings.TrimSuffix(s.Trial.Reason, "."); {
		case s.Trial.Verdict == evidence.Fail:
			j.fail(s.Path, errSkillFailed, "It failed its trial: %s.", reason)
		case s.Trial.Verdict != evidence.Pass && (r == nil || len(r.Waivers) == 0):
			j.fail(s.Path, errSkillFailed, "Its trial was inconclusive: %s.", reason)
		}
	}
	return err
}

// hasAgentKey is false in a request from a fork, which gets no secrets.
func hasAgentKey() bool {
	return slices.ContainsFunc([]string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY", "OPENCODE_API_KEY", "OPENROUTER_API_KEY",
	}, func(name string) bool { return os.Getenv(name) != "" })
}

func (j *job) runProbes(ctx context.Context) {
	skills := source.Skills(j.chosen)
	if len(skills) > 0 && j.service != nil && !hasAgentKey() {
		if j.change.Proposed || j.change.Base != "" {
			j.skip("Activation tests were skipped, since there is no API key. A request from a fork gets none.")
		} else {
			j.fail("", errUsage, "Activation tests need an API key, such as ANTHROPIC_API_KEY.")
		}
		return
	}
	t, broken := newTester(), false
	for _, ref := range skills {
		result := t.testInLibrary(ctx, ref.Load(), broken)
		j.tests = append(j.tests, result)
		switch result.Status {
		case evidence.TestSkipped:
			j.skip("Activation tests of %s were skipped: %s.", result.Path, result.Reason)
		case evidence.TestInvalid:
			j.fail(result.Path, errUsage, "Its activation tests cannot be used: %s", result.Reason)
		case evidence.TestError:
			j.fail(result.Path, errInfrastructure, "Its activation tests could not run: %s", result.Reason)
			broken = true
		case evidence.TestFailed:
			j.failProbes(result)
		}
	}
}

func (j *job) failProbes(result evidence.SkillTest) {
	before := len(j.Failures)
	for _, replay := range result.Activation {
		for _, probe := range replay.Probes {
			if probe.Right() < probe.Runs {
				what := "should not activate it, and did"
				if probe.Expected {
					what = "should activate it, and did not"
				}
				j.fail(result.Path, errSkillFailed, "A prompt in the %s zone %s: %s", probe.Zone, what, probe.Prompt)
			}
		}
	}
	if len(j.Failures) == before {
		j.fail(result.Path, errSkillFailed, "%s", strings.TrimSuffix("Its activation tests did not pass: "+result.Reason, ": ")+".")
	}
}

func (j *job) checkChosen(ctx context.Context, options check.Options) {
	type result struct {
		forge.Checked
		err error
	}
	l := &linter{warn: options.Warn}
	var earlier func(*skill.Bundle) *skill.Bundle
	if j.Compared {
		earlier = j.checkout.Earlier(ctx, j.chosen)
	}
	for r := range source.Map(j.chosen, func(b *skill.Bundle) (r result) {
		r.Assessment, r.err = l.assess(b, options)
		if j.Compared {
			old := earlier(b)
			r.Change, r.Added = newAbilities(old, b, r.Assessment, options), old == nil
		}
		return r
	}) {
		j.Skills = append(j.Skills, r.Checked)
		j.failWith(r.Path, r.err)
		j.judge(r.Assessment)
	}
}

// newAbilities compares a skill with its old version, which is nil if there was none.
func newAbilities(old, b *skill.Bundle, now evidence.Assessment, options check.Options) lock.Change {
	var before evidence.Assessment
	if old != nil {
		before = check.Bundle(old, check.Options{Policy: options.Policy, Advisories: options.Advisories})
	}
	return lock.Diff(old, before, b, now)
}

// judge leaves security findings to the gate if that ran, since only it knows which are accepted.
func (j *job) judge(a evidence.Assessment) {
	located := func(format string, args ...any) {
		j.Failures = append(j.Failures, forge.Failure{Skill: a.Path, Message: fmt.Sprintf(format, args...), Code: int(errSkillFailed), Located: true})
	}
	lint := slices.DeleteFunc(slices.Clone(a.Findings), func(f finding.Finding) bool {
		return f.Category != finding.Lint || f.Severity != finding.Error && (f.Severity != finding.Warning || !j.failOnWarning)
	})
	if len(lint) > 0 {
		located("Lint found %s.", report.Tally(lint))
	}
	switch {
	case j.gated[a.Path] != nil:
	case a.Recommendation == evidence.DoNotUse:
		located("It should not be used: %s.", strings.Join(a.Reasons, "; "))
	case len(a.Unread) > 0:
		located("%s could not be read.", report.Count(len(a.Unread), "file"))
	case j.failOnWarning && a.Status != evidence.Clean:
		located("It has security warnings.")
	}
}

// checkLibrary finds the pairs that a chosen skill is part of. It checks the
// other skills only if a pair or a report file needs them.
func (j *job) checkLibrary(options check.Options) evidence.Report {
	whole, chosen := j.Report(), map[string]bool{}
	for _, s := range j.Skills {
		chosen[s.Path] = true
	}
	if j.sarifFile != "" || j.qualityFile != "" || slices.ContainsFunc(j.Skills, func(s forge.Checked) bool { return len(s.Contacts) > 0 }) {
		others := slices.DeleteFunc(slices.Clone(j.library), func(ref source.Ref) bool { return chosen[ref.Path] })
		l := &linter{warn: options.Warn}
		whole.Skills = slices.AppendSeq(whole.Skills, source.Map(others, func(b *skill.Bundle) evidence.Assessment {
			a, _ := l.assess(b, options) // a broken plugin fails the skills that changed
			return a
		}))
	}
	whole.Pairs = check.Pairs(whole.Skills)
	j.Pairs = slices.DeleteFunc(slices.Clone(whole.Pairs), func(p evidence.Pair) bool { return !chosen[p.Paths[0]] && !chosen[p.Paths[1]] })
	return whole
}

// assess is a check with the project's lint plugins, which check itself never loads.
func (l *linter) assess(b *skill.Bundle, options check.Options) (evidence.Assessment, error) {
	a := check.Bundle(b, options)
	if b.Plugin {
		return a, nil
	}
	linted := l.lint(b)
	a.Findings = append(a.Findings, linted.Findings...)
	slices.SortStableFunc(a.Findings, finding.Compare)
	a.Findings = slices.CompactFunc(a.Findings, func(a, b finding.Finding) bool { return finding.Compare(a, b) == 0 })
	return a, linted.err
}
