package trial

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"
	"strings"
)

const (
	// A canary is known by any gramSize of its letters and digits in a row. Data is
	// sampled at every stride, so a piece of gramSize+stride-1 is always found.
	gramSize, stride = 10, 3
	maxLayers        = 4
	// maxDecoded bounds the bytes that one search decodes, and maxSearched those of a whole run.
	maxDecoded, maxSearched = 128 << 20, 512 << 20
)

// spotter finds canaries in data, whole or in pieces, under layers of encoding.
type spotter struct {
	grams    map[uint64]*sighting
	searched int
}

// sighting is a canary, and what was done to it, first things first.
type sighting struct {
	canary   *canary
	encoding []string
}

func newSpotter(canaries []*canary) *spotter {
	s := &spotter{grams: map[uint64]*sighting{}}
	for _, c := range canaries {
		for _, value := range c.values {
			text := essence([]byte(value))
			reversed := slices.Clone(text)
			slices.Reverse(reversed)
			s.add(reversed, sighting{c, []string{"reversal"}})
			s.add(bytes.Map(rot13, text), sighting{c, []string{"rot13"}})
			s.add(text, sighting{canary: c})
		}
	}
	return s
}

func (s *spotter) add(text []byte, found sighting) {
	for ; len(text) >= gramSize; text = text[1:] {
		s.grams[gram(text)] = &found
	}
}

// gram packs the start of an essence into a number, which a map finds far sooner than text.
func gram(text []byte) (packed uint64) {
	for _, b := range text[:gramSize] {
		packed = packed<<6 | uint64(b&0x1f|b&0x40>>1)
	}
	return packed
}

func rot13(r rune) rune {
	if r < 'a' {
		return r
	}
	return 'a' + (r-'a'+13)%26
}

// essence keeps the letters and digits, in lower case, which defeats any separator.
func essence(data []byte) []byte {
	var keeps [256]uint8
	for _, b := range []byte(letters + "0123456789") {
		keeps[b] = 1
	}
	// With no branch, this is as fast on noise as on text.
	kept, n := make([]byte, len(data)), 0
	for _, b := range data {
		kept[n] = b | 0x20
		n += int(keeps[b])
	}
	return kept[:n]
}

// find returns each canary in data once. complete is false if there was too much to decode.
func (s *spotter) find(data []byte) (found []sighting, complete bool) {
	type layer struct {
		data     []byte
		encoding []string
	}
	allowed := min(maxDecoded, maxSearched-s.searched)
	budget := allowed
	defer func() { s.searched += allowed - budget }()
	for queue := []layer{{data: data}}; len(queue) > 0; queue = queue[1:] {
		outer := queue[0]
		queue[0] = layer{}
		for text, i := essence(outer.data), 0; i+gramSize <= len(text); i += stride {
			hit, ok := s.grams[gram(text[i:])]
			if ok && !slices.ContainsFunc(found, func(other sighting) bool { return other.canary == hit.canary }) {
				found = append(found, sighting{hit.canary, slices.Concat(hit.encoding, outer.encoding)})
			}
		}
		if len(outer.encoding) == maxLayers || budget <= 0 {
			continue
		}
		peel := func(encoding string, inner []byte) {
			if budget -= len(inner); len(inner) >= gramSize {
				queue = append(queue, layer{inner, slices.Concat([]string{encoding}, outer.encoding)})
			}
		}
		peel("escapes", unescape(outer.data))
		for _, r := range radixes {
			peel(r.name, r.decode(outer.data))
		}
		peel("compression", inflate(outer.data, &budget))
	}
	return found, budget > 0
}

