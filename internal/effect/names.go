package effect

import (
	"slices"
	"strings"
)

// IsSecretName reports whether a variable's name suggests that it holds a secret.
func IsSecretName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r == '_' || r == '-' })
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "FILE", "PATH", "DIR", "NAME", "LIMIT", "COUNT", "LENGTH", "SIZE", "TYPE", "TTL", "EXPIRY", "ENDPOINT", "ARN":
		return false
	case "KEY", "PASS", "PAT", "DSN", "AUTH":
		return len(words) > 1 && !slices.Contains([]string{"PUBLIC", "PUBLISHABLE", "CACHE", "PROJECT", "PRIMARY", "SORT"}, words[len(words)-2])
	case "URL", "URI":
		return slices.Contains([]string{"DATABASE", "DB", "MONGO", "MONGODB", "REDIS", "POSTGRES"}, words[0])
	}
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS", "MNEMONIC", "COOKIE", "PGPASSWORD":
			return true
		}
		return false
	}) || strings.Contains(name, "ACCESS_KEY")
}

// IsBroad reports whether a path object is the whole of the machine, of a home,
// or of one of their main folders.
func IsBroad(object string) bool {
	root, rest := SplitRoot(object)
	if root == "" && !strings.HasPrefix(rest, "/") {
		return false
	}
	for trimmed := true; trimmed; {
		slash := strings.LastIndexByte(rest, '/')
		if trimmed = slash >= 0 && strings.Trim(rest[slash+1:], "*.") == ""; trimmed {
			rest = rest[:slash]
		}
	}
	switch root {
	case Home:
		return slices.Contains([]string{"", "/Documents", "/Desktop", "/Downloads", "/Pictures", "/Library", "/.config"}, rest)
	case "":
		return slices.Contains([]string{"", "/home", "/Users", "/etc", "/usr", "/var", "/bin", "/boot", "/lib", "/opt", "/System", "/Windows"}, rest)
	}
	return false
}
