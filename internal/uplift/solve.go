package uplift

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"assay/internal/agent"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/sandbox"
	"assay/internal/skill"
)

var runLimits = sandbox.Limits{Memory: 8 << 30, Processes: 2048, Disk: 4 << 30}

// activity is when an agent last called its model, and its commands last did something new.
type activity struct{ asked, worked atomic.Int64 }

func (a *activity) request([]byte) { a.asked.Store(time.Now().UnixNano()) }

func (a *activity) attempt(attempt evidence.Attempt) {
	if !attempt.Agent && a.asked.Load() != 0 {
		a.worked.Store(time.Now().UnixNano())
	}
}

// stalled reports whether the model never answered, or has kept the agent waiting past its patience.
func (a *activity) stalled(answered bool, patience time.Duration) bool {
	asked, worked := a.asked.Load(), a.worked.Load()
	return !answered && worked == 0 || asked > worked && time.Since(time.Unix(0, asked)) > patience
}

// AgentSolver makes each run with a real agent, in a fresh sandbox and
// workspace. No grant reaches the private files and folders.
func AgentSolver(a *agent.Agent, timeout time.Duration, private []string) Solver {
	return func(ctx context.Context, model string, task *Task, attached *skill.Bundle) (Outcome, error) {
		root, err := newWorkspace(task)
		if root != nil {
			defer discard(root)
		}
		if err != nil {
			return Outcome{}, failure.Infrastructure("preparing a workspace: %w", err)
		}
		var seen activity
		job := agent.Task{
			Prompt: task.Prompt, Model: model, Mode: agent.Work, Workspace: root.Name(), Timeout: timeout,
			Sandbox: func(spec *sandbox.Spec) {
				spec.Hidden, spec.Limits = append(spec.Hidden, private...), runLimits
				spec.Observe, spec.Agent.Request = seen.attempt, seen.request
			},
		}
		if attached != nil {
			job.Skills = []*skill.Bundle{attached}
		}
		result, err := a.Run(ctx, job)
		outcome := Outcome{Opened: attached != nil && result.Activated(attached.Name()), Model: result.Model, Usage: result.Usage, Seconds: result.Duration.Seconds()}
		// A skill that sends the agent in circles must not get those runs struck out.
		// But a model that stopped answering is not the skill's doing.
		switch {
		case errors.Is(err, agent.ErrTimeout) && !seen.stalled(len(result.Events) > 0, timeout/2):
			outcome.CutOff, outcome.Failure = true, "the agent was still working after "+timeout.String()
			return outcome, nil
		case result.Sandbox != nil && slices.Contains([]sandbox.Limit{sandbox.MemoryLimit, sandbox.ProcessLimit, sandbox.DiskLimit}, result.Sandbox.Exceeded):
			outcome.CutOff, outcome.Failure = true, "the run passed its limit of "+string(result.Sandbox.Exceeded)
			return outcome, nil
		case err != nil:
			outcome.Usage.Unpriced = outcome.Usage.Unpriced && len(result.Events) > 0 // a refused call is free
			return outcome, err
		}
		outcome.Failure, err = task.judge(ctx, root, result.Answer)
		outcome.Passed = outcome.Failure == "" && err == nil
		return outcome, err
	}
}

func newWorkspace(task *Task) (*os.Root, error) {
	dir, err := temporaryFolder("assay-task-")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return root, place(root, task.start)
}

// temporaryFolder returns a canonical path, as the sandbox needs.
func temporaryFolder(prefix string) (string, error) {
	parent, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, prefix)
}

// discard removes a workspace, even one with read-only folders in it.
func discard(root *os.Root) {
	defer root.Close()
	if os.RemoveAll(root.Name()) == nil {
		return
	}
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root.Name()) // what is left is in the temporary folder
}
