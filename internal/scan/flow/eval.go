package flow

import (
	"strconv"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/flow/ir"
)

func (e *engine) eval(n *ir.Node) *value {
	if n == nil || !e.proceed() {
		return nil
	}
	e.depth++
	v := e.dispatch(n)
	e.depth--
	return v
}

// proceed takes a step, unless the budget is spent.
func (e *engine) proceed() bool {
	if e.steps++; e.steps > e.budget || e.depth >= maxDepth {
		e.unread(e.source, "its code is too intricate to follow to the end")
		return false
	}
	return true
}

func (e *engine) dispatch(n *ir.Node) *value {
	switch n.Op {
	case ir.Block:
		var last *value
		for child := n.First; child != nil; child = child.Next {
			last = e.eval(child)
		}
		return last
	case ir.String:
		return e.literal(n)
	case ir.Number:
		if len(n.Text) < 12 && !strings.Contains(n.Text, ".") {
			if parsed, err := strconv.ParseInt(n.Text, 0, 0); err == nil {
				return e.integer(int(parsed))
			}
		}
	case ir.Name:
		return e.name(n)
	case ir.Member:
		return e.member(n, e.eval(n.First), n.Text)
	case ir.Index:
		return e.index(n, e.eval(n.First), e.eval(n.First.Next))
	case ir.Slice:
		return e.slice(n)
	case ir.Call:
		return e.call(n)
	case ir.Keyword, ir.Spread:
		v := e.eval(n.First)
		if n.First.Op == ir.Import {
			e.importAll(v)
		}
		return v
	case ir.List:
		return e.listLiteral(n)
	case ir.Dict:
		return e.dictLiteral(n)
	case ir.Pair:
		return e.list(e.eval(n.First), e.eval(n.First.Next))
	case ir.Template:
		return e.template(n)
	case ir.Binary:
		return e.binary(n)
	case ir.Either:
		result := e.eval(n.First)
		for child := n.First.Next; child != nil; child = child.Next {
			if n.Text == "and" || n.Text == "&&" {
				result.origins().use()
				result = e.eval(child)
			} else {
				result = e.orDefault(result, e.eval(child))
			}
		}
		return result
	case ir.Test, ir.Leave:
		for child := n.First; child != nil; child = child.Next {
			e.eval(child).origins().use()
		}
	case ir.Assign:
		v := e.eval(n.First.Next)
		if e.function == nil && e.source.unit.Standing == extract.Fence {
			v.origins().use() // the rest of the example is left to its reader
		}
		e.assign(n.First, v, n.Local)
		return v
	case ir.If:
		return e.ifStatement(n)
	case ir.For:
		e.forStatement(n)
	case ir.Loop:
		e.repeat(func() {
			for child := n.First; child != nil; child = child.Next {
				e.eval(child)
			}
		})
	case ir.Gather:
		return e.gather(n)
	case ir.Yield:
		if v := e.eval(n.First); e.yields == nil {
			e.yields = e.sample(v)
		} else {
			e.push(e.yields, v)
		}
	case ir.Try:
		e.try(n)
	case ir.Function:
		return e.defineFunction(n)
	case ir.Class:
		return e.defineClass(n)
	case ir.Return:
		e.returned = e.join(e.returned, e.eval(n.First))
	case ir.Import:
		return e.importModule(n.Text)
	case ir.Outer:
		if e.scope.borrowed == nil {
			e.scope.borrowed = map[string]bool{}
		}
		e.scope.borrowed[n.Text] = true
	default:
		return e.shellNode(n)
	}
	return nil
}

func (e *engine) literal(n *ir.Node) *value {
	v := e.text(n.Text)
	if e.source.holes != nil && strings.Contains(n.Text, hole) {
		v.taint = e.source.holes
	}
	// Letters written as escapes take four bytes or more each.
	v.obscured = len(n.Text) >= 4 && int(n.End-n.Start) >= 4*len(n.Text) && strings.Count(e.source.at(n).String(), `\`) >= len(n.Text) &&
		isReadable(n.Text) && strings.ContainsFunc(n.Text, func(r rune) bool { return r > ' ' && r < 0x80 })
	if v.obscured {
		e.reveal(n, n.Text)
	}
	return v
}

func (e *engine) name(n *ir.Node) *value {
	if owner, slot := e.scope.resolve(n.Text); owner != nil {
		return e.resolved(n, owner.slots[slot].value)
	}
	switch n.Text {
	case "this":
		return e.self
	case "super":
		return e.base()
	case "__file__", "__filename":
		return e.ownPath()
	case "__dirname":
		return e.mapText(e.ownPath(), parentPath)
	}
	if known := e.library().members[n.Text]; known != nil {
		return e.resolved(n, &known.value)
	}
	if strings.Contains(n.Text, hole) {
		return e.tainted(e.source.holes)
	}
	return nil
}

func (e *engine) ownPath() *value { return e.text(effect.Skill + "/" + e.source.Text.File) }

func (e *engine) listLiteral(n *ir.Node) *value {
	size := 0
	for child := n.First; child != nil; child = child.Next {
		size++
	}
	result := e.value(value{kind: list, items: make([]item, 0, min(size, maxItems))})
	for child := n.First; child != nil; child = child.Next {
		switch v := e.eval(child); {
		case child.Op == ir.Spread:
			e.extend(result, v)
		case e.source.language == extract.Shell:
			for _, word := range e.appendWords(nil, child, v) {
				e.push(result, word)
			}
		default:
			e.push(result, v)
		}
	}
	return result
}

// extend adds to a container all that another holds.
func (e *engine) extend(container, from *value) {
	if container == nil || container.api != nil || container.kind == text {
		return
	}
	switch {
	case container.kind == list && from.is(list):
		e.steps += len(from.items)
		for _, it := range from.items {
			e.push(container, it.value)
		}
		container.open = container.open || from.open
	case container.kind == list:
		e.push(container, e.tainted(from.origins()))
		container.open = true
	case from != nil && from.kind != list:
		e.steps += len(from.items)
		for _, it := range from.items {
			e.setField(container, it.key, it.value)
		}
		container.environment = container.environment || from.environment
	}
	e.absorb(container, from.origins())
}

func (e *engine) dictLiteral(n *ir.Node) *value {
	result := e.value(value{kind: dict})
	if n.First != nil {
		result.items = make([]item, 0, 4)
	}
	for child := n.First; child != nil; child = child.Next {
		switch {
		case child.Op != ir.Pair:
			e.extend(result, e.eval(child))
		case child.First.Op == ir.String:
			e.setField(result, child.First.Text, e.eval(child.First.Next))
		default:
			key := e.eval(child.First)
			e.absorb(result, key.origins())
			e.setField(result, key.String(), e.eval(child.First.Next))
		}
	}
	return result
}

func (e *engine) template(n *ir.Node) *value {
	if n.First == nil {
		return e.text("")
	}
	result := e.eval(n.First)
	if !result.is(text) {
		result = e.retext(result, result.String())
	}
	for part := n.First.Next; part != nil; part = part.Next {
		v := e.eval(part)
		if v.is(list) && e.source.language == extract.Shell {
			v = e.joinText(v, e.text(" "))
		}
		result = e.concat(result, v)
	}
	return result
}
