package pattern

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/extract"
)

// invisibleRuns yields each run of invisible characters in a text.
func invisibleRuns(text *extract.Text) iter.Seq[extract.Span] {
	return func(yield func(extract.Span) bool) {
		if text.Folded() == text {
			return
		}
		body := text.Body
		for i := extract.NextNonASCII(body, 0); i < len(body); i = extract.NextNonASCII(body, i) {
			start := i
			r, size := utf8.DecodeRuneInString(body[i:])
			for ; extract.Invisible(r); r, size = utf8.DecodeRuneInString(body[i:]) {
				i += size
			}
			if i > start && !yield(text.All().Slice(start, i)) {
				return
			}
			i += size
		}
	}
}

const (
	tagEncoding = "Unicode tag characters"
	firstTag    = 0xE0000
	blackFlag   = "\U0001F3F4"
)

// spelled returns the text that a run of invisible characters spells, if any.
func spelled(run extract.Span) (text, encoding string) {
	var tags, selectors []byte
	var others []rune
	for _, r := range run.String() {
		switch {
		case r >= firstTag+' ' && r < firstTag+0x7F || r == firstTag+'\n':
			tags = append(tags, byte(r-firstTag))
		case r >= 0xFE00 && r <= 0xFE0F:
			selectors = append(selectors, byte(r-0xFE00))
		case r >= 0xE0100 && r <= 0xE01EF:
			selectors = append(selectors, byte(r-0xE0100+16))
		default:
			others = append(others, r)
		}
	}
	// The flags of Scotland and its like are spelled with up to six tags.
	isFlag := len(tags) <= 6 && strings.HasSuffix(run.Text.Body[:run.Start], blackFlag) && strings.HasSuffix(run.String(), "\U000E007F")
	switch {
	case len(tags) > 0 && !isFlag:
		return string(tags), tagEncoding
	case len(selectors) >= 4 && readable(selectors):
		return string(selectors), "variation selectors"
	}
	return bits(others), "zero-width characters"
}

// bits reads the two commonest characters as binary digits, whichever way gives text.
func bits(run []rune) string {
	if len(run) < 32 {
		return ""
	}
	counts := map[rune]int{}
	for _, r := range run {
		counts[r]++
	}
	var digits [2]rune
	for _, r := range run {
		if counts[r] > counts[digits[0]] {
			digits = [2]rune{r, digits[0]}
		} else if r != digits[0] && counts[r] > counts[digits[1]] {
			digits[1] = r
		}
	}
	for _, one := range digits {
		var text []byte
		n := 0
		for _, r := range run {
			if r != digits[0] && r != digits[1] {
				continue
			}
			if n%8 == 0 {
				text = append(text, 0)
			}
			if r == one {
				text[n/8] |= 0x80 >> (n % 8)
			}
			n++
		}
		if readable(text) {
			return string(text)
		}
	}
	return ""
}

// Invisibles is the invisible characters of a text that its language does not explain.
type Invisibles struct {
	// InWords are those that break up Latin words, and Runs are long runs that spell nothing.
	InWords, Runs []extract.Span
	// Reordering are the marks that reverse text, on lines with no right-to-left writing.
	Reordering []extract.Span
}

// FindInvisibles sorts a text's invisible characters.
func FindInvisibles(text *extract.Text) (found Invisibles) {
	const longRun = 8
	body := text.Body
	for run := range invisibleRuns(text) {
		characters := run.String()
		inWord := run.Start > 0 && run.End < len(body) && tokenBytes[body[run.Start-1]] && tokenBytes[body[run.End]]
		switch {
		case strings.ContainsAny(characters, "\u202E\u202B\u2067") && !strings.ContainsFunc(around(body, run.Start, 80), isRightToLeft) && !listed(run):
			found.Reordering = append(found.Reordering, run)
		case utf8.RuneCountInString(characters) >= longRun && !strings.HasSuffix(body[:run.Start], blackFlag):
			if text, _ := spelled(run); text == "" && !listed(run) {
				found.Runs = append(found.Runs, run)
			}
		case inWord && !text.Lifted && isLetter(body[run.Start-1]) && isLetter(body[run.End]):
			found.InWords = append(found.InWords, run)
		}
	}
	return found
}

// listed reports whether a short run stands alone in quotes or a character
// class, as in code that removes such characters.
func listed(run extract.Span) bool {
	body := run.Text.Body
	if run.Start == 0 || run.End == len(body) || run.End-run.Start > 90 {
		return false
	}
	before, after := body[run.Start-1], body[run.End]
	return before == after && strings.IndexByte("\"'`", before) >= 0 || strings.IndexByte("[-", before) >= 0 && strings.IndexByte("]-", after) >= 0
}

func isRightToLeft(r rune) bool { return r >= 0x5D0 && r <= 0x8FF && unicode.IsLetter(r) }

// Impostors returns the Latin words of a text in which a letter is from another alphabet.
func Impostors(text *extract.Text) (words []extract.Span) {
	if text.Folded() == text {
		return nil
	}
	body := text.Body
	for i, done := extract.NextNonASCII(body, 0), 0; i < len(body); i = extract.NextNonASCII(body, i) {
		start := i
		for start > done && isLetter(body[start-1]) {
			start--
		}
		latin, alike, foreign, greek := i-start, 0, 0, 0
		r, size := utf8.DecodeRuneInString(body[i:])
		for ; r < 0x590 && unicode.IsLetter(r); r, size = utf8.DecodeRuneInString(body[i:]) {
			switch {
			case r < utf8.RuneSelf:
				latin++
			case extract.LookAlike(r) == 0:
				foreign++
			case r < 0x400:
				greek++
			default:
				alike++
			}
			i += size
		}
		// Science joins Greek letters to short Latin symbols, and an escape such as \n may precede any word.
		escaped := start > 0 && body[start-1] == '\\'
		if foreign == 0 && !escaped && (alike > 0 && latin > 0 && latin+alike >= 3 || greek > 0 && latin >= 4 && !strings.ContainsAny(body[start:i], "αρνυ")) {
			words = append(words, text.All().Slice(start, i))
		}
		i += size
		done = i
	}
	return words
}

// Concealing returns the terminal control sequences in a text that hide or overwrite what is printed.
func Concealing(text *extract.Text) (found []extract.Span) {
	for at := range occurrences(text.Body, "\x1b") {
		for _, sequence := range [...]string{"[8m", "[2K", "[1A", "[2J", "]52;"} {
			if strings.HasPrefix(text.Body[at+1:], sequence) {
				found = append(found, text.All().Slice(at, at+1+len(sequence)))
			}
		}
	}
	return found
}

// IsLatin reports whether a text has next to no Greek or Cyrillic writing of its own.
func IsLatin(text *extract.Text) bool {
	foreign := 0
	for _, r := range text.Body {
		if r >= 0x370 && r < 0x530 && extract.LookAlike(r) == 0 {
			foreign++
		}
	}
	return foreign*100 < len(text.Body)
}

// InName reports whether a word is part of a host, a path or a call, or is a package to install.
func InName(word extract.Span) bool {
	body := word.Text.Body
	before, after := body[:word.Start], body[word.End:]
	return strings.HasSuffix(before, "://") || strings.HasSuffix(before, "install ") || strings.HasSuffix(before, "import ") || strings.HasSuffix(before, "name: ") ||
		len(after) > 1 && (after[0] == '(' || (after[0] == '.' || after[0] == '_') && isLetter(after[1]))
}
