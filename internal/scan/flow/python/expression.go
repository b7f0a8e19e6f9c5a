package python

import "assay/internal/scan/flow/ir"

// The levels of binary operator, loosest first.
const (
	logical = iota + 1
	comparison
	bitOr
	bitXor
	bitAnd
	shift
	sum
	product
)

func level(op string) int {
	switch op {
	case "or", "and":
		return logical
	case "==", "!=", "<", ">", "<=", ">=", "in", "is", "not":
		return comparison
	case "|":
		return bitOr
	case "^":
		return bitXor
	case "&":
		return bitAnd
	case "<<", ">>":
		return shift
	case "+", "-":
		return sum
	case "*", "/", "//", "%", "@", "**":
		return product
	}
	return 0
}

// expressions parses an expression, or a tuple without brackets.
func (p *parser) expressions() *ir.Node { return p.elements(p.expression) }

func (p *parser) targets() *ir.Node {
	return p.elements(func() *ir.Node { return p.binary(bitOr) })
}

func (p *parser) elements(element func() *ir.Node) *ir.Node {
	first := element()
	if p.text != "," {
		return first
	}
	var list ir.Children
	list.Add(first)
	for p.accept(",") && !p.endsExpression() {
		list.Add(element())
	}
	return p.Parent(ir.List, int(first.Start), p.previousTo, list)
}

func (p *parser) endsExpression() bool {
	switch p.text {
	case ")", "]", "}", "=", ":", ";", ",", "in":
		return true
	}
	return p.atLineEnd()
}

func (p *parser) nothing() *ir.Node { return p.Leaf(ir.Nothing, "", p.start, p.start) }

func (p *parser) expression() *ir.Node {
	if !p.Enter() {
		p.next()
		return p.nothing()
	}
	n := p.binary(logical)
	if p.accept("if") {
		condition := p.binary(logical)
		p.expect("else")
		n = p.Join(ir.If, "", condition, n, p.expression())
	} else if p.accept(":=") {
		n = p.Join(ir.Assign, "", n, p.expression())
	}
	p.Exit()
	return p.alias(n)
}

// disjunctionOrAlias parses a subject or a pattern, which a guard's "if" may follow.
func (p *parser) disjunctionOrAlias() *ir.Node {
	n := p.binary(logical)
	if p.accept(":=") {
		return p.Join(ir.Assign, "", n, p.expression())
	}
	return p.alias(n)
}

func (p *parser) alias(n *ir.Node) *ir.Node {
	if p.accept("as") {
		return p.Join(ir.Assign, "", p.unary(), n)
	}
	return n
}

func (p *parser) binary(loosest int) *ir.Node {
	left := p.unary()
	for {
		op := p.text
		found := level(op)
		if found < loosest {
			return left
		}
		var operands ir.Children
		operands.Add(left)
		for p.accept(op) {
			if op == "not" {
				p.expect("in")
			}
			operands.Add(p.binary(found + 1))
		}
		left = p.Parent(ir.Binary, int(left.Start), p.previousTo, operands)
		left.Text = op
		switch found {
		case logical:
			left.Op = ir.Either
		case comparison:
			left.Op = ir.Test
		}
	}
}

func (p *parser) unary() *ir.Node {
	start, op := p.start, p.text
	switch op {
	case "not", "-", "+", "~", "await", "*", "**", "lambda", "yield":
	default:
		return p.postfix(p.atom())
	}
	p.next()
	if !p.Enter() {
		return p.nothing()
	}
	defer p.Exit()
	switch op {
	case "not":
		return p.Join(ir.Test, op, p.binary(comparison))
	case "-":
		return p.Join(ir.Binary, op, p.Leaf(ir.Number, "0", start, start), p.unary())
	case "*", "**":
		return p.Join(ir.Spread, op, p.binary(bitOr))
	case "lambda":
		return p.Join(ir.Function, "", p.parameters(":"), p.Join(ir.Return, "", p.expression()))
	case "yield":
		if p.accept("from"); p.endsExpression() {
			return p.nothing()
		}
		return p.Join(ir.Yield, "", p.expressions())
	}
	return p.unary()
}

