package uplift

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/skill"
	"assay/internal/source"
)

const document = "---\nname: demo\ndescription: Does things.\n---\nRun scripts/tool.py.\n"

// onDisk writes files, and returns the skill in their folder "demo".
func onDisk(t testing.TB, files map[string]string) *skill.Bundle {
	t.Helper()
	dir := t.TempDir()
	files["demo/SKILL.md"] = document
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	b, err := source.Folder(filepath.Join(dir, "demo"))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func names(files []skill.File) string {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " ")
}

func TestChecksAreKeptFromTheAgent(t *testing.T) {
	const everything = "calc.py input.txt tests/test_calc.py verify.py"
	for _, c := range []struct{ task, start, withheld, gone, err string }{
		{task: "checks: [{command: python3 verify.py}]", start: "calc.py input.txt tests/test_calc.py", withheld: "verify.py", gone: "start/verify.py copy.py"},
		{task: "checks: [{command: 'A=1 timeout 5 python3.12 -u \"./verify.py\" input.txt'}]", start: "calc.py input.txt tests/test_calc.py", withheld: "verify.py", gone: "start/verify.py"},
		{task: "checks: [{command: 'true && ./judge.sh < expected.txt'}]", start: everything, withheld: "expected.txt judge.sh", gone: "expected.txt judge.sh"},
		{task: "checks: [{command: grep -q x input.txt}]", start: everything},
		{task: "hidden: [tests], checks: [{command: pytest}]", start: "calc.py input.txt verify.py", withheld: "tests/test_calc.py", gone: "start/tests/test_calc.py"},
		{task: "checks: [{command: python3 -m pytest tests}]", start: "calc.py input.txt verify.py", withheld: "tests/test_calc.py", gone: "start/tests/test_calc.py"},
		{task: "editable: [calc.py], checks: [{command: python3 calc.py}]", start: everything},
		{task: "checks: [{command: python3 calc.py}]", err: `list it under "editable"`},
		{task: "checks: [{command: python3 scripts/tool.py}]", err: "so does SKILL.md"},
		{task: "hidden: [nowhere], checks: [{file: a}]", err: "neither in the workspace nor beside"},
	} {
		b := onDisk(t, map[string]string{
			"demo/assay-tasks.yaml": "tasks: [{name: a, prompt: Fix calc.py., workspace: start, " + c.task + "}]",
			"demo/start/calc.py":    "1", "demo/start/input.txt": "2", "demo/start/verify.py": "3", "demo/start/tests/test_calc.py": "4",
			"demo/judge.sh": "5", "demo/expected.txt": "6", "demo/scripts/tool.py": "7", "demo/copy.py": "3",
		})
		// The same, whether the file is found in the bundle or named on the command line.
		for _, name := range []string{"", filepath.Join(b.Dir, FileName)} {
			suite, err := Load(name, b)
			if err != nil || c.err != "" {
				if err == nil || c.err == "" || !strings.Contains(err.Error(), c.err) {
					t.Errorf("%s: error %v, want %q", c.task, err, c.err)
				}
				continue
			}
			if start, withheld := names(suite.Tasks[0].start), names(suite.Tasks[0].withheld); start != c.start || withheld != c.withheld {
				t.Errorf("%s: the agent gets %q, and the checks %q", c.task, start, withheld)
			}
			attached := suite.attachment(b)
			for _, gone := range append(strings.Fields(c.gone), FileName) {
				if attached.File(gone) != nil {
					t.Errorf("%s: the skill still holds %s", c.task, gone)
				}
			}
			if attached.File("SKILL.md") == nil || attached.File("scripts/tool.py") == nil {
				t.Errorf("%s: the skill was left with %s", c.task, names(attached.Files))
			}
		}
	}
}

func TestHashCoversTheTasksFiles(t *testing.T) {
	hash := func(input, verifier string) string {
		b := onDisk(t, map[string]string{
			"t.yaml": "tasks: [{name: a, prompt: p, workspace: w, checks: [{command: sh v.sh}]}]", "w/in": input, "v.sh": verifier,
		})
		suite, err := Load(filepath.Join(b.Dir, "../t.yaml"), b)
		if err != nil {
			t.Fatal(err)
		}
		return suite.Hash
	}
	if base := hash("1", "2"); base != hash("1", "2") || base == hash("3", "2") || base == hash("1", "3") {
		t.Error("the hash must change with the starting files and the checks' files, and with nothing else")
	}
}

func FuzzTasks(f *testing.F) {
	f.Add("tasks: [{name: a, prompt: p, files: {v.sh: x}, hidden: [v.sh], checks: [{command: 'sh v.sh < $(x) ~/y'}, {file: f, matches: x}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		b := skill.New("demo", []skill.File{skill.NewFile(FileName, []byte(text)), skill.NewFile("w/a", nil)}, nil)
		suite, err := Load("", b)
		if err != nil {
			return
		}
		for _, task := range suite.Tasks {
			for _, file := range append(task.start, task.withheld...) {
				if !filepath.IsLocal(file.Path) {
					t.Fatalf("%q leaves the workspace", file.Path)
				}
			}
		}
	})
}
