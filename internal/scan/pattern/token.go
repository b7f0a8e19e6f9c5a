// Package pattern finds what shows in a skill's bytes without any parsing:
// hidden characters, encoded text, padding, secrets and telltale words.
package pattern

import (
	"iter"
	"strings"
)

// minToken is the shortest run that may be a secret or encoded text.
const minToken = 20

// tokenBytes marks the alphabets of base64, in both its forms.
var tokenBytes = [256]bool{
	'+': true, '-': true, '/': true, '_': true,
	'0': true, true, true, true, true, true, true, true, true, true,
	'A': true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true,
	'a': true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true,
}

// tokens yields the bounds of each long run of token bytes. It looks first at
// where such a run would end, and so skips most of ordinary text.
func tokens(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start+minToken <= len(text); {
			back := start + minToken - 1
			for back >= start && tokenBytes[text[back]] {
				back--
			}
			if back >= start {
				start = back + 1
				continue
			}
			end := tokenEnd(text, start+minToken)
			if !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}

func tokenEnd(text string, i int) int {
	for i < len(text) && tokenBytes[text[i]] {
		i++
	}
	return i
}

// occurrences yields each offset at which a text has a part.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i += len(part) {
			next := strings.Index(text[i:], part)
			if i += next; next < 0 || !yield(i) {
				return
			}
		}
	}
}

// around returns the text within a distance of an offset.
func around(text string, at, distance int) string {
	return text[max(0, at-distance):min(len(text), at+distance)]
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isHex(c byte) bool    { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
