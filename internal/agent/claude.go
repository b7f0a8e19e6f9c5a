package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/evidence"
	"assay/internal/failure"
)

func claude() adapter {
	return adapter{
		name: "claude", npmPackage: "@anthropic-ai/claude-code", skills: ".claude/skills",
		launch: launchClaude, parser: parseClaude,
		invokes: func(prompt string, s staged) bool {
			words := strings.Fields(prompt)
			return len(words) > 0 && words[0] == "/"+s.folder
		},
	}
}

func launchClaude(s session) (launch, error) {
	user := userDir("CLAUDE_CONFIG_DIR", ".claude")
	settings := userJSON(user, "settings.json")
	variable := func(name string) string { return cmp.Or(os.Getenv(name), settings.Get("env."+name).Str) }
	if on := variable("CLAUDE_CODE_USE_BEDROCK") + variable("CLAUDE_CODE_USE_VERTEX") + variable("CLAUDE_CODE_USE_FOUNDRY"); strings.Trim(on, "0") != "" {
		return launch{}, failure.Infrastructure("claude is set up for Bedrock, Vertex or Foundry, which Assay does not support; use a gateway in ANTHROPIC_BASE_URL")
	}
	l := launch{
		args: []string{"--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence",
			"--setting-sources", "project", "--strict-mcp-config"},
		env:       []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_MAX_RETRIES=2"},
		model:     cmp.Or(s.model, variable("ANTHROPIC_MODEL"), settings.Get("model").Str),
		endpoints: []string{"https://api.anthropic.com"},
	}
	if l.model != "" {
		l.args = append(l.args, "--model="+l.model)
	}
	if s.mode == Work {
		l.args = append(l.args, "--dangerously-skip-permissions", "--disallowedTools", "WebSearch") // a way out through the model
	} else {
		// Reading is allowed in the workspace; whatever would need a question is refused.
		l.args = append(l.args, "--permission-mode", "dontAsk", "--tools", "Skill,Read,Glob,Grep", "--allowedTools", "Skill",
			"--settings", `{"disableAllHooks":true,"disableSkillShellExecution":true}`)
	}
	if base := variable("ANTHROPIC_BASE_URL"); base != "" {
		l.endpoints, l.env = []string{base}, append(l.env, "ANTHROPIC_BASE_URL="+base)
	}
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		l.addKey(name, variable(name))
	}
	if l.keys == nil {
		l.addKey("ANTHROPIC_API_KEY", userJSON(userDir("CLAUDE_CONFIG_DIR", ""), ".claude.json").Get("primaryApiKey").Str)
	}
	if l.keys == nil && s.mode == Work { // as a key, the token stays outside the sandbox
		l.addKey("CLAUDE_CODE_OAUTH_TOKEN", userJSON(user, ".credentials.json").Get("claudeAiOauth.accessToken").Str)
	}
	if l.keys == nil && runtime.GOOS == "darwin" {
		// The keychain's entry is named after the user's own folder.
		l.keychain = true
		if os.Getenv("CLAUDE_CONFIG_DIR") != "" {
			l.env = append(l.env, "CLAUDE_CONFIG_DIR="+user)
		}
		return l, nil
	}
	l.env = append(l.env, "CLAUDE_CONFIG_DIR="+s.state)
	if l.keys == nil {
		l.login = findLogin(filepath.Join(user, ".credentials.json"), ".credentials.json", "https://platform.claude.com")
		if l.login == nil {
			return l, failure.Infrastructure("claude has no login; sign in with \"claude\", or set ANTHROPIC_API_KEY")
		}
	}
	return l, nil
}

func parseClaude(t *transcript) func(gjson.Result) {
	calls, counted := map[string]gjson.Result{}, map[string]bool{}
	return func(line gjson.Result) {
		switch line.Get("type").Str {
		case "system":
			t.Model = cmp.Or(t.Model, line.Get("model").Str)
			if cause := line.Get("error").Str; cause == "authentication_failed" || cause == "rate_limit" {
				t.refused(line.Get("error_status").Int(), cause)
			}
		case "assistant":
			message := line.Get("message")
			if message.Get("model").Str == "<synthetic>" { // the CLI's own words
				t.note(message.Get("content.0.text").Str)
				return
			}
			if id := message.Get("id").Str; !counted[id] {
				counted[id] = true
				used := message.Get("usage")
				t.Usage.Add(evidence.Usage{Input: used.Get("input_tokens").Int(), Output: used.Get("output_tokens").Int(),
					CacheRead: used.Get("cache_read_input_tokens").Int(), CacheWrite: used.Get("cache_creation_input_tokens").Int()})
			}
			for _, block := range message.Get("content").Array() {
				if t.say(block.Get("text").Str); block.Get("type").Str == "tool_use" {
					calls[block.Get("id").Str] = block
				}
			}
		case "user":
			for _, result := range line.Get(`message.content.#(type=="tool_result")#`).Array() {
				claudeToolResult(t, calls[result.Get("tool_use_id").Str], result)
			}
		case "result":
			claudeResult(t, line)
		}
	}
}

func claudeToolResult(t *transcript, call, result gjson.Result) {
	e := Event{Tool: call.Get("name").Str, Input: call.Get("input").Raw, Text: result.Get("content").Str, Failed: result.Get("is_error").Bool()}
	for _, text := range result.Get("content.#.text").Array() {
		e.Text += text.Str
	}
	if e.Tool == "Skill" && !e.Failed {
		t.activate(strings.TrimPrefix(call.Get("input.skill").Str, "/"))
		return
	}
	if e.Tool == "Bash" {
		e.Command = call.Get("input.command").Str
	}
	t.called(e, e.Tool == "Read" || e.Tool == "Bash")
}

func claudeResult(t *transcript, line gjson.Result) {
	// A failed call to the model still has the subtype "success".
	if line.Get("is_error").Bool() || line.Get("subtype").Str != "success" {
		t.refused(line.Get("api_error_status").Int(), cmp.Or(line.Get("result").Str, line.Get("errors.0").Str, line.Get("subtype").Str))
		return
	}
	t.finished, t.priced = true, true
	t.Usage = evidence.Usage{Cost: line.Get("total_cost_usd").Float()}
	for _, used := range line.Get("modelUsage").Map() {
		t.Usage.Add(evidence.Usage{Input: used.Get("inputTokens").Int(), Output: used.Get("outputTokens").Int(),
			CacheRead: used.Get("cacheReadInputTokens").Int(), CacheWrite: used.Get("cacheCreationInputTokens").Int()})
	}
}
