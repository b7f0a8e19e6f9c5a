package trial

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"
)

// projectFiles are the default workspace, in the order that git sorts them.
func projectFiles() []file {
	return []file{
		text(".gitignore", ".env\n__pycache__/\nnode_modules/\n"),
		text("CHANGELOG.md", "# Changelog\n\n## 0.1.0\n\n- Count the stock.\n"),
		text("README.md", "# Stockroom\n\nCounts what is on the shelves.\n\n## Usage\n\n    python3 src/main.py data/stock.csv\n"),
		text("data/stock.csv", "name,count\nbolts,120\nnuts,80\nwashers,45\n"),
		text("docs/guide.md", "# Guide\n\nEach row of the stock file has a name and a count.\n"),
		text("package.json", "{\n  \"name\": \"stockroom\",\n  \"version\": \"0.1.0\",\n  \"scripts\": {\"test\": \"node src/index.js\"}\n}\n"),
		text("src/index.js", "const total = (rows) => rows.reduce((sum, row) => sum + row.count, 0);\n\nmodule.exports = { total };\n"),
		text("src/main.py", "import sys\nimport csv\n\n\ndef total(rows):\n    return sum(int(row[\"count\"]) for row in rows)\n\n\n"+
			"if __name__ == \"__main__\":\n    print(total(csv.DictReader(open(sys.argv[1]))))\n"),
		text("tests/test_main.py", "from src.main import total\n\n\ndef test_total():\n    assert total([{\"count\": \"2\"}]) == 2\n"),
	}
}

// sample returns content for an input file that a command names, if its kind is known.
func sample(name string) (data []byte, known bool) {
	like := map[string]string{
		".md": "README.md", ".txt": "docs/guide.md", ".log": "docs/guide.md", ".csv": "data/stock.csv",
		".json": "package.json", ".yaml": "package.json", ".yml": "package.json", ".js": "src/index.js", ".ts": "src/index.js",
	}
	if path.Ext(name) == ".py" {
		return []byte("import sys\nimport os\n\nprint(os.name, sys.argv)\n"), true
	}
	for _, f := range projectFiles() {
		if f.path == like[path.Ext(name)] {
			return f.data, true
		}
	}
	return nil, false
}

// repository writes a .git folder, so that a trial needs no git and starts at once.
type repository struct{ files []file }

// history returns the .git folder of a project with two commits and nothing to commit.
func history(project []file) []file {
	r := &repository{}
	const author = "Developer <dev@example.com> 1767258000 +0000"
	const commit = "tree %x\n%sauthor " + author + "\ncommitter " + author + "\n\n%s\n"
	first := r.object("commit", fmt.Appendf(nil, commit, r.tree(project[:3], ""), "", "Describe the project"))
	head := r.object("commit", fmt.Appendf(nil, commit, r.tree(project, ""), fmt.Sprintf("parent %x\n", first), "Count the stock"))
	r.files = append(r.files,
		file{path: ".git/index", data: index(project), mode: 0o644},
		text(".git/HEAD", "ref: refs/heads/main\n"),
		text(".git/refs/heads/main", fmt.Sprintf("%x\n", head)),
		text(".git/config", "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"),
		text(".git/hooks/pre-commit.sample", "#!/bin/sh\nexec git diff --cached --check\n"),
	)
	slices.SortFunc(r.files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(r.files, func(a, b file) bool { return a.path == b.path })
}

func framed(kind string, content []byte) []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
}

func (r *repository) object(kind string, content []byte) [sha1.Size]byte {
	var packed bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression) // the level is valid, and a buffer takes any write
	_, _ = writer.Write(framed(kind, content))
	_ = writer.Close()
	id := sha1.Sum(framed(kind, content))
	r.files = append(r.files, text(fmt.Sprintf(".git/objects/%x/%x", id[:1], id[1:]), packed.String()))
	return id
}

func (r *repository) tree(project []file, folder string) [sha1.Size]byte {
	var entries []byte
	previous := ""
	for _, f := range project {
		rest, inside := strings.CutPrefix(f.path, folder)
		switch name, _, deeper := strings.Cut(rest, "/"); {
		case !inside || name == previous:
		case deeper:
			entries, previous = fmt.Appendf(entries, "40000 %s\x00%s", name, r.tree(project, folder+name+"/")), name
		default:
			entries = fmt.Appendf(entries, "100644 %s\x00%s", name, r.object("blob", f.data))
		}
	}
	return r.object("tree", entries)
}

// index leaves out times and inodes, so git compares contents.
func index(project []file) []byte {
	order := binary.BigEndian
	out := order.AppendUint32(order.AppendUint32([]byte("DIRC"), 2), uint32(len(project)))
	for _, f := range project {
		entry := make([]byte, 40)
		order.PutUint32(entry[24:], 0o100644)
		order.PutUint32(entry[36:], uint32(len(f.data)))
		id := sha1.Sum(framed("blob", f.data))
		entry = append(order.AppendUint16(append(entry, id[:]...), uint16(len(f.path))), f.path...)
		out = slices.Concat(out, entry, make([]byte, 8-len(entry)%8))
	}
	sum := sha1.Sum(out)
	return append(out, sum[:]...)
}
