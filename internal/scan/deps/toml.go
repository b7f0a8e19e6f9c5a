package deps

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"assay/internal/extract"
)

// tomlValue is a dependency or an index. Tools take either a string or a table for each.
type tomlValue struct {
	text, version, source, realName string
	explicit                        bool
	local                           bool
}

func (v *tomlValue) UnmarshalTOML(value any) error {
	switch value := value.(type) {
	case string:
		v.text, v.version = value, value
	case []any:
		if len(value) > 0 {
			return v.UnmarshalTOML(value[0])
		}
	case map[string]any:
		field := func(key string) string { text, _ := value[key].(string); return text }
		v.version, v.source, v.realName = field("version"), cmp.Or(field("git"), field("url"), field("file")), field("package")
		if revision := cmp.Or(field("rev"), field("ref")); v.source != "" && revision != "" {
			v.source += "@" + revision
		}
		v.local = field("path") != "" || value["workspace"] == true
		v.explicit = value["explicit"] == true || field("priority") == "explicit"
	}
	return nil
}

type tomlTable map[string]tomlValue

type uvSettings struct {
	Sources         tomlTable
	Index           []tomlValue
	IndexURL        string   `toml:"index-url"`
	ExtraIndexURL   []string `toml:"extra-index-url"`
	DevDependencies []string `toml:"dev-dependencies"`
}

// pythonManifest is a pyproject.toml, a Pipfile, a uv.toml or a script's metadata.
type pythonManifest struct {
	uvSettings
	Dependencies []string
	Project      struct {
		Dependencies []string
		Optional     map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]tomlValue      `toml:"dependency-groups"`
	Build  struct{ Requires []string } `toml:"build-system"`
	Tool   struct {
		UV     uvSettings
		Poetry struct {
			Dependencies tomlTable
			Dev          tomlTable `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies tomlTable }
			Source       []tomlValue
		}
	}
	Packages    tomlTable
	DevPackages tomlTable `toml:"dev-packages"`
	Source      []tomlValue
}

func (f *finder) pythonProject(document string, at extract.Span) {
	var m pythonManifest
	_, _ = toml.Decode(document, &m) // an installer refuses an invalid manifest too
	uv, poetry := m.Tool.UV, m.Tool.Poetry
	specs := slices.Concat(m.Dependencies, m.Project.Dependencies, m.Build.Requires, uv.DevDependencies)
	for _, extra := range slices.Sorted(maps.Keys(m.Project.Optional)) {
		specs = append(specs, m.Project.Optional[extra]...)
	}
	for _, group := range slices.Sorted(maps.Keys(m.Groups)) {
		for _, item := range m.Groups[group] {
			specs = append(specs, item.text)
		}
	}
	for _, spec := range specs {
		if d, ok := PyPI.parse(spec); ok && !uv.Sources[d.Name].local {
			f.add(d.from(Dependency{Source: uv.Sources[d.Name].source}), at)
		}
	}
	tables := []tomlTable{m.Packages, m.DevPackages, poetry.Dependencies, poetry.Dev}
	for _, group := range slices.Sorted(maps.Keys(poetry.Group)) {
		tables = append(tables, poetry.Group[group].Dependencies)
	}
	f.tables(PyPI, tables, at)

	// These tools take a package from the first index that has it, so none is searched beside another.
	registries := slices.Concat([]string{m.IndexURL, uv.IndexURL}, m.ExtraIndexURL, uv.ExtraIndexURL)
	for _, index := range slices.Concat(m.Index, uv.Index, m.Source, poetry.Source) {
		if !index.explicit {
			registries = append(registries, index.source)
		}
	}
	for _, registry := range registries {
		if isRemote(registry) {
			f.add(Dependency{Ecosystem: PyPI, Registry: registry}, at)
		}
	}
}

func (f *finder) cargo(text extract.Span) {
	var m struct {
		Dependencies tomlTable
		Dev          tomlTable `toml:"dev-dependencies"`
		Build        tomlTable `toml:"build-dependencies"`
		Workspace    struct{ Dependencies tomlTable }
		Patch        map[string]tomlTable
	}
	_, _ = toml.Decode(text.String(), &m) // Cargo refuses an invalid manifest too
	f.tables(Crates, []tomlTable{m.Dependencies, m.Dev, m.Build, m.Workspace.Dependencies, m.Patch["crates-io"]}, text)
}

// tables reads dependencies that are keyed by name.
func (f *finder) tables(e Ecosystem, tables []tomlTable, at extract.Span) {
	for _, table := range tables {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			value := table[name]
			d := Dependency{Ecosystem: e, Name: name, Source: value.source}
			if value.realName != "" {
				d.Name, d.Alias = value.realName, name
			}
			// To Cargo, a bare version is a range.
			if e != Crates || strings.HasPrefix(value.version, "=") {
				d.Version = exact(strings.TrimLeft(value.version, "="))
			}
			if !value.local && name != "python" && isName(d.Name, "") {
				f.add(d, at)
			}
		}
	}
}
