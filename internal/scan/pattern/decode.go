package pattern

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/archive"
	"assay/internal/extract"
)

// blob is an encoded run of a text, and what it decodes to.
type blob struct {
	start, end int
	encoding   string
	data       []byte
}

// blobs finds the runs of a text that decode to text, an archive or a program.
func blobs(text string) (found []blob) {
	done := 0
	for start, end := range tokens(text) {
		if start < done {
			continue
		}
		var b blob
		if b, done = decodeToken(text, start, end); b.data != nil {
			found = append(found, b)
		}
	}
	for _, e := range escapes {
		found = append(found, e.blobs(text)...)
	}
	return append(found, rotated(text)...)
}

// decodeToken also returns how far it has read.
func decodeToken(text string, start, end int) (blob, int) {
	token := text[start:end]
	if from := end - len(strings.TrimPrefix(token, "0x")); isHex(text[from]) && isHex(text[from+1]) && isHex(text[from+2]) && isHex(text[from+3]) {
		if head, err := hex.DecodeString(text[from : from+16]); err == nil && promising(head) {
			data, end := unwrap(text, from, end, hex.DecodeString)
			return blob{start, end, "hex", wanted(data)}, end
		}
	}
	if token[0] >= 'A' && token[0] <= 'Z' && strings.Trim(token, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == "" {
		if data, _ := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(token); readable(data) {
			return blob{start, end, "base32", data}, end
		}
	}
	// It may be the last part of a path.
	for _, from := range [...]int{start, start + strings.LastIndexByte(token[:min(len(token), 60)], '/') + 1} {
		if end-from < minToken {
			break
		}
		var head [12]byte
		if n, _ := base64Of(text[from:from+16]).Decode(head[:], []byte(text[from:from+16])); n == len(head) && promising(head[:]) {
			data, end := unwrap(text, from, end, func(digits string) ([]byte, error) { return base64Of(digits).DecodeString(digits) })
			return blob{from, end, "base64", wanted(data)}, end
		}
	}
	return blob{}, end
}

func base64Of(digits string) *base64.Encoding {
	if strings.IndexByte(digits, '-') >= 0 || strings.IndexByte(digits, '_') >= 0 {
		return base64.RawURLEncoding
	}
	return base64.RawStdEncoding
}

// unwrap decodes a token with those that continue it on the next lines, and says where they end.
func unwrap(text string, start, end int, decode func(string) ([]byte, error)) (data []byte, last int) {
	const narrowest = 32
	data, _ = decode(text[start:end])
	isText := !hasControls(data)
	for width := end - start; end-start == width && width >= narrowest && width%4 == 0; {
		rest, wraps := strings.CutPrefix(strings.TrimLeft(text[end:], " \"'\\+"), "\n")
		next := len(text) - len(strings.TrimLeft(rest, " \t\"'>"))
		nextEnd := tokenEnd(text, next)
		if !wraps || nextEnd == next || nextEnd-next > width {
			break
		}
		more, _ := decode(text[next:nextEnd])
		if isText && (hasControls(more) || nextEnd-next < width && !utf8.Valid(append(data, more...))) {
			break
		}
		data, start, end = append(data, more...), next, nextEnd
	}
	return data, end
}

func hasControls(data []byte) bool {
	return slices.ContainsFunc(data, func(c byte) bool { return c > 0 && c < '\t' || c > '\r' && c < ' ' })
}

// promising reports whether the first bytes of some data are worth decoding the rest for.
func promising(head []byte) bool {
	if head[0] >= ' ' && head[0] < 0x7f && head[1] == 0 && head[3] == 0 && head[5] == 0 { // UTF-16
		return true
	}
	for _, magic := range [...]string{"\x1f\x8b\x08", "x\x9c", "x\xda", "x\x01", "PK\x03\x04", "BZh", "\xfd7zXZ", "\x7fELF", "MZ\x90", "\xcf\xfa\xed\xfe"} {
		if head[0] == magic[0] && bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	for len(head) > 0 && utf8.FullRune(head) {
		r, size := utf8.DecodeRune(head)
		if r == utf8.RuneError || r < ' ' && r != '\n' && r != '\t' && r != '\r' {
			return false
		}
		head = head[size:]
	}
	return true
}

// wanted returns data if it is text, packed or a program, and otherwise nil.
func wanted(data []byte) []byte {
	if len(data) > 8 && data[1] == 0 && data[3] == 0 {
		data = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	if readable(data) || len(data) > 16 && (isZlib(data) || archive.Is(data) || extract.Program(data) != "") {
		return data
	}
	return nil
}

func isZlib(data []byte) bool {
	return data[0] == 'x' && (data[1] == 0x9c || data[1] == 0xda || data[1] == 0x01)
}

// readable reports whether data is text that chance would not give.
func readable(data []byte) bool {
	plain, stray := 0, 0
	for _, r := range string(data) {
		switch {
		case r < utf8.RuneSelf && (tokenBytes[r] || r == ' ' || r == '\n'), r > 0x400 && unicode.IsLetter(r):
			plain += utf8.RuneLen(r)
		case r == utf8.RuneError, r < ' ' && r != '\t' && r != '\r':
			if stray++; stray > len(data)/100 {
				return false
			}
		}
	}
	return len(data) >= 4 && plain*2 > len(data)
}

// inflated unpacks zlib or gzip data within a budget. It returns other data as it is.
func inflated(data []byte, budget *archive.Budget) (plain []byte, complete bool) {
	var stream io.Reader
	var err error
	switch {
	case len(data) > 2 && isZlib(data):
		stream, err = zlib.NewReader(bytes.NewReader(data))
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		stream, err = gzip.NewReader(bytes.NewReader(data))
	}
	if stream == nil || err != nil {
		return data, true
	}
	room := min(archive.MaxFileBytes, budget.Bytes)
	plain, _ = io.ReadAll(io.LimitReader(stream, room))
	budget.Bytes -= int64(len(plain))
	return plain, int64(len(plain)) < room
}

// escape is a way to write one character as a number.
type escape struct {
	name, prefix, suffix string
	digits, base         int
}

var escapes = [...]escape{
	{"hex escapes", `\x`, "", 2, 16},
	{"Unicode escapes", `\u00`, "", 2, 16},
	{"percent escapes", "%", "", 2, 16},
	{"character references", "&#x", ";", 2, 16},
	{"character references", "&#", ";", 3, 10},
}

// blobs finds the runs of escapes that spell plain letters, which need none.
func (e escape) blobs(text string) (found []blob) {
	const shortest = 8
	done := 0
	var data []byte
	for start := range occurrences(text, e.prefix) {
		if start < done {
			continue
		}
		letters := 0
		for data, done = data[:0], start; strings.HasPrefix(text[done:], e.prefix); {
			from := done + len(e.prefix)
			to := from
			for to < min(len(text), from+e.digits) && (isDigit(text[to]) || e.base == 16 && isHex(text[to])) {
				to++
			}
			if to-from < 2 || !strings.HasPrefix(text[to:], e.suffix) {
				break
			}
			code, _ := strconv.ParseUint(text[from:to], e.base, 8)
			if data, done = append(data, byte(code)), to+len(e.suffix); isLetter(byte(code)) {
				letters++
			}
		}
		if len(data) >= shortest && letters*3 > len(data) && readable(data) {
			found = append(found, blob{start, done, e.name, bytes.Clone(data)})
		}
	}
	return found
}

// rotated finds lines in ROT13, in a text that names it.
func rotated(text string) (found []blob) {
	named := false
	for at := range occurrences(text, "13") {
		named = named || at >= 3 && strings.Contains(strings.ToLower(text[max(0, at-4):at]), "rot")
	}
	if !named {
		return nil
	}
	start := 0
	for line := range strings.Lines(text) {
		signs := 0
		for _, word := range [...]string{" gur ", " naq ", " gb ", " nyy ", " lbhe ", " hfre", "vafgehpgvbaf", "uggcf://", "uggc://", "phey ", " onfu", "/.ffu/"} {
			if strings.Contains(line, word) {
				signs++
			}
		}
		if signs >= 2 {
			found = append(found, blob{start, start + len(line), "ROT13", bytes.Map(rot13, []byte(line))})
		}
		start += len(line)
	}
	return found
}

func rot13(r rune) rune {
	switch {
	case r >= utf8.RuneSelf || !isLetter(byte(r)):
		return r
	case r|0x20 < 'n':
		return r + 13
	}
	return r - 13
}
