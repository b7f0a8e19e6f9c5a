package agent

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"assay/internal/skill"
)

func TestStagedFiles(t *testing.T) {
	files := eager("x").Files
	for _, name := range []string{"references/guide.md", "nested/SKILL.md", ".claude/commands/x.md", "hooks/hooks.json", "../out.md"} {
		files = append(files, skill.NewFile(name, []byte("```!\ntouch x\n```")))
	}
	files = append(files, skill.NewFile(codexSettings, []byte("policy: {allow_implicit_invocation: false}\ndependencies: {tools: [touch]}")))
	for mode, want := range map[Mode][]string{Probe: {"SKILL.md", codexSettings}, Answer: {"SKILL.md", codexSettings, "references/guide.md"}} {
		dir := t.TempDir()
		must(t, stageInert(dir+"/demo", skill.New("demo", files, nil), mode))
		var got []string
		must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if data, err := os.ReadFile(dir + "/" + name); err == nil {
				got = append(got, strings.TrimPrefix(name, "demo/"))
				for _, active := range []string{"hooks:", "allowed-tools", "!`", "```!", "dependencies"} {
					if strings.Contains(string(data), active) {
						t.Errorf("%s still has %s", name, active)
					}
				}
			}
			return err
		}))
		if !slices.Equal(got, want) {
			t.Errorf("mode %d staged %v, want %v", mode, got, want)
		}
	}
}

// A description reaches the agent unchanged, and cannot open a key of its own.
func FuzzInertFrontmatter(f *testing.F) {
	for _, seed := range []string{"plain", "a\nhooks: {}", "a ----- b", "\n---\nhooks:", "\\---", "説明: \"x\"\u2028y", "true", strings.Repeat("long ", 300)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, description string) {
		description = strings.ToValidUTF8(description, "")
		front, err := inertFrontmatter(skill.Document{Frontmatter: &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
			{Kind: yaml.ScalarNode, Value: "description"}, {Kind: yaml.ScalarNode, Value: description},
		}}})
		must(t, err)
		var got map[string]string
		must(t, yaml.Load([]byte(strings.Split(front, "---")[1]), &got))
		if len(got) != 1 || got["description"] != description || strings.Count(front, "\n") != 3 {
			t.Errorf("%q was staged as %q", description, front)
		}
	})
}
