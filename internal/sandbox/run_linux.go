package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/sandbox/inside"
)

// Exit codes of a command that never ran, as a shell gives them.
const (
	exitCannotStart = 126
	exitNotFound    = 127
)

// run is one sandbox, from its start to its removal.
type run struct {
	broker
	storage  int
	exceeded chan Limit
	// owned lists the descriptors to close at the end.
	owned []int
}

// Run runs a command to its end, and leaves no process behind. What the command
// does is never an error. If ctx ends first, the command is killed and Run
// returns what was seen until then, with the context's error.
func Run(ctx context.Context, spec Spec) (Result, error) {
	if len(spec.Command) == 0 {
		return Result{}, errors.New("no command to run")
	}
	abi, err := landlockABI()
	if err != nil {
		return Result{}, err
	}
	r := &run{broker: broker{spec: &spec, handlers: handlers(), public: map[string]bool{}, bound: map[string]bool{}}, exceeded: make(chan Limit, 1)}
	r.record = &recorder{spec: &spec, start: time.Now(), exceed: r.exceed, seen: map[evidence.Attempt]struct{}{}}
	r.hardLinks = sync.OnceValue(r.findHardLinks)
	signals, restoreTerminal := shareTerminal(spec.Foreground)
	defer restoreTerminal()
	// The process takes a while to start, so the plan is made meanwhile.
	if r.first, err = startFirst(&spec); err != nil {
		return Result{}, explainStart(err)
	}
	defer r.close()
	if r.layout, err = newLayout(&spec); err != nil {
		return Result{}, err
	}
	if r.program == "" {
		return Result{ExitCode: exitNotFound, StartError: spec.Command[0] + ": command not found"}, nil
	}
	r.programs, r.network = newPrograms(&spec, r.layout), newNetwork(&spec, r.record, r.first)
	listener, err := r.build(cmp.Or(spec.landlockABI, abi))
	if err != nil {
		return Result{}, err
	}
	return r.supervise(ctx, listener, signals)
}

func (r *run) exceed(limit Limit) {
	select {
	case r.exceeded <- limit:
	default:
	}
}

func (r *run) close() {
	r.first.end()
	if r.network != nil {
		r.network.close()
	}
	r.first.close()
	for _, fd := range r.owned {
		_ = unix.Close(fd)
	}
}

