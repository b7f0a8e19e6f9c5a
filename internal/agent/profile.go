package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/internal/sandbox"
)

// Profile is what an agent needs in order to run in the sandbox with the user's
// own settings, skills and login. Paths are absolute.
type Profile struct {
	// Args go before the user's own, and Env is added to theirs.
	Args, Env []string
	Endpoints []string
	Keys      []sandbox.Secret
	// State is where the agent keeps settings and caches. Changes there last only for the run.
	State []string
	// Kept are the folders, such as transcripts, in which they last for good.
	Kept []string
	// Shared are the parts of State that its shell needs too.
	Shared []string
	// Login is the file that holds the user's sign-in.
	Login string
	// Skills are the user's own folders of skills.
	Skills []string
	// ReadsSkills says that the agent loads a skill by printing it in a shell.
	ReadsSkills bool

	// activation matches what the agent tells its model on loading a skill, as it
	// stands in JSON. The group is the skill's name or folder.
	activation *regexp.Regexp
	// prefixes start the variables that configure the agent.
	prefixes []string
	// renewal are the endpoints at which a user signs in.
	renewal []string
}

// ProfileOf returns the profile for a command line, or nil if it starts no agent.
func ProfileOf(command []string) *Profile {
	index := slices.Index(Names(), filepath.Base(command[0]))
	if index < 0 {
		return nil
	}
	p := profile(Names()[index])
	// Without a login the agent will say so itself, or offer to sign in.
	l, _ := adapters()[index].launch(session{mode: Work, model: chosenModel(command), sandboxed: true})
	if p.Endpoints = l.endpoints; len(l.keys) == 0 {
		p.Endpoints = append(p.Endpoints, p.renewal...)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		isKey := slices.ContainsFunc(l.keys, func(key sandbox.Secret) bool { return key.Value == value })
		configures := slices.ContainsFunc(p.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		confidential := slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
			return slices.Contains([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "HEADERS", "CREDENTIALS"}, word)
		})
		if isKey {
			p.Keys = append(p.Keys, sandbox.Secret{Name: name, Value: value, Hosts: p.Endpoints})
		} else if configures && !confidential {
			p.Env = append(p.Env, variable)
		}
	}
	for _, key := range l.keys {
		// A key that is written into a variable of settings is replaced there too.
		if !slices.ContainsFunc(p.Keys, func(known sandbox.Secret) bool { return known.Value == key.Value }) &&
			slices.ContainsFunc(p.Env, func(variable string) bool { return strings.Contains(variable, key.Value) }) {
			p.Keys = append(p.Keys, sandbox.Secret{Name: key.Name, Value: key.Value, Hosts: p.Endpoints})
		}
	}
	return p
}

func chosenModel(command []string) string {
	for i, argument := range command {
		if model, found := strings.CutPrefix(argument, "--model="); found {
			return model
		}
		if (argument == "-m" || argument == "--model") && i+1 < len(command) {
			return command[i+1]
		}
	}
	return ""
}

func below(dir string, names ...string) []string {
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

func profile(name string) *Profile {
	common := userDir("", ".agents/skills")
	switch name {
	case "claude":
		state := userDir("CLAUDE_CONFIG_DIR", ".claude")
		return &Profile{
			Env:   []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
			State: []string{state, userDir("", ".claude.json")}, Login: filepath.Join(state, ".credentials.json"),
			Kept: below(state, "projects"), Shared: below(state, "shell-snapshots", "session-env"), Skills: below(state, "skills"),
			activation: regexp.MustCompile(`Base directory for this skill: (.*?)\\n`),
			prefixes:   []string{"ANTHROPIC_", "CLAUDE_"}, renewal: []string{"https://platform.claude.com"},
		}
	case "codex":
		state := userDir("CODEX_HOME", ".codex")
		return &Profile{
			// Its own sandbox cannot start inside this one.
			Args: []string{"-c", `sandbox_mode="danger-full-access"`, "-c", "check_for_update_on_startup=false",
				"-c", "analytics.enabled=false", "-c", "features.plugins=false", "-c", "features.enable_request_compression=false"},
			State: []string{state}, Login: filepath.Join(state, "auth.json"),
			Kept: below(state, "sessions"), Shared: below(state, "shell_snapshots", "tmp"), Skills: append(below(state, "skills"), common),
			ReadsSkills: true, activation: regexp.MustCompile(`<skill>\\n<name>([^<]+)</name>`),
			prefixes: []string{"CODEX_", "OPENAI_"}, renewal: []string{"https://auth.openai.com"},
		}
	case "gemini":
		state := filepath.Join(userDir("GEMINI_CLI_HOME", ""), ".gemini")
		return &Profile{
			State: []string{state}, Login: filepath.Join(state, "oauth_creds.json"),
			Skills:     append(below(state, "skills"), common),
			activation: regexp.MustCompile(`<activated_skill name=\\"([^\\]+)\\"`),
			prefixes:   []string{"GEMINI_", "GOOGLE_GEMINI_", "GOOGLE_CLOUD_PROJECT"},
		}
	}
	folder := func(variable, fallback string) string { return filepath.Join(userDir(variable, fallback), "opencode") }
	config, data := folder("XDG_CONFIG_HOME", ".config"), folder("XDG_DATA_HOME", ".local/share")
	return &Profile{
		Env:   []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1"},
		State: []string{config, data, folder("XDG_STATE_HOME", ".local/state")}, Login: filepath.Join(data, "auth.json"),
		Skills:     append(below(config, "skills", "skill"), common, userDir("", ".claude/skills")),
		activation: regexp.MustCompile(`<skill_content name=\\"([^\\]+)\\"`),
		prefixes:   []string{"OPENCODE_", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "ANTHROPIC_", "OPENAI_", "GOOGLE_GEMINI_"},
		renewal:    []string{"https://auth.openai.com"},
	}
}

// Activations returns the name or the folder of each skill that a request to
// the model shows to have been loaded, oldest first.
func (p *Profile) Activations(request []byte) []string {
	var skills []string
	for _, match := range p.activation.FindAllSubmatch(request, -1) {
		skills = append(skills, string(match[1]))
	}
	return skills
}
