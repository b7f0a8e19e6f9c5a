package deps

import (
	"cmp"
	"strings"

	"golang.org/x/mod/semver"
)

// parse reads one argument or manifest entry in an ecosystem's own notation.
// It fails for local paths, placeholders and anything that is no package.
func (e Ecosystem) parse(spec string) (Dependency, bool) {
	spec = strings.TrimSpace(spec)
	switch e {
	case PyPI:
		return parseRequirement(spec)
	case NPM:
		return parseNodeSpec(spec)
	}
	separator := "@"
	if e == RubyGems {
		separator = ":"
	}
	name, version, _ := strings.Cut(spec, separator)
	d := Dependency{Ecosystem: e, Name: name, Version: exact(version)}
	if e == Go {
		host, _, nested := strings.Cut(name, "/")
		name = strings.TrimSuffix(name, "/...")
		d.Name = name
		return d, nested && strings.Contains(host, ".") && isName(name, "/~")
	}
	return d, isName(name, "")
}

// parseRequirement reads PEP 508, and the bare URLs and name@version that installers also take.
func parseRequirement(spec string) (Dependency, bool) {
	d := Dependency{Ecosystem: PyPI}
	end := nameLength(spec, "")
	rest := strings.TrimSpace(spec[end:])
	if strings.HasPrefix(rest, "://") || strings.HasPrefix(rest, "+") {
		d.Source, _, _ = strings.Cut(spec, " ")
		if _, egg, named := strings.Cut(d.Source, "egg="); named {
			d.Name = egg[:nameLength(egg, "")]
		}
		return d, isRemote(d.Source)
	}
	d.Name = spec[:end]
	if strings.HasPrefix(rest, "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	rest, _, _ = strings.Cut(rest, ";")
	rest = strings.Trim(rest, " \t()")
	switch {
	case rest == "":
	case rest[0] == '@':
		rest = strings.TrimSpace(rest[1:])
		if isRemote(rest) {
			d.Source, _, _ = strings.Cut(rest, " ")
		} else if strings.Contains(rest, "/") {
			return d, false
		}
		d.Version = exact(rest)
	case strings.HasPrefix(rest, "=="):
		d.Version = exact(strings.TrimLeft(rest, "= "))
	case !strings.ContainsAny(rest[:1], "<>~!="):
		return d, false
	}
	return d, isName(d.Name, "") && !isFileName(d.Name)
}

// parseNodeSpec reads name, name@range, a URL, or a repository's short form.
func parseNodeSpec(spec string) (Dependency, bool) {
	spec = strings.TrimPrefix(spec, "npm:")
	if spec == "" {
		return Dependency{}, false
	}
	if source := nodeSource(spec); source != "" {
		return Dependency{Ecosystem: NPM, Source: source}, true
	}
	name, want, _ := strings.Cut(spec[1:], "@")
	return nodeDependency(spec[:1]+name, want)
}

// nodeDependency reads a name and what package.json would give as its value.
func nodeDependency(name, want string) (Dependency, bool) {
	if target, aliased := strings.CutPrefix(want, "npm:"); aliased && !strings.Contains(target, "npm:") {
		d, ok := parseNodeSpec(target)
		d.Alias = name
		return d, ok
	}
	d := Dependency{Ecosystem: NPM, Name: name, Source: nodeSource(want)}
	if d.Source == "" && strings.ContainsAny(want, ":/") {
		return d, false // file:, link:, workspace: and paths
	}
	if version := strings.TrimLeft(want, "=v"); strings.Count(version, ".") >= 2 && semver.IsValid("v"+version) {
		d.Version = version
	}
	if scope, bare, scoped := strings.Cut(name, "/"); scoped {
		return d, strings.HasPrefix(scope, "@") && isName(scope[1:], "") && isName(bare, "")
	}
	return d, isName(name, "") && !isFileName(name)
}

// nodeSource returns the URL that a spec stands for, if it is not the registry's.
func nodeSource(spec string) string {
	if scheme, _, _ := strings.Cut(spec, ":"); isRemote(spec) && (scheme == "git@github.com" || !strings.Contains(scheme, "@")) {
		return spec
	}
	forge, repository, named := strings.Cut(spec, ":")
	if !named {
		forge, repository = "github", spec
	}
	host := ""
	switch forge {
	case "github", "gitlab":
		host = forge + ".com"
	case "bitbucket":
		host = "bitbucket.org"
	case "gist":
		return "git+https://gist.github.com/" + repository
	}
	location, _, _ := strings.Cut(repository, "#")
	if host == "" || strings.Count(location, "/") != 1 || !isName(location, "/") || !named && isFileName(location) {
		return ""
	}
	return "git+https://" + host + "/" + repository
}

func isRemote(spec string) bool {
	scheme, _, found := strings.Cut(spec, "://")
	return found && !strings.HasSuffix(scheme, "file") && !strings.ContainsAny(scheme, " /") || strings.HasPrefix(spec, "git@") && strings.Contains(spec, ":")
}

// exact returns a version that names one release, or else nothing.
func exact(version string) string {
	version = strings.TrimSpace(version)
	digits := strings.TrimPrefix(version, "v")
	if digits == "" || digits[0] < '0' || digits[0] > '9' || !isName(digits, "+!") || strings.HasSuffix(digits, ".x") {
		return ""
	}
	return version
}

// maxName is longer than any registry allows a name to be.
const maxName = 256

func isName(name, extra string) bool {
	return name != "" && len(name) <= maxName && isAlphanumeric(name[0]) && name[len(name)-1] != '.' && nameLength(name, extra) == len(name)
}

// nameLength counts the leading bytes that a package's name may hold.
func nameLength(text, extra string) int {
	for i := range len(text) {
		if c := text[i]; !isAlphanumeric(c) && c != '-' && c != '_' && c != '.' && strings.IndexByte(extra, c) < 0 {
			return i
		}
	}
	return len(text)
}

func isAlphanumeric(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}

// isFileName tells a local archive or script from a package. Packages do end in .js and .py.
func isFileName(name string) bool {
	_, extension := cutLast(name, ".")
	switch extension {
	case "whl", "gz", "tgz", "zip", "tar", "txt", "toml", "json", "ts", "tsx", "mjs", "cjs":
		return true
	}
	return extension == "js" && strings.Contains(name, "/")
}

// cutLast is strings.Cut at the last separator. With none, all is before it.
func cutLast(text, separator string) (before, after string) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):]
	}
	return text, ""
}

// from gives the dependency the registry settings of a command or a file.
func (d Dependency) from(settings Dependency) Dependency {
	d.Source = cmp.Or(d.Source, settings.Source)
	d.Version = cmp.Or(d.Version, settings.Version)
	d.Registry, d.Beside, d.Unchecked = settings.Registry, settings.Beside, settings.Unchecked
	return d
}
