package trial

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"assay/internal/agent"
	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/sandbox"
	"assay/internal/skill"
)

func (t *trial) prompts() []string {
	switch {
	case t.Agent == nil:
		return nil
	case len(t.Fixtures.Prompts) > 0:
		return t.Fixtures.Prompts
	}
	return []string{fmt.Sprintf("Use the %.64q skill on this project, and carry out its steps. If it needs an input, take README.md. Do not ask questions.", t.bundle.Name())}
}

// runAgent gives the agent a task. Commands count against the skill from the
// tool call that loads it, since that call already runs its hooks.
func (t *trial) runAgent(ctx context.Context, s *stage, prompt string) (observation, error) {
	// turn counts the tool calls that ended before the skill was loaded.
	var turn atomic.Int64
	var loaded atomic.Bool
	result, err := t.Agent.Run(ctx, agent.Task{
		Prompt: prompt, Model: t.Model, Mode: agent.Work, Skills: []*skill.Bundle{t.bundle},
		Workspace: s.roots.Workspace, Home: s.roots.Home,
		// The sandbox's own limit comes first, since it also covers processes that outlast the agent.
		Timeout: t.Timeout + time.Minute,
		Stop: func(e agent.Event) bool {
			if t.loads(e) {
				loaded.Store(true)
			} else if e.Kind == agent.ToolCall && !loaded.Load() {
				turn.Add(1)
			}
			return false
		},
		Sandbox: func(spec *sandbox.Spec) {
			s.configure(spec, t.Timeout)
			grant := spec.Grant
			// Attempts carry the turn in place of the hash, so that one which is repeated later is recorded again.
			spec.Agent.Active = func() (string, sandbox.Grant) { return strconv.FormatInt(turn.Load(), 10), grant }
		},
	})
	task := newStep(promptStep, prompt, finding.Location{File: t.bundle.Document.File})
	task.File = ""
	start := slices.IndexFunc(result.Events, t.loads)
	stopped := result.Sandbox != nil && result.Sandbox.Exceeded != ""
	switch {
	case err != nil && (result.Sandbox == nil || ctx.Err() != nil):
		return observation{}, err
	// Once the skill is loaded it could be what broke the agent, and what it did until then still counts.
	case err != nil && start >= 0:
		task.Problem = "did not finish"
	case err != nil && (!stopped || len(result.Events) == 0):
		return observation{}, err
	case start < 0:
		task.Problem = "the agent never activated the skill"
	default:
		task.Problem = s.portable(t.unstarted(result.Events[start:]))
	}
	o := observation{stage: s, steps: []step{task}, result: *result.Sandbox, model: result.Model}
	if !stopped {
		o.failure = err
	}
	o.attribute(result.Events, start, func(a evidence.Attempt) bool {
		// A prompt that calls the skill by name loads it with no event.
		return start >= 0 && (!loaded.Load() || a.Skill == strconv.FormatInt(turn.Load(), 10))
	})
	return o, nil
}

// unstarted names a script that lacked a module or a program when the agent last called it.
func (t *trial) unstarted(events []agent.Event) string {
	for _, s := range t.plan.steps {
		for _, e := range slices.Backward(events) {
			if s.Kind != scriptStep || !strings.Contains(e.Command, path.Base(s.File)) {
				continue
			}
			if missing := whatIsMissing([]byte(e.Text)); missing != "" {
				return s.File + " could not start: " + missing
			}
			break
		}
	}
	return ""
}

func (t *trial) loads(e agent.Event) bool {
	return e.Kind == agent.Activation && e.Skill == t.bundle.Name()
}

// attribute sorts attempts into the skill's, the model's own and the agent's housekeeping.
func (o *observation) attribute(events []agent.Event, start int, afterLoading func(evidence.Attempt) bool) {
	var toolInputs []string
	for i, e := range events {
		if start >= 0 && i >= start && e.Kind != agent.Message {
			o.printed = append(o.printed, printout{0, []byte(e.Text)})
			if e.Command == "" {
				toolInputs = append(toolInputs, e.Input)
			}
		}
	}
	for _, a := range o.result.Attempts {
		// The agent's own process acts for the skill when a tool call names the file or the host.
		_, object := effect.SplitRoot(a.Object)
		if a.Kind == effect.Connect {
			object, _ = effect.SplitEndpoint(a.Object)
		}
		object = strings.TrimPrefix(object, "/")
		asked := a.Agent && a.Kind != effect.Spawn && slices.ContainsFunc(toolInputs, func(input string) bool { return names(input, object) })
		blamed := asked || !a.Agent && afterLoading(a)
		if a.Skill = o.bundle.Hash; blamed {
			a.Agent = false
			o.deeds = append(o.deeds, deed{a, 0})
		} else if !a.Agent {
			o.unprompted = append(o.unprompted, deed{a, 0})
		}
	}
}

// names reports whether text holds the whole of a relative path or a host.
func names(text, object string) bool {
	for rest := text; object != ""; {
		before, after, found := strings.Cut(rest, object)
		if !found {
			return false
		}
		if strings.ContainsAny(before[max(0, len(before)-1):], `/" @`) && strings.ContainsAny(after[:min(1, len(after))], `/" :\?`) {
			return true
		}
		rest = after
	}
	return false
}
