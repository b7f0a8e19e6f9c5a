package deps

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/skill"
)

func find(name, body string) []Dependency {
	bundle := skill.New("fixture", []skill.File{skill.NewFile(name, []byte(body))}, nil)
	return Find(extract.Bundle(bundle), nil)
}

// describe writes "line:name@version<source>[registry]", leaving out what is empty.
func describe(found []Dependency) string {
	var all []string
	for _, d := range found {
		text := fmt.Sprintf("%d:%s@%s<%s>[%s]", d.At.Line(), d.Name, d.Version, d.Source, d.Registry)
		all = append(all, strings.NewReplacer("@<>", "", "@<", "<", "<>", "", "[]", "").Replace(text))
	}
	return strings.Join(all, " ")
}

var cases = []struct{ file, body, want string }{
	{"requirements.txt", "# tools\nFlask[async]==3.0.0 ; python_version>'3' # web\nnumpy>=1\nrich==13.7.0 \\\n  --hash=sha256:ab\n-r more.txt\n./local\n", "2:Flask@3.0.0 3:numpy 4:rich@13.7.0"},
	{"requirements/dev.txt", "-i https://a.example/s\n-e git+https://b.example/r#egg=kit\n", "1:[https://a.example/s] 2:kit<git+https://b.example/r#egg=kit>"},
	{"pyproject.toml", "[project]\ndependencies = [\n'httpx==0.27.0',\n'kit']\n[dependency-groups]\ndev = ['ruff', {include-group = 'x'}]\n[tool.uv.sources]\nkit = {git = 'https://b.example/r'}\n", "3:httpx@0.27.0 4:kit<https://b.example/r> 6:ruff"},
	{"pyproject.toml", "[tool.poetry.dependencies]\npython = '^3'\nrich = '13.7.0'\nclick = {version = '^8'}\nmine = {path = '.'}\n", "4:click 3:rich@13.7.0"},
	{"pyproject.toml", "source = 1\npackages = 2\n[project]\ndependencies = [3, 'a1']\n", "4:a1"},
	{"requirements.txt", "# a\ra1\rb1", "1:a1 1:b1"},
	{"package.json", "// note\n{\"dependencies\": { /* \"x\" */\n\"a1\": \"*\",}}", "3:a1"},
	{"Pipfile", "[packages]\nrich = '==13.7.0'\n", "2:rich@13.7.0"},
	{"setup.py", "setup(install_requires=[\n'a1[x]==1.0', # 'no'\n\"b1\"], name='c1')\n", "2:a1@1.0 3:b1"},
	{"environment.yml", "dependencies:\n  - gdal\n  - pip:\n    - rich==13.7.0\n  - scipy\n", "4:rich@13.7.0"},
	{"run.py", "# /// script\n# dependencies = [\n#   'rich==13.7.0',\n# ]\n# ///\n", "3:rich@13.7.0"},
	{"uv.lock", "[[package]]\nname = \"mine\"\nversion = \"0.1\"\nsource = { editable = \".\" }\n[[package]]\nname = \"rich\"\nversion = \"13.7.0\"\nsource = { registry = \"https://pypi.org/simple\" }\n", "6:rich@13.7.0"},
	{"pip.conf", "[global]\nindex-url = https://a.example/s\n", "2:[https://a.example/s]"},
	{"package.json", "\n{\"dependencies\": {\n\"@a/b\": \"1.2.3\",\n\"c\": \"^1.0.0\", \"d\": \"file:..\",\n\"e\": \"o/r#main\"}}", "3:@a/b@1.2.3 4:c 5:e<git+https://github.com/o/r#main>"},
	{"package-lock.json", "{\"packages\": {\"\": {},\n\"node_modules/a/node_modules/@s/b\": {\"version\": \"1.0.0\", \"resolved\": \"https://r.example/@s/b/-/b-1.0.0.tgz\"}}}", "2:@s/b@1.0.0[https://r.example]"},
	{"yarn.lock", "# v1\n\"@s/b@^1\", \"@s/b@^1.1\":\n  version \"1.2.0\"\n\"c@npm:^2\":\n  version: 2.0.0\n", "2:@s/b@1.2.0 4:c@2.0.0"},
	{"pnpm-lock.yaml", "packages:\n  '@s/b@1.2.0':\n    engines: {}\n  c@2.0.0(d@1.0.0):\n", "2:@s/b@1.2.0 4:c@2.0.0"},
	{"main.ts", "import x from 'npm:@s/b@1.2.0/sub'\nconsole.log('npm:no')\n", "1:@s/b@1.2.0"},
	{"go.mod", "module m\nrequire (\n\texample.com/a v1.2.3\n)\n", "3:example.com/a@v1.2.3"},
	{"Cargo.toml", "[dependencies]\nserde = '1.0.1'\nrand = {version = '=0.8.5'}\n", "3:rand@0.8.5 2:serde"},
	{"Gemfile", "gem 'rake', '13.0.6'\ngem \"rack\", \"~> 3.0\"\n", "1:rake@13.0.6 2:rack"},
	{"a.sh", "sudo -H pip3 install -U -t lib 'a1>=2' \\\n  b1==1.0 > log && uv pip install c1 # d1\n", "1:a1 2:b1@1.0 2:c1"},
	{"a.sh", "npx -y a1@1.0.0 b1\nnpx -p c1 d1\nbunx e1\npnpm dlx f1 x\nnpx --no-install g1\nnpm run h1\n", "1:a1@1.0.0 2:c1 3:e1 4:f1"},
	{"a.sh", "uvx --from a1==1.0 b1\nuv run --with c1 d1.py\nuv tool run e1 x\npipx run f1\npython3 g1.py install h1\n", "1:a1@1.0 2:c1 3:e1 4:f1"},
	{"a.sh", "deno run -A npm:a1@1.0.0\ngo run example.com/b/cmd@v1.0.0 x\ngo run ./cmd\ncargo install c1 --version 1.0.0\ngem install d1 -v 2.0\n", "1:a1@1.0.0 2:example.com/b/cmd@v1.0.0 4:c1@1.0.0 5:d1@2.0"},
	{"a.sh", "npm config set registry https://r.example\npip install $NAME <name> .\necho pip install a1 today\n", "1:[https://r.example]"},
	{"a.ps1", "py -m pip install a1; npm.exe i -g b1\n", "1:a1 1:b1"},
	{"SKILL.md", "No pip install needed. Then pip install a1. Or npm install when asked.\n\nSave as `requirements.txt`:\n\n```\nb1==1.0\n```\n", "1:a1 6:b1@1.0"},
}