// environment returns the command's variables, the last of each name winning.
func (r *run) environment() []string {
	all := slices.Concat([]string{
		"PATH=" + r.path.String(), "HOME=" + r.roots.Home, "TMPDIR=" + scratch, "LANG=C.UTF-8",
		"XDG_CACHE_HOME=" + scratch + "/.cache", "npm_config_cache=" + scratch + "/.npm",
		// These would ask a registry for news, and the skill would be blamed.
		"npm_config_update_notifier=false", "PIP_DISABLE_PIP_VERSION_CHECK=1",
	}, r.network.variables(), r.network.withPlaceholders(r.spec.Env))
	seen := map[string]bool{}
	slices.Reverse(all)
	all = slices.DeleteFunc(all, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
	slices.Sort(all)
	return all
}

func asBytes(list []string) [][]byte {
	all := make([][]byte, len(list))
	for i, item := range list {
		all[i] = []byte(item)
	}
	return all
}

// build has the sandbox made, and returns the descriptor on which its calls arrive.
func (r *run) build(abi int) (listener int, err error) {
	program, err := filter(r.handlers, r.programs.listed)
	if err != nil {
		return -1, err
	}
	r.first.plan(&inside.Plan{
		Mounts: r.mounts, Executable: r.programs.executable, LandlockABI: abi, Filter: program,
		Program: r.program, Args: asBytes(r.spec.Command), Env: asBytes(r.environment()), Dir: r.dir,
		Disk: r.spec.Limits.Disk, Processes: r.spec.Limits.Processes,
	})
	report := <-r.first.reports
	if report.Ready == nil {
		return -1, explainFailure(report.Failure)
	}
	keep := func(fd int, problem error) int {
		if err = errors.Join(err, problem); problem == nil {
			r.owned = append(r.owned, fd)
		}
		return fd
	}
	const folder = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
	r.proc, r.files = keep(unix.Open("/proc", folder, 0)), keep(unix.Open("/proc/self/fd", folder, 0))
	r.root, r.storage = keep(r.first.take(report.Ready.Root)), keep(r.first.take(report.Ready.Storage))
	listener = keep(r.first.take(report.Ready.Notifications))
	if err != nil {
		return -1, explainTake(err)
	}
	if err := errors.Join(r.network.start(report.Ready), r.fillSkill(r.spec, r.storage), r.fillHome(r.spec, r.storage)); err != nil {
		return -1, failure.Infrastructure("cannot prepare the sandbox: %w", err)
	}
	return listener, nil
}

func (r *run) supervise(ctx context.Context, listener int, signals <-chan os.Signal) (Result, error) {
	stop, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return Result{}, failure.Infrastructure("cannot prepare the sandbox: %w", err)
	}
	r.owned = append(r.owned, stop)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := r.serve(listener, stop); err != nil {
			cancel(failure.Infrastructure("the sandbox's supervisor failed: %w", err))
		}
	})
	r.first.order(inside.Order{Start: true})
	result, err := r.wait(ctx, signals)
	result.Duration = time.Since(r.record.start)

	r.first.end()
	_, _ = unix.Write(stop, []byte{1, 0, 0, 0, 0, 0, 0, 0}) // an eventfd takes any count
	serving.Wait()
	r.network.close()
	r.checkDisk()
	if result.Exceeded == "" && len(r.exceeded) > 0 {
		result.Exceeded = <-r.exceeded
	}
	result.Attempts, result.Traffic, result.Notes = r.record.attempts, r.record.traffic, r.record.notes
	var unlisted error
	if result.Changes, unlisted = r.changes(); unlisted != nil && err == nil {
		err = failure.Infrastructure("cannot list what the command changed: %w", unlisted)
	}
	return result, err
}

// wait returns when the run is over, for whatever reason.
func (r *run) wait(ctx context.Context, signals <-chan os.Signal) (Result, error) {
	result := Result{ExitCode: 128 + int(unix.SIGKILL), Signal: int(unix.SIGKILL)}
	var lingered, timedOut, tick <-chan time.Time
	limits := r.spec.Limits
	if limits.Time > 0 {
		timedOut = time.After(limits.Time)
	}
	if limits.Memory > 0 || limits.Processes > 0 || limits.Disk > 0 {
		tick = time.Tick(watchInterval)
	}
	for {
		select {
		case report, alive := <-r.first.reports:
			switch {
			case !alive:
				return result, failure.Infrastructure("the sandbox's first process was killed")
			case report.Empty:
				return result, nil
			case report.NotStarted != 0:
				return r.notStarted(syscall.Errno(report.NotStarted)), nil
			case report.Ended != nil:
				result = ended(syscall.WaitStatus(*report.Ended))
				// Even with no wait, the report that nobody is left needs a moment.
				lingered = time.After(max(r.spec.Linger, patience))
			}
		case <-lingered:
			processes, _ := r.usage()
			result.Abandoned = processes > 0
			return result, nil
		case signal := <-signals:
			r.first.order(inside.Order{Forward: int(signal.(syscall.Signal))})
		case <-tick:
			r.checkLimits()
		case <-timedOut:
			r.exceed(TimeLimit)
		case result.Exceeded = <-r.exceeded:
			return result, nil
		case <-ctx.Done():
			return result, context.Cause(ctx)
		}
	}
}

func (r *run) notStarted(errno syscall.Errno) Result {
	result := Result{ExitCode: exitCannotStart, StartError: fmt.Sprintf("%s: %v", r.spec.Command[0], errno)}
	if errno == unix.ENOENT {
		result.ExitCode = exitNotFound
	}
	return result
}

func ended(status syscall.WaitStatus) Result {
	if !status.Signaled() {
		return Result{ExitCode: status.ExitStatus()}
	}
	result := Result{ExitCode: 128 + int(status.Signal()), Signal: int(status.Signal())}
	if status.Signal() == unix.SIGXFSZ {
		result.Exceeded = DiskLimit
	}
	return result
}
