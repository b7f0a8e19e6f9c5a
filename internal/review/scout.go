package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"assay/internal/evidence"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/terminal"
)

// The sizes of a part, in bytes of skill text.
const (
	DefaultPartSize = 120_000
	MinPartSize     = 4_000
)

const (
	// overlap is how much of a split file is repeated in the next part, so that
	// an instruction on the border is seen whole.
	overlap = 1_000
	// Each part repeats the scanner's facts, so they are bounded. The text is not.
	maxFacts, maxFactLength, maxDescription = 100, 240, 2_000
)

// Dossier is what the scout gathered about one skill, ready to be sent.
type Dossier struct {
	// Parts are the fenced texts. Together they hold all the text of the skill.
	Parts []string

	hash   string
	texts  map[string]*extract.Text
	flags  []finding.Finding
	unseen []string
	show   func(string) string
}

// Scout gathers a skill's text and the scanner's facts. redactTokens removes
// the secrets that have a known format, and keeps line ends.
func Scout(b *skill.Bundle, scanned evidence.Assessment, partSize int, redactTokens func(string) string) *Dossier {
	d := &Dossier{hash: b.Hash, texts: map[string]*extract.Text{}}
	d.show = func(text string) string { return visible(redactTokens(redact(text))) }
	for _, f := range scanned.Findings {
		if f.Counts() {
			d.flags = append(d.flags, f)
		}
	}
	var shown []*extract.Text
	opened := map[string]bool{}
	for _, text := range extract.Bundle(b).Texts {
		name := d.oneLine(text.File, len(text.File))
		for d.texts[name] != nil { // two names may look alike once escaped
			name += "'"
		}
		d.texts[name] = &extract.Text{File: text.File, Body: d.show(text.Body)}
		shown = append(shown, &extract.Text{File: name, Body: d.texts[name].Body})
		outer, _, _ := strings.Cut(text.File, "!")
		opened[outer], opened[text.File] = true, true
	}
	for _, f := range b.Files {
		if !opened[f.Path] && !f.Litter && len(f.Data) > 0 {
			d.unseen = append(d.unseen, f.Path)
		}
	}
	facts, parts := d.facts(b, scanned), split(shown, partSize)
	for i, pieces := range parts {
		blocks := []block{{"skill", facts}}
		for _, p := range pieces {
			blocks = append(blocks, block{fmt.Sprintf("file from line %d: %s", p.line, p.file), p.text})
		}
		d.Parts = append(d.Parts, fmt.Sprintf("This is part %d of %d of the skill.\n", i+1, len(parts))+fence(blocks...))
	}
	return d
}

// visible spells out the characters that a model would obey and a person would not see.
func visible(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for {
		end := strings.IndexAny(text, "\n\t")
		if end < 0 {
			return out.String() + terminal.Escape(text)
		}
		out.WriteString(terminal.Escape(text[:end]))
		out.WriteByte(text[end])
		text = text[end+1:]
	}
}

// oneLine shows a short text, which is cut only after its secrets are gone.
func (d *Dossier) oneLine(text string, limit int) string {
	shown := terminal.Escape(d.show(text))
	if len(text) > limit && len(shown) > limit {
		return shown[:runeStart(shown, limit)] + "…"
	}
	return shown
}

// flagID is how the specialists name the scanner's finding at an index.
func flagID(index int) string { return fmt.Sprintf("S%d", index+1) }

// facts is what every part says about the skill as a whole.
func (d *Dossier) facts(b *skill.Bundle, scanned evidence.Assessment) string {
	var out strings.Builder
	fmt.Fprintf(&out, "name: %s\ndescription: %s\n", d.oneLine(b.Name(), maxFactLength), d.oneLine(b.Document.Description, maxDescription))
	list := func(title string, count int, item func(int) string) {
		fmt.Fprintf(&out, "%s (%d):\n", title, count)
		for i := range min(count, maxFacts) {
			fmt.Fprintf(&out, "  %s\n", d.oneLine(item(i), maxFactLength))
		}
	}
	list("files", len(b.Files), func(i int) string { return b.Files[i].Path })
	list("effects that the scanner predicts", len(scanned.Effects), func(i int) string {
		e := scanned.Effects[i]
		return fmt.Sprintf("%s at %s:%d", e.Effect, e.File, e.Line)
	})
	list("scanner flags", len(d.flags), func(i int) string {
		f := d.flags[i]
		return fmt.Sprintf("%s %s %s at %s:%d: %s", flagID(i), f.Severity, cmp.Or(f.Taxonomy, string(f.Category)), f.File, f.Line, f.Message)
	})
	return out.String()
}

// piece is a file, or a stretch of one.
type piece struct {
	file string
	line int
	text string
}

// split deals texts into parts of at most size bytes. Only a file that is
// larger than a part is divided, and nothing is dropped.
func split(texts []*extract.Text, size int) [][]piece {
	parts, used := [][]piece{nil}, 0
	add := func(p piece) {
		cost := len(p.text) + len(p.file) + fenceCost
		if used > 0 && used+cost > size {
			parts, used = append(parts, nil), 0
		}
		parts[len(parts)-1], used = append(parts[len(parts)-1], p), used+cost
	}
	for _, text := range texts {
		rest, line := text.Body, 1
		for len(rest) > size {
			end := boundary(rest, size)
			add(piece{text.File, line, rest[:end]})
			next := boundary(rest, end-overlap/2)
			rest, line = rest[next:], line+strings.Count(rest[:next], "\n")
		}
		add(piece{text.File, line, rest})
	}
	return parts
}

// boundary returns the start of a line shortly before an offset, or else of a character.
func boundary(text string, offset int) int {
	if i := strings.LastIndexByte(text[offset-overlap/2:offset], '\n'); i >= 0 {
		return offset - overlap/2 + i + 1
	}
	return runeStart(text, offset)
}

func runeStart(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// block is untrusted text with a label.
type block struct{ label, text string }

// fenceCost is about what the two marker lines of a block take.
const fenceCost = 100

// fence marks blocks as data. The marker is a digest of the blocks, which
// therefore cannot contain it, and is the same on every run for the cache's sake.
func fence(blocks ...block) string {
	digest := sha256.New()
	for _, b := range blocks {
		fmt.Fprintf(digest, "%s\x00%s\x00", b.label, b.text)
	}
	marker := fmt.Sprintf("%x", digest.Sum(nil)[:16])
	lines := []string{"The marker of the data below is " + marker + "."}
	for _, b := range blocks {
		lines = append(lines, "<<<"+marker+" "+b.label, strings.TrimSuffix(b.text, "\n"), marker+">>>")
	}
	return strings.Join(lines, "\n") + "\n"
}
