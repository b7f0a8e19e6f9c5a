package skill

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// Salvaged is the tag of a value that is not valid YAML, and was taken as plain text.
const Salvaged = "!salvaged"

// maxSalvagedKeys bounds the work, since each key is parsed by itself.
const maxSalvagedKeys = 1000

// salvage reads broken frontmatter one top-level key at a time, as agents do
// with the commonest mistake: an unquoted colon in the description.
func salvage(text string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	start, startLine, offset, line := 0, 0, 0, 0
	for current := range strings.Lines(text) {
		if len(mapping.Content) == 2*maxSalvagedKeys {
			return mapping
		}
		if startsKey(current) {
			mapping.Content = append(mapping.Content, salvageEntry(text[start:offset], startLine)...)
			start, startLine = offset, line
		}
		offset, line = offset+len(current), line+1
	}
	mapping.Content = append(mapping.Content, salvageEntry(text[start:], startLine)...)
	if len(mapping.Content) == 0 {
		return nil
	}
	return mapping
}

func startsKey(line string) bool {
	key, _, found := strings.Cut(line, ":")
	return found && key != "" && key[0] != '-' && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

// salvageEntry returns the key and value of an entry that has linesAbove it.
func salvageEntry(entry string, linesAbove int) []*yaml.Node {
	if !startsKey(entry) {
		return nil
	}
	if mapping, err := parseMapping(entry); err == nil && mapping != nil {
		moveDown(mapping, linesAbove)
		return mapping.Content
	}
	key, value, _ := strings.Cut(entry, ":")
	column := len(entry) - len(strings.TrimLeft(value, " \t")) + 1
	return []*yaml.Node{
		{Kind: yaml.ScalarNode, Tag: "!!str", Value: key, Line: linesAbove + 1, Column: 1},
		{Kind: yaml.ScalarNode, Tag: Salvaged, Value: strings.Join(strings.Fields(value), " "), Line: linesAbove + 1, Column: column},
	}
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}
