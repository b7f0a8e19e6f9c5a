package javascript

import "assay/internal/scan/flow/ir"

func (p *parser) optionalName() string {
	text := p.text
	if p.kind != name || text == "extends" {
		return ""
	}
	p.next()
	return text
}

// function parses from the parameters on.
func (p *parser) function(title string) *ir.Node {
	start := p.start
	p.skipTypeArguments("(")
	p.expect("(")
	items := p.list(")")
	parameters := p.Parent(ir.List, start, p.previousTo, items)
	if p.skipAnnotation(); p.text != "{" {
		return p.nothing() // an overload's signature
	}
	return p.Join(ir.Function, title, parameters, p.block())
}

func (p *parser) arrow(parameters *ir.Node) *ir.Node {
	if p.next(); p.text == "{" {
		return p.Join(ir.Function, "", parameters, p.block())
	}
	return p.Join(ir.Function, "", parameters, p.Join(ir.Return, "", p.expression()))
}

func (p *parser) class(start int) *ir.Node {
	title := p.optionalName()
	p.skipTypeArguments("")
	var bases ir.Children
	if p.accept("extends") {
		bases.Add(p.postfix(p.atom()))
		p.skipTypeArguments("")
	}
	for p.accept("implements") || p.accept(",") {
		p.skipType(len(p.source))
	}
	return p.Join(ir.Class, title, p.Parent(ir.List, start, start, bases), p.members(ir.Block))
}

func (p *parser) skipModifiers() {
	for p.kind == name {
		switch p.text {
		case "public", "private", "protected", "readonly", "static", "override", "abstract", "declare", "get", "set":
			if ahead := p.peek(); ahead.kind == name && ahead.text != "as" && ahead.text != "in" && ahead.text != "instanceof" {
				p.next()
				continue
			}
		}
		return
	}
}

// members parses an object's pairs or, for a Block, a class's declarations.
func (p *parser) members(op ir.Op) *ir.Node {
	start := p.start
	var all ir.Children
	for p.expect("{"); !p.atCloser(); {
		before := p.start
		switch {
		case p.accept(",") || p.accept(";") || p.accept("*"):
		case p.text == "..." || p.text == "@":
			all.Add(p.unary())
		case op == ir.Block && p.text == "{":
			all.Add(p.block())
		default:
			if p.skipModifiers(); p.text == "async" && p.introduces() {
				p.next()
			}
			all.Add(p.member(op))
		}
		if p.start == before {
			p.skipToken()
		}
	}
	p.expect("}")
	return p.Parent(op, start, p.previousTo, all)
}

func (p *parser) member(op ir.Op) *ir.Node {
	key := p.Leaf(ir.String, p.text, p.start, p.offset)
	switch {
	case p.kind == name || p.kind == number:
		p.next()
	case p.kind == quote:
		key = p.quoted()
	case p.accept("["):
		key = p.expression()
		p.skipAnnotation()
		p.expect("]")
	default:
		p.Errors++
		return nil
	}
	if op == ir.Block {
		p.skipAnnotation()
	}
	var value *ir.Node
	switch {
	case p.text == "(" || p.text == "<":
		value = p.function(key.Text)
	case p.accept(":") || op == ir.Block && p.accept("="):
		value = p.expression()
	case p.accept("="):
		value = p.Join(ir.Assign, "", p.Leaf(ir.Name, key.Text, int(key.Start), int(key.End)), p.expression())
	case op == ir.Block:
		return nil
	default:
		value = p.Leaf(ir.Name, key.Text, int(key.Start), int(key.End))
	}
	if op == ir.Block {
		key.Op, key.First = ir.Name, nil
		return p.declare("", key, value)
	}
	return p.Join(ir.Pair, "", key, value)
}
