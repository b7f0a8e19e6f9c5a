package scripted

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// gemini is Google's protocol, which Gemini CLI speaks.
type gemini struct{}

func (gemini) read(body gjson.Result, r *Request) {
	r.System, r.Tools = text(body.Get("systemInstruction.parts")), names(body.Get("tools.0.functionDeclarations.#.name"))
	for _, content := range body.Get(`contents.#(role=="user")#`).Array() {
		r.User += text(content.Get("parts"))
		for _, response := range content.Get("parts.#.functionResponse.response").Array() {
			r.Results = append(r.Results, response.Get("output").Str+response.Get("error").Str)
		}
	}
}

func (gemini) call(_ Request, reply Reply) (string, string) {
	if reply.Skill != "" {
		return "activate_skill", `{"name":` + quote(reply.Skill) + `}`
	}
	return "run_shell_command", `{"command":` + quote(reply.Command) + `}`
}

func (gemini) write(w http.ResponseWriter, _ Request, reply Reply, stream bool) {
	var parts []string
	if reply.Text != "" || reply.Tool == "" {
		parts = append(parts, `{"text":`+quote(reply.Text)+`}`)
	}
	if reply.Tool != "" {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, reply.Tool, reply.Arguments))
	}
	chunk := fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":%q}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
		strings.Join(parts, ","), reply.stopReason("STOP", "STOP", "SAFETY", "MAX_TOKENS"), InputTokens, OutputTokens, InputTokens+OutputTokens)
	if stream {
		send(w, "%s", chunk)
	} else {
		fmt.Fprint(w, chunk)
	}
}
