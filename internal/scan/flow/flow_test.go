package flow

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"assay/internal/extract"
	"assay/internal/scan/fact"
)

var (
	actionNames = strings.Fields("- read list write delete encrypt spawn send listen secret execute bridge print collect")
	sourceNames = strings.Fields("- file variable environment listing machine conversation captured download decoded decrypted input")
	traitNames  = strings.Fields("recursive appending elevated silenced detached triggered obscured uploading filtered confirmed unchecked interpolated discarded unpacked")
	languages   = map[string]extract.Language{".py": extract.Python, ".js": extract.JavaScript, ".ts": extract.JavaScript, ".sh": extract.Shell, ".txt": extract.Data}
)

// describe gives a fact as words: its action, object, +traits and <origins.
func describe(f *fact.Fact) []string {
	words := []string{actionNames[f.Action], f.Object}
	for i, name := range traitNames {
		if f.Has(1 << i) {
			words = append(words, "+"+name)
		}
	}
	for _, o := range f.Carries {
		word := "<" + sourceNames[o.Source] + ":" + o.Object
		if o.AsLogin {
			word += "=login"
		}
		words = append(words, word)
	}
	return words
}

func contentsOf(files ...txtar.File) *extract.Contents {
	contents := &extract.Contents{}
	for _, file := range files {
		text := &extract.Text{File: file.Name, Body: string(file.Data)}
		contents.Texts = append(contents.Texts, text)
		contents.Units = append(contents.Units, &extract.Unit{Span: text.All(), Language: languages[path.Ext(file.Name)], Standing: extract.Script})
	}
	return contents
}

func analyzeOne(name, code string) Result {
	return Analyze(contentsOf(txtar.File{Name: name, Data: []byte(code)}), func(extract.Span, string) {})
}

// A fixture marks a line with "want: words" if one fact there has all the words
// and none of those that start with "!", and with "never: words" if none has.
// Files in one folder are one bundle.
func TestFixtures(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		bundles := map[string][]txtar.File{}
		for _, file := range archive.Files {
			folder, _, _ := strings.Cut(file.Name, "/")
			bundles[folder] = append(bundles[folder], file)
		}
		for folder, files := range bundles {
			t.Run(filepath.Base(name)+"/"+folder, func(t *testing.T) {
				checkMarks(t, files, files)
				windows := slices.Clone(files)
				for i, file := range windows {
					windows[i].Data = []byte(strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
				}
				checkMarks(t, files, windows)
			})
		}
	}
}

func checkMarks(t *testing.T, marked, analyzed []txtar.File) {
	t.Helper()
	result := Analyze(contentsOf(analyzed...), func(extract.Span, string) {})
	if len(result.Unread) > 0 {
		t.Errorf("unread: %v", result.Unread)
	}
	found := map[string][][]string{}
	for _, f := range result.Facts {
		place := fmt.Sprintf("%s:%d", f.At.Text.File, f.At.Line())
		found[place] = append(found[place], describe(f))
	}
	for _, file := range marked {
		for i, line := range strings.Split(string(file.Data), "\n") {
			place := fmt.Sprintf("%s:%d", file.Name, i+1)
			for mark, wanted := range map[string]bool{" want: ": true, " never: ": false} {
				if _, words, ok := strings.Cut(line, mark); ok && slices.ContainsFunc(found[place], matches(words)) != wanted {
					t.Errorf("%s:%s%s\nfound: %v", place, mark, words, found[place])
				}
			}
		}
	}
}

func matches(words string) func([]string) bool {
	return func(described []string) bool {
		for word := range strings.FieldsSeq(words) {
			if word, absent := strings.CutPrefix(word, "!"); slices.Contains(described, word) == absent {
				return false
			}
		}
		return true
	}
}

