package skill

import (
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
	Frontmatter *yaml.Node
	// Err says why the frontmatter is not valid YAML.
	Err error
}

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
	start := len(d.Text) - len(strings.TrimLeft(d.Text, " \t\n"))
	if !strings.HasPrefix(d.Text[start:], "---") {
		return d
	}
	length := strings.Index(d.Text[start:], "\n---")
	if length < 0 {
		return d
	}
	d.BodyStart = start + length + len("\n---")
	var root yaml.Node
	d.Err = yaml.Unmarshal([]byte(d.Text[:start+length]), &root)
	if d.Err == nil && len(root.Content) == 1 && root.Content[0].Kind == yaml.MappingNode {
		d.Frontmatter = root.Content[0]
	}
	if _, name := d.Field("name"); name != nil {
		d.Name = name.Value
	}
	if _, description := d.Field("description"); description != nil {
		d.Description = description.Value
	}
	return d
}
