// Package deps finds the packages that a skill installs or runs, in manifests
// and in commands, and knows which names imitate popular ones.
package deps

import (
	"cmp"
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/skill"
)

// Ecosystem is a family of packages, spelled as OSV spells it.
type Ecosystem string

// The ecosystems.
const (
	PyPI     Ecosystem = "PyPI"
	NPM      Ecosystem = "npm"
	Go       Ecosystem = "Go"
	Crates   Ecosystem = "crates.io"
	RubyGems Ecosystem = "RubyGems"
)

// Ecosystems lists every ecosystem in which dependencies are found.
var Ecosystems = []Ecosystem{PyPI, NPM, Go, Crates, RubyGems}

// Canonical returns the spelling under which the registry files a name.
func (e Ecosystem) Canonical(name string) string {
	switch e {
	case PyPI:
		if !strings.ContainsAny(name, "_.") && !strings.Contains(name, "--") {
			return strings.ToLower(name)
		}
		separator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
		return strings.Join(strings.FieldsFunc(strings.ToLower(name), separator), "-")
	case Crates:
		return strings.ReplaceAll(strings.ToLower(name), "_", "-")
	}
	return name
}

// Use is how a skill comes by a dependency.
type Use uint8

// The uses.
const (
	Declared  Use = iota // listed in a manifest
	Locked               // resolved in a lock file
	Installed            // installed by a command
	Run                  // fetched and run in one step, as by npx
)

// Dependency is one package, or one setting that says where packages come from.
type Dependency struct {
	Ecosystem Ecosystem
	// Name is empty for a bare URL, and for a setting that only names a Registry.
	Name string
	// Alias is the name that the package is installed under, if not its own.
	Alias string
	// Version is set only if exactly one version can be installed.
	Version string
	// Source is the URL of a repository or archive that stands in for the registry.
	Source string
	// Registry is the URL of an index that was named for it.
	Registry string
	// Beside says that Registry is searched as well as the public one.
	Beside bool
	// Unchecked says that certificate or checksum checks are turned off.
	Unchecked bool
	Use       Use
	At        extract.Span
	// Unit is where a command stands. It is nil for a manifest.
	Unit *extract.Unit
}

// Published reports whether the dependency is a package that is asked for by name.
func (d *Dependency) Published() bool { return d.Name != "" && d.Source == "" }

// Label names the dependency in a message.
func (d *Dependency) Label() string { return cmp.Or(d.Name, d.Source, d.Registry) }

// finder collects the dependencies of one bundle.
type finder struct{ found []Dependency }

// Find returns a bundle's dependencies: those in manifests, then those in commands.
func Find(bundle *skill.Bundle, contents *extract.Contents, facts []*fact.Fact) []Dependency {
	var f finder
	for _, text := range contents.Texts {
		if strings.HasSuffix(text.File, "requirements.txt") {
			f.requirements(text.All())
		}
	}
	return f.found
}
