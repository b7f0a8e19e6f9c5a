package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal/. A package imports only from its own layer and those above it.
var layers = [][]string{
	{"textfile", "terminal", "failure", "httpclient", "archive"},
	{"effect", "finding", "skill", "evidence"},
	{"source", "extract", "config", "policy", "store"},
	{"sandbox", "agent", "model"},
	{"lint", "scan", "osv", "permissions", "conflict", "trial", "activation", "uplift", "review", "provenance"},
	{"verdict", "lock", "enforce", "hook"},
	{"check", "merge"},
	{"report", "forge", "web"},
	{"cli"},
	{"testenv", "speed"}, // for tests alone
}

// producers each turn a bundle into evidence, and none imports another.
var producers = []string{"lint", "scan", "trial", "activation", "uplift", "review", "provenance"}

type internalPackage struct {
	imports    []string
	documented bool
}

// internalPackages reads the sources of every platform, and leaves out tests.
func internalPackages(t *testing.T) map[string]*internalPackage {
	t.Helper()
	packages := map[string]*internalPackage{}
	const root = "../../internal"
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ImportsOnly|parser.ParseComments)
		if err != nil {
			return err
		}
		p := packages[path.Dir(name)]
		if p == nil {
			p = new(internalPackage)
			packages[path.Dir(name)] = p
		}
		p.documented = p.documented || file.Doc != nil
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "assay/internal/"); ours && !slices.Contains(p.imports, imported) {
				p.imports = append(p.imports, imported)
			}
		}
		return nil
	})
	if err != nil || packages["cli"] == nil {
		t.Fatalf("cannot read the sources: %v", err)
	}
	return packages
}

func topFolder(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, topFolder(name)) })
}

func TestImportsPointUpward(t *testing.T) {
	for name, p := range internalPackages(t) {
		if !p.documented {
			t.Errorf("%s has no doc comment", name)
		}
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer; add it here and in docs/architecture.md", name)
			continue
		}
		for _, imported := range p.imports {
			from, to := topFolder(name), topFolder(imported)
			switch {
			case layerOf(imported) > layerOf(name), imported == "model/scripted":
				t.Errorf("%s imports %s, which is below it", name, imported)
			case from != to && slices.Contains(producers, from) && slices.Contains(producers, to):
				t.Errorf("the producer %s imports the producer %s", name, imported)
			}
		}
	}
}

func TestCheckReachesNothingThatRunsCode(t *testing.T) {
	packages := internalPackages(t)
	reached := []string{"check"}
	for i := 0; i < len(reached); i++ {
		for _, imported := range packages[reached[i]].imports {
			if slices.Contains([]string{"sandbox", "agent", "model", "provenance"}, topFolder(imported)) || imported == "lint/plugin" {
				t.Errorf("check reaches %s through %s", imported, reached[i])
			} else if !slices.Contains(reached, imported) {
				reached = append(reached, imported)
			}
		}
	}
}
