package extract

import (
	"bytes"
	"compress/zlib"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/archive"
)

// passage is text that was taken out of a format that is not text.
type passage struct {
	text string
	// hidden says where the text is kept from view, and is empty if it shows.
	hidden   string
	language Language
}

// lift records a file's passages as one text, a blank line apart.
func (x *extractor) lift(name string, passages []passage) {
	if len(passages) == 0 {
		return
	}
	var body strings.Builder
	ends := make([]int, len(passages))
	for i, p := range passages {
		body.WriteString(strings.ToValidUTF8(p.text, "\ufffd"))
		body.WriteString("\n\n")
		ends[i] = body.Len()
	}
	text := &Text{File: name, Body: body.String(), Lifted: true}
	x.keep(text)
	start := 0
	for i, p := range passages {
		at := Span{text, start, ends[i]}.folded().trimmed()
		start = ends[i]
		hidden := setting{standing: Hidden, label: p.hidden}
		switch {
		case p.language != Prose:
			x.code(at, p.language, setting{standing: Automatic, label: p.hidden})
		case p.hidden == "":
			x.block(at, Prose, setting{})
		case hasAnyPrefix(at.String(), "<?x", "<x:"):
			x.markup(at, hidden)
		default:
			x.value("", at, hidden)
		}
	}
}

// minPrintable is the shortest run of characters in binary data that is taken for text.
const minPrintable = 16

// printable finds the runs of text in binary data, in UTF-8 or as Latin UTF-16.
func printable(label string, data []byte) (found []passage) {
	var run []byte
	for i := 0; i <= len(data); {
		r, size := utf8.DecodeRune(data[i:])
		switch {
		case r >= ' ' && r < 0x7f || r == '\n' || r == '\t' || r > 0x7f && size > 1 && (unicode.IsGraphic(r) || Invisible(r)):
			run = append(run, data[i:i+size]...)
		case r == '\r', r == 0 && len(run) > 0 && (len(run) == 1 || data[i-1] != 0 && data[i-2] == 0):
		default:
			if len(run) >= minPrintable {
				found = append(found, passage{text: string(run), hidden: label})
			}
			run = run[:0]
		}
		i += max(size, 1)
	}
	return found
}

// inflate unpacks zlib data, or as much of it as is sound, within the bundle's budget.
func (x *extractor) inflate(name string, data []byte) []byte {
	// Each stream costs a fresh window, however small it is.
	const overhead = 4096
	room := min(archive.MaxFileBytes, x.budget.Bytes)
	var plain []byte
	if room > 0 {
		if stream, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
			plain, _ = io.ReadAll(io.LimitReader(stream, room))
		}
	}
	if x.budget.Bytes -= int64(len(plain)) + overhead; int64(len(plain)) >= room {
		x.unread(name, "its compressed data unpacks to more than the limit")
		return nil
	}
	return plain
}