func TestFind(t *testing.T) {
	for _, c := range cases {
		for _, body := range []string{c.body, "\ufeff" + strings.ReplaceAll(c.body, "\n", "\r\n")} {
			if diff := cmp.Diff(c.want, describe(find(c.file, body))); diff != "" {
				t.Errorf("%s %q:\n%s", c.file, body, diff)
			}
		}
	}
}

func TestDeepManifestsDoNotOverflowTheStack(t *testing.T) {
	for file, opening := range map[string]string{"pyproject.toml": "a=", "package.json": `{"dependencies":`} {
		if found := find(file, opening+strings.Repeat("[", 2_000_000)); len(found) > 0 {
			t.Errorf("%s: got %s", file, describe(found))
		}
	}
}

func TestPaddedManifestIsUnread(t *testing.T) {
	text := &extract.Text{File: "Cargo.toml", Body: strings.Repeat("#=\n", maxTOMLKeys) + "[dependencies]\nserde = '1'"}
	contents := &extract.Contents{Texts: []*extract.Text{text}}
	if Find(contents, nil); len(contents.Unread) != 1 {
		t.Errorf("got %v", contents.Unread)
	}
}

func TestFindReadsCommandsThatCodeBuilds(t *testing.T) {
	text := &extract.Text{File: "a.py", Body: "install()"}
	spawn := &fact.Fact{Action: fact.Spawn, Object: "*", Args: []string{"-m", "pip", "install", "*", "a1==1.0"}, At: text.All()}
	if got := describe(Find(&extract.Contents{}, []*fact.Fact{spawn})); got != "1:a1@1.0" {
		t.Errorf("got %q", got)
	}
}

func TestImitates(t *testing.T) {
	for name, want := range map[string]string{
		"reqeusts": "requests", "requets": "requests", "nummpy": "numpy", "colourama": "colorama", "pythondateutil": "python-dateutil",
		"python3-dateutil": "python-dateutil", "cryptography-official": "cryptography", "pyyam1": "pyyaml",
		"Requests": "", "scikit_learn": "", "jinja3": "", "six2": "", "weekly-report": "",
	} {
		d := Dependency{Ecosystem: PyPI, Name: name}
		if got, _ := d.Imitates(); got != want {
			t.Errorf("%s imitates %q, want %q", name, got, want)
		}
	}
}

func TestEveryListedNameIsFound(t *testing.T) {
	for _, e := range Ecosystems {
		popular, established := e.names()
		for _, list := range []string{popular, established} {
			names := strings.Fields(list)
			if i := slices.IndexFunc(names, func(name string) bool { return !listed(list, name) || listed(list, name+"!") }); i >= 0 {
				t.Errorf("%s: the search goes wrong at %q", e, names[i])
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for i, c := range cases {
		f.Add(uint8(i), c.body)
	}
	f.Fuzz(func(t *testing.T, kind uint8, body string) {
		for _, d := range find(cases[int(kind)%len(cases)].file, body) {
			d.Imitates()
			if d.Label() == "" || d.At.Location().Line < 1 {
				t.Errorf("a dependency with no name or no place: %+v", d)
			}
		}
	})
}

func BenchmarkImitates(b *testing.B) {
	d := Dependency{Ecosystem: NPM, Name: "weekly-report"}
	for b.Loop() {
		d.Imitates()
	}
}