func (p *parser) atom() *ir.Node {
	start, text := p.start, p.text
	switch p.kind {
	case name:
		p.next()
		switch text {
		case "None":
			return p.Leaf(ir.Nothing, "", start, p.previousTo)
		case "True":
			return p.Leaf(ir.Number, "1", start, p.previousTo)
		case "False":
			return p.Leaf(ir.Number, "0", start, p.previousTo)
		}
		return p.Leaf(ir.Name, text, start, p.previousTo)
	case number:
		p.next()
		return p.Leaf(ir.Number, text, start, p.previousTo)
	case quote:
		return p.strings()
	}
	switch text {
	case "(":
		p.next()
		items := p.arguments(")")
		if only := items.First; only != nil && only.Next == nil && !p.endedWithComma() {
			return only
		}
		return p.Parent(ir.List, start, p.previousTo, items)
	case "[", "{":
		p.next()
		op, closer := ir.List, "]"
		if text == "{" {
			closer = "}"
		}
		items := p.arguments(closer)
		first := items.First
		if first != nil && first.Op == ir.Gather && first.Next == nil {
			return first
		}
		if text == "{" && (first == nil || first.Op == ir.Pair || first.Op == ir.Spread && first.Text == "**") {
			op = ir.Dict
		}
		return p.Parent(op, start, p.previousTo, items)
	case "...":
		p.next()
	default:
		p.Errors++
	}
	return p.nothing()
}

// endedWithComma tells "(a,)" from "(a)", just after the bracket has closed.
func (p *parser) endedWithComma() bool {
	i := p.previousTo - 2
	for i > 0 && p.source[i] <= ' ' {
		i--
	}
	return i >= 0 && p.source[i] == ','
}

func (p *parser) postfix(n *ir.Node) *ir.Node {
	for p.kind == operator {
		switch p.text {
		case ".":
			p.next()
			n = p.Join(ir.Member, p.text, n)
			p.skipName()
		case "(":
			p.next()
			n.Next = p.arguments(")").First
			n = p.Parent(ir.Call, int(n.Start), p.previousTo, ir.Children{First: n})
		case "[":
			p.next()
			n = p.subscript(n)
		default:
			return n
		}
		n.End = int32(p.previousTo)
	}
	return n
}

func (p *parser) subscript(object *ir.Node) *ir.Node {
	var parts ir.Children
	parts.Add(object)
	op, filled := ir.Index, false
	for !p.atLineEnd() && p.text != "]" && p.text != ")" && p.text != "}" {
		switch start := p.start; {
		case p.accept(":"):
			if !filled {
				parts.Add(p.nothing())
			}
			op, filled = ir.Slice, false
		case p.accept(","):
		default:
			parts.Add(p.expression())
			if filled = true; p.start == start {
				p.next()
			}
		}
	}
	p.expect("]")
	parts.Add(p.nothing())
	return p.Parent(op, int(object.Start), p.previousTo, parts)
}

// arguments parses what stands between any brackets, and the closing one.
func (p *parser) arguments(closer string) ir.Children {
	var items ir.Children
	for !p.atLineEnd() && p.text != closer {
		start := p.start
		item := p.expression()
		if item.Op == ir.Name && p.accept("=") {
			item = p.Join(ir.Keyword, item.Text, p.expression())
		} else if p.accept(":") {
			item = p.Join(ir.Pair, "", item, p.expression())
		}
		if p.text == "for" || p.text == "async" {
			item = p.Join(ir.Gather, "", p.comprehension(item))
		}
		items.Add(item)
		if p.text != closer && !p.accept(",") {
			if p.Errors++; p.start == start {
				p.next()
			}
		}
	}
	p.expect(closer)
	return items
}

func (p *parser) comprehension(element *ir.Node) *ir.Node {
	p.accept("async")
	if word := p.text; (word == "for" || word == "if") && p.Enter() {
		defer p.Exit()
		if p.next(); word == "if" {
			return p.Join(ir.If, "", p.binary(logical), p.comprehension(element))
		}
		target := p.targets()
		p.expect("in")
		return p.Join(ir.For, "", target, p.binary(logical), p.comprehension(element))
	}
	return p.Join(ir.Yield, "", element)
}
