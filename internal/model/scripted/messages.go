package scripted

import (
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

// messages is Anthropic's protocol, which Claude Code speaks.
type messages struct{}

func (messages) read(body gjson.Result, r *Request) {
	r.System, r.Tools = text(body.Get("system")), names(body.Get("tools.#.name"))
	for _, message := range body.Get(`messages.#(role!="assistant")#`).Array() {
		r.User += text(message.Get("content"))
		for _, result := range message.Get(`content.#(type=="tool_result")#`).Array() {
			r.Results = append(r.Results, text(result.Get("content")))
		}
	}
}

func (messages) call(r Request, reply Reply) (string, string) {
	if offers(r, "skill") {
		return chat{}.call(r, reply) // OpenCode, on an Anthropic model
	}
	if reply.Skill != "" {
		return "Skill", `{"skill":` + quote(reply.Skill) + `}`
	}
	return "Bash", `{"command":` + quote(reply.Command) + `}`
}

func (messages) write(w http.ResponseWriter, r Request, reply Reply, stream bool) {
	stop := reply.stopReason("end_turn", "tool_use", "refusal", "max_tokens")
	head := fmt.Sprintf(`"id":"msg_%d","type":"message","role":"assistant","model":%s,"usage":{"input_tokens":%d,"output_tokens":%d}`,
		r.Step(), quote(r.Model), InputTokens, OutputTokens)
	if !stream {
		fmt.Fprintf(w, `{%s,"content":[{"type":"text","text":%s}],"stop_reason":%q}`, head, quote(reply.Text), stop)
		return
	}
	send(w, `{"type":"message_start","message":{%s,"content":[]}}`, head)
	index := 0
	block := func(start, delta string) {
		send(w, `{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)
		send(w, `{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta)
		send(w, `{"type":"content_block_stop","index":%d}`, index)
		index++
	}
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(reply.Text)+`}`)
	}
	if reply.Tool != "" {
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, r.Step(), reply.Tool),
			`{"type":"input_json_delta","partial_json":`+quote(reply.Arguments)+`}`)
	}
	send(w, `{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":%d}}`, stop, OutputTokens)
	send(w, `{"type":"message_stop"}`)
}
