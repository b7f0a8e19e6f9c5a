package enforce

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/agent"
	"assay/internal/effect"
	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/sandbox/toolchain"
	"assay/internal/textfile"
)

// settings are the entries of an agent's state folder that not even the agent may change.
var settings = []string{
	"skills", "skill", "plugins", "plugin", "extensions", "commands", "agents", "hooks", "hooks.json", "rules", "policies",
	"settings.json", "settings.local.json", "config.toml", "opencode.json", "opencode.jsonc", "CLAUDE.md", "AGENTS.md", "GEMINI.md",
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return toolchain.Within(path, dir) })
}

// resolved returns the canonical form of each path, as far as it exists.
func resolved(paths []string) []string {
	var all []string
	for _, path := range paths {
		if target, err := canonical(path); err == nil {
			all = append(all, target)
		} else if dir := filepath.Dir(path); dir != path {
			all = append(all, filepath.Join(resolved([]string{dir})[0], filepath.Base(path)))
		}
	}
	return all
}

func trees(kind effect.Kind, dirs []string) effect.Set {
	var set effect.Set
	for _, dir := range dirs {
		set = append(set, effect.Effect{Kind: kind, Object: dir + "/**"})
	}
	return set
}

// confineAgent adds what an agent needs to a sandbox. The result saves a login that was renewed.
func confineAgent(spec *sandbox.Spec, p *agent.Profile, skills *activations) (finish func(sandbox.Result) error, err error) {
	for _, dir := range slices.Concat(p.State, p.Kept) {
		if !isFile(dir) {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return nil, err
			}
		}
	}
	roots := skills.base.grant.Roots
	if toolchain.Within(roots.Home, roots.Workspace) {
		return nil, errWorkspaceIsHome
	}
	spec.Command = slices.Concat(spec.Command[:1], p.Args, spec.Command[1:])
	spec.Env, spec.Secrets = slices.Concat(p.Env, gitIdentity(), spec.Env), append(spec.Secrets, p.Keys...)
	spec.Endpoints, spec.Volatile, spec.Unprivileged = p.Endpoints, p.State, true

	skills.find(p)
	readable, shared := resolved(skills.folders), resolved(p.Shared)
	skills.extend = func(grant sandbox.Grant) sandbox.Grant {
		allows := grant.Allows
		grant.Allows = func(e effect.Effect) bool {
			path := roots.Path(e.Object)
			switch {
			case !e.Kind.IsFile():
			case withinAny(path, shared):
				return true
			case withinAny(path, readable) && e.Kind != effect.Read:
				return false
			case withinAny(path, readable) && !isConfidential(e.Object):
				return true
			}
			return allows(e)
		}
		return grant
	}
	spec.Grant = skills.extend(spec.Grant)
	spec.Agent = &sandbox.Agent{Grant: ownGrant(p, roots), Scope: trees(effect.Read, skills.folders)}
	if spec.Skill == nil {
		skills.follow(spec, p)
	}
	before, _ := os.ReadFile(p.Login)
	return func(result sandbox.Result) error { return saveLogin(p.Login, before, roots, result) }, nil
}

var errWorkspaceIsHome = errors.New("an agent's workspace must not hold your whole home folder; start it in a project, or name one with --workspace")

// isFile tells the files of an agent's state from its folders, before either exists.
func isFile(path string) bool { return filepath.Ext(path) == ".json" }

func isConfidential(object string) bool {
	place := effect.Sensitive(object)
	return place != nil && place.Class.Confidential()
}

// ownGrant lets the agent's own processes use its state, and serve itself on loopback.
func ownGrant(p *agent.Profile, roots policy.Roots) sandbox.Grant {
	state := resolved(p.State)
	for i, path := range p.State {
		if isFile(path) {
			state[i] = filepath.Join(roots.Home, filepath.Base(path)) // a copy, even of a link
		}
	}
	// Dotfile managers make settings links to elsewhere.
	var linked []string
	for _, dir := range state {
		for _, name := range settings {
			if target, err := canonical(filepath.Join(dir, name)); err == nil && !toolchain.Within(target, dir) {
				linked = append(linked, target)
			}
		}
	}
	scope := trees(effect.Write, p.Kept)
	for _, target := range linked {
		scope = append(scope, effect.Effect{Kind: effect.Read, Object: target})
	}
	return sandbox.Grant{Scope: scope, Allows: func(e effect.Effect) bool {
		if !e.Kind.IsFile() {
			return e.Kind == effect.Spawn || e.Kind == effect.Listen && strings.HasSuffix(e.Object, ":0")
		}
		path := roots.Path(e.Object)
		for _, dir := range state {
			rest, found := strings.CutPrefix(path, dir)
			if found && isFile(dir) {
				return true // with the lock and the temporary copy beside it
			}
			if top, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/"); toolchain.Within(path, dir) {
				// Codex unpacks its own skills at each start.
				return e.Kind == effect.Read || !slices.Contains(settings, top) || toolchain.Within(rest, "/skills/.system") || rest == "/skills"
			}
		}
		return e.Kind == effect.Read && withinAny(path, linked)
	}}
}

// gitIdentity lets an agent commit, although the user's git configuration stays outside.
func gitIdentity() []string {
	var variables []string
	for _, key := range [...]string{"name", "email"} {
		if value, err := exec.Command("git", "config", "--global", "user."+key).Output(); err == nil {
			entry := strings.ToUpper(key) + "=" + strings.TrimSpace(string(value))
			variables = append(variables, "GIT_AUTHOR_"+entry, "GIT_COMMITTER_"+entry)
		}
	}
	return variables
}

// saveLogin keeps tokens that the agent renewed, since renewing voids the old
// ones. A login that the user changed meanwhile wins.
func saveLogin(file string, before []byte, roots policy.Roots, result sandbox.Result) error {
	for _, change := range result.Changes {
		if change.Kind != effect.Write || roots.Path(change.Object) != resolved([]string{file})[0] || !json.Valid(change.Data) {
			continue
		}
		if now, _ := os.ReadFile(file); bytes.Equal(now, before) {
			return textfile.Write(file, change.Data, 0o600)
		}
	}
	return nil
}
