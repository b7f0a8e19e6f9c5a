package enforce

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"assay/internal/agent"
	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/skill"
	"assay/internal/source"
)

// projectFolders are where the agents look for a workspace's skills.
var projectFolders = []string{".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills", ".opencode/skills", ".opencode/skill"}

// activations follows which of an agent's skills is active: the last that it loaded.
type activations struct {
	policy  *policy.Policy
	outcome *Outcome
	log     *audit
	base    *subject
	// folders hold skills, or are skills.
	folders   []string
	installed []*subject
	// extend adds what the agent's shell needs to a grant.
	extend func(sandbox.Grant) sandbox.Grant

	mu sync.Mutex
	// loaded is what the latest conversation with a skill in it showed.
	loaded []string
	hash   string
	grant  sandbox.Grant
}

func newActivations(o Options, base *subject, outcome *Outcome, log *audit) *activations {
	return &activations{policy: o.Policy, outcome: outcome, log: log, base: base}
}

func (a *activations) find(p *agent.Profile) {
	a.folders = slices.Clone(p.Skills)
	var folders []string
	workspace := a.base.grant.Roots.Workspace
	for _, folder := range projectFolders {
		folder = filepath.Join(workspace, folder)
		// A link in a project must not make a folder readable just by naming it.
		if folders = append(folders, folder); strings.HasPrefix(resolved([]string{folder})[0], workspace+"/") {
			a.folders = append(a.folders, folder)
		}
	}
	for _, folder := range append(folders, p.Skills...) {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			if _, err := os.Stat(filepath.Join(dir, skill.DocumentName)); err != nil {
				continue
			}
			if s := a.read(dir); s != nil {
				a.installed, a.folders = append(a.installed, s), append(a.folders, dir)
			}
		}
	}
}

// read gives a skill whose manifest is broken no permissions at all.
func (a *activations) read(dir string) *subject {
	bundle, err := source.Folder(dir)
	if err != nil {
		return nil
	}
	manifest, err := policy.ReadManifest(bundle)
	if err != nil {
		manifest = &policy.Manifest{}
	}
	roots := a.base.grant.Roots
	roots.Skill = bundle.Dir
	return &subject{bundle, a.policy.Grant(manifest, roots)}
}

func (a *activations) follow(spec *sandbox.Spec, p *agent.Profile) {
	for _, s := range a.installed {
		spec.Agent.Scope = append(spec.Agent.Scope, sandbox.FromPolicy(s.grant).Scope...)
		addSecrets(spec, s.grant)
	}
	spec.Agent.Active = func() (string, sandbox.Grant) {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.hash, a.grant
	}
	spec.Agent.Request = func(body []byte) {
		loaded := p.Activations(body)
		a.mu.Lock()
		defer a.mu.Unlock()
		// Each request repeats the conversation, and one for a title or a summary may show no skill.
		if len(loaded) > 0 && !slices.Equal(loaded, a.loaded) {
			a.loaded = loaded
			a.activate(loaded[len(loaded)-1])
		}
	}
	if p.ReadsSkills {
		spec.Agent.Read = func(path string) {
			if filepath.Base(path) == skill.DocumentName {
				a.mu.Lock()
				defer a.mu.Unlock()
				a.activate(filepath.Dir(path))
			}
		}
	}
}

// activate takes a skill's name or folder. One that is not installed changes nothing.
func (a *activations) activate(which string) {
	if filepath.IsAbs(which) {
		which = resolved([]string{which})[0]
	}
	i := slices.IndexFunc(a.installed, func(s *subject) bool { return s.bundle.Dir == which || s.bundle.Name() == which })
	if i < 0 {
		return
	}
	// Its author may have edited it since the agent started.
	s := cmp.Or(a.read(a.installed[i].bundle.Dir), a.installed[i])
	if s.hash() != a.hash {
		a.hash, a.grant, a.outcome.subjects[s.hash()] = s.hash(), a.extend(sandbox.FromPolicy(s.grant)), s
		a.log.grant("activation", s, grantRecord{})
	}
}
