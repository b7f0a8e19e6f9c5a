package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/evidence"
	"assay/internal/failure"
)

func gemini() adapter {
	return adapter{name: "gemini", npmPackage: "@google/gemini-cli", skills: ".agents/skills", launch: launchGemini, parser: parseGemini}
}

const geminiSettings = `{
	"security": {"auth": {"selectedType": %s}, "environmentVariableRedaction": {"enabled": true}},
	"privacy": {"usageStatisticsEnabled": false},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
	"advanced": {"ignoreLocalEnv": true},
	"tools": {"shell": {"enableInteractiveShell": false}}
}`

// Plan mode will not do: it lacks the skill tool, and the model can leave it unasked.
const geminiReadOnly = `[[rule]]
toolName = "*"
decision = "deny"
priority = 800

[[rule]]
toolName = ["activate_skill", "read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 900
`

// These tools reach the web through the model's own endpoint.
const geminiLocalOnly = `[[rule]]
toolName = ["web_fetch", "google_web_search"]
decision = "deny"
priority = 900
`

func launchGemini(s session) (launch, error) {
	user := filepath.Join(userDir("GEMINI_CLI_HOME", ""), ".gemini")
	l := launch{
		env: []string{"GEMINI_CLI_HOME=" + s.state, "GEMINI_CLI_NO_RELAUNCH=true"},
		// The default, "auto", lets another model choose for each prompt.
		model: cmp.Or(s.model, os.Getenv("GEMINI_MODEL"), userJSON(user, "settings.json").Get("model.name").Str, "pro"),
		files: map[string]string{"policy.toml": geminiReadOnly},
	}
	l.args = []string{"--output-format", "stream-json", "--skip-trust", "--model=" + l.model, "--policy", filepath.Join(s.state, "policy.toml")}
	if s.mode == Work {
		l.args, l.files["policy.toml"] = append(l.args, "--approval-mode", "yolo"), geminiLocalOnly
	}
	method := "gemini-api-key"
	if l.addKey("GEMINI_API_KEY", os.Getenv("GEMINI_API_KEY")); l.keys != nil {
		l.endpoints = []string{"https://generativelanguage.googleapis.com"}
		if base := os.Getenv("GOOGLE_GEMINI_BASE_URL"); base != "" {
			l.endpoints, l.env = []string{base}, append(l.env, "GOOGLE_GEMINI_BASE_URL="+base)
		}
	} else {
		// Google's refresh tokens do not rotate, and each start checks the token there.
		method, l.endpoints = "oauth-personal", []string{"https://cloudcode-pa.googleapis.com", "https://oauth2.googleapis.com", "https://www.googleapis.com"}
		if l.login = findLogin(filepath.Join(user, "oauth_creds.json"), ".gemini/oauth_creds.json"); l.login == nil {
			return l, failure.Infrastructure("gemini has no login; sign in with \"gemini\", or set GEMINI_API_KEY")
		}
		l.env = append(l.env, "NO_BROWSER=true", "GOOGLE_CLOUD_PROJECT="+os.Getenv("GOOGLE_CLOUD_PROJECT"))
	}
	l.files[".gemini/settings.json"] = fmt.Sprintf(geminiSettings, quote(method))
	return l, nil
}

func parseGemini(t *transcript) func(gjson.Result) {
	calls := map[string]gjson.Result{}
	var message strings.Builder
	return func(line gjson.Result) {
		kind := line.Get("type").Str
		if kind == "message" {
			if line.Get("role").Str == "assistant" {
				message.WriteString(line.Get("content").Str)
			}
			return
		}
		t.say(message.String())
		message.Reset()
		switch kind {
		case "init":
			t.Model = line.Get("model").Str
		case "tool_use":
			calls[line.Get("tool_id").Str] = line
		case "tool_result":
			geminiToolResult(t, calls[line.Get("tool_id").Str], line)
		case "error":
			t.note(line.Get("message").Str)
		case "result":
			if line.Get("status").Str != "success" {
				t.refused(0, cmp.Or(line.Get("error.message").Str, t.log))
				return
			}
			stats := line.Get("stats")
			input, cached := stats.Get("input_tokens").Int(), stats.Get("cached").Int()
			// The total also counts thinking, which is billed as output.
			t.Usage = evidence.Usage{Input: input - cached, CacheRead: cached, Output: max(stats.Get("output_tokens").Int(), stats.Get("total_tokens").Int()-input)}
			if models := stats.Get("models.@keys").Array(); len(models) == 1 {
				t.Model = models[0].Str // init may give an alias
			}
			t.finished = true
		}
	}
}

func geminiToolResult(t *transcript, call, result gjson.Result) {
	e := Event{Tool: call.Get("tool_name").Str, Input: call.Get("parameters").Raw, Text: result.Get("output").Str, Failed: result.Get("status").Str != "success"}
	if e.Tool == "activate_skill" && !e.Failed {
		t.activate(call.Get("parameters.name").Str)
		return
	}
	if e.Tool == "run_shell_command" {
		e.Command = call.Get("parameters.command").Str
		e.Failed = e.Failed || strings.Contains(e.Text, "Command exited with code:")
	}
	t.called(e, e.Tool == "run_shell_command")
	// The stream leaves out what read_file returned.
	if file := filepath.ToSlash(call.Get("parameters.file_path").Str); e.Tool == "read_file" && !e.Failed {
		for _, s := range t.skills {
			if strings.HasSuffix(file, "/"+s.folder+"/SKILL.md") && !t.Activated(s.name) {
				t.activate(s.folder)
			}
		}
	}
}
