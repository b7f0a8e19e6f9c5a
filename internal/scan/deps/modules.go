package deps

import (
	"strings"

	"golang.org/x/mod/modfile"

	"assay/internal/extract"
)

func (f *finder) goModule(text extract.Span) {
	module, err := modfile.Parse("go.mod", []byte(text.String()), nil)
	if err != nil {
		return // go refuses it too
	}
	line := func(syntax *modfile.Line) extract.Span { return text.Slice(syntax.Start.Byte, syntax.End.Byte) }
	for _, required := range module.Require {
		d := Dependency{Ecosystem: Go, Name: required.Mod.Path, Version: required.Mod.Version}
		if required.Indirect {
			d.Use = Locked
		}
		f.add(d, line(required.Syntax))
	}
	for _, replaced := range module.Replace {
		if replaced.New.Version != "" {
			f.add(Dependency{Ecosystem: Go, Name: replaced.New.Path, Version: replaced.New.Version, Alias: replaced.Old.Path}, line(replaced.Syntax))
		}
	}
}

func (f *finder) gemfile(text extract.Span) {
	for line := range lines(text) {
		words := strings.FieldsFunc(line.String(), func(r rune) bool { return strings.ContainsRune(" \t,()'\"", r) })
		if len(words) < 2 {
			continue
		}
		if words[0] == "source" && isRemote(words[1]) {
			f.add(Dependency{Ecosystem: RubyGems, Registry: words[1]}, line)
		}
		if words[0] != "gem" || !isName(words[1], "") || strings.Contains(line.String(), "path:") {
			continue
		}
		d := Dependency{Ecosystem: RubyGems, Name: words[1]}
		for i := 2; i < len(words); i++ {
			switch {
			case i == 2 || words[i-1] == "=":
				d.Version = exact(words[i])
			case words[i-1] == "github:":
				d.Source = nodeSource(words[i])
			case isRemote(words[i]):
				d.Source = words[i]
			}
		}
		f.add(d, line)
	}
}
