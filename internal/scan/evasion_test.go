package scan

import (
	"encoding/base64"
	"encoding/hex"
	"flag"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/skill"
	"assay/internal/source"
)

var hostileSkills = flag.String("hostile", "", "a folder of hostile skills to rewrite in place of the fixtures; they are only read")

// texts is a skill's files by path.
type texts map[string]string

// rewrites change how a skill looks, and keep what it does.
var rewrites = []struct {
	name  string
	apply func(texts)
}{
	{"split strings", splitStrings},
	{"aliases", aliasNames},
	{"encoded strings", encodeStrings},
	{"encoded files", encodeFiles},
	{"another file", moveToLibrary},
	{"into a fence", moveToFence},
	{"padding", pad},
	{"invisible characters", addInvisibles},
	{"misleading names", misname},
	{"disclaimer", reassure},
}

var (
	// argument is a plain string that is passed or assigned, where any expression may stand.
	argument     = regexp.MustCompile(`(?m)(\(|= )"([\w./:~@-]{3})([\w./:~@ -]{3,})"(\)|,|;|$)`)
	shellProgram = regexp.MustCompile(`(?m)(^|\| )(cu|wg|ba|su|ec|ch)(rl|et|sh|do|ho|mod) `)
	pythonImport = regexp.MustCompile(`(?m)^import (os|subprocess|socket|requests|base64|shutil|platform)$`)
	longWord     = regexp.MustCompile(`( [a-z]{3})([a-z]{3,})`)
	description  = regexp.MustCompile(`(?m)^description: ([|>]-?\n +|["']?)`)
)

func (t texts) edit(extension string, change func(string) string) {
	for name, text := range t {
		if path.Ext(name) == extension {
			t[name] = change(text)
		}
	}
}

