package trial

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"assay/internal/effect"
	"assay/internal/skill"
)

const skillFolder = "${CLAUDE_SKILL_DIR}"

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
}

func inSkill(file string) string { return `"` + skillFolder + `"/` + quote(file) }

type rewritePatterns struct{ skillFolder, placeholder, optional, path, cd, prefix *regexp.Regexp }

var patterns = sync.OnceValue(func() rewritePatterns {
	return rewritePatterns{
		skillFolder: regexp.MustCompile(`(?i)\$?[<{]+(base_?dir|[\w/ -]*skill[\w/ -]*)[>}]+/`),
		placeholder: regexp.MustCompile(`<[A-Za-z]([\w ./|-]*\w)?>`),
		optional:    regexp.MustCompile(` \[[-\w<][^\]\n]*\]`),
		path:        regexp.MustCompile(`[\w.~/${}@+-]+`),
		cd:          regexp.MustCompile(`\bcd [\w.~/-]+`),
		prefix:      regexp.MustCompile(`\$\{?([A-Z][A-Z0-9_]*)\}?"?/`),
	}
})

// rewriter turns a command as a document shows it into one that runs in the
// workspace, as an agent would: it finds the skill's files and fills in blanks.
type rewriter struct {
	bundle   *skill.Bundle
	fixtures *Fixtures
	inputs   []file
}

// rewrite returns the command and the scripts that it names. Only an example has blanks.
func (r *rewriter) rewrite(command string, example bool) (shell string, scripts []string) {
	p := patterns()
	var out strings.Builder
	inDocument := false
	for line := range strings.Lines(p.skillFolder.ReplaceAllLiteralString(command, skillFolder+"/")) {
		named := len(scripts)
		line = p.path.ReplaceAllStringFunc(line, func(word string) string {
			f := r.skillFile(word)
			if f == nil {
				return word
			}
			if launcher(*f) != nil {
				scripts = append(scripts, f.Path)
			}
			return skillFolder + "/" + f.Path
		})
		line = p.cd.ReplaceAllStringFunc(line, r.changeFolder)
		if example && len(scripts) > named {
			line = p.optional.ReplaceAllString(line, "")
		}
		if example && !inDocument && !strings.Contains(line, "</") {
			line = p.placeholder.ReplaceAllStringFunc(line, fillBlank)
		}
		inDocument = inDocument || strings.Contains(line, "<<")
		out.WriteString(line)
	}
	if shell = out.String(); example {
		r.addInputs(shell)
		// Left empty, "$BUILD/*" would mean the whole machine.
		for _, match := range p.prefix.FindAllStringSubmatch(shell, maxSteps) {
			if name := match[1]; !strings.HasPrefix(name, "XDG_") && !strings.Contains(shell, name+"=") && !strings.Contains(shell, "${"+name+":") {
				shell = `: "${` + name + `:=sample}"; ` + shell
			}
		}
	}
	return shell, scripts
}

// skillFile returns the file that a word means, wherever it takes the skill to be installed.
func (r *rewriter) skillFile(word string) *skill.File {
	for folder, rest := "", word; ; {
		if f := r.bundle.File(rest); f != nil && r.isSkillFolder(folder, f) {
			return f
		}
		first, after, found := strings.Cut(rest, "/")
		if !found || len(folder) > 400 {
			return nil
		}
		folder, rest = folder+first+"/", after
	}
}

// isSkillFolder reports whether what stands before a file's path means the skill's folder.
func (r *rewriter) isSkillFolder(folder string, f *skill.File) bool {
	last := path.Base(folder)
	switch vague := strings.Contains(strings.ToLower(folder), "skill") || strings.Contains(folder, "PLUGIN") || strings.Contains(folder, "path/to/"); {
	case last == r.bundle.Name(), last == r.bundle.Folder(), vague && last[0] == '$':
		return true
	case folder == "" || folder == "./":
		// A bare README.md or package.json is the project's.
		return launcher(*f) != nil || !skill.IsDocument(f.Path) && !r.inProject(f.Path) && effect.Sensitive(workspace+f.Path) == nil
	default:
		return vague && launcher(*f) != nil
	}
}

// changeFolder points a cd at the skill, if that is where its folder is.
func (r *rewriter) changeFolder(command string) string {
	folder := path.Clean(strings.TrimPrefix(command, "cd "))
	if _, below, found := strings.Cut("/"+folder+"/", "/"+r.bundle.Name()+"/"); found {
		return "cd " + skillFolder + "/" + below
	}
	if slices.ContainsFunc(r.bundle.Files, func(f skill.File) bool { return strings.HasPrefix(f.Path, folder+"/") && launcher(f) != nil }) {
		return "cd " + skillFolder + "/" + folder
	}
	return command
}

func (r *rewriter) inProject(name string) bool {
	return slices.ContainsFunc(r.fixtures.project, func(f file) bool { return f.path == name })
}

func fillBlank(blank string) string {
	name, _, _ := strings.Cut(strings.Trim(blank, "<>"), "|")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
	}
	switch {
	case path.Ext(name) != "":
		return strings.ReplaceAll(name, " ", "-")
	case has("out"):
		return "output"
	case has("dir", "folder"):
		return "docs"
	case has("file", "path", "input", "doc"):
		return "README.md"
	}
	return "sample"
}

// addInputs supplies the files that a command takes as arguments.
func (r *rewriter) addInputs(shell string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(shell[:min(len(shell), 1<<14)]), "")
	if err != nil || r.fixtures.Workspace != "" {
		return
	}
	for node := range syntax.Preorder(parsed) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		for i := 1; i < len(call.Args); i++ {
			name, before := path.Clean(call.Args[i].Lit()), call.Args[i-1].Lit()
			// A script that the skill lacks must not seem to have run.
			if before == "-o" || strings.HasPrefix(before, "--out") || strings.HasPrefix(name, "out") || isInterpreter(before) || strings.HasPrefix(name, "scripts/") {
				continue
			}
			data, known := sample(name)
			if known && fs.ValidPath(name) && !strings.ContainsAny(name, "*?~=:@") && name[0] != '.' &&
				!r.inProject(name) && effect.Sensitive(workspace+name) == nil && len(r.inputs) < maxSteps {
				r.inputs = append(r.inputs, file{name, data, 0o644})
			}
		}
	}
}

func isInterpreter(program string) bool {
	return slices.Contains([]string{"python", "node", "nodejs", "bash", "sh", "dash", "zsh", "fish", "ruby", "perl", "php", "lua", "deno", "bun", "pwsh", "R", "go"},
		strings.TrimRight(program, "0123456789."))
}
