// Package flow follows values through a bundle's Python, JavaScript and shell.
//
// Each front end lowers its language to the tree of package ir. The engine then
// runs that tree on abstract values: text with holes for what is not known, and
// the origins of whatever went into it. Nothing is ever really run.
package flow

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
	"assay/internal/scan/flow/javascript"
	"assay/internal/scan/flow/python"
	"assay/internal/scan/flow/shell"
)

// Result is what a bundle's code does.
type Result struct {
	Facts []*fact.Fact
	// Comments are the comments, docstrings and sentence-like strings, as prose.
	Comments []*extract.Unit
	Unread   []finding.Unread
}

// The budget. A step is about one node's evaluation.
const (
	baseSteps    = 200_000
	stepsPerNode = 24
	maxSteps     = 20_000_000
	maxDepth     = 3000
	maxFacts     = 50_000
	maxModules   = 200_000
)

const faultReason = "Assay failed while following its code: "

// memory is what one analysis leaves for the next to use again.
type memory struct {
	builder ir.Builder
	values  arena
	calls   []*call
}

var memories = sync.Pool{New: func() any { return new(memory) }}

type engine struct {
	*memory
	*tables
	contents *extract.Contents
	more     func(extract.Span, string)
	result   Result
	// unreadFiles has the files in result.Unread.
	unreadFiles map[string]bool

	modules  []*module
	byStem   map[string][]*module
	texts    map[string]*extract.Text
	records  []*record
	recorded map[recordKey]*record
	origins  map[originKey]*origin
	revealed map[string]bool
	parsed   map[embeddedKey]*module
	// files has what the code wrote, by path object, and opened what it read.
	files  map[storedFile]*value
	opened map[string]bool
	// fetchedCode is what was downloaded into files that can be imported.
	fetchedCode *taint
	// stale says that something was read before a value worth following was put in it.
	stale bool
	// epoch changes whenever such a value is put where other functions can see it.
	// secretEpoch changes only for a secret.
	epoch, secretEpoch int
	functions          []*function

	// growing has the last short and the last long text that were appended to.
	growing [2]strings.Builder

	frame
	// ambient are the traits of everything that is done at this point.
	ambient    fact.Trait
	conditions []condition
	changes    []change
	// scanning is the environment or listing that the innermost loop goes over.
	scanning *taint
	stdin    *value
	// passed are the secrets among the arguments of the script that is running.
	passed *taint
	// exported are the notable values that code put in the environment.
	exported      map[string]*taint
	repeating     bool
	stdout        *output
	directory     string
	speculating   bool
	codeSize      int
	steps, budget int
	depth, nested int
	callDepth     int
}

// Analyze reports what the code in a bundle does. It calls more with each
// constant that the code decodes into text.
func Analyze(contents *extract.Contents, more func(span extract.Span, decoded string)) (result Result) {
	if !slices.ContainsFunc(contents.Units, isCode) {
		return Result{}
	}
	m := memories.Get().(*memory)
	e := &engine{
		memory: m, tables: loadTables(), contents: contents, more: more, unreadFiles: map[string]bool{},
		byStem: map[string][]*module{}, recorded: map[recordKey]*record{}, origins: map[originKey]*origin{},
		exported: map[string]*taint{}, revealed: map[string]bool{}, files: map[storedFile]*value{}, opened: map[string]bool{},
	}
	// A fault here must neither pass a bundle nor end the scan of the others.
	defer func() {
		if fault := recover(); fault != nil {
			e.unread(e.source, fmt.Sprint(faultReason, fault))
			result = e.result
			result.Facts = e.facts()
		}
	}()
	e.load()
	e.budget = min(maxSteps, baseSteps+stepsPerNode*m.builder.Nodes+e.codeSize/4)
	if e.runAll(); e.stale && e.relaxed() {
		e.runAll()
	}
	e.result.Facts = e.facts()
	m.builder.Reset()
	m.values.reset()
	for _, c := range m.calls {
		c.engine = nil
	}
	memories.Put(m)
	return e.result
}

func isCode(u *extract.Unit) bool { return u.Language != extract.Prose && u.Language != extract.Data }

// parse returns the tree of a source, or nil if its language has no front end.
func (e *engine) parse(s *source) *ir.Node {
	var tree *ir.Node
	switch s.language {
	case extract.Python:
		tree = python.Parse(&e.builder, s.String())
	case extract.JavaScript:
		tree = javascript.Parse(&e.builder, s.String())
	case extract.Shell:
		tree = shell.Parse(&e.builder, s.String())
	default:
		return nil
	}
	if e.builder.Exceeded {
		e.unread(s, "its code is too large or too deeply nested to follow")
	}
	return tree
}

func (e *engine) unread(s *source, reason string) {
	if file := s.Text.File; !e.unreadFiles[file] {
		e.unreadFiles[file] = true
		e.result.Unread = append(e.result.Unread, finding.Unread{File: file, Reason: reason})
	}
}

// relaxed reports whether there is budget for what only adds precision.
func (e *engine) relaxed() bool { return e.steps < e.budget/2 }
