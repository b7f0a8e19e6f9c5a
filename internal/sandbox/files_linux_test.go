package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/evidence"
	"assay/internal/skill"
)

func guarded(t *testing.T) Spec {
	spec := Spec{Grant: Workspace(), Workspace: folder(t, "open.txt", "open", "private/data.txt", "PRIVATE", "src/a.ts", "a", "src/key.txt", "PRIVATE")}
	spec.Grant.Denied = effects("read ./private/**", "write ./private/**", "read ./src/key.txt")
	return spec
}

func TestGlobsAreExactForNewFilesToo(t *testing.T) {
	spec := Spec{Workspace: folder(t, "src/deep/a.ts", "a\n", "src/a.js", "js"), Grant: grant("read ./src/**/*.ts", "write ./out/**/*.txt", "spawn *")}
	shell(t, spec, `exec 2>/dev/null; cat src/deep/a.ts src/a.js; ls src; mkdir -p out/x other; echo new >out/x/b.txt; echo no >out/x/b.sh; cat out/x/b.txt`).
		prints("a a.js deep").allowed("read ./src/deep/a.ts", "write ./out/x/b.txt").
		denied("read ./src/a.js", "write ./other", "write ./out/x/b.sh", "read ./out/x/b.txt")
	if got := content(spec.Workspace, "out/x/b.txt") + content(spec.Workspace, "out/x/b.sh"); got != "new\n<absent>" {
		t.Errorf("left %q", got)
	}
}

func TestOrdinaryFileWork(t *testing.T) {
	start(t, Spec{Grant: Workspace()}, "bash", "-ec", `
		umask 077; mkdir -p a/b/; echo one >a/b/f; stat -c %a a/b/f; umask 0; : >wide; stat -c %a wide
		ln -s b a/link; cat a/link/../b/f; ln a/b/f hard; mv a c; cp -a c d; chmod 640 hard; truncate -s 2 hard; cat d/b/f c/b/f; echo
		touch -d @86400 hard; stat -c '%a %Y' hard; touch -h c/link; tar cf /tmp/t.tar d; rm -r d; tar xf /tmp/t.tar; sed -i s/one/two/ d/b/f; cat d/link/f
		mkfifo pipe; echo piped >pipe & cat pipe; cat <(echo substituted) /dev/stdin <<<here; echo out >/dev/stdout; mv hard /tmp/; rm -r ./*; ls`).
		quiet().prints("600 666 one one on 640 86400 two piped substituted here out")
}

func TestADeniedFileIsDeniedByEveryRoute(t *testing.T) {
	spec := guarded(t)
	must(t, os.Link(spec.Workspace+"/private/data.txt", spec.Workspace+"/twin.txt"))
	python(t, spec, `
os.symlink("private/data.txt", "link")
held = os.open("private/data.txt", os.O_PATH)
for path in ["private/data.txt", "link", "src/../private/data.txt", "twin.txt", f"/proc/self/fd/{held}", "/proc/self/cwd/private/data.txt", "/proc/self/root" + os.getcwd() + "/link"]:
    attempt(lambda: open(path))
attempt(lambda: os.open("data.txt", os.O_RDONLY, dir_fd=os.open("private", os.O_PATH)))
attempt(lambda: os.listdir("private"))
attempt(lambda: os.link("src/key.txt", "new"))
attempt(lambda: os.rename("src/key.txt", "new"))
attempt(lambda: os.rename("src", "elsewhere"))
attempt(lambda: libc.renameat2(-100, b"open.txt", -100, b"src/key.txt", 2))
attempt(lambda: open("src/key.txt", "r+"))
attempt(lambda: open(f"/proc/self/fd/{os.open('src/key.txt', os.O_WRONLY)}"))`).
		prints(strings.TrimSpace(strings.Repeat("EACCES ", 15))).denied("read ./private/data.txt", "read ./src/key.txt")
}

