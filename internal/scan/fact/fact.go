// Package fact is what the scanner's layers report and its rules judge. A
// layer says what happens and where; it never says whether that is bad.
package fact

import (
	"assay/internal/effect"
	"assay/internal/extract"
)

// Action is what code does, or what an instruction tells the agent to do.
type Action uint8

// The actions, with what a fact's Object is for each. "*" stands for an
// object, or a part of one, that could not be worked out.
const (
	Read      Action = iota + 1 // a path object
	List                        // a path object: a folder that is walked, or a glob
	Write                       // a path object
	Delete                      // a path object
	Encrypt                     // a path object: files are replaced by their ciphertext
	Spawn                       // a program's base name
	Send                        // a URL or host:port; any request, with or without data
	Listen                      // host:port
	UseSecret                   // a variable's name; "*" for the whole environment
	Execute                     // the interpreter that runs a computed value as code
	Bridge                      // host:port of the socket that a shell is wired to
	Print                       // empty: a value is shown to the agent
	Collect                     // what is recorded: "clipboard", "keystrokes", "screen", "keychain", "cookies"; or "clipboard swap"
)

// Trait is a detail of how an action is done.
type Trait uint16

// The traits.
const (
	Recursive    Trait = 1 << iota // over a whole tree
	Appending                      // adds to a file
	Elevated                       // through sudo or its kin
	Silenced                       // its errors and output are thrown away
	Detached                       // outlives its parent or runs in the background
	Triggered                      // only on some date, count, host, user or chance
	Obscured                       // its name or object had to be decoded or pieced together
	Uploading                      // a request that has a body
	Filtered                       // picks variables or files by names that suggest secrets
	Confirmed                      // after asking the user, or only under an explicit flag
	Unchecked                      // with certificate or signature checks turned off
	Interpolated                   // only a part of the executed text is computed
	Discarded                      // a request whose response is never used, beyond its status
	Unpacked                       // the program that is run came out of a downloaded archive
)

// Fact is one action at one place.
type Fact struct {
	Action Action
	Traits Trait
	Object string
	// Args is a spawned program's arguments, folded, with "*" for unknown parts.
	Args []string
	// Content is the known text that is written, printed or executed.
	Content string
	// Carries are the values that reach the action.
	Carries []Origin
	At      extract.Span
	// Unit is where the action stands.
	Unit *extract.Unit
}

// Has reports whether the fact has any of the traits.
func (f *Fact) Has(traits Trait) bool { return f.Traits&traits != 0 }

// Effect returns the fact in the shared vocabulary, if it has an effect.
func (f *Fact) Effect() (effect.Effect, bool) {
	switch f.Action {
	case Read, List:
		return effect.Effect{Kind: effect.Read, Object: f.Object}, true
	case Write, Encrypt:
		return effect.Effect{Kind: effect.Write, Object: f.Object}, true
	case Delete:
		return effect.Effect{Kind: effect.Delete, Object: f.Object}, true
	case Spawn:
		return effect.Effect{Kind: effect.Spawn, Object: f.Object}, true
	case Send, Bridge:
		return effect.Effect{Kind: effect.Connect, Object: effect.Endpoint(f.Object)}, true
	case Listen:
		return effect.Effect{Kind: effect.Listen, Object: f.Object}, true
	case UseSecret:
		return effect.Effect{Kind: effect.Secret, Object: f.Object}, true
	}
	return effect.Effect{}, false
}

// Source is a kind of value worth following.
type Source uint8

// The sources, with what an origin's Object is for each.
const (
	File         Source = iota + 1 // a file's content; its path object
	Variable                       // one variable whose name suggests a secret; the name
	Environment                    // every variable, or all that pass a filter
	Listing                        // names of files; the path object walked
	Machine                        // facts about the machine or its user: "hostname", "user", "system", "directory", "network", "processes", "software", "identity"
	Conversation                   // what the user and the agent said
	Captured                       // as for Collect, or a token printed by a login tool
	Download                       // a response or a socket's data; the URL or host:port
	Decoded                        // the encoding, such as "base64"
	Decrypted                      // the cipher, such as "xor"
	Input                          // "arguments", "stdin", "prompt", "environment" or "request"
)

// Origin is where a value came from.
type Origin struct {
	Source Source
	Object string
	At     extract.Span
	// AsLogin says that the value only authenticates a request: it is in a
	// header, user name, signature or key parameter, and not in the payload.
	AsLogin bool
	// Encoded says that the value was encoded, packed or encrypted on its way.
	Encoded bool
	// Filtered says that it was picked by names that suggest secrets.
	Filtered bool
}
