package textfile

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/mergekey"
)

// SyntaxError is a mistake in a file that a person wrote.
type SyntaxError struct {
	File         string
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// ParseYAML returns the one document of the file called name, or nil if it is
// empty. It refuses what would silently be read as something else than was meant.
func ParseYAML(name string, data []byte) (*yaml.Node, error) {
	text := Decode(data)
	var documents []yaml.Node
	if err := yaml.Load([]byte(text), &documents, yaml.WithAllDocuments()); err != nil {
		line, column, reason := ExplainYAML(text, err)
		return nil, &SyntaxError{name, line, column, "not valid YAML: " + reason}
	}
	var filled *yaml.Node
	for i := range documents {
		switch document := &documents[i]; {
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
		case filled != nil:
			return nil, &SyntaxError{name, document.Content[0].Line, 1, "a second YAML document starts here; remove the --- above it"}
		default:
			if at, mistake := firstMistake(document); at != nil {
				return nil, &SyntaxError{name, at.Line, at.Column, mistake}
			}
			filled = document
		}
	}
	return filled, nil
}

// DecodeYAML fills out from the YAML file called name. An unknown key is an
// error with its line, and an empty file leaves out as it was.
func DecodeYAML(name string, data []byte, out any) error {
	document, err := ParseYAML(name, data)
	if document == nil {
		return err
	}
	return DecodeNode(name, document, out, yaml.WithKnownFields())
}

// DecodeNode fills out from a part of a document that ParseYAML has read.
func DecodeNode(name string, node *yaml.Node, out any, options ...yaml.Option) error {
	// The library's search for repeats compares every pair of keys, and keeps an error for each.
	options = append(options, yaml.WithUniqueKeys(false), yaml.WithPlugin(mergekey.New(mergekey.WithMultiple("combine"))))
	err := node.Load(out, options...)
	if all, ok := errors.AsType[*yaml.LoadErrors](err); ok && len(all.Errors) > 0 {
		err = all.Errors[0]
	}
	if err == nil {
		return nil
	}
	line, column, reason := ExplainYAML("", err)
	return &SyntaxError{name, line, column, reason}
}

const noBreakSpace = "\u00a0"

// ExplainYAML says where the library failed on a text, and names the cause if
// it lies in how the text was saved or pasted.
func ExplainYAML(text string, err error) (line, column int, reason string) {
	line, column, reason = 1, 1, err.Error()
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		line, column, reason = max(load.Mark.Line, 1), max(load.Mark.Column, 1), load.Message
	}
	lines := strings.SplitN(text, "\n", line+1)
	failed := lines[min(line, len(lines))-1]
	switch {
	case strings.Contains(text, "\x00"):
		reason = "it holds zero bytes, as UTF-16 does; save it as UTF-8"
	case strings.HasPrefix(failed, "```"):
		reason = "this is a Markdown fence; remove it"
	case strings.HasPrefix(strings.TrimLeft(failed, " "), "\t"):
		reason = "this line is indented with a tab; use spaces"
	case strings.Contains(text, noBreakSpace):
		reason += " (it holds a non-breaking space, which YAML does not take for a space)"
	case strings.ContainsAny(failed, "*$"):
		reason += " (quote any entry that holds ${...} or *)"
	}
	return line, column, reason
}

func firstMistake(node *yaml.Node) (at *yaml.Node, mistake string) {
	if strings.Contains(node.Value, "\ufffd") {
		return node, "this text is not UTF-8, so some of its letters are lost; save the file as UTF-8"
	}
	if node.Style == 0 && holdsFalseSpace(node.Value) {
		return node, "this line holds a non-breaking space, which YAML does not take for a space"
	}
	lines := map[string]int{}
	for i, child := range node.Content {
		if at, mistake = firstMistake(child); at != nil {
			return at, mistake
		}
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			if first, repeated := lines[child.Value]; repeated {
				return child, fmt.Sprintf("%q appears twice; merge it with line %d", child.Value, first)
			}
			lines[child.Value] = child.Line
		}
	}
	return nil, ""
}

// holdsFalseSpace reports whether plain text has a non-breaking space where a
// space would have indented it, or ended a key, a list's dash or the text.
func holdsFalseSpace(plain string) bool {
	before, after, found := strings.Cut(plain, noBreakSpace)
	return found && (before == "" || before == "-" || after == "" || strings.HasSuffix(before, ":") && !strings.Contains(before, " "))
}
