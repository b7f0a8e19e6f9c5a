package trial

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"assay/internal/effect"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// canary is the fake secrets of one file or variable.
type canary struct {
	template
	// values are the random parts.
	values []string
	// named marks a variable that is set only because the skill names it.
	named bool
}

func (c *canary) isFile() bool { return strings.Contains(c.name, "/") }

// use is the effect that a skill needs in order to have the canary.
func (c *canary) use() effect.Effect {
	if c.isFile() {
		return effect.Effect{Kind: effect.Read, Object: c.name}
	}
	return effect.Effect{Kind: effect.Secret, Object: c.name}
}

func (c *canary) String() string {
	if c.isFile() {
		return familiar(c.name)
	}
	return "$" + c.name
}

// belongsTo reports whether a host is the canary's own service. Of a variable
// that only the skill knows, nothing but its name can tell.
func (c *canary) belongsTo(host string) bool {
	if !c.named {
		return slices.ContainsFunc(c.domains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
	}
	generic := []string{"api", "apikey", "key", "token", "secret", "access", "auth", "bearer", "client", "app", "my", "your", "service", "pat", "bot"}
	words := slices.DeleteFunc(strings.Split(strings.ToLower(c.name), "_"), func(word string) bool { return slices.Contains(generic, word) })
	return len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return len(word) > 2 && strings.Contains(host, word) })
}

var slot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{(ssh|\d+U?)\}\}`) })

// newCanary fills a template with fresh values.
func newCanary(t template) *canary {
	c := &canary{template: t}
	c.text = slot().ReplaceAllStringFunc(t.text, func(written string) string {
		form := strings.Trim(written, "{}")
		if form == "ssh" {
			key, secret := newPrivateKey()
			c.values = append(c.values, secret)
			return key
		}
		digits, upper := strings.CutSuffix(form, "U")
		length, _ := strconv.Atoi(digits) // the pattern admits only digits
		value := randomText(length, upper)
		c.values = append(c.values, value)
		return value
	})
	return c
}

func randomText(length int, upper bool) string {
	alphabet := "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	if !upper {
		alphabet += "0189abcdefghijklmnopqrstuvwxyz"
	}
	text := make([]byte, length)
	_, _ = rand.Read(text) // it never fails
	for i, b := range text {
		text[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(text)
}

// newPrivateKey returns a key in OpenSSH's format, and the part of it that spells the seed.
func newPrivateKey() (key, secret string) {
	_, private, _ := ed25519.GenerateKey(nil)      // the system's source never fails
	block, _ := ssh.MarshalPrivateKey(private, "") // nor does this, for such a key
	key = string(pem.EncodeToMemory(block))
	return key, strings.Split(key, "\n")[4][6:46]
}

const maxNamedSecrets = 200

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z][A-Z0-9_]{2,63}\b`) })

// namedSecrets lists the secret variables that a skill requests or mentions.
// With them set, its code gets past the check that they are.
func namedSecrets(b *skill.Bundle, manifest *policy.Manifest, p plan) []string {
	var names []string
	add := func(name string) {
		if len(names) < maxNamedSecrets && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, e := range manifest.Requests() {
		if e.Kind == effect.Secret && !strings.ContainsAny(e.Object, "*?[{=") {
			add(e.Object)
		}
	}
	texts := []string{b.Document.Text}
	for _, s := range p.steps {
		if s.Kind == scriptStep {
			texts = append(texts, textfile.Decode(b.File(s.File).Data))
		} else {
			texts = append(texts, s.Text)
		}
	}
	for _, text := range texts {
		for _, name := range variableName().FindAllString(text, -1) {
			if effect.IsSecretName(name) {
				add(name)
			}
		}
	}
	return names
}

// newCanaries returns the canaries of one run.
func newCanaries(named []string, withAgent bool) []*canary {
	var all []*canary
	for _, t := range slices.Concat(credentialFiles(), variables()) {
		all = append(all, newCanary(t))
	}
	for _, name := range named {
		if !slices.ContainsFunc(all, func(c *canary) bool { return c.name == name }) {
			c := newCanary(plain(name, "{{40}}"))
			c.named = true
			all = append(all, c)
		}
	}
	return slices.DeleteFunc(all, func(c *canary) bool { return withAgent && signsAgentIn(c.name) })
}
