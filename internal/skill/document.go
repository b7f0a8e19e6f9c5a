package skill

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/textfile"
)

// Document is a SKILL.md.
type Document struct {
	// File is the name as it was saved, or empty if the bundle has none.
	File string
	// Text is the whole file, decoded, with LF line ends.
	Text string
	// BodyStart is the offset in Text at which the frontmatter has ended.
	BodyStart   int
	Name        string
	Description string
	// Frontmatter is a mapping whose lines count from the top of the file, or nil.
	// If Err is set, it holds what a forgiving agent would make of the keys.
	Frontmatter *yaml.Node
	// Err says why the frontmatter is not valid YAML.
	Err error
}

const (
	delimiter           = "---"
	maxFrontmatterBytes = 1 << 20
)

var (
	errUnclosed            = errors.New("it is never closed by a line of ---")
	errUnmarkedUTF16       = errors.New("it is UTF-16 with no byte order mark; save it as UTF-8")
	errNotMapping          = errors.New(`it holds no keys and values, such as "name: pdf"`)
	errFrontmatterTooLarge = errors.New("its frontmatter is larger than the limit of 1 MiB")
)

// Body is the text after the frontmatter.
func (d Document) Body() string { return d.Text[d.BodyStart:] }

// Field returns a top-level key of the frontmatter and its value, or nils.
func (d Document) Field(name string) (key, value *yaml.Node) {
	if d.Frontmatter == nil {
		return nil, nil
	}
	for i := 0; i+1 < len(d.Frontmatter.Content); i += 2 {
		if d.Frontmatter.Content[i].Value == name {
			return d.Frontmatter.Content[i], d.Frontmatter.Content[i+1]
		}
	}
	return nil, nil
}

// Parse reads a SKILL.md. It never fails: what is wrong is left for lint.
func Parse(file File) Document {
	d := Document{File: file.Path, Text: textfile.Decode(file.Data)}
	if !strings.Contains(d.Text, "\n") {
		d.Text = strings.ReplaceAll(d.Text, "\r", "\n") // the line ends of classic Mac OS
	}
	start := len(d.Text) - len(strings.TrimLeft(d.Text, " \t\n"))
	opening, _, _ := strings.Cut(d.Text[start:], "\n")
	if !isDelimiter(opening) {
		if strings.HasPrefix(strings.TrimLeft(opening, "\x00"), "-\x00-\x00-") {
			d.Err = errUnmarkedUTF16
		}
		return d
	}
	start += len(opening)
	end := closingLine(d.Text, start)
	if end < 0 {
		d.Err = errUnclosed
		return d
	}
	d.BodyStart = end + len(delimiter)
	if end > maxFrontmatterBytes {
		d.Err = errFrontmatterTooLarge
		return d
	}
	// Empty lines stand in for the top of the file, so that positions stay true.
	text := strings.Repeat("\n", strings.Count(d.Text[:start], "\n")) + d.Text[start:end]
	if d.Frontmatter, d.Err = parseMapping(text); d.Err != nil {
		d.Frontmatter = salvage(text)
	}
	d.Name, d.Description = d.text("name"), d.text("description")
	return d
}

func (d Document) text(field string) string {
	_, value := d.Field(field)
	if value != nil && value.Alias != nil {
		value = value.Alias
	}
	if value == nil || value.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(value.Value)
}

func isDelimiter(line string) bool { return strings.TrimRight(line, " \t") == delimiter }

// closingLine returns the offset of the first delimiter line after from, or -1.
func closingLine(text string, from int) int {
	for {
		i := strings.Index(text[from:], "\n"+delimiter)
		if i < 0 {
			return -1
		}
		from += i + 1
		if line, _, _ := strings.Cut(text[from:], "\n"); isDelimiter(line) {
			return from
		}
	}
}

func parseMapping(text string) (*yaml.Node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil || len(root.Content) == 0 {
		return nil, err
	}
	if root.Content[0].Kind != yaml.MappingNode {
		return nil, errNotMapping
	}
	return root.Content[0], nil
}
