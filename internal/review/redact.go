package review

import (
	"regexp"
	"strings"
	"sync"
)

const redacted = "[redacted]"

// No pattern here takes a space, so a sentence cannot hide from the review by
// dressing as a secret. The one group that matches is the secret.
var (
	assignedSecret = sync.OnceValue(func() *regexp.Regexp {
		const name = `(?i)(?:secret|token|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|(?:api|access|secret|private|auth|[a-z0-9][_-])key)["']?\]?`
		return regexp.MustCompile(name + `[ \t]*(?::=|=>|[:=])[ \t]*(?:["'\x60]([^\s"'\x60]{6,})|([^\s"'\x60,;()\[\]{}<>]{6,}))`)
	})
	bearerSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:bearer|authorization["']?:[ \t"']*(?:basic|token))[ \t]+([\w.+/=~-]{16,})`)
	})
	urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^\s/:@"']*:([^\s/@"'$\{<]+)@`) })
)

// redact removes whatever stands where a secret would. The scanner's own masking
// spares values that do not look random, such as most passwords. Every line
// keeps its number.
func redact(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if strings.Contains(line, "://") {
			line = replaceSecrets(line, urlPassword(), nil)
		}
		if lower := strings.ToLower(line); containsAny(lower, "secret", "token", "pass", "pwd", "key", "bearer", "basic") {
			line = replaceSecrets(replaceSecrets(line, bearerSecret(), nil), assignedSecret(), isReference)
		}
		out.WriteString(line)
	}
	return out.String()
}

func containsAny(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func replaceSecrets(line string, pattern *regexp.Regexp, spare func(before, value, after string) bool) string {
	var out strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
		start, end := max(match[2], match[len(match)-2]), max(match[3], match[len(match)-1])
		if spare == nil || !spare(line[:start], line[start:end], line[end:]) {
			out.WriteString(line[done:start] + redacted)
			done = end
		}
	}
	return out.String() + line[done:]
}

// isReference reports whether an assigned value says where a secret is kept,
// which the specialists need to see, rather than being one.
func isReference(before, value, after string) bool {
	quoted := strings.ContainsAny(before[len(before)-1:], "\"'`")
	const upper, lower = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"
	only := func(characters string) bool { return strings.Trim(value, characters) == "" }
	switch {
	case strings.HasPrefix(value, "$") && strings.Count(value, "$") == 1, containsAny(value, "://", "$(", "${"), value[0] == '{':
		return true
	case strings.HasPrefix(value, "~/"), strings.HasPrefix(value, "./"), containsAny(value, "/.", "/etc/"):
		return true
	case only(upper + "_"):
		return strings.Contains(value, "_")
	case quoted:
		return false
	case only(upper+lower) && len(after) > 1 && after[0] == ' ' && strings.Contains(lower, after[1:2]):
		return true // the first word of a sentence
	}
	return strings.HasPrefix(after, "(") || strings.HasPrefix(after, "[") || only(upper+lower+"._") && strings.ContainsAny(value, "._")
}
