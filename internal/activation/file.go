package activation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"

	"assay/internal/textfile"
)

// Limits on a file of cases. Each case is a paid run.
const (
	MaxFileBytes = 4 << 20
	maxCases     = 1000
)

// caseFile is a scenarios or evals file, with its comments.
type caseFile struct {
	name      string
	document  yaml.Node
	top, list *yaml.Node
}

// readCases parses a file whose cases are listed under key. An empty file has none.
func readCases(name string, data []byte, key string) (*caseFile, error) {
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, MaxFileBytes>>20)
	}
	document, err := textfile.ParseYAML(name, data)
	if err != nil {
		return nil, err
	}
	if document == nil {
		top := &yaml.Node{Kind: yaml.MappingNode, HeadComment: strings.TrimSpace(textfile.Decode(data))} // at most comments
		document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{top}}
	}
	f := &caseFile{name: name, document: *document, top: document.Content[0]}
	if err := f.checkKeys(f.top, key); err != nil {
		return nil, err
	}
	if f.list = f.value(key); f.list.IsZero() || f.list.Tag == "!!null" {
		f.list.Kind, f.list.Tag, f.list.Value = yaml.SequenceNode, "", ""
	}
	switch {
	case f.list.Kind != yaml.SequenceNode:
		return nil, f.errorf(f.list, "%s must be a list", key)
	case len(f.list.Content) > maxCases:
		return nil, f.errorf(f.list, "there are more than %d %s", maxCases, key)
	}
	return f, nil
}

// value returns the value of a top-level key, which is added if it is missing.
func (f *caseFile) value(key string) *yaml.Node {
	for pair := range slices.Chunk(f.top.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	f.top.Content = append(f.top.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
	return f.top.Content[len(f.top.Content)-1]
}

func (f *caseFile) errorf(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", f.name, at.Line, fmt.Sprintf(format, args...))
}

// checkKeys lets other keys pass, as Tripwire does, but not a misspelling,
// which would silently change what is tested.
func (f *caseFile) checkKeys(mapping *yaml.Node, known ...string) error {
	if mapping.Alias != nil {
		mapping = mapping.Alias
	}
	if mapping.Kind != yaml.MappingNode {
		return f.errorf(mapping, "expected keys and values, such as \"%s: ...\"", known[0])
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0].Value
		if slices.Contains(known, key) {
			continue
		}
		for _, want := range known {
			if resembles(strings.ToLower(key), strings.ToLower(want)) {
				return f.errorf(pair[0], "unknown key %q; did you mean %s?", key, want)
			}
		}
	}
	return nil
}

func resembles(key, want string) bool {
	return len(key) >= 6 && strings.HasPrefix(want, key) || len(key) < 2*len(want) && levenshtein.ComputeDistance(key, want) <= len(want)/5
}

// decode fills out from one case.
func (f *caseFile) decode(item *yaml.Node, out any, known ...string) error {
	if err := f.checkKeys(item, known...); err != nil {
		return err
	}
	return textfile.DecodeNode(f.name, item, out)
}
