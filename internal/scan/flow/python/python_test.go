package python

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/scan/flow/ir"
)

func TestRecentSyntax(t *testing.T) {
	const source = `
type Pair[T] = tuple[T, T]
def first[T: int, *Ts](a: T, /, *rest: *Ts, key=lambda x=1: x) -> T: ...
with (open(a) as f, open(b) as g,): pass
match point:
    case (0, y) | [y, *_] if y > 1: pass
    case {"a": Point(x=1) as p, **rest}: pass
match = match.group(1)
try: pass
except* (A, B) as e: pass
print(f"{d["k"]!r:>{width}} {{ {x = } \N{DASH} {'''a'''}", t"{a}", rb'\'')
async def f(): return [x async for x in y if (z := await x)]
`
	var b ir.Builder
	if Parse(&b, source); b.Errors > 0 {
		t.Errorf("%d errors", b.Errors)
	}
}

func TestStandardLibrary(t *testing.T) {
	root, err := exec.Command("python3", "-c", "import os; print(os.path.dirname(os.__file__), end='')").Output()
	if err != nil {
		t.Skip("python3 is not installed")
	}
	var b ir.Builder
	files := 0
	err = filepath.WalkDir(string(root), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// These hold other people's code, and code that is wrong on purpose.
		if name := entry.Name(); name == "site-packages" || name == "data" || name == "tokenizedata" {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(path, ".py") || strings.HasPrefix(entry.Name(), "bad") {
			return nil
		}
		source, err := os.ReadFile(path)
		b.Reset()
		if Parse(&b, string(source)); b.Errors > 0 || b.Exceeded {
			t.Errorf("%s: %d errors", path, b.Errors)
		}
		files++
		return err
	})
	if t.Logf("%d files under %s", files, root); err != nil || files == 0 {
		t.Fatal(err)
	}
}