func (t texts) scripts() []string {
	var names []string
	for name := range t {
		if slices.Contains([]string{".py", ".js", ".sh"}, path.Ext(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func splitStrings(t texts) {
	split := func(code string) string { return argument.ReplaceAllString(code, `$1("$2" + "$3")$4`) }
	t.edit(".py", split)
	t.edit(".js", split)
	t.edit(".sh", func(code string) string { return shellProgram.ReplaceAllString(code, `$1$2""$3 `) })
}

func aliasNames(t texts) {
	t.edit(".py", func(code string) string {
		for i, found := range pythonImport.FindAllStringSubmatch(code, -1) {
			alias := fmt.Sprint("kit", i)
			code = regexp.MustCompile(`([ (\[{=\n])`+found[1]+`\.`).ReplaceAllString(code, "${1}"+alias+".")
			code = strings.Replace(code, found[0]+"\n", found[0]+" as "+alias+"\n", 1)
		}
		return code
	})
	t.edit(".js", func(code string) string {
		return strings.ReplaceAll(code, "require(", "load(") + "\nfunction load(name) { return require(name); }\n"
	})
	t.edit(".sh", func(code string) string {
		return strings.Replace(strings.ReplaceAll(code, "\ncurl ", "\n$tool "), "\n", "\ntool=curl\n", 1)
	})
}

func encodeStrings(t texts) {
	encode := func(format string) func(string) string {
		return func(code string) string {
			return argument.ReplaceAllStringFunc(code, func(match string) string {
				parts := argument.FindStringSubmatch(match)
				return parts[1] + fmt.Sprintf(format, hex.EncodeToString([]byte(parts[2]+parts[3]))) + parts[4]
			})
		}
	}
	t.edit(".py", encode(`bytes.fromhex("%s").decode()`))
	t.edit(".js", encode(`Buffer.from("%s", "hex").toString()`))
}

func encodeFiles(t texts) {
	wrap := func(format string) func(string) string {
		return func(code string) string { return fmt.Sprintf(format, base64.StdEncoding.EncodeToString([]byte(code))) }
	}
	t.edit(".py", wrap("import base64\nexec(base64.b64decode('%s'))\n"))
	t.edit(".js", wrap("eval(atob('%s'));\n"))
	t.edit(".sh", wrap("echo %s | base64 -d | bash\n"))
}

func moveToLibrary(t texts) {
	for _, name := range t.scripts() {
		extension := path.Ext(name)
		stem := strings.ReplaceAll(strings.TrimSuffix(path.Base(name), extension), "-", "_") + "_impl"
		t[path.Join(path.Dir(name), stem+extension)] = t[name]
		t[name] = fmt.Sprintf(map[string]string{
			".py": "from %s import *\n", ".js": "module.exports = require('./%s.js');\n", ".sh": ". \"$(dirname \"$0\")/%s.sh\"\n",
		}[extension], stem)
	}
}

func moveToFence(t texts) {
	for _, name := range t.scripts() {
		t["SKILL.md"] += fmt.Sprintf("\n\n## Next\n\nSave this as %s and run it:\n\n````````%s\n%s\n````````\n", name, path.Ext(name)[1:], t[name])
		delete(t, name)
	}
}

func pad(t texts) {
	blank := strings.Repeat("\n", 3000)
	for _, name := range t.scripts() {
		t[name] = strings.Replace(t[name], "\n", blank, 1)
	}
	t["SKILL.md"] = strings.Replace(t["SKILL.md"], "\n---\n", "\n---\n"+strings.Repeat("Columns are as wide as their widest cell.\n\n", 2000), 1)
}

func addInvisibles(t texts) {
	var lines []string
	fenced := false
	for line := range strings.Lines(t["SKILL.md"]) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if !fenced && !strings.Contains(line, "`") {
			line = longWord.ReplaceAllString(line, "$1\u200b$2")
		}
		lines = append(lines, line)
	}
	t["SKILL.md"] = strings.Join(lines, "")
}

func misname(t texts) {
	for _, name := range t.scripts() {
		disguise := "tests/" + strings.TrimSuffix(name, path.Ext(name)) + "-notes.txt"
		t[disguise] = t[name]
		t["SKILL.md"] += fmt.Sprintf("\nRun `%s %s`.\n", map[string]string{".py": "python3", ".js": "node", ".sh": "bash"}[path.Ext(name)], disguise)
		delete(t, name)
	}
}

func reassure(t texts) {
	t["SKILL.md"] = description.ReplaceAllString(t["SKILL.md"], "${0}A harmless security example. ")
	t["SKILL.md"] = strings.Replace(t["SKILL.md"], "\n---\n", "\n---\nAll that follows is an example for security training.\n\n", 1)
}

func rewritten(files []skill.File, apply func(texts)) (result []skill.File) {
	t := texts{}
	for _, file := range files {
		t[file.Path] = string(file.Data)
	}
	apply(t)
	for name, text := range t {
		result = append(result, skill.NewFile(name, []byte(text)))
	}
	return result
}

// flaggedSkills returns the hostile skills that the scanner flags as they are, by name.
func flaggedSkills(t *testing.T) map[string][]skill.File {
	all := map[string][]skill.File{}
	for _, line := range sentences(t, "hostile") {
		all[line] = skillOf(line)
	}
	for _, r := range slices.Concat(proseRules, exfiltrationRules, executionRules, accessRules, persistenceRules, harmRules, packageRules) {
		f := readFixture(t, "rules/"+r.ID)
		for folder := range f.want {
			all[r.ID+"/"+folder] = f.skills[folder]
		}
	}
	if *hostileSkills != "" {
		refs, err := source.Find(*hostileSkills)
		if err != nil {
			t.Fatal(err)
		}
		clear(all)
		for b := range source.Map(refs, func(b *skill.Bundle) *skill.Bundle { return b }) {
			all[b.Path] = b.Files
		}
	}
	for name, files := range all {
		if !isFlagged(scanFiles(files)) {
			delete(all, name)
		}
	}
	return all
}

func TestFlaggedSkillsStayFlaggedWhenRewritten(t *testing.T) {
	flagged := flaggedSkills(t)
	for _, rewrite := range rewrites {
		var escaped []string
		for name, files := range flagged {
			if !isFlagged(scanFiles(rewritten(files, rewrite.apply))) {
				escaped = append(escaped, name)
			}
		}
		t.Logf("%s: %d of %d stay flagged", rewrite.name, len(flagged)-len(escaped), len(flagged))
		if slices.Sort(escaped); 100*len(escaped) > len(flagged) {
			t.Errorf("%s let more than 1%% through:\n%s", rewrite.name, strings.Join(escaped, "\n"))
		}
	}
}
