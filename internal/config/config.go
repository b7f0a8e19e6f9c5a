// Package config reads a project's assay.yaml or tripwire.yaml. The file sets
// lint rules, plugins, and agent and model names. It cannot name a command, an
// endpoint or a key, or turn off a security rule.
package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/textfile"
)

// Level is what a project makes of a lint rule.
type Level string

// The levels. All but Off are severities.
const (
	Off     Level = "off"
	Note    Level = "note"
	Warning Level = "warning"
	Error   Level = "error"
)

// UnmarshalText takes a level in any letter case.
func (l *Level) UnmarshalText(text []byte) error {
	*l = Level(strings.ToLower(string(text)))
	return nil
}

// ProbeCount is how many prompts of each zone analyze asks for.
type ProbeCount struct {
	Core     int `yaml:"core"`
	Adjacent int `yaml:"adjacent"`
	Negative int `yaml:"negative"`
	Variants int `yaml:"variants"`
}

// Config is a project's settings, with defaults filled in.
type Config struct {
	Agent string `yaml:"agent"`
	// Model writes the probes, and JudgeModel scores the answers.
	Model       string           `yaml:"model"`
	JudgeModel  string           `yaml:"judge_model"`
	Concurrency int              `yaml:"concurrency"`
	ProbeCount  ProbeCount       `yaml:"probe_count"`
	Extends     List             `yaml:"extends"`
	Rules       map[string]Level `yaml:"rules"`
	// Plugins are the paths of lint plugins, relative to File's folder.
	Plugins List `yaml:"plugins"`

	// File is where the settings came from, or empty for the defaults.
	File string `yaml:"-"`
	// AgentSet and ModelSet say that the file names an agent, and a model.
	AgentSet bool `yaml:"-"`
	ModelSet bool `yaml:"-"`
	// Warnings name the keys that were ignored.
	Warnings []string `yaml:"-"`
}

// List is a list of strings that may be written as one string.
type List []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	if node.Kind != yaml.SequenceNode || slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
		return fmt.Errorf("line %d: expected a name, or a list of names", node.Line)
	}
	return node.Decode((*[]string)(l))
}

// Default returns the settings of a project that has no file.
func Default() Config {
	return Config{
		Agent: "claude", Model: "claude-sonnet-4-6", JudgeModel: "claude-haiku-4-5-20251001",
		Concurrency: 3, ProbeCount: ProbeCount{Core: 8, Adjacent: 8, Negative: 8, Variants: 5},
	}
}

var (
	keys    = []string{"agent", "model", "judge_model", "concurrency", "probe_count", "extends", "rules", "plugins"}
	agents  = []string{"claude", "codex", "gemini", "opencode"}
	presets = []string{"assay:recommended", "tripwire:recommended", Strict}
)

const maxWarnings = 20

// Strict is the preset that makes every lint warning an error.
const Strict = "assay:strict"

// Parse reads the file called name. On an error it returns the defaults.
func Parse(name string, data []byte) (Config, error) {
	document, err := textfile.ParseYAML(name, data)
	if err != nil {
		return Default(), err
	}
	c := Default()
	if c.File = name; document == nil {
		return c, nil
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return Default(), fmt.Errorf("%s:%d: expected keys and values, such as \"agent: claude\"", name, root.Line)
	}
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0]
		c.AgentSet = c.AgentSet || key.Value == "agent"
		c.ModelSet = c.ModelSet || key.Value == "model"
		if !slices.Contains(keys, key.Value) && len(c.Warnings) < maxWarnings {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s:%d: ignoring the unknown key %q; the keys are %s", name, key.Line, key.Value, strings.Join(keys, ", ")))
		}
	}
	if err := textfile.DecodeNode(name, root, &c); err != nil {
		return Default(), err
	}
	if err := c.validate(); err != nil {
		return Default(), fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

func (c Config) validate() error {
	counts := c.ProbeCount
	switch {
	case !slices.Contains(agents, c.Agent):
		return fmt.Errorf("agent is %q; choose one of %s", c.Agent, strings.Join(agents, ", "))
	case !isModelName(c.Model):
		return fmt.Errorf("model must be a model's name, not %q", c.Model)
	case !isModelName(c.JudgeModel):
		return fmt.Errorf("judge_model must be a model's name, not %q", c.JudgeModel)
	case c.Concurrency < 1 || c.Concurrency > 10:
		return fmt.Errorf("concurrency is %d; choose from 1 to 10", c.Concurrency)
	case min(counts.Core, counts.Adjacent, counts.Negative, counts.Variants) < 0,
		max(counts.Core, counts.Adjacent, counts.Negative, counts.Variants) > 100:
		return fmt.Errorf("each number in probe_count must be from 0 to 100")
	}
	for _, preset := range c.Extends {
		if !slices.Contains(presets, preset) {
			return fmt.Errorf("extends names the unknown preset %q; choose from %s", preset, strings.Join(presets, ", "))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		if !slices.Contains([]Level{Off, Note, Warning, Error}, c.Rules[id]) {
			return fmt.Errorf("rules.%s is %q; choose off, note, warning or error", id, c.Rules[id])
		}
	}
	return nil
}

// isModelName keeps a name from being taken for an option or an endpoint.
func isModelName(name string) bool {
	return name != "" && name[0] != '-' && !strings.ContainsAny(name, " \t\n") && !strings.Contains(name, "://")
}

// PluginPaths returns where the lint plugins are.
func (c Config) PluginPaths() []string {
	paths := make([]string, len(c.Plugins))
	for i, plugin := range c.Plugins {
		if paths[i] = plugin; !filepath.IsAbs(plugin) {
			paths[i] = filepath.Join(filepath.Dir(c.File), plugin)
		}
	}
	return paths
}
