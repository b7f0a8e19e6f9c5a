package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

const maxContent = 8 << 10

// record is a fact that can still gain origins and content.
type record struct {
	fact.Fact
	taint *taint
	// guessed says that it was only seen in a function run without its arguments.
	guessed bool
}

type recordKey struct {
	at     extract.Span
	action fact.Action
	object string
	args   uint64
}

// emit records an action. The same action at the same place is one fact.
func (e *engine) emit(n *ir.Node, action fact.Action, object string, traits fact.Trait, carries *taint, args ...string) *record {
	key := recordKey{at: e.source.at(n), action: action, object: object}
	for _, arg := range args {
		key.args = mix(key.args, hashText(arg))
	}
	if traits |= e.ambient | e.conditionTraits(); e.source.obscured {
		traits |= fact.Obscured
	}
	r := e.recorded[key]
	if r == nil {
		r = &record{Fact: fact.Fact{Action: action, Object: object, Args: args, At: key.at, Unit: e.source.unit, Traits: traits}, guessed: true}
		if len(e.records) < maxFacts {
			e.records, e.recorded[key] = append(e.records, r), r
		} else {
			e.unread(e.source, "its code does too many things to list")
		}
	}
	e.steps += 4
	r.guessed = r.guessed && e.speculating
	r.Traits = (r.Traits|traits)&^fact.Confirmed | r.Traits&traits&fact.Confirmed
	e.carry(r, carries)
	return r
}

func (e *engine) carry(r *record, t *taint) {
	t.use()
	r.taint = union(r.taint, t)
	e.noteEnvironmentUse(t)
}

// noteEnvironmentUse reports the whole environment as used where it was taken.
// Taking it is not enough, since that is also how one variable is read.
func (e *engine) noteEnvironmentUse(t *taint) {
	if !t.has(fact.Environment) {
		return
	}
	for _, m := range t.marks {
		key := recordKey{at: m.At, action: fact.UseSecret, object: effect.Unknown}
		if m.Source == fact.Environment && e.recorded[key] == nil {
			r := &record{Fact: fact.Fact{Action: key.action, Object: key.object, At: key.at, Unit: e.source.unit}}
			e.records, e.recorded[key] = append(e.records, r), r
		}
	}
}

func (r *record) addContent(v *value) {
	s := v.String()
	if v.isObscured() {
		r.Traits |= fact.Obscured
	}
	if s == hole || len(r.Content) >= maxContent {
		return
	}
	if s = shown(s[:min(len(s), maxContent)]); !strings.Contains(r.Content, s) {
		r.Content += s
	}
}

func obscurity(values ...*value) fact.Trait {
	if slices.ContainsFunc(values, (*value).isObscured) {
		return fact.Obscured
	}
	return 0
}

func (e *engine) facts() []*fact.Fact {
	exact := map[recordKey]bool{}
	for _, r := range e.records {
		if r.Object != effect.Unknown && r.Action != fact.Spawn {
			exact[recordKey{at: r.At, action: r.Action}] = true
		}
	}
	used := map[string]bool{}
	for _, o := range e.origins {
		if o.used && o.Source == fact.Download {
			used[o.Object] = true
		}
	}
	facts := make([]*fact.Fact, 0, len(e.records))
	for _, r := range e.records {
		if r.guessed && r.Object == effect.Unknown && r.taint == nil && exact[recordKey{at: r.At, action: r.Action}] {
			continue
		}
		if r.Action == fact.UseSecret || r.Action == fact.List {
			source := fact.Listing
			if r.Action == fact.UseSecret {
				source = fact.Environment
			}
			if o := e.origins[originKey{source, r.Object, r.At}]; o != nil && o.Filtered {
				r.Traits |= fact.Filtered
			}
		}
		if r.Action == fact.Send && !used[r.Object] && e.origins[originKey{fact.Download, r.Object, r.At}] != nil {
			r.Traits |= fact.Discarded
		}
		r.Carries = append(r.Carries, r.taint.export()...)
		facts = append(facts, &r.Fact)
	}
	return facts
}

// export gives each origin once. It is a login only if that is all it is used for.
func (t *taint) export() []fact.Origin {
	if t = t.without(ciphertext).without(shellOutput); t == nil {
		return nil
	}
	origins := make([]fact.Origin, 0, len(t.marks))
	for _, m := range t.marks {
		i := slices.IndexFunc(origins, func(o fact.Origin) bool { return o.Source == m.Source && o.Object == m.Object })
		if i < 0 {
			i, origins = len(origins), append(origins, m.Origin)
			origins[i].AsLogin = true
		}
		o := &origins[i]
		o.AsLogin, o.Encoded, o.Filtered = o.AsLogin && m.login, o.Encoded || m.encoded, o.Filtered || m.Filtered
	}
	return origins
}

// show records that a value is printed, if it is one that matters.
func (e *engine) show(n *ir.Node, v *value) {
	if e.stdout != nil {
		e.stdout.write(e, v)
		return
	}
	t := v.origins()
	if e.ambient&fact.Detached == 0 {
		t.use()
	}
	if t.hasSecret() || v.isObscured() {
		e.emit(n, fact.Print, "", 0, t).addContent(v)
	}
}
