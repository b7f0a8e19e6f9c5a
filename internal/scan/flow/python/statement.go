// Package python lowers Python, and fragments of it, to the shared tree.
package python

import (
	"strings"

	"assay/internal/scan/flow/ir"
)

type parser struct{ lexer }

// Parse never fails: it skips what is not Python, and counts that in b.Errors.
func Parse(b *ir.Builder, source string) *ir.Node {
	b.Begin()
	p := parser{lexer{Builder: b, source: source}}
	p.next()
	return p.lines(-1)
}

// lines parses the lines that are indented further than outer.
func (p *parser) lines(outer int) *ir.Node {
	start := p.start
	var body ir.Children
	if p.Enter() {
		for p.kind == newline && p.indent > outer {
			indent := p.indent
			p.next()
			p.line(&body, indent)
		}
		p.Exit()
	}
	return p.Parent(ir.Block, start, p.previousTo, body)
}

// suite parses a colon and what it governs.
func (p *parser) suite(indent int) *ir.Node {
	p.expect(":")
	if p.atLineEnd() {
		return p.lines(indent)
	}
	start := p.start
	var body ir.Children
	p.simpleStatements(&body)
	return p.Parent(ir.Block, start, p.previousTo, body)
}

// clause consumes a keyword that carries on a compound statement.
func (p *parser) clause(indent int, word string) bool {
	rest := p.source[p.offset:]
	if p.kind != newline || p.indent != indent || !strings.HasPrefix(rest, word) || len(rest) > len(word) && ir.IsLetter(rest[len(word)]) {
		return false
	}
	p.next()
	p.next()
	return true
}

func (p *parser) line(body *ir.Children, indent int) {
	p.accept("async")
	start := p.start
	var parts ir.Children
	switch p.text {
	case "if", "elif":
		p.next()
		for more := true; more; more = p.clause(indent, "elif") {
			parts.Add(p.expressions())
			parts.Add(p.suite(indent))
		}
		if p.clause(indent, "else") {
			parts.Add(p.suite(indent))
		}
		body.Add(p.Parent(ir.If, start, p.previousTo, parts))
	case "else", "finally":
		p.next()
		body.Add(p.suite(indent))
	case "while":
		p.next()
		body.Add(p.Join(ir.Loop, "", p.expressions(), p.suite(indent)))
	case "for":
		p.next()
		target := p.targets()
		p.expect("in")
		body.Add(p.Join(ir.For, "", target, p.expressions(), p.suite(indent)))
	case "try":
		p.next()
		parts.Add(p.suite(indent))
		for p.clause(indent, "except") {
			if p.text != ":" {
				p.expressions()
			}
			parts.Add(p.suite(indent))
		}
		body.Add(p.Parent(ir.Try, start, p.previousTo, parts))
	case "with":
		p.next()
		body.Add(p.expressions())
		body.Add(p.suite(indent))
	case "def":
		body.Add(p.definition(indent))
	case "class":
		title := p.title()
		bases := p.Leaf(ir.List, "", p.start, p.start)
		if p.accept("(") {
			bases.First = p.arguments(")").First
		}
		body.Add(p.Join(ir.Assign, "", title, p.Join(ir.Class, title.Text, bases, p.suite(indent))))
	case "@":
		p.next()
		p.simpleStatements(body)
	case "match", "case":
		if !p.opensBlock() {
			p.simpleStatements(body)
			return
		}
		p.next()
		subject := p.elements(p.disjunctionOrAlias)
		if p.accept("if") {
			subject = p.Join(ir.Test, "", subject, p.expression())
		}
		body.Add(p.Join(ir.If, "", subject, p.suite(indent)))
	default:
		p.simpleStatements(body)
	}
}

// opensBlock tells the soft keywords "match" and "case" from names.
func (p *parser) opensBlock() bool {
	line := p.source[p.offset:ir.CommentEnd(p.source, p.offset)]
	rest := strings.TrimLeft(line, " ")
	if rest == "" || strings.IndexByte("=.,:)+|", rest[0]) >= 0 && !strings.HasPrefix(rest, "...") {
		return false
	}
	return len(rest) < len(line) || strings.HasSuffix(rest, ":")
}

// title parses "def" or "class", the name and any type parameters.
func (p *parser) title() *ir.Node {
	p.next()
	title := p.Leaf(ir.Name, p.text, p.start, p.offset)
	if p.kind == name {
		p.next()
	}
	if p.accept("[") {
		p.parameters("]")
	}
	return title
}

func (p *parser) definition(indent int) *ir.Node {
	title := p.title()
	p.expect("(")
	parameters := p.parameters(")")
	if p.accept("->") {
		p.expression()
	}
	return p.Join(ir.Assign, "", title, p.Join(ir.Function, title.Text, parameters, p.suite(indent)))
}

