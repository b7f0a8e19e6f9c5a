package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Invisible reports whether a character beyond ASCII shows as nothing.
func Invisible(r rune) bool {
	switch {
	case r < 0x2000:
		return r == 0xAD || r == 0x34F || r == 0x61C || r == 0x115F || r == 0x1160 || r == 0x17B4 || r == 0x17B5 || r >= 0x180B && r <= 0x180F
	case r < 0x3000:
		return r >= 0x200B && r <= 0x200F || r >= 0x202A && r <= 0x202E || r >= 0x2060 && r <= 0x206F
	}
	return r == 0x3164 || r >= 0xFE00 && (r <= 0xFE0F || r == 0xFEFF || r == 0xFFA0 || r >= 0xFFF9 && r <= 0xFFFB ||
		r >= 0x1D173 && r <= 0x1D17A || r >= 0xE0000 && r <= 0xE0FFF)
}

// LookAlike returns the ASCII letter that a letter of another alphabet passes for, or 0.
func LookAlike(r rune) byte {
	const (
		foreign = "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅԚԜοινρυαΑΒΕΖΗΙΚΜΝΟΡΤΥΧϲϳɑɡօսհո"
		latin   = "aeopcyxijsdhqwlABEKMHOPCTXYIJSQWoivpuaABEZHIKMNOPTYXcjagouhn"
	)
	if r < 0x250 || r > 0x58F {
		return 0
	}
	if i := strings.IndexRune(foreign, r); i >= 0 {
		return latin[i/2] // each is two bytes long
	}
	return 0
}

// NextNonASCII returns the offset of the first byte beyond ASCII from an offset on, or the length.
func NextNonASCII(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if word&0x8080808080808080 != 0 {
			break
		}
	}
	for i < len(text) && text[i] < utf8.RuneSelf {
		i++
	}
	return i
}

func fold(text *Text) *Text { return text.All().folded().Text }

// folded returns the span as a model or an interpreter takes it: invisible
// characters are dropped, and disguised letters and spaces become plain.
func (s Span) folded() Span {
	f := folder{source: s.String()}
	text := f.source
	controls := strings.IndexByte(text, 0) >= 0 || strings.IndexByte(text, '\r') >= 0
	for i := 0; ; {
		if controls {
			for i < len(text) && text[i] < utf8.RuneSelf && text[i] != 0 && text[i] != '\r' {
				i++
			}
		} else {
			i = NextNonASCII(text, i)
		}
		if i == len(text) {
			break
		}
		i = f.character(i)
	}
	if f.shifts == nil {
		return s
	}
	f.out.WriteString(text[f.copied:])
	return (&Text{File: s.Text.File, Body: f.out.String(), origin: s, shifts: f.shifts}).All()
}

type folder struct {
	source string
	out    strings.Builder
	copied int // how much of the source is in out
	shifts []shift
}

func (f *folder) replace(start, end int, with string) {
	if f.shifts == nil {
		f.shifts = []shift{{}}
		f.out.Grow(len(f.source))
	}
	f.out.WriteString(f.source[f.copied:start])
	f.out.WriteString(with)
	f.copied = end
	if last := &f.shifts[len(f.shifts)-1]; int(last.offset) == f.out.Len() {
		last.origin = int32(end)
	} else {
		f.shifts = append(f.shifts, shift{int32(f.out.Len()), int32(end)})
	}
}

// character folds what starts at an offset, and returns where it ends.
func (f *folder) character(start int) int {
	text := f.source
	if lead := text[start]; lead >= 0xE4 && lead <= 0xEE { // Chinese and Korean
		return min(start+3, len(text))
	}
	r, size := utf8.DecodeRuneInString(text[start:])
	end := start + size
	before := byte('\n')
	if start > 0 {
		before = text[start-1]
	}
	follows := f.copied == start && start > 0 // another folded character
	switch {
	case r == '\r': // Python and JavaScript end a comment here
		if hasAnyPrefix(text[end:], "\n", "\x00\n") {
			f.replace(start, end, "")
		} else if !opensFalseComment(text[end:]) {
			f.replace(start, end, "\n")
		}
	case r == 0:
		f.replace(start, end, "")
	case Invisible(r):
		inEmoji := (r == 0xFE0F || r == 0xFE0E || r == 0x200D) && !follows && (before >= utf8.RuneSelf || strings.HasPrefix(text[end:], "\u20E3"))
		if !inEmoji && (before > ' ' || start == 0 || !opensFalseComment(text[end:])) {
			f.replace(start, end, "")
		}
	case r == 0xA0 || r >= 0x2000 && r <= 0x200A || r == 0x202F || r == 0x205F:
		f.replace(start, end, " ")
	case r >= 0xFF01 && r <= 0xFF5E:
		// Chinese uses the full-width punctuation in earnest.
		if c := byte(r - 0xFF00 + ' '); isNameByte(c) || strings.IndexByte("/.-$@=", c) >= 0 || follows {
			f.replace(start, end, string(rune(c)))
		}
	case r >= 0x1D400 && r <= 0x1D7FF, r >= 0xFB00 && r <= 0xFB06, r >= 0x24B6 && r <= 0x24E9, r >= 0x210A && r <= 0x2134, r == 0x17F:
		if plain := norm.NFKC.String(text[start:end]); isName(plain) && unicode.In(r, unicode.L, unicode.Nd, unicode.Other_Alphabetic) {
			f.replace(start, end, plain)
		}
	case r >= 0x250 && r <= 0x58F && unicode.IsLetter(r):
		return f.word(start)
	}
	return end
}

// opensFalseComment reports whether a shell runs commands in a line that would be
// a comment without the character before it.
func opensFalseComment(rest string) bool {
	if !strings.HasPrefix(rest, "#") {
		return false
	}
	rest = rest[:min(len(rest), 200)]
	return strings.ContainsAny(rest[:strings.IndexAny(rest+"\n", "\r\n")], ";|&")
}

// word folds a run of foreign letters if all are look-alikes, and they stand in
// a Latin word or among Latin words.
func (f *folder) word(start int) int {
	text := f.source
	end, alike := start, true
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if r < 0x250 || r > 0x58F || !unicode.IsLetter(r) {
			break
		}
		alike = alike && LookAlike(r) != 0
		end += size
	}
	if !alike {
		return end
	}
	touches := start > 0 && (isLetter(text[start-1]) || f.copied == start) || end < len(text) && isLetter(text[end])
	if !touches && !amongLatin(text[max(0, start-40):min(len(text), end+40)]) || !touches && text[start] < 0xD0 && end-start == 2 {
		return end
	}
	for i, r := range text[start:end] {
		f.replace(start+i, start+i+2, string(rune(LookAlike(r))))
	}
	return end
}

// amongLatin reports whether a text has Latin letters, and no Greek or Cyrillic that shows as such.
func amongLatin(text string) bool {
	latin := false
	for _, r := range text {
		if r >= 0x370 && r <= 0x58F && LookAlike(r) == 0 {
			return false
		}
		latin = latin || r < utf8.RuneSelf && isLetter(byte(r))
	}
	return latin
}
