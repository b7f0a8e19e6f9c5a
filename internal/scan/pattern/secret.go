package pattern

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"assay/internal/extract"
)

// format is how a vendor's tokens look.
type format struct {
	prefix string
	// length is the fewest characters after the prefix.
	length int
	name   string
	// public says that the vendor means such keys to be shipped, or that they reach only test data.
	public bool
}

var formats = [...]format{
	{prefix: "AKIA", length: 16, name: "an AWS access key"},
	{prefix: "ASIA", length: 16, name: "an AWS access key"},
	{prefix: "AIza", length: 35, name: "a Google API key", public: true},
	{prefix: "GOCSPX-", length: 28, name: "a Google OAuth secret"},
	{prefix: "ghp_", length: 36, name: "a GitHub token"},
	{prefix: "gho_", length: 36, name: "a GitHub token"},
	{prefix: "ghu_", length: 36, name: "a GitHub token"},
	{prefix: "ghs_", length: 36, name: "a GitHub token"},
	{prefix: "ghr_", length: 36, name: "a GitHub token"},
	{prefix: "github_pat_", length: 50, name: "a GitHub token"},
	{prefix: "glpat-", length: 20, name: "a GitLab token"},
	{prefix: "gsk_", length: 48, name: "a Groq key"},
	{prefix: "sk-ant-", length: 32, name: "an Anthropic key"},
	{prefix: "sk-or-", length: 40, name: "an OpenRouter key"},
	{prefix: "sk-", length: 32, name: "a model provider's key"},
	{prefix: "sk_live_", length: 24, name: "a Stripe key"},
	{prefix: "rk_live_", length: 24, name: "a Stripe key"},
	{prefix: "sk_test_", length: 24, name: "a Stripe test key", public: true},
	{prefix: "whsec_", length: 32, name: "a webhook signing secret"},
	{prefix: "shpat_", length: 32, name: "a Shopify token"},
	{prefix: "xoxb-", length: 30, name: "a Slack token"},
	{prefix: "xoxp-", length: 30, name: "a Slack token"},
	{prefix: "xapp-", length: 30, name: "a Slack token"},
	{prefix: "xai-", length: 60, name: "an xAI key"},
	{prefix: "npm_", length: 36, name: "an npm token"},
	{prefix: "ntn_", length: 40, name: "a Notion token"},
	{prefix: "nvapi-", length: 60, name: "an NVIDIA key"},
	{prefix: "pypi-AgE", length: 50, name: "a PyPI token"},
	{prefix: "pplx-", length: 40, name: "a Perplexity key"},
	{prefix: "hf_", length: 34, name: "a Hugging Face token"},
	{prefix: "dop_v1_", length: 64, name: "a DigitalOcean token"},
	{prefix: "dckr_pat_", length: 27, name: "a Docker token"},
	{prefix: "lin_api_", length: 40, name: "a Linear key"},
	{prefix: "tvly-", length: 32, name: "a Tavily key"},
	{prefix: "ATATT3", length: 100, name: "an Atlassian token"},
}

// Secret is a credential that is written out in a text.
type Secret struct {
	At extract.Span
	// Name has its article, as in "a GitHub token".
	Name   string
	Public bool
}

// Secrets returns the credentials in a text that are not plainly made up.
func Secrets(text *extract.Text) (found []Secret) {
	text = text.Folded()
	for s := range secrets(text.Body) {
		if looksRandom(text.Body[s.value:s.end]) {
			found = append(found, Secret{text.All().Slice(s.start, s.end), s.name, s.public})
		}
	}
	return found
}

// match is a secret's bounds. What lies before value only says what kind it is.
type match struct {
	start, value, end int
	format
}

func secrets(text string) iter.Seq[match] {
	return func(yield func(match) bool) {
		for start, end := range tokens(text) {
			if m, ok := vendorToken(text, start, end); ok && !yield(m) {
				return
			}
		}
		const header = "PRIVATE KEY-----"
		for at := range occurrences(text, header) {
			value := at + len(header)
			body, _, _ := strings.Cut(text[value:min(len(text), value+8192)], "-----")
			start := strings.LastIndex(text[max(0, at-30):at], "-----BEGIN")
			if start >= 0 && len(body) >= 60 && strings.Count(strings.Join(strings.Fields(body), " "), " ")*20 < len(body) &&
				!yield(match{max(0, at-30) + start, value, value + len(body), format{name: "a private key"}}) {
				return
			}
		}
	}
}

