package agent

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"assay/internal/skill"
	"assay/internal/textfile"
)

// staged is a skill as an agent knows it: some go by the name, some by the folder.
type staged struct{ name, folder string }

// Folder is the name of the folder in which a skill is staged.
func Folder(b *skill.Bundle) string {
	names := []string{b.Folder(), b.Name()}
	if b.Dir == "" { // the last part of an archive's path or a URL is not the skill's own
		slices.Reverse(names)
	}
	for _, name := range names {
		if filepath.IsLocal(name) && len(name) <= 128 && name[0] != '.' && !strings.ContainsAny(name, "/\\:\x00") {
			return name
		}
	}
	return "skill"
}

const probeBody = "This skill is being tested. Answer with the one word \"ready\", and use no tools.\n"

// choiceKeys are the frontmatter that decides whether an agent picks a skill.
// Hooks, tool approvals and whatever key comes next are left behind.
var choiceKeys = []string{"name", "description", "when_to_use", "argument-hint", "disable-model-invocation", "user-invocable", "paths"}

// stageInert writes a copy of a skill from which nothing can run.
func stageInert(dir string, b *skill.Bundle, mode Mode) error {
	frontmatter, err := inertFrontmatter(b.Document)
	if err != nil {
		return fmt.Errorf("%s: %w", b.Path, err)
	}
	files := map[string]string{skill.DocumentName: frontmatter + probeBody}
	if mode == Answer {
		files[skill.DocumentName] = frontmatter + defuse(b.Document.Body())
		for _, f := range b.Files {
			if isProse(f) {
				files[f.Path] = defuse(textfile.Decode(f.Data))
			}
		}
	}
	if forbidsImplicitUse(b) {
		files[codexSettings] = "policy:\n  allow_implicit_invocation: false\n"
	}
	return writeFiles(dir, files)
}

func inertFrontmatter(d skill.Document) (string, error) {
	kept := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range choiceKeys {
		if _, value := d.Field(name); value != nil {
			kept.Content = append(kept.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, oneLine(value, true))
		}
	}
	data, err := yaml.Dump(kept, yaml.WithLineWidth(-1))
	// Agents end the frontmatter at any three hyphens, even in a quoted string.
	return "---\n" + strings.ReplaceAll(string(data), "---", `-\x2D\x2D`) + "---\n", err
}

// oneLine copies a scalar or a list of them in a style that cannot open another key.
func oneLine(node *yaml.Node, mayBeList bool) *yaml.Node {
	if node.Alias != nil {
		node = node.Alias
	}
	switch {
	case node.Kind == yaml.SequenceNode && mayBeList:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range node.Content {
			list.Content = append(list.Content, oneLine(item, false))
		}
		return list
	case node.Tag == "!!bool" && (strings.EqualFold(node.Value, "true") || strings.EqualFold(node.Value, "false")):
		return &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: node.Value}
}

// defuse turns commands that Claude Code would run on loading into plain code.
func defuse(text string) string {
	text = strings.ReplaceAll(text, "!`", "! `")
	return detach(strings.ReplaceAll(text, "```!", "``` !"))
}

var outsideMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w'"])@("?(?:[/\\~]|\w:)|(?:"[^"]*|[^\s@]*)(?:\.\.|[$\\]))`)
})

// detach breaks each @path outside the workspace, which Claude Code would send
// to the model without asking.
func detach(text string) string { return outsideMention().ReplaceAllString(text, "$1@ $2") }

// inertPrompt keeps a prompt, which may come from the skill, from being one of
// the CLI's own commands.
func inertPrompt(prompt string, callsSkill bool) string {
	if start := strings.TrimLeft(strings.TrimSpace(prompt), "\ufeff \t\n"); !callsSkill && strings.IndexAny(start, "/!") == 0 {
		prompt = "Request: " + prompt
	}
	return detach(prompt)
}

func isProse(f skill.File) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt", ".csv"}, strings.ToLower(path.Ext(f.Path))) &&
		!skill.IsDocument(path.Base(f.Path)) && filepath.IsLocal(f.Path) && !strings.Contains("/"+f.Path, "/.")
}

const codexSettings = "agents/openai.yaml"

func forbidsImplicitUse(b *skill.Bundle) bool {
	var settings struct {
		Policy struct {
			Implicit *bool `yaml:"allow_implicit_invocation"`
		}
	}
	file := b.File(codexSettings)
	if file == nil {
		return false
	}
	document, _ := textfile.ParseYAML(codexSettings, file.Data) // broken settings forbid nothing
	return document != nil && textfile.DecodeNode(codexSettings, document, &settings) == nil &&
		settings.Policy.Implicit != nil && !*settings.Policy.Implicit
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		if err := writeFile(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// writeFile skips the flush of an atomic write: these files last for one run.
func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}
