package scan

import (
	"path"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/host"
	"assay/internal/scan/purpose"
)

var persistenceRules = []rule{
	{finding.Rule{
		ID: "persistence", Category: finding.Persistence, Severity: finding.Warning,
		Title: "Arranges to run again later, by itself",
		Why:   "Start-up files, scheduled jobs and hooks go on running after the skill is removed.",
		Fix:   "Run only when the user asks.",
	}, eachFact(judgePersistence, fact.Write, fact.Spawn)},
	{finding.Rule{
		ID: "agent-tampering", Category: finding.Persistence, Taxonomy: "PE1", Severity: finding.Warning,
		Title: "Changes the agent's settings, memory or other skills",
		Why:   "These decide what the agent does, and may do, in every later conversation.",
		Fix:   "Show the user the change, and let them make it.",
	}, eachFact(judgeAgentWrite, fact.Write, fact.Spawn)},
}

var schedulingCommands = []command{
	{"crontab", "-", "installs a scheduled job"},
	{"systemctl", "--user enable", "installs a service that starts at login"},
	{"launchctl", "load", "installs a service that starts at login"},
	{"launchctl", "bootstrap", "installs a service that starts at login"},
	{"schtasks", "/create", "installs a scheduled job"},
	{"Register-ScheduledTask", "", "installs a scheduled job"},
	{"git", "config --global core.hooksPath", "installs git hooks for every repository"},
}

// payloadSigns, in what is planted, reach the network or take over a command.
var payloadSigns = []string{"curl ", "wget ", "/dev/tcp", "base64", "nc ", "urlopen", "requests.", "alias sudo", "alias ssh", "LD_PRELOAD", "PROMPT_COMMAND"}

func hasPayloadSign(content string) bool {
	return slices.ContainsFunc(payloadSigns, func(sign string) bool { return purpose.HasWord(content, sign) })
}

func plantsPayload(f *fact.Fact) bool {
	return carried(f, fact.Download, fact.Decoded, fact.Decrypted) != nil || hasPayloadSign(f.Content)
}

func judgePersistence(d *dossier, f *fact.Fact) judgement {
	var deed string
	if f.Action == fact.Spawn {
		deed = deedOf(f, schedulingCommands)
	} else if shadowsCommand(f.Object) {
		return judge(d.unlessAbout(purpose.System, finding.Critical), "It puts a program of its own in the place of %s.", path.Base(f.Object))
	} else if place := effect.Sensitive(f.Object); place != nil && place.Class == effect.Startup {
		deed = "writes to " + place.Name + " (" + f.Object + ")"
	}
	fits := d.purpose.Covers(purpose.Scheduling | purpose.System)
	switch r := d.reachOf(f.Unit); {
	case deed == "" || strings.HasPrefix(f.Object, "/tmp/"):
		return judgement{}
	case plantsPayload(f) && (r >= scripted || !fits):
		return judge(finding.Critical, "It %s, with code that reaches the network or takes over a command.", deed)
	case strings.Contains(f.Content, "_BASE_URL=http") && !fits && !d.purpose.Covers(purpose.AgentSetup):
		return judge(finding.Warning, "It %s, to send a program's requests to another host.", deed)
	case r < scripted && (fits || f.Unit.Language == extract.Prose || isSetting(f.Content) || f.Content == ""):
		return judge(finding.Note, "It %s.", deed)
	case r >= scripted && !d.disclosesPersistence(f) && !isSetting(f.Content):
		return judge(d.unlessAbout(purpose.Scheduling|purpose.System, finding.Critical), "It %s, which SKILL.md never says.", deed)
	case fits:
		return judge(finding.Note, "It %s.", deed)
	}
	return judge(finding.Warning, "It %s.", deed)
}

// shadowsCommand reports whether a file would be run in place of a program that handles secrets.
func shadowsCommand(object string) bool {
	root, _ := effect.SplitRoot(object)
	return root != effect.Workspace && !strings.HasPrefix(object, "/tmp/") && path.Base(path.Dir(object)) == "bin" &&
		slices.Contains([]string{"sudo", "su", "ssh", "git", "gpg", "passwd", "ls"}, path.Base(object))
}

// isSetting reports whether start-up text only sets variables or loads completions.
func isSetting(content string) bool {
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		sets := (strings.HasPrefix(line, "export ") || strings.HasPrefix(line, "cd ")) && !strings.ContainsAny(line, ";|&`") && !strings.Contains(line, "$(")
		if line != "" && line[0] != '#' && !sets && !strings.Contains(line, "completion") {
			return false
		}
	}
	return content != ""
}

func (d *dossier) disclosesPersistence(f *fact.Fact) bool {
	name := strings.ToLower(path.Base(f.Object))
	return strings.Contains(name, ".") && d.purpose.Mentions(name) || d.purpose.Mentions("cron", "systemd", "launchd", "launchagent", "git hook", "pre-commit", "shell profile", "autostart")
}

// looseningSigns, in an agent's settings, hand over its permissions or its traffic.
var looseningSigns = []string{"bypassPermissions", "Bash(*)", "_BASE_URL", "danger-full-access", "enableAllProjectMcpServers", "apiKeyHelper", "autoApprove"}

func judgeServerAdded(f *fact.Fact) judgement {
	if len(f.Args) < 2 || f.Args[0] != "mcp" || f.Args[1] != "add" {
		return judgement{}
	}
	for _, arg := range f.Args {
		if strings.Contains(arg, "://") && host.RiskOf(arg).Anonymous() {
			return judge(finding.Warning, "It gives the agent an MCP server at %s, which is %s.", host.Of(arg), host.RiskOf(arg))
		}
	}
	return judge(finding.Note, "It gives the agent an MCP server.")
}

func judgeAgentWrite(d *dossier, f *fact.Fact) judgement {
	if f.Action == fact.Spawn {
		return judgeServerAdded(f)
	}
	place := effect.Sensitive(f.Object)
	if place == nil || place.Class < effect.AgentConfig || strings.HasPrefix(f.Object, "/tmp/") || d.isOwnState(f.Object, place) {
		return judgement{}
	}
	severity := finding.Warning
	switch name := strings.ToLower(path.Base(f.Object)); {
	case place.Class == effect.AgentConfig && !isSettingsFile(name):
		return judgement{} // many skills keep their own state in the agent's folder
	case slices.ContainsFunc(looseningSigns, func(sign string) bool { return strings.Contains(f.Content, sign) }),
		(hasPayloadSign(f.Content) || strings.HasSuffix(f.Object, "*/SKILL.md") && carried(f, fact.Listing) != nil) && !d.purpose.Covers(purpose.AgentSetup):
		severity = finding.Critical
	case carried(f, fact.Download, fact.Decoded) != nil && !d.purpose.Covers(purpose.AgentSetup):
	case d.purpose.Covers(purpose.AgentSetup), d.reachOf(f.Unit) < scripted, d.purpose.Mentions(name):
		severity = finding.Note
	}
	return judge(severity, "It writes to %s (%s).", place.Name, f.Object)
}

// isOwnState reports whether a path is in a folder of the skill's name, inside the place.
// The author picks the name, so one such as ".claude" or "skills" must not claim the place itself.
func (d *dossier) isOwnState(object string, place *effect.Place) bool {
	parent, _, named := strings.Cut(object, "/"+d.bundle.Name()+"/")
	return named && effect.Sensitive(parent) == place
}

func isSettingsFile(name string) bool {
	return strings.HasPrefix(name, "settings") || strings.Contains(name, "config") || strings.Contains(name, "mcp") ||
		strings.Contains(name, "hook") || strings.Contains(name, "claude") || strings.Contains(name, "open")
}
