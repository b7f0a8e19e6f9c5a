package pattern

import (
	"iter"
	"strings"

	"assay/internal/extract"
)

// statement is a line of code, with those that continue it.
type statement struct {
	at          extract.Span
	text, lower string
}

// isUnparsed reports whether a unit has code that the flow layer does not follow.
func isUnparsed(unit *extract.Unit) bool {
	return unit.Language == extract.PowerShell || unit.Language == extract.Batch || unit.Language == extract.OtherCode
}

// statements yields what is not a comment in unparsed code, and Windows commands in a shell's.
func statements(unit *extract.Unit) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		text := unit.String()
		if !isUnparsed(unit) && (unit.Language != extract.Shell ||
			!containsAny(text, "owershell", "owerShell", "pwsh", "reference -", "vssadmin", "schtasks", "reg add", "netsh", "wevtutil", "bcdedit", "localgroup")) {
			return
		}
		start, end := 0, 0
		for line := range strings.Lines(text) {
			end += len(line)
			if line = strings.TrimSpace(line); line != "" && strings.IndexByte("`^|\\,(", line[len(line)-1]) >= 0 && end-start < 2000 && end < len(text) && !isComment(line) {
				continue
			}
			code := strings.TrimLeft(text[start:end], " \t")
			s := statement{at: unit.Slice(end-len(code), end), text: strings.TrimSpace(code)}
			if start = end; len(s.text) < 4 || isComment(s.text) {
				continue
			}
			if unit.Language != extract.OtherCode && strings.ContainsAny(s.text, "`^+") {
				s.text = unsplit(s.text)
			}
			if s.lower = lowerASCII(s.text); !yield(s) {
				return
			}
		}
	}
}

func isComment(line string) bool {
	return line[0] == '#' || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "::") || strings.HasPrefix(line, "* ") ||
		strings.HasPrefix(line, "-- ") || len(line) > 4 && strings.EqualFold(line[:4], "rem ")
}

// unsplit takes out the escapes and joins with which a Windows command can be broken up.
func unsplit(code string) string {
	for _, join := range [...]string{"`", "^", `'+'`, `' + '`, `"+"`, `" + "`} {
		code = strings.ReplaceAll(code, join, "")
	}
	return code
}

// lowerASCII keeps every offset as it is.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}