func (p *parser) parameters(closer string) *ir.Node {
	start := p.start
	var list ir.Children
	for !p.atLineEnd() && p.text != closer {
		stars := ""
		if p.text == "*" || p.text == "**" {
			stars = p.text
			p.next()
		}
		if p.kind != name {
			if p.text != closer && !p.atLineEnd() {
				p.next()
			}
			continue
		}
		parameter := p.Leaf(ir.Name, p.text, p.start, p.offset)
		p.next()
		if closer != ":" && p.accept(":") {
			p.expression()
		}
		if p.accept("=") {
			parameter = p.Join(ir.Assign, "", parameter, p.expression())
		} else if stars != "" {
			parameter = p.Join(ir.Spread, stars, parameter)
		}
		list.Add(parameter)
	}
	p.expect(closer)
	return p.Parent(ir.List, start, p.previousTo, list)
}

func (p *parser) simpleStatements(body *ir.Children) {
	for !p.atLineEnd() {
		start := p.start
		p.simpleStatement(body)
		if !p.atLineEnd() && !p.accept(";") {
			p.Errors++
			if p.start == start {
				p.next()
			}
		}
	}
}

func (p *parser) simpleStatement(body *ir.Children) {
	start, word := p.start, p.text
	switch word {
	case "pass":
		p.next()
	case "return", "raise", "break", "continue":
		p.next()
		var operands ir.Children
		if !p.atLineEnd() && p.text != ";" {
			operands.Add(p.expressions())
		}
		if p.accept("from") {
			p.expression()
		}
		op := ir.Leave
		if word == "return" {
			op = ir.Return
		}
		n := p.Parent(op, start, p.previousTo, operands)
		n.Text = word
		body.Add(n)
	case "assert", "del":
		p.next()
		body.Add(p.Join(ir.Test, "", p.expressions()))
	case "global", "nonlocal":
		for p.next(); p.kind == name; p.accept(",") {
			body.Add(p.Leaf(ir.Outer, p.text, p.start, p.offset))
			p.next()
		}
	case "import":
		for p.next(); p.kind == name && p.text != "import"; p.accept(",") {
			module := p.moduleName()
			alias, _, _ := strings.Cut(module, ".")
			if p.accept("as") {
				alias = p.text
				p.skipName()
			} else {
				module = alias
			}
			body.Add(p.Join(ir.Assign, "", p.Leaf(ir.Name, alias, start, p.previousTo), p.Leaf(ir.Import, module, start, p.previousTo)))
		}
	case "from":
		p.next()
		p.importFrom(body, start)
	default:
		if word == "type" && p.offset+1 < len(p.source) && p.source[p.offset] == ' ' && ir.IsLetter(p.source[p.offset+1]) {
			p.next()
		}
		body.Add(p.assignment())
	}
}

func (p *parser) skipName() {
	if p.kind == name {
		p.next()
	}
}

func (p *parser) moduleName() string {
	start := p.start
	for p.text == "." || p.text == "..." || p.kind == name && p.text != "import" && (p.start == start || p.source[p.previousTo-1] == '.') {
		p.next()
	}
	return p.source[start:max(start, p.previousTo)]
}

func (p *parser) importFrom(body *ir.Children, start int) {
	module := p.moduleName()
	p.expect("import")
	if p.accept("*") {
		body.Add(p.Join(ir.Spread, "", p.Leaf(ir.Import, module, start, p.previousTo)))
		return
	}
	bracketed := p.accept("(")
	for ; p.kind == name; p.accept(",") {
		member, alias := p.text, p.text
		if p.next(); p.accept("as") {
			alias = p.text
			p.skipName()
		}
		from := p.Leaf(ir.Import, module, start, p.previousTo)
		body.Add(p.Join(ir.Assign, "", p.Leaf(ir.Name, alias, start, p.previousTo), p.Join(ir.Member, member, from)))
	}
	if bracketed {
		p.expect(")")
	}
}

func (p *parser) assignment() *ir.Node {
	target := p.expressions()
	if p.accept(":") && !p.atLineEnd() {
		p.expression()
	}
	switch op := p.text; {
	case op == "=":
		p.next()
		whole := p.Join(ir.Assign, "", target, p.expressions())
		for last := whole; p.accept("="); last = last.First.Next {
			last.First.Next = p.Join(ir.Assign, "", last.First.Next, p.expressions())
		}
		return whole
	case p.kind == operator && len(op) > 1 && op[len(op)-1] == '=':
		p.next()
		return p.Join(ir.Assign, "", target, p.Join(ir.Binary, op[:len(op)-1], p.Copy(target), p.expressions()))
	}
	return target
}
