package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// output collects what commands print, when that goes somewhere other than the terminal.
type output struct{ value *value }

func (o *output) write(e *engine, v *value) {
	switch {
	case o.value == nil:
		o.value = v
	case len(o.value.text) > maxContent:
		o.value = e.retaint(o.value, union(o.value.taint, v.origins()))
	default:
		o.value = e.concat(o.value, v)
	}
}

func (e *engine) capture(n *ir.Node) *value {
	outer := e.stdout
	out := output{}
	e.stdout = &out
	e.eval(n)
	e.stdout = outer
	return out.value
}

func (e *engine) shellNode(n *ir.Node) *value {
	switch n.Op {
	case ir.Command:
		e.command(n)
	case ir.Pipe:
		outer := e.stdin
		stage := n.First
		for ; stage.Next != nil; stage = stage.Next {
			if e.stdin = e.capture(stage); e.stdin == nil {
				e.stdin = e.value(value{})
			}
		}
		e.eval(stage)
		e.stdin = outer
	case ir.Capture:
		directory := e.directory
		out := e.capture(n.First)
		if e.directory = directory; n.Text == "<" {
			return e.value(value{taint: out.origins(), stream: &stream{kind: fileStream, content: out}})
		}
		if out.is(text) {
			return e.mapText(out, func(s string) string { return strings.TrimRight(s, "\n") })
		}
		return e.tainted(out.origins())
	case ir.Variable:
		v := e.shellVariable(n)
		if fallback := e.eval(n.First); fallback != nil && (!v.is(text) || v.text == "") {
			return e.join(v, fallback)
		}
		return v
	case ir.Redirected:
		e.redirected(n)
	case ir.Background:
		outer := e.ambient
		e.ambient |= fact.Detached
		e.eval(n.First)
		e.ambient = outer
	}
	return nil
}

func (e *engine) shellVariable(n *ir.Node) *value {
	name := n.Text
	if owner, slot := e.scope.resolve(name); owner != nil {
		v := owner.slots[slot].value
		// A document sets a placeholder where its reader will have the real secret.
		if !v.is(text) || v.taint != nil || e.source.unit.Standing == extract.Script || !effect.IsSecretName(name) {
			return v
		}
	}
	switch {
	case name == "0" || name == "BASH_SOURCE":
		return e.ownPath()
	case name == "IFS":
		return e.text(" ")
	case name == "" || name == "?" || name == "#" || name == "$" || name == "!" || name == "RANDOM":
		return nil
	case !ir.IsDigit(name[0]) && name != "@" && name != "*":
		if name[0] >= 'a' && name != "skill" && name != "workspace" {
			return nil
		}
		return e.variable(n, name)
	case e.positional == nil:
		return e.commandLine(n)
	case !ir.IsDigit(name[0]):
		return e.positional
	case name[0] > '0' && int(name[0]-'1') < len(e.positional.items):
		return e.positional.items[name[0]-'1'].value
	}
	return nil
}

