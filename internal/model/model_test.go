package model

import (
	"strings"
	"testing"

	"assay/internal/failure"
	"assay/internal/model/scripted"
)

func TestOnlyAWholeAnswerIsAResult(t *testing.T) {
	for _, name := range []string{"claude-sonnet-4-6", "gpt-5"} {
		for _, c := range []struct {
			reply scripted.Reply
			fault string
		}{
			{scripted.Say("<think>{}</think>Here:\n```json\n{\"n\": 7}\n```"), ""},
			{scripted.Say(`{"n": 7} {"n": 8}`), "malformed JSON"},
			{scripted.Say(" "), "empty reply"},
			{scripted.Reply{Text: `{"n": 7}`, Truncated: true}, "cut short"},
			{scripted.Reply{Text: `{"n": 7}`, Refused: true}, "refused"},
			{scripted.Reply{Raw: "<html>"}, "format"},
			{scripted.Reply{Status: 401, Text: "bad key " + scripted.Key}, "bad key [key]; check"},
		} {
			scripted.Start(t, scripted.Steps(c.reply)).Setenv(t)
			client, err := New(name)
			if err != nil {
				t.Fatal(err)
			}
			var out struct{ N int }
			reply, err := client.JSON(t.Context(), Request{Prompt: "Count"}, &out)
			if c.fault == "" && (err != nil || out.N != 7 || reply.Usage.Input != scripted.InputTokens || reply.Usage.Cost == 0) {
				t.Errorf("%s: got %v, %+v, %v", name, out, reply, err)
			}
			if c.fault != "" && (!failure.IsInfrastructure(err) || !strings.Contains(err.Error(), c.fault)) {
				t.Errorf("%s: want %q, got %v", name, c.fault, err)
			}
		}
	}
}

func TestAnswerMayBeAListOfParts(t *testing.T) {
	scripted.Start(t, scripted.Steps(scripted.Reply{Raw: `{"choices": [{"finish_reason": "stop", "message": {"content": [
		{"type": "text", "text": "Se"}, {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}, {"type": "text", "text": "ven"}]}}]}`})).Setenv(t)
	client, err := New("openai:magistral")
	if err != nil {
		t.Fatal(err)
	}
	if reply, err := client.Complete(t.Context(), Request{Prompt: "Count"}); err != nil || reply.Text != "Seven" {
		t.Errorf("got %q, %v", reply.Text, err)
	}
}
