package extract

import (
	"bytes"
	"encoding/ascii85"
	"io"
	"slices"
	"strconv"
	"strings"

	"assay/internal/archive"
	"assay/internal/textfile"
)

type pdfObject struct {
	pdfValue
	stream string
	shown  bool
}

// pdfReader reads every object in a file, those of earlier revisions too.
type pdfReader struct {
	*extractor
	name    string
	objects []*pdfObject
	byID    map[string]*pdfObject
	fonts   map[*pdfObject]*pdfFont
	found   []passage
	// room is how much text, and how many values and glyph codes, the file may still yield.
	room int
}

// pdf reads a PDF's text, notes, scripts and attachments. It reports whether the data is one.
func (x *extractor) pdf(name string, data []byte) bool {
	r := pdfReader{extractor: x, name: name, byID: map[string]*pdfObject{}, fonts: map[*pdfObject]*pdfFont{}, room: 1<<20 + min(64*len(data), archive.MaxFileBytes)}
	source := string(data)
	rest := r.index(source)
	if !slices.ContainsFunc(r.objects, func(o *pdfObject) bool { return o.get("Type").text == "Page" }) && !strings.Contains(source, "/Encrypt") {
		return false
	}
	if strings.Contains(rest, "/Encrypt") || slices.ContainsFunc(r.objects, func(o *pdfObject) bool { return o.get("Encrypt").kind != pdfEnd }) {
		x.unread(name, "an encrypted PDF")
		return true
	}
	for _, o := range r.objects {
		if o.get("Subtype").text == "Form" {
			r.show(o.get("Resources"), o)
		} else if contents := o.get("Contents"); o.get("Type").text == "Page" {
			streams := []*pdfObject{r.resolve(contents)}
			for _, part := range streams[0].items {
				if r.room--; r.room <= 0 || streams[0].kind != pdfList {
					break
				}
				streams = append(streams, r.resolve(part))
			}
			r.show(r.resources(o), streams...)
		}
	}
	for i, o := range r.objects {
		r.inspect(o.pdfValue)
		switch kind := o.get("Type").text; {
		case o.shown:
		case kind == "EmbeddedFile":
			r.attachment(name+"!attachment-"+strconv.Itoa(i+1), o)
		case kind == "Metadata":
			r.found = append(r.found, printable("PDF metadata", r.decode(o))...)
		case o.kind == pdfDictionary && len(o.items) <= 4 && o.stream != "" && o.get("Length1").kind == pdfEnd && o.get("N").kind == pdfEnd:
			r.show(pdfValue{}, o) // content that no page names
		}
	}
	if r.room <= 0 {
		x.unread(name, "a PDF that expands to more text than the limit")
	}
	x.lift(name, r.found)
	if end := strings.LastIndex(source, "%%EOF"); end >= 0 {
		x.trailer(name, data[end+len("%%EOF"):])
	}
	return true
}

// index finds the objects, and returns what follows the last.
func (r *pdfReader) index(source string) string {
	for r.room > 0 {
		at := strings.Index(source, "obj")
		if at < 0 {
			return source
		}
		before := strings.Fields(source[max(0, at-24):at])
		if source = source[at+len("obj"):]; len(before) < 2 || strings.Trim(before[len(before)-1], "0123456789") != "" {
			continue
		}
		lexer := pdfLexer{rest: source}
		o := r.define(before[len(before)-2], &lexer)
		source = strings.TrimLeft(lexer.rest, " \t\r\n")
		if stream, has := strings.CutPrefix(source, "stream"); has {
			stream = strings.TrimPrefix(strings.TrimPrefix(stream, "\r"), "\n")
			length, _ := strconv.Atoi(o.get("Length").text)
			if length < 0 || length > len(stream) || !strings.Contains(stream[length:min(len(stream), length+12)], "endstream") {
				length = 0
			}
			tail, rest, _ := strings.Cut(stream[length:], "endstream")
			o.stream, source = stream[:length+len(tail)], rest
			if len(o.items) > 2*maxPDFKeys {
				r.unread(r.name, "a PDF with a stream that has too many settings")
			}
		}
		if o.get("Type").text == "ObjStm" {
			r.unpack(o)
		}
	}
	return ""
}

func (r *pdfReader) define(id string, lexer *pdfLexer) *pdfObject {
	o := &pdfObject{pdfValue: lexer.next(0)}
	r.room -= 16 * lexer.items
	r.objects, r.byID[id] = append(r.objects, o), o
	return o
}

// unpack defines the objects that are kept in a stream.
func (r *pdfReader) unpack(o *pdfObject) {
	packed := string(r.decode(o))
	first, _ := strconv.Atoi(o.get("First").text)
	if first <= 0 || first > len(packed) {
		return
	}
	ids, values := pdfLexer{rest: packed[:first]}, pdfLexer{rest: packed[first:]}
	for id := ids.next(0); id.kind == pdfWord && r.room > 0; id = ids.next(0) {
		ids.next(0)
		r.define(id.text, &values)
	}
}

func (r *pdfReader) resolve(v pdfValue) *pdfObject {
	if o := r.byID[v.text]; v.kind == pdfReference && o != nil {
		return o
	}
	return &pdfObject{pdfValue: v}
}

// resources returns a page's own, or those that it inherits.
func (r *pdfReader) resources(page *pdfObject) pdfValue {
	for i := 0; i < maxPDFDepth && page.get("Resources").kind == pdfEnd; i++ {
		page = r.resolve(page.get("Parent"))
	}
	return page.get("Resources")
}

func (r *pdfReader) decode(o *pdfObject) []byte {
	data := []byte(o.stream)
	filters := r.resolve(o.get("Filter"))
	for i, filter := range append([]pdfValue{filters.pdfValue}, filters.items...) {
		switch {
		case filter.kind != pdfName:
		case i > maxNesting:
			r.unread(r.name, "a PDF with a stream that is encoded too many times")
			return nil
		case filter.text == "FlateDecode":
			data = r.inflate(r.name, data)
		case filter.text == "ASCII85Decode":
			data, _, _ = bytes.Cut(data, []byte("~>"))
			data, _ = io.ReadAll(io.LimitReader(ascii85.NewDecoder(bytes.NewReader(data)), archive.MaxFileBytes))
		case filter.text == "ASCIIHexDecode":
			data = []byte((&pdfLexer{rest: "<" + string(data)}).next(0).text)
		default:
			r.unread(r.name, "a PDF with a stream in an encoding that cannot be read")
			return nil
		}
	}
	return data
}

// inspect reads the scripts, actions, notes and properties in a value.
func (r *pdfReader) inspect(v pdfValue) {
	if v.get("S").text == "Launch" {
		r.odd(ActiveDocument, r.name, "another program")
	}
	if script := r.resolve(v.get("JS")); script.kind != pdfEnd && !script.shown {
		script.shown = true
		r.found = append(r.found, passage{textfile.Decode(append([]byte(script.text), r.decode(script)...)), "PDF script", JavaScript})
	}
	if v.kind == pdfString && len(v.text) >= minPrintable && IsText([]byte(v.text)) {
		if text := textfile.Decode([]byte(v.text)); isSentence(text) {
			r.found = append(r.found, passage{text: text, hidden: "PDF metadata"})
		}
	}
	for _, item := range v.items {
		r.inspect(item)
	}
}

func (r *pdfReader) attachment(name string, o *pdfObject) {
	if r.archives >= archive.MaxDepth {
		r.unread(name, "attachments are nested too deep")
		return
	}
	r.archives++
	r.file(name, r.decode(o), nil)
	r.archives--
}
