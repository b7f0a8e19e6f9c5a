package flow

import (
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// resolved returns what a library's property holds, and any other value as it is.
func (e *engine) resolved(n *ir.Node, v *value) *value {
	if v == nil || v.api == nil || !v.api.property {
		return v
	}
	c := e.newCall(n)
	defer e.endCall()
	return v.api.run(c)
}

func (e *engine) member(n *ir.Node, of *value, name string) *value {
	if found := e.declaredMember(of, name); found != nil {
		if found.is(callable) && found.function.owner != nil && of.is(object) {
			bound := e.value(value{kind: callable, function: found.function, holder: of})
			if containsAny(found.function.heading(), "property\n", "property\r", " get ") {
				return e.invoke(n, bound)
			}
			return bound
		}
		return e.within(of, e.resolved(n, found))
	}
	switch {
	case of == nil:
		return nil
	case name == "default" || name == "__dict__" || name == "promises" && of.api != nil:
		return of
	case of.environment:
		return e.variable(n, name)
	case of.stream != nil && (name == "stdin" || name == "stdout" || name == "headers"):
		return of
	case of.kind == object && !of.open:
		return nil
	}
	switch name {
	case "href":
		return of
	case "length":
		return e.length(of)
	case "status", "status_code", "statusCode", "ok", "size", "st_size", "returncode", "shape":
		return nil
	case "parent":
		return e.mapText(of, parentPath)
	case "transcript_path":
		return e.transcript(n)
	}
	return e.tainted(of.taint.asPicked())
}

func (e *engine) transcript(n *ir.Node) *value {
	return e.tainted(e.origin(n, fact.Conversation, "transcript"))
}

// within returns an element with the origins that its container got as a whole.
func (e *engine) within(container, v *value) *value {
	if container.kind == list && container.obscured && v.is(text) && !v.obscured {
		v = e.retext(v, v.text)
		v.obscured = true
	}
	return v
}

// declaredMember returns a member that the code or a library gave the value, or nil.
func (e *engine) declaredMember(of *value, name string) *value {
	switch {
	case of == nil:
		return nil
	case of.api != nil:
		if known := of.api.members[name]; known != nil {
			return &known.value
		}
		return nil
	case of.kind == namespace:
		if of.function != nil {
			if v := of.function.scope.get(name); v != nil {
				return v
			}
		}
		if m := e.localModule(name, extract.Python); m != nil {
			return e.runModule(m)
		}
		return nil
	}
	if v := of.field(name); v != nil || of.function == nil {
		return v
	}
	return of.function.inherited(name)
}

func (e *engine) index(n *ir.Node, of, key *value) *value {
	if of == nil {
		return nil
	}
	if of.taint.use(); key.is(text) && key.text != hole {
		result := e.member(n, of, key.text)
		for other := key.other; other != nil; other = other.other {
			result = e.join(result, e.member(n, of, other.text))
		}
		if result != nil && result.api != nil && key.obscured {
			return e.value(value{api: result.api, obscured: true})
		}
		return result
	}
	if of.environment && !key.origins().has(fact.Environment) {
		return e.variable(n, hole)
	}
	if key.is(number) && !of.open {
		i := key.number
		if size := len(of.items) + len(of.text); i < 0 {
			i += size
		}
		if of.kind == list && i >= 0 && i < len(of.items) {
			return e.within(of, of.items[i].value)
		}
		if s, ok := of.constant(); ok && i >= 0 && i < len(s) {
			return e.retext(of, s[i:i+1])
		}
	}
	if len(of.items) > maxFields {
		return e.tainted(of.taint)
	}
	v := e.element(of)
	return e.retaint(v, v.origins().asPicked())
}
