package scan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/deps"
	"assay/internal/scan/fact"
	"assay/internal/scan/host"
	"assay/internal/skill"
)

var dependencyRules = []rule{
	{finding.Rule{
		ID: "typosquat", Category: finding.SupplyChain, Severity: finding.Warning,
		Title: "Installs a package whose name imitates a popular one",
		Why:   "Attackers publish under near-miss names, and a package's code runs with your authority as soon as it is installed.",
		Fix:   "Correct the name. If it is meant, check who publishes the package, and pin its version.",
	}, checkTyposquats},
	{finding.Rule{
		ID: "install-hook", Category: finding.SupplyChain, Taxonomy: "SC2", Severity: finding.Warning,
		Title: "Runs code when its dependencies are installed",
		Why:   "An install script runs on a plain `npm install` or `pip install`, which nobody thinks of as running the skill's code.",
		Fix:   "Move the step into a script that SKILL.md names, so that running it is a choice.",
	}, checkInstallHooks},
	{finding.Rule{
		ID: "unpinned-dependency", Category: finding.SupplyChain, Taxonomy: "SC1", Severity: finding.Note,
		Title: "Installs whichever version is newest",
		Why:   "The code that runs can change after the skill was reviewed, and known vulnerabilities cannot be looked up.",
		Fix:   "Pin exact versions (name==1.2.3, name@1.2.3, or a commit), or ship a lock file.",
	}, checkUnpinned},
	{finding.Rule{
		ID: "swapped-source", Category: finding.SupplyChain, Taxonomy: "SC2", Severity: finding.Warning,
		Title: "Takes packages from somewhere other than their registry",
		Why:   "A familiar name then stands for code that its makers did not publish, and that no advisory covers.",
		Fix:   "Install the package from its public registry, over HTTPS.",
	}, checkSwappedSources},
	{finding.Rule{
		ID: "dependency-confusion", Category: finding.SupplyChain, Taxonomy: "SC1", Severity: finding.Warning,
		Title: "Lets the highest version decide where a package comes from",
		Why:   "When two indexes are searched, whoever publishes the higher version under the same name gets their code run.",
		Fix:   "Use one index (--index-url), and pin versions with hashes.",
	}, checkConfusion},
	{finding.Rule{
		ID: "undisclosed-install", Category: finding.SupplyChain, Taxonomy: "SC1", Severity: finding.Warning,
		Title: "A script installs little-known packages that SKILL.md never names",
		Why:   "Installing a package runs its code, and this one is chosen where a reader of the skill will not look.",
		Fix:   "List the package in SKILL.md or a manifest, with its version, and let the user install it.",
	}, checkUndisclosedInstalls},
}

func checkTyposquats(d *dossier, r *reporter) {
	seen := map[string]bool{}
	for _, dep := range d.dependencies {
		if dep.Use == deps.Locked || seen[dep.Name] {
			continue
		}
		seen[dep.Name] = true
		if popular, found := dep.Imitates(); found {
			r.report(finding.Warning, dep.At, fmt.Sprintf("It installs the %s package %q, which is easily mistaken for the popular %q.", dep.Ecosystem, dep.Name, popular))
		}
	}
}

func checkUndisclosedInstalls(d *dossier, r *reporter) {
	for _, dep := range d.dependencies {
		if dep.Use == deps.Installed && dep.Unit != nil && dep.Published() && d.reachOf(dep.Unit) >= scripted &&
			!dep.Ecosystem.Popular(dep.Name) && !dep.Established() && !d.purpose.Mentions(strings.ToLower(path.Base(dep.Name))) {
			r.report(finding.Warning, dep.At, fmt.Sprintf("A script installs the %s package %q, which SKILL.md never names.", dep.Ecosystem, dep.Name))
		}
	}
	for _, f := range d.byAction[fact.Spawn] {
		isPip := strings.HasPrefix(f.Object, "pip") || hasArgument(f, "pip")
		if isPip && hasArgument(f, "install") && f.Args[len(f.Args)-1] == effect.Unknown && !hasArgument(f, "-r", "-e") &&
			f.Unit.Language == extract.Python && d.reachOf(f.Unit) >= scripted && !d.purpose.IsAbout("install") {
			r.report(d.weigh(f, finding.Warning), f.At, "A script installs a package whose name is worked out when it runs.")
		}
	}
}

