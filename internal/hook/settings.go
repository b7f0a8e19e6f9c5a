// Package hook puts the allowlist in front of Claude Code: it installs a hook
// in a project's settings, and finds the skill that an event is about.
package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"assay/internal/textfile"
)

// The events at which a skill is activated: by the model, and by a slash command.
const (
	ToolEvent  = "PreToolUse"
	SlashEvent = "UserPromptExpansion"
)

// Command returns the hook's shell command. Claude Code carries on after any
// exit code but 2, so a crash or a missing program is turned into that.
func Command(program string) string {
	if program != "assay" {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	return program + " hook || exit 2"
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// Install adds the hook to a settings file, and keeps every other setting in its order.
func Install(file, command string) (changed bool, err error) {
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	text := strings.TrimSpace(textfile.Decode(data))
	if text == "" {
		text = "{}"
	}
	var shape struct {
		Hooks *struct{ PreToolUse, UserPromptExpansion []json.RawMessage }
	}
	if err := json.Unmarshal([]byte(text), &shape); err != nil || text[0] != '{' {
		return false, fmt.Errorf("%s is left as it is, since it %s", file, explain(text, err))
	}
	for _, wanted := range []struct{ event, matcher string }{{ToolEvent, "Skill"}, {SlashEvent, ""}} {
		path := "hooks." + wanted.event
		groups := gjson.Get(text, path)
		if slices.ContainsFunc(groups.Array(), func(g gjson.Result) bool { return isOurs(g, wanted.matcher) }) {
			continue
		}
		added := group{wanted.matcher, []handler{{"command", command}}}
		if groups.IsArray() {
			text, err = sjson.Set(text, path+".-1", added)
		} else {
			text, err = sjson.Set(text, path, []group{added})
		}
		if changed = true; err != nil {
			return false, err
		}
	}
	if !changed {
		return false, nil
	}
	text = string(pretty.PrettyOptions([]byte(text), &pretty.Options{Indent: indentOf(text)}))
	if strings.Contains(string(data), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return true, textfile.Write(file, []byte(text), 0o644)
}

func explain(text string, err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("is not valid JSON at line %d: %v", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	return `is not an object whose "hooks" holds a list for each event`
}

// isOurs allows for options that the user has added to the command.
func isOurs(group gjson.Result, matcher string) bool {
	return group.Get("matcher").Str == matcher && slices.ContainsFunc(group.Get("hooks.#.command").Array(), func(command gjson.Result) bool {
		return strings.Contains(command.Str, "assay") && strings.Contains(command.Str, " hook ") && strings.HasSuffix(command.Str, "|| exit 2")
	})
}

func indentOf(text string) string {
	_, second, _ := strings.Cut(text, "\n")
	if indent := second[:len(second)-len(strings.TrimLeft(second, " \t"))]; indent != "" {
		return indent
	}
	return "  "
}

// Disables reports whether a settings file turns every hook off.
func Disables(file string) bool { return readJSON(file).Get("disableAllHooks").Bool() }
