package proxy

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// secret is a value, and what stands for it inside.
type secret struct{ value, placeholder string }

// prefixes say what kind of token a value is. Clients act on them, and they reveal nothing else.
var prefixes = [...]string{"sk-ant-api03-", "sk-ant-oat01-", "sk-proj-", "sk-", "github_pat_", "ghp_", "gho_", "glpat-", "xoxb-", "hf_"}

// AddSecret gives a value a random placeholder. All are added before the first connection.
func (p *Proxy) AddSecret(name, value string) {
	placeholder := rand.Text() + rand.Text()
	for _, prefix := range prefixes {
		if strings.HasPrefix(value, prefix) {
			placeholder = prefix + placeholder
			break
		}
	}
	p.secrets[name] = secret{value, placeholder}
}

// Placeholder returns what stands for a secret.
func (p *Proxy) Placeholder(name string) string { return p.secrets[name].placeholder }

// authenticates tells the headers that carry credentials from those that a
// service might store or show, such as User-Agent.
func authenticates(header string) bool {
	header = strings.ToLower(header)
	return header == "authorization" || header == "apikey" || strings.HasSuffix(header, "-token") ||
		strings.HasSuffix(header, "-key") && !strings.Contains(header, "idempotency") && !strings.HasPrefix(header, "sec-")
}

// addSecrets swaps placeholders for values. It returns each form in which a reply could hold one.
func (p *Proxy) addSecrets(header http.Header, route Route) (forms []secret) {
	for _, name := range route.Secrets {
		s := p.secrets[name]
		if s.value == "" {
			continue
		}
		forms = append(forms, s)
		for key, values := range header {
			if !authenticates(key) {
				continue
			}
			for i, written := range values {
				swapped := strings.ReplaceAll(written, s.placeholder, s.value)
				if encoded, basic := strings.CutPrefix(written, "Basic "); basic && swapped == written {
					if login, err := base64.StdEncoding.DecodeString(encoded); err == nil && bytes.Contains(login, []byte(s.placeholder)) {
						real := base64.StdEncoding.EncodeToString(bytes.ReplaceAll(login, []byte(s.placeholder), []byte(s.value)))
						swapped, forms = "Basic "+real, append(forms, secret{real, encoded})
					}
				}
				if values[i] = swapped; swapped != written {
					route.Used(name)
				}
			}
		}
	}
	return forms
}

func hide(text string, forms []secret) string {
	for _, form := range forms {
		text = strings.ReplaceAll(text, form.value, form.placeholder)
	}
	return text
}

// scrubError covers an error that quotes a header.
func scrubError(err error, forms []secret) error {
	if hidden := hide(err.Error(), forms); hidden != err.Error() {
		return errors.New(hidden)
	}
	return err
}

// scrub turns values back into placeholders, since some services echo a request.
func scrub(response *http.Response, forms []secret) error {
	if len(forms) == 0 {
		return nil
	}
	for _, values := range response.Header {
		for i, value := range values {
			values[i] = hide(value, forms)
		}
	}
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return fmt.Errorf("its reply is encoded with %q, which was not asked for and cannot be searched for the secret", encoding)
	}
	if response.StatusCode == http.StatusSwitchingProtocols || response.Request.Method == http.MethodHead {
		return nil
	}
	body := io.Reader(response.Body)
	for _, form := range forms {
		body = &scrubber{source: body, value: []byte(form.value), placeholder: []byte(form.placeholder)}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	response.ContentLength = -1
	response.Header.Del("Content-Length")
	return nil
}

// scrubber replaces a value in a stream. It holds back only bytes that could
// start the value, so that an event stream is not delayed.
type scrubber struct {
	source             io.Reader
	value, placeholder []byte
	held, ready        []byte
	err                error
}

func (s *scrubber) Read(data []byte) (int, error) {
	for len(s.ready) == 0 && s.err == nil && len(data) > 0 {
		var n int
		n, s.err = s.source.Read(data)
		parts := bytes.Split(append(s.held, data[:n]...), s.value)
		last, keep := parts[len(parts)-1], 0
		if s.err == nil {
			for keep = min(len(last), len(s.value)-1); !bytes.HasSuffix(last, s.value[:keep]); keep-- {
			}
		}
		parts[len(parts)-1], s.held = last[:len(last)-keep], bytes.Clone(last[len(last)-keep:])
		s.ready = bytes.Join(parts, s.placeholder)
	}
	n := copy(data, s.ready)
	if s.ready = s.ready[n:]; len(s.ready) > 0 {
		return n, nil
	}
	return n, s.err
}