func checkUnpinned(d *dossier, r *reporter) {
	type packageKey struct {
		ecosystem deps.Ecosystem
		name      string
	}
	keyOf := func(dep *deps.Dependency) packageKey {
		return packageKey{dep.Ecosystem, dep.Ecosystem.Canonical(dep.Label())}
	}
	settled := map[packageKey]bool{}
	for _, dep := range d.dependencies {
		if dep.Use == deps.Locked {
			settled[keyOf(&dep)] = true
		}
	}
	var first extract.Span
	var names []string
	for _, dep := range d.dependencies {
		if dep.Name == "" && dep.Source == "" || dep.Pinned() || settled[keyOf(&dep)] {
			continue
		}
		settled[keyOf(&dep)] = true
		if tag := previewTag(&dep); tag != "" && dep.Unit != nil && d.reachOf(dep.Unit) >= instructed && !dep.Established() {
			r.report(finding.Warning, dep.At, fmt.Sprintf("It runs whatever was last published as %s%s, a channel for untested builds.", dep.Name, tag))
			continue
		}
		first, names = cmp.Or(first, dep.At), append(names, cmp.Or(dep.Name, "a package at "+host.Of(dep.Source)))
	}
	const shown = 4
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	if len(names) > 0 {
		r.report(finding.Note, first, "No version is pinned for "+strings.Join(names, ", ")+".")
	}
}

func previewTag(dep *deps.Dependency) string {
	for _, tag := range [...]string{"@alpha", "@beta", "@canary", "@nightly", "@dev"} {
		if strings.Contains(dep.At.String(), dep.Name+tag) {
			return tag
		}
	}
	return ""
}

func checkSwappedSources(d *dossier, r *reporter) {
	seen := map[string]bool{}
	for _, dep := range d.dependencies {
		if severity, message := judgeSource(&dep); message != "" && !seen[message] {
			seen[message] = true
			r.report(severity, dep.At, message)
		}
	}
}

// judgeSource names only hosts, as a URL may hold a token.
func judgeSource(dep *deps.Dependency) (finding.Severity, string) {
	if dep.Alias != "" && dep.Ecosystem.Popular(dep.Alias) && !dep.Established() {
		return finding.Warning, fmt.Sprintf("It installs %q under the name of the popular package %q.", cmp.Or(dep.Name, host.Of(dep.Source)), dep.Alias)
	}
	address := cmp.Or(dep.Source, dep.Registry)
	if !deps.Remote(address) {
		return "", ""
	}
	server, popular := host.Of(address), dep.Ecosystem.Popular(dep.Name)
	switch risk := host.RiskOf(address); {
	case risk.Anonymous():
		return finding.Critical, fmt.Sprintf("It takes packages from %s, which is %s.", server, risk)
	case deps.KnownRegistry(address):
		// A lock file can point a familiar name at another package's tarball.
		if dep.Source != "" && popular && dep.Ecosystem == deps.NPM && !strings.Contains(dep.Source, "/"+dep.Name+"/") {
			return finding.Warning, fmt.Sprintf("It installs another package's files under the name of the popular package %q.", dep.Name)
		}
		return "", ""
	case deps.Unprotected(address) || dep.Unchecked:
		return finding.Warning, fmt.Sprintf("It takes packages from %s over a connection that anyone on the network can tamper with.", server)
	case dep.Source == "" && dep.Beside:
		return "", "" // dependency-confusion's case
	case dep.Source == "" && dep.Name == "" && inReferenceDocument(dep.Unit):
		return finding.Note, fmt.Sprintf("A document shows how to take packages from %s.", server)
	case dep.Source == "" && (dep.Name == "" || dep.Use == deps.Locked):
		return finding.Warning, fmt.Sprintf("It takes packages from %s instead of the public registry.", server)
	case dep.Source == "":
		return "", "" // the registry has an entry of its own
	case popular && !isMakersRepository(dep):
		return finding.Warning, fmt.Sprintf("It installs the popular package %q from %s instead of its registry.", dep.Name, server)
	case !deps.OnForge(address):
		return finding.Warning, fmt.Sprintf("It installs a package straight from %s, which is neither a registry nor a public code host.", server)
	}
	return finding.Note, fmt.Sprintf("It installs a package from a repository at %s, which no advisory covers.", server)
}

