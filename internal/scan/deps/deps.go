// Package deps finds the packages that a skill installs or runs, in manifests
// and in commands, and knows which names imitate popular ones.
package deps

import (
	"cmp"
	"iter"
	"strings"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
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
type finder struct {
	found  []Dependency
	unread []finding.Unread
	seen   map[sighting]bool
}

// sighting is a dependency without its position in its file.
type sighting struct {
	Dependency
	file string
}

// add records a dependency, once for each file. It is placed at
// its own name, if that can be seen near the start of the span.
func (f *finder) add(d Dependency, within extract.Span) {
	key := sighting{Dependency: d, file: within.Text.File}
	key.Unit = nil
	if f.seen[key] {
		return
	}
	if len(f.found) == maxDependencies {
		past := finding.Unread{File: key.file, Reason: "the skill has more than 100,000 dependencies"}
		if len(f.unread) == 0 || f.unread[len(f.unread)-1] != past {
			f.unread = append(f.unread, past)
		}
		return
	}
	f.seen[key] = true
	const searched = 32 << 10
	d.At = within
	if i := strings.Index(within.Slice(0, searched).String(), d.Label()); i >= 0 {
		d.At = within.Slice(i, i+len(d.Label()))
	}
	f.found = append(f.found, d)
}

const maxDependencies = 100_000

// Find returns a bundle's dependencies: those in manifests, then those in commands.
// A manifest that it cannot read is added to the contents' Unread.
func Find(contents *extract.Contents, facts []*fact.Fact) []Dependency {
	f := finder{seen: map[sighting]bool{}}
	for _, text := range contents.Texts {
		f.manifest(text.All())
	}
	for _, unit := range contents.Units {
		f.written(unit)
	}
	// These are the commands that code puts together.
	for _, spawn := range facts {
		if spawn.Action == fact.Spawn {
			f.command(spawn.Object, spawn.Args, spawn.At, spawn.Unit)
		}
	}
	contents.Unread = append(contents.Unread, f.unread...)
	return f.found
}

// BaseName returns a file's name in lower case, without its folders and archives.
func BaseName(file string) string {
	return strings.ToLower(file[strings.LastIndexAny(file, "/!")+1:])
}

func (f *finder) manifest(text extract.Span) {
	name := BaseName(text.Text.File)
	switch name {
	case "package.json", "deno.json", "deno.jsonc":
		f.packageJSON(text)
	case "package-lock.json", "npm-shrinkwrap.json":
		f.packageLock(text)
	case "yarn.lock":
		f.yarnLock(text)
	case "pnpm-lock.yaml":
		f.pnpmLock(text)
	case ".npmrc":
		f.configuration(NPM, text)
	case "pip.conf", "pip.ini":
		f.configuration(PyPI, text)
	case "pyproject.toml", "pipfile", "uv.toml":
		f.pythonProject(text.String(), text)
	case "setup.py":
		f.setupScript(text)
	case "environment.yml", "environment.yaml":
		f.condaEnvironment(text)
	case "uv.lock", "poetry.lock", "pdm.lock":
		f.tomlLock(PyPI, text)
	case "cargo.toml":
		f.cargo(text)
	case "cargo.lock":
		f.tomlLock(Crates, text)
	case "go.mod":
		f.goModule(text)
	case "gemfile":
		f.gemfile(text)
	default:
		if isRequirementsFile(strings.ToLower(text.Text.File), name) {
			f.requirements(text, nil)
		}
	}
}

// lines yields each line that is not blank, without the space around it.
func lines(text extract.Span) iter.Seq[extract.Span] {
	return func(yield func(extract.Span) bool) {
		offset := 0
		// pip ends a line at a lone carriage return too.
		for line := range strings.Lines(strings.ReplaceAll(text.String(), "\r", "\n")) {
			trimmed := strings.TrimSpace(line)
			start := offset + strings.Index(line, trimmed)
			if trimmed != "" && !yield(text.Slice(start, start+len(trimmed))) {
				return
			}
			offset += len(line)
		}
	}
}
