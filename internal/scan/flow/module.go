package flow

import (
	"path"
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/flow/ir"
)

// source is a piece of code: a unit, or a string that a unit runs.
type source struct {
	extract.Span
	unit     *extract.Unit
	language extract.Language
	// holes is what may be in the unknown parts of a string that is run.
	holes    *taint
	obscured bool
}

func (s *source) at(n *ir.Node) extract.Span { return s.Slice(int(n.Start), int(n.End)) }

// module is a unit with its tree and, once it has run, its names.
type module struct {
	source
	tree *ir.Node
	// globals is shared by a document's blocks in one language.
	globals *scope
	object  *value
}

func (e *engine) load() {
	all := make([]module, 0, 16)
	for _, unit := range e.contents.Units {
		if !isCode(unit) {
			continue
		}
		if len(e.modules) == maxModules {
			e.unread(&source{Span: unit.Span}, "the skill has more than 200,000 pieces of code")
			continue
		}
		if len(all) == cap(all) {
			all = make([]module, 0, 64)
		}
		all = append(all, module{source: source{Span: unit.Span, unit: unit, language: unit.Language}})
		m := &all[len(all)-1]
		e.modules = append(e.modules, m)
		e.source = &m.source
		if m.tree = e.parse(&m.source); m.tree == nil {
			e.noteCommentLines(unit)
			continue
		}
		e.codeSize += unit.End - unit.Start
		e.noteProse(unit, e.builder.Prose)
		if unit.Standing == extract.Script {
			name := stem(unit.Text.File)
			if name == "__init__" || name == "index" {
				name = path.Base(path.Dir(unit.Text.File))
			}
			e.byStem[name] = append(e.byStem[name], m)
		}
	}
}

func stem(file string) string {
	base := path.Base(file)
	return strings.TrimSuffix(base, path.Ext(base))
}

func (e *engine) runAll() {
	e.stale = false
	var shared [extract.Data]*scope
	file := ""
	for _, m := range e.modules {
		if m.Text.File != file {
			file, shared = m.Text.File, [extract.Data]*scope{}
		}
		if shared[m.language] == nil {
			shared[m.language] = &scope{}
		}
		m.globals, m.object = shared[m.language], nil
	}
	for _, m := range e.modules {
		e.runModule(m)
	}
	e.runUncalled()
}

func (e *engine) runModule(m *module) *value {
	if m.object != nil {
		return m.object
	}
	m.object = e.value(value{kind: namespace, function: &function{scope: m.globals}})
	outer, ambient, conditions, directory := e.frame, e.ambient, e.conditions, e.directory
	e.frame = frame{source: &m.source, scope: m.globals}
	e.ambient, e.conditions, e.directory = 0, e.conditions[len(e.conditions):], ""
	if m.tree != nil {
		if m.language == extract.JavaScript && m.unit.Standing == extract.Script {
			e.self = e.value(value{kind: object}) // what "this" means in any function outside a class
			exports := e.value(value{kind: object})
			m.globals.declare("exports", exports)
			m.globals.declare("module", e.value(value{kind: object, items: []item{{"exports", exports}}}))
		}
		e.eval(m.tree)
	}
	e.frame, e.ambient, e.conditions, e.directory = outer, ambient, conditions, directory
	return m.object
}

// localModule finds the bundle's script of that name, the nearest if there are several.
func (e *engine) localModule(name string, language extract.Language) *module {
	const maxNamesakes = 64
	var found *module
	namesakes := e.byStem[name]
	for _, m := range namesakes[:min(len(namesakes), maxNamesakes)] {
		if m.language == language && m.Text != e.source.Text &&
			(found == nil || path.Dir(m.Text.File) == path.Dir(e.source.Text.File)) {
			found = m
		}
	}
	return found
}

func (e *engine) importModule(name string) *value {
	node := e.library()
	if e.source.language == extract.JavaScript {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:")
		if known := node.members[name]; known != nil {
			return &known.value
		}
		m := e.localModule(stem(name), extract.JavaScript)
		if m == nil || !strings.ContainsAny(name[:1], "./$"+hole) {
			return nil
		}
		e.runModule(m)
		if exports := m.globals.get("module").field("exports"); exports != nil && (len(exports.items) > 0 || exports.function != nil) {
			return exports
		}
		return m.object
	}
	for part := range strings.SplitSeq(name, ".") {
		if node = node.members[part]; node == nil {
			break
		}
	}
	if node != nil {
		return &node.value
	}
	if m := e.localModule(name[strings.LastIndexByte(name, '.')+1:], extract.Python); m != nil {
		return e.runModule(m)
	}
	return e.value(value{kind: namespace})
}

// importAll brings a module's names into scope.
func (e *engine) importAll(from *value) {
	switch {
	case from == nil:
	case from.api != nil:
		for name, member := range from.api.members {
			e.scope.declare(name, &member.value)
		}
	case from.kind == namespace && from.function != nil:
		e.steps += len(from.function.scope.slots)
		for _, s := range from.function.scope.slots {
			e.scope.declare(s.key, s.value)
		}
	}
}

// bundled returns the text of the bundle's file that a path object names, or nil.
func (e *engine) bundled(object string) *extract.Text {
	if e.texts == nil {
		e.texts = make(map[string]*extract.Text, len(e.contents.Texts))
		for _, t := range e.contents.Texts {
			e.texts[t.File] = t
		}
	}
	_, file, _ := strings.Cut(object, "/")
	if t := e.texts[file]; t != nil {
		return t
	}
	return e.texts[path.Join(path.Dir(e.source.Text.File), file)]
}
