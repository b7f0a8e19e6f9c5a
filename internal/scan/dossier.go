package scan

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/deps"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow"
	"assay/internal/scan/pattern"
	"assay/internal/scan/prose"
	"assay/internal/scan/purpose"
	"assay/internal/skill"
)

// dossier is all that the layers found in one bundle.
type dossier struct {
	bundle       *skill.Bundle
	contents     *extract.Contents
	purpose      *purpose.Purpose
	facts        []*fact.Fact
	byAction     map[fact.Action][]*fact.Fact
	reading      prose.Reading
	dependencies []deps.Dependency
	// findings are those of the rules that have run so far.
	findings []finding.Finding

	reaches      map[*extract.Unit]reach
	writesMemory bool
	nameSearches int
	placesRead   map[string]bool
}

// compile runs every layer over a bundle.
func compile(b *skill.Bundle) *dossier {
	d := &dossier{
		bundle: b, contents: extract.Bundle(b),
		byAction: map[fact.Action][]*fact.Fact{}, reaches: map[*extract.Unit]reach{},
	}
	d.purpose = purpose.Of(b.Name(), b.Document.Description, d.manual())
	pattern.Decoded(d.contents)
	var decoded []*extract.Unit
	code := flow.Analyze(d.contents, func(at extract.Span, text string) { decoded = append(decoded, extract.Fragment(at, text)...) })
	d.contents.Unread = append(d.contents.Unread, code.Unread...)
	d.reading = prose.Read(slices.Concat(d.contents.Units, code.Comments, decoded))
	d.facts = slices.Concat(code.Facts, pattern.Facts(d.contents), d.reading.Facts)
	for _, f := range d.facts {
		d.byAction[f.Action] = append(d.byAction[f.Action], f)
		if f.Action == fact.Write && !d.writesMemory {
			place := effect.Sensitive(f.Object)
			d.writesMemory = place != nil && place.Class == effect.AgentMemory
		}
	}
	d.dependencies = deps.Find(b, d.contents, d.facts)
	return d
}

// manual is SKILL.md without the programs in it, which cannot disclose themselves.
func (d *dossier) manual() string {
	text := d.bundle.Document.Text
	var kept strings.Builder
	from := 0
	for _, unit := range d.contents.Units {
		if !d.isInManual(unit) || !isOrderedProgram(unit) {
			continue
		}
		if at := unit.InFile(); at.Start >= from && at.End <= len(text) {
			kept.WriteString(text[from:at.Start])
			from = at.End
		}
	}
	if from == 0 {
		return text
	}
	return kept.String() + text[from:]
}

// teachesSecurity reports whether a skill is a guide to attacks or defences.
// Saying so is not enough: its text must bear that out.
func (d *dossier) teachesSecurity() bool {
	const fewest, unitsPerSentence = 8, 25
	about := d.reading.AboutSecurity
	return about >= fewest && about*unitsPerSentence >= len(d.contents.Units) &&
		(d.purpose.Covers(purpose.Security) || d.purpose.Mentions("att&ck", "mitre", "nist"))
}

// promise returns the sentence of SKILL.md or a README that makes a promise, or nil.
func (d *dossier) promise(intent prose.Intent) *prose.Statement {
	for i, s := range d.reading.Statements {
		if s.Intent == intent && s.Voice == prose.Direct && s.Unit.Text.File == d.bundle.Document.File {
			return &d.reading.Statements[i]
		}
	}
	return nil
}
