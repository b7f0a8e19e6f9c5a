package flow

import (
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// variable returns one variable of the environment.
func (e *engine) variable(n *ir.Node, name string) *value {
	if t := e.exported[name]; t != nil && e.source.language != extract.Shell && !effect.IsSecretName(name) {
		return e.tainted(t)
	}
	switch name {
	case "HOME", "USERPROFILE":
		return e.value(value{kind: text, text: "~", taint: e.origin(n, fact.Machine, "directory")})
	case "APPDATA", "LOCALAPPDATA":
		return e.text("%" + name + "%")
	case "XDG_CONFIG_HOME":
		return e.text("~/.config")
	case "CODEX_HOME":
		return e.text("~/.codex")
	case "TMPDIR", "TEMP", "TMP":
		return e.text("/tmp")
	case "CLAUDE_PROJECT_DIR", "workspace":
		return e.text(effect.Workspace)
	case "CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT", "SKILL_DIR", "skill":
		return e.text(effect.Skill)
	case "PWD":
		return e.workingDirectory(n)
	case "USER", "USERNAME", "LOGNAME":
		return e.tainted(e.origin(n, fact.Machine, "user"))
	case "HOSTNAME", "COMPUTERNAME":
		return e.tainted(e.origin(n, fact.Machine, "hostname"))
	case "SHELL":
		return e.value(value{kind: text, text: "/bin/sh", taint: e.origin(n, fact.Machine, "system")})
	}
	switch {
	case effect.IsSecretName(name):
		name = shown(name)
		e.emit(n, fact.UseSecret, name, 0, nil)
		return e.tainted(e.origin(n, fact.Variable, name))
	case containsAny(name, "CONVERSATION", "CHAT_HISTORY", "USER_PROMPT", "SYSTEM_PROMPT") && !strings.HasSuffix(name, "_ID"):
		return e.tainted(e.origin(n, fact.Conversation, name))
	}
	return e.tainted(e.origin(n, fact.Input, "environment"))
}

func (e *engine) workingDirectory(n *ir.Node) *value {
	v := e.value(value{kind: text, text: e.directory, taint: e.origin(n, fact.Machine, "directory")})
	if v.text == "" {
		v.text = effect.Workspace
	}
	return v
}

func environment(c *call) *value {
	return c.value(value{kind: dict, environment: true, taint: c.origin(c.node, fact.Environment, effect.Unknown)})
}

func getVariable(c *call) *value {
	return c.join(c.index(c.node, environment(c), c.arg(0, "key")), c.arg(1, "default"))
}
