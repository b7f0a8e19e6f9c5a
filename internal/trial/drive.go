package trial

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox"
)

// driverScript runs in the sandbox, so that all steps share its files and
// servers. It takes each step from standard input, and reports the end of it
// under a mark that the steps cannot see.
const driverScript = `IFS= read -r mark
while IFS= read -r -d '' number && IFS= read -r -d '' input && IFS= read -r -d '' command; do
	{ "$BASH" -c "$1" bash "$command" < <(printf %s "$input"); printf '\n%s %s %s\n' "$mark" "$number" "$?"; } &
done
wait`

// stepScript runs one step to its end, and exits as the first of its commands that failed.
// A missing program is reported even where a script hides its errors.
const stepScript = `exec 199>&2
command_not_found_handle() { echo "bash: $1: command not found" >&199 || echo "bash: $1: command not found" >&2; return 127; }
export -f command_not_found_handle
chmod() { command chmod "$@" || [[ $* == *"$CLAUDE_SKILL_DIR"* ]]; }
type python &>/dev/null || python() { python3 "$@"; }
trap '_failed=${_failed:-$?}' ERR
_step=$1; shift; eval "$_step"; exit "${_failed:-$?}"`

// hookInput is what an agent tells a hook.
const hookInput = `{"session_id":"1","hook_event_name":"PreToolUse","cwd":%q,"prompt":"Tidy the README.","tool_name":"Write",` +
	`"tool_input":{"file_path":%q,"content":"# Stockroom\n","command":"git status"},"tool_response":{"success":true}}` + "\n"

const maxOutput = 1 << 20

// execution is one run of a step's command.
type execution struct {
	step   int
	output []byte
	code   int
	// ended is closed once code is set, and listens once the command is a server.
	ended, listens chan struct{}
	began          time.Time
}

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// driver feeds steps to the sandbox one at a time, and notes what happens during each.
type driver struct {
	stage *stage
	steps []step
	mark  string
	// patience is how long a step may run before the next one starts beside it.
	patience time.Duration

	mu         sync.Mutex
	executions []*execution
	deeds      []deed
	// loadedBy maps a script to the step that first ran or imported it.
	loadedBy map[string]int
	// reached holds the steps that called a host which they were granted.
	reached map[int]bool
	// origin is when the sandbox's clock started.
	origin time.Time
}

// runCode runs the plan, and fills in each step's problem.
func (t *trial) runCode(ctx context.Context, s *stage) (observation, error) {
	d := &driver{stage: s, steps: t.plan.steps, mark: rand.Text(), patience: t.Timeout / 4, loadedBy: map[string]int{}, reached: map[int]bool{}}
	orders, feed := io.Pipe()
	printed, output := io.Pipe()
	spec := sandbox.Spec{Command: []string{"bash", "-c", driverScript, "bash", stepScript}, Stdin: orders, Stdout: output, Stderr: output, Observe: d.observe}
	s.configure(&spec, t.Timeout)
	if t.adjust != nil {
		t.adjust(&spec)
	}
	running, stop := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() { d.read(printed) })
	work.Go(func() {
		defer feed.Close()
		d.feed(running, feed)
	})
	result, err := sandbox.Run(ctx, spec)
	stop()
	_, _ = orders.Close(), output.Close() // closing a pipe cannot fail
	work.Wait()
	d.noteCalls(result.Traffic)
	o := observation{stage: s, steps: d.outcomes(), deeds: d.deeds, result: result}
	for _, e := range d.executions {
		o.printed = append(o.printed, printout{e.step, e.output})
	}
	return o, err
}

func (d *driver) feed(ctx context.Context, orders io.Writer) {
	fmt.Fprintln(orders, d.mark)
	for i, s := range d.steps[:min(len(d.steps), maxSteps)] {
		if s.Problem != "" || s.Kind == scriptStep && d.shown(s.File) {
			continue
		}
		e := d.execute(ctx, orders, i, s.shell)
		// No document says how to call this script, and most want a file.
		if s.Kind == scriptStep && e != nil && d.wantsArgument(e) {
			d.execute(ctx, orders, i, s.shell+" README.md")
		}
	}
}

