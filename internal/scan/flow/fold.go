package flow

import (
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

func (e *engine) binary(n *ir.Node) *value {
	result := e.eval(n.First)
	previous := n.First
	for operand := n.First.Next; operand != nil; previous, operand = operand, operand.Next {
		right := e.eval(operand)
		split := n.Text == "+" && previous.Op == ir.String && operand.Op == ir.String && splitsWord(previous.Text, operand.Text)
		if result = e.operate(n, result, right); split {
			result.obscured = true
		}
	}
	return result
}

// splitsWord reports whether two short literals meet in the middle of a word.
func splitsWord(left, right string) bool {
	return left != "" && right != "" && min(len(left), len(right)) < 12 && ir.IsLetter(left[len(left)-1]) && ir.IsLetter(right[0]) && right[0] < 0x80
}

func (e *engine) operate(n *ir.Node, a, b *value) *value {
	op := n.Text
	x, leftNumeric := a.numeric()
	y, rightNumeric := b.numeric()
	t := union(a.origins(), b.origins())
	if op == "^" && (!a.is(number) || !b.is(number)) && t != nil {
		t = union(t.asEncoded(), e.origin(n, fact.Decrypted, "xor"))
	}
	if leftNumeric && rightNumeric && (op == "^" || op == "-" || a.is(number) && b.is(number)) {
		if result, ok := arithmetic(op, x, y); ok {
			return e.value(value{kind: number, number: result, taint: t})
		}
	}
	switch {
	case op == "+" && (a.is(list) || b.is(list)):
		result := e.list()
		e.extend(result, a)
		e.extend(result, b)
		return result
	case op == "+" && (a.is(text) || b.is(text)):
		return e.concat(a, b)
	case op == "/" && (a.is(text) || b.is(text)):
		return e.joinPath(a, b)
	case op == "%" && a.is(text):
		if b.is(list) {
			return e.format(a, b.items, percentField)
		}
		return e.format(a, []item{{value: b}}, percentField)
	case op == "|" && a.is(dict):
		result := e.value(value{kind: dict})
		e.extend(result, a)
		e.extend(result, b)
		return result
	case op == "trim" && a.is(text) && b.String() == "/":
		return a
	}
	return e.tainted(t)
}

func arithmetic(op string, x, y int) (int, bool) {
	switch {
	case op == "+":
		return x + y, true
	case op == "-":
		return x - y, true
	case op == "*":
		return x * y, true
	case op == "^":
		return x ^ y, true
	case op == "&":
		return x & y, true
	case op == "|":
		return x | y, true
	case y <= 0:
	case op == "%":
		return (x%y + y) % y, true
	case op == "//":
		return x / y, true
	case op == ">>":
		return x >> y, true
	case op == "<<":
		return x << y, true
	}
	return 0, false
}

// percentField finds the next "%s" or its kin.
func percentField(s string) (start, end int, name string) {
	start = strings.IndexByte(s, '%')
	if start < 0 {
		return -1, -1, ""
	}
	length := strings.IndexAny(s[start+1:min(len(s), start+24)], "sdrfxbiq%")
	return start, start + max(length, -1) + 2, ""
}

// braceField finds the next "{name}".
func braceField(s string) (start, end int, name string) {
	start = strings.IndexByte(s, '{')
	length := strings.IndexByte(s[start+1:], '}')
	if start < 0 || length < 0 {
		return -1, -1, ""
	}
	name, _, _ = strings.Cut(s[start+1:start+1+length], ":")
	return start, start + length + 2, name
}

// format fills a template's fields, by name, by number or in order.
func (e *engine) format(template *value, args []item, nextField func(string) (start, end int, name string)) *value {
	const maxFilled = 64
	result, rest := e.retext(template, ""), template.text
	for position := range maxFilled {
		start, end, name := nextField(rest)
		if start < 0 {
			break
		}
		i := position
		if len(name) == 1 && ir.IsDigit(name[0]) {
			i = int(name[0] - '0')
		} else if name != "" {
			i = slices.IndexFunc(args, func(it item) bool { return it.key == name })
		}
		var v *value
		if i >= 0 && i < len(args) {
			v = args[i].value
		}
		result, rest = e.concat(e.concat(result, e.text(rest[:start])), v), rest[end:]
	}
	result = e.concat(result, e.text(rest))
	if !result.taint.hasSecret() {
		for _, it := range args {
			result.taint = union(result.taint, it.value.origins())
		}
	}
	return result
}

func (e *engine) length(v *value) *value {
	if s, ok := v.constant(); ok {
		return e.integer(len(s))
	}
	if v.is(count) {
		return e.integer(v.number)
	}
	if v.is(list) && !v.open {
		return e.integer(len(v.items))
	}
	return nil
}

func (e *engine) slice(n *ir.Node) *value {
	of := e.eval(n.First)
	var bounds [3]*value
	known, i := true, 0
	for part := n.First.Next; part != nil; part, i = part.Next, i+1 {
		if v := e.eval(part); i < len(bounds) {
			bounds[i], known = v, known && (v.is(number) || part.Op == ir.Nothing)
		}
	}
	switch step := bounds[2]; {
	case step.is(number) && step.number == -1:
		return e.reverse(n, of)
	case !known:
		return e.tainted(of.origins())
	}
	part := e.cut(of, bounds[0], bounds[1])
	if step := bounds[2]; step.is(number) && step.number > 1 && part.is(text) {
		var kept []byte
		for i := 0; i < len(part.text); i += step.number {
			kept = append(kept, part.text[i])
		}
		part = e.retext(part, string(kept))
		part.obscured = true
	}
	return part
}

// cut returns part of a text or a list. A short prefix of a secret gives little away.
func (e *engine) cut(of, from, to *value) *value {
	const harmlessPrefix = 12
	size := e.length(of)
	if size == nil || of.kind == count {
		if to.is(number) && to.number > 0 && to.number <= harmlessPrefix || from.is(number) && from.number < 0 && -from.number <= harmlessPrefix {
			return e.tainted(of.origins().without(fact.Variable))
		}
		if of.is(list) {
			return of
		}
		return e.tainted(of.origins())
	}
	bound := func(v *value, otherwise int) int {
		if !v.is(number) {
			return otherwise
		}
		if v.number < 0 {
			return max(0, size.number+v.number)
		}
		return min(v.number, size.number)
	}
	start := bound(from, 0)
	end := max(start, bound(to, size.number))
	if of.kind == text {
		return e.retext(of, of.text[start:end])
	}
	return e.value(value{kind: list, items: of.items[start:end:end], taint: of.taint, obscured: of.obscured})
}

func (e *engine) reverse(n *ir.Node, of *value) *value {
	if s, ok := of.constant(); ok {
		letters := []rune(s)
		slices.Reverse(letters)
		result := e.retext(of, string(letters))
		result.obscured = true
		e.reveal(n, result.text)
		return result
	}
	if !of.is(list) {
		return e.tainted(of.origins())
	}
	e.steps += len(of.items)
	result := e.value(*of)
	result.items = slices.Clone(of.items)
	slices.Reverse(result.items)
	result.obscured = of.obscured || len(of.items) > 3 && len(of.items[0].value.String()) == 1 && of.items[0].value.String() != hole
	return result
}

func (e *engine) keys(of *value) *value {
	if !of.is(dict) || of.environment || len(of.items) == 0 {
		return e.tainted(of.origins())
	}
	result := e.list()
	for _, it := range of.items {
		e.push(result, e.text(it.key))
	}
	result.open = true
	return result
}

func (e *engine) entries(of *value) *value {
	if !of.is(dict) || of.environment || len(of.items) == 0 {
		return e.tainted(of.origins())
	}
	result := e.list()
	for _, it := range of.items {
		key := e.text(it.key)
		if it.key == hole {
			key.taint = of.taint
		}
		e.push(result, e.list(key, it.value))
	}
	result.open = true
	return result
}

func (e *engine) split(of, separator *value) *value {
	s := of.String()
	if !of.is(text) || s == hole || len(s) > maxItems || separator != nil && !separator.is(text) {
		return e.tainted(of.origins().asPicked())
	}
	var parts []string
	if separator == nil {
		parts = strings.Fields(s)
	} else {
		parts = strings.Split(s, separator.text)
	}
	result := e.list()
	e.steps += len(parts)
	for _, part := range parts {
		e.push(result, e.retext(of, part))
	}
	result.open = of.open
	return result
}

// joinPath puts one path below another.
func (e *engine) joinPath(a, b *value) *value {
	if s := b.String(); hasAnyPrefix(s, "~", "${") || strings.HasPrefix(s, "/") && e.source.language == extract.Python {
		return b
	}
	return e.concat(e.concat(a, e.text("/")), b)
}

func parentPath(s string) string {
	i := strings.LastIndexByte(s, '/')
	switch {
	case i > 0:
		return s[:i]
	case i == 0:
		return "/"
	case s == hole:
		return s
	}
	return s + "/.."
}
