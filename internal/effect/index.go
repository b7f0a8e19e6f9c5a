package effect

import (
	"iter"
	"strings"
)

// Index holds many patterns, and finds the few that could cover an effect
// without trying the rest.
type Index map[string]Set

// NewIndex files each pattern under the literal part of its object.
func NewIndex(patterns Set) Index {
	index := Index{}
	for _, pattern := range patterns {
		key := literalPart(pattern)
		index[key] = append(index[key], pattern)
	}
	return index
}

// literalPart is the folder, host or name that all of a pattern's matches share.
func literalPart(e Effect) string {
	object := e.Object
	if e.Kind == Connect || e.Kind == Listen {
		if object, _ = SplitEndpoint(object); !strings.HasPrefix(object, Unknown) {
			return object
		}
		return ""
	}
	root, rest := "", object
	if e.Kind.IsFile() {
		root, rest = SplitRoot(object)
	}
	wild := strings.IndexAny(rest, `*?[{\`)
	switch {
	case wild < 0 && !e.Kind.IsFile():
		return object
	case !e.Kind.IsFile():
		return ""
	case wild < 0:
		wild = len(rest)
	}
	return root + rest[:max(strings.LastIndex(rest[:wild], "/"), 0)]
}

// Covering yields the patterns that cover e.
func (index Index) Covering(e Effect) iter.Seq[Effect] {
	return func(yield func(Effect) bool) {
		for _, key := range keysOf(e) {
			for _, pattern := range index[key] {
				if pattern.Covers(e) && !yield(pattern) {
					return
				}
			}
		}
	}
}

// Covers is like Set.Covers.
func (index Index) Covers(e Effect) bool {
	for range index.Covering(e) {
		return true
	}
	return false
}

// keysOf lists every literal part that a pattern which covers e could have.
func keysOf(e Effect) []string {
	keys := []string{""}
	key := literalPart(e)
	if e.Kind.IsFile() {
		key = e.Object
		for i := 1; i < len(key); i++ {
			if key[i] == '/' {
				keys = append(keys, key[:i])
			}
		}
	}
	if key != "" {
		keys = append(keys, key)
	}
	return keys
}
