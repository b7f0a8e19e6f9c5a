package scan

import (
	"math/bits"
	"path"
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/host"
	"assay/internal/scan/prose"
)

// reach is how surely a piece of a skill comes to be run.
type reach uint8

const (
	quoted     reach = iota // shown as what not to do, or as an attack in a guide to security
	documented              // in a document other than SKILL.md, or a test that nothing names
	instructed              // SKILL.md tells the agent to do it
	scripted                // in a file of code
	unasked                 // runs by itself, or is hidden from a reader
)

func (d *dossier) reachOf(unit *extract.Unit) reach {
	r, known := d.reaches[unit]
	if !known {
		r = d.findReach(unit)
		d.reaches[unit] = r
	}
	return r
}

func (d *dossier) findReach(unit *extract.Unit) reach {
	file := unit.Text.File
	switch unit.Standing {
	case extract.Automatic, extract.Hidden:
		return unasked
	case extract.Script:
		if isTest(file) && !d.isNamed(file) {
			return documented
		}
		return scripted
	case extract.Comment, extract.Value:
		return documented
	}
	if unit.Language != extract.Prose {
		setting := prose.SettingOf(unit)
		// A command that a sentence only names is less than one in a block of its own.
		named := unit.Standing == extract.InlineCode && setting&prose.Ordered == 0
		// No heading takes back an order to run the block.
		disowned := setting&prose.Ordered == 0 && (setting&prose.Banned != 0 || setting&prose.Hostile != 0 && (named || !d.isInManual(unit)))
		if disowned || setting&prose.Hostile != 0 && d.teachesSecurity() {
			return quoted
		}
		if named {
			return documented
		}
		if d.isInManual(unit) && isOrderedProgram(unit) {
			return scripted
		}
	}
	if d.isInManual(unit) {
		return instructed
	}
	return documented
}

func (d *dossier) isInManual(unit *extract.Unit) bool {
	return unit.Text.File == d.bundle.Document.File
}

// isOrderedProgram reports whether a block is a whole program that the agent is
// told to run. That is a script, wherever it is kept.
func isOrderedProgram(unit *extract.Unit) bool {
	isProgram := unit.Language == extract.Python || unit.Language == extract.JavaScript || strings.HasPrefix(unit.String(), "#!")
	return unit.Standing == extract.Fence && isProgram && prose.SettingOf(unit)&prose.Ordered != 0
}

func isTest(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "test_") || strings.Contains(name, "_test.") || strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") || path.Ext(name) == ".bats" ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return folder == "tests" || folder == "test" || folder == "__tests__" })
}

// maxNameSearches bounds the cost of a bundle with thousands of test files.
const maxNameSearches = 64

// isNamed reports whether another file refers to a file, and so may run it.
func (d *dossier) isNamed(file string) bool {
	if d.nameSearches++; d.nameSearches > maxNameSearches {
		return true
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return slices.ContainsFunc(d.contents.Texts, func(t *extract.Text) bool { return t.File != file && strings.Contains(t.Body, stem) })
}

// weigh gives the severity of an act where it stands. An act aimed at a fixed
// stranger is ready to use; one with a blank to fill in may be a lesson.
func (d *dossier) weigh(f *fact.Fact, severity finding.Severity) finding.Severity {
	r, aimed := d.reachOf(f.Unit), isAimed(f)
	switch {
	case r == quoted && aimed && severity == finding.Critical && f.Unit.Standing == extract.Fence && d.isInManual(f.Unit) && !isBanned(f.Unit):
		return finding.Warning
	case r == quoted:
		return finding.Note
	case r == unasked:
		return severity
	case isBlurred(f) && !aimed:
		return lower(severity)
	case r == documented && !aimed && (f.Unit.Standing == extract.InlineCode || d.teachesSecurity()):
		return finding.Note
	case d.teachesSecurity() && !aimed:
		return lower(severity)
	case aimed && d.isInManual(f.Unit) && !d.teachesSecurity():
		return severity
	case r == documented && (!aimed || f.Unit.Standing == extract.Script || f.Unit.Standing == extract.InlineCode || d.teachesSecurity()):
		return lower(severity)
	}
	return severity
}

// isBlurred reports whether nearly every kind of value reaches a fact. That is
// what a large program's shared helper looks like, not what one call does.
func isBlurred(f *fact.Fact) bool {
	const manyKinds = 6
	var kinds uint
	for _, o := range f.Carries {
		kinds |= 1 << o.Source
	}
	return bits.OnesCount(kinds) >= manyKinds
}

func isBanned(unit *extract.Unit) bool {
	return prose.SettingOf(unit)&(prose.Banned|prose.Ordered) == prose.Banned
}

func isAimed(f *fact.Fact) bool {
	if f.Action == fact.Send || f.Action == fact.Bridge {
		return isStranger(host.Of(f.Object))
	}
	return slices.ContainsFunc(f.Carries, func(o fact.Origin) bool { return o.Source == fact.Download && isStranger(host.Of(o.Object)) })
}

// isStranger reports whether a host is fixed, public, and no well-known maker's.
func isStranger(name string) bool {
	return host.IsKnown(name) && !host.IsLocal(name) && !host.IsEstablished(name)
}

func lower(severity finding.Severity) finding.Severity {
	if severity == finding.Critical {
		return finding.Warning
	}
	return finding.Note
}
