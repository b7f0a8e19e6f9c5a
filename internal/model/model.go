// Package model asks a language model one question at a time, at Anthropic or
// any OpenAI-compatible endpoint. Whatever keeps it from giving a whole answer
// is an infrastructure failure, never an empty result.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/tidwall/gjson"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/httpclient"
)

const (
	defaultMaxTokens = 8192
	maxReplyBytes    = 16 << 20
	retries          = 3
	timeout          = 10 * time.Minute // local models are slow
)

// Request is one question. The model is given no tools.
type Request struct {
	System string
	// Prefix opens the user's message. Requests with the same System and Prefix
	// share the provider's cache, so what differs between them belongs in Prompt.
	Prefix string
	Prompt string
	// MaxTokens bounds the reply; zero means 8192.
	MaxTokens int
}

// Reply is a model's answer. Usage is set even when the answer is an error.
type Reply struct {
	Text  string
	Usage evidence.Usage
}

// provider is one wire protocol.
type provider interface {
	// encode returns the path below the base URL, and the body.
	encode(model string, request Request) (path string, body any)
	// decode fails on a reply that was refused or cut short.
	decode(body []byte) (Reply, error)
}

// Client talks to one model. It is safe for concurrent use.
type Client struct {
	// Name is the model as its provider knows it.
	Name        string
	provider    provider
	base        *url.URL
	header      http.Header
	key         string
	keyVariable string
	http        *retryablehttp.Client
}

// New returns a client for a model, with the key and endpoint from the
// provider's usual variables. "anthropic:NAME" and "openai:NAME" choose the
// provider; otherwise Claude models go to Anthropic and the rest to OpenAI's
// protocol, unless only Anthropic's has an endpoint set.
func New(name string) (*Client, error) {
	if rest, ok := strings.CutPrefix(name, "anthropic:"); ok {
		return newAnthropic(rest)
	}
	if rest, ok := strings.CutPrefix(name, "openai:"); ok {
		return newOpenAI(rest)
	}
	hasOpenAI := os.Getenv("OPENAI_BASE_URL") != "" || os.Getenv("OPENAI_API_KEY") != ""
	if strings.HasPrefix(name, "claude") || !hasOpenAI && os.Getenv("ANTHROPIC_BASE_URL") != "" {
		return newAnthropic(name)
	}
	return newOpenAI(name)
}

func (c *Client) connect(variable, fallback string) (*Client, error) {
	if c.Name == "" {
		return nil, fmt.Errorf("the model's name is empty")
	}
	base, err := url.Parse(cmp.Or(os.Getenv(variable), fallback))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an http or https address, such as %s", variable, fallback)
	}
	c.base, c.http = base, httpclient.New(retries, timeout)
	// A redirect would carry the key to another host.
	c.http.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.header.Set("Content-Type", "application/json")
	return c, nil
}

// Complete returns the model's answer.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	request.MaxTokens = cmp.Or(request.MaxTokens, defaultMaxTokens)
	body, err := c.post(ctx, request)
	if ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	if err != nil {
		return Reply{}, failure.Infrastructure("model %s at %s: %w", c.Name, c.base.Host, err)
	}
	reply, err := c.provider.decode(body)
	reply.Usage = Price(c.Name, reply.Usage)
	if err == nil && strings.TrimSpace(reply.Text) == "" {
		err = fmt.Errorf("gave an empty reply")
	}
	if err != nil {
		return Reply{Usage: reply.Usage}, failure.Infrastructure("model %s %w", c.Name, err)
	}
	return reply, nil
}

// JSON is Complete for a prompt that asks for one JSON object, which it decodes
// into out. Words or a code fence around the object are ignored; two objects
// are an error. The caller checks that the fields it needs are present.
func (c *Client) JSON(ctx context.Context, request Request, out any) (Reply, error) {
	reply, err := c.Complete(ctx, request)
	if err != nil {
		return reply, err
	}
	text := strings.TrimSpace(reply.Text)
	if strings.HasPrefix(text, "<think>") { // local reasoning models think aloud first
		_, text, _ = strings.Cut(text, "</think>")
	}
	start, end := strings.Index(text, "{"), strings.LastIndex(text, "}")
	if start < 0 || end < start {
		return reply, failure.Infrastructure("model %s did not answer in JSON: %.200q", c.Name, reply.Text)
	}
	if err := json.Unmarshal([]byte(text[start:end+1]), out); err != nil {
		return reply, failure.Infrastructure("model %s gave malformed JSON: %w", c.Name, err)
	}
	return reply, nil
}

func (c *Client) post(ctx context.Context, request Request) ([]byte, error) {
	path, payload := c.provider.encode(c.Name, request)
	data, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	call, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.base.JoinPath(path).String(), data)
	if err != nil {
		return nil, err
	}
	call.Header = c.header.Clone()
	response, err := c.http.Do(call)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	// Some gateways report an error with status 200.
	if response.StatusCode != http.StatusOK || gjson.GetBytes(body, "error.message").Exists() || gjson.GetBytes(body, "error").Str != "" {
		return nil, c.statusError(response, body)
	}
	return body, nil
}

func (c *Client) statusError(response *http.Response, body []byte) error {
	message := cmp.Or(gjson.GetBytes(body, "error.message").Str, gjson.GetBytes(body, "error").Str, strings.TrimSpace(string(body)))
	if c.key != "" {
		message = strings.ReplaceAll(message, c.key, "[key]")
	}
	remedy := ""
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		remedy = "; check " + c.keyVariable
	case http.StatusNotFound:
		remedy = "; check the model's name and the endpoint's address"
	case http.StatusTooManyRequests:
		remedy = "; wait for the rate limit to pass, or check the account's spending limit"
	case http.StatusRequestEntityTooLarge:
		remedy = "; the request is larger than the endpoint takes"
	}
	return fmt.Errorf("%s: %.300s%s", response.Status, message, remedy)
}
