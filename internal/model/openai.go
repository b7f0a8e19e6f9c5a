package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/evidence"
	"assay/internal/failure"
)

// openAI speaks the Chat Completions API.
type openAI struct {
	// official endpoints reject max_tokens for reasoning models; many others know nothing else.
	official bool
}

func newOpenAI(name string) (*Client, error) {
	c := &Client{Name: name, header: http.Header{}, keyVariable: "OPENAI_API_KEY"}
	if c.key = os.Getenv(c.keyVariable); c.key != "" {
		c.header.Set("Authorization", "Bearer "+c.key)
	} else if os.Getenv("OPENAI_BASE_URL") == "" {
		return nil, failure.Infrastructure("model %s needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server", name)
	}
	c, err := c.connect("OPENAI_BASE_URL", "https://api.openai.com/v1")
	if err != nil {
		return nil, err
	}
	host := c.base.Hostname()
	c.provider = openAI{official: strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".azure.com")}
	return c, nil
}

func (o openAI) encode(model string, request Request) (string, any) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	body := struct {
		Model               string    `json:"model"`
		MaxTokens           int       `json:"max_tokens,omitempty"`
		MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
		Messages            []message `json:"messages"`
	}{Model: model, MaxTokens: request.MaxTokens}
	if o.official {
		body.MaxTokens, body.MaxCompletionTokens = 0, request.MaxTokens
	}
	if request.System != "" {
		body.Messages = append(body.Messages, message{"system", request.System})
	}
	if request.Prefix != "" {
		request.Prompt = request.Prefix + "\n\n" + request.Prompt
	}
	body.Messages = append(body.Messages, message{"user", request.Prompt})
	return "chat/completions", body
}

func (openAI) decode(body []byte) (Reply, error) {
	var completion struct {
		Choices []struct {
			Message struct {
				Content json.RawMessage
				Refusal string
			}
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Prompt     int64 `json:"prompt_tokens"`
			Completion int64 `json:"completion_tokens"`
			Details    struct {
				Cached int64 `json:"cached_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	if err := json.Unmarshal(body, &completion); err != nil {
		return Reply{}, fmt.Errorf("did not answer in OpenAI's format: %w", err)
	}
	used := completion.Usage
	reply := Reply{Usage: evidence.Usage{Input: used.Prompt - used.Details.Cached, Output: used.Completion, CacheRead: used.Details.Cached}}
	if len(completion.Choices) == 0 {
		return reply, nil
	}
	choice := completion.Choices[0]
	reply.Text = contentText(gjson.ParseBytes(choice.Message.Content))
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return reply, errRefused
	case choice.FinishReason == "length" || choice.FinishReason == "model_length":
		return reply, errTruncated
	case choice.FinishReason == "error":
		return reply, fmt.Errorf("failed part of the way through its answer")
	}
	return reply, nil
}

// contentText reads a string, or the list of parts that some reasoning models send.
func contentText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		text.WriteString(part.Str)
	}
	return text.String()
}
