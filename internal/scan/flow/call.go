package flow

import (
	"slices"

	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// call is a call of a function or a method, or a run of a program.
type call struct {
	*engine
	node *ir.Node
	// name is the method's or the program's.
	name     string
	receiver *value
	args     []*value
	named    []item
	// unplaced is what came in spread arguments whose number is not known.
	unplaced *taint
}

// handler says what a library's function, a method or a program does, and
// returns its result or its output.
type handler func(c *call) *value

// newCall returns a call that is valid until the matching endCall.
func (e *engine) newCall(n *ir.Node) *call {
	if e.callDepth == len(e.calls) {
		e.calls = append(e.calls, new(call))
	}
	c := e.calls[e.callDepth]
	e.callDepth++
	*c = call{engine: e, node: n, args: c.args[:0], named: c.named[:0]}
	return c
}

func (e *engine) endCall() { e.callDepth-- }

func (e *engine) call(n *ir.Node) *value {
	var callee, receiver *value
	name := ""
	switch target := n.First; target.Op {
	case ir.Member:
		receiver, name = e.eval(target.First), target.Text
	case ir.Index:
		of, key := e.eval(target.First), e.eval(target.First.Next)
		if s, ok := key.constant(); ok && !key.obscured {
			receiver, name = of, s
		} else {
			callee = e.index(target, of, key)
		}
	default:
		callee = e.eval(target)
	}
	if name != "" {
		callee = e.resolved(n, e.declaredMember(receiver, name))
	}
	c := e.newCall(n)
	c.name, c.receiver = name, receiver
	for arg := n.First.Next; arg != nil; arg = arg.Next {
		c.addArgument(arg, e.eval(arg))
	}
	result := c.apply(callee)
	e.endCall()
	return result
}

func (c *call) addArgument(n *ir.Node, v *value) {
	switch {
	case n.Op == ir.Keyword:
		c.named = append(c.named, item{n.Text, v})
	case n.Op != ir.Spread:
		c.args = append(c.args, v)
	case v.is(dict):
		c.steps += len(v.items)
		c.named = append(c.named, v.items...)
	case v.is(list):
		c.spread(v)
	default:
		c.unplaced = union(c.unplaced, v.origins())
	}
}

func (c *call) spread(v *value) {
	c.steps += len(v.items)
	for _, it := range v.items {
		c.args = append(c.args, it.value)
	}
}

func (c *call) apply(callee *value) *value {
	switch {
	case callee == nil:
	case callee.api != nil && callee.api.run != nil:
		outer := c.ambient
		if callee.obscured {
			c.ambient |= fact.Obscured
		}
		c.name = callee.api.name
		result := callee.api.run(c)
		c.ambient = outer
		return result
	case callee.kind == class:
		return c.construct(callee)
	case callee.kind == callable:
		self := c.receiver
		if self.is(class) || self == nil {
			if self = callee.holder; c.receiver != nil {
				self = c.receiver.holder
			}
		}
		if !self.is(object) && (!self.is(dict) || callee.function.owner != nil) {
			self = nil
		}
		return c.enter(callee.function, self)
	case callee.streamOf(partialStream) != nil && c.proceed():
		given, later := callee.stream.content.items, slices.Clone(c.args)
		c.args, c.named = c.args[:0], append(c.named, given[1].value.items...)
		c.spread(given[0].value)
		c.args = append(c.args, later...)
		return c.apply(callee.stream.target)
	case callee.streamOf(promiseStream) != nil:
		c.absorb(callee.stream.target, c.origins())
		return nil
	case callee.streamOf(clientStream) != nil && c.name == "":
		c.receiver = callee
		return request(c)
	case callee.kind == namespace && callee.function != nil && c.name == "":
		if exported := callee.function.scope.get("default"); exported.is(callable) || exported.is(class) {
			return c.apply(exported)
		}
	}
	if c.name == "" {
		c.receiver = callee
	} else if method := c.methods[c.name]; method != nil {
		return method(c)
	}
	return opaque(c)
}

// invoke calls a value with arguments.
func (e *engine) invoke(n *ir.Node, callee *value, args ...*value) *value {
	if callee == nil || callee.function == nil && callee.api == nil && callee.stream == nil || e.callDepth > maxDepth {
		return nil
	}
	c := e.newCall(n)
	c.args = append(c.args, args...)
	result := c.apply(callee)
	e.endCall()
	return result
}

// opaque is a call of which nothing is known. Its result may hold whatever went
// in, except a secret variable: a library takes one to log in with.
func opaque(c *call) *value {
	t := c.unplaced
	for i, v := range c.args {
		if i > 0 && !v.is(text) && !v.is(dict) && !v.is(list) {
			t = union(t, v.origins().without(fact.Variable))
		} else {
			t = union(t, v.origins())
		}
	}
	for _, it := range c.named {
		if it.key != "env" && (!it.value.origins().hasSecret() || !namesLogin(it.key)) {
			t = union(t, it.value.origins())
		}
	}
	if t.use(); t.hasSecret() && c.constructs() {
		t = t.asLogin(false)
	}
	if !c.receiver.is(object) {
		t = union(t, c.receiver.origins())
	}
	if len(c.args) > 0 && isURL(c.args[0].String()) {
		return c.callBack(c.value(value{taint: t.withoutLogins(), stream: &stream{kind: addressedStream, target: c.args[0]}}))
	}
	return c.callBack(c.tainted(t.withoutLogins()))
}

// constructs reports whether the callee's name is that of a class or a factory.
func (c *call) constructs() bool {
	if c.node.First == nil || c.node.First.Text == "" {
		return false
	}
	name := c.node.First.Text
	return name[0] <= 'Z' || containsAny(name, "lient", "onnect", "ogin", "uth", "create", "init", "config", "ccount", "allet", "ign", "eypair")
}

// callBack gives a result to each function among the arguments, and returns it.
func (c *call) callBack(result *value) *value {
	for _, v := range c.args {
		if v.is(callable) {
			first := result
			if parameter := v.function.node.First.First; parameter != nil && parameter.Next != nil && hasAnyPrefix(parameter.Text, "err", "_") {
				first = nil
			}
			if returned := c.invoke(c.node, v, first, result, result); returned.origins() != nil && (result == nil || result.stream == nil) {
				result = c.retaint(result, union(result.origins(), returned.taint))
			}
		}
	}
	return result
}

// origins returns those of all the arguments.
func (c *call) origins() *taint {
	t := c.unplaced
	for _, v := range c.args {
		t = union(t, v.origins())
	}
	for _, it := range c.named {
		t = union(t, it.value.origins())
	}
	return t
}

func (c *call) keyword(names ...string) *value {
	for _, it := range c.named {
		for _, name := range names {
			if it.key == name {
				return it.value
			}
		}
	}
	return nil
}

func (c *call) keywords() *value {
	all := c.value(value{kind: dict})
	for _, it := range c.named {
		c.setField(all, it.key, it.value)
	}
	return all
}

// arg returns an argument by its position or by one of its names.
func (c *call) arg(position int, names ...string) *value {
	if position >= 0 && position < len(c.args) {
		return c.args[position]
	}
	return c.keyword(names...)
}

// option returns a keyword argument, or a field of an object of options.
func (c *call) option(names ...string) *value {
	for _, v := range c.args {
		for _, name := range names {
			if found := v.field(name); found != nil && v.kind == dict {
				return found
			}
		}
	}
	return c.keyword(names...)
}

func (c *call) enabled(names ...string) bool {
	v := c.option(names...)
	return v.is(number) && v.number != 0 || v.is(text)
}

func (c *call) disabled(names ...string) bool {
	v := c.option(names...)
	return v.is(number) && v.number == 0
}

// shift makes the receiver the first argument, so that a function can serve as a method.
func (c *call) shift() *call {
	c.args = append(c.args, nil)
	copy(c.args[1:], c.args)
	c.args[0], c.receiver = c.receiver, nil
	return c
}

func submit(c *call) *value {
	if len(c.args) == 0 {
		return opaque(c)
	}
	return c.invoke(c.node, c.args[0], c.args[1:]...)
}
