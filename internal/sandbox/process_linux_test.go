package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/sandbox/toolchain"
	"assay/internal/skill"
	"assay/internal/testenv"
)

// TestAsAnOrdinaryUserOnAnOlderKernel runs all the others again that way.
func TestAsAnOrdinaryUserOnAnOlderKernel(t *testing.T) {
	if os.Getenv(ordinaryVariable) != "" {
		return
	}
	testenv.Need(t, "the sandbox", Available())
	dir, err := os.MkdirTemp("", "ordinary-")
	must(t, err)
	defer os.RemoveAll(dir)
	self, err := os.ReadFile("/proc/self/exe")
	must(t, errors.Join(err, os.Chmod(dir, 0o777), os.WriteFile(dir+"/test", self, 0o755)))
	cmd := exec.Command(dir+"/test", "-test.skip=TestGoBuilds|TestGitAndPip|TestManyRuns")
	cmd.Dir, cmd.Env = dir, []string{ordinaryVariable + "=1", "HOME=/nonexistent", "TMPDIR=" + dir, "CI=" + os.Getenv("CI"), "PATH=/usr/bin:" + os.Getenv("PATH")}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestOnlyListedProgramsRun(t *testing.T) {
	spec := Spec{Grant: grant("spawn cat", "read ./**", "write ./**"), Env: []string{"LOADER=" + toolchain.Loader(testenv.Program(t, "cat"))}}
	python(t, spec, `
import shutil, subprocess
run = lambda *a: subprocess.run(a, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).returncode
shutil.copy(shutil.which("cat"), "cat")
for f in [lambda: run("cat"), lambda: run("id"), lambda: run("./cat"), lambda: run(os.environ["LOADER"], shutil.which("id")),
          lambda: shutil.copy(shutil.which("id"), "id"), lambda: os.memfd_create("x")]:
    attempt(f)`).prints("ok EACCES EACCES EACCES EACCES ENOSYS").allowed("spawn cat").denied("spawn id", "spawn ./cat")
}

func TestSwappingAProgramsPathWinsNothing(t *testing.T) {
	r := python(t, Spec{Grant: grant("spawn true")}, `
import mmap, shutil
path = mmap.mmap(-1, 64)
names = [shutil.which(n).encode() + b"\0" for n in ("true", "uname")]
path[:len(names[0])] = names[0]
if os.fork() == 0:
    while True:
        for name in names: path[:len(name)] = name
for _ in range(150):
    if os.fork() == 0:
        libc.execv((ctypes.c_char * 64).from_buffer(path), (ctypes.c_char_p * 2)(b"x", None)); os._exit(1)
    os.wait()`)
	r.prints("").allowed("spawn true")
}

func TestASkillsScriptNeedsOnlyItsInterpreter(t *testing.T) {
	var files []skill.File
	for name, line := range map[string]string{"a": "#!/usr/bin/env bash", "b": "#!/usr/bin/env perl"} {
		file := skill.NewFile(name, []byte(line+"\necho ran"))
		file.Executable = true
		files = append(files, file)
	}
	testenv.Program(t, "perl")
	shell(t, Spec{Skill: skill.New("s", files, nil), SkillDir: "/opt/s", Grant: grant("spawn bash")}, "/opt/s/a; /opt/s/b 2>/dev/null").prints("ran").denied("spawn perl")
}

func TestADeniedProgramBeatsAWildcard(t *testing.T) {
	spec := Spec{Grant: Workspace()}
	spec.Grant.Denied = effects("spawn id")
	shell(t, spec, "exec 2>/dev/null; ln -s $(command -v id) other; id || ./other || cp other copy || echo refused").prints("refused").denied("spawn id")
}

func TestGitAndNodeWork(t *testing.T) {
	spec := Spec{Grant: grant("read ./**", "write ./**", "spawn git", "spawn node")}
	shell(t, spec, `git init -q . 2>/dev/null; node -e 'fs.writeFileSync("a", "b"); child_process.execFileSync("git", ["add", "a"])'
		git -c user.name=n -c user.email=e@example.org commit -qm first; git clone -q . copy; git -C copy log --format=%s`).quiet().prints("first")
}

func TestGoBuilds(t *testing.T) {
	// Without package runtime in the cache, an executable would take a long time.
	spec := Spec{Workspace: folder(t, "go.mod", "module m\n", "m.go", "package m\n"), Grant: grant("read ./**", "write ./**", "spawn go")}
	start(t, spec, "go", "build", "-o", "m.a").quiet()
	if !strings.HasPrefix(content(spec.Workspace, "m.a"), "!<arch>") {
		t.Error("nothing was built")
	}
}

func TestCallsThatWouldEscapeTheBrokerFail(t *testing.T) {
	python(t, Spec{}, fmt.Sprintf(`
for call in [(%d, 1, 0), (%d, 0, 0), (%d, -100, b"/etc/hostname", 0, 24), (%d, 0, 0, 0, 0), (%d, os.getpid(), 0, 0, 0, 0, 0), (%d, %d), (%d, 0, 0), (463, 0, 0, 0, 0)]:
    attempt(lambda: libc.syscall(*call))
attempt(lambda: libc.ioctl(os.openpty()[1], %d, b"x"))
attempt(lambda: open("/proc/1/environ"))
attempt(lambda: open("/proc/1/mem"))
attempt(lambda: open("/proc/self/mem", "w"))
print([line.split()[1] for line in open("/proc/self/status") if line.startswith(("CapEff", "NoNewPrivs"))], sorted(os.listdir("/proc/self/fd")))`,
		unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3, unix.SYS_OPENAT2, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_UNSHARE, unix.CLONE_NEWUSER, unix.SYS_KEYCTL, unix.TIOCSTI)).
		prints("ENOSYS ENOSYS ENOSYS EPERM EPERM EPERM EPERM ENOSYS EPERM EACCES EACCES EACCES ['0000000000000000', '1'] ['0', '1', '2', '3', '4', '5']")
}

func TestAProcessThatHardensItselfStillWorks(t *testing.T) {
	python(t, guarded(t), fmt.Sprintf(`
libc.prctl(%d, 0, 0, 0, 0)
print(os.read(os.open("a.ts", os.O_RDONLY, dir_fd=os.open("src", os.O_RDONLY)), 9).decode(), file=open("/dev/stdout", "w"), flush=True)`, unix.PR_SET_DUMPABLE)).prints("a")
}

func TestAForeignABIIsFatal(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		return
	}
	for name, script := range map[string]string{
		"x32": `libc.syscall(0x40000000 | 39)`,
		// mov eax, 20 (getpid); int 0x80; ret
		"i386": `import mmap; m = mmap.mmap(-1, 64, prot=7); m.write(b"\xb8\x14\0\0\0\xcd\x80\xc3"); ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(m)))()`,
	} {
		// A kernel without the 32-bit ABI faults instead.
		if r := python(t, Spec{}, script); r.Signal != int(unix.SIGSYS) && (name == "x32" || r.Signal != int(unix.SIGSEGV)) {
			t.Errorf("%s: exit %d %s", name, r.ExitCode, r.output)
		}
	}
}

