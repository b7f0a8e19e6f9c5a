package plugin

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/skill"
)

// maxValues bounds the frontmatter once its aliases are expanded, and maxDepth
// stops an alias that names what it lies in.
const maxValues, maxDepth = 100_000, 100

// inputOf returns the argument of a rule's check, as JSON.
func inputOf(b *skill.Bundle) (string, error) {
	w := valueWriter{room: maxValues}
	w.WriteString(`{"frontmatter":`)
	if b.Document.Frontmatter == nil {
		w.WriteString("{}")
	} else if w.node(b.Document.Frontmatter, 0); w.room < 0 {
		return "", errors.New("it is too large or too deeply nested")
	}
	w.WriteString(`,"body":`)
	w.text(strings.TrimSpace(b.Document.Body()))
	w.WriteString(`,"filePath":`)
	w.text(filepath.Join(b.Path, b.Document.File))
	return w.String() + "}", nil
}

// valueWriter turns YAML into JSON. Unlike decoding, it keeps the order of
// keys, and takes salvaged and repeated ones.
type valueWriter struct {
	strings.Builder
	room int
}

func (w *valueWriter) text(text string) {
	data, _ := json.Marshal(text) // a string cannot fail
	w.Write(data)
}

func (w *valueWriter) node(node *yaml.Node, depth int) {
	if w.room -= 1 + len(node.Value)/100; w.room < 0 || depth > maxDepth {
		w.room = -1
		return
	}
	separator := ""
	switch node.Kind {
	case yaml.AliasNode:
		w.node(node.Alias, depth+1)
	case yaml.MappingNode:
		w.WriteString("{")
		for pair := range slices.Chunk(node.Content, 2) {
			w.WriteString(separator)
			w.text(pair[0].Value)
			w.WriteString(":")
			w.node(pair[1], depth+1)
			separator = ","
		}
		w.WriteString("}")
	case yaml.SequenceNode:
		w.WriteString("[")
		for _, item := range node.Content {
			w.WriteString(separator)
			w.node(item, depth+1)
			separator = ","
		}
		w.WriteString("]")
	default:
		var value any
		if slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, node.Tag) && node.Decode(&value) == nil {
			if data, err := json.Marshal(value); err == nil {
				w.Write(data)
				return
			}
		}
		w.text(node.Value)
	}
}
