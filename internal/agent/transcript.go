package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"assay/internal/skill"
)

const (
	maxStreamBytes = 64 << 20
	maxLogBytes    = 2000
)

// transcript gathers a run's result from its two streams.
type transcript struct {
	mu sync.Mutex
	Result
	skills []staged
	stop   func(Event) bool
	// end kills the agent.
	end func()
	// finished says that the stream announced a proper end, and priced that it gave a cost.
	finished, priced bool
	err              error
	// unloaded holds why each skill that the model asked for could not be loaded.
	unloaded map[string]string
	// log is the end of whatever was not an event.
	log string
}

func (t *transcript) over() bool { return t.Stopped || t.err != nil }

func (t *transcript) emit(e Event) {
	if t.over() {
		return
	}
	t.Events = append(t.Events, e)
	if e.Kind == Message {
		t.Answer = e.Text
	}
	if t.stop != nil && t.stop(e) {
		t.Stopped = true
		t.end()
	}
}

func (t *transcript) say(text string) {
	if strings.TrimSpace(text) != "" {
		t.emit(Event{Kind: Message, Text: text})
	}
}

// activate records a skill by the name or folder that the agent gave.
func (t *transcript) activate(given string) {
	name := given
	for _, s := range t.skills {
		if s.folder == given {
			name = s.name
			break
		}
	}
	t.emit(Event{Kind: Activation, Skill: name})
}

// called records a tool's use. Reading a SKILL.md loads the skill as surely as the tool for it.
func (t *transcript) called(call Event, reads bool) {
	call.Kind = ToolCall
	t.emit(call)
	if !reads || !strings.Contains(call.Command+call.Input, skill.DocumentName) {
		return
	}
	for _, s := range t.skills {
		if !t.Activated(s.name) && showsFrontmatter(call.Text, s.name) {
			t.activate(s.folder)
		}
	}
}

// showsFrontmatter reports whether output holds a skill's SKILL.md, perhaps with
// line numbers. A command may only list that file, or print it and fail later.
func showsFrontmatter(output, name string) bool {
	return strings.Contains(output, name) && strings.Contains(output, "---") &&
		regexp.MustCompile(`(?m)^[\s\d:→|]*name:\s*["']?`+regexp.QuoteMeta(name)+`["']?\s*(#.*)?$`).MatchString(output)
}

// noteFailedLoad remembers that the model chose a skill, and the agent could not load it.
func (t *transcript) noteFailedLoad(call Event, asksFor func(staged) bool) {
	for _, s := range t.skills {
		if call.Failed && asksFor(s) {
			t.unloaded[s.name] = call.Text
		}
	}
}

// failedLoad keeps such a run from passing for a quiet one.
func (t *transcript) failedLoad() error {
	for _, s := range t.skills {
		if cause, failed := t.unloaded[s.name]; failed && !t.Activated(s.name) {
			return fmt.Errorf("the model chose %s, but the agent could not load it: %.300s", s.name, strings.TrimSpace(cause))
		}
	}
	return nil
}

func (t *transcript) fail(err error) {
	if !t.over() {
		t.err = err
		t.end()
	}
}

// refused fails the run for the model's server. Most CLIs give its status only in words.
func (t *transcript) refused(status int64, message string) {
	message = fmt.Sprintf("%.300s", strings.Join(strings.Fields(message), " "))
	mentions := func(pattern string) bool { return regexp.MustCompile(`(?i)` + pattern).MatchString(message) }
	switch {
	case status == http.StatusUnauthorized, mentions(`\b401\b|unauthori[sz]ed|authentication|(invalid|incorrect).{0,5}api.key|api key not valid`):
		t.fail(fmt.Errorf("the login was refused; sign in again, or check the API key (%s)", message))
	case status == http.StatusTooManyRequests, mentions(`\b429\b|too many requests|rate.limit`):
		t.fail(fmt.Errorf("rate limit reached; wait, or lower the concurrency (%s)", message))
	default:
		t.fail(errors.New(cmp.Or(message, "it failed without saying why")))
	}
}

func (t *transcript) note(line string) {
	t.log += line + "\n"
	t.log = t.log[max(0, len(t.log)-maxLogBytes):]
}

// events returns the writer for standard output.
func (t *transcript) events(parse func(gjson.Result)) *lineWriter {
	return &lineWriter{t: t, line: func(line string) {
		if strings.HasPrefix(line, "{") && gjson.Valid(line) {
			parse(gjson.Parse(line))
		} else {
			t.note(line)
		}
	}}
}

// logs returns the writer for standard error.
func (t *transcript) logs(watch func(*transcript, string)) *lineWriter {
	return &lineWriter{t: t, line: func(line string) {
		t.note(line)
		if watch != nil {
			watch(t, line)
		}
	}}
}

// lineWriter hands whole lines to a transcript.
type lineWriter struct {
	t       *transcript
	line    func(string)
	partial []byte
	total   int
}

func (w *lineWriter) Write(data []byte) (int, error) {
	w.t.mu.Lock()
	defer w.t.mu.Unlock()
	if w.total += len(data); w.total > maxStreamBytes {
		w.t.fail(fmt.Errorf("it printed more than %d MiB", maxStreamBytes>>20))
	}
	for piece := range bytes.Lines(data) {
		if w.t.over() {
			break
		}
		if w.partial = append(w.partial, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if line := strings.TrimSpace(string(w.partial)); line != "" && !w.t.over() {
		w.line(line)
	}
	w.partial = w.partial[:0]
}
