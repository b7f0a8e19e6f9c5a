package flow

import (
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
