package flow

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// decodeText undoes an encoding, and reports whether the text was in it.
func decodeText(encoding, s string) (string, bool) {
	var data []byte
	var err error
	switch encoding {
	case "base64":
		data, err = base64.RawStdEncoding.DecodeString(strings.Map(func(r rune) rune {
			switch r {
			case '-':
				return '+'
			case '_':
				return '/'
			case '=', ' ':
				return -1
			}
			return r
		}, s))
	case "base32":
		data, err = base32.StdEncoding.DecodeString(strings.TrimSpace(s))
	case "hex":
		data, err = hex.DecodeString(strings.Join(strings.Fields(s), ""))
	case "rot13":
		data = bytes.Map(func(r rune) rune {
			if lower := r | ' '; lower >= 'a' && lower <= 'z' {
				return r - (lower - 'a') + (lower-'a'+13)%26
			}
			return r
		}, []byte(s))
	case "percent":
		s, err = url.PathUnescape(s)
		return s, err == nil
	case "compressed":
		var reader io.Reader
		if reader, err = zlib.NewReader(strings.NewReader(s)); err != nil {
			if reader, err = gzip.NewReader(strings.NewReader(s)); err != nil {
				reader = flate.NewReader(strings.NewReader(s))
			}
		}
		data, err = io.ReadAll(io.LimitReader(reader, maxText))
	default:
		return "", false
	}
	return string(data), err == nil
}

// encodingNamed returns the encoding that a library's name for it means, or "".
func encodingNamed(name string) string {
	switch strings.ToLower(name) {
	case "base64", "base64url", "base64_codec":
		return "base64"
	case "hex", "hex_codec":
		return "hex"
	case "rot13", "rot_13", "rot-13":
		return "rot13"
	case "zlib", "zip", "zlib_codec":
		return "compressed"
	}
	return ""
}

func (e *engine) decode(n *ir.Node, v *value, encoding string) *value {
	t := union(v.origins(), e.origin(n, fact.Decoded, encoding))
	if s, ok := v.constant(); ok {
		e.steps += len(s) / 16
		if decoded, ok := decodeText(encoding, s); ok {
			e.steps += len(decoded) / 16
			e.reveal(n, decoded)
			return e.value(value{kind: text, text: decoded, taint: t, obscured: isReadable(decoded)})
		}
	}
	return e.tainted(t)
}

// reveal hands decoded text to the other layers, once.
func (e *engine) reveal(n *ir.Node, decoded string) {
	const minLength = 8
	if len(decoded) >= minLength && !e.revealed[decoded] && isReadable(decoded) {
		e.revealed[decoded] = true
		e.more(e.source.at(n), decoded)
	}
}

func isReadable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' })
}

func decoder(encoding string) handler {
	return func(c *call) *value { return c.decode(c.node, c.arg(0, "s", "data"), encoding) }
}

func encoder(c *call) *value {
	return c.tainted(union(c.origins(), c.receiver.origins().withoutLogins()).asEncoded())
}

func decrypter(c *call) *value {
	return c.tainted(union(c.origins().without(fact.Variable), c.origin(c.node, fact.Decrypted, "cipher")))
}

func encrypter(c *call) *value {
	return c.tainted(union(c.origins().asEncoded(), c.origin(c.node, ciphertext, "")))
}

// ciphertext marks what the code encrypted. It is not reported as an origin.
const ciphertext fact.Source = 15

// digest is a hash or a signature, from which a secret cannot be had back.
func digest(c *call) *value { return c.tainted(c.origins().only(fact.Machine).asEncoded()) }

// characters makes text from character codes.
func characters(c *call) *value {
	if first := c.arg(0); first.is(list) {
		c.args = c.args[:0]
		if c.spread(first); first.open {
			c.args = append(c.args, nil)
		}
	}
	var out []byte
	for _, v := range c.args {
		code, ok := v.numeric()
		switch {
		case !ok:
			return c.tainted(c.origins())
		case code < 256:
			out = append(out, byte(code))
		default:
			out = utf8.AppendRune(out, rune(code))
		}
	}
	c.reveal(c.node, string(out))
	// A lone quote or line break is often written this way for want of an escape.
	return c.value(value{kind: text, text: string(out), taint: c.origins(), obscured: len(out) > 0 && ir.IsLetter(out[0]) && isReadable(string(out))})
}

// toBytes is a constructor that takes codes, or text in a named encoding.
func toBytes(c *call) *value {
	if c.arg(0).is(list) {
		return characters(c)
	}
	if encoding := encodingNamed(c.arg(1, "encoding").String()); encoding != "" {
		return c.decode(c.node, c.arg(0), encoding)
	}
	return c.arg(0)
}
