// Package plugin runs a project's own lint rules, written in JavaScript, in an
// embedded engine that has no files, processes or network.
package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// The limits on a plugin's file, and on each call into it.
const (
	maxBytes     = 1 << 20
	maxTime      = 2 * time.Second
	maxGrowth    = 512 << 20
	maxCallDepth = 2000
)

// Plugin is a loaded module. It is safe for concurrent use.
type Plugin struct {
	// Skipped says which exports were not rules.
	Skipped []error

	file  string
	mutex sync.Mutex
	vm    *goja.Runtime
	rules []rule
	// stopped is set once a call has broken a limit. The engine may still be busy.
	stopped error
}

type rule struct {
	finding.Rule
	self  goja.Value
	check goja.Callable
}

// Load reads a module that exports "rules", or a default: one rule or an array.
func Load(file string) (*Plugin, error) {
	p := &Plugin{file: file, vm: goja.New()}
	p.vm.SetMaxCallStackSize(maxCallDepth)
	script, err := read(file)
	if err == nil {
		err = p.limited(func() error { return p.start(script) })
	}
	if err != nil {
		return nil, fmt.Errorf("lint plugin %s: %w", file, err)
	}
	return p, nil
}

func read(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", errors.New("there is no such file")
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > maxBytes || !slices.Contains([]string{".mjs", ".js", ".cjs"}, strings.ToLower(filepath.Ext(file))):
		return "", errors.New("it must be a .mjs, .js or .cjs file of at most 1 MiB")
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	return asScript(textfile.Decode(data))
}

// prelude gives a module its exports, and a console that discards.
const prelude = `var console = {log() {}, info() {}, debug() {}, warn() {}, error() {}};
(function (load) {
	const module = {exports: {}};
	const exported = load(module, module.exports);
	return [].concat(exported.rules ?? exported.default ?? exported);
})`

func (p *Plugin) start(script string) error {
	// The engine would otherwise open the file that a sourceMappingURL comment names.
	p.vm.SetParserOptions(parser.WithDisableSourceMaps)
	list, err := p.vm.RunString(prelude + script)
	if err != nil {
		return err
	}
	p.vm.ForOf(list, func(value goja.Value) bool {
		if r, ok := p.asRule(value); ok {
			p.rules = append(p.rules, r)
		} else {
			p.Skipped = append(p.Skipped, fmt.Errorf(`lint plugin %s: skipping an export that is not a rule with an id, a defaultLevel of "error" or "warning", and a check function`, p.file))
		}
		return true
	})
	return nil
}

func (p *Plugin) asRule(value goja.Value) (rule, bool) {
	object, isObject := value.(*goja.Object)
	if !isObject {
		return rule{}, false
	}
	text := func(key string) string {
		if field := object.Get(key); field != nil && goja.IsString(field) {
			return field.String()
		}
		return ""
	}
	check, callable := goja.AssertFunction(object.Get("check"))
	r := rule{finding.Rule{ID: text("id"), Category: finding.Lint, Severity: finding.Severity(text("defaultLevel"))}, object, check}
	return r, callable && r.ID != "" && slices.Contains([]finding.Severity{finding.Error, finding.Warning, finding.Note}, r.Severity)
}

// IDs returns the ids of the plugin's rules.
func (p *Plugin) IDs() (ids []string) {
	for _, r := range p.rules {
		ids = append(ids, r.ID)
	}
	return ids
}

// Check applies the plugin's rules that are enabled to a skill.
func (p *Plugin) Check(b *skill.Bundle, enabled func(id string) bool) ([]finding.Finding, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	input, err := inputOf(b)
	if err != nil {
		return nil, fmt.Errorf("lint plugin %s cannot be given the frontmatter of %s: %w", p.file, b.Path, err)
	}
	var findings []finding.Finding
	for _, r := range p.rules {
		if !enabled(r.ID) {
			continue
		}
		var message string
		if err := p.limited(func() (err error) {
			message, err = p.call(r, input)
			return err
		}); err != nil {
			return findings, fmt.Errorf("lint plugin %s, rule %s: %w", p.file, r.ID, err)
		}
		if message != "" {
			findings = append(findings, r.At(finding.Location{File: b.Document.File, Line: 1, Column: 1}, message))
		}
	}
	return findings, nil
}

// call gives each rule a copy of the input, so that none can disturb the next.
func (p *Plugin) call(r rule, input string) (string, error) {
	parse, _ := goja.AssertFunction(p.vm.Get("JSON").ToObject(p.vm).Get("parse"))
	argument, err := parse(goja.Undefined(), p.vm.ToValue(input))
	if err != nil {
		return "", err
	}
	result, err := r.check(r.self, argument)
	switch {
	case err != nil || !result.ToBoolean():
		return "", err
	case !goja.IsString(result):
		return "", errors.New("check must return a message or null, and cannot be async")
	}
	return fmt.Sprintf("%.1000s", result.String()), nil
}

// limited runs JavaScript, and gives up on it once it has taken too much time
// or memory, even if it is inside a built-in function that cannot be interrupted.
func (p *Plugin) limited(run func() error) error {
	if p.stopped != nil {
		return p.stopped
	}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if thrown := recover(); thrown != nil {
				done <- errors.New("it threw an exception outside its check")
			}
		}()
		err := run()
		if exception, ok := errors.AsType[*goja.Exception](err); ok && exception.Value() != nil {
			err = errors.New(exception.Value().String()) // its positions are not the file's
		} else if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
			err = errors.New("its calls nest too deeply")
		}
		done <- err
	}()
	ticker, start, heap := time.NewTicker(20*time.Millisecond), time.Now(), heapBytes()
	defer ticker.Stop()
	for p.stopped == nil {
		select {
		case err := <-done:
			return err
		case now := <-ticker.C:
			if now.Sub(start) > maxTime {
				p.stopped = fmt.Errorf("it took longer than the limit of %s", maxTime)
			} else if heapBytes() > heap+maxGrowth {
				p.stopped = errors.New("it took more memory than the limit of 512 MiB")
			}
		}
	}
	p.vm.Interrupt(p.stopped)
	return p.stopped
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
