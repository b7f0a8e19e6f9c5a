package ir

import (
	"strconv"
	"strings"
)

// Unescape resolves the backslash escapes that the three languages share. One
// that it does not know stays as written.
func Unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for {
		before, rest, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		s = rest[1:]
		switch c := rest[0]; c {
		case '\n':
		case 'n', 'r', 't':
			out.WriteByte("\n\r\t"[strings.IndexByte("nrt", c)])
		case '\\', '\'', '"', '`', '$', '/':
			out.WriteByte(c)
		case 'x', 'u', 'U':
			digits, width := "", 2<<strings.IndexByte("xuU", c)
			if end := strings.IndexByte(s[:min(len(s), 9)], '}'); end > 0 && s[0] == '{' {
				digits, width = s[1:end], end+1
			} else if width <= len(s) {
				digits = s[:width]
			}
			code, err := strconv.ParseUint(digits, 16, 31)
			switch {
			case err != nil:
				out.WriteByte('\\')
				s = rest
				continue
			case c == 'x':
				out.WriteByte(byte(code))
			default:
				out.WriteRune(rune(code))
			}
			s = s[width:]
		case '0', '1', '2', '3', '4', '5', '6', '7':
			code, width := 0, 0
			for ; width < min(3, len(rest)) && rest[width]-'0' < 8; width++ {
				code = code*8 + int(rest[width]-'0')
			}
			out.WriteByte(byte(code))
			s = rest[width:]
		default:
			out.WriteByte('\\')
			s = rest
		}
	}
}