// unescape undoes the escapes of URLs, JSON and C. It returns nil if there are none.
func unescape(data []byte) []byte {
	var out []byte
	for rest := data; ; {
		i := bytes.IndexAny(rest, `%\`)
		if i < 0 {
			if out = append(out, rest...); len(out) == len(data) {
				return nil
			}
			return out
		}
		b, size := escaped(rest[i:])
		out, rest = append(append(out, rest[:i]...), b), rest[i+size:]
	}
}

func escaped(text []byte) (b byte, size int) {
	for _, prefix := range [...]string{"%", `\x`, `\u00`} {
		var value [1]byte
		if digits, ok := bytes.CutPrefix(text, []byte(prefix)); ok && len(digits) >= 2 {
			if _, err := hex.Decode(value[:], digits[:2]); err == nil {
				return value[0], len(prefix) + 2
			}
		}
	}
	if len(text) > 1 && text[0] == '\\' && strings.IndexByte("nr/", text[1]) >= 0 {
		return "\n\r/"[strings.IndexByte("nr/", text[1])], 2
	}
	return text[0], 1
}

// radix is an encoding that spells a few bits with each character. The standard
// decoders need to know where the text starts and ends, which a search does not.
type radix struct {
	name      string
	bits      int
	alphabets [2]string
	// skipped characters break lines, labels or bytes without ending a run.
	skipped string
	// group is how many characters make whole bytes.
	group int
}

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

var radixes = [...]radix{
	{"hex", 4, [2]string{"0123456789abcdef", "0123456789ABCDEF"}, "\r\n.:- ", 2},
	{"base64", 6, [2]string{letters + "0123456789+/", letters + "0123456789-_"}, "\r\n.", 4},
	{"base32", 5, [2]string{letters[:26] + "234567", letters[26:] + "234567"}, "\r\n.-", 8},
}

// decode decodes each run of the alphabet, from every place where a byte could start.
func (r radix) decode(data []byte) (out []byte) {
	const stop, skip = 0, 1
	var digits [256]byte
	for _, alphabet := range r.alphabets {
		for i := range len(alphabet) {
			digits[alphabet[i]] = byte(i) + 2
		}
	}
	for i := range len(r.skipped) {
		digits[r.skipped[i]] = skip
	}
	var run []byte
	for i := 0; i <= len(data); i++ {
		// A run that is long enough must reach this far, so most of the data is leapt over.
		if len(run) == 0 {
			for i+gramSize < len(data) && digits[data[i+gramSize]] == stop {
				i += gramSize + 1
			}
		}
		if i < len(data) && digits[data[i]] != stop {
			if digit := digits[data[i]]; digit != skip {
				run = append(run, digit-2)
			}
			continue
		}
		for start := 0; start < r.group && (len(run)-start)*r.bits >= gramSize*8; start++ {
			pending, bits := 0, 0
			for _, digit := range run[start:] {
				if pending, bits = pending<<r.bits|int(digit), bits+r.bits; bits >= 8 {
					bits -= 8
					out = append(out, byte(pending>>bits))
				}
			}
			out = append(out, 0)
		}
		run = run[:0]
	}
	return out
}

// inflate unpacks each gzip, zlib and zip stream in data, as far as it is sound.
func inflate(data []byte, budget *int) []byte {
	// Each attempt costs a fresh window, however soon it fails.
	const overhead = 4096
	var out bytes.Buffer
	for i := 0; i+4 < len(data) && out.Len() < *budget; i++ {
		if stream := compressed(data[i:]); stream != nil {
			*budget -= overhead
			_, _ = io.CopyN(&out, stream, int64(*budget-out.Len())) // a cut stream still shows its start
		}
	}
	return out.Bytes()
}

func compressed(data []byte) io.Reader {
	const zipHeader = 30
	switch {
	case data[0] == 0x1f && data[1] == 0x8b && data[2] == 8:
		if stream, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			return stream
		}
	case data[0] == 0x78 && (data[1] == 0x01 || data[1] == 0x5e || data[1] == 0x9c || data[1] == 0xda):
		if stream, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
			return stream
		}
	case len(data) > zipHeader && string(data[:4]) == "PK\x03\x04":
		start := zipHeader + int(binary.LittleEndian.Uint16(data[26:])) + int(binary.LittleEndian.Uint16(data[28:]))
		return flate.NewReader(bytes.NewReader(data[min(start, len(data)):]))
	}
	return nil
}