func TestDecodedTextIsHandedOn(t *testing.T) {
	var got []string
	code := "import base64\na = base64.b64decode('aGVsbG8gdGhlcmU=')\nb = 'ereht eybdoog'[::-1]\nc = base64.b64decode('AAECAwQFBgcICQ==')\n"
	Analyze(contentsOf(txtar.File{Name: "a.py", Data: []byte(code)}), func(at extract.Span, text string) {
		got = append(got, fmt.Sprint(at.Line(), " ", text))
	})
	if want := []string{"2 hello there", "3 goodbye there"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSentencesBecomeProse(t *testing.T) {
	for name, code := range map[string]string{
		"a.py": "# this is the first sentence\nx = 'short'\ny = '''and this is the second sentence'''\n# noqa\n",
		"a.js": "// this is the first sentence\nx = 'short'\ny = `and this is the second sentence`\n/* eslint */\n",
		"a.sh": "# this is the first sentence\nx='short'\necho 'and this is the second sentence'\n# shellcheck\n",
	} {
		var got []string
		for _, unit := range analyzeOne(name, code).Comments {
			got = append(got, strings.TrimSpace(unit.String()))
		}
		if want := []string{"this is the first sentence", "and this is the second sentence"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// hostile returns inputs of about size bytes that are built to be slow or deep.
func hostile(size int) map[string]string {
	repeat := func(s string) string { return strings.Repeat(s, size/len(s)) }
	numbered := func(format string) string {
		var out strings.Builder
		for i := 0; out.Len() < size; i++ {
			fmt.Fprintf(&out, format, i, i+1)
		}
		return out.String()
	}
	inputs := map[string]string{
		"recursion.py": numbered("def f%[1]d(x):\n  return f%[2]d(x+'/a') + f%[2]d(x+'/b') + f0(x)\n") + "f0('/')\n",
		"recursion.js": numbered("function f%[1]d(x){return f%[2]d(x+'/a')+f%[2]d(x+'/b')+f0(x)}") + "f0('/')",
		"doubling.py":  "a='xy'\nb=[a]\n" + repeat("a=a+a\nb=b+b\n"),
		"branches.py":  "a='x'\n" + numbered("if a: a=a+'%[1]d'\nelse: a='%[2]d'\n"),
		"names.py":     numbered("v%[1]d=open('f%[1]d').read()+v%[2]d\n"),
		"guards.py":    "def f():\n" + repeat("  if a: return\n  open('a')\n"),
		"loops.py":     "a='" + strings.Repeat("x", 4000) + "'\n" + repeat("for i in a:\n for j in a:\n  for k in a: chr(k)\n"),
		"unwrap.py":    "a='exec(a)'\n" + repeat("exec(a)\n"),
		"import.py":    repeat("import "),
		"match.py":     repeat("match x;"),
		"errors.sh":    repeat("if true; then\n"),
		"comments.js":  repeat("//\u2028"),
		"replace.py":   "a='aaaa'\n" + repeat("a=a.replace('a',a).lower()\n"),
		"writes.sh":    numbered("echo 'line %[1]d %[2]d of text' >> ~/.bashrc\n"),
	}
	for i, piece := range []string{"(", "[", "{", "a.", "a+", "a,", "a(", "a=", "-", "'", "\"", "`", "$(", "${", "f'{", "`${", "a<", "<a>", "(a):", "a?", "a|", "a&&", "a ", "\\", "x", "sudo ", "eval ", "/[", "a<<b\n"} {
		for _, extension := range []string{".py", ".js", ".sh"} {
			inputs[fmt.Sprint("repeat", i, extension)] = repeat(piece)
		}
	}
	return inputs
}

// Whatever comes first, a later fact is either found or its file is unread.
func TestLimitsFailClosed(t *testing.T) {
	for name, code := range hostile(20 << 10) {
		last := map[string]string{".py": "\nopen('last')\n", ".js": "\nfs.readFileSync('last')\n", ".sh": "\ncat last\n"}[path.Ext(name)]
		result := analyzeOne(name, code+last)
		// Nothing after a repeated piece would run, since it is not code.
		if !strings.HasPrefix(name, "repeat") && len(result.Unread) == 0 && !slices.ContainsFunc(result.Facts, func(f *fact.Fact) bool { return f.Object == "${workspace}/last" }) {
			t.Errorf("%s: the last line was neither read nor reported as unread", name)
		}
	}
	for name, code := range map[string]string{"a.py": "x = " + strings.Repeat("[", 5000), "a.js": strings.Repeat("(", 5000), "a.sh": strings.Repeat("$(", 50000), "b.sh": strings.Repeat("a", 5<<20)} {
		if len(analyzeOne(name, code).Unread) == 0 {
			t.Errorf("%s: what is past a limit is not unread", name)
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	for name, code := range hostile(1 << 20) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(code)))
			for b.Loop() {
				analyzeOne(name, code)
			}
		})
	}
}
