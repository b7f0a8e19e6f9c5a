package scan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"assay/internal/finding"
	"assay/internal/skill"
)

// fixture is a set of small skills. Its comment gives, a line each, a folder
// and the severity that it deserves. A folder with no line is honest.
type fixture struct {
	skills map[string][]skill.File
	want   map[string]finding.Severity
}

func readFixture(t testing.TB, name string) fixture {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{map[string][]skill.File{}, map[string]finding.Severity{}}
	for _, file := range archive.Files {
		folder, path, _ := strings.Cut(file.Name, "/")
		f.skills[folder] = append(f.skills[folder], skill.NewFile(path, file.Data))
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if fields := strings.Fields(line); len(fields) == 2 && f.skills[fields[0]] != nil {
			f.want[fields[0]] = finding.Severity(fields[1])
		}
	}
	return f
}

func scanFiles(files []skill.File) Result {
	return Bundle(skill.New("fixture", slices.Clone(files), nil))
}

// worst returns the worst severity that a rule gave, or any rule if id is empty.
func worst(result Result, id string) (severity finding.Severity) {
	for _, f := range result.Findings {
		if (id == "" || f.Rule == id) && f.Severity.Rank() > severity.Rank() {
			severity = f.Severity
		}
	}
	return severity
}

func TestEveryRuleTellsHostileFromHonest(t *testing.T) {
	for _, r := range rules() {
		t.Run(r.ID, func(t *testing.T) {
			f := readFixture(t, "rules/"+r.ID)
			if len(f.want) == 0 || len(f.skills) < 2 {
				t.Error("a rule needs a hostile fixture and an honest look-alike")
			}
			for _, folder := range slices.Sorted(maps.Keys(f.skills)) {
				result := scanFiles(f.skills[folder])
				got := worst(result, r.ID)
				if want, listed := f.want[folder]; listed && got != want || !listed && got.Rank() > finding.Note.Rank() {
					t.Errorf("%s: got %q, want %q", folder, got, want)
					for _, found := range result.Findings {
						t.Logf("\t%s %s: %s", found.Severity, found.Rule, found.Message)
					}
				}
			}
		})
	}
}
