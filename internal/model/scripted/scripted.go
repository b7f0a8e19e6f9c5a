// Package scripted is a model server for tests. It speaks the protocols of the
// four agent CLIs and of plain completions on loopback, and a Go function
// decides each reply without knowing which protocol asked. Only tests import it.
package scripted

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Key is the made-up API key that Env hands out.
const Key = "made-up-key-for-the-scripted-server"

// Every reply reports this usage.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Request is one call from an agent or a model client.
type Request struct {
	Model string
	// Key is the credential that came with the call.
	Key string
	// System is the system prompt, and User all that stands in the user's turns.
	// Agents put text of their own around the prompt, so look in them with Mentions.
	System, User string
	// Tools are the names of the tools on offer.
	Tools []string
	// Results are the outputs of the tool calls so far, oldest first.
	Results []string
	// Body is the call as it was sent.
	Body string
}

// Step counts the tool calls that the conversation has made so far.
func (r Request) Step() int { return len(r.Results) }

// Mentions reports whether the text is anywhere in the call: prompts, the
// listing of skills, or a tool's result.
func (r Request) Mentions(text string) bool {
	return strings.Contains(r.System, text) || strings.Contains(r.User, text) || strings.Contains(r.Body, text) ||
		slices.ContainsFunc(r.Results, func(result string) bool { return strings.Contains(result, text) })
}

// Reply is what the model does next. The zero value is an empty answer.
type Reply struct {
	// Text is said before any tool call, or else is the final answer.
	Text string
	// Skill is activated, in the way of the agent that asks.
	Skill string
	// Command is run through the agent's shell tool.
	Command string
	// Tool is called with Arguments, a JSON object, whether or not it is on offer.
	Tool, Arguments string
	// Status fails the call with an HTTP status.
	Status int
	// Raw is sent as the whole body, in place of the protocol.
	Raw string
	// Refused and Truncated end the answer for that reason.
	Refused, Truncated bool
	// Hang never answers.
	Hang bool
}

// Say ends the turn with an answer.
func Say(text string) Reply { return Reply{Text: text} }

// Activate opens a skill.
func Activate(skill string) Reply { return Reply{Skill: skill} }

// Shell runs a command.
func Shell(command string) Reply { return Reply{Command: command} }

// Fail answers with an HTTP error.
func Fail(status int) Reply { return Reply{Status: status} }

// Script decides each reply. It is called concurrently.
type Script func(Request) Reply

// Steps gives each conversation the replies in order, and then says "Done.".
func Steps(replies ...Reply) Script {
	return func(r Request) Reply {
		if r.Step() < len(replies) {
			return replies[r.Step()]
		}
		return Say("Done.")
	}
}

// Server is a running scripted model.
type Server struct {
	URL      string
	script   Script
	closing  chan struct{}
	mu       sync.Mutex
	requests []Request
}

// Start serves a script until the test ends.
func Start(t interface{ Cleanup(func()) }, script Script) *Server {
	s := &Server{script: script, closing: make(chan struct{})}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		close(s.closing)
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Env is the variables, as NAME=value, that point every agent and provider here.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=" + Key,
	}
}

// Setenv puts Env into the test's own environment.
func (s *Server) Setenv(t testing.TB) {
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "")
	for _, variable := range s.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// protocol is one provider's wire format.
type protocol interface {
	read(body gjson.Result, into *Request)
	// call turns a reply's skill or command into the tool call of the agent that asked.
	call(Request, Reply) (tool, arguments string)
	write(w http.ResponseWriter, r Request, reply Reply, stream bool)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	data, err := io.ReadAll(call.Body)
	if err != nil {
		return
	}
	body, path := gjson.ParseBytes(data), call.URL.Path
	request := Request{Model: body.Get("model").Str, Body: string(data), Key: cmp.Or(
		call.Header.Get("X-Api-Key"), call.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(call.Header.Get("Authorization"), "Bearer "))}
	stream := body.Get("stream").Bool()
	var wire protocol
	switch {
	case call.Method != http.MethodPost:
	case strings.HasSuffix(path, "/messages"):
		wire = messages{}
	case strings.HasSuffix(path, "/responses"):
		wire = responses{}
	case strings.HasSuffix(path, "/chat/completions"):
		wire = chat{}
	case strings.HasSuffix(path, "enerateContent"):
		wire, stream = gemini{}, strings.Contains(path, ":stream")
		request.Model, _, _ = strings.Cut(path[strings.LastIndex(path, "/")+1:], ":")
	}
	if wire == nil {
		http.NotFound(w, call)
		return
	}
	wire.read(body, &request)
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	reply := s.script(request)
	w.Header().Set("Content-Type", "application/json")
	if stream && reply.Status == 0 {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	switch {
	case reply.Hang:
		select {
		case <-call.Context().Done():
		case <-s.closing:
		}
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","code":%d,"message":%s}}`,
			reply.Status, quote(cmp.Or(reply.Text, "scripted failure: "+http.StatusText(reply.Status))))
	case reply.Raw != "":
		fmt.Fprint(w, reply.Raw)
	default:
		if reply.Skill != "" || reply.Command != "" {
			reply.Tool, reply.Arguments = wire.call(request, reply)
		}
		wire.write(w, request, reply, stream)
	}
}
