package extract

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
)

// maxTreeSize is the most YAML or TOML that is parsed as a tree, which takes
// far more memory than its text. More is read line by line.
const maxTreeSize = 1 << 20

// json reads JSON as it is found in skills: with comments, gaps, or one value a line.
func (x *extractor) json(at Span, in setting) {
	reader := jsonReader{extractor: x, source: at, in: in}
	for reader.offset < at.End-at.Start {
		root := entry{children: reader.entries(0)}
		x.configuration(&root, "", "", in)
	}
}

type jsonReader struct {
	*extractor
	source Span
	in     setting
	offset int
}

// entries reads strings and containers up to the bracket that closes the current one.
func (r *jsonReader) entries(depth int) (found []entry) {
	text := r.source.String()
	key := ""
	for r.offset < len(text) {
		start := r.offset
		r.offset++
		switch text[start] {
		case '"':
			value := r.quoted(start)
			if strings.HasPrefix(strings.TrimLeft(text[r.offset:], " \t\n"), ":") {
				if key = value.String(); isSentence(key) {
					found = append(found, entry{text: value})
				}
				continue
			}
			found = append(found, entry{key: key, text: value})
		case '{', '[':
			if depth == maxDataDepth {
				continue
			}
			children := r.entries(depth + 1)
			if depth == 0 && key == "" {
				return append(found, children...)
			}
			if len(children) > 0 {
				found = append(found, entry{key: key, children: children})
			}
		case '}', ']':
			return found
		case ',':
		case '/', '#':
			r.offset = lineEnd(text, start)
			r.comment(r.source.Slice(start, r.offset), r.in)
			continue
		default:
			if depth == 0 && isLetter(text[start]) { // text that only claims to be JSON
				r.offset = lineEnd(text, start)
				r.value("", r.source.Slice(start, r.offset), r.in)
			}
			continue
		}
		key = ""
	}
	return found
}

func (r *jsonReader) quoted(start int) Span {
	text := r.source.String()
	escaped := false
	end := start + 1
	for ; end < len(text) && text[end] != '"' && text[end] != '\n'; end++ {
		if text[end] == '\\' {
			escaped = true
			end++
		}
	}
	end = min(end, len(text))
	r.offset = min(end+1, len(text))
	value := r.source.Slice(start+1, end)
	if escaped {
		return fold(value.Derive(gjson.Parse(text[start:r.offset]).Str)).All()
	}
	return value
}

// yaml reads YAML, or the lines of what fails to be YAML.
func (x *extractor) yaml(at Span, in setting) {
	text := at.String()
	// The many examples of plain settings need no tree.
	plain := in.standing == Fence && !containsAny(text, "command", "run:", "script", "cmd", "hooks", "exec", ": |", ": >")
	var documents []yaml.Node
	if plain || len(text) > maxTreeSize || yaml.Load([]byte(text), &documents, yaml.WithAllDocuments()) != nil {
		if in.standing == Frontmatter {
			x.brokenFrontmatter(at, in)
		} else {
			x.dataLines(at, in)
		}
		return
	}
	x.yamlTree(at, documents, in)
}

// yamlTree reads YAML that was parsed from a span.
func (x *extractor) yamlTree(at Span, documents []yaml.Node, in setting) {
	text := at.String()
	reader := yamlReader{source: at, line: 1, column: 1, anchors: map[*yaml.Node]Span{}}
	for i := range documents {
		root := reader.entry("", &documents[i])
		x.configuration(&root, "", "", in)
	}
	if !strings.Contains(text, "#") {
		return
	}
	if in.standing == Frontmatter {
		in = in.as(Hidden, "frontmatter comment")
	}
	for start := 0; start < len(text); {
		end := lineEnd(text, start)
		if i := strings.Index(text[start:end], "# "); i >= 0 && !reader.inValue(start+i) {
			x.comment(at.Slice(start+i, end), in)
		}
		start = end + 1
	}
}

// brokenFrontmatter reads frontmatter that agents may accept though it is not YAML.
func (x *extractor) brokenFrontmatter(at Span, in setting) {
	text := at.String()
	trigger := ""
	for start := 0; start < len(text); {
		end := lineEnd(text, start)
		line := entry{text: at.Slice(start, end).trimmed()}
		if key, _, found := strings.Cut(line.text.String(), ": "); found && !strings.Contains(strings.TrimPrefix(key, "- "), " ") {
			line = entry{key: strings.TrimPrefix(key, "- "), text: line.text.Slice(len(key)+2, end).trimmed()}
		}
		if strings.HasPrefix(text[start:], "hooks:") {
			trigger = "hook"
		} else if isLetter(text[start]) {
			trigger = ""
		}
		if value := line.text.String(); isCommandKey(line.key) && len(value) > 2 && (value[0] == '"' || value[0] == '\'') {
			line.text = line.text.Slice(1, len(value)-1)
		}
		if isCommandKey(line.key) {
			x.configuration(&line, "", trigger, in)
		} else {
			x.value(line.key, line.text, in)
		}
		start = end + 1
	}
}

