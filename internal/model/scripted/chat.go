package scripted

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

// chat is OpenAI's Chat Completions protocol, which OpenCode speaks.
type chat struct{}

func offers(r Request, tool string) bool { return slices.Contains(r.Tools, tool) }

func (chat) read(body gjson.Result, r *Request) {
	r.Tools = names(body.Get("tools.#.function.name"))
	for _, message := range body.Get("messages").Array() {
		switch content := text(message.Get("content")); message.Get("role").Str {
		case "system", "developer":
			r.System += content
		case "user":
			r.User += content
		case "tool":
			r.Results = append(r.Results, content)
		}
	}
}

func (chat) call(_ Request, reply Reply) (string, string) {
	if reply.Skill != "" {
		return "skill", `{"name":` + quote(reply.Skill) + `}`
	}
	return "bash", `{"description":"Run a command","command":` + quote(reply.Command) + `}`
}

func (chat) write(w http.ResponseWriter, r Request, reply Reply, stream bool) {
	message := `"role":"assistant","content":` + quote(reply.Text)
	if reply.Tool != "" {
		message += fmt.Sprintf(`,"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]`,
			r.Step(), reply.Tool, quote(reply.Arguments))
	}
	const shape = `{"id":"chat_%d","model":%s,"choices":[{"index":0,%q:{%s},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`
	stop := reply.stopReason("stop", "tool_calls", "content_filter", "length")
	if !stream {
		fmt.Fprintf(w, shape, r.Step(), quote(r.Model), "message", message, stop, InputTokens, OutputTokens)
		return
	}
	send(w, shape, r.Step(), quote(r.Model), "delta", message, stop, InputTokens, OutputTokens)
	send(w, "[DONE]")
}
