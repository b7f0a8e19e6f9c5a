package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"assay/internal/scan/flow/ir"
)

func (l *lowerer) leaf(op ir.Op, text string, at syntax.Node) *ir.Node {
	return l.Leaf(op, text, l.offset(at.Pos()), l.offset(at.End()))
}

func (l *lowerer) nothing() *ir.Node { return l.Leaf(ir.Nothing, "", l.base, l.base) }

// group returns a node that spans children, which may be none.
func (l *lowerer) group(op ir.Op, children ir.Children) *ir.Node {
	start, end := l.base, l.base
	if children.First != nil {
		start = int(children.First.Start)
	}
	for child := children.First; child != nil; child = child.Next {
		end = max(end, int(child.End))
	}
	return l.Parent(op, start, end, children)
}

func (l *lowerer) block(statements []*syntax.Stmt) *ir.Node {
	var body ir.Children
	for _, statement := range statements {
		body.Add(l.statement(statement))
	}
	return l.group(ir.Block, body)
}

func (l *lowerer) comments(comments []syntax.Comment) {
	for _, c := range comments {
		start := min(len(l.source), l.offset(c.Hash)+1)
		l.Comment(l.source, start, min(len(l.source), start+len(c.Text)))
	}
}

func (l *lowerer) statement(s *syntax.Stmt) *ir.Node {
	if s == nil || !l.Enter() {
		return l.nothing()
	}
	defer l.Exit()
	l.comments(s.Comments)
	n := l.command(s.Cmd)
	if s.Cmd == nil && len(s.Redirs) == 1 && s.Redirs[0].Op == syntax.RdrIn {
		n = l.Join(ir.Command, "", l.leaf(ir.String, "cat", s.Redirs[0])) // as in $(<file)
	}
	var parts ir.Children
	parts.Add(n)
	for i := 0; i < len(s.Redirs); i++ {
		r := s.Redirs[i]
		// "<name>" in a document is a placeholder, not two redirects.
		if r.Op == syntax.RdrIn && n.Op == ir.Command && placeholderEnd(l.source, l.offset(r.OpPos)) > 0 && i+1 < len(s.Redirs) {
			l.insertWords(n, l.leaf(ir.Nothing, "", r), l.word(s.Redirs[i+1].Word))
			i++
			continue
		}
		op, word := r.Op.String(), r.Word
		if r.N != nil {
			op = r.N.Value + op
		}
		operand := l.word(word)
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			operand = l.hereDocument(r)
		}
		parts.Add(l.Join(ir.Redirect, op, operand))
	}
	if n.Next != nil {
		n = l.group(ir.Redirected, parts)
	}
	if s.Background {
		n = l.Join(ir.Background, "", n)
	}
	return n
}

// insertWords puts two words among a command's others, by their position.
func (l *lowerer) insertWords(command, first, second *ir.Node) {
	link := &command.First
	for steps := 0; *link != nil && (*link).Start < first.Start && steps < 64; steps++ {
		link = &(*link).Next
	}
	first.Next, second.Next, *link = second, *link, first
}

func (l *lowerer) hereDocument(r *syntax.Redirect) *ir.Node {
	if r.Hdoc == nil {
		return l.leaf(ir.String, "", r.Word)
	}
	l.Quoted(l.offset(r.Hdoc.Pos()), l.offset(r.Hdoc.End()))
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return l.leaf(ir.String, r.Hdoc.Lit(), r.Hdoc)
	}
	return l.parts(r.Hdoc.Parts, true)
}

func (l *lowerer) command(command syntax.Command) *ir.Node {
	var parts ir.Children
	switch c := command.(type) {
	case *syntax.CallExpr:
		for _, a := range c.Assigns {
			parts.Add(l.assignment(a, false))
		}
		if len(c.Args) == 0 {
			return l.group(ir.Block, parts)
		}
		for i, word := range c.Args {
			if i > 0 || word.Lit() != "$" { // a prompt
				parts.Add(l.word(word))
			}
		}
		return l.group(ir.Command, parts)
	case *syntax.DeclClause:
		for _, a := range c.Args {
			if !a.Naked {
				parts.Add(l.assignment(a, c.Variant.Value == "local"))
			}
		}
		if parts.First == nil && c.Variant.Value != "local" && (len(c.Args) == 0 || len(c.Args) == 1 && c.Args[0].Name == nil) {
			return l.Join(ir.Command, "", l.leaf(ir.String, "set", c))
		}
		return l.group(ir.Block, parts)
	case *syntax.BinaryCmd:
		return l.chain(c)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			if len(c.Cond) > 0 {
				parts.Add(l.block(c.Cond))
			}
			parts.Add(l.block(c.Then))
		}
		return l.group(ir.If, parts)
	case *syntax.WhileClause:
		return l.Join(ir.Loop, "", l.block(c.Cond), l.block(c.Do))
	case *syntax.ForClause:
		loop, ok := c.Loop.(*syntax.WordIter)
		if !ok {
			return l.Join(ir.Loop, "", l.block(c.Do))
		}
		for _, word := range loop.Items {
			parts.Add(l.word(word))
		}
		return l.Join(ir.For, "", l.leaf(ir.Name, loop.Name.Value, loop.Name), l.group(ir.List, parts), l.block(c.Do))
	case *syntax.CaseClause:
		for _, item := range c.Items {
			if parts.First == nil {
				parts.Add(l.word(c.Word))
			} else {
				parts.Add(l.nothing())
			}
			parts.Add(l.block(item.Stmts))
		}
		return l.group(ir.If, parts)
	case *syntax.Block:
		defer l.comments(c.Last)
		return l.block(c.Stmts)
	case *syntax.Subshell:
		return l.block(c.Stmts)
	case *syntax.FuncDecl:
		if c.Name != nil {
			function := l.Join(ir.Function, c.Name.Value, l.leaf(ir.List, "", c.Name), l.statement(c.Body))
			return l.Join(ir.Assign, "", l.leaf(ir.Name, c.Name.Value, c.Name), function)
		}
	case *syntax.TimeClause:
		return l.statement(c.Stmt)
	case *syntax.CoprocClause:
		return l.statement(c.Stmt)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return l.expansionsIn(c)
	}
	return l.nothing()
}

