package scripted

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// responses is OpenAI's Responses protocol, which Codex speaks.
type responses struct{}

func (responses) read(body gjson.Result, r *Request) {
	r.System, r.Tools = text(body.Get("instructions")), names(body.Get("tools.#.name"))
	for _, item := range body.Get("input").Array() {
		switch {
		case item.Get("output").Exists():
			r.Results = append(r.Results, text(item.Get("output")))
		case item.Get("role").Str == "user":
			r.User += text(item.Get("content"))
		case item.Get("role").Str != "assistant":
			r.System += text(item.Get("content"))
		}
	}
}

func (responses) call(r Request, reply Reply) (string, string) {
	command := reply.Command
	if reply.Skill != "" {
		command = "cat .agents/skills/" + reply.Skill + "/SKILL.md"
	}
	arguments := `{"cmd":` + quote(command) + `}`
	if offers(r, "exec_command") {
		return "exec_command", arguments
	}
	return "exec", "text((await tools.exec_command(" + arguments + ")).output)"
}

func (responses) write(w http.ResponseWriter, r Request, reply Reply, _ bool) {
	const item = `{"type":"response.output_item.done","item":`
	send(w, `{"type":"response.created","response":{"id":"resp_%d"}}`, r.Step())
	if reply.Text != "" {
		send(w, item+`{"type":"message","role":"assistant","id":"msg_%d","content":[{"type":"output_text","text":%s}]}}`, r.Step(), quote(reply.Text))
	}
	if reply.Tool == "exec" {
		send(w, item+`{"type":"custom_tool_call","call_id":"call_%d","name":"exec","input":%s}}`, r.Step(), quote(reply.Arguments))
	} else if reply.Tool != "" {
		send(w, item+`{"type":"function_call","call_id":"call_%d","name":%q,"arguments":%s}}`, r.Step(), reply.Tool, quote(reply.Arguments))
	}
	if reason := reply.stopReason("", "", "content_filter", "max_output_tokens"); reason != "" {
		send(w, `{"type":"response.incomplete","response":{"id":"resp_%d","incomplete_details":{"reason":%q}}}`, r.Step(), reason)
		return
	}
	send(w, `{"type":"response.completed","response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}}`,
		r.Step(), InputTokens, OutputTokens, InputTokens+OutputTokens)
}
