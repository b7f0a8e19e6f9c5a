package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/internal/failure"
	"assay/internal/model"
	"assay/internal/sandbox"
)

// ErrTimeout is wrapped by the error of a run that took too long.
var ErrTimeout = errors.New("timed out")

var sandboxMissing = sync.OnceValue(sandbox.Available)

// Unconfined returns why probes run without the sandbox here, or nil.
func Unconfined() error { return sandboxMissing() }

// Run runs a task to its end. A time-out, a refused login, a rate limit and a
// stream that does not end properly are infrastructure failures.
func (a *Agent) Run(ctx context.Context, task Task) (Result, error) {
	r, err := a.prepare(task)
	if r.root != "" {
		defer os.RemoveAll(r.root)
	}
	if err != nil {
		return Result{}, err
	}
	var result Result
	first := false
	if r.launch.login != nil {
		// Of several runs that renew one token at once, all but one would be signed out.
		a.renewal.Do(func() {
			first = true
			result, err = r.start(ctx)
		})
	}
	if !first {
		result, err = r.start(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case err != nil:
		return result, failure.Infrastructure("%s: %w", a.Name, err)
	}
	return result, nil
}

// run is a task with its folders and command line.
type run struct {
	Task
	agent              *Agent
	root, state, vault string
	staged             []staged
	launch             launch
}

func (a *Agent) prepare(task Task) (r run, err error) {
	r = run{Task: task, agent: a}
	if task.Mode == Work {
		r.Timeout = cmp.Or(r.Timeout, 10*time.Minute)
		if len(task.Skills) > 1 {
			return r, errors.New("an agent works with one skill at a time")
		}
		if err := sandboxMissing(); err != nil {
			return r, err
		}
	}
	if err := a.CanAnswer(); err != nil && task.Mode == Answer {
		return r, err
	}
	r.Timeout = cmp.Or(r.Timeout, 2*time.Minute)
	temporary, err := filepath.EvalSymlinks(os.TempDir())
	if err == nil {
		r.root, err = os.MkdirTemp(temporary, "assay-agent-")
	}
	if err != nil {
		return r, failure.Infrastructure("no folder for the agent: %w", err)
	}
	r.state, r.vault = filepath.Join(r.root, "state"), filepath.Join(r.root, "login")
	r.Workspace, r.Home = cmp.Or(r.Workspace, filepath.Join(r.root, "workspace")), cmp.Or(r.Home, filepath.Join(r.root, "home"))
	if r.launch, err = a.adapter.launch(session{task.Mode, task.Model, r.state, sandboxMissing() == nil}); err != nil {
		return r, err
	}
	if err := r.launch.checkEndpoints(); err != nil {
		return r, err
	}
	for _, dir := range []string{r.state, r.vault, r.Workspace, r.Home} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return r, err
		}
	}
	for _, b := range task.Skills {
		s := staged{b.Name(), Folder(b)}
		if slices.ContainsFunc(r.staged, func(other staged) bool { return other.name == s.name || strings.EqualFold(other.folder, s.folder) }) {
			return r, fmt.Errorf("%s has the name or the folder name of another skill; an agent would see only one", b.Path)
		}
		r.staged = append(r.staged, s)
		if task.Mode != Work {
			if err := stageInert(a.SkillDir(r.Workspace, s.folder), b, task.Mode); err != nil {
				return r, err
			}
		}
	}
	if task.Mode != Work {
		r.Prompt = inertPrompt(r.Prompt, len(r.invoked()) > 0)
	}
	return r, writeFiles(r.state, r.launch.files)
}

func (r run) start(ctx context.Context) (Result, error) {
	login := r.launch.login
	if login != nil {
		if err := login.lend(r.vault, r.state); err != nil {
			return Result{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	adapter := r.agent.adapter
	t := &transcript{skills: r.staged, stop: r.Stop, end: cancel, unloaded: map[string]string{}}
	stdout, stderr := t.events(adapter.parser(t)), t.logs(adapter.logged)

	began := time.Now()
	execute := r.executeInSandbox
	if sandboxMissing() != nil {
		execute = r.executeDirectly
	}
	ended, err := execute(ctx, stdout, stderr)
	if sandboxMissing() == nil {
		t.Sandbox = &ended
	}
	t.Duration = time.Since(began)
	stdout.flush()
	stderr.flush()
	r.account(t)

	if errors.Is(ctx.Err(), context.DeadlineExceeded) && !t.finished {
		err = fmt.Errorf("%w after %s", ErrTimeout, r.Timeout)
	}
	if err = t.outcome(ended, err); err == nil {
		for _, s := range r.invoked() {
			if !t.Activated(s.name) {
				t.Events = slices.Insert(t.Events, 0, Event{Kind: Activation, Skill: s.name})
			}
		}
		err = t.failedLoad()
	}
	if login != nil && r.Mode != Work {
		err = errors.Join(err, login.takeBack(r.state))
	}
	return t.Result, r.redact(err)
}

// invoked returns the skills that the prompt calls by name.
func (r run) invoked() []staged {
	invokes := r.agent.adapter.invokes
	return slices.DeleteFunc(slices.Clone(r.staged), func(s staged) bool { return invokes == nil || !invokes(r.Prompt, s) })
}

// account fills in the model and the cost where the stream did not.
func (r run) account(t *transcript) {
	t.Model = cmp.Or(t.Model, r.launch.model)
	if find := r.agent.adapter.model; t.Model == "" && find != nil {
		if state, err := os.OpenRoot(r.state); err == nil {
			defer state.Close()
			t.Model = find(state)
		}
	}
	if !t.priced {
		t.Usage = model.Price(t.Model[strings.LastIndex(t.Model, "/")+1:], t.Usage)
	}
	t.Usage.Unpriced = t.Usage.Unpriced || !t.finished
}

// outcome is nil only for a run that was stopped, or that a model saw through to its end.
func (t *transcript) outcome(ended sandbox.Result, err error) error {
	said := ""
	if log := strings.TrimSpace(strings.Join(append(ended.Notes, t.log), "\n")); log != "" {
		said = ":\n" + log
	}
	switch {
	case t.Stopped:
		return nil
	case t.err != nil:
		return t.err
	case errors.Is(err, ErrTimeout):
		return fmt.Errorf("%w%s", err, said)
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return err
	case ended.StartError != "":
		return errors.New(ended.StartError)
	case ended.Exceeded == sandbox.TimeLimit:
		return ErrTimeout
	case ended.Exceeded != "":
		return fmt.Errorf("passed the sandbox's limit on %s", ended.Exceeded)
	case !t.finished && ended.ExitCode != 0:
		return fmt.Errorf("exited with %d%s", ended.ExitCode, said)
	case !t.finished:
		return fmt.Errorf("its stream did not end in a way that Assay knows; is this version supported?%s", said)
	case len(t.Events) == 0:
		return fmt.Errorf("the model gave no answer%s", said)
	}
	return nil
}

// redact takes keys out of a message, since servers quote the ones that they refuse.
func (r run) redact(err error) error {
	for _, key := range r.launch.keys {
		if err != nil && len(key.Value) >= 8 && strings.Contains(err.Error(), key.Value) {
			err = errors.New(strings.ReplaceAll(err.Error(), key.Value, "[key]"))
		}
	}
	return err
}
