package flow

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func checkNoFault(t *testing.T, name, code string) {
	t.Helper()
	result := analyzeOne(name, code)
	for _, unread := range result.Unread {
		if strings.HasPrefix(unread.Reason, faultReason) {
			t.Errorf("%s: %s\n%q", name, unread.Reason, code)
		}
	}
	for _, f := range result.Facts {
		if at := f.At.Location(); at.Line < 1 || at.Line > strings.Count(code, "\n")+1 {
			t.Errorf("%s: a fact is on line %d", name, at.Line)
		}
	}
	for _, unit := range result.Comments {
		if unit.Start > unit.End || unit.End > len(code) {
			t.Errorf("%s: a comment is at %d:%d", name, unit.Start, unit.End)
		}
	}
}

func fixtureFiles(t testing.TB) (files []txtar.File) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, archive.Files...)
	}
	return files
}

func FuzzAnalyze(f *testing.F) {
	for _, file := range fixtureFiles(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, name := range []string{"a.py", "a.js", "a.sh"} {
			checkNoFault(t, name, code)
		}
	})
}

func TestDamagedCodeIsTolerated(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range fixtureFiles(t) {
		for range 150 {
			code := string(file.Data)
			for range 1 + random.IntN(4) {
				from, to := random.IntN(len(code)+1), random.IntN(len(code)+1)
				code = code[:to] + code[from:min(len(code), from+random.IntN(8))] + code[min(len(code), to+random.IntN(12)):]
			}
			checkNoFault(t, file.Name, code[:len(code)-random.IntN(len(code)/4+1)])
		}
	}
}

func (a *api) paths(prefix string, seen map[*api]bool) (all []string) {
	for _, name := range slices.Sorted(maps.Keys(a.members)) {
		if member := a.members[name]; !seen[member] {
			seen[member] = true
			all = append(append(all, prefix+name), member.paths(prefix+name+".", seen)...)
		}
	}
	return all
}

// Every row of every table must take any arguments.
func TestTablesTakeAnyArguments(t *testing.T) {
	const tries = 40
	tables := loadTables()
	var random *rand.Rand
	pick := func(separator string, from []string) string {
		chosen := make([]string, random.IntN(4))
		for i := range chosen {
			chosen[i] = from[random.IntN(len(from))]
		}
		return strings.Join(chosen, separator)
	}
	shared := []string{"x", `""`, `"a"`, `"https://a.test"`, "0", "-3", "[]", "[x, 1]", "{}", `{"a": x}`, "os"}
	for name, language := range map[string]struct {
		library *api
		values  []string
	}{
		"a.py": {tables.python(), append([]string{"lambda a: a", "os.environ", "socket.socket()", "open(x)", "requests.Session()", "range(2)", "*x"}, shared...)},
		"a.js": {tables.javascript(), append([]string{"(a => a)", "process.env", "net.Socket()", "fetch(x)", "execSync(x)", "...x"}, shared...)},
	} {
		random = rand.New(rand.NewPCG(3, 4))
		callees := language.library.paths("", map[*api]bool{})
		for _, method := range slices.Sorted(maps.Keys(tables.methods)) {
			for _, receiver := range language.values {
				callees = append(callees, "("+receiver+")."+method)
			}
		}
		for _, callee := range callees {
			for range tries / 8 {
				checkNoFault(t, name, callee+"("+pick(", ", language.values)+")")
			}
		}
	}
	random = rand.New(rand.NewPCG(5, 6))
	words := strings.Fields(`$x "" a - -- -c -e -d -o -f -m -I {} @ a:b -exec -name run add s3 cp https://a.test <(x) $(env)`)
	for _, program := range slices.Sorted(maps.Keys(tables.commands)) {
		for range tries {
			checkNoFault(t, "a.sh", pick("", []string{"", "echo a |"})+program+" "+pick(" ", words))
		}
	}
}
