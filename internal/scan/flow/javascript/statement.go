// Package javascript lowers JavaScript, TypeScript and JSX, and fragments of
// them, to the shared tree.
package javascript

import "assay/internal/scan/flow/ir"

type parser struct {
	lexer
	noMarkup bool
	// untyped is how far a search for type arguments has already failed.
	untyped int
}

// Parse never fails: it skips what is not JavaScript, and counts that in b.Errors.
func Parse(b *ir.Builder, source string) *ir.Node {
	b.Begin()
	p := parser{lexer: lexer{Builder: b, source: source}}
	p.next()
	return p.statements(true)
}

// statements parses up to a closing brace, or to the end. Function
// declarations come first, as they do when the code runs.
func (p *parser) statements(outermost bool) *ir.Node {
	start := p.start
	var hoisted, body ir.Children
	for p.kind != eof && (outermost || p.text != "}") {
		before := p.start
		if n := p.statement(); n != nil && n.Op == ir.Assign && n.Text == "function" {
			hoisted.Add(n)
		} else {
			body.Add(n)
		}
		if p.start == before {
			p.Errors++
			p.skipToken()
		}
	}
	hoisted.Add(body.First)
	return p.Parent(ir.Block, start, p.previousTo, hoisted)
}

func (p *parser) block() *ir.Node {
	p.expect("{")
	n := p.statements(false)
	p.expect("}")
	return n
}

// branch parses a statement that must have a node.
func (p *parser) branch() *ir.Node {
	if n := p.statement(); n != nil {
		return n
	}
	return p.nothing()
}

func (p *parser) condition() *ir.Node {
	p.expect("(")
	n := p.sequence()
	p.expect(")")
	return n
}

func (p *parser) statement() *ir.Node {
	if !p.Enter() {
		p.next()
		return nil
	}
	n := p.bareStatement()
	p.accept(";")
	p.Exit()
	return n
}

// introduces reports whether the word is followed by a name on its line, and so is a keyword.
func (p *parser) introduces() bool {
	ahead := p.peek()
	return ahead.kind == name && !ahead.onNewLine && ahead.text != "in" && ahead.text != "instanceof"
}

func (p *parser) bareStatement() *ir.Node {
	start, word := p.start, p.text
	var parts ir.Children
	switch word {
	case ";":
		return nil
	case "{":
		return p.block()
	case "const", "let", "var":
		return p.declarations()
	case "async", "declare", "abstract":
		if p.introduces() {
			p.next()
			return p.statement()
		}
	case "function", "class":
		n := p.atom()
		if n.Text == "" {
			return p.postfix(n)
		}
		return p.declare(word, p.Leaf(ir.Name, n.Text, start, start), n)
	case "if":
		for p.accept("if") {
			parts.Add(p.condition())
			parts.Add(p.branch())
			if !p.accept("else") {
				break
			}
			if p.text != "if" {
				parts.Add(p.branch())
				break
			}
		}
		return p.Parent(ir.If, start, p.previousTo, parts)
	case "for":
		return p.forStatement()
	case "while", "with":
		p.next()
		return p.Join(ir.Loop, "", p.condition(), p.branch())
	case "do":
		p.next()
		body := p.branch()
		p.expect("while")
		return p.Join(ir.Loop, "", body, p.condition())
	case "switch":
		p.next()
		return p.Join(ir.If, "", p.condition(), p.block())
	case "case", "default":
		if p.next(); word == "case" {
			p.binary(logical)
		}
		if p.expect(":"); p.text == "}" || p.text == "case" {
			return nil
		}
		return p.Join(ir.If, "", p.nothing(), p.branch())
	case "try":
		p.next()
		parts.Add(p.block())
		if p.accept("catch") {
			if p.accept("(") {
				p.list(")")
			}
			parts.Add(p.block())
		}
		return p.Parent(ir.Try, start, p.previousTo, parts)
	case "finally", "else":
		p.next()
		return p.statement()
	case "return", "throw", "break", "continue":
		if p.next(); !p.onNewLine && !p.atCloser() && p.text != ";" {
			parts.Add(p.sequence())
		}
		n := p.Parent(ir.Leave, start, p.previousTo, parts)
		if n.Text = word; word == "return" {
			n.Op = ir.Return
		}
		return n
	case "import":
		if ahead := p.peek().text; ahead != "(" && ahead != "." {
			return p.imports()
		}
	case "export":
		return p.exports()
	case "type", "interface", "enum", "namespace":
		if p.introduces() {
			return p.typeDeclaration()
		}
	}
	n := p.sequence()
	if n.Op == ir.Name {
		p.accept(":") // a label
	}
	return n
}

func (p *parser) typeDeclaration() *ir.Node {
	word := p.text
	p.next()
	title := p.Leaf(ir.Name, p.text, p.start, p.offset)
	p.next()
	p.skipTypeArguments("")
	switch {
	case word == "type" && p.accept("="):
		p.skipType(len(p.source))
	case word == "interface":
		for p.accept("extends") || p.accept(",") {
			p.skipType(len(p.source))
		}
		if p.text == "{" {
			p.skipBrackets(len(p.source))
		}
	case word == "enum" && p.text == "{":
		return p.declare("", title, p.atom())
	}
	return nil
}

