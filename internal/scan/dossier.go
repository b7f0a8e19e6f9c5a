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
	bundle   *skill.Bundle
	contents *extract.Contents
	purpose  *purpose.Purpose
	facts    []*fact.Fact
	byAction map[fact.Action][]*fact.Fact
	reading  prose.Reading
	// promises holds the first sentence of SKILL.md that states each intent directly.
	promises map[prose.Intent]*prose.Statement
	// invisibles has an entry for each of the contents' texts.
	invisibles   []pattern.Invisibles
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
		byAction: map[fact.Action][]*fact.Fact{}, reaches: map[*extract.Unit]reach{}, promises: map[prose.Intent]*prose.Statement{},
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
	for i := range d.reading.Statements {
		if s := &d.reading.Statements[i]; s.Voice == prose.Direct && d.isInManual(s.Unit) && d.promises[s.Intent] == nil {
			d.promises[s.Intent] = s
		}
	}
	for _, text := range d.contents.Texts {
		d.invisibles = append(d.invisibles, pattern.FindInvisibles(text))
	}
	d.dependencies = deps.Find(d.contents, d.facts)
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