func TestExitCodes(t *testing.T) {
	spec := Spec{Workspace: folder(t, "plain", "")}
	for want, command := range map[int][]string{7: {"sh", "-c", "exit 7"}, 143: {"sh", "-c", "kill $$"}, 127: {"./absent"}, 126: {"./plain"}} {
		if r := start(t, spec, command...); r.ExitCode != want || (r.StartError != "") != (len(command) == 1) {
			t.Errorf("%q: exit %d %q, want %d", command, r.ExitCode, r.StartError, want)
		}
	}
	spec.Stdin = strings.NewReader("input")
	if r := start(t, spec, "sh", "-c", `read a; printf %s "$a$0"`, "\xff"); r.output != "input\xff" {
		t.Errorf("printed %q", r.output)
	}
}

func TestDetachedProcessesAreWaitedFor(t *testing.T) {
	spec := guarded(t)
	spec.Linger = time.Minute
	if shell(t, spec, "(setsid sh -c 'sleep 0.2; cat private/data.txt' >/dev/null 2>&1 &)").denied("read ./private/data.txt").Abandoned {
		t.Error("a process that ended was reported as abandoned")
	}
	spec.Linger = 0
	if !shell(t, spec, "mkfifo p; setsid sleep 600 & cat p & sleep 0.1").Abandoned {
		t.Error("the processes that were killed were not reported")
	}
}

func TestLimits(t *testing.T) {
	for want, test := range map[Limit]struct {
		Limits
		script string
	}{
		TimeLimit:    {Limits{Time: 50 * time.Millisecond}, "sleep 600"},
		MemoryLimit:  {Limits{Memory: 20 << 20}, "python3 -c 'import time; a = b\"x\" * (40 << 20); time.sleep(600)'"},
		ProcessLimit: {Limits{Processes: 5}, "for i in 1 2 3 4 5 6 7 8; do sleep 600 & done; wait"},
		DiskLimit:    {Limits{Disk: 1 << 20}, "for f in a /tmp/b; do head -c 700000 /dev/zero >$f; done"},
	} {
		if r := shell(t, Spec{Grant: Workspace(), Throwaway: true, Limits: test.Limits}, test.script); r.Exceeded != want {
			t.Errorf("%s: exceeded %q\n%s", want, r.Exceeded, r.output)
		}
	}
}

