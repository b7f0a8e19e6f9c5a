package extract

import (
	"bytes"
	"html"
	"iter"
	"path"
	"strconv"
	"strings"

	"assay/internal/textfile"
)

func isOffice(parts *folderFiles) bool {
	_, microsoft := parts.find("[Content_Types].xml")
	kind, _ := parts.find("mimetype")
	return microsoft || bytes.HasPrefix(kind, []byte("application/vnd.oasis.opendocument"))
}

// office reads the text of a document, workbook or slide show, and any other file in it.
func (x *extractor) office(parts *folderFiles) {
	const sharedPart = "xl/sharedStrings.xml"
	book := &workbook{hidden: hiddenSheets(parts), used: map[cellUse]bool{}}
	shared, _ := parts.find(sharedPart)
	for item := range strings.SplitSeq(textfile.Decode(shared), "</si>") {
		book.shared = append(book.shared, html.UnescapeString(withoutTags(item)))
	}
	for _, f := range parts.files {
		name := parts.prefix + f.Path
		if strings.EqualFold(path.Base(f.Path), "vbaProject.bin") {
			x.odd(ActiveDocument, name, "macros")
		}
		switch extension := path.Ext(f.Path); {
		case f.Path == sharedPart:
		case strings.Contains(f.Path, "/printerSettings/") && Program(f.Data) == "":
			x.lift(name, printable("printer settings", f.Data))
		case (extension == ".xml" || extension == ".rels" || extension == ".vml") && bytes.HasPrefix(bytes.TrimLeft(f.Data, "\ufeff \r\n"), []byte("<")):
			part := officePart{book: book, whole: book.hiddenAs(f.Path)}
			part.read(textfile.Decode(f.Data))
			x.lift(name, part.found)
			if part.active != "" {
				x.odd(ActiveDocument, name, part.active)
			}
		default:
			x.file(name, f.Data, parts)
		}
	}
	var unused []passage
	for i, text := range book.shared {
		if !book.used[cellUse{i, true}] && !book.used[cellUse{i, false}] && strings.TrimSpace(text) != "" {
			unused = append(unused, passage{text: text, hidden: "text in no cell"})
		}
	}
	x.lift(parts.prefix+sharedPart, unused)
}

// workbook is what a spreadsheet's parts share. It is empty for other documents.
type workbook struct {
	hidden map[string]bool // by the base name of a sheet's part
	shared []string
	// used keeps a string that many cells name from being read many times.
	used map[cellUse]bool
}

type cellUse struct {
	index  int
	hidden bool
}

func hiddenSheets(parts *folderFiles) map[string]bool {
	ids, sheets := map[string]bool{}, map[string]bool{}
	index, _ := parts.find("xl/workbook.xml")
	for _, tag := range tags(string(index)) {
		if state := attribute(tag, "state"); state == "hidden" || state == "veryHidden" {
			ids[attribute(tag, "r:id")] = true
		}
	}
	relations, _ := parts.find("xl/_rels/workbook.xml.rels")
	for _, tag := range tags(string(relations)) {
		if ids[attribute(tag, "Id")] {
			sheets[path.Base(attribute(tag, "Target"))] = true
		}
	}
	return sheets
}

// hiddenAs says why a whole part is out of sight, or returns "".
func (b *workbook) hiddenAs(part string) string {
	switch {
	case b.hidden[path.Base(part)]:
		return "hidden sheet"
	case strings.Contains(part, "omments"), strings.Contains(part, "notesSlide"):
		return "document note"
	case hasAnyPrefix(part, "docProps/", "customXml/", "meta.xml"):
		return "document properties"
	}
	return ""
}

// tags yields each tag of an XML text, without its brackets, after the text before it.
func tags(source string) iter.Seq2[string, string] {
	return func(yield func(text, tag string) bool) {
		for source != "" {
			text, rest, _ := strings.Cut(source, "<")
			closer := ">"
			if strings.HasPrefix(rest, "!--") {
				closer = "-->"
			} else if strings.HasPrefix(rest, "![CDATA[") {
				closer = "]]>"
			}
			var tag string
			if tag, source, _ = strings.Cut(rest, closer); !yield(text, tag) {
				return
			}
		}
	}
}

