// Package terminal keeps untrusted text from acting on the terminal that shows it.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Escape spells out control and invisible characters, line ends included.
func Escape(text string) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unsafe(r rune) bool { return !unicode.IsGraphic(r) || r >= 0xE0100 && r <= 0xE01EF }
