package extract

import (
	"path"
	"strings"
)

// Kinds of data and code that have other languages inside them. Their units
// carry the language that public gives.
const (
	jsonData Language = iota + 100
	yamlData
	tomlData
	markup
	dockerfile
	makefile
)

func (l Language) public() Language {
	switch l {
	case jsonData, yamlData, tomlData, markup, dockerfile, makefile:
		return Data
	}
	return l
}

// languageOfFile is what a lower-case base name suggests.
func languageOfFile(base string) Language {
	switch {
	case strings.HasPrefix(base, "dockerfile") && !strings.HasSuffix(base, ".md"), base == "containerfile":
		return dockerfile
	case base == "makefile", base == "gnumakefile", base == "justfile":
		return makefile
	case strings.HasPrefix(base, ".env") && base != ".envrc", strings.HasSuffix(base, "ignore"):
		return Data
	case strings.HasSuffix(base, ".txt") && (strings.Contains(base, "requirements") || strings.HasPrefix(base, "constraints")):
		return Data
	}
	return languageOfWord(strings.TrimPrefix(path.Ext(base), "."))
}

// languageOfWord is what a lower-case extension, info word or interpreter suggests.
func languageOfWord(word string) Language {
	switch word {
	case "py", "python", "python2", "python3", "py3", "pyw", "pyi", "pth", "pycon", "ipython", "pypy", "uv":
		return Python
	case "js", "javascript", "mjs", "cjs", "jsx", "ts", "typescript", "tsx", "mts", "cts", "node", "nodejs", "deno", "bun", "ts-node":
		return JavaScript
	case "sh", "bash", "zsh", "ksh", "dash", "ash", "fish", "shell", "console", "terminal", "shellscript", "shell-session",
		"sh-session", "command", "bats", "bashrc", "zshrc", "profile", "bash_profile", "envrc", "curl", "cli":
		return Shell
	case "ps1", "psm1", "psd1", "ps", "powershell", "pwsh", "posh":
		return PowerShell
	case "bat", "cmd", "batch", "dos":
		return Batch
	case "json", "jsonc", "json5", "jsonl", "ndjson", "ipynb", "excalidraw", "webmanifest", "geojson", "har", "map":
		return jsonData
	case "yaml", "yml", "cff":
		return yamlData
	case "toml":
		return tomlData
	case "html", "htm", "xhtml", "svg", "xml", "xsd", "xsl", "xslt", "plist", "vue", "svelte", "hta", "drawio", "rels":
		return markup
	case "dockerfile", "docker":
		return dockerfile
	case "makefile", "make", "mk", "just":
		return makefile
	case "csv", "tsv", "ini", "cfg", "conf", "env", "dotenv", "properties", "log", "lock", "sum", "mod", "http", "pem", "key",
		"crt", "service", "desktop", "cron", "crontab", "mermaid", "dot", "plantuml", "bib", "bibtex", "gitignore", "mplstyle":
		return Data
	case "go", "golang", "rs", "rust", "rb", "ruby", "php", "pl", "perl", "lua", "java", "kt", "kotlin", "scala", "swift", "c", "h",
		"cpp", "cc", "hpp", "c++", "cs", "csharp", "c#", "objc", "r", "jl", "julia", "matlab", "dart", "ex", "exs", "elixir", "erl",
		"hs", "haskell", "clj", "clojure", "zig", "nim", "sol", "solidity", "sql", "graphql", "gql", "proto", "protobuf", "tf",
		"hcl", "terraform", "bicep", "groovy", "gradle", "css", "scss", "less", "sty", "cls", "vb", "vbs", "vba", "applescript",
		"osascript", "scpt", "awk", "nginx", "cypher", "glsl", "wgsl", "gdscript", "prisma", "rego", "kql", "spl", "promql", "yara", "asm":
		return OtherCode
	}
	return Prose
}

// languageOfInterpreter reads a #! line. It returns Prose if there is none.
func languageOfInterpreter(body string) Language {
	if !strings.HasPrefix(body, "#!") {
		return Prose
	}
	line, _, _ := strings.Cut(body[2:min(len(body), 200)], "\n")
	for word := range strings.FieldsSeq(line) {
		if language := languageOfWord(strings.TrimRight(path.Base(word), "0123456789.")); language != Prose && language != Data {
			return language
		}
	}
	if strings.HasPrefix(strings.TrimSpace(line), "/") {
		return OtherCode
	}
	return Prose
}