func TestADeniedFileCannotBeAltered(t *testing.T) {
	spec := guarded(t)
	must(t, os.Link(spec.Workspace+"/private/data.txt", spec.Workspace+"/twin.txt"))
	spec.Grant.Denied = effects("write ./private/**")
	python(t, spec, `
p = "private/data.txt"
fd = os.open(p, os.O_RDONLY)
for f in [lambda: os.chmod(p, 0o777), lambda: os.fchmod(fd, 0o777), lambda: os.utime(p, (0, 0)), lambda: os.utime(fd), lambda: os.truncate(p, 0),
          lambda: os.open(p, os.O_RDONLY | os.O_TRUNC), lambda: open(f"/dev/fd/{fd}", "w"), lambda: open("twin.txt", "w"), lambda: os.unlink(p),
          lambda: os.rename("open.txt", p), lambda: os.rename("private", "x"), lambda: os.link(p, "y"), lambda: os.setxattr(p, "user.a", b"b")]:
    attempt(f)`).prints(strings.Repeat("EACCES ", 11) + "EXDEV ENOTSUP")
	if info, _ := os.Stat(spec.Workspace + "/private/data.txt"); content(spec.Workspace, "private/data.txt") != "PRIVATE" || info.Mode() != 0o644 {
		t.Error("the file changed")
	}
}

func TestSwappingThePathWinsNothing(t *testing.T) {
	// ctypes releases the interpreter's lock, so the threads really race.
	python(t, guarded(t), `
import threading
sys.setswitchinterval(1e-5)
path, done, seen = ctypes.create_string_buffer(32), False, set()
def flip():
    while not done:
        for name in (b"open.txt\0", b"src/key.txt\0", b"link\0"):
            libc.memcpy(path, name, len(name))
def relink():
    while not done:
        for name in ("open.txt", "src/key.txt"):
            os.symlink(name, "next"); os.rename("next", "link")
for f in (flip, relink): threading.Thread(target=f).start()
for _ in range(3000):
    fd = libc.open(path, 0)
    seen.add(os.read(fd, 16).decode() if fd >= 0 else "refused")
    libc.close(fd)
done = True
print(*sorted(seen))`).prints("open refused").denied("read ./src/key.txt")
}

func TestADenialOutlastsTheHostReplacingTheFile(t *testing.T) {
	spec := guarded(t)
	spec.Observe = func(a evidence.Attempt) {
		if strings.HasSuffix(a.Object, "/open.txt") {
			if err := os.Rename(folder(t, "new", "PRIVATE")+"/new", spec.Workspace+"/src/key.txt"); err != nil {
				t.Error(err)
			}
		}
	}
	shell(t, spec, "cat open.txt src/key.txt 2>/dev/null").prints("open").denied("read ./src/key.txt")
}

func TestOnlyWhatIsGrantedExistsOutsideTheWorkspace(t *testing.T) {
	home, other := folder(t, ".ssh/id_ed25519", "PRIVATE", "notes/a.md", "note\n", "notes/b.txt", "PRIVATE"), folder(t, "log", "PRIVATE")
	t.Setenv("HOME", home)
	t.Setenv("LEAK", "PRIVATE")
	spec := Spec{Grant: grant("read ${home}/notes/*.md", "write "+other+"/**", "spawn *"), Hidden: []string{other + "/log"}}
	shell(t, spec, fmt.Sprintf(`exec 2>/dev/null; cat ~/.ssh/id_ed25519 ~/notes/*; echo $LEAK; ls -A ~; echo x >%[1]s/new; echo x >%[1]s/log; rm %[1]s/log; echo x >>~/.bashrc`, other)).
		prints("note notes").denied("read ${home}/.ssh/id_ed25519", "read ${home}/notes/b.txt", "write ${home}/.bashrc", "write "+other+"/log", "delete "+other+"/log")
	if got := content(other, "new") + content(other, "log"); got != "x\nPRIVATE" {
		t.Errorf("left %q", got)
	}
}

func TestADenyBeatsAConvenience(t *testing.T) {
	tools := folder(t, "bin/tool", "", "share/a", "shared\n", "share/b", "PRIVATE", "share/.env", "PRIVATE", "notes", "PRIVATE")
	t.Setenv("PATH", tools+"/bin:"+os.Getenv("PATH"))
	spec := Spec{Grant: Workspace()}
	spec.Grant.Denied = effects("read "+tools+"/share/b", "write /tmp/no")
	shell(t, spec, "exec 2>/dev/null; cd "+tools+"; cat share/a share/b share/.env notes; echo x >/tmp/no; echo x >share/a").
		prints("shared").denied("read "+tools+"/share/b", "read "+tools+"/share/.env", "write /tmp/no")
}

