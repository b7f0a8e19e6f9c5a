package flow

import (
	"strconv"
	"strings"

	"assay/internal/scan/flow/ir"
)

const hole = ir.Hole

// The limits of one value. Past them it keeps its origins and loses its detail.
const (
	maxText    = 1 << 20
	maxItems   = 1 << 16
	maxFields  = 256
	maxChoices = 12
)

type kind uint8

const (
	unknown kind = iota
	text
	number
	count // the numbers from zero up to number
	list
	dict
	object // an instance, whose fields are all known
	namespace
	callable
	class
)

// value is what is known of something that code computes. Nil is a value of
// which nothing is known.
type value struct {
	kind kind
	// obscured says that the text had to be decoded or pieced together.
	obscured bool
	// open says that the text is only a default, or that the list is only a sample.
	open bool
	// pieced says that the text was joined from parts, of which only some may be open.
	pieced bool
	// environment says that this is the process's environment, or a copy of it.
	environment bool
	number      int
	text        string
	taint       *taint
	items       []item
	// other is another text that the value may have.
	other *value
	// holder is the container that the value was last put in.
	holder   *value
	api      *api
	function *function
	stream   *stream
}

type item struct {
	key   string
	value *value
}

// arena allocates values in slabs, the first of which serve the next analysis too.
type arena struct {
	kept    [][]value
	current []value
	used    int
}

func (a *arena) reset() {
	for i, slab := range a.kept[:min(a.used, len(a.kept))] {
		if i == a.used-1 {
			slab = slab[:len(a.current)]
		}
		clear(slab)
	}
	a.current, a.used = nil, 0
}

func (e *engine) value(v value) *value {
	const slabSize, keptSlabs = 256, 256
	a := &e.values
	if len(a.current) == cap(a.current) {
		if a.used < len(a.kept) {
			a.current = a.kept[a.used][:0]
		} else if a.current = make([]value, 0, slabSize); a.used < keptSlabs {
			a.kept = append(a.kept, a.current[:slabSize])
		}
		a.used++
	}
	a.current = append(a.current, v)
	return &a.current[len(a.current)-1]
}

func (e *engine) text(s string) *value { return e.value(value{kind: text, text: s}) }
func (e *engine) integer(n int) *value { return e.value(value{kind: number, number: n}) }

// tainted returns a value of which only the origins are known.
func (e *engine) tainted(t *taint) *value {
	if t == nil {
		return nil
	}
	return e.value(value{taint: t})
}

// retext returns other text with the origins of v.
func (e *engine) retext(v *value, s string) *value {
	e.steps += len(s) / 32
	if len(s) > maxText {
		s = s[:maxText] + hole
	}
	if v == nil {
		return e.text(s)
	}
	return e.value(value{kind: text, text: s, taint: v.taint, obscured: v.obscured, open: v.open && v.kind == text, pieced: v.pieced})
}

// retaint returns a copy of v with other origins.
func (e *engine) retaint(v *value, t *taint) *value {
	if v == nil {
		return e.tainted(t)
	}
	if v.taint == t {
		return v
	}
	v = e.value(*v)
	v.taint, v.items = t, v.items[:len(v.items):len(v.items)]
	return v
}

func (v *value) is(k kind) bool { return v != nil && v.kind == k }

func (v *value) origins() *taint {
	if v == nil {
		return nil
	}
	return v.taint
}

func (v *value) isObscured() bool { return v != nil && v.obscured }

// String returns the value as text, with holes.
func (v *value) String() string {
	switch {
	case v.is(text):
		return v.text
	case v.is(number):
		return strconv.Itoa(v.number)
	}
	return hole
}

// constant returns the value's text if all of it is known.
func (v *value) constant() (string, bool) {
	if !v.is(text) || v.open || strings.Contains(v.text, hole) {
		return "", false
	}
	return v.text, true
}

// numeric returns a number's value, or the code of a single byte.
func (v *value) numeric() (int, bool) {
	switch {
	case v.is(number):
		return v.number, true
	case v.is(text) && len(v.text) == 1 && v.text != hole:
		return int(v.text[0]), true
	}
	return 0, false
}

func (v *value) field(key string) *value {
	if v != nil && v.kind != list {
		for i := len(v.items) - 1; i >= 0; i-- {
			if v.items[i].key == key {
				return v.items[i].value
			}
		}
	}
	return nil
}

