package javascript

import "assay/internal/scan/flow/ir"

// The levels of binary operator, loosest first.
const (
	logical = iota + 1
	bitOr
	bitXor
	bitAnd
	comparison
	shift
	sum
	product
)

func level(op string) int {
	switch op {
	case "||", "&&", "??":
		return logical
	case "|":
		return bitOr
	case "^":
		return bitXor
	case "&":
		return bitAnd
	case "==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof":
		return comparison
	case "<<", ">>", ">>>":
		return shift
	case "+", "-":
		return sum
	case "*", "/", "%", "**":
		return product
	}
	return 0
}

func (p *parser) nothing() *ir.Node { return p.Leaf(ir.Nothing, "", p.start, p.start) }

func (p *parser) sequence() *ir.Node {
	first := p.expression()
	if p.text != "," {
		return first
	}
	var all ir.Children
	for all.Add(first); p.accept(","); {
		all.Add(p.expression())
	}
	return p.Parent(ir.Block, int(first.Start), p.previousTo, all)
}

func (p *parser) expression() *ir.Node {
	if !p.Enter() {
		p.next()
		return p.nothing()
	}
	defer p.Exit()
	n := p.binary(logical)
	var parts ir.Children
	for p.text == "?" && !p.marksOptional() {
		p.next()
		parts.Add(n)
		parts.Add(p.expression())
		p.expect(":")
		n = p.binary(logical)
	}
	if n = p.assignment(n); parts.First == nil {
		return n
	}
	parts.Add(n)
	return p.Parent(ir.If, int(parts.First.Start), p.previousTo, parts)
}

func (p *parser) assignment(target *ir.Node) *ir.Node {
	op := p.text
	if p.kind != operator || op[len(op)-1] != '=' {
		return target
	}
	if p.next(); op == "=" {
		return p.Join(ir.Assign, "", target, p.expression())
	}
	value := p.Join(ir.Binary, op[:len(op)-1], p.Copy(target), p.expression())
	if level(value.Text) == logical {
		value.Op = ir.Either
	}
	return p.Join(ir.Assign, "", target, value)
}

// marksOptional tells the "?" of an optional parameter from a conditional's.
func (p *parser) marksOptional() bool {
	ahead := p.peek().text
	return ahead == ":" || ahead == "," || ahead == ")"
}

func (p *parser) binary(loosest int) *ir.Node {
	left := p.unary()
	for {
		if (p.text == "as" || p.text == "satisfies") && !p.onNewLine {
			p.next()
			p.skipType(len(p.source))
			continue
		}
		p.widen()
		op := p.text
		found := level(op)
		if found < loosest {
			return left
		}
		var operands ir.Children
		for operands.Add(left); p.accept(op); {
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
	case "!", "-", "+", "~", "++", "--", "...", "typeof", "void", "delete", "await", "yield", "new", "@":
	default:
		return p.postfix(p.atom())
	}
	p.next()
	if !p.Enter() {
		return p.nothing()
	}
	defer p.Exit()
	switch op {
	case "!", "typeof", "void", "delete":
		return p.Join(ir.Test, op, p.unary())
	case "-":
		return p.Join(ir.Binary, op, p.Leaf(ir.Number, "0", start, start), p.unary())
	case "++", "--":
		return p.Join(ir.Assign, op, p.unary(), p.nothing())
	case "...":
		return p.Join(ir.Spread, "", p.expression())
	case "yield":
		if p.accept("*"); p.atCloser() || p.text == ";" {
			return p.nothing()
		}
		return p.Join(ir.Yield, "", p.expression())
	case "new":
		n := p.unary()
		if n.Op != ir.Call {
			n = p.Join(ir.Call, "", n)
		}
		return n
	}
	return p.unary()
}

func (p *parser) postfix(n *ir.Node) *ir.Node {
	for {
		switch p.text {
		case ".", "?.":
			if p.next(); p.kind != name {
				continue
			}
			n = p.Join(ir.Member, p.text, n)
			p.next()
		case "(":
			p.next()
			n.Next = p.list(")").First
			n = p.Parent(ir.Call, int(n.Start), p.previousTo, ir.Children{First: n})
		case "[":
			p.next()
			n = p.Join(ir.Index, "", n, p.sequence())
			p.expect("]")
		case "++", "--", "!":
			if p.onNewLine {
				return n
			}
			if op := p.text; op != "!" {
				n = p.Join(ir.Assign, op, n, p.nothing())
			}
			p.next()
		case "<":
			if !p.skipTypeArguments("(`") {
				return n
			}
		default:
			if p.kind != quote || p.source[p.start] != '`' || p.onNewLine {
				return n
			}
			n = p.Join(ir.Call, "", n, p.quoted())
		}
		n.End = int32(max(int(n.Start), p.previousTo))
	}
}

// list parses arguments, elements or parameters, and the closing bracket.
func (p *parser) list(closer string) ir.Children {
	var items ir.Children
	for !p.atCloser() && p.text != ";" {
		start := p.start
		if p.accept(",") {
			items.Add(p.nothing())
			continue
		}
		p.skipModifiers()
		item := p.expression()
		if p.skipAnnotation(); p.accept("=") {
			item = p.Join(ir.Assign, "", item, p.expression())
		}
		items.Add(item)
		if !p.atCloser() && !p.accept(",") {
			if p.Errors++; p.start == start {
				p.skipToken()
			}
		}
	}
	p.expect(closer)
	return items
}

func (p *parser) atom() *ir.Node {
	if !p.Enter() {
		p.next()
		return p.nothing()
	}
	defer p.Exit()
	start, text := p.start, p.text
	switch p.kind {
	case name:
		return p.word()
	case number:
		p.next()
		return p.Leaf(ir.Number, text, start, p.previousTo)
	case quote:
		return p.quoted()
	}
	switch text {
	case "(":
		p.next()
		items := p.list(")")
		if p.skipArrowType(); p.text == "=>" {
			return p.arrow(p.Parent(ir.List, start, p.previousTo, items))
		}
		if items.First != nil && items.First.Next == nil {
			return items.First
		}
		return p.Parent(ir.Block, start, p.previousTo, items)
	case "[":
		p.next()
		items := p.list("]")
		return p.Parent(ir.List, start, p.previousTo, items)
	case "{":
		return p.members(ir.Dict)
	case "/":
		return p.pattern()
	case "<":
		if p.noMarkup && p.skipTypeArguments("") || p.isGenericArrow() {
			return p.unary()
		}
		if !p.noMarkup {
			return p.markup()
		}
	}
	p.Errors++
	return p.nothing()
}

// isGenericArrow steps over the "<T>" of "<T>(x) => ...", which markup seldom looks like.
func (p *parser) isGenericArrow() bool {
	return len(p.peek().text) == 1 && p.source[p.offset] < 'a' && p.skipTypeArguments("(")
}

func (p *parser) word() *ir.Node {
	start, text := p.start, p.text
	p.next()
	switch text {
	case "null", "undefined":
		return p.Leaf(ir.Nothing, "", start, p.previousTo)
	case "true":
		return p.Leaf(ir.Number, "1", start, p.previousTo)
	case "false":
		return p.Leaf(ir.Number, "0", start, p.previousTo)
	case "async":
		if !p.onNewLine && (p.kind == name || p.text == "(" || p.text == "<") {
			return p.atom()
		}
	case "function":
		p.accept("*")
		return p.function(p.optionalName())
	case "class":
		return p.class(start)
	}
	n := p.Leaf(ir.Name, text, start, p.previousTo)
	if p.text == "=>" {
		return p.arrow(p.Join(ir.List, "", n))
	}
	return n
}
