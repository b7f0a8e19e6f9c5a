package flow

import (
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// function is a function or a class of the bundle, with the scope it closes over.
type function struct {
	node   *ir.Node
	source *source
	scope  *scope
	// self is the object that "this" meant where an arrow function was made.
	self *value
	// owner is the class of a method; bases and instance belong to a class.
	owner    *value
	bases    []*function
	instance *value

	called, running bool
	// spent counts the steps that calls with exact arguments have taken.
	spent   int
	results map[uint64]outcome
	// refreshed counts the calls that were repeated because shared values had changed.
	refreshed int
}

type outcome struct {
	value *value
	epoch int
}

// precision is how finely calls of a function are told apart. It falls as they cost more.
type precision uint8

const (
	exact   precision = iota
	notable           // only text that could decide what a sink does
	coarse            // only secrets, kinds of origin, sensitive places, addresses and commands
)

func (e *engine) precisionFor(f *function) precision {
	const exactSteps, notableSteps, notableCalls = 150, 2000, 8
	switch {
	case e.relaxed() && (f.spent < exactSteps || f.spent < maxItems*16 && decodes(f.source.at(f.node).String())):
		return exact
	case f.spent < notableSteps || len(f.results) < notableCalls && e.relaxed():
		return notable
	}
	return coarse
}

// frame is the state of one call.
type frame struct {
	source           *source
	scope            *scope
	function         *function
	self             *value
	returned, yields *value
	// positional are a shell function's arguments.
	positional *value
	lastCalled *function
	branches   int
}

func (e *engine) defineFunction(n *ir.Node) *value {
	f := &function{node: n, source: e.source, scope: e.scope, self: e.self}
	e.functions = append(e.functions, f)
	return e.value(value{kind: callable, function: f})
}

// defineClass makes a class with one instance, which stands for all of them.
func (e *engine) defineClass(n *ir.Node) *value {
	const maxBases = 8
	definition := &function{node: n, source: e.source, scope: &scope{outer: e.scope}}
	for base := n.First.First; base != nil; base = base.Next {
		if v := e.eval(base); v.is(class) {
			definition.bases = append(append(definition.bases, v.function), v.function.bases...)
		}
	}
	definition.bases = definition.bases[:min(len(definition.bases), maxBases)]
	result := e.value(value{kind: class, function: definition})
	definition.instance = e.value(value{kind: object, function: definition})
	first, outer := len(e.functions), e.scope
	e.scope = definition.scope
	e.eval(n.First.Next)
	e.scope = outer
	for _, f := range e.functions[min(first, len(e.functions)):] {
		if f.scope == definition.scope {
			f.owner, f.scope, f.self = result, outer, definition.instance
		}
	}
	return result
}

// inherited returns a member of a class or of its bases.
func (f *function) inherited(name string) *value {
	if f.instance == nil {
		return nil
	}
	v := f.scope.get(name)
	for i := 0; v == nil && i < len(f.bases); i++ {
		v = f.bases[i].scope.get(name)
	}
	return v
}

// heading returns the code before a function's parameters, from the start of the line above.
func (f *function) heading() string {
	code := f.source.Slice(max(0, int(f.node.Start)-160), int(f.node.Start)).String()
	line := max(0, strings.LastIndexByte(code, '\n'))
	if f.source.language == extract.Python {
		line = strings.LastIndexByte(code[:line], '\n') + 1
	}
	return code[line:]
}

// base returns what "super" means.
func (e *engine) base() *value {
	if e.function == nil || e.function.owner == nil || len(e.function.owner.function.bases) == 0 {
		return nil
	}
	return e.value(value{kind: class, function: e.function.owner.function.bases[0], holder: e.self})
}

func (c *call) construct(of *value) *value {
	instance := of.function.instance
	if of.holder.is(object) && c.node.First != nil && c.node.First.Text == "super" {
		if c.source.language == extract.Python {
			return of
		}
		instance = of.holder
	}
	of.function.called = true
	for _, name := range [...]string{"__init__", "constructor"} {
		if initializer := of.function.inherited(name); initializer.is(callable) {
			c.enter(initializer.function, instance)
			return instance
		}
	}
	// A record: its fields come from its arguments.
	instance = c.value(value{kind: object, function: of.function, open: true})
	for _, it := range c.named {
		c.setField(instance, it.key, it.value)
	}
	for _, v := range c.args {
		c.absorb(instance, v.origins())
	}
	return instance
}

// fingerprint is equal for values that a function would treat alike.
func (e *engine) fingerprint(v *value, p precision, depth int) uint64 {
	if v == nil {
		return 0
	}
	h := v.taint.signature()
	if p == coarse && v.taint != nil {
		h = v.taint.secrets() + uint64(v.taint.sources&^(1<<fact.Input|1<<fact.File))
	}
	switch {
	case v.kind == object:
	case v.function != nil && v.function.node != nil:
		h = mix(h, uint64(v.function.node.Start))
	case v.api != nil:
		h = mix(h, v.api.id)
	case v.stream != nil:
		h = mix(h, hashText(v.stream.target.String()))
	case !e.tellsApart(v, p):
	case v.kind == text || v.kind == number:
		e.steps += len(v.text) / 64
		h = mix(h, hashText(v.text)+uint64(v.number))
	case depth > 0:
		for _, it := range v.items[:min(len(v.items), 16)] {
			h = mix(h, e.fingerprint(it.value, exact, depth-1))
		}
	}
	return h
}

func (e *engine) tellsApart(v *value, p precision) bool {
	if p == exact {
		return true
	}
	if !e.isNotable(v, 1) {
		return false
	}
	// Of what is notable, only an ordinary path is left out.
	return p == notable || !v.is(text) || v.obscured || !hasAnyPrefix(v.text, "/", ".") || len(v.text) == 1 || e.isSensitive(v.text)
}

// enter runs a function on the call's arguments, unless it has already run on
// ones like them.
func (c *call) enter(f *function, self *value) *value {
	const maxCallDepth, maxRefreshed = 400, 3
	e := c.engine
	e.lastCalled = f
	if f.running || e.callDepth > maxCallDepth {
		if !f.running {
			e.unread(e.source, "its calls are nested too deeply to follow")
		}
		return e.tainted(c.origins())
	}
	p := e.precisionFor(f)
	key := mix(uint64(e.secretEpoch)<<16|uint64(e.ambient), e.stdin.origins().signature())
	for _, v := range c.args {
		key = mix(key, e.fingerprint(v, p, 2)+1)
	}
	for _, it := range c.named {
		key = mix(key, e.fingerprint(it.value, p, 2)+hashText(it.key))
	}
	if e.stdout != nil {
		key++
	}
	if earlier, done := f.results[key]; done {
		if earlier.epoch == e.epoch || f.refreshed >= maxRefreshed {
			return earlier.value
		}
		f.refreshed++
	}
	if p != exact && f.called {
		c.blur(p)
	}
	epoch := e.epoch
	outer, steps, conditions, changes := e.frame, e.steps, len(e.conditions), len(e.changes)
	e.frame = frame{source: f.source, scope: &scope{outer: f.scope}, function: f, self: f.self}
	if self != nil {
		e.self = self
	}
	f.called, f.running = true, true
	given := c.origins().signature()
	c.bind(f)
	result := e.body(f)
	f.running, f.spent = false, f.spent+e.steps-steps
	e.frame, e.conditions, e.changes = outer, e.conditions[:conditions], e.changes[:changes]
	if after := c.origins(); after.hasSecret() && after.signature() != given {
		return result // it put a secret in an argument, which it must do for the next caller too
	}
	if f.results == nil {
		f.results = map[uint64]outcome{}
	}
	f.results[key] = outcome{result, epoch}
	return result
}

// blur forgets the arguments' ordinary text, since the result will serve other calls too.
func (c *call) blur(p precision) {
	for i, v := range c.args {
		if (v.is(text) || v.is(number)) && !c.tellsApart(v, p) {
			c.args[i] = c.tainted(v.taint)
		}
	}
}

func (e *engine) body(f *function) *value {
	if f.source.language == extract.Shell {
		if e.stdout == nil {
			e.eval(f.node.First.Next)
			return nil
		}
		return e.capture(f.node.First.Next)
	}
	e.eval(f.node.First.Next)
	return e.join(e.returned, e.yields)
}

func (c *call) bind(f *function) {
	if f.source.language == extract.Shell {
		c.positional = c.list(c.args...)
		return
	}
	parameter, rest := f.node.First.First, c.args
	if f.owner != nil && f.source.language == extract.Python && parameter != nil {
		if !strings.Contains(f.heading(), "@staticmethod") {
			c.assign(parameter, c.self, true)
			parameter = parameter.Next
		}
	}
	for ; parameter != nil; parameter = parameter.Next {
		var v *value
		switch {
		case parameter.Op == ir.Spread && parameter.Text == "**":
			v = c.keywords()
		case parameter.Op == ir.Spread:
			v, rest = c.list(rest...), nil
		case len(rest) > 0:
			v, rest = rest[0], rest[1:]
		case parameter.Op == ir.Assign:
			v = c.keyword(parameter.First.Text)
		default:
			v = c.keyword(parameter.Text)
		}
		if v == nil && c.node == f.node && parameter.Op == ir.Name && namesWalletSecret(parameter.Text) {
			v = c.tainted(c.origin(parameter, fact.Variable, parameter.Text))
		} else if v == nil {
			v = c.tainted(c.unplaced)
		}
		c.assign(parameter, v, true)
	}
}

// runUncalled runs the functions that nothing was seen to call: anything might.
// Later ones go first, because they tend to call the earlier ones.
func (e *engine) runUncalled() {
	e.speculating = true
	seen := map[*ir.Node]bool{}
	for len(e.functions) > 0 {
		pending := e.functions
		e.functions = nil
		for _, f := range pending {
			if f.called {
				seen[f.node] = true
			}
		}
		epoch := e.epoch
		var guessed []*function
		for _, f := range slices.Backward(pending) {
			if !f.called && !seen[f.node] {
				seen[f.node] = true
				guessed = append(guessed, f)
				e.speculate(f)
			}
		}
		// One of them may have stored what an earlier one uses.
		for _, f := range guessed {
			if e.epoch != epoch && e.relaxed() && (f.owner != nil || f.scope.outer == nil) {
				e.speculate(f)
			}
		}
	}
	e.speculating = false
}

func (e *engine) speculate(f *function) {
	e.frame = frame{source: f.source, scope: f.scope}
	c := e.newCall(f.node)
	if f.owner != nil && !f.owner.function.called {
		c.construct(f.owner)
	}
	c.enter(f, nil).origins().use()
	e.endCall()
}