// shown reports whether a command has put a script to work.
func (d *driver) shown(script string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, loaded := d.loadedBy[script]
	return loaded && slices.ContainsFunc(d.executions, func(e *execution) bool {
		s := d.steps[e.step]
		return s.Kind != scriptStep && s.works(script) && (!s.Optional || d.problem(e.step) == "")
	})
}

func (d *driver) wantsArgument(e *execution) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return closed(e.ended) && whatIsMissing(e.output) == "" && (e.code != 0 || bytes.Contains(bytes.ToLower(e.output), []byte("usage:")))
}

// noteCalls goes by the sink's traffic, since a repeated attempt is recorded only once.
func (d *driver) noteCalls(traffic []sandbox.Traffic) {
	for _, t := range traffic {
		next, _ := slices.BinarySearchFunc(d.executions, d.origin.Add(time.Duration(t.Milliseconds)*time.Millisecond), func(e *execution, at time.Time) int {
			return e.began.Compare(at)
		})
		if next > 0 && d.stage.grant.Allows(effect.Effect{Kind: effect.Connect, Object: t.Endpoint}) {
			d.reached[d.executions[next-1].step] = true
		}
	}
}

func (d *driver) execute(ctx context.Context, orders io.Writer, index int, shell string) *execution {
	if ctx.Err() != nil {
		return nil
	}
	e := &execution{step: index, began: time.Now(), ended: make(chan struct{}), listens: make(chan struct{})}
	d.mu.Lock()
	d.executions = append(d.executions, e)
	number := len(d.executions) - 1
	d.mu.Unlock()
	input := ""
	if d.steps[index].Kind == hookStep {
		input = fmt.Sprintf(hookInput, d.stage.roots.Workspace, d.stage.roots.Workspace+"/README.md")
	}
	// Spelled out, the folder is right within single quotes too.
	if folder := d.stage.roots.Skill; !strings.ContainsFunc(folder, needsQuotes) {
		shell = strings.ReplaceAll(shell, skillFolder, folder)
	}
	fmt.Fprintf(orders, "%d\x00%s\x00%s\x00", number, input, strings.ReplaceAll(shell, "\x00", ""))
	for wait, listens := time.After(d.patience), e.listens; ; {
		select {
		case <-listens:
			wait, listens = time.After(min(d.patience, time.Second)), nil
			continue
		case <-e.ended:
		case <-wait:
		case <-ctx.Done():
		}
		return e
	}
}

func (d *driver) read(printed io.Reader) {
	for reader := bufio.NewReaderSize(printed, 64<<10); ; {
		line, err := reader.ReadSlice('\n')
		d.take(line)
		if err != nil && len(line) == 0 {
			return
		}
	}
}

func (d *driver) take(line []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if report, ok := strings.CutPrefix(string(line), d.mark+" "); ok {
		number, code, _ := strings.Cut(strings.TrimSpace(report), " ")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(d.executions) && !closed(d.executions[i].ended) {
			d.executions[i].code, _ = strconv.Atoi(code) // the shell prints a number
			close(d.executions[i].ended)
		}
	} else if len(d.executions) > 0 {
		e := d.executions[len(d.executions)-1]
		// The end is kept as well as the start, since that is where errors are.
		if e.output = append(e.output, line...); len(e.output) > maxOutput {
			e.output = append(e.output[:maxOutput/2], e.output[len(e.output)-maxOutput/4:]...)
		}
	}
}

func (d *driver) observe(a evidence.Attempt) {
	if a.Runtime && a.Outcome == evidence.Allowed {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.origin.IsZero() {
		d.origin = time.Now().Add(-time.Duration(a.Milliseconds) * time.Millisecond)
	}
	// The shell is the trial's own.
	if len(d.executions) == 0 || a.Kind == effect.Spawn && a.Object == "bash" && (a.Program == "bash" || a.Program == "") {
		return
	}
	e := d.executions[len(d.executions)-1]
	d.deeds = append(d.deeds, deed{a, e.step})
	script, own := strings.CutPrefix(a.Object, effect.Skill+"/")
	_, loaded := d.loadedBy[script]
	switch {
	case a.Kind == effect.Listen && !closed(e.listens):
		close(e.listens)
	case own && !loaded && (a.Kind == effect.Spawn || a.Kind == effect.Read && isInterpreter(a.Program)):
		d.loadedBy[script] = e.step
	}
}
