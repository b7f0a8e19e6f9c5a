package flow

import (
	"assay/internal/extract"
	"assay/internal/scan/flow/ir"
)

// scope holds the variables of a module, a class body or one call.
type scope struct {
	outer *scope
	slots []item
	// index is kept once there are too many slots to search.
	index map[string]int
	// borrowed are the names that were declared to belong to an outer scope.
	borrowed map[string]bool
}

// change is a variable's value from before a branch that may not be taken.
type change struct {
	scope *scope
	slot  int
	was   *value
}

func (s *scope) find(name string) int {
	if s.index != nil {
		return s.index[name] - 1
	}
	for i := range s.slots {
		if s.slots[i].key == name {
			return i
		}
	}
	return -1
}

func (s *scope) get(name string) *value {
	if i := s.find(name); i >= 0 {
		return s.slots[i].value
	}
	return nil
}

// resolve returns the scope that has the name, or nil.
func (s *scope) resolve(name string) (*scope, int) {
	for ; s != nil; s = s.outer {
		if i := s.find(name); i >= 0 {
			return s, i
		}
	}
	return nil, -1
}

func (s *scope) declare(name string, v *value) {
	const maxSearched = 24
	if i := s.find(name); i >= 0 {
		s.slots[i].value = v
		return
	}
	if s.slots == nil {
		s.slots = make([]item, 0, 8)
	}
	s.slots = append(s.slots, item{name, v})
	if s.index != nil {
		s.index[name] = len(s.slots)
	} else if len(s.slots) > maxSearched {
		s.index = make(map[string]int, 2*len(s.slots))
		for i, slot := range s.slots {
			s.index[slot.key] = i + 1
		}
	}
}

func (e *engine) setVariable(name string, v *value, local bool) {
	if v == nil {
		v = e.value(value{}) // so that what is later put in it has somewhere to go
	}
	if e.source.language == extract.Shell {
		e.export(name, v)
	}
	owner, slot := e.scope, e.scope.find(name)
	if slot < 0 && !local && (e.source.language != extract.Python || e.scope.borrowed[name]) {
		if owner, slot = e.scope.resolve(name); owner == nil {
			for owner = e.scope; owner.outer != nil; {
				owner = owner.outer
			}
		}
	}
	if owner != e.scope && v.taint.isNotable() {
		before := owner.get(name).origins()
		e.share(before, union(before, v.taint))
	}
	if slot < 0 {
		owner.declare(name, v)
		return
	}
	if e.branches > 0 && !local {
		e.changes = append(e.changes, change{owner, slot, owner.slots[slot].value})
	}
	owner.slots[slot].value = v
}

// assign puts a value in a name, a field, an element or a pattern of them.
func (e *engine) assign(target *ir.Node, v *value, local bool) {
	switch target.Op {
	case ir.Name:
		e.setVariable(target.Text, v, local)
	case ir.Member:
		e.store(target, e.eval(target.First), target.Text, v)
	case ir.Index, ir.Slice:
		container, key := e.eval(target.First), e.eval(target.First.Next)
		e.absorb(container, key.origins())
		e.store(target, container, key.String(), v)
	case ir.Spread:
		e.assign(target.First, v, local)
	case ir.Assign:
		if fallback := e.eval(target.First.Next); !v.is(text) || v.open {
			v = e.join(v, fallback)
		}
		e.assign(target.First, v, local)
	case ir.List:
		i := 0
		for part := target.First; part != nil; part, i = part.Next, i+1 {
			if v.is(list) && !v.open && i < len(v.items) && part.Op != ir.Spread {
				e.assign(part, e.within(v, v.items[i].value), local)
			} else {
				e.assign(part, e.tainted(v.origins().asPicked()), local)
			}
		}
	case ir.Dict:
		for part := target.First; part != nil; part = part.Next {
			if part.Op == ir.Pair {
				e.assign(part.First.Next, e.member(part, v, part.First.Text), local)
			} else {
				e.assign(part, v, local)
			}
		}
	}
}

func (e *engine) store(n *ir.Node, container *value, key string, v *value) {
	switch {
	case container == nil:
	case container.environment:
		e.export(key, v)
	case container.kind == namespace && container.function != nil:
		container.function.scope.declare(key, v)
	case container.stream != nil && key == "onmessage":
		e.invoke(n, v, e.tainted(container.taint))
	case key == "exports" && container.kind == object && len(container.items) == 1:
		container.items[0].value = v
	default:
		e.setField(container, key, v)
	}
}

func (e *engine) export(name string, v *value) {
	if t := v.origins(); t.hasSecret() && name != hole {
		e.exported[name] = t
	}
}

// share notes that something other functions can see has gained origins.
func (e *engine) share(before, after *taint) {
	if before == after || !after.isNotable() {
		return
	}
	if e.epoch++; after.secrets() != before.secrets() {
		e.secretEpoch++
	}
}
