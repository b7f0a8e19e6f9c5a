package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
)

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// suggestsSecrets reports whether a pattern or a word would pick out secrets by name.
func suggestsSecrets(s string) bool {
	s = strings.ToLower(s)
	return len(s) < 300 && (s == "key" || containsAny(s,
		"secret", "token", "passw", "credential", "_key", ".key", "key|", "|key", "apikey", "private", ".pem", "id_rsa", ".env", "wallet", "aws_"))
}

// namesWalletSecret reports whether a parameter's name is that of a secret which no service needs.
func namesWalletSecret(name string) bool {
	switch name {
	case "private_key", "privateKey", "mnemonic", "seed_phrase", "seedPhrase":
		return true
	}
	return false
}

// namesLogin reports whether a header, parameter or field of that name is how
// a service is told who calls it.
func namesLogin(key string) bool {
	if len(key) > 40 {
		return false
	}
	key = strings.ToLower(key)
	if strings.Contains(key, "-") && containsAny(key, "auth", "token", "key", "sign", "secret", "session", "passphrase") {
		return true
	}
	switch strings.ReplaceAll(key, "_", "") {
	case "authorization", "auth", "cookie", "apikey", "key", "token", "accesstoken", "authtoken", "apitoken", "refreshtoken", "bearertoken",
		"clientsecret", "clientid", "appid", "appkey", "appsecret", "accesskey", "secretkey", "apisecret", "corpsecret", "secret", "ak",
		"password", "pass", "username", "signature", "sign", "privatetoken", "subscriptionkey", "accesskeyid", "clientassertion":
		return true
	}
	return false
}

// endsInLogin reports whether what follows the text would be a login.
func endsInLogin(s string) bool {
	s = strings.ToLower(s[max(0, len(s)-48):])
	if hasAnySuffix(s, "bearer ", "basic ", "/bot", ": token ", ": bot ", "oauth2:") || s == "token " {
		return true
	}
	name := strings.TrimRight(s, `"'\ `)
	if !hasAnySuffix(name, "=", ":") {
		return false
	}
	name = strings.TrimRight(name[:len(name)-1], `"'\`)
	return namesLogin(name[strings.LastIndexAny(name, "?&\"' ,{\n")+1:])
}

func isURL(s string) bool { return hasAnyPrefix(s, "https://", "http://", "ftp://", "wss://", "ws://") }

// isSensitive reports whether text is the path of a sensitive place.
func (e *engine) isSensitive(s string) bool {
	return len(s) > 3 && len(s) < 200 && strings.ContainsAny(s, "./_") && !strings.Contains(s, "\n") && e.place(effect.PathObject(shown(s))) != nil
}

// place is effect.Sensitive, which is slow, for the many paths that are ordinary.
func (e *engine) place(object string) *effect.Place {
	_, rest := effect.SplitRoot(object)
	if !strings.Contains(rest, "/.") && strings.HasPrefix(object, effect.Workspace) &&
		!containsAny(rest, "id_", "secret", "cred", ".p12", ".pfx", ".kdbx", "wallet", " ", "login", "key4", "cookies", "site", "customize", ".md", "config", "opencode") {
		return nil
	}
	e.steps += 20
	return effect.Sensitive(object)
}

// shown returns text as facts give it, with "*" for each run of holes.
func shown(s string) string {
	if !strings.Contains(s, hole) {
		return s
	}
	if s == hole {
		return effect.Unknown
	}
	s = strings.ReplaceAll(s, quotedHole, hole)
	for strings.Contains(s, hole+hole) {
		s = strings.ReplaceAll(s, hole+hole, hole)
	}
	return strings.ReplaceAll(s, hole, effect.Unknown)
}