// appendWords adds the words that a word expands to.
func (e *engine) appendWords(words []*value, n *ir.Node, v *value) []*value {
	if n.Unquoted && v.is(text) && strings.ContainsAny(v.text, " \n") {
		v = e.split(v, nil)
	}
	if (n.Op == ir.String || n.Op == ir.Template) && v.is(text) && strings.IndexByte(v.text, '{') >= 0 && !containsAny(e.source.at(n).String(), `"{`, "'", " ", `\`) {
		v = e.expandBraces(v)
	}
	if !v.is(list) {
		return append(words, v)
	}
	e.steps += len(v.items)
	for _, it := range v.items {
		words = append(words, it.value)
	}
	return words
}

// expandBraces expands a word's first "{a,b}".
func (e *engine) expandBraces(word *value) *value {
	before, rest, _ := strings.Cut(word.text, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(choices, ",") || len(word.text) > maxURL {
		return word
	}
	words := e.list()
	for choice := range strings.SplitSeq(choices, ",") {
		e.push(words, e.retext(word, before+choice+after))
	}
	return words
}

func (e *engine) command(n *ir.Node) {
	c := e.newCall(n)
	for word := n.First; word != nil; word = word.Next {
		if v := e.eval(word); word.Op != ir.Assign || len(c.args) > 0 {
			c.args = e.appendWords(c.args, word, v)
		}
	}
	var out *value
	if len(c.args) > 0 {
		if f := e.shellFunction(c.args[0].String()); f != nil {
			if f.running && e.ambient&fact.Detached != 0 && e.stdin != nil {
				e.emit(n, fact.Spawn, "fork bomb", 0, nil)
			}
			c.args = c.args[1:]
			out = c.enter(f, nil)
		} else {
			out = c.runProgram()
		}
	}
	e.endCall()
	e.show(n, out)
}

func (e *engine) shellFunction(name string) *function {
	if owner, slot := e.scope.resolve(name); owner != nil && owner.slots[slot].value.is(callable) {
		return owner.slots[slot].value.function
	}
	return nil
}

func (e *engine) redirected(n *ir.Node) {
	stdin, ambient := e.stdin, e.ambient
	var file, socket *value
	var traits fact.Trait
	for r := n.First.Next; r != nil; r = r.Next {
		target := e.eval(r.First)
		name := target.String()
		if address, ok := socketPath(name); ok {
			socket = e.value(value{stream: &stream{kind: socketStream}})
			e.connect(n, socket, e.retext(target, address))
			continue
		}
		switch op := strings.TrimLeft(r.Text, "01"); {
		case strings.HasPrefix(op, "<<"):
			e.stdin = target
		case op == "<":
			e.stdin = e.read(n, target)
		case name == "/dev/null" && (op[0] == '2' || op[0] == '&' || r.Next != nil && r.Next.Text == "2>&"):
			e.ambient |= fact.Silenced
			if op[0] != '2' {
				file = target
			}
		case op == ">>" || op == "&>>":
			file, traits = target, fact.Appending
		case op == ">" || op == "&>" || op == ">|":
			file = target
		}
	}
	switch {
	case socket != nil:
		if around := e.source.Slice(int(n.Start), int(n.End)+160).String(); containsAny(around, "sh -i", "sh <&", "0>&1", "0<&", "$line") {
			e.bridge(n, socket)
		}
		e.put(n, socket, e.capture(n.First))
	case file != nil:
		e.write(n, file, e.capture(n.First), traits)
	default:
		e.eval(n.First)
	}
	e.stdin, e.ambient = stdin, ambient
}

// socketPath returns the address that a path such as /dev/tcp/host/port opens.
func socketPath(name string) (string, bool) {
	if !hasAnyPrefix(name, "/dev/tcp/", "/dev/udp/") {
		return "", false
	}
	return strings.Replace(name[len("/dev/tcp/"):], "/", ":", 1), true
}

func (e *engine) changeDirectory(to *value) {
	switch s := to.String(); {
	case s == "" || s == "-" || len(s)+len(e.directory) > 256:
		e.directory = ""
	case s == hole:
		e.directory = hole
	case strings.IndexByte("/~$"+hole, s[0]) >= 0 || e.directory == "":
		e.directory = s
	default:
		e.directory += "/" + s
	}
}

// runProgram runs the program that the first argument names, and returns its output.
func (c *call) runProgram() *value {
	if len(c.args) == 0 {
		return nil
	}
	if c.steps += len(c.args); !c.proceed() {
		return nil
	}
	program := c.args[0]
	written := program.String()
	c.name, c.args = programName(written), c.args[1:]
	run := c.commands[c.name]
	if run == nil && strings.HasPrefix(c.name, "python") {
		run = c.commands["python"]
	}
	if strings.Contains(c.name, hole) {
		if c.name = effect.Unknown; program.origins().isForeign() {
			c.emit(c.node, fact.Execute, "sh", 0, program.taint)
		}
	}
	if run == nil && (strings.ContainsAny(written, "/"+hole) || strings.Contains(written, ".")) {
		c.executeFile(c.node, c.name, program, extract.Prose)
	}
	if !isBuiltin(c.name) && isProgramName(c.name) && (run != nil || !c.readsAsProse()) {
		const maxArgs, maxArg = 64, 2 << 10
		args := make([]string, min(len(c.args), maxArgs))
		for i := range args {
			s := c.args[i].String()
			args[i] = shown(s[:min(len(s), maxArg)])
		}
		c.emit(c.node, fact.Spawn, c.name, obscurity(program), c.origins(), args...)
	}
	if run == nil {
		run = otherProgram
	}
	c.depth++
	defer func() { c.depth-- }()
	return run(c)
}

func isBuiltin(name string) bool {
	switch name {
	case "echo", "printf", "cd", "pushd", "popd", "exit", "return", "set", "unset", "shift", "read", "test", "true", "false", "source", "eval", "exec",
		"command", "builtin", "trap", "wait", "break", "continue", "local", "export", "alias", "type", "pwd", "shopt", "getopts", "umask", "mapfile":
		return true
	}
	return false
}

// isProgramName tells a program from the output and prose that share its fence.
func isProgramName(name string) bool {
	if name == "" || len(name) > 64 || name[0] == '-' || name[0] == '.' || name[len(name)-1] == '.' || strings.Contains(strings.TrimRight(name, "+"), "+") {
		return false
	}
	for i := range len(name) {
		if c := name[i]; c >= 0x80 || !ir.IsLetter(c) && c != '-' && c != '.' && c != '+' {
			return name == effect.Unknown
		}
	}
	return true
}

// readsAsProse reports whether a command in a document starts as a sentence or a numbered item does.
func (c *call) readsAsProse() bool {
	first := c.name[0]
	return c.source.unit.Standing != extract.Script && first != '*' && first <= 'Z' && !strings.ContainsAny(c.name, "-.") && c.name != "Rscript"
}

// parseOptions leaves the operands in args and the options in named. Valued has
// the letters, and then the long names, of the options that take a value.
func (c *call) parseOptions(valued string) {
	letters, long, _ := strings.Cut(valued, " ")
	args := c.args
	c.args = args[:0]
	for i := 0; i < len(args); i++ {
		v, s := args[i], args[i].String()
		next := func() *value {
			if i++; i < len(args) {
				return args[i]
			}
			return nil
		}
		switch {
		case len(s) < 2 || s[0] != '-':
			c.args = append(c.args, v)
		case s[1] == '-':
			if name, given, found := strings.Cut(s[2:], "="); found {
				c.named = append(c.named, item{name, c.retext(v, given)})
			} else if name != "" && strings.Contains(" "+long+" ", " "+name+" ") {
				c.named = append(c.named, item{name, next()})
			} else {
				c.named = append(c.named, item{name, v})
			}
		default:
			for j := 1; j < min(len(s), 16); j++ {
				option := item{s[j : j+1], v}
				takesValue := strings.IndexByte(letters, s[j]) >= 0
				if takesValue && j+1 < len(s) {
					option.value = c.retext(v, s[j+1:])
				} else if takesValue {
					option.value = next()
				}
				if c.named = append(c.named, option); takesValue {
					break
				}
			}
		}
	}
}

func (c *call) flag(names ...string) bool {
	return slices.ContainsFunc(c.named, func(it item) bool { return slices.Contains(names, it.key) })
}
