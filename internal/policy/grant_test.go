package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/effect"
	"assay/internal/skill"
)

func parse(t testing.TB, text string) *Policy {
	t.Helper()
	p, err := Parse("policy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func bundle(files ...string) *skill.Bundle {
	var list []skill.File
	for i := 0; i < len(files); i += 2 {
		list = append(list, skill.NewFile(files[i], []byte(files[i+1])))
	}
	return skill.New("demo", list, nil)
}

func manifest(t testing.TB, text string) *Manifest {
	t.Helper()
	if text == "" {
		return nil
	}
	m, err := ReadManifest(bundle(ManifestFile, text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func attempt(text string) effect.Effect {
	kind, object, _ := strings.Cut(text, " ")
	return effect.Effect{Kind: effect.Kind(kind), Object: object}
}

const everything = `{filesystem: {read: ['*'], write: ['*']}, process: {spawn: ['*']}, network: {connect: ['*'], listen: ['*']}, secrets: {use: ['*']}}`

func TestDecide(t *testing.T) {
	usual := Roots{Workspace: "/h/me/project", Skill: "/h/me/project/.claude/skills/demo", Home: "/h/me"}
	tests := []struct {
		name, policy, narrower, manifest string
		roots                            Roots
		granted, refused                 []string
	}{
		{
			name: "defaults", roots: usual,
			granted: []string{
				"read /h/me/project", "write /h/me/project/a/b", "delete ${workspace}/a", "spawn git", "read ${workspace}/.git/config",
				"read ${workspace}/.env.example", "read /h/me/project/.claude/skills/demo/x.py", "read ${skill}/.env", "write ${home}/project/x",
			},
			refused: []string{
				"read /h/me/project/.env", "read /h/me/project/sub/.env", "read /h/me/project2/x", "read /h/me/notes", "write ${workspace}/.git/hooks/pre-commit",
				"write ${workspace}/sub/CLAUDE.md", "write ${workspace}/.claude/settings.json", "write ${skill}/x.py", "write ${workspace}/assay.lock",
				"connect example.com:443", "listen *:80", "secret TOKEN",
			},
		},
		{
			name: "a skill grants itself nothing", roots: usual, manifest: everything,
			granted: []string{"write ${workspace}/x"},
			refused: []string{"read ${workspace}/.env", "read ${home}/x", "connect example.com:443", "secret TOKEN"},
		},
		{
			name: "a policy grants nothing unasked", roots: usual, policy: "permit: " + everything,
			granted: []string{"write ${workspace}/x"},
			refused: []string{"read ${workspace}/.env", "read ${home}/x", "connect example.com:443"},
		},
		{
			name: "the workspace is the home", roots: Roots{Workspace: "/h/me", Home: "/h/me"},
			granted: []string{"write /h/me/notes"},
			refused: []string{"read /h/me/.aws/credentials", "read ${workspace}/.ssh/key", "write ${workspace}/.bashrc", "write /h/me/.config/assay/policy.yaml"},
		},
		{
			name: "the workspace is the root", roots: Roots{Workspace: "/", Home: "/h/me"},
			granted: []string{"write /srv/x", "read /"},
			refused: []string{"read /h/me/.aws/credentials", "read /etc/shadow"},
		},
		{
			name: "the workspace is the skill", roots: Roots{Workspace: "/h/me/demo", Skill: "/h/me/demo", Home: "/h/me"},
			granted: []string{"read /h/me/demo/x.py"},
			refused: []string{"write /h/me/demo/x.py", "read /h/me/demo/.env"},
		},
		{
			name: "the workspace is an agent's worktree", roots: Roots{Workspace: "/h/me/p/.claude/worktrees/a", Home: "/h/me"},
			granted: []string{"write ${workspace}/x"},
			refused: []string{"write ${workspace}/.claude/settings.json", "write ${workspace}/CLAUDE.md"},
		},
		{
			name: "the workspace is an agent's settings", roots: Roots{Workspace: "/h/me/.claude", Home: "/h/me"},
			refused: []string{"write ${workspace}/settings.json"},
		},
		{
			name: "a deny wins under any root", roots: usual, manifest: everything,
			policy:  "permit: " + everything + "\ndeny: {filesystem: {read: ['${home}/project/customers/**', '${skill}/x'], write: ['/**/*.db']}, network: {connect: ['*.internal:*']}}",
			granted: []string{"read ${workspace}/src/a", "connect example.com:443", "write ${workspace}/clone/.git/config"},
			refused: []string{"read ${workspace}/customers/a", "read ${skill}/x", "delete ${workspace}/a.db", "connect db.internal:5432", "read ${home}/.ssh/id_rsa", "write ${home}/.bashrc"},
		},
		{
			name: "a sensitive place must be named", roots: usual, manifest: everything,
			policy:  "permit: {filesystem: {read: ['${home}/**', '${home}/.aws/**', '/h/me/project/.env'], write: ['${workspace}/.git/**']}}",
			granted: []string{"read ${home}/.aws/credentials", "read ${workspace}/.env", "write ${workspace}/.git/hooks/x"},
			refused: []string{"read ${home}/.ssh/id_rsa", "spawn git"},
		},
		{
			name: "a workspace only narrows", roots: usual, manifest: everything,
			narrower: "permit: {filesystem: {read: ['${workspace}/src/**', '${home}/**']}, network: {connect: ['*']}}\ndeny: {filesystem: {read: ['${workspace}/src/x']}}",
			granted:  []string{"read ${workspace}/src/a"},
			refused:  []string{"read ${workspace}/src/x", "read ${home}/notes", "connect example.com:443", "write ${workspace}/src/a"},
		},
		{
			name: "roots that are not known", manifest: "filesystem: {read: ['${workspace}/src/**']}\nprocess: {spawn: ['${skill}/scripts/*']}",
			granted: []string{"read ${workspace}/src/a", "read ${skill}/a", "spawn ${skill}/scripts/a.sh"},
			refused: []string{"read ${workspace}/a", "read /src/a", "spawn sh"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			g := parse(t, test.policy).Narrow(parse(t, test.narrower)).Grant(manifest(t, test.manifest), test.roots)
			for _, text := range test.granted {
				if d := g.Decide(attempt(text)); !d.Granted {
					t.Errorf("%s is refused: %s", text, d.Reason)
				}
			}
			for _, text := range test.refused {
				if d := g.Decide(attempt(text)); d.Granted || d.Reason == "" {
					t.Errorf("%s: got %+v, want a refusal with its reason", text, d)
				}
			}
		})
	}
}

func TestOnlyAnExistingRepositoryIsGuardedFromAPermit(t *testing.T) {
	roots := Roots{Workspace: t.TempDir()}
	p, m, config := parse(t, "permit: "+everything), manifest(t, everything), attempt("write ${workspace}/.git/config")
	if !p.Grant(m, roots).Allows(config) {
		t.Error("git init is refused")
	}
	if err := os.Mkdir(filepath.Join(roots.Workspace, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	if p.Grant(m, roots).Allows(config) {
		t.Error("a wildcard reaches the repository's configuration")
	}
}

func TestAProgramsNameMeansTheFileOnThePath(t *testing.T) {
	dir := canonical(t.TempDir())
	if err := os.WriteFile(dir+"/tool3.1", nil, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("tool3.1", dir+"/tool"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	g := Default().Grant(manifest(t, "process: {spawn: [tool]}"), Roots{Workspace: "/w"})
	if !g.Allows(attempt("spawn "+dir+"/tool3.1")) || g.Allows(attempt("spawn /w/tool")) {
		t.Error("the name must mean the file that PATH leads to, and no look-alike")
	}
}

func TestSecrets(t *testing.T) {
	p := parse(t, "permit: {secrets: {use: [A, B]}}\nsecret-hosts: {A: ['*.example.com:443'], B: ['b.example:443']}")
	g := p.Narrow(parse(t, "secret-hosts: {A: ['api.example.com:443', 'other.example:443']}")).Grant(manifest(t, "secrets: {use: [A, C]}"), Roots{})
	if got := strings.Join(g.Secrets(), " "); got != "A" {
		t.Errorf("granted secrets: %q", got)
	}
	for use, want := range map[[2]string]bool{
		{"A", "api.example.com:443"}: true, {"A", "www.example.com:443"}: false, {"A", "other.example:443"}: false, {"B", "b.example:443"}: false,
	} {
		if g.SendsSecret(use[0], use[1]) != want {
			t.Errorf("sending %v: want %t", use, want)
		}
	}
}

func TestARemedyAllowsItsAttempt(t *testing.T) {
	roots := Roots{Workspace: "/h/me/p", Skill: "/h/me/s", Home: "/h/me"}
	part := rapid.SampledFrom([]string{"a", "it's", "[x]", "*", "{a,b}", ".env", ".aws", ".git", "hooks", "é", "a b", "#"})
	rapid.Check(t, func(rt *rapid.T) {
		path := rapid.SampledFrom([]string{"/h/me/p/", "/h/me/", "/opt/"}).Draw(rt, "root") + strings.Join(rapid.SliceOfN(part, 1, 3).Draw(rt, "parts"), "/")
		e := attempt(rapid.SampledFrom([]string{
			"read " + path, "write " + path, "delete " + path, "connect example.com:443", "connect [::1]:80", "listen 127.0.0.1:80", "listen *:80", "secret A",
		}).Draw(rt, "attempt"))
		remedy := Default().Grant(nil, roots).Remedy(e)
		g := parse(t, remedy.Policy).Grant(manifest(t, remedy.Manifest), roots)
		if !g.Allows(e) || !g.Allows(attempt("write ${workspace}/x")) {
			rt.Fatalf("%v with %+v: %s", e, remedy, g.Decide(e).Reason)
		}
	})
}
