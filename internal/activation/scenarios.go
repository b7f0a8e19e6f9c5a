// Package activation tests that an agent picks a skill on the right prompts,
// stays quiet on the rest, and then answers as the skill's author expects.
package activation

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"assay/internal/evidence"
)

// ScenarioFiles are the names of a skill's scenarios, the preferred one first.
var ScenarioFiles = []string{"assay-scenarios.yaml", "assay-scenarios.yml", "tripwire-scenarios.yaml", "tripwire-scenarios.yml"}

// Scenario is a prompt, and whether the skill should activate on it.
type Scenario struct {
	Prompt   string
	Zone     evidence.Zone
	Expected bool
	// Generated says that analyze wrote it, and that nobody has touched it since.
	Generated bool
}

// fingerprint lets analyze tell its own cases from those that a person edited.
func (s Scenario) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%t\x00%s", s.Zone, s.Expected, s.Prompt))
	return fmt.Sprintf("g%x", sum[:4])
}

type scenarioEntry struct {
	Prompt    string `yaml:"prompt"`
	Zone      string `yaml:"zone"`
	Expected  *bool  `yaml:"expectedActivation"`
	Generated string `yaml:"generated,omitempty"`
}

// ParseScenarios reads a scenarios file, which may hold none.
func ParseScenarios(name string, data []byte) ([]Scenario, error) {
	_, scenarios, err := readScenarios(name, data)
	return scenarios, err
}

func readScenarios(name string, data []byte) (*caseFile, []Scenario, error) {
	f, err := readCases(name, data, "scenarios")
	if err != nil {
		return nil, nil, err
	}
	var scenarios []Scenario
	for _, item := range f.list.Content {
		var entry scenarioEntry
		if err := f.decode(item, &entry, "prompt", "zone", "expectedActivation"); err != nil {
			return nil, nil, err
		}
		s := Scenario{Prompt: entry.Prompt, Zone: evidence.Zone(strings.ToLower(strings.TrimSpace(entry.Zone)))}
		switch {
		case strings.TrimSpace(s.Prompt) == "":
			return nil, nil, f.errorf(item, "the scenario has no prompt")
		case !slices.Contains(evidence.Zones, s.Zone):
			return nil, nil, f.errorf(item, "zone is %q; choose core, adjacent, variants or negative", entry.Zone)
		}
		s.Expected = *cmp.Or(entry.Expected, new(s.Zone != evidence.Negative))
		s.Generated = entry.Generated == s.fingerprint() && len(item.Content) == 2*4 && !annotated(item)
		scenarios = append(scenarios, s)
	}
	return f, scenarios, nil
}

func annotated(node *yaml.Node) bool {
	return node.HeadComment+node.LineComment+node.FootComment+node.Anchor != "" || slices.ContainsFunc(node.Content, annotated)
}

// Written returns the scenarios that a person wrote or edited.
func Written(scenarios []Scenario) []Scenario {
	return slices.DeleteFunc(slices.Clone(scenarios), func(s Scenario) bool { return s.Generated })
}

// ReplaceGenerated returns a scenarios file with new generated cases in place of
// the old ones. Everything else stays, comments included.
func ReplaceGenerated(name string, data []byte, skillName string, generated []Scenario, now time.Time) ([]byte, error) {
	f, old, err := readScenarios(name, data)
	if err != nil {
		return nil, err
	}
	var items []*yaml.Node
	for i, item := range f.list.Content {
		if !old[i].Generated {
			items = append(items, item)
		}
	}
	for _, s := range generated {
		item := new(yaml.Node)
		if err := item.Encode(scenarioEntry{s.Prompt, string(s.Zone), &s.Expected, s.fingerprint()}); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	f.list.Content, f.list.Style = items, 0
	fresh := len(f.top.Content) == 2
	f.value("skillName").SetString(skillName)
	f.value("generatedAt").SetString(now.UTC().Format(time.RFC3339))
	if fresh { // the list reads best last
		f.top.Content = slices.Concat(f.top.Content[2:], f.top.Content[:2])
	}
	return yaml.Dump(&f.document, yaml.WithLineWidth(-1), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false))
}