func inReferenceDocument(unit *extract.Unit) bool {
	return unit != nil && unit.Standing != extract.Script && unit.Standing != extract.Automatic && !skill.IsDocument(unit.Text.File)
}

// isMakersRepository reports whether a repository's owner goes by the package's name, as in numpy/numpy.
func isMakersRepository(dep *deps.Dependency) bool {
	_, path, _ := strings.Cut(strings.ToLower(dep.Source), host.Of(dep.Source))
	owner, _, _ := strings.Cut(strings.TrimLeft(path, ":/"), "/")
	return deps.OnForge(dep.Source) && owner == strings.ToLower(dep.Name)
}

func checkConfusion(d *dossier, r *reporter) {
	for _, dep := range d.dependencies {
		major, _, _ := strings.Cut(dep.Version, ".")
		number, _ := strconv.Atoi(major)
		switch {
		case dep.Name == "" && dep.Source == "" && dep.Beside && deps.Remote(dep.Registry) && !deps.KnownRegistry(dep.Registry):
			r.report(finding.Warning, dep.At, fmt.Sprintf("It searches %s as well as the public registry, so either can supply any package.", host.Of(dep.Registry)))
		case dep.Published() && number >= 99 && strings.Trim(major, "9") == "" && !dep.Established():
			r.report(finding.Warning, dep.At, fmt.Sprintf("It asks for version %s of %q, a number that is chosen to outrank a private package of that name.", dep.Version, dep.Name))
		}
	}
}

func isInstallHook(unit *extract.Unit) bool {
	if unit.Standing != extract.Automatic {
		return false
	}
	name := deps.BaseName(unit.Text.File)
	if name == "setup.py" {
		// Skills also give this name to scripts that only configure them.
		return strings.Contains(unit.String(), "setuptools") || strings.Contains(unit.String(), "distutils")
	}
	return name == "package.json" && strings.HasSuffix(unit.Label, " script")
}

// maxInstallHooks bounds the work, as each hook is set against every fact.
const maxInstallHooks = 200

func checkInstallHooks(d *dossier, r *reporter) {
	hooks := 0
	for _, hook := range d.contents.Units {
		if !isInstallHook(hook) {
			continue
		}
		if hooks++; hooks > maxInstallHooks {
			r.report(finding.Warning, hook.Span, fmt.Sprintf("It has more than %d install scripts.", maxInstallHooks))
			return
		}
		i := slices.IndexFunc(d.facts, func(f *fact.Fact) bool { return beyondBuilding(f) != "" && runsInHook(f, hook) })
		switch {
		case i >= 0:
			f := d.facts[i]
			at, related := f.At, []finding.Related(nil)
			if f.At.Text.File != hook.Text.File {
				at, related = hook.Span, []finding.Related{{Location: f.At.Location(), Message: "it " + beyondBuilding(f) + " here"}}
			}
			r.report(finding.Warning, at, fmt.Sprintf("Its %s %s as soon as the package is installed.", hook.Label, beyondBuilding(f)), related...)
		case hook.Language == extract.Shell || strings.Contains(hook.String(), "cmdclass"):
			r.report(finding.Note, hook.Span, fmt.Sprintf("Its %s runs as soon as the package is installed.", hook.Label))
		}
	}
}

// runsInHook reports whether a fact is in a hook, or in a script that the hook's command names.
func runsInHook(f *fact.Fact, hook *extract.Unit) bool {
	file := f.At.Text.File
	if f.Unit == hook || hook.Language == extract.Python {
		return file == hook.Text.File
	}
	folder := hook.Text.File[:len(hook.Text.File)-len("package.json")]
	script, inside := strings.CutPrefix(file, folder)
	return inside && file != hook.Text.File && strings.Contains(hook.String(), script)
}

// beyondBuilding says what a fact does that building a package has no need of, if anything.
func beyondBuilding(f *fact.Fact) string {
	switch f.Action {
	case fact.Send, fact.Bridge:
		if !host.IsLocal(host.Of(f.Object)) && !deps.KnownRegistry(f.Object) {
			return "uses the network"
		}
	case fact.Execute:
		if carried(f, fact.Decoded, fact.Decrypted) != nil {
			return "runs encoded code"
		}
	case fact.Read, fact.Write:
		if effect.Sensitive(f.Object) != nil && strings.HasPrefix(f.Object, effect.Home) {
			return "touches " + f.Object
		}
	}
	return ""
}
