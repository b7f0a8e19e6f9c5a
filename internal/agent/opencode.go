package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/evidence"
	"assay/internal/failure"
)

func opencode() adapter {
	return adapter{name: "opencode", npmPackage: "opencode-ai", skills: ".agents/skills", launch: launchOpenCode, parser: parseOpenCode, logged: watchOpenCode}
}

// openCodeProvider is a provider that works without any of the user's settings.
type openCodeProvider struct {
	id, models, fallback string
	// key and base are variables, and path is what OpenCode needs after the base.
	key, base, path string
	endpoints       []string
}

func openCodeProviders() []openCodeProvider {
	return []openCodeProvider{
		{"anthropic", "claude", "claude-sonnet-4-6", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "/v1", []string{"https://api.anthropic.com"}},
		{"google", "gemini", "gemini-2.5-pro", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "/v1beta", []string{"https://generativelanguage.googleapis.com"}},
		{"openai", "", "gpt-5", "OPENAI_API_KEY", "OPENAI_BASE_URL", "", []string{"https://api.openai.com", "https://chatgpt.com"}},
		{id: "openrouter", key: "OPENROUTER_API_KEY", endpoints: []string{"https://openrouter.ai"}},
		{id: "opencode", key: "OPENCODE_API_KEY", endpoints: []string{"https://opencode.ai"}},
		{id: "github-copilot", endpoints: []string{"https://api.githubcopilot.com"}},
	}
}

const (
	openCodeConfig   = `{"snapshot":false,"lsp":false,"formatter":false,"permission":%s,"provider":{%s:%s}}`
	openCodeReadOnly = `{"*":"deny","skill":"allow","read":"allow","glob":"allow","grep":"allow","list":"allow","external_directory":"deny"}`
)