func (p *parser) declare(label string, target, value *ir.Node) *ir.Node {
	n := p.Join(ir.Assign, label, target, value)
	n.Local = true
	return n
}

func (p *parser) declarations() *ir.Node {
	start := p.start
	var all ir.Children
	if p.next(); p.text == "enum" {
		return p.typeDeclaration()
	}
	for more := true; more; more = p.accept(",") {
		target := p.atom()
		if p.skipAnnotation(); p.accept("=") {
			all.Add(p.declare("", target, p.expression()))
		} else {
			all.Add(p.declare("", target, p.nothing()))
		}
	}
	if all.First.Next == nil {
		return all.First
	}
	return p.Parent(ir.Block, start, p.previousTo, all)
}

func (p *parser) forStatement() *ir.Node {
	p.next()
	p.accept("await")
	p.expect("(")
	setup := p.nothing()
	if p.text == "const" || p.text == "let" || p.text == "var" {
		setup = p.declarations()
	} else if ahead := p.peek().text; ahead == "of" || ahead == "in" {
		setup = p.declare("", p.atom(), setup)
	} else if p.text != ";" {
		setup = p.sequence()
	}
	if word := p.text; (word == "of" || word == "in") && setup.Op == ir.Assign {
		p.next()
		collection := p.sequence()
		p.expect(")")
		return p.each(p.Copy(setup.First), collection)
	}
	var clauses [2]*ir.Node
	for i := range clauses {
		if p.expect(";"); p.text == ";" || p.text == ")" {
			clauses[i] = p.nothing()
		} else {
			clauses[i] = p.sequence()
		}
	}
	p.expect(")")
	// A count from zero to a limit is a loop over a range, which can be unrolled.
	if test := clauses[0]; setup.Op == ir.Assign && setup.First.Next.Text == "0" && test.Op == ir.Test && test.Text == "<" &&
		clauses[1].Op == ir.Assign && clauses[1].Text == "++" && test.First.Next != nil {
		return p.each(p.Copy(setup.First), p.Join(ir.Call, "", p.Leaf(ir.Name, "<range>", p.start, p.start), p.Copy(test.First.Next)))
	}
	return p.Join(ir.Block, "", setup, p.Join(ir.Loop, "", clauses[0], clauses[1], p.branch()))
}

func (p *parser) each(target, collection *ir.Node) *ir.Node {
	n := p.Join(ir.For, "", target, collection, p.branch())
	n.Local = true
	return n
}

// bindings parses the names of an import or export, as pairs of what is taken and what it is called.
func (p *parser) bindings() (pairs [][2]string) {
	for braced := false; p.kind != eof && p.kind != quote && p.text != ";" && (braced || p.text != "from"); {
		switch taken := p.text; {
		case taken == "{":
			braced = true
			p.next()
		case taken == "}":
			p.next()
			return pairs
		case taken == "," || taken == "type" && p.peek().text != "from":
			p.next()
		case p.kind != name && taken != "*":
			return pairs
		default:
			called := taken
			if p.next(); p.accept("as") {
				called = p.text
				p.skipToken()
			}
			if !braced {
				taken = "*"
			}
			pairs = append(pairs, [2]string{taken, called})
		}
	}
	return pairs
}

func (p *parser) imports() *ir.Node {
	start := p.start
	p.next()
	pairs := p.bindings()
	if len(pairs) == 1 && p.accept("=") {
		return p.declare("", p.Leaf(ir.Name, pairs[0][1], start, start), p.expression())
	}
	return p.bind(pairs, start)
}

// bind declares names from the module that follows or, without one, from other names.
func (p *parser) bind(pairs [][2]string, start int) *ir.Node {
	module := ""
	if p.accept("from"); p.kind == quote {
		module = p.quoted().Text
		if !p.onNewLine && (p.accept("with") || p.accept("assert")) {
			p.atom()
		}
	}
	var all ir.Children
	for _, pair := range pairs {
		value := p.Leaf(ir.Import, module, start, p.previousTo)
		switch {
		case module == "":
			value.Op, value.Text = ir.Name, pair[0]
		case pair[1] == "*":
			all.Add(p.Join(ir.Spread, "", value))
			continue
		case pair[0] != "*":
			value = p.Join(ir.Member, pair[0], value)
		}
		all.Add(p.declare("", p.Leaf(ir.Name, pair[1], start, start), value))
	}
	return p.Parent(ir.Block, start, p.previousTo, all)
}

func (p *parser) exports() *ir.Node {
	start := p.start
	p.next()
	if p.text == "type" && p.peek().text == "{" {
		p.next()
	}
	switch {
	case p.text == "{" || p.text == "*":
		return p.bind(p.bindings(), start)
	case p.accept("default") || p.accept("="):
		value := p.expression()
		if (value.Op == ir.Function || value.Op == ir.Class) && value.Text != "" {
			value = p.declare("", p.Leaf(ir.Name, value.Text, start, start), value)
		}
		return p.declare("", p.Leaf(ir.Name, "default", start, start), value)
	}
	return p.statement()
}