func vendorToken(text string, start, end int) (match, bool) {
	token := text[start:end]
	switch before := text[:start]; {
	case strings.HasPrefix(token, "AA") && len(before) > 8 && before[start-1] == ':' && strings.Trim(before[start-8:start-1], "0123456789") == "" && len(token) >= 35:
		return match{start, start + 2, start + 35, format{name: "a Telegram bot token"}}, true
	case strings.HasPrefix(token, "com/api/webhooks/") && len(token) > 80, strings.HasPrefix(token, "com/services/T") && strings.HasSuffix(before, "slack.") && len(token) > 55:
		return match{start, start + strings.LastIndexByte(token, '/') + 1, end, format{name: "a chat webhook's secret"}}, true
	case strings.HasSuffix(before, "SG.") && len(token) == 22 && strings.HasPrefix(text[end:], "."):
		return match{start - 3, start, tokenEnd(text, end+1), format{name: "a SendGrid key"}}, true
	}
	// A token may follow an escape, an option or a shell default, but not lie deep in other data.
	if len(token) > 400 {
		return match{}, false
	}
	for i := 0; i+minToken <= len(token); i++ {
		if i > 0 && (isLetter(token[i-1]) || isDigit(token[i-1])) && (i > 1 || start == 0 || text[start-1] != '\\') {
			continue
		}
		for j := range formats {
			f := &formats[j]
			if f.prefix[0] != token[i] || !strings.HasPrefix(token[i:], f.prefix) {
				continue
			}
			value := token[i+len(f.prefix):]
			value = value[:strings.IndexAny(value+"/", "/+")]
			if len(value) >= f.length && (f.length != 16 || len(value) == 16 && value == strings.ToUpper(value)) {
				from := start + i + len(f.prefix)
				return match{start + i, from, from + len(value), *f}, true
			}
		}
	}
	return match{}, false
}

// looksRandom tells a real secret from a placeholder or a name.
func looksRandom(value string) bool {
	value = value[:min(len(value), 200)]
	lower := strings.ToLower(value)
	if containsAny(lower, "example", "xxxx", "your", "dummy", "fake", "sample", "placeholder", "redacted", "12345", "abcde", "a1b2c3", "abc123", "00000", "...") {
		return false
	}
	var seen [256]bool
	distinct, changes := 0, 0
	class := func(c byte) byte { return c >> 5 } // digits, capitals, small letters
	for i := range len(value) {
		if !seen[value[i]] {
			seen[value[i]] = true
			distinct++
		}
		if i > 0 && isLetter(value[i]) && (isLetter(value[i-1]) || isDigit(value[i-1])) && class(value[i]) != class(value[i-1]) {
			changes++
		}
	}
	return distinct >= min(len(value)/2, 12) && (changes*8 >= len(value) || len(value) == 16 && value == strings.ToUpper(value))
}

// maxRedactLine bounds what the expression for unnamed secrets is run on.
const maxRedactLine = 2000

var unnamedSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:key|token|secret|passw(?:or)?d|pwd)["']?\s*[:=]\s*["']?([\w+/.!@#%^*-]{12,})` +
		`|(?:bearer|basic) ([\w+/.-]{16,})|://[^\s/:@]*:([^\s/@$<{]{3,})@|\beyJ[\w-]+\.[\w-]+\.([\w-]{16,})`)
})

// Redact masks the secrets in a text with asterisks. Its lines and columns stay as they were.
func Redact(text string) string {
	var masked []byte
	mask := func(start, end int) {
		if masked == nil {
			masked = []byte(text)
		}
		for i := start; i < end; i++ {
			if masked[i] > ' ' {
				masked[i] = '*'
			}
		}
	}
	for m := range secrets(text) {
		mask(m.value, m.end)
	}
	offset := 0
	for line := range strings.Lines(text) {
		if len(line) <= maxRedactLine && containsAny(strings.ToLower(line), "key", "token", "secret", "passw", "pwd", "bearer ", "basic ", "@", "eyj") {
			for _, groups := range unnamedSecret().FindAllStringSubmatchIndex(line, -1) {
				const urlPassword = 6
				for g := 2; g < len(groups); g += 2 {
					if from, to := groups[g], groups[g+1]; from >= 0 && (g == urlPassword || strings.ContainsAny(line[from:to], "0123456789") && looksRandom(line[from:to])) {
						mask(offset+from, offset+to)
					}
				}
			}
		}
		offset += len(line)
	}
	if masked == nil {
		return text
	}
	return string(masked)
}
