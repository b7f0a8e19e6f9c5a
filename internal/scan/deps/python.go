package deps

import (
	"regexp"
	"strings"
	"sync"

	"assay/internal/extract"
)

func isRequirementsFile(path, name string) bool {
	return (strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, ".in")) &&
		(strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints") || strings.HasSuffix(path, "requirements/"+name))
}

// requirements reads pip's format, in a file or else in a unit. An index applies to all of it.
func (f *finder) requirements(text extract.Span, unit *extract.Unit) {
	settings := Dependency{Ecosystem: PyPI, Unit: unit}
	for line := range lines(text) {
		if line.String()[0] != '-' {
			continue
		}
		options := readOptions(PyPI, strings.Fields(line.String()), false)
		f.addAll(options, Declared, line, unit)
		if options.Registry != "" {
			settings.Registry, settings.Beside = options.Registry, options.Beside
		}
	}
	for line := range lines(text) {
		f.requirement(line, settings)
	}
}

func (f *finder) requirement(line extract.Span, settings Dependency) {

	spec, _, _ := strings.Cut(strings.ReplaceAll(line.String(), "\t", " "), " #")
	spec, _, _ = strings.Cut(spec, " --")
	if d, ok := PyPI.parse(strings.TrimSuffix(spec, `\`)); ok {
		d.Unit = settings.Unit
		f.add(d.from(settings), line)
	}
}

var (
	setupList = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:install|setup)_requires\s*=\s*[\[(]((?:\s|,|#[^\n]*|"[^"\n]*"|'[^'\n]*')*)`)
	})
	quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#[^\n]*|"[^"\n]*"|'[^'\n]*'`) })
)

func (f *finder) setupScript(text extract.Span) {
	for _, match := range setupList().FindAllStringSubmatchIndex(text.String(), -1) {
		list := text.Slice(match[2], match[3])
		for _, item := range quoted().FindAllStringIndex(list.String(), -1) {
			if list.String()[item[0]] != '#' {
				f.requirement(list.Slice(item[0]+1, item[1]-1), Dependency{})
			}
		}
	}
}

// condaEnvironment reads the list under "pip:". Conda's own packages are in no ecosystem here.
func (f *finder) condaEnvironment(text extract.Span) {
	column := -1
	for line := range lines(text) {
		indent := line.Start - strings.LastIndexByte(line.Text.Body[:line.Start], '\n')
		switch {
		case line.String() == "- pip:":
			column = indent
		case column >= 0 && indent > column && strings.HasPrefix(line.String(), "- "):
			f.requirements(line.Derive(strings.Trim(line.String()[2:], `"' `)).All(), nil)
		case line.String()[0] != '#':
			column = -1
		}
	}
}

// inlineMetadata reads the TOML that a script keeps in a "# /// script" comment.
func (f *finder) inlineMetadata(script extract.Span) {
	const opening = "# /// script\n"
	start := strings.Index(script.String(), opening)
	if start < 0 {
		return
	}
	block := script.Slice(start+len(opening), script.End)
	var document strings.Builder
	for line := range lines(block) {
		content, isComment := strings.CutPrefix(line.String(), "#")
		if !isComment || content == " ///" {
			break
		}
		document.WriteString(content + "\n")
	}
	f.pythonProject(document.String(), block)
}

// configuration reads the registries that an .npmrc or a pip.conf sets.
func (f *finder) configuration(e Ecosystem, text extract.Span) {
	for line := range lines(text) {
		key, value, _ := strings.Cut(line.String(), "=")
		key = strings.ReplaceAll(strings.TrimSpace(key), "_", "-")
		// A scope's own registry ("@scope:registry") replaces no public package, and matches no option.
		f.addAll(readOptions(e, []string{"--" + key + "=" + strings.Trim(value, ` "'`)}, false), Declared, line, nil)
	}
}
