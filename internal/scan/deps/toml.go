package deps

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"assay/internal/extract"
	"assay/internal/finding"
)

// tomlNode is any value in a TOML document. Tools take a string or a table in
// the same place, and a stray type under one key must not hide the other keys.
type tomlNode struct{ value any }

// maxTOMLKeys bounds the parser's time, which grows with the square of a table's keys.
const maxTOMLKeys = 10_000

func (f *finder) parseTOML(document string, at extract.Span) tomlNode {
	if strings.Count(document, "=")+strings.Count(document, "[")+strings.Count(document, ".") > maxTOMLKeys {
		f.unread = append(f.unread, finding.Unread{File: at.Text.File, Reason: "the manifest is too large or too deeply nested for its dependencies to be read"})
		return tomlNode{}
	}
	var root any
	if toml.Unmarshal([]byte(document), &root) != nil {
		return tomlNode{} // an installer refuses it too
	}
	return tomlNode{root}
}

func (n tomlNode) get(path ...string) tomlNode {
	for _, key := range path {
		table, _ := n.value.(map[string]any)
		n.value = table[key]
	}
	return n
}

func (n tomlNode) text(path ...string) string {
	text, _ := n.get(path...).value.(string)
	return text
}

func (n tomlNode) items() (items []tomlNode) {
	list, _ := n.value.([]any)
	for _, item := range list {
		items = append(items, tomlNode{item})
	}
	return items
}

func (n tomlNode) members() iter.Seq2[string, tomlNode] {
	return func(yield func(string, tomlNode) bool) {
		table, _ := n.value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(key, tomlNode{table[key]}) {
				return
			}
		}
	}
}

// origin says where a dependency's table takes it from. Of alternatives, it reads the first.
func (n tomlNode) origin() (source string, local bool) {
	if alternatives := n.items(); len(alternatives) > 0 {
		n = alternatives[0]
	}
	source = cmp.Or(n.text("git"), n.text("url"), n.text("file"))
	if revision := cmp.Or(n.text("rev"), n.text("ref")); source != "" && revision != "" {
		source += "@" + revision
	}
	return source, source == "" && (n.text("path") != "" || n.get("workspace").value == true)
}

// pythonProject reads a pyproject.toml, a Pipfile, a uv.toml or a script's metadata.
func (f *finder) pythonProject(document string, at extract.Span) {
	root := f.parseTOML(document, at)
	uv, poetry := root.get("tool", "uv"), root.get("tool", "poetry")
	specs := slices.Concat(root.get("dependencies").items(), root.get("project", "dependencies").items(),
		root.get("build-system", "requires").items(), uv.get("dev-dependencies").items(), uv.get("override-dependencies").items())
	for _, groups := range []tomlNode{root.get("project", "optional-dependencies"), root.get("dependency-groups")} {
		for _, group := range groups.members() {
			specs = append(specs, group.items()...)
		}
	}
	sources := map[string]tomlNode{}
	for name, source := range uv.get("sources").members() {
		sources[PyPI.Canonical(name)] = source
	}
	for _, spec := range specs {
		d, ok := PyPI.parse(spec.text())
		if source, local := sources[PyPI.Canonical(d.Name)].origin(); ok && !local {
			f.add(d.from(Dependency{Source: source}), at)
		}
	}
	f.tables(PyPI, at, root.get("packages"), root.get("dev-packages"), poetry.get("dependencies"), poetry.get("dev-dependencies"))
	for _, group := range poetry.get("group").members() {
		f.tables(PyPI, at, group.get("dependencies"))
	}

	// These tools take a package from the first index that has it, so none is searched beside another.
	for _, tool := range []tomlNode{root, uv, poetry} {
		for _, index := range slices.Concat([]tomlNode{tool.get("index-url")}, tool.get("extra-index-url").items(), tool.get("index").items(), tool.get("source").items()) {
			if registry := cmp.Or(index.text(), index.text("url")); isRemote(registry) {
				f.add(Dependency{Ecosystem: PyPI, Registry: registry}, at)
			}
		}
	}
}

func (f *finder) cargo(text extract.Span) {
	root := f.parseTOML(text.String(), text)
	f.tables(Crates, text, root.get("dependencies"), root.get("dev-dependencies"), root.get("build-dependencies"),
		root.get("workspace", "dependencies"), root.get("patch", "crates-io"))
}

// tables reads dependencies that are keyed by name.
func (f *finder) tables(e Ecosystem, at extract.Span, tables ...tomlNode) {
	for _, table := range tables {
		for name, value := range table.members() {
			source, local := value.origin()
			d := Dependency{Ecosystem: e, Name: name, Source: source}
			if realName := value.text("package"); realName != "" {
				d.Name, d.Alias = realName, name
			}
			// To Cargo, a bare version is a range.
			if version := cmp.Or(value.text(), value.text("version")); e != Crates || strings.HasPrefix(version, "=") {
				d.Version = exact(strings.TrimLeft(version, "="))
			}
			if !local && name != "python" && isName(d.Name, "") {
				f.add(d, at)
			}
		}
	}
}