// absorb adds origins to a value and to the containers that hold it.
func (e *engine) absorb(v *value, t *taint) {
	const maxHolders = 6
	if !v.is(unknown) {
		t.use()
	}
	for i := 0; t != nil && v != nil && v.api == nil && (v.kind != text || v.items != nil) && i < maxHolders; i++ {
		joined := union(v.taint, t)
		if v.kind == object {
			e.share(v.taint, joined)
		}
		v.taint, v = joined, v.holder
	}
}

func (e *engine) hold(container, v *value) {
	if v != nil && v.api == nil && v != container {
		v.holder = container
		container.obscured = container.obscured || v.obscured && container.kind == list
	}
}

func (e *engine) push(container, v *value) {
	if container.is(list) {
		if len(container.items) < maxItems {
			container.items = append(container.items, item{value: v})
			e.hold(container, v)
		} else {
			container.open = true
		}
	}
	e.absorb(container, v.origins())
}

func (e *engine) setField(container *value, key string, v *value) {
	if container == nil || container.api != nil || container.kind == text {
		return
	}
	t := v.origins()
	if t.hasSecret() && namesLogin(key) {
		t = t.asLogin(false)
	}
	e.absorb(container, t)
	if container.kind == list {
		return
	}
	if v == nil {
		v = e.value(value{})
	}
	e.hold(container, v)
	for i := range container.items {
		if it := &container.items[i]; it.key == key {
			it.value = e.join(it.value, v)
			return
		}
	}
	if len(container.items) < maxFields {
		container.items = append(container.items, item{key, v})
	} else {
		container.open = true
	}
}

func (e *engine) list(values ...*value) *value {
	result := e.value(value{kind: list})
	for _, v := range values {
		e.push(result, v)
	}
	return result
}

// sample returns a list of unknown length whose elements are like v.
func (e *engine) sample(v *value) *value {
	result := e.list(v)
	result.open = true
	return result
}

// element returns a value that stands for any element of a container.
func (e *engine) element(container *value) *value {
	if container == nil {
		return nil
	}
	var result *value
	if container.kind == list || container.kind == dict {
		e.steps += len(container.items)
		for _, it := range container.items {
			result = e.join(result, it.value)
		}
	}
	if result == nil {
		return e.tainted(container.taint)
	}
	return e.retaint(result, union(result.taint, container.taint))
}

// rank orders values by how much they tell.
func (v *value) rank() int {
	switch {
	case v.function != nil || v.api != nil || v.stream != nil || v.environment:
		return 4
	case len(v.items) > 0:
		return 3
	case v.kind == text && v.text != "" && v.text != hole:
		return 2
	case v.kind == list || v.kind == dict || v.kind == object:
		return 1
	}
	return 0
}

// join returns a value that may be either of two.
func (e *engine) join(a, b *value) *value {
	if a == nil || a == b {
		return b
	}
	if b == nil {
		return a
	}
	t := union(a.taint, b.taint)
	if a.rank() > b.rank() {
		a, b = b, a
	}
	switch b.rank() {
	case 0:
		return e.tainted(t)
	case 2:
		result := e.copyText(b)
		result.taint, result.obscured = t, a.obscured || b.obscured
		result.open = a.open || b.open || a.kind != text && a.taint != nil
		for ; a != nil && a.rank() == 2; a = a.other {
			e.addChoice(result, a.text)
		}
		return result
	}
	if a.kind == list && b.kind == list && len(a.items) == len(b.items) && len(a.items) <= maxChoices && a.rank() == 3 {
		result := e.value(value{kind: list, taint: t, open: a.open || b.open, items: make([]item, len(a.items))})
		for i := range a.items {
			if x, y := a.items[i].value, b.items[i].value; x.is(list) {
				result.items[i].value = x
			} else {
				result.items[i].value = e.join(x, y)
			}
		}
		return result
	}
	if b.api != nil {
		return b
	}
	return e.retaint(b, t)
}

// orDefault returns a value that may be missing, or else its default.
func (e *engine) orDefault(v, fallback *value) *value {
	if !fallback.is(text) || v.is(text) || v != nil && v.rank() > 0 {
		return e.join(fallback, v)
	}
	if fallback.text == "" {
		return v
	}
	result := e.copyText(fallback)
	result.open, result.taint = true, union(fallback.taint, v.origins())
	return result
}
