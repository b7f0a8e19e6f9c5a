package extract

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/archive"
	"assay/internal/finding"
	"assay/internal/skill"
)

const (
	// maxNesting is how deep a document may sit in a fence in a document, and so on.
	maxNesting = 8
	// maxUnits bounds the memory that one bundle's units take.
	maxUnits = 1_000_000
)

// Bundle finds everything in a bundle that an agent could read or run.
func Bundle(b *skill.Bundle) *Contents {
	x := &extractor{Contents: &Contents{}, budget: archive.NewBudget()}
	if b.Document.File != "" {
		x.skillDocument(b.Document)
	}
	x.files("", b.Files, b.Document.File)
	return x.Contents
}

// skillDocument reads SKILL.md, and does not parse its frontmatter a second time if it can help it.
func (x *extractor) skillDocument(d skill.Document) {
	text := x.keep(&Text{File: d.File, Body: d.Text})
	header := d.Text[:d.BodyStart]
	// A "..." line ends a YAML document, and the tree lacks what follows it.
	if d.Err != nil || d.Frontmatter == nil || !strings.HasPrefix(text.String(), header) || strings.Contains(header, "\n...") {
		x.document(text, setting{})
		return
	}
	x.yamlTree(text.Slice(0, d.BodyStart), []yaml.Node{*d.Frontmatter}, setting{standing: Frontmatter})
	x.markdown(text.Slice(d.BodyStart, text.End), setting{})
}

// Fragment returns the units of a text that was decoded from a span. They are
// reported at the span. Code has the standing Script, and prose Hidden.
func Fragment(at Span, decoded string) []*Unit {
	x := &extractor{Contents: &Contents{}}
	text := fold(at.Derive(decoded)).All()
	switch language := sniff(text.String(), Prose); language {
	case Prose:
		x.markdown(text, setting{standing: Hidden, label: "encoded text"})
	default:
		x.code(text, language, setting{standing: Script, label: "encoded text"})
	}
	return x.Units
}

// Packed returns the contents of binary data, such as an archive or a program,
// that was decoded from a span. They are reported at the span.
func Packed(at Span, data []byte, budget *archive.Budget) *Contents {
	x := &extractor{Contents: &Contents{}, budget: budget}
	x.file(at.Text.File, data, nil)
	for _, text := range x.Texts {
		text.origin = at
	}
	return x.Contents
}

// extractor gathers the contents of one bundle.
type extractor struct {
	*Contents
	spare    []Unit // units are allocated in batches
	nesting  int
	archives int             // how many archives enclose the file at hand
	budget   *archive.Budget // for all that is unpacked or inflated
}

// setting is what a unit inherits from its surroundings.
type setting struct {
	standing      Standing
	label         string
	listed        bool
	section, lead *Unit
}

// as returns the setting for something that stands in another way. What is
// hidden stays hidden, and what a fence shows is not.
func (in setting) as(standing Standing, label string) setting {
	shown := in.standing == Fence && standing == Hidden
	if in.standing != Hidden && !shown || standing == Automatic {
		in.standing, in.label = standing, label
	}
	return in
}

// add records a unit, unless it is blank.
func (x *extractor) add(at Span, language Language, in setting) *Unit {
	if strings.TrimSpace(at.String()) == "" {
		return nil
	}
	if len(x.Units) >= maxUnits {
		x.unread(at.Text.File, "the skill has more than a million paragraphs and blocks")
		return nil
	}
	if len(x.spare) == 0 {
		x.spare = make([]Unit, min(max(len(x.Units)/2, 4), 256))
	}
	unit := &x.spare[0]
	x.spare = x.spare[1:]
	*unit = Unit{Span: at, Language: language, Standing: in.standing, Label: in.label, Listed: in.listed, Section: in.section, Lead: in.lead}
	x.Units = append(x.Units, unit)
	return unit
}

// keep records a file's text, and returns it with its disguises taken off.
func (x *extractor) keep(text *Text) Span {
	x.Texts = append(x.Texts, text)
	text.folded = fold(text)
	return text.folded.All()
}

func (x *extractor) odd(kind OddityKind, file, detail string) {
	x.Oddities = append(x.Oddities, Oddity{kind, (&Text{File: file}).All(), detail})
}

// unread records the first reason why a file was not analysed in full.
func (x *extractor) unread(file, reason string) {
	if n := len(x.Unread); n == 0 || x.Unread[n-1].File != file {
		x.Unread = append(x.Unread, finding.Unread{File: file, Reason: reason})
	}
}

// nested runs read one level deeper, or reports that the span lies too deep.
func (x *extractor) nested(at Span, read func()) {
	if x.nesting >= maxNesting {
		x.unread(at.Text.File, fmt.Sprintf("documents are nested more than %d deep", maxNesting))
		return
	}
	x.nesting++
	read()
	x.nesting--
}

// textFile reads a text file in the language that its content shows.
func (x *extractor) textFile(name, body string) {
	text := x.keep(&Text{File: name, Body: body})
	base := baseName(name)
	language := sniff(text.String(), languageOfFile(base))
	if language >= Python && language <= Batch && namesMedia(base) {
		x.odd(Disguised, name, "a script")
	}
	switch {
	case language == Prose:
		x.document(text, setting{})
	case base == "setup.py" && language == Python:
		x.code(text, language, setting{standing: Automatic, label: "install script"})
	default:
		x.code(text, language, setting{standing: Script})
	}
}

// code records a file or block that is not prose, and what is embedded in it.
func (x *extractor) code(at Span, language Language, in setting) {
	if language == Shell {
		at = withoutPrompts(at)
	}
	x.add(at, language.public(), in)
	switch language {
	case jsonData:
		x.json(at, in)
	case yamlData:
		x.yaml(at, in)
	case tomlData:
		x.toml(at, in)
	case markup:
		x.markup(at, in)
	case dockerfile:
		x.dockerfile(at, in)
	case makefile:
		x.makefile(at, in)
	case Data:
		x.dataLines(at, in)
	}
}
