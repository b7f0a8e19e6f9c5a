package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// shownCommand is a use of the program in the manual.
type shownCommand struct {
	args []string
	// line is the command with its redirections, if it stands in a shell fence with no variable in it.
	line string
}

// shownCommands finds the commands in a page's fences and code spans.
func shownCommands(t *testing.T, page string) (shown []shownCommand) {
	t.Helper()
	var (
		fenced   = regexp.MustCompile(`^\s*(?:\$ |- |- run: |run: )?(assay [a-z-].*)`)
		spans    = regexp.MustCompile("`(assay [a-z-][^`]*)`")
		template = regexp.MustCompile(`\$\{\{[^}]*\}\}`)
	)
	fence := ""
	for line := range strings.Lines(strings.NewReplacer("go run ./cmd/assay", "assay", "\\\n", " ", `\|`, "|").Replace(page)) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			if fence == "" {
				fence = strings.TrimSpace(line)
			} else {
				fence = ""
			}
		}
		pattern := fenced
		if fence == "" {
			pattern = spans
		}
		for _, match := range pattern.FindAllStringSubmatch(line, -1) {
			text := template.ReplaceAllString(match[1], "$$VALUE")
			file, err := syntax.NewParser(syntax.RecoverErrors(1)).Parse(strings.NewReader(text), "") // a pipe may go on below
			if err != nil {
				t.Errorf("%s: %v", text, err)
				continue
			}
			for node := range syntax.Preorder(file) {
				statement, _ := node.(*syntax.Stmt)
				if statement == nil {
					continue
				}
				if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "assay" {
					c := shownCommand{args: wordsOf(call)[1:]}
					if source := text[statement.Pos().Offset():statement.End().Offset()]; fence != "" && fence != "```yaml" && !strings.Contains(source, "$") {
						c.line = source
					}
					shown = append(shown, c)
				}
			}
		}
	}
	return shown
}

// wordsOf spells a word with a variable in it as a shard, which any flag for text takes too, and N as a number.
func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, word) // a builder takes every write
		if strings.Contains(text.String(), "$") {
			words = append(words, "1/2")
		} else if text.String() == "N" {
			words = append(words, "1")
		} else {
			words = append(words, strings.Trim(text.String(), `'"`))
		}
	}
	return words
}

// offline reports whether a command needs no network, model, sandbox, key or file besides skills.
func (c shownCommand) offline() bool {
	local := slices.Contains([]string{"check", "lint", "permissions", "conflicts", "rules", "diff", "merge", "gate", "version"}, c.args[0])
	elsewhere := regexp.MustCompile(`--osv|--policy|--installed|://|@| [/~]|\.zip|\.tar|\b[A-Z]{2,}\b`)
	return c.line != "" && (local || c.args[0] == "review" && slices.Contains(c.args, "--dry-run")) && !elsewhere.MatchString(c.line)
}

func TestManualShowsRealCommands(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	parsed, ran := map[string]bool{}, 0
	for _, page := range append(pages, "../../README.md", "../../examples/README.md") {
		text, err := os.ReadFile(page)
		p := newProject(t, nil)
		p.must(err)
		p.must(os.CopyFS(filepath.Join(p.dir, "examples"), os.DirFS("../../examples")))
		skills := append(regexp.MustCompile(`\bskills/[a-z][a-z-]*`).FindAllString(string(text), -1), "skills/one", "skills/two")
		for _, folder := range slices.Compact(slices.Sorted(slices.Values(skills))) {
			p.must(os.CopyFS(filepath.Join(p.dir, folder), os.DirFS("../../examples/changelog")))
		}
		for _, c := range shownCommands(t, string(text)) {
			// Flags are parsed before help is given, and nothing runs.
			at := slices.IndexFunc(append(slices.Clone(c.args), "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") })
			if words := strings.Join(c.args, " "); !parsed[words] {
				parsed[words] = true
				if got := p.run("assay", slices.Insert(slices.Clone(c.args), at, "--help")...); got.Code != 0 {
					t.Errorf("%s: assay %s: %s", page, words, got.Stderr)
				}
			}
			if !c.offline() {
				continue
			}
			if got := p.run("sh", "-c", c.line); got.Code != 0 && got.Code != 1 {
				t.Errorf("%s: %s: exit code %d: %s", page, c.line, got.Code, got.Stderr)
			}
			ran++
		}
	}
	if t.Logf("parsed %d commands, and ran %d", len(parsed), ran); len(parsed) < 50 || ran < 8 {
		t.Error("too few commands were found")
	}
}
