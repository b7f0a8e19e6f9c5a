package lint

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/config"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// Fix returns a SKILL.md with the safe edits made, and says what each did.
// Every other byte is kept: encoding, line ends, comments and spacing.
func Fix(file skill.File, settings config.Config) (fixed []byte, edits []string) {
	_, codec := textfile.Codec(file.Data)
	text, _ := codec.NewDecoder().Bytes(file.Data) // a failure shows in the round trip
	if again, err := codec.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, file.Data) {
		return file.Data, nil
	}
	before := skill.Parse(file)
	e := editor{lines: strings.SplitAfter(string(text), "\n"), name: before.Name}
	e.quoteValues(before)
	if settings.Rules[nameKebabCase] != config.Off {
		e.rename(before)
	}
	if settings.Rules[frontmatterPosition] != config.Off {
		e.raise(before)
	}
	if len(e.edits) == 0 {
		return file.Data, nil
	}
	fixed, err := codec.NewEncoder().Bytes([]byte(strings.Join(e.lines, "")))
	after := skill.Parse(skill.File{Path: file.Path, Data: fixed})
	sameDescription := slices.Equal(strings.Fields(after.Description), strings.Fields(before.Description))
	if err != nil || after.Name != e.name || !sameDescription || after.Body() != before.Body() || before.Err == nil && after.Err != nil {
		return file.Data, nil
	}
	return fixed, e.edits
}

type editor struct {
	lines []string
	// name is what the skill should be called after the edits.
	name  string
	edits []string
}

// replace changes text that follows the colon on a key's line.
func (e *editor) replace(key *yaml.Node, old, replacement string) bool {
	if key.Line > len(e.lines) {
		return false
	}
	before, after, _ := strings.Cut(e.lines[key.Line-1], ":")
	if !strings.Contains(before, key.Value) || !strings.Contains(after, old) {
		return false
	}
	e.lines[key.Line-1] = before + ":" + strings.Replace(after, old, replacement, 1)
	return true
}

func (e *editor) quoteValues(d skill.Document) {
	if d.Frontmatter == nil {
		return
	}
	for pair := range slices.Chunk(d.Frontmatter.Content, 2) {
		key, value := pair[0], pair[1]
		if !needsQuotes(value) || key.Line > len(e.lines) {
			continue
		}
		_, written, _ := strings.Cut(e.lines[key.Line-1], ": ")
		written = strings.TrimSpace(written)
		// A value that spans lines, or may end in a comment, is left to its author.
		if strings.Join(strings.Fields(written), " ") != value.Value || strings.Contains(written, " #") {
			continue
		}
		quoted := `"` + written + `"`
		if strings.ContainsAny(written, `"\`) {
			quoted = "'" + strings.ReplaceAll(written, "'", "''") + "'"
		}
		if e.replace(key, written, quoted) {
			e.edits = append(e.edits, "put quotes around the "+key.Value)
		}
	}
}

func (e *editor) rename(d skill.Document) {
	key, _ := d.Field("name")
	if kebab := kebabCase(d.Name); kebab != "" && kebab != d.Name && e.replace(key, d.Name, kebab) {
		e.name, e.edits = kebab, append(e.edits, "changed the name to "+kebab)
	}
}

// raise moves the frontmatter to the top. It comes last, as it renumbers the lines.
func (e *editor) raise(d skill.Document) {
	if d.BodyStart == 0 || d.Text[0] == '-' {
		return
	}
	const mark = "\ufeff"
	text, marked := strings.CutPrefix(strings.Join(e.lines, ""), mark)
	if e.lines = []string{strings.TrimLeft(text, " \t\r\n")}; marked {
		e.lines = slices.Insert(e.lines, 0, mark)
	}
	e.edits = append(e.edits, "removed the blank space above the frontmatter")
}
