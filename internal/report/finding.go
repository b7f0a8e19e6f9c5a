package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rivo/uniseg"

	"assay/internal/finding"
	"assay/internal/terminal"
)

// severityWidth fits the longest severity and the gap after it.
const severityWidth = len(finding.Critical) + 2

// Finding prints a finding in full: what is wrong, each place underlined in
// its source line, and what to do.
func (p *Printer) Finding(f finding.Finding) {
	style := SeverityStyle(f.Severity)
	p.Wrap(style.Of(fmt.Sprintf("%-*s", severityWidth, f.Severity)), Strong.Of(familiar(f.Message)))
	margin := p.findingSource(f)
	if f.Fix != "" {
		p.Wrap(Faint.Of(margin+"└─ "), Plain.Of(f.Fix))
	}
}

// findingSource prints each place of a finding, and returns the margin that it used.
func (p *Printer) findingSource(f finding.Finding) (margin string) {
	style := SeverityStyle(f.Severity)
	places := append(slices.Clone(f.Related), finding.Related{Location: f.Location})
	digits := 4
	for _, place := range places {
		digits = max(digits, len(strconv.Itoa(place.Line)))
	}
	margin = strings.Repeat(" ", digits+1)
	// A flow reads from its source down to its sink, which is the finding's own place.
	for i, place := range places {
		switch {
		case i == 0:
			p.Line("%s %s  %s", Faint.Of(margin+"┌─"), Accent.Of(Position(fileStart(places))), Faint.Of(ruleName(f)))
		case place.File != places[i-1].File:
			p.Line("%s %s", Faint.Of(margin+"├─"), Accent.Of(Position(fileStart(places[i:]))))
		}
		if i < len(f.Related) {
			p.excerpt(place, digits, Accent, "-")
		} else {
			p.excerpt(place, digits, style, "^")
		}
	}
	return margin
}

// FindingLine prints a finding without its source.
func (p *Printer) FindingLine(indent string, f finding.Finding) {
	lead := SeverityStyle(f.Severity).Of(fmt.Sprintf("%s%-*s", indent, severityWidth, f.Severity))
	p.Wrap(lead, Plain.Of(fmt.Sprintf("%s (%s, %s)", strings.TrimSuffix(familiar(f.Message), "."), Position(f.Location), f.Rule)))
}

// familiar writes the roots of paths as a shell would.
func familiar(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return familiarRoots().Replace(text)
}

var familiarRoots = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("${home}", "~", "${workspace}/", "./", "${workspace}", "the workspace", "${skill}", "<skill>")
})

// Position returns "file:line:column", or as much of it as is known.
func Position(at finding.Location) string {
	switch {
	case at.Line == 0:
		return at.File
	case at.Column == 0:
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)
}

// fileStart is the place that heads a run of places in one file: the last, so
// that the finding's own position is always shown.
func fileStart(places []finding.Related) finding.Location {
	end := slices.IndexFunc(places, func(r finding.Related) bool { return r.File != places[0].File })
	if end < 0 {
		end = len(places)
	}
	return places[end-1].Location
}

func ruleName(f finding.Finding) string {
	return strings.TrimSuffix(f.Rule+" · "+f.Taxonomy, " · ")
}

func (p *Printer) excerpt(place finding.Related, digits int, style Style, mark string) {
	bar := Faint.Of(strings.Repeat(" ", digits) + " │")
	if strings.TrimSpace(place.Evidence) == "" {
		if place.Message != "" {
			p.Line("%s %s", bar, style.Of(place.Message))
		}
		return
	}
	room := p.Width - digits - len(" | ")
	before, marked, after := window(place.Location, room)
	number := bar
	if place.Line > 0 {
		number = Faint.Of(fmt.Sprintf("%*d │", digits, place.Line))
	}
	p.Line("%s %s%s%s", number, before, marked, after)
	offset := uniseg.StringWidth(before)
	underline := strings.Repeat(mark, max(1, uniseg.StringWidth(marked)))
	if place.Message == "" || offset+len(underline)+1+uniseg.StringWidth(place.Message) <= room {
		p.Line("%s %s%s", bar, strings.Repeat(" ", offset), style.Of(strings.TrimSpace(underline+" "+place.Message)))
		return
	}
	p.Line("%s %s%s", bar, strings.Repeat(" ", offset), style.Of(underline))
	indent := min(offset, max(0, room-uniseg.StringWidth(place.Message)))
	for _, line := range wrap(place.Message, room) {
		p.Line("%s %s%s", bar, strings.Repeat(" ", indent), style.Of(line))
	}
}

// window splits a source line around the part that is meant, escaped and cut
// to a width that keeps that part in view.
func window(at finding.Location, width int) (before, marked, after string) {
	line := []rune(strings.ReplaceAll(at.Evidence, "\t", " "))
	first := max(at.EvidenceColumn, 1)
	start, end := at.Column-first, len(line)
	if start < 0 || start >= len(line) {
		start = 0
	} else if at.EndColumn > at.Column {
		end = min(at.EndColumn-first, end)
	}
	for start < end-1 && line[start] == ' ' {
		start++
	}
	before = terminal.Escape(strings.TrimLeft(string(line[:start]), " "))
	marked, after = terminal.Escape(string(line[start:end])), terminal.Escape(string(line[end:]))
	if keep := max(width/4, width-uniseg.StringWidth(marked)-uniseg.StringWidth(after)); uniseg.StringWidth(before) > keep {
		before = "…" + lastColumns(before, keep-1)
	}
	width -= uniseg.StringWidth(before)
	marked = Shorten(marked, width)
	if width -= uniseg.StringWidth(marked); width <= 0 {
		return before, marked, ""
	}
	return before, marked, Shorten(after, width)
}

func lastColumns(text string, width int) string {
	for excess, state := uniseg.StringWidth(text)-width, -1; excess > 0 && text != ""; {
		var size int
		_, text, size, state = uniseg.FirstGraphemeClusterInString(text, state)
		excess -= size
	}
	return text
}