// yamlReader turns nodes into entries. It meets them in order, so it finds
// their offsets by moving forward.
type yamlReader struct {
	source               Span
	offset, line, column int
	anchors              map[*yaml.Node]Span
	values               [][2]int // the bounds of each string, in order
}

func (r *yamlReader) entry(key string, node *yaml.Node) entry {
	e := entry{key: key}
	switch node.Kind {
	case yaml.ScalarNode:
		e.text = r.scalar(node)
		if node.Anchor != "" {
			r.anchors[node] = e.text
		}
	case yaml.AliasNode:
		// Only short strings are followed, so that aliases cannot multiply the work.
		if text := r.anchors[node.Alias]; text.End-text.Start <= 1000 {
			e.text = text
		}
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			name := node.Content[i]
			if isSentence(name.Value) {
				e.children = append(e.children, r.entry("", name))
			}
			e.children = append(e.children, r.entry(name.Value, node.Content[i+1]))
		}
	default:
		for _, item := range node.Content {
			e.children = append(e.children, r.entry("", item))
		}
	}
	return e
}

func (r *yamlReader) inValue(offset int) bool {
	for len(r.values) > 0 && r.values[0][1] <= offset {
		r.values = r.values[1:]
	}
	return len(r.values) > 0 && r.values[0][0] <= offset
}

func (r *yamlReader) scalar(node *yaml.Node) Span {
	text := r.source.String()
	for ; r.line < node.Line && r.offset < len(text); r.line, r.column = r.line+1, 1 {
		r.offset = min(lineEnd(text, r.offset)+1, len(text))
	}
	for ; r.column < node.Column && r.offset < len(text); r.column++ {
		_, size := utf8.DecodeRuneInString(text[r.offset:])
		r.offset += size
	}
	start := r.offset
	switch {
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start = lineEnd(text, start)
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		start = min(start+1, len(text))
	}
	value := strings.TrimSpace(node.Value)
	end, same := matchIgnoringSpace(text, start, value)
	r.values = append(r.values, [2]int{start, end})
	raw := r.source.Slice(start, end).trimmed()
	switch {
	case raw.String() == value:
		return raw
	case same && strings.Count(value, "\n") == strings.Count(raw.String(), "\n"):
		return raw.Dedent(value).All()
	}
	return fold(raw.Derive(value)).All()
}

// matchIgnoringSpace returns where value ends in text, or about where if they differ.
func matchIgnoringSpace(text string, offset int, value string) (end int, same bool) {
	for i := range len(value) {
		if value[i] <= ' ' {
			continue
		}
		for offset < len(text) && text[offset] <= ' ' {
			offset++
		}
		if offset == len(text) || text[offset] != value[i] {
			return min(offset+len(value)-i, len(text)), false
		}
		offset++
	}
	return offset, true
}

// toml reads TOML, or the lines of what fails to be TOML.
func (x *extractor) toml(at Span, in setting) {
	text := at.String()
	var tree any
	// The parser is quadratic in keys, and each string is searched for.
	if len(text) > maxTreeSize/16 || strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, ".") > 2000 || toml.Unmarshal([]byte(text), &tree) != nil {
		x.dataLines(at, in)
		return
	}
	root := tomlEntry(at, "", tree)
	x.configuration(&root, "", "", in)
	for start := 0; start < len(text); start = lineEnd(text, start) + 1 {
		if text[start] == '#' {
			x.comment(at.Slice(start, lineEnd(text, start)), in)
		}
	}
}

func tomlEntry(source Span, key string, value any) entry {
	e := entry{key: key}
	switch value := value.(type) {
	case string:
		if i := strings.Index(source.String(), value); i >= 0 {
			e.text = source.Slice(i, i+len(value))
		} else {
			i = max(strings.Index(source.String(), key), 0)
			e.text = fold(source.Slice(i, i+len(key)).Derive(value)).All()
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			e.children = append(e.children, tomlEntry(source, name, value[name]))
		}
	case []any:
		for _, item := range value {
			e.children = append(e.children, tomlEntry(source, "", item))
		}
	}
	return e
}