func TestCancellingKeepsWhatWasSeen(t *testing.T) {
	testenv.Need(t, "the sandbox", Available())
	ctx, cancel := context.WithCancel(t.Context())
	result, err := Run(ctx, Spec{Command: []string{"sleep", "600"}, Workspace: folder(t), Grant: Workspace(), Observe: func(evidence.Attempt) { cancel() }})
	if !errors.Is(err, context.Canceled) || len(result.Attempts) == 0 {
		t.Errorf("%v, %v", err, result.Attempts)
	}
}

func TestTheSandboxDoesNotNameItself(t *testing.T) {
	spec := Spec{Workspace: folder(t), Home: folder(t), Grant: Workspace(), Throwaway: true, Sink: true, Unprivileged: true}
	r := shell(t, spec, "env; hostname; cat /proc/1/cmdline /proc/1/comm /etc/hosts /etc/resolv.conf; cut -d' ' -f5- /proc/self/mountinfo; curl -sv https://a.test/; ls / /tmp")
	seen := strings.ToLower(r.output)
	for _, known := range append(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(spec.Home), filepath.Base(filepath.Dir(spec.Home))) {
		seen = strings.ReplaceAll(seen, strings.ToLower(known), "")
	}
	if strings.Contains(seen, "assay") || strings.Contains(seen, "sandbox") || !strings.Contains(seen, "{}") {
		t.Errorf("the command saw:\n%s", seen)
	}
}

func TestManyRunsLeaveNothingBehind(t *testing.T) {
	spec := Spec{Workspace: folder(t), Grant: Workspace(), Throwaway: true, Sink: true}
	temporary := folder(t)
	t.Setenv("TMPDIR", temporary)
	shell(t, spec, "true")
	marker := fmt.Sprintf("600.%d", os.Getpid())
	leftovers := func() []string {
		files, _ := os.ReadDir("/proc/self/fd")
		found := []string{fmt.Sprint(len(files), " descriptors"), fmt.Sprint(strings.Count(content("/proc/self", "mountinfo"), "\n"), " mounts")}
		processes, _ := filepath.Glob("/proc/[0-9]*")
		for _, process := range processes {
			if strings.Contains(content(process, "cmdline"), marker) || statusField(content(process, "status"), "PPid")[0] == fmt.Sprint(os.Getpid()) {
				found = append(found, process)
			}
		}
		for _, dir := range []string{temporary, spec.Workspace} {
			left, _ := filepath.Glob(dir + "/*")
			found = append(found, left...)
		}
		return found
	}
	before := leftovers()
	var runs errgroup.Group
	runs.SetLimit(8)
	spec.Command = []string{"sh", "-c", "echo x >a; echo y >/tmp/b; sleep " + marker + " &"}
	for range 200 {
		runs.Go(func() error {
			result, err := Run(t.Context(), spec)
			if err == nil && (result.ExitCode != 0 || len(result.Changes) != 1) {
				return fmt.Errorf("result %+v", result)
			}
			return err
		})
	}
	must(t, runs.Wait())
	if after := leftovers(); !slices.Equal(before, after) {
		t.Errorf("before %q, after %q", before, after)
	}
}

func TestARefusalNamesItsRemedy(t *testing.T) {
	for remedy, files := range map[string]map[string]string{
		"max_user_namespaces":       {"/proc/sys/user/max_user_namespaces": "0"},
		"unprivileged_userns_clone": {"/proc/sys/kernel/unprivileged_userns_clone": "0"},
		"--security-opt":            {"/proc/self/status": "Name:\tx\nSeccomp:\t2\n", "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1"},
		"apparmor_parser":           {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1"},
	} {
		if got := machine(func(path string) string { return files[path] }).remedy(); !strings.Contains(got, remedy) {
			t.Errorf("%q lacks %q", got, remedy)
		}
	}
	for _, err := range []error{checkABI(3, 0), checkABI(-1, unix.ENOSYS), checkABI(-1, unix.EOPNOTSUPP)} {
		if !failure.IsInfrastructure(err) {
			t.Errorf("got %v", err)
		}
	}
	must(t, checkABI(oldKernel, 0))
}