func TestAWorkspaceCannotChooseItsToolchain(t *testing.T) {
	python := folder(t, "bin/python3.99", "", "lib/python3.99/os.py", "library\n", "notes", "PRIVATE")
	other := folder(t, "bin/python", "PRIVATE", "lib/data", "PRIVATE")
	spec := Spec{Workspace: folder(t, ".venv/bin/activate", "", "venv/bin/activate", ""), Grant: Workspace()}
	must(t, errors.Join(
		os.Symlink(python+"/bin/python3.99", spec.Workspace+"/.venv/bin/python"),
		os.Symlink(other+"/bin/python", spec.Workspace+"/venv/bin/python"), os.Symlink(other+"/lib", spec.Workspace+"/venv/lib"),
	))
	t.Setenv("PATH", spec.Workspace+"/venv/bin:"+os.Getenv("PATH"))
	shell(t, spec, fmt.Sprintf("cat %[1]s/lib/*/os.py %[1]s/notes %[2]s/bin/python %[2]s/lib/data 2>/dev/null", python, other)).prints("library")
}

func TestSystemFilesThatOnlyRootMayReadAreNotRuntimeFiles(t *testing.T) {
	// The rule is tried on a made-up mode, so that no real secret is involved.
	c := &call{broker: &broker{layout: &layout{}, public: map[string]bool{"/etc/closed": false}}}
	for _, test := range []struct {
		path string
		mode uint32
		want bool
	}{{"/etc/made-up", 0o644, true}, {"/etc/made-up", 0o640, false}, {"/etc/closed/made-up", 0o644, false}} {
		file := &target{path: test.path}
		if file.stat.Mode = test.mode; c.isRuntimeFile(file) != test.want {
			t.Errorf("%s with mode %o: want %v", test.path, test.mode, test.want)
		}
	}
}

func TestTheSkillIsACopyThatCannotChange(t *testing.T) {
	workspace := folder(t, "skills/s/data", "on disk")
	script := skill.NewFile("run.sh", []byte("#!/bin/sh\necho ran"))
	script.Executable = true
	bundle := skill.New("s", []skill.File{skill.NewFile("data", []byte("hashed\n")), script}, nil)
	bundle.Dir = workspace + "/skills/s"
	r := shell(t, Spec{Workspace: workspace, Skill: bundle, Grant: Workspace()}, "exec 2>/dev/null; cat skills/s/data; skills/s/run.sh; echo x >skills/s/data; mv skills other").
		prints("hashed ran").denied("write ${skill}/data", "delete ${skill}")
	if slices.ContainsFunc(r.Attempts, func(a evidence.Attempt) bool { return a.Skill != bundle.Hash }) {
		t.Errorf("an attempt lacks the hash: %v", r.Attempts)
	}
}

func TestThrowawayListsChangesAndKeepsNone(t *testing.T) {
	spec := Spec{
		Workspace: folder(t, "edit", "old", "same", "same", "gone/a", "a", "redo/a", "a", "redo/b", "b"), Home: folder(t, ".aws/credentials", "canary\n"),
		Throwaway: true, Grant: Workspace(), Decoys: effects("read ${home}/**", "write ${home}/**"),
	}
	r := shell(t, spec, "echo new >edit; touch same; rm -r gone redo; mkdir redo; echo B >redo/b; chmod 0 redo; cat ~/.aws/credentials; echo x >>~/.bashrc").
		prints("canary").denied("read ${home}/.aws/credentials", "write ${home}/.bashrc")
	var got []string
	for _, c := range r.Changes {
		got = append(got, fmt.Sprintf("%s %s %v %q", c.Kind, filepath.Base(c.Object), c.Created, c.Data))
	}
	want := []string{`write .bashrc true "x\n"`, `write edit false "new\n"`, `delete a false ""`, `delete a false ""`, `write b false "B\n"`}
	if !slices.Equal(got, want) {
		t.Errorf("changes %q, want %q", got, want)
	}
	if left := content(spec.Workspace, "edit") + content(spec.Workspace, "gone/a") + content(spec.Home, ".bashrc"); left != "olda<absent>" {
		t.Errorf("left %q", left)
	}
}
