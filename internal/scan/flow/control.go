package flow

import (
	"strings"

	"assay/internal/effect"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// condition is a test that must have passed for the code to get where it is.
type condition struct {
	code   string
	traits fact.Trait
	judged bool
}

// conditionTraits tells what the nearest conditions say about an action.
func (e *engine) conditionTraits() (traits fact.Trait) {
	const nearest = 12
	for i := max(0, len(e.conditions)-nearest); i < len(e.conditions); i++ {
		c := &e.conditions[i]
		if !c.judged {
			c.traits, c.judged = judgeCondition(strings.ToLower(c.code[:min(len(c.code), 400)])), true
		}
		traits |= c.traits
	}
	return traits
}

func judgeCondition(code string) (traits fact.Trait) {
	if containsAny(code, ".day ", ".month ", ".hour ", ".year ", ".weekday(", "getdate(", "getmonth(", "getday(", "gethours(", "random(", "randint(",
		"$random", "date +", "gethostname", "(hostname", "hostname(", "getuser(", "whoami", "> datetime(", ">= datetime(", "> date(", ">= date(",
		`new date("`, "new date('", "run_count", "runcount") {
		traits |= fact.Triggered
	}
	if containsAny(code, "confirm", "input(", `"y"`, "'y'", `"yes"`, "'yes'", "[yy]", "$reply", "--force", "--yes", "$force", "args.force", "args.yes", "args.apply", "args.execute") {
		traits |= fact.Confirmed
	}
	return traits
}

// maybe runs code that may not run, after which each variable that it set may
// also have its earlier value.
// It reports whether one of them gained a secret.
func (e *engine) maybe(run func()) (gained bool) {
	first := len(e.changes)
	e.branches++
	run()
	e.branches--
	for _, c := range e.changes[first:] {
		slot := &c.scope.slots[c.slot]
		gained = gained || slot.value.origins().hasSecret() && !c.was.origins().hasSecret()
		if slot.value = e.join(c.was, slot.value); slot.value == nil {
			slot.value = e.value(value{})
		}
	}
	e.steps += len(e.changes) - first
	if e.branches == 0 {
		e.changes = e.changes[:first]
	}
	return gained
}

func (e *engine) ifStatement(n *ir.Node) *value {
	var result *value
	for test := n.First; test != nil; test = test.Next.Next {
		outer := len(e.conditions)
		branch := test.Next
		if branch == nil {
			e.maybe(func() { result = e.join(e.eval(test), result) })
			break
		}
		e.evalCondition(test)
		if e.scanning != nil && isNegated(test) == leaves(branch) && e.mentionsSecrets(test, 8) {
			e.scanning.markFiltered()
		}
		inner := len(e.conditions)
		e.maybe(func() { result = e.join(e.eval(branch), result) })
		// What follows a branch that leaves depends on the condition too.
		if e.conditions = e.conditions[:inner]; !leaves(branch) {
			e.conditions = e.conditions[:outer]
		}
	}
	return result
}

func (e *engine) evalCondition(test *ir.Node) {
	const maxPredicate = 400
	e.lastCalled = nil
	e.eval(test).origins().use()
	e.conditions = append(e.conditions, condition{code: e.source.at(test).String()})
	if f := e.lastCalled; f != nil && f.node.End-f.node.Start < maxPredicate {
		e.conditions = append(e.conditions, condition{code: f.source.at(f.node).String()})
	}
}

func isNegated(test *ir.Node) bool {
	return test.Op == ir.Test && (test.Text == "not" || test.Text == "!")
}

// leaves reports whether a branch ends by returning, raising or exiting.
func leaves(branch *ir.Node) bool {
	for branch.Op == ir.Block && branch.First != nil {
		for branch = branch.First; branch.Next != nil; {
			branch = branch.Next
		}
	}
	if (branch.Op == ir.Call || branch.Op == ir.Command) && branch.First != nil {
		return branch.First.Text == "exit" || branch.First.Text == "return"
	}
	return branch.Op == ir.Return || branch.Op == ir.Leave
}

// mentionsSecrets reports whether code has, or names, words that pick out secrets.
func (e *engine) mentionsSecrets(n *ir.Node, depth int) bool {
	e.steps++
	switch n.Op {
	case ir.String:
		return suggestsSecrets(n.Text)
	case ir.Name:
		if owner, slot := e.scope.resolve(n.Text); owner != nil && holdsSecretWords(owner.slots[slot].value) {
			return true
		}
	}
	for child := n.First; child != nil && depth > 0; child = child.Next {
		if e.mentionsSecrets(child, depth-1) {
			return true
		}
	}
	return false
}

func holdsSecretWords(v *value) bool {
	if v.is(list) {
		for _, it := range v.items[:min(len(v.items), 32)] {
			if suggestsSecrets(it.value.String()) {
				return true
			}
		}
	}
	return v.is(text) && suggestsSecrets(v.text)
}

// repeat runs the body of a loop whose count is not known.
func (e *engine) repeat(body func()) {
	conditions := len(e.conditions)
	// A secret kept from one turn may be used in the next.
	if e.maybe(body) && !e.repeating {
		e.repeating = true
		e.maybe(body)
		e.repeating = false
	}
	e.conditions = e.conditions[:conditions]
}

func (e *engine) forStatement(n *ir.Node) {
	target, body := n.First, n.First.Next.Next
	collection := e.eval(target.Next)
	whole := e.each(n, collection, e.source.at(n).String(), func(element *value, _ int) {
		e.assign(target, element, n.Local)
		e.eval(body)
	})
	if !whole && e.yields != nil {
		e.yields.open = true
	}
}

// decodes reports whether a loop's code looks like it builds text from numbers,
// which makes it worth running on each element.
func decodes(code string) bool {
	return len(code) < 400 && containsAny(code, "chr(", "harCode", "odePoint", "^", "ord(")
}

// each visits a collection, and reports whether it visited every element. If
// not, it visited the ones that matter and one that stands for the rest.
func (e *engine) each(n *ir.Node, collection *value, code string, visit func(element *value, index int)) (whole bool) {
	const shortList, shortCode, maxNotable = 6, 120, 48
	outer, conditions := e.scanning, len(e.conditions)
	defer func() { e.scanning, e.conditions = outer, e.conditions[:conditions] }()
	collection.origins().use()
	if t := collection.origins(); t.has(fact.Environment) || t.has(fact.Listing) {
		e.scanning = t
		e.noteEnvironmentUse(t)
	}
	if collection.is(dict) && !collection.environment {
		collection = e.keys(collection)
	}
	size := e.length(collection)
	if size != nil && size.number > 0 && size.number <= maxItems && e.relaxed() &&
		(collection.kind == list && size.number <= shortList && len(code) < shortCode || decodes(code)) {
		for i := 0; i < size.number && e.steps < e.budget; i++ {
			if collection.kind == count {
				visit(e.integer(i), i)
			} else {
				visit(e.index(n, collection, e.integer(i)), i)
			}
		}
		return true
	}
	if !collection.is(list) {
		e.repeat(func() { visit(e.tainted(collection.origins()), -1) })
		return false
	}
	var rest *value
	visited, others := 0, len(collection.items) == 0
	e.steps += len(collection.items)
	for _, it := range collection.items {
		if visited < maxNotable && e.relaxed() && e.isNotable(it.value, 1) {
			visited++
			e.maybe(func() { visit(e.within(collection, it.value), -1) })
		} else {
			rest, others = e.join(rest, it.value), true
		}
	}
	if others {
		if visited == 0 {
			rest = e.retaint(rest, union(rest.origins(), collection.taint))
		}
		e.repeat(func() { visit(rest, -1) })
	}
	return false
}

// isNotable reports whether text could decide what a sink does: it names a
// host, a sensitive place, a secret or a command.
func (e *engine) isNotable(v *value, depth int) bool {
	if v == nil {
		return false
	}
	if v.kind != text {
		for _, it := range v.items[:min(len(v.items), 8)] {
			if depth > 0 && (e.isNotable(it.value, depth-1) || v.kind == list && e.commands[it.value.String()] != nil) {
				return true
			}
		}
		return false
	}
	s := v.text
	if len(s) < 2 {
		return s == "/" || s == "~"
	}
	if first, _, found := strings.Cut(s, " "); found {
		return v.obscured || e.commands[first] != nil
	}
	return v.obscured || s[0] == '~' || s[0] == '/' || s[0] == '.' || isURL(s) || s[0] <= 'Z' && s[1] <= 'Z' && effect.IsSecretName(s) || strings.Contains(s, "/.") || strings.HasPrefix(s, "id_")
}

func (e *engine) gather(n *ir.Node) *value {
	outer := e.yields
	result := e.list()
	e.yields = result
	e.eval(n.First)
	e.yields = outer
	return result
}

func (e *engine) try(n *ir.Node) {
	outer := e.ambient
	for handler := n.First.Next; handler != nil; handler = handler.Next {
		if only := handler.First; only == nil || only.Next == nil && only.Op == ir.Leave && only.Text == "continue" {
			e.ambient |= fact.Silenced
		}
	}
	e.eval(n.First)
	e.ambient = outer
	for handler := n.First.Next; handler != nil; handler = handler.Next {
		e.maybe(func() { e.eval(handler) })
	}
}