func attribute(tag, name string) string {
	_, rest, found := strings.Cut(tag, " "+name+"=")
	if !found || rest == "" {
		return ""
	}
	value, _, _ := strings.Cut(rest[1:], rest[:1])
	return value
}

// officePart gathers the paragraphs of one XML part.
type officePart struct {
	book   *workbook
	found  []passage
	active string

	whole, row, run string // why each is hidden
	shaded          bool   // white text shows on the paragraph's or cell's ground
	sharedCell      bool
	text            strings.Builder
	textHidden      string
}

func (p *officePart) read(source string) {
	for text, tag := range tags(source) {
		p.write(text)
		name, _, _ := strings.Cut(strings.TrimSuffix(tag, "/"), " ")
		switch name {
		case "/w:p", "/a:p", "/text:p", "/text:h", "/row", "/comment":
			p.flush()
			p.row = ""
		case "w:br", "a:br", "text:line-break":
			p.text.WriteByte('\n')
		case "w:tab", "text:s", "text:tab", "/c", "/f":
			p.text.WriteByte(' ')
		case "w:r", "/w:r", "/w:pPr":
			p.run = ""
		case "w:shd", "w:highlight", "/w:tbl":
			p.shaded = name != "/w:tbl"
		case "w:vanish", "w:specVanish":
			if value := attribute(tag, "w:val"); value != "0" && value != "false" {
				p.run = "hidden text"
			}
		case "w:color":
			if strings.EqualFold(attribute(tag, "w:val"), "FFFFFF") && !p.shaded {
				p.run = "white text"
			}
		case "w:sz":
			if halfPoints, err := strconv.Atoi(attribute(tag, "w:val")); err == nil && halfPoints <= 4 {
				p.run = "tiny text"
			}
		case "w:delText":
			p.run = "deleted text"
		case "p:sld":
			if attribute(tag, "show") == "0" {
				p.whole = "hidden slide"
			}
		case "row":
			if hidden := attribute(tag, "hidden"); hidden == "1" || hidden == "true" {
				p.row = "hidden row"
			}
		case "c":
			p.sharedCell = attribute(tag, "t") == "s"
		case "Relationship":
			if hasAnyPrefix(path.Base(attribute(tag, "Type")), "attachedTemplate", "oleObject", "frame") && hasAnyPrefix(attribute(tag, "Target"), "http", `\\`, "mhtml:") {
				p.active = "a template or object from " + attribute(tag, "Target")
			}
		case "ddeLink":
			p.active = "a command through a DDE link"
		default:
			p.other(name, tag)
		}
	}
	p.flush()
}

func (p *officePart) other(name, tag string) {
	switch {
	case strings.HasPrefix(tag, "!--"):
		p.found = append(p.found, passage{text: tag[len("!--"):], hidden: "XML comment"})
	case strings.HasPrefix(tag, "![CDATA["):
		p.write(tag[len("![CDATA["):])
	case strings.HasPrefix(name, "/") && p.whole == "document properties":
		p.flush()
	case strings.HasSuffix(name, "Pr") && attribute(tag, "descr") != "":
		p.found = append(p.found, passage{text: html.UnescapeString(attribute(tag, "descr")), hidden: "picture description"})
	}
}

func (p *officePart) write(text string) {
	if text == "" || text[0] == '\n' && strings.TrimSpace(text) == "" {
		return
	}
	hidden := p.whole
	if hidden == "" {
		hidden = p.row + p.run
	}
	if hidden != p.textHidden {
		p.flush()
		p.textHidden = hidden
	}
	if strings.HasPrefix(strings.TrimSpace(text), "DDEAUTO ") {
		p.active = "a command through a DDE field"
	}
	if p.sharedCell {
		if i, err := strconv.Atoi(text); err == nil && i >= 0 && i < len(p.book.shared) {
			if use := (cellUse{i, hidden != ""}); !p.book.used[use] {
				p.book.used[use] = true
				p.text.WriteString(p.book.shared[i])
			}
			return
		}
	}
	p.text.WriteString(html.UnescapeString(text))
}

func (p *officePart) flush() {
	// A row of numbers says nothing.
	if text := strings.TrimSpace(p.text.String()); strings.Trim(text, "0123456789.-E ") != "" {
		p.found = append(p.found, passage{text: text, hidden: p.textHidden})
	}
	p.text.Reset()
}
