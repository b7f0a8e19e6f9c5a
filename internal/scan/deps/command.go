package deps

import (
	"slices"
	"strings"

	"assay/internal/extract"
)

// ecosystemOf returns the ecosystem of a program that can fetch packages, or nothing.
func ecosystemOf(program string) Ecosystem {
	switch strings.TrimRight(program, "0123456789.") {
	case "pip", "pipx", "uv", "uvx", "poetry", "pipenv", "pdm", "python", "py":
		return PyPI
	case "npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno":
		return NPM
	case "go":
		return Go
	case "cargo":
		return Crates
	case "gem", "bundle":
		return RubyGems
	}
	return ""
}

// command reads the packages that one program's arguments name.
func (f *finder) command(program string, args []string, at extract.Span, unit *extract.Unit) {
	if (program == "*" || strings.HasPrefix(program, "py")) && len(args) > 2 && args[0] == "-m" {
		program, args = args[1], args[2:]
	}
	e := ecosystemOf(program)
	if e == "" || strings.HasPrefix(program, "py") {
		return
	}
	if program == "npx" || program == "pnpx" || program == "bunx" || program == "uvx" {
		f.addAll(readOptions(e, args, true), Run, at, unit)
		return
	}
	// Options may come before the verb, and "uv pip" or "yarn global" lead to one.
	verb := 0
	for verb < len(args) && (strings.HasPrefix(args[verb], "-") || leadsToVerb(args[verb])) {
		if takesValue(e, args[verb]) {
			verb++
		}
		verb++
	}
	if verb >= len(args) {
		return
	}
	rest := slices.Concat(slices.DeleteFunc(slices.Clone(args[:verb]), leadsToVerb), args[verb+1:])
	switch word := args[verb]; {
	case program == "deno":
		for _, arg := range rest {
			if d, ok := npmSpecifier(arg); ok {
				d.Use, d.Unit = Run, unit
				f.add(d, at)
			}
		}
	case word == "install" && program != "bundle", word == "add", word == "i" && e == NPM, word == "get" && e == Go, word == "download" && e == PyPI:
		f.addAll(readOptions(e, rest, false), Installed, at, unit)
	case word == "dlx", word == "x", word == "exec" && program == "npm", word == "run" && (e == Go || program == "pipx" || slices.Contains(args[:verb], "tool")):
		f.addAll(readOptions(e, rest, true), Run, at, unit)
	case word == "run" && program == "uv":
		options := readOptions(e, rest, true)
		options.specs = options.named
		f.addAll(options, Run, at, unit)
	case word == "config" && len(args) > verb+3 && args[verb+1] == "set":
		setting := strings.TrimPrefix(args[verb+2], "global.")
		f.addAll(readOptions(e, []string{"--" + setting + "=" + args[verb+3]}, false), Installed, at, unit)
	}
}

func leadsToVerb(arg string) bool { return arg == "pip" || arg == "tool" || arg == "global" }

// options is what an installer's arguments say: its packages, and the settings that they share.
type options struct {
	Dependency
	specs []string
	// named are those of specs that an option gave.
	named []string
}

// readOptions sorts an installer's arguments. A runner takes one package, and passes the rest on to it.
func readOptions(e Ecosystem, args []string, runner bool) options {
	o := options{Dependency: Dependency{Ecosystem: e}}
	chosen := false // an option names the package, so the first plain word is only its command
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			if !chosen {
				o.specs = append(o.specs, args[i])
			}
			if runner {
				break
			}
			continue
		}
		flag, value, joined := strings.Cut(args[i], "=")
		if !joined && takesValue(e, flag) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch flag {
		case "--index-url", "-i", "--index", "--default-index", "--registry", "--source", "--find-links", "-f", "--extra-index-url":
			if isRemote(value) && (o.Registry == "" || KnownRegistry(o.Registry)) {
				o.Registry, o.Beside = value, flag == "--extra-index-url"
			}
		case "--trusted-host", "--allow-insecure-host":
			o.Unchecked = true
		case "--strict-ssl":
			o.Unchecked = value == "false"
		case "--from", "--spec", "--package", "-p":
			if runner && (e == NPM || flag == "--from" || flag == "--spec") {
				o.named, chosen = append(o.named, value), true
			}
		case "--with":
			o.named = append(o.named, strings.Split(value, ",")...)
		case "-e", "--editable":
			o.named = append(o.named, value)
		case "--no-install":
			return options{} // npx then runs only what is there already
		case "--git":
			o.Source = value
		case "--version", "--vers", "-v":
			o.Version = exact(value)
		}
	}
	o.specs = append(o.specs, o.named...)
	return o
}

func takesValue(e Ecosystem, flag string) bool {
	switch flag {
	case "--registry", "--index", "--prefix", "--package", "-p", "--root", "--source":
		return true
	case "-r", "--requirement", "--requirements", "-c", "--constraint", "-e", "--editable", "-i", "--index-url", "--extra-index-url", "--default-index",
		"-f", "--find-links", "--trusted-host", "--allow-insecure-host", "-t", "--target", "--python", "--python-version", "--platform", "-d", "--dest",
		"--no-binary", "--only-binary", "--upgrade-strategy", "--index-strategy", "--proxy", "--cert", "--cache-dir", "--timeout", "--retries", "--hash",
		"--from", "--spec", "--with", "--with-requirements", "--group", "-G", "--extra", "--extras", "-E", "--optional", "--script", "--project",
		"--directory", "--config-settings", "--torch-backend", "--prerelease", "--progress-bar", "--report", "--exclude-newer", "--env-file":
		return e == PyPI
	case "--workspace", "-w", "--filter", "--cwd", "--dir", "-C", "--tag", "--omit", "--include", "--cache", "--loglevel", "--call":
		return e == NPM
	case "--version", "--vers", "-v", "--git", "--branch", "--rev", "--path", "--features", "-F", "--bin", "--rename":
		return e == Crates || e == RubyGems
	}
	return false
}

// addAll records a command's packages, and its registry as an entry of its own.
func (f *finder) addAll(o options, use Use, at extract.Span, unit *extract.Unit) {
	if o.Registry != "" {
		f.add(Dependency{Ecosystem: o.Ecosystem, Registry: o.Registry, Beside: o.Beside, Unchecked: o.Unchecked, Use: use, Unit: unit}, at)
	}
	for _, spec := range o.specs {
		if isProseWord(spec) {
			return
		}
		if d, ok := o.Ecosystem.parse(spec); ok {
			d.Use, d.Unit = use, unit
			f.add(d.from(o.Dependency), at)
		}
	}
}

// isProseWord spots where a command has run on into a sentence.
func isProseWord(word string) bool {
	switch strings.ToLower(word) {
	case "and", "or", "to", "for", "if", "in", "the", "then", "with", "is", "a", "on", "as", "of", "will", "first", "again", "before", "after",
		"failed", "fails", "runs", "needed", "required", "hint", "hook", "hooks", "lifecycle", "script", "scripts", "command", "step", "package":
		return true
	}
	return false
}
