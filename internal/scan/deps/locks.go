package deps

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/extract"
)

// addLocked records a lock file's entry. A download that is not the package's
// own tarball at a registry is its Source.
func (f *finder) addLocked(e Ecosystem, name, version, download string, at extract.Span) {
	d := Dependency{Ecosystem: e, Name: name, Version: exact(version), Use: Locked}
	if registry, _, own := strings.Cut(download, "/"+name+"/-/"); own && isRemote(registry) {
		d.Registry = registry
	} else if isRemote(download) {
		d.Source = download
	}
	if isName(strings.TrimPrefix(name, "@"), "/") && (d.Version != "" || d.Source != "") {
		f.add(d, at)
	}
}

func (f *finder) packageLock(text extract.Span) {
	jsonSections(text, func(section string, key, entry gjson.Result) {
		name := key.Str
		if section == "packages" {
			_, name = cutLast(name, "node_modules/")
		}
		if name != "" && (section == "packages" || section == "dependencies") {
			f.addLocked(NPM, cmp.Or(entry.Get("name").Str, name), entry.Get("version").Str, entry.Get("resolved").Str, keySpan(text, key))
		}
	})
}

// Tools write the remaining formats a field a line, and the files are large, so they are read by line.

func (f *finder) yarnLock(text extract.Span) {
	var name, version, download string
	var at extract.Span
	for line := range lines(text) {
		key, value, _ := strings.Cut(line.String(), " ")
		switch key = strings.Trim(key, `":,`); {
		case key == "":
		case line.Start == 0 || line.Text.Body[line.Start-1] == '\n':
			f.addLocked(NPM, name, version, download, at)
			spec, _, _ := strings.Cut(key[1:], "@")
			name, version, download, at = key[:1]+spec, "", "", line
			if _, target, aliased := strings.Cut(key, "@npm:"); aliased && strings.Contains(target, "@") {
				name, _ = cutLast(target, "@")
			}
			if !strings.Contains(key, "@") || strings.Contains(key, "@workspace:") {
				name = ""
			}
		case key == "version":
			version = strings.Trim(value, `"`)
		case key == "resolved":
			download = strings.Trim(value, `"`)
		}
	}
	f.addLocked(NPM, name, version, download, at)
}

func (f *finder) pnpmLock(text extract.Span) {
	for line := range lines(text) {
		if key, isKey := strings.CutSuffix(line.String(), ":"); isKey {
			key, _, _ = strings.Cut(strings.Trim(key, `'/`), "(")
			name, version := cutLast(key, "@")
			f.addLocked(NPM, name, version, "", line)
		}
	}
}

// tomlLock reads the [[package]] entries of uv, Poetry, PDM and Cargo.
func (f *finder) tomlLock(e Ecosystem, text extract.Span) {
	var name, version, download string
	var at extract.Span
	inPackage := false
	for line := range lines(text) {
		key, value, _ := strings.Cut(line.String(), " = ")
		switch {
		case key[0] == '[':
			f.addLocked(e, name, version, download, at)
			name, version, download, inPackage = "", "", "", key == "[[package]]"
		case !inPackage:
		case key == "name":
			name, at = strings.Trim(value, `"`), line
		case key == "version":
			version = strings.Trim(value, `"`)
		case key == "source" && !strings.Contains(value, "registry") && !strings.Contains(value, "sparse+"):
			_, rest, _ := strings.Cut(value, `"`)
			download, _, _ = strings.Cut(rest, `"`)
			version = "" // not a release: a repository, or the project itself
		}
	}
	f.addLocked(e, name, version, download, at)
}
