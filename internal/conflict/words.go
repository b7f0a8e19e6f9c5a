package conflict

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// stopWords are in most descriptions, and say nothing about any.
const stopWords = " the and for with when whenever use used uses using this that these those from into are was were has have had " +
	"not you your any all can will should would its also such than then them they their what which who how about via " +
	"skill skills user users asks wants needs need want ask "

// words returns the distinct words of a description. A script that has no
// spaces gives every two neighbouring characters instead.
func words(description string) []string {
	var found []string
	text := strings.ToLower(norm.NFKC.String(description))
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		for field != "" {
			first, _ := utf8.DecodeRuneInString(field)
			end := strings.IndexFunc(field, func(r rune) bool { return isUnspaced(r) != isUnspaced(first) })
			if end < 0 {
				end = len(field)
			}
			run := strings.Trim(field[:end], "-")
			if field = field[end:]; isUnspaced(first) {
				found = append(found, bigrams([]rune(run))...)
			} else if len(run) > 2 && !strings.Contains(stopWords, " "+run+" ") {
				found = append(found, run)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func isSeparator(r rune) bool {
	return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func bigrams(run []rune) (pairs []string) {
	for i := range max(1, len(run)-1) {
		pairs = append(pairs, string(run[i:min(i+2, len(run))]))
	}
	return pairs
}
