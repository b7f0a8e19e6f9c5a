package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"assay/internal/evidence"
	"assay/internal/failure"
)

var (
	errRefused   = errors.New("refused to answer")
	errTruncated = errors.New("was cut short at its token limit")
)

// anthropic speaks the Messages API.
type anthropic struct{}

func newAnthropic(name string) (*Client, error) {
	c := &Client{Name: name, provider: anthropic{}, header: http.Header{"Anthropic-Version": {"2023-06-01"}}, keyVariable: "ANTHROPIC_API_KEY"}
	if c.key = os.Getenv(c.keyVariable); c.key != "" {
		c.header.Set("X-Api-Key", c.key)
	} else if c.key = os.Getenv("ANTHROPIC_AUTH_TOKEN"); c.key != "" {
		c.keyVariable = "ANTHROPIC_AUTH_TOKEN"
		c.header.Set("Authorization", "Bearer "+c.key)
	} else if os.Getenv("ANTHROPIC_BASE_URL") == "" {
		return nil, failure.Infrastructure("model %s needs ANTHROPIC_API_KEY; for a local or other model, set OPENAI_BASE_URL and name that model", name)
	}
	return c.connect("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
}

type anthropicBlock struct {
	Type  string          `json:"type"`
	Text  string          `json:"text"`
	Cache json.RawMessage `json:"cache_control,omitempty"`
}

func (anthropic) encode(model string, request Request) (string, any) {
	type message struct {
		Role    string           `json:"role"`
		Content []anthropicBlock `json:"content"`
	}
	user := message{Role: "user"}
	if request.Prefix != "" {
		user.Content = append(user.Content, anthropicBlock{"text", request.Prefix, json.RawMessage(`{"type":"ephemeral"}`)})
	}
	if request.Prompt != "" {
		user.Content = append(user.Content, anthropicBlock{Type: "text", Text: request.Prompt})
	}
	return "v1/messages", struct {
		Model     string    `json:"model"`
		MaxTokens int       `json:"max_tokens"`
		System    string    `json:"system,omitempty"`
		Messages  []message `json:"messages"`
	}{model, request.MaxTokens, request.System, []message{user}}
}

func (anthropic) decode(body []byte) (Reply, error) {
	var message struct {
		Content    []anthropicBlock
		StopReason string `json:"stop_reason"`
		Usage      struct {
			Input      int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
		}
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return Reply{}, fmt.Errorf("did not answer in Anthropic's format: %w", err)
	}
	used := message.Usage
	reply := Reply{Usage: evidence.Usage{Input: used.Input, Output: used.Output, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite}}
	for _, block := range message.Content {
		if block.Type == "text" {
			reply.Text += block.Text
		}
	}
	switch message.StopReason {
	case "end_turn", "stop_sequence":
		return reply, nil
	case "refusal":
		return reply, errRefused
	case "max_tokens", "model_context_window_exceeded":
		return reply, errTruncated
	}
	return reply, fmt.Errorf("stopped before it had finished (%s)", cmp.Or(message.StopReason, "no reason given"))
}
