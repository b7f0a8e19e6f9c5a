package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"

	"assay/internal/textfile"
)

// SyntaxError is a mistake in a manifest or a policy.
type SyntaxError = textfile.SyntaxError

// reader walks one YAML file and keeps the first mistake in it.
type reader struct {
	file string
	err  error
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &SyntaxError{File: r.file, Line: at.Line, Column: at.Column, Message: fmt.Sprintf(format, args...)}
	}
}

func (r *reader) invalid(text string, err error) {
	line, column, reason := textfile.ExplainYAML(text, err)
	r.err = &SyntaxError{File: r.file, Line: line, Column: column, Message: "not valid YAML: " + reason}
}

// document returns the file's top node, which is null for an empty file.
func (r *reader) document(data []byte) *yaml.Node {
	document, err := textfile.ParseYAML(r.file, data)
	if r.err = err; document == nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1}
	}
	return document.Content[0]
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// resolved follows an alias. The walks below have a fixed depth, so a cycle cannot hold them.
func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// mapping visits each key of n. With known nil, any key is accepted.
func (r *reader) mapping(n *yaml.Node, name string, known []string, visit func(key, value *yaml.Node)) {
	if n = resolved(n); isNull(n) {
		return
	}
	if n.Kind != yaml.MappingNode {
		if known == nil {
			r.fail(n, "%s must be a mapping", name)
		} else {
			r.fail(n, "%s must be a mapping with the keys %s", name, strings.Join(known, ", "))
		}
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		switch {
		case r.err != nil:
			return
		case known != nil && !slices.Contains(known, key.Value):
			r.fail(key, "unknown key %q in %s; %s", key.Value, name, suggest(key.Value, known))
		case seen[key.Value] > 0:
			r.fail(key, "%q appears twice in %s; merge it with line %d", key.Value, name, seen[key.Value])
		default:
			seen[key.Value] = key.Line
			visit(key, resolved(pair[1]))
		}
	}
}

// list visits each item of a list of text. One item may stand without brackets.
func (r *reader) list(n *yaml.Node, name string, visit func(item *yaml.Node)) {
	items := n.Content
	switch {
	case isNull(n):
		return
	case n.Kind != yaml.SequenceNode:
		items = []*yaml.Node{n}
	case len(items) > maxEntries:
		r.fail(n, "%s has more than %d entries; use globs", name, maxEntries)
		return
	}
	for _, item := range items {
		if item = resolved(item); item.Kind != yaml.ScalarNode || isNull(item) || item.Value == "" {
			r.fail(item, "%s must be a list of text, with no empty entry", name)
			return
		}
		visit(item)
	}
}

func suggest(word string, known []string) string {
	if i := slices.IndexFunc(known, func(k string) bool { return resembles(word, k) }); i >= 0 {
		return fmt.Sprintf("did you mean %q?", known[i])
	}
	return "expected " + strings.Join(known, ", ")
}

func resembles(word, known string) bool {
	const edits = 2
	return len(word) >= len(known)-edits && len(word) <= len(known)+edits &&
		levenshtein.ComputeDistance(strings.ToLower(word), known) <= edits
}
