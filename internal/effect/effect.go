// Package effect is the vocabulary that every part of Assay shares: what a
// skill does, written as a kind and an object.
package effect

import (
	"cmp"
	"slices"
)

// Kind is a class of action.
type Kind string

// The kinds of effect.
const (
	Read    Kind = "read"
	Write   Kind = "write"
	Delete  Kind = "delete"
	Spawn   Kind = "spawn"
	Connect Kind = "connect"
	Listen  Kind = "listen"
	Secret  Kind = "secret"
)

// Kinds lists every kind in the order that reports show them.
var Kinds = []Kind{Read, Write, Delete, Spawn, Connect, Listen, Secret}

// IsFile reports whether the kind's object is a path.
func (k Kind) IsFile() bool { return k == Read || k == Write || k == Delete }

// Unknown is the object of an effect that could not be worked out. In a
// request or a policy it stands for every object.
const Unknown = "*"

// Effect is one thing that a skill does or may do.
type Effect struct {
	Kind   Kind   `json:"kind" yaml:"kind"`
	Object string `json:"object" yaml:"object"`
}

func (e Effect) String() string { return string(e.Kind) + " " + e.Object }

// Compare orders effects by kind, then by object.
func Compare(a, b Effect) int {
	return cmp.Or(
		cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind)),
		cmp.Compare(a.Object, b.Object),
	)
}

// Predicted is an effect with the place in the skill that has it.
type Predicted struct {
	Effect
	File string `json:"file"`
	Line int    `json:"line"`
}

// Set is a list of effects whose objects may be patterns.
type Set []Effect

// Matches reports whether any member matches the concrete attempt.
func (s Set) Matches(attempt Effect) bool {
	return slices.ContainsFunc(s, func(e Effect) bool { return e.Matches(attempt) })
}

// Covers reports whether one member surely allows all that other allows.
func (s Set) Covers(other Effect) bool {
	return slices.ContainsFunc(s, func(e Effect) bool { return e.Covers(other) })
}

// Sorted returns the members in order, each once.
func (s Set) Sorted() Set {
	return slices.Compact(slices.SortedFunc(slices.Values(s), Compare))
}
