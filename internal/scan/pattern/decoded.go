package pattern

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/archive"
	"assay/internal/extract"
	"assay/internal/finding"
)

const (
	// maxLayers is how many times text may be encoded over again.
	maxLayers = 8
	// maxDecodings bounds the work on one bundle.
	maxDecodings = 100_000
)

// Decoded finds encoded and invisible text, and adds what it says to the
// contents' units and decodings.
func Decoded(contents *extract.Contents) {
	d := decoder{contents: contents, budget: archive.NewBudget()}
	for _, text := range contents.Texts {
		d.text(text, nil, 0)
	}
}

type decoder struct {
	contents *extract.Contents
	budget   *archive.Budget
	// placed has each file's units by where they start. It is built on first use.
	placed map[string][]placedUnit
}

type placedUnit struct {
	start, end int
	unit       *extract.Unit
}

func (d *decoder) text(text *extract.Text, within *extract.Unit, layer int) {
	var scattered []byte
	var first extract.Span
	for run := range invisibleRuns(text) {
		const shortest = 8
		switch message, encoding := spelled(run); {
		case len(message) >= shortest:
			d.add(run, encoding, []byte(message), nil, layer)
		case message != "":
			first = cmp.Or(first, run)
			scattered = append(scattered, message...)
		}
	}
	if len(scattered) >= 4 {
		d.add(first, tagEncoding, scattered, nil, layer)
	}
	folded := text.Folded().All()
	for _, b := range blobs(folded.String()) {
		at := folded.Slice(b.start, b.end)
		if layer == 0 {
			within = d.unitAt(at)
		}
		d.add(at, b.encoding, b.data, within, layer)
	}
}

func (d *decoder) add(at extract.Span, encoding string, data []byte, within *extract.Unit, layer int) {
	data, complete := inflated(data, d.budget)
	if !complete || layer == maxLayers || len(d.contents.Decodings) >= maxDecodings {
		unread := finding.Unread{File: at.Text.File, Reason: "it holds more encoded data, or more layers of it, than the limit"}
		if n := len(d.contents.Unread); n == 0 || d.contents.Unread[n-1] != unread {
			d.contents.Unread = append(d.contents.Unread, unread)
		}
		return
	}
	found := extract.Decoding{At: at, Encoding: encoding, Within: within}
	var inner []*extract.Text
	switch {
	case archive.Is(data):
		packed := extract.Packed(at, data, d.budget)
		found.Kind, found.Units, inner = "an archive", packed.Units, packed.Texts
		for _, unread := range packed.Unread {
			d.contents.Unread = append(d.contents.Unread, finding.Unread{File: at.Text.File, Reason: "in encoded data: " + unread.Reason})
		}
	case extract.Program(data) != "":
		found.Kind = extract.Program(data)
	case readable(data):
		found.Text = strings.ToValidUTF8(string(data), "\ufffd")
		found.Units, inner = extract.Fragment(at, found.Text), []*extract.Text{at.Derive(found.Text)}
	default:
		return
	}
	for _, unit := range found.Units {
		inherit(unit, within)
	}
	d.contents.Units = append(d.contents.Units, found.Units...)
	d.contents.Decodings = append(d.contents.Decodings, found)
	if encoding == "ROT13" { // it would only turn back
		return
	}
	for _, text := range inner {
		d.text(text, within, layer+1)
	}
}

// inherit gives decoded code the standing of its encoded form, so that a sample
// which a guide shows is no script.
func inherit(unit, within *extract.Unit) {
	if within == nil {
		return
	}
	unit.Section, unit.Lead = within.Section, within.Lead
	switch {
	case unit.Standing != extract.Script:
	case within.Standing == extract.Fence, within.Standing == extract.InlineCode, within.Standing == extract.Automatic, within.Standing == extract.Hidden:
		unit.Standing, unit.Label = within.Standing, within.Label
	case within.Language == extract.Prose && within.Standing != extract.Value:
		unit.Standing, unit.Lead = extract.InlineCode, within
	}
}

// unitAt returns the innermost unit that holds a span, or nil.
func (d *decoder) unitAt(at extract.Span) *extract.Unit {
	if d.placed == nil {
		d.placed = map[string][]placedUnit{}
		for _, unit := range d.contents.Units {
			span := unit.InFile()
			d.placed[span.Text.File] = append(d.placed[span.Text.File], placedUnit{span.Start, span.End, unit})
		}
		for _, units := range d.placed {
			slices.SortStableFunc(units, func(a, b placedUnit) int { return a.start - b.start })
		}
	}
	at = at.InFile()
	units := d.placed[at.Text.File]
	next, _ := slices.BinarySearchFunc(units, at.Start+1, func(u placedUnit, offset int) int { return u.start - offset })
	const farthest = 32
	for _, u := range slices.Backward(units[max(0, next-farthest):next]) {
		if u.end > at.Start {
			return u.unit
		}
	}
	return nil
}
