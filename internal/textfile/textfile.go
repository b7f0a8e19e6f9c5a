// Package textfile reads text and YAML as people really save them, and writes
// files atomically.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into UTF-8 text with LF line ends.
func Decode(data []byte) string {
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		// A BOM is dropped without a look at the rest, so a second pass replaces
		// what is invalid. Neither can fail.
		data, _, _ = transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}
