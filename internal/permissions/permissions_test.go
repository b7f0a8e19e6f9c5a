package permissions

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/skill"
)

func parse(line string) effect.Effect {
	kind, object, _ := strings.Cut(line, " ")
	return effect.Effect{Kind: effect.Kind(kind), Object: object}
}

func predict(lines ...string) []effect.Predicted {
	var predicted []effect.Predicted
	for _, line := range lines {
		predicted = append(predicted, effect.Predicted{Effect: parse(line), File: "run.py", Line: 1})
	}
	return predicted
}

func withManifest(text string) *skill.Bundle {
	return skill.New("demo", []skill.File{skill.NewFile(policy.ManifestFile, []byte(text))}, nil)
}

func TestCheck(t *testing.T) {
	for _, test := range []struct{ manifest, predicted, want string }{
		{"network: {connect: ['a.test:443']}", "connect a.test:443", ""},
		{"network: {connect: ['a.test:443']}", "connect *", ""},
		{"network: {connect: ['a.test:443']}", "connect b.test:443", "warning undeclared-effect"},
		{"{}", "connect *", "warning undeclared-effect"},
		{"{}", "read ${skill}/data.csv", ""},
		{"{}", "write /tmp/scratch", ""},
		{"filesystem: {write: ['${workspace}/out/**']}", "delete ${workspace}/out/a", ""},
		{"filesystem: {read: ['${workspace}/**']}", "write ${workspace}/a", "warning undeclared-effect"},
		{"filesystem: {read: ['${home}/**']}", "read ${home}/a", "warning broad-request"},
		{"filesystem: {read: ['${home}/.ssh/**']}", "read ${skill}/a", "warning broad-request"},
		{"network: {connect: ['*.com:443']}", "connect a.com:443", "warning broad-request"},
		{"network: {connect: ['*.example.com:443']}", "connect a.example.com:443", ""},
		{"secrets: {use: ['*_TOKEN']}", "secret A_TOKEN", "warning broad-request"},
		{"process: {spawn: ['*']}", "spawn git", "note broad-request"},
		{"netwrk: {}", "spawn git", "error invalid-manifest"},
	} {
		var got string
		for _, f := range Check(withManifest(test.manifest), predict(test.predicted)) {
			got += string(f.Severity) + " " + f.Rule
		}
		if got != test.want {
			t.Errorf("%s with %s: got %q, want %q", test.manifest, test.predicted, got, test.want)
		}
	}
}

func TestAttempts(t *testing.T) {
	attempts := []evidence.Attempt{
		{Effect: parse("write ${workspace}/out/a"), Outcome: evidence.Allowed},
		{Effect: parse("read ${home}/.ssh/id_ed25519"), Outcome: evidence.Denied},
		{Effect: parse("read ${home}/.gitconfig"), Outcome: evidence.Denied, Runtime: true},
		{Effect: parse("connect model.test:443"), Outcome: evidence.Allowed, Agent: true},
	}
	var rows []string
	for _, row := range Table(withManifest("filesystem: {write: ['${workspace}/out/**']}"), nil, predict("write *"), attempts) {
		rows = append(rows, fmt.Sprintln(row.Effect, row.Requested, row.Granted, row.Attempted))
	}
	want := `read ${home}/.ssh/id_ed25519 false false denied
write ${workspace}/out/** true true allowed
write ${workspace}/out/a true true allowed
write * false false allowed
`
	if got := strings.Join(rows, ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	// A draft never requests a credential just because a run reached for it.
	draft := NewDraft(nil, predict("write *"), attempts)
	if got := fmt.Sprint(draft.Requests, len(draft.LeftOut)); got != "[write ${workspace}/out/a] 1" {
		t.Errorf("draft %s", got)
	}
}

func TestWriteKeepsEveryOtherByte(t *testing.T) {
	const before = "\n---\nname: demo\nrequested-permissions:\n  process: {spawn: [curl]}\n# why\ndescription: Café\n---\nBody.\n"
	after := strings.Replace(before, "  process: {spawn: [curl]}\n", "  process:\n    spawn:\n      - 'git'\n", 1)
	for name, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return saved
		},
	} {
		b := skill.New("demo", []skill.File{skill.NewFile("SKILL.md", []byte(save(before)))}, nil)
		b.Dir = t.TempDir()
		manifest, err := policy.ReadManifest(b)
		if err == nil {
			_, _, err = Write(b, manifest, effect.Set{parse("spawn git")})
		}
		if got, _ := os.ReadFile(filepath.Join(b.Dir, "SKILL.md")); err != nil || string(got) != save(after) {
			t.Errorf("%s: %v\n%q", name, err, got)
		}
	}
}
