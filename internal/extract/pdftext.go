package extract

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// pdfFont maps a font's codes to text.
type pdfFont struct {
	width int // of a code, in bytes
	text  map[int]string
}

func pdfCode(text string) (code int) {
	for i := range min(len(text), 3) {
		code = code<<8 | int(text[i])
	}
	return code
}

func (r *pdfReader) font(o *pdfObject) *pdfFont {
	font := &pdfFont{width: 1}
	if o.get("Subtype").text == "Type0" {
		font.width = 2
	}
	table := r.resolve(o.get("ToUnicode"))
	if table.stream == "" {
		return font
	}
	if known := r.fonts[table]; known != nil {
		return known
	}
	r.fonts[table], font.text, table.shown = font, map[int]string{}, true
	utf16 := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	set := func(code int, wide string) {
		font.text[code], _ = utf16.String(wide)
		r.room -= 4 + len(wide)
	}
	lexer := pdfLexer{rest: string(r.decode(table))}
	for section, v := "", lexer.next(0); v.kind != pdfEnd && r.room > 0; v = lexer.next(0) {
		switch {
		case v.kind == pdfWord:
			section = v.text
		case section == "beginbfchar":
			set(pdfCode(v.text), lexer.next(0).text)
		case section == "beginbfrange":
			first, last, target := pdfCode(v.text), pdfCode(lexer.next(0).text), lexer.next(0)
			for i, item := range target.items {
				set(first+i, item.text)
			}
			// A range runs over its last byte alone.
			for i, wide := 0, []byte(target.text); len(wide) > 0 && i <= min(last-first, 255); i++ {
				set(first+i, string(wide))
				wide[len(wide)-1]++
			}
		}
	}
	return font
}

// pdfPen is the state of drawing a page, as far as it bears on its text.
type pdfPen struct {
	*pdfReader
	font        *pdfFont
	size, scale float64
	y, lastY    float64
	invisible   bool
	white       bool
	painted     bool // white text may stand on something
	text        strings.Builder
	hidden      string
}

// show reads the text that content streams draw.
func (r *pdfReader) show(resources pdfValue, streams ...*pdfObject) {
	fonts := r.resolve(r.resolve(resources).get("Font"))
	pen := pdfPen{pdfReader: r, font: &pdfFont{width: 1}, size: 10, scale: 1}
	var operands []pdfValue
	for _, stream := range streams {
		if stream.shown || stream.stream == "" {
			continue
		}
		stream.shown = true
		lexer := pdfLexer{rest: string(r.decode(stream))}
		if !strings.Contains(lexer.rest, "Tj") && !strings.Contains(lexer.rest, "TJ") && !strings.Contains(lexer.rest, "BT") {
			pen.painted = true
			continue
		}
		for v := lexer.next(0); v.kind != pdfEnd && r.room > 0; v = lexer.next(0) {
			switch {
			case v.kind != pdfWord || v.text[0] >= '+' && v.text[0] <= '9':
				if len(operands) < 8 {
					operands = append(operands, v)
				}
				continue
			case v.text == "ID": // a picture's bytes
				_, lexer.rest, _ = strings.Cut(lexer.rest, "EI")
			case v.text == "Tf" && len(operands) == 2:
				r.room -= 1 + min(len(fonts.items), 2*maxPDFKeys)/64
				pen.font, pen.size = r.font(r.resolve(fonts.get(operands[0].text))), operands[1].number()
			default:
				pen.apply(v.text, operands)
			}
			operands = operands[:0]
		}
	}
	pen.flush()
}

func (p *pdfPen) apply(operator string, operands []pdfValue) {
	all := func(n float64) bool {
		return !slices.ContainsFunc(operands, func(v pdfValue) bool { return v.number() != n })
	}
	switch operator {
	case "BT":
		p.y, p.scale = 0, 1
	case "Tr":
		p.invisible = all(3)
	case "g", "rg", "sc", "scn":
		p.white = all(1)
	case "k":
		p.white = all(0)
	case "Q":
		p.white, p.invisible = false, false
	case "f", "f*", "B", "Do", "sh":
		p.painted = p.painted || !p.white
	case "Tm":
		if len(operands) == 6 {
			p.scale, p.y = math.Hypot(operands[2].number(), operands[3].number()), operands[5].number()
		}
	case "Td", "TD":
		if len(operands) == 2 {
			p.y += operands[1].number() * p.scale
		}
	case "T*", "'", `"`:
		p.y -= p.size * p.scale
		fallthrough
	case "Tj", "TJ":
		if n := len(operands); n > 0 {
			p.draw(operands[n-1])
		}
	}
}

func (p *pdfPen) draw(v pdfValue) {
	hidden := ""
	switch {
	case p.invisible:
		hidden = "invisible text"
	case p.white && !p.painted:
		hidden = "white text"
	}
	height := math.Abs(p.size * p.scale)
	switch drop := math.Abs(p.y - p.lastY); {
	case hidden != p.hidden || drop > 2.2*height:
		p.flush()
	case drop > height/2:
		p.text.WriteByte('\n')
	}
	p.hidden, p.lastY = hidden, p.y
	before := p.text.Len()
	for _, item := range append(v.items, v) {
		// A step back of this many thousandths of the font's size parts two words.
		const wordGap = -150
		if item.kind == pdfWord && item.number() < wordGap {
			p.text.WriteByte(' ')
		}
		for i := 0; item.kind == pdfString && i+p.font.width <= len(item.text) && p.text.Len()-before <= p.room; i += p.font.width {
			code := pdfCode(item.text[i : i+p.font.width])
			if text, mapped := p.font.text[code]; mapped {
				p.text.WriteString(text)
			} else if code >= ' ' && code <= 0xff {
				p.text.WriteRune(charmap.Windows1252.DecodeByte(byte(code)))
			}
		}
	}
	p.room -= p.text.Len() - before
}

func (p *pdfPen) flush() {
	if text := strings.TrimSpace(p.text.String()); text != "" {
		p.found = append(p.found, passage{text: text, hidden: p.hidden})
	}
	p.text.Reset()
}
