package flow

import (
	"iter"
	"strings"
)

// concat joins two values as text.
func (e *engine) concat(a, b *value) *value {
	left, right := a.String(), b.String()
	t := b.origins()
	if t.hasSecret() && endsInLogin(left) {
		t = t.asLogin(false)
	}
	if right == hole && strings.HasSuffix(left, hole) {
		right = ""
	}
	result := e.value(value{kind: text, text: e.appendText(left, right), pieced: true})
	if left == hole && strings.HasPrefix(right, "/") {
		t = union(a.origins().asLogin(false), t) // a service's address, kept with its key
	} else {
		t = union(a.origins(), t)
	}
	result.taint = t
	result.obscured = stays(a, b) || stays(b, a)
	result.open = a.is(text) && a.open || b.is(text) && b.open
	if a != nil && a.other != nil || b != nil && b.other != nil {
		for x := range a.choices() {
			for y := range b.choices() {
				if len(x)+len(y) < 1<<10 && !containsAny(x, "\n", "<") {
					e.steps++
					e.addChoice(result, x+y)
				}
			}
		}
	}
	return result
}

// stays reports whether obscured text still is once joined to other text. A
// computed letter or two among unknown parts hides nothing.
func stays(part, other *value) bool {
	return part.isObscured() && (len(part.text) > 3 || other.is(text) && len(other.text) < 64 && !strings.Contains(other.text, hole))
}

// appendText returns left+right. Text that grows a piece at a time is not copied each time.
func (e *engine) appendText(left, right string) string {
	const short = 256
	switch {
	case len(left)+len(right) < short || left == "" || right == "":
		return left + right
	case len(left)+len(right) > maxText:
		if right = hole; strings.HasSuffix(left, hole) {
			return left
		}
	}
	growing := &e.growing[0]
	if len(left) > 8*short {
		growing = &e.growing[1]
	}
	if growing.String() != left {
		growing.Reset()
		growing.Grow(len(left) + len(right) + short)
		growing.WriteString(left)
		e.steps += len(left) / 256
	}
	growing.WriteString(right)
	e.steps += len(right) / 256
	return growing.String()
}

// joinText puts a separator between the elements of a list.
func (e *engine) joinText(elements, separator *value) *value {
	if !elements.is(list) {
		return e.tainted(union(elements.origins(), separator.origins()))
	}
	var out strings.Builder
	between := separator.String()
	for i, it := range elements.items {
		if i > 0 {
			out.WriteString(between)
		}
		if out.WriteString(it.value.String()); out.Len() > maxText {
			break
		}
	}
	if elements.open {
		out.WriteString(hole)
	}
	e.steps += len(elements.items)
	return e.retext(elements, out.String())
}

// choices yields each text that the value may have, or a hole.
func (v *value) choices() iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(v.String()) && v != nil && v.other != nil {
			v = v.other
		}
	}
}

// addChoice gives a new text value another possible text. When there are too
// many, one that names a sensitive place takes the place of the last.
func (e *engine) addChoice(v *value, s string) {
	for n := 1; v.text != s; n++ {
		if v.other == nil {
			if n < maxChoices {
				v.other = e.text(s)
			} else if e.isSensitive(s) {
				v.text = s
			}
			return
		}
		v = v.other
	}
}

// mapText applies a change to each text that v may have.
func (e *engine) mapText(v *value, change func(string) string) *value {
	result := e.retext(v, change(v.String()))
	for ; v != nil && v.other != nil; v = v.other {
		e.addChoice(result, change(v.other.text))
	}
	return result
}

// copyText returns a new value with each text that v may have.
func (e *engine) copyText(v *value) *value {
	return e.mapText(v, func(s string) string { return s })
}