// expansionsIn lowers the words of a test or a sum, which can run commands.
func (l *lowerer) expansionsIn(root syntax.Node) *ir.Node {
	var words ir.Children
	syntax.Walk(root, func(n syntax.Node) bool {
		word, ok := n.(*syntax.Word)
		if ok {
			words.Add(l.word(word))
		}
		return !ok
	})
	return l.group(ir.Test, words)
}

// chain lowers a run of pipes, or of "&&" and "||", without nesting.
func (l *lowerer) chain(c *syntax.BinaryCmd) *ir.Node {
	isPipe := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	reversed := make([]*syntax.Stmt, 0, 8)
	for link := c; ; {
		reversed = append(reversed, link.Y)
		inner, ok := link.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner) != isPipe(c) || len(link.X.Redirs) > 0 {
			reversed = append(reversed, link.X)
			break
		}
		link = inner
	}
	slices.Reverse(reversed)
	n := l.block(reversed)
	if isPipe(c) {
		n.Op = ir.Pipe
	} else if test := n.First; test.Op == ir.Test || test.Op == ir.Command && test.First != nil && (test.First.Text == "[" || test.First.Text == "test") {
		test.Next, n.Op = l.Parent(ir.Block, int(test.Next.Start), int(n.End), ir.Children{First: test.Next}), ir.If
	}
	return n
}

func (l *lowerer) assignment(a *syntax.Assign, local bool) *ir.Node {
	if a.Name == nil {
		return l.word(a.Value)
	}
	target, value := l.leaf(ir.Name, a.Name.Value, a.Name), l.leaf(ir.String, "", a.Name)
	if a.Array != nil {
		var elements ir.Children
		for _, element := range a.Array.Elems {
			elements.Add(l.word(element.Value))
		}
		value = l.group(ir.List, elements)
	} else if a.Value != nil {
		value = l.word(a.Value)
	}
	if a.Append || a.Index != nil {
		value = l.Join(ir.Binary, "+", l.Copy(target), value)
	}
	n := l.Join(ir.Assign, "", target, value)
	n.Local = local
	return n
}

func (l *lowerer) word(w *syntax.Word) *ir.Node {
	if w == nil || !l.Enter() {
		return l.nothing()
	}
	defer l.Exit()
	return l.parts(w.Parts, false)
}

func (l *lowerer) parts(parts []syntax.WordPart, quoted bool) *ir.Node {
	if len(parts) == 1 {
		return l.part(parts[0], quoted)
	}
	var children ir.Children
	for _, part := range parts {
		children.Add(l.part(part, quoted))
	}
	n := l.group(ir.Template, children)
	for child := n.First; child != nil; child = child.Next {
		n.Unquoted = n.Unquoted || child.Op == ir.Variable && child.Text == "IFS"
	}
	return n
}

func (l *lowerer) part(part syntax.WordPart, quoted bool) *ir.Node {
	switch p := part.(type) {
	case *syntax.Lit:
		return l.leaf(ir.String, dropBackslashes(p.Value, quoted), p)
	case *syntax.SglQuoted:
		n := l.leaf(ir.String, p.Value, p)
		if p.Dollar {
			n.Text = ir.Unescape(p.Value)
		}
		l.Quoted(int(n.Start)+1, int(n.End)-1)
		return n
	case *syntax.DblQuoted:
		n := l.parts(p.Parts, true)
		n.Start, n.End = int32(l.offset(p.Pos())), int32(max(l.offset(p.Pos()), l.offset(p.End())))
		l.Quoted(int(n.Start)+1, int(n.End)-1)
		return n
	case *syntax.ParamExp:
		if p.Param == nil {
			break
		}
		n := l.leaf(ir.Variable, p.Param.Value, p)
		n.Unquoted = !quoted
		switch {
		case p.Length || p.Slice != nil && p.Slice.Length != nil:
			return l.Join(ir.Test, "", n)
		case p.Repl != nil:
			method := l.Join(ir.Member, "replace", n)
			with := l.leaf(ir.String, "", p)
			if p.Repl.With != nil {
				with = l.word(p.Repl.With)
			}
			return l.Join(ir.Call, "", method, l.word(p.Repl.Orig), with)
		case p.Exp == nil || p.Exp.Word == nil:
		case p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull:
			return l.word(p.Exp.Word)
		case p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull:
			n.First = l.word(p.Exp.Word)
		case p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull:
			n.First = l.word(p.Exp.Word)
			return l.Join(ir.Assign, "", l.leaf(ir.Name, p.Param.Value, p), n)
		default:
			return l.Join(ir.Binary, "trim", n, l.word(p.Exp.Word))
		}
		return n
	case *syntax.CmdSubst:
		n := l.leaf(ir.Capture, "", p)
		n.First, n.Unquoted = l.block(p.Stmts), !quoted
		return n
	case *syntax.ProcSubst:
		n := l.leaf(ir.Capture, "<", p)
		n.First = l.block(p.Stmts)
		return n
	case *syntax.ArithmExp:
		return l.expansionsIn(p)
	}
	return l.nothing()
}

func dropBackslashes(s string, quoted bool) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("\"\\$`", s[i+1]) >= 0) {
			i++
		}
		out = append(out, s[i])
	}
	return string(out)
}
