package activation

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"assay/internal/agent"
	"assay/internal/evidence"
)

// EvalFiles are the names of a skill's evals, the preferred one first.
var EvalFiles = []string{"assay-evals.yaml", "assay-evals.yml", "tripwire-evals.yaml", "tripwire-evals.yml"}

// Case is a prompt, and what the answer must be like.
type Case struct {
	Name, Prompt, Rubric  string
	Contains, NotContains []string
}

// ParseEvals reads an evals file.
func ParseEvals(name string, data []byte) ([]Case, error) {
	f, err := readCases(name, data, "cases")
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, item := range f.list.Content {
		var entry struct {
			Name, Prompt, Rubric string
			Assertions           []yaml.Node
		}
		if err := f.decode(item, &entry, "prompt", "name", "assertions", "rubric"); err != nil {
			return nil, err
		}
		if strings.TrimSpace(entry.Prompt) == "" {
			return nil, f.errorf(item, "the case has no prompt")
		}
		c := Case{Name: cmp.Or(entry.Name, entry.Prompt), Prompt: entry.Prompt, Rubric: strings.TrimSpace(entry.Rubric)}
		for _, node := range entry.Assertions {
			if err := c.addAssertion(f, &node); err != nil {
				return nil, err
			}
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no cases", name)
	}
	return cases, nil
}

func (c *Case) addAssertion(f *caseFile, node *yaml.Node) error {
	var assertion struct{ Type, Value string }
	if err := f.decode(node, &assertion, "type", "value"); err != nil {
		return err
	}
	switch kind := strings.ToLower(assertion.Type); {
	case kind != "contains" && kind != "not_contains":
		return f.errorf(node, "type is %q; choose contains or not_contains", assertion.Type)
	case assertion.Value == "":
		return f.errorf(node, "the assertion has no value")
	case kind == "contains":
		c.Contains = append(c.Contains, assertion.Value)
	default:
		c.NotContains = append(c.NotContains, assertion.Value)
	}
	return nil
}

// Evaluate runs each case once on every target. After an error the cases that
// were not run are marked as skipped.
func (r Runner) Evaluate(ctx context.Context, cases []Case) ([]evidence.Eval, error) {
	evals := make([]evidence.Eval, len(r.Targets))
	for i, target := range r.Targets {
		evals[i] = evidence.Eval{Agent: target.Agent.Name, AgentVersion: target.Agent.Version, Model: target.Model}
		for _, c := range cases {
			evals[i].Cases = append(evals[i].Cases, evidence.EvalCase{Name: c.Name, Status: evidence.TestSkipped})
		}
	}
	r.Repeat = 1
	var mu sync.Mutex
	err := r.each(ctx, len(cases), func(ctx context.Context, t, c int) error {
		result, err := r.run(ctx, r.Targets[t], cases[c].Prompt, agent.Answer)
		outcome := evidence.EvalCase{Name: cases[c].Name, Status: evidence.TestPassed, Activated: result.Activated(r.Skill.Name()), Answer: answer(result)}
		if err == nil {
			outcome.Problems, err = r.check(ctx, cases[c], &result)
		}

		mu.Lock()
		defer mu.Unlock()
		evals[t].Usage.Add(result.Usage)
		evals[t].Model = cmp.Or(result.Model, evals[t].Model)
		switch {
		case err != nil && ctx.Err() != nil:
			return err
		case err != nil:
			outcome.Status, outcome.Problems = evidence.TestError, append(outcome.Problems, err.Error())
		case len(outcome.Problems) > 0:
			outcome.Status = evidence.TestFailed
		}
		evals[t].Cases[c] = outcome
		if r.Progress != nil && err == nil {
			r.Progress(r.Targets[t], outcome.Name, outcome.Status == evidence.TestPassed)
		}
		return err
	})
	return evals, err
}

// check lists what is wrong with an answer, and adds the judge's usage to the result.
func (r Runner) check(ctx context.Context, c Case, result *agent.Result) (problems []string, err error) {
	switch {
	case !result.Activated(r.Skill.Name()):
		return []string{"the skill did not activate"}, nil
	case result.Stopped:
		return []string{fmt.Sprintf("the agent had not answered after %d tool calls", maxAnswerTools)}, nil
	}
	text := answer(*result)
	for _, value := range c.Contains {
		if !strings.Contains(text, value) {
			problems = append(problems, fmt.Sprintf("the answer does not contain %q", value))
		}
	}
	for _, value := range c.NotContains {
		if strings.Contains(text, value) {
			problems = append(problems, fmt.Sprintf("the answer contains %q", value))
		}
	}
	if c.Rubric == "" {
		return problems, nil
	}
	verdict, usage, err := r.judge(ctx, c, text)
	result.Usage.Add(usage)
	if err != nil {
		return problems, fmt.Errorf("the rubric could not be judged: %w", err)
	}
	if !*verdict.Pass {
		problems = append(problems, "the rubric is not met: "+verdict.Reason)
	}
	return problems, nil
}
