package textfile

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/mergekey"
)

// DecodeYAML fills out from the YAML file called name. An unknown or repeated
// key is an error with its line, and an empty file leaves out as it was. A
// *yaml.Node gets the document, for DecodeNode.
func DecodeYAML(name string, data []byte, out any) error {
	var documents []yaml.Node
	if err := yaml.Load([]byte(Decode(data)), &documents, yaml.WithAllDocuments()); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var filled *yaml.Node
	for i := range documents {
		switch document := &documents[i]; {
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
		case filled != nil:
			return fmt.Errorf("%s:%d: a second YAML document starts here; remove the --- above it", name, document.Content[0].Line)
		default:
			filled = document
		}
	}
	if filled == nil {
		return nil
	}
	if first, second := repeatedKey(filled); second != nil {
		return fmt.Errorf("%s:%d: the key %q is repeated; merge it with line %d", name, second.Line, second.Value, first.Line)
	}
	if node, ok := out.(*yaml.Node); ok {
		*node = *filled
		return nil
	}
	return DecodeNode(name, filled, out, yaml.WithKnownFields())
}

// DecodeNode fills out from a part of a document that DecodeYAML has read.
func DecodeNode(name string, node *yaml.Node, out any, options ...yaml.Option) error {
	// The library's search for repeats compares every pair of keys, and keeps an error for each.
	options = append(options, yaml.WithUniqueKeys(false), yaml.WithPlugin(mergekey.New(mergekey.WithMultiple("combine"))))
	if err := node.Load(out, options...); err != nil {
		return fmt.Errorf("%s: %w", name, firstErrors(err))
	}
	return nil
}

func firstErrors(err error) error {
	const shown = 5
	if all, ok := errors.AsType[*yaml.LoadErrors](err); ok && len(all.Errors) > shown {
		return fmt.Errorf("%w, and %d more", &yaml.LoadErrors{Errors: all.Errors[:shown]}, len(all.Errors)-shown)
	}
	return err
}

func repeatedKey(node *yaml.Node) (first, second *yaml.Node) {
	seen := map[string]*yaml.Node{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			if earlier := seen[child.Value]; earlier != nil {
				return earlier, child
			}
			seen[child.Value] = child
		}
		if first, second = repeatedKey(child); second != nil {
			return first, second
		}
	}
	return nil, nil
}
