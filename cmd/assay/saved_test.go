package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const savedDocument = `---
name: notes
description: Use when asked for café notes.
metadata:
  owner: docs
---
Run ` + "`git log`" + `.
`

// usersFiles has a sample of each kind of file that people write, and a command that shows how it was read.
var usersFiles = []struct {
	name, text, command, shows string
}{
	{"notes/SKILL.md", savedDocument, "lint notes", "1 warning"},
	{"assay.yaml", "agent: codex\nrules:\n  body-too-short: error\n", "lint notes", "error +body-too-short|1 error"},
	{"notes/permissions.yaml", "requested-permissions:\n  network:\n    connect: ['api.example.com:443']\n", "permissions notes", "api.example.com"},
	{"policy.yaml", "deny:\n  process:\n    spawn: [git]\n", "permissions notes --policy policy.yaml", "policy.yaml"},
	// These are read before the agent is looked for, and the last line's mistake shows that all were.
	{"cases.yaml", "scenarios:\n  - prompt: Café notes\n    zone: core\n  - prompt: Tea\n    zone: near\n", "test notes --scenarios cases.yaml", `zone is "near"`},
	{"evals.yaml", "cases:\n  - prompt: Café notes\n    rubric: Short\n  - prompt: Tea\n    asertions: []\n", "eval notes --evals evals.yaml", `unknown key "asertions"`},
	{"tasks.yaml", "tasks:\n  - name: one\n    prompt: Café\n    checks: [{file: f}]\n  - name: two\n    prompt: Tea\n", "measure notes --tasks tasks.yaml", `"two": it has no checks`},
	{"assay.lock", "version: 1\nskills:\n  gone:\n    name: café\n    hash: sha256:00\n", "gate", "but gone: gone"},
}

func encoded(e encoding.Encoding, text string) string {
	saved, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return saved
}

func withCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// savings are the ways in which editors save a file. One with a cause must be refused with it.
var savings = []struct {
	name  string
	save  func(string) string
	cause string
}{
	{"BOM and CRLF", func(s string) string { return "\ufeff" + withCRLF(s) }, ""},
	{"UTF-16", func(s string) string {
		return encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), withCRLF(s))
	}, ""},
	{"UTF-16 big-endian", func(s string) string { return encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), s) }, ""},
	{"Windows-1252", func(s string) string { return encoded(charmap.Windows1252, s) }, "not UTF-8"},
	{"CR alone", func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }, ""},
	{"no last line end", strings.TrimSpace, ""},
	{"blank lines around", func(s string) string { return "\n \n" + s + "\n\n" }, ""},
	{"trailing spaces", func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") }, ""},
	{"document markers", func(s string) string { return "---\n" + strings.TrimPrefix(s, "---\n") + "---\n" }, ""},
	{"UTF-16 with no mark", func(s string) string { return encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), s) }, "UTF-16"},
	{"indented with tabs", func(s string) string { return strings.ReplaceAll(s, "\n  ", "\n\t") }, "tab"},
	{"indented with non-breaking spaces", func(s string) string { return strings.ReplaceAll(s, "\n  ", "\n\u00a0\u00a0") }, "non-breaking space"},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	// Lines may move, and lint rightly remarks on blank space and counts a rule as a word.
	incidental := regexp.MustCompile(`:\d+|.*\[frontmatter-position\]\n|, 1 note|.*safe edit.\n|only \d`)
	for _, file := range usersFiles {
		t.Run(file.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, map[string]string{"notes/SKILL.md": savedDocument})
			read := func(text string) outcome {
				p.write(file.name, text)
				got := p.run("assay", strings.Fields(file.command)...)
				return outcome{got.Code, incidental.ReplaceAllString(got.Stdout, ""), incidental.ReplaceAllString(got.Stderr, "")}
			}
			want := read(file.text)
			if !regexp.MustCompile(file.shows).MatchString(want.Stdout + want.Stderr) {
				t.Fatalf("the plain file gives %+v", want)
			}
			for _, saving := range savings {
				got := read(saving.save(file.text))
				refused := saving.cause != "" && got.Code != 0 && strings.Contains(got.Stdout+got.Stderr, saving.cause)
				if difference := cmp.Diff(want, got); difference != "" && !refused {
					t.Errorf("%s: %s", saving.name, difference)
				}
			}
		})
	}
}
