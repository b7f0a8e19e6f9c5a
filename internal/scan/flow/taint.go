package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// origin is one place where a value entered the code.
type origin struct {
	fact.Origin
	// id is the same for origins that differ only in where they stand.
	id uint64
	// secret says that the value is a credential or as private as one.
	secret bool
	// used says that a response is looked at or passed on.
	used  bool
	alone taint
}

type originKey struct {
	source fact.Source
	object string
	at     extract.Span
}

// mark is an origin with what has happened to the value since.
type mark struct {
	*origin
	login, encoded bool
	// picked says that only a part of the value, such as one field, is left.
	picked bool
}

// taint is a set of marks. It never changes once made, and nil is the empty set.
type taint struct {
	marks   []mark
	sources uint16
	secret  bool
	hash    uint64
}

func (e *engine) origin(n *ir.Node, source fact.Source, object string) *taint {
	key := originKey{source, object, e.source.at(n)}
	o := e.origins[key]
	if o == nil {
		o = &origin{Origin: fact.Origin{Source: source, Object: object, At: key.at}, id: mix(uint64(source), hashText(object))}
		switch source {
		case fact.Variable, fact.Environment, fact.Captured, fact.Conversation:
			o.secret = true
		case fact.File:
			place := effect.Sensitive(object)
			o.secret = place != nil && place.Class.Confidential()
		}
		o.alone.add(mark{origin: o})
		e.origins[key] = o
	}
	return &o.alone
}

func mix(a, b uint64) uint64 {
	h := (a ^ b) * 0x9e3779b97f4a7c15
	return h ^ h>>29 + a
}

func hashText(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}

// lacks reports whether the mark would add something. Each class of mark has
// room of its own, so that harmless ones cannot crowd out a secret.
func (t *taint) lacks(m mark) bool {
	room := 3
	if m.secret || m.Source == fact.Machine {
		room = 8
	}
	for _, have := range t.marks {
		if have.Source != m.Source || have.secret != m.secret || have.login != m.login {
			continue
		}
		if room--; room == 0 || have.id == m.id && (have.encoded || !m.encoded) && (!have.picked || m.picked) {
			m.used = m.used || have.id != m.id // it can no longer be followed
			return false
		}
	}
	return true
}

// use records that the responses among the origins are put to some use.
func (t *taint) use() {
	if t.has(fact.Download) {
		for _, m := range t.marks {
			m.used = true
		}
	}
}

func (t *taint) add(m mark) {
	t.marks = append(t.marks, m)
	t.sources |= 1 << m.Source
	t.secret = t.secret || m.secret
	switch {
	case m.login:
		t.hash += m.id + 1
	case m.secret || m.Source == fact.Machine || m.Source == fact.Download:
		t.hash += m.id
	}
}

func union(a, b *taint) *taint {
	if a == nil || a == b {
		return b
	}
	if b == nil {
		return a
	}
	if len(a.marks) < len(b.marks) {
		a, b = b, a
	}
	result := a
	for _, m := range b.marks {
		if result.lacks(m) {
			if result == a {
				result = &taint{append(make([]mark, 0, len(a.marks)+len(b.marks)), a.marks...), a.sources, a.secret, a.hash}
			}
			result.add(m)
		}
	}
	return result
}

// rewrite returns the marks as changed, less those for which change returns false.
func (t *taint) rewrite(change func(mark) (mark, bool)) *taint {
	if t == nil || !slices.ContainsFunc(t.marks, func(m mark) bool { changed, keep := change(m); return !keep || changed != m }) {
		return t
	}
	result := &taint{}
	for _, m := range t.marks {
		if m, keep := change(m); keep && result.lacks(m) {
			result.add(m)
		}
	}
	if len(result.marks) == 0 {
		return nil
	}
	return result
}

func (t *taint) has(source fact.Source) bool { return t != nil && t.sources&(1<<source) != 0 }
func (t *taint) hasSecret() bool             { return t != nil && t.secret }

// isForeign reports whether the value came from the network or out of hiding.
func (t *taint) isForeign() bool {
	return t.has(fact.Download) || t.has(fact.Decoded) || t.has(fact.Decrypted)
}

func (t *taint) isNotable() bool {
	return t.hasSecret() || t.isForeign() || t.has(fact.Machine) || t.has(fact.Listing)
}

func (t *taint) signature() uint64 {
	if t == nil {
		return 0
	}
	return t.hash + uint64(t.sources)
}

// secrets is a signature of just the secrets that are not logins.
func (t *taint) secrets() (hash uint64) {
	if t.hasSecret() {
		for _, m := range t.marks {
			if m.secret && !m.login {
				hash += m.id
			}
		}
	}
	return hash
}

func (t *taint) only(source fact.Source) *taint {
	if !t.has(source) {
		return nil
	}
	return t.rewrite(func(m mark) (mark, bool) { return m, m.Source == source })
}

func (t *taint) without(source fact.Source) *taint {
	if !t.has(source) {
		return t
	}
	return t.rewrite(func(m mark) (mark, bool) { return m, m.Source != source })
}

func (t *taint) withoutLogins() *taint {
	if !t.hasSecret() {
		return t
	}
	return t.rewrite(func(m mark) (mark, bool) { return m, !m.login })
}

// asLogin marks the secrets that could be one credential. The environment never
// is, nor is a whole file unless it is in a header and holds just a token.
func (t *taint) asLogin(inHeader bool) *taint {
	if !t.hasSecret() {
		return t
	}
	return t.rewrite(func(m mark) (mark, bool) {
		switch {
		case m.Source == fact.Variable, m.Source == fact.Captured && strings.HasSuffix(m.Object, "token"), m.Object == "keychain":
			m.login = true
		case m.Source == fact.File && m.secret:
			m.login = m.login || m.picked || inHeader && strings.Contains(m.Object, "token")
		}
		return m, true
	})
}

func (t *taint) asEncoded() *taint {
	return t.rewrite(func(m mark) (mark, bool) { m.encoded = true; return m, true })
}

func (t *taint) asPicked() *taint {
	if !t.hasSecret() || !t.has(fact.File) {
		return t
	}
	return t.rewrite(func(m mark) (mark, bool) { m.picked = m.Source == fact.File; return m, true })
}

// markFiltered records that the environment or a listing was searched for secrets.
func (t *taint) markFiltered() {
	if t == nil {
		return
	}
	for _, m := range t.marks {
		m.Filtered = m.Filtered || m.Source == fact.Environment || m.Source == fact.Listing
	}
}
