package textfile

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Codec returns a file's byte order mark and the encoding of the rest, for an
// edit that keeps every other byte. UTF-8 is left alone, invalid bytes and all.
func Codec(data []byte) (mark []byte, codec encoding.Encoding) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return data[:2], unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return data[:2], unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return data[:3], encoding.Nop
	}
	return nil, encoding.Nop
}
