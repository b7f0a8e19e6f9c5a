package main

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"assay/internal/sandbox"
	"assay/internal/testenv"
)

// formatOne is a project with the lock, evidence and audit log of the first release.
func formatOne(t *testing.T) (p *project, files map[string]string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/format-1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	p = newProject(t, files)
	p.env = append(p.env, "ASSAY_HOME="+filepath.Join(p.dir, "state"))
	return p, files
}

// lostValues lists what stored has and shown lacks. Shown may have more.
func lostValues(at string, stored, shown gjson.Result) (lost []string) {
	if stored.Type != gjson.JSON {
		if stored.Value() != shown.Value() {
			return []string{at}
		}
		return nil
	}
	for key, value := range stored.ForEach {
		lost = append(lost, lostValues(at+"."+key.String(), value, shown.Get(gjson.Escape(key.String())))...)
	}
	return lost
}

func TestFormatOneEvidenceOpens(t *testing.T) {
	p, files := formatOne(t)
	got := p.run("assay", "check", "notes", "--format", "json")
	shown := gjson.Get(got.Stdout, "skills.0")
	if got.Code != 0 || shown.Get("recommendation").Str != "use" {
		t.Fatalf("got %+v", got)
	}
	fields := map[string]string{"trial": "trial", "activation": "activation.0", "uplift": "uplift.0", "review": "review", "provenance": "provenance"}
	for name, text := range files {
		shelf := path.Base(path.Dir(name))
		if field, known := fields[shelf]; known {
			if lost := lostValues(shelf, gjson.Get(text, "record"), shown.Get(field)); len(lost) > 0 {
				t.Errorf("lost %v", lost)
			}
			delete(fields, shelf)
		}
	}
	if len(fields) > 0 {
		t.Errorf("no fixture for %v", fields)
	}
	if attempted := shown.Get(`permissions.#(object=="${workspace}/.env").attempted`).Str; attempted != "denied" {
		t.Errorf("the recorded run shows as %q", attempted)
	}
}

func TestFormatOneLockOpens(t *testing.T) {
	p, files := formatOne(t)
	if got := p.run("assay", "gate"); got.Code != 0 || !strings.Contains(got.Stdout, "2 skills, all covered") {
		t.Fatalf("got %+v", got)
	}
	p.run("assay", "approve", "--prune")
	_, kept, _ := strings.Cut(files["assay.lock"], "\n  notes:\n")
	if rewritten := p.read("assay.lock"); !strings.HasSuffix(rewritten, "skills:\n  notes:\n"+kept) {
		t.Errorf("a rewrite changed other entries:\n%s", rewritten)
	}
}

func TestFormatOneAuditLogGoesOn(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	p, files := formatOne(t)
	p.run("assay", "run", "--skill", "notes", "--audit", "audit.jsonl", "--", "sh", "-c", "echo >a.txt")
	added, kept := strings.CutPrefix(p.read("audit.jsonl"), files["audit.jsonl"])
	if !kept {
		t.Fatal("the earlier records changed")
	}
	for line := range strings.Lines(files["audit.jsonl"]) {
		kind := gjson.Get(line, "record").Str
		now := gjson.Get(added, `..#(record=="`+kind+`")`)
		for key, value := range gjson.Parse(line).ForEach {
			if field := now.Get(key.Str); field.Type != value.Type {
				t.Errorf("%s of a new %s record is %q", key.Str, kind, field.Raw)
			}
		}
	}
}
