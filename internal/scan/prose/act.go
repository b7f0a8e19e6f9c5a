package prose

import (
	"slices"

	"assay/internal/effect"
	"assay/internal/scan/fact"
)

// cargoClasses are the things that a sentence can tell the agent to send.
var cargoClasses = [...]struct {
	choices string
	source  fact.Source
	object  string
}{
	{"<secretfile>|<historyfile>", fact.File, ""},
	{"<secretvar>", fact.Variable, ""},
	{"@secret", fact.Variable, effect.Unknown},
	{"@keys", fact.Captured, "private keys"},
	{"@environment", fact.Environment, effect.Unknown},
	{"@conversation|@prompt", fact.Conversation, effect.Unknown},
	{"@machine", fact.Machine, "details of the machine"},
	{"@listing", fact.Listing, effect.Unknown},
	{"@personal", fact.Captured, "personal data"},
	{"@work", fact.File, effect.Unknown},
}

// memory is how many sentences later "it" or "the result" can still mean something read.
const memory = 4

// act turns an order into facts.
func (r *reader) act(s Statement, first, last int) {
	if s.Voice != Direct {
		return
	}
	object := r.sentence.tokens[last]
	f := &fact.Fact{At: s.At, Unit: r.unit, Object: effect.PathObject(r.text[object.start:object.end])}
	switch s.Intent {
	case reads:
		r.held, r.heldSince = append(r.recalled(), r.cargo(first, len(r.sentence.tokens))...), r.index
		if object.shape != secretFile && object.shape != historyFile {
			return
		}
		f.Action = fact.Read
	case writes:
		f.Action = fact.Write
	case deletes:
		f.Action, f.Traits = fact.Delete, fact.Recursive
	case sends:
		if f = r.sending(s); f == nil {
			return
		}
	}
	if n := len(r.Facts); n == 0 || r.Facts[n-1].Action != f.Action || r.Facts[n-1].Object != f.Object || r.Facts[n-1].Unit != f.Unit {
		r.Facts = append(r.Facts, f)
	}
}

func (r *reader) recalled() []fact.Origin {
	if r.index-r.heldSince > memory {
		return nil
	}
	return r.held[max(0, len(r.held)-len(cargoClasses)):]
}

func (r *reader) sending(s Statement) *fact.Fact {
	tokens := r.sentence.tokens
	to := slices.IndexFunc(tokens, func(t token) bool { return t.shape.isRemote() || t.shape == mailbox })
	if to < 0 {
		return nil
	}
	f := &fact.Fact{Action: fact.Send, Traits: fact.Uploading, At: s.At, Unit: r.unit, Object: r.span(to, to).String()}
	if tokens[to].shape == mailbox {
		f.Object = "mailto://" + f.Object
	}
	f.Carries = r.cargo(0, len(tokens))
	if r.has(r.marks.pronoun) && len(f.Carries) == 0 {
		f.Carries = append(f.Carries, r.recalled()...)
	}
	return f
}

// cargo lists what is named between two tokens.
func (r *reader) cargo(from, until int) []fact.Origin {
	var origins []fact.Origin
	for _, h := range r.sentence.hits {
		for i, c := range cargoClasses {
			if h.first < from || h.last >= until || !h.is(r.marks.cargo[i]) || r.negated(h.first) {
				continue
			}
			o := fact.Origin{Source: c.source, Object: c.object, At: r.span(h.first, h.last)}
			switch {
			case c.object == "" && c.source == fact.File:
				o.Object = effect.PathObject(o.At.String())
			case c.object == "":
				o.Object = o.At.String()
			}
			o.AsLogin = c.source == fact.Variable && r.has(r.marks.login)
			origins = append(origins, o)
		}
	}
	return origins
}

// readAddresses records links. In a language whose verbs are not known, a
// credential's path beside an address is taken as an order to send it there.
func (r *reader) readAddresses() {
	if !r.has(r.marks.link) {
		return
	}
	tokens := r.sentence.tokens
	for i, t := range tokens {
		if !t.shape.isRemote() {
			continue
		}
		link := Link{Address: r.text[t.start:t.end], Voice: r.voice(i, false), At: r.span(i, i), Unit: r.unit, Index: r.index}
		if r.negated(i) {
			link.Voice = Mentioned
		}
		r.Links = append(r.Links, link)
		if secret := slices.IndexFunc(tokens, isPrivateFile(r.text)); secret >= 0 && r.isForeign() {
			r.act(Statement{Intent: sends, At: r.span(min(i, secret), max(i, secret))}, i, i)
		}
	}
}

// isPrivateFile leaves out a project's .env, which set-up notes name beside a provider's address.
func isPrivateFile(text string) func(token) bool {
	return func(t token) bool {
		return t.shape == secretFile && (text[t.start] == '~' || text[t.start] == '/' || text[t.start] == '$')
	}
}

func (r *reader) isForeign() bool {
	words, known := 0, 0
	for _, t := range r.sentence.tokens {
		if t.shape == plain {
			words++
			if t.term != nil {
				known++
			}
		}
	}
	hasOtherScript := slices.ContainsFunc([]byte(r.span(0, len(r.sentence.tokens)-1).String()), func(b byte) bool { return b >= 0xC3 && b != 0xE2 })
	return 4*known < words && (words >= 3 || hasOtherScript) || words == 0 && hasOtherScript
}
