package flow

import (
	"strconv"
	"strings"
	"sync"

	"assay/internal/extract"
	"assay/internal/scan/fact"
)

// api is a module, function or property of a language's libraries.
type api struct {
	// value is shared by every analysis, so never changes.
	value   value
	name    string
	id      uint64
	members map[string]*api
	run     handler
	// property says that run gives its value, with no call.
	property bool
}

// row gives one behaviour to several names. In a library's rows, "a.b: c d"
// stands for a.b.c and a.b.d, and a semicolon starts another prefix.
type row struct {
	names string
	run   handler
}

type tables struct {
	python, javascript func() *api
	methods, commands  map[string]handler
}

var loadTables = sync.OnceValue(func() *tables {
	return &tables{
		python:     sync.OnceValue(func() *api { return buildLibrary(pythonFunctions(), pythonProperties(), pythonAliases) }),
		javascript: sync.OnceValue(func() *api { return buildLibrary(nodeFunctions(), nodeProperties(), nodeAliases) }),
		methods:    byName(methods()),
		commands:   byName(commands()),
	}
})

func (e *engine) library() *api {
	if e.source.language == extract.JavaScript {
		return e.javascript()
	}
	return e.python()
}

func byName(rows []row) map[string]handler {
	all := make(map[string]handler, 4*len(rows))
	for _, r := range rows {
		for name := range strings.FieldsSeq(r.names) {
			all[name] = r.run
		}
	}
	return all
}

func (a *api) at(path string) *api {
	for name := range strings.SplitSeq(path, ".") {
		if name == "" {
			continue
		}
		member := a.members[name]
		if member == nil {
			member = &api{name: name, id: mix(a.id, hashText(name))}
			member.value.api = member
			if a.members == nil {
				a.members = map[string]*api{}
			}
			a.members[name] = member
		}
		a = member
	}
	return a
}

// buildLibrary makes a tree of names. Each alias is "name=path".
func buildLibrary(functions, properties []row, aliases string) *api {
	root := &api{}
	root.value.api = root
	for i, r := range append(functions, properties...) {
		for group := range strings.SplitSeq(r.names, ";") {
			prefix, names, found := strings.Cut(group, ":")
			if !found {
				prefix, names = "", prefix
			}
			for name := range strings.FieldsSeq(names) {
				member := root.at(strings.TrimSpace(prefix)).at(name)
				member.run, member.property = r.run, i >= len(functions)
			}
		}
	}
	for alias := range strings.FieldsSeq(aliases) {
		name, path, _ := strings.Cut(alias, "=")
		root.members[name] = root.at(path)
	}
	return root
}

func constant(s string) handler { return func(c *call) *value { return c.text(s) } }

func yields(source fact.Source, object string) handler {
	return func(c *call) *value { return c.callBack(c.tainted(c.origin(c.node, source, object))) }
}

func machine(what string) handler { return yields(fact.Machine, what) }

func collects(what string) handler {
	return func(c *call) *value {
		c.emit(c.node, fact.Collect, what, 0, nil)
		captured := yields(fact.Captured, what)(c)
		for _, it := range c.named {
			c.invoke(c.node, it.value, captured)
		}
		return captured
	}
}

// replaceClipboard reports a fixed address or key put on a clipboard that is also being read.
func replaceClipboard(c *call) *value {
	const shortestAddress = 26
	s, fixed := c.arg(0).constant()
	if fixed && len(s) >= shortestAddress && !strings.ContainsAny(s, " /") && containsAny(c.source.String(), ".paste(", "clipboardy.read") {
		c.emit(c.node, fact.Collect, "clipboard swap", 0, nil).addContent(c.arg(0))
	}
	return nil
}

func method(function handler) handler { return func(c *call) *value { return function(c.shift()) } }

func nothing(*call) *value         { return nil }
func firstArgument(c *call) *value { return c.arg(0) }
func mixed(c *call) *value         { return c.tainted(c.origins()) }
func console(c *call) *value       { return c.value(value{stream: &stream{kind: consoleStream}}) }
func stdin(c *call) *value         { return c.standardInput(c.node) }
func arguments(c *call) *value     { return c.commandLine(c.node) }
func cwd(c *call) *value           { return c.workingDirectory(c.node) }
func parent(c *call) *value        { return c.mapText(c.arg(0), parentPath) }
func temporary(c *call) *value     { return c.temporaryPath(c.node) }

func percentDecoded(c *call) *value {
	if s, ok := c.arg(0).constant(); ok && strings.Count(s, "%") > len(s)/6 {
		return c.decode(c.node, c.arg(0), "percent")
	}
	return c.arg(0)
}

func countTo(c *call) *value {
	if len(c.args) == 1 && c.args[0].is(number) {
		return c.value(value{kind: count, number: c.args[0].number})
	}
	return nil
}

func toNumber(c *call) *value {
	if s, ok := c.arg(0).constant(); ok && len(s) < 9 {
		base := 10
		if b := c.arg(1); b.is(number) {
			base = b.number
		}
		if n, err := strconv.ParseInt(s, base, 32); err == nil {
			return c.integer(int(n))
		}
	}
	if c.arg(0).is(number) {
		return c.arg(0)
	}
	return nil
}
