package agent

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/textfile"
)

func codex() adapter {
	return adapter{
		name: "codex", npmPackage: "@openai/codex", skills: ".agents/skills", hasShell: true,
		launch: launchCodex, parser: parseCodex, model: codexModel,
		invokes: func(prompt string, s staged) bool {
			return regexp.MustCompile(`\$` + regexp.QuoteMeta(s.name) + `($|[^\w:-])`).MatchString(prompt)
		},
	}
}

// codexProvider is a table of model_providers in config.toml.
type codexProvider struct {
	Name    string            `toml:"name"`
	BaseURL string            `toml:"base_url,omitempty"`
	Key     string            `toml:"env_key,omitempty"`
	Query   map[string]string `toml:"query_params,omitempty,inline"`
	Login   bool              `toml:"requires_openai_auth"`
	// Without these, a dead server is retried for minutes.
	RequestRetries int `toml:"request_max_retries"`
	StreamRetries  int `toml:"stream_max_retries"`
}

const codexConfig = `model_provider = "assay"
approval_policy = "never"
web_search = "disabled"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
shell_environment_policy.ignore_default_excludes = false
features = {plugins = false, apps = false, shell_snapshot = false, enable_request_compression = false, unbounded_connection_retries = false}

[model_providers.assay]
`

func launchCodex(s session) (launch, error) {
	user := userDir("CODEX_HOME", ".codex")
	var settings struct {
		Model     string                   `toml:"model"`
		Provider  string                   `toml:"model_provider"`
		BaseURL   string                   `toml:"openai_base_url"`
		Account   string                   `toml:"chatgpt_base_url"`
		Providers map[string]codexProvider `toml:"model_providers"`
	}
	saved, _ := os.ReadFile(filepath.Join(user, "config.toml"))
	_ = toml.Unmarshal([]byte(textfile.Decode(saved)), &settings) // missing or broken settings read as empty
	l := launch{
		args:  []string{"exec", "--json", "--skip-git-repo-check"},
		env:   []string{"CODEX_HOME=" + s.state},
		model: cmp.Or(s.model, settings.Model),
		// Codex loads a skill by printing it in a shell.
		programs: []string{"bash", "sh", "zsh", "cat", "head", "tail", "nl", "ls", "wc", "grep", "rg", "sed"},
	}
	if s.sandboxed { // its own sandbox cannot start inside ours
		l.args = append(l.args, "--sandbox", "danger-full-access")
	} else {
		l.args = append(l.args, "--sandbox", "read-only")
	}
	if l.model != "" {
		l.args = append(l.args, "--model="+l.model)
	}

	provider, custom := settings.Providers[settings.Provider]
	key := cmp.Or(os.Getenv("CODEX_API_KEY"), os.Getenv("OPENAI_API_KEY"), userJSON(user, "auth.json").Get("OPENAI_API_KEY").Str)
	if base := os.Getenv("OPENAI_BASE_URL"); base != "" || !custom {
		provider = codexProvider{BaseURL: cmp.Or(base, settings.BaseURL)}
	} else if !provider.Login {
		key = os.Getenv(provider.Key)
	}
	provider = codexProvider{Name: "assay", BaseURL: provider.BaseURL, Query: provider.Query, RequestRetries: 1}
	l.endpoints = []string{cmp.Or(provider.BaseURL, "https://api.openai.com/v1")}
	if key != "" {
		provider.Key = "OPENAI_API_KEY"
		l.addKey(provider.Key, key)
	} else if provider.BaseURL == "" || settings.BaseURL == provider.BaseURL {
		provider.Name, provider.Login = "OpenAI", true
		account := cmp.Or(settings.Account, "https://chatgpt.com/backend-api/")
		l.endpoints, l.args = append(l.endpoints, account), append(l.args, "--config", "chatgpt_base_url="+quote(account))
		if l.login = findLogin(filepath.Join(user, "auth.json"), "auth.json", "https://auth.openai.com"); l.login == nil {
			return l, failure.Infrastructure("codex has no login; sign in with \"codex login\", or set OPENAI_API_KEY")
		}
	}
	table, err := toml.Marshal(provider)
	l.files = map[string]string{"config.toml": codexConfig + string(table)}
	return l, err
}

func parseCodex(t *transcript) func(gjson.Result) {
	return func(line gjson.Result) {
		switch line.Get("type").Str {
		case "item.completed":
			switch item := line.Get("item"); item.Get("type").Str {
			case "agent_message":
				t.say(item.Get("text").Str)
			case "command_execution":
				call := Event{Tool: "shell", Command: item.Get("command").Str, Text: item.Get("aggregated_output").Str, Failed: item.Get("status").Str != "completed"}
				t.called(call, true)
				t.noteFailedLoad(call, func(s staged) bool { return strings.Contains(call.Command, s.folder+"/SKILL.md") })
			case "file_change", "mcp_tool_call", "web_search":
				t.called(Event{Tool: item.Get("type").Str, Input: item.Raw, Failed: item.Get("status").Str == "failed"}, false)
			}
		case "error": // often only a warning
			t.note(line.Get("message").Str)
		case "turn.failed":
			t.refused(0, line.Get("error.message").Str)
		case "turn.completed":
			used := line.Get("usage")
			cached := used.Get("cached_input_tokens").Int()
			t.Usage.Add(evidence.Usage{Input: used.Get("input_tokens").Int() - cached, CacheRead: cached, Output: used.Get("output_tokens").Int()})
			t.finished = true
		}
	}
}

// codexModel reads the saved transcript, the only place that names the default model.
func codexModel(state *os.Root) string {
	files, _ := fs.Glob(state.FS(), "sessions/*/*/*/*.jsonl") // the pattern is valid
	for _, file := range files {
		if info, err := state.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxStreamBytes {
			continue
		}
		data, _ := state.ReadFile(file) // an unreadable one names no model
		if name := gjson.GetBytes(data, `..#(type=="turn_context").payload.model`).Str; name != "" {
			return name
		}
	}
	return ""
}