func launchOpenCode(s session) (launch, error) {
	user := filepath.Join(userDir("XDG_CONFIG_HOME", ".config"), "opencode")
	settings := []gjson.Result{parseSettings(os.Getenv("OPENCODE_CONFIG_CONTENT")), userJSON(os.Getenv("OPENCODE_CONFIG")),
		userJSON(user, "opencode.jsonc"), userJSON(user, "opencode.json")}
	setting := func(path string) gjson.Result {
		for _, file := range settings {
			if value := file.Get(path); value.Exists() {
				return value
			}
		}
		return gjson.Result{}
	}
	loginFile := filepath.Join(userDir("XDG_DATA_HOME", ".local/share"), "opencode", "auth.json")
	logins := userJSON(loginFile)
	id, name := openCodeModel(cmp.Or(s.model, setting("model").Str), setting("provider"), logins)
	if id == "" {
		return launch{}, failure.Infrastructure("opencode has no login or no default model; set a provider's API key, or name a model as PROVIDER/MODEL")
	}
	l := launch{model: id + "/" + name, programs: []string{"rg"}}
	l.args = []string{"run", "--format", "json", "--title", "assay", "--print-logs", "--log-level", "ERROR", "--model=" + l.model}
	for _, kind := range []string{"CONFIG", "DATA", "CACHE", "STATE"} {
		l.env = append(l.env, "XDG_"+kind+"_HOME="+filepath.Join(s.state, strings.ToLower(kind)))
	}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "SHARE"} {
		l.env = append(l.env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	if s.mode != Work { // it would fetch its plugin kit into each new state folder
		l.env = append(l.env, "npm_config_offline=true")
	}
	permission := openCodeReadOnly
	if s.mode == Work {
		permission, l.args = `{"*":"allow","question":"deny"}`, append(l.args, "--auto")
	}

	var known openCodeProvider
	if i := slices.IndexFunc(openCodeProviders(), func(p openCodeProvider) bool { return p.id == id }); i >= 0 {
		known = openCodeProviders()[i]
	}
	custom, login := setting("provider."+gjson.Escape(id)), logins.Get(gjson.Escape(id))
	base, npm := expandOpenCode(custom.Get("options.baseURL").Str), custom.Get("npm").Str
	if address := os.Getenv(known.base); base == "" && address != "" {
		if base = strings.TrimSuffix(address, "/") + known.path; id == "openai" {
			id, npm = "compatible", "@ai-sdk/openai-compatible" // other servers seldom have the Responses API
			l.args[slices.Index(l.args, "--model="+l.model)] = "--model=" + id + "/" + name
		}
	}
	var options, fields []string
	if l.endpoints = known.endpoints; base != "" {
		l.endpoints, options = []string{base}, append(options, `"baseURL":`+quote(base))
	} else if l.endpoints == nil {
		return l, fmt.Errorf("the address of OpenCode's provider %q is not known; set provider.%s.options.baseURL in your opencode.json", id, id)
	}
	if l.addKey("MODEL_API_KEY", cmp.Or(expandOpenCode(custom.Get("options.apiKey").Str), os.Getenv(known.key), login.Get("key").Str)); l.keys != nil {
		options = append(options, `"apiKey":"{env:MODEL_API_KEY}"`)
	} else if login.Exists() {
		l.login = findLogin(loginFile, "data/opencode/auth.json", "https://auth.openai.com")
	} else if base == "" && id != "opencode" {
		return l, failure.Infrastructure("opencode has no login for %s; sign in with \"opencode auth login\"", id)
	}
	if l.login == nil { // these plugins are what signs in
		l.env = append(l.env, "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
	}
	if npm != "" {
		fields = append(fields, `"npm":`+quote(npm))
	}
	fields = append(fields, `"options":{`+strings.Join(options, ",")+`}`,
		`"models":{`+quote(name)+`:`+cmp.Or(custom.Get("models."+gjson.Escape(name)).Raw, "{}")+`}`)
	l.env = append(l.env, "OPENCODE_CONFIG_CONTENT="+fmt.Sprintf(openCodeConfig, permission, quote(id), "{"+strings.Join(fields, ",")+"}"))
	return l, nil
}

// openCodeModel finds the provider of a model, and a model if none was named.
func openCodeModel(given string, custom, logins gjson.Result) (id, name string) {
	// A project's file may name the model, and OpenCode expands {file:...} in its settings.
	if strings.ContainsAny(given, "{}") {
		return "", ""
	}
	if id, name, found := strings.Cut(given, "/"); found {
		return id, name
	}
	for _, id := range custom.Get("@keys").Array() {
		for _, name := range custom.Get(gjson.Escape(id.Str) + ".models.@keys").Array() {
			if given == "" || given == name.Str {
				return id.Str, name.Str
			}
		}
	}
	for _, p := range openCodeProviders() {
		usable := os.Getenv(p.key)+os.Getenv(p.base) != "" || logins.Get(p.id).Exists()
		if usable && p.fallback != "" && (given == "" || strings.HasPrefix(given, p.models)) {
			return p.id, cmp.Or(given, p.fallback)
		}
	}
	return "", ""
}

// expandOpenCode resolves a setting that is "{env:NAME}".
func expandOpenCode(value string) string {
	if name, found := strings.CutPrefix(value, "{env:"); found {
		return os.Getenv(strings.TrimSuffix(name, "}"))
	}
	return value
}

func parseOpenCode(t *transcript) func(gjson.Result) {
	return func(line gjson.Result) {
		switch part := line.Get("part"); line.Get("type").Str {
		case "text":
			t.say(part.Get("text").Str)
		case "tool_use":
			state := part.Get("state")
			e := Event{Tool: part.Get("tool").Str, Input: state.Get("input").Raw, Text: state.Get("output").Str + state.Get("error").Str,
				Failed: state.Get("status").Str != "completed" || state.Get("metadata.exit").Int() != 0}
			if e.Tool == "skill" && !e.Failed {
				t.activate(state.Get("input.name").Str)
				return
			}
			// Offline, this is what a missing ripgrep looks like.
			t.noteFailedLoad(e, func(s staged) bool { return e.Tool == "skill" && state.Get("input.name").Str == s.name })
			if e.Tool == "bash" {
				e.Command = state.Get("input.command").Str
			}
			t.called(e, e.Tool == "read" || e.Tool == "bash")
		case "step_finish":
			used, cost := part.Get("tokens"), part.Get("cost").Float()
			t.Usage.Add(evidence.Usage{Input: used.Get("input").Int(), Output: used.Get("output").Int() + used.Get("reasoning").Int(),
				CacheRead: used.Get("cache.read").Int(), CacheWrite: used.Get("cache.write").Int(), Cost: cost})
			t.priced = t.priced || cost > 0
			reason := part.Get("reason").Str
			// It would ask a server that it cannot understand again and again.
			if t.finished = reason == "stop"; !t.finished && reason != "tool-calls" && used.Get("output").Int() == 0 {
				t.fail(fmt.Errorf("the model's reply was empty or not understood (%s)", reason))
			}
		case "error":
			t.refused(line.Get("error.data.statusCode").Int(), cmp.Or(line.Get("error.data.message").Str, line.Get("error.name").Str))
		}
	}
}

// watchOpenCode ends the run at a failed call, which OpenCode would retry in silence for over a minute.
func watchOpenCode(t *transcript, line string) {
	if _, cause, found := strings.Cut(line, `error.error="`); found && strings.Contains(line, "stream error") {
		t.refused(0, strings.TrimSuffix(strings.TrimPrefix(cause, "AI_APICallError: "), `"`))
	}
}
