package main

import (
	"bufio"
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/sandbox"
	"assay/internal/testenv"
)

func TestRun(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if login := r.Header.Get("Authorization"); login == "Bearer made-up-value" {
			fmt.Fprintln(w, "accepted", login)
		}
	}))
	t.Cleanup(server.Close)
	address, authority := server.Listener.Addr().String(), t.TempDir()+"/ca.pem"
	runScripts(t, "run", testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "SERVER="+address, "SSL_CERT_FILE="+authority)
			return nil
		},
		Cmds: scriptCommands{"fill": func(ts *testscript.TestScript, _ bool, files []string) {
			ts.Check(os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644))
			for _, file := range files {
				ts.Check(os.WriteFile(ts.MkAbs(file), []byte(strings.ReplaceAll(ts.ReadFile(file), "SERVER", address)), 0o644))
			}
		}},
	})
}

func inProject(t *testing.T, command ...string) *exec.Cmd {
	testenv.Need(t, "the sandbox", sandbox.Available())
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "ASSAY_HOME="+t.TempDir(), "PS1=outer> ", "TERM=dumb")
	return cmd
}

// screen is the far side of a terminal.
type screen struct {
	*os.File
	t      *testing.T
	shell  *os.Process
	unread []byte
}

func (s *screen) types(keys, want string) {
	s.t.Helper()
	if _, err := s.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
	// The read below ends once the terminal's session has.
	defer time.AfterFunc(time.Minute, func() { _ = s.shell.Kill() }).Stop()
	for chunk := make([]byte, 4096); !bytes.Contains(s.unread, []byte(want)); {
		n, err := s.Read(chunk)
		if s.unread = append(s.unread, chunk[:n]...); err != nil {
			s.t.Fatalf("after %q, no %q in %q: %v", keys, want, s.unread, err)
		}
	}
	_, s.unread, _ = bytes.Cut(s.unread, []byte(want))
}

const interactive = `
import os, signal, sys
count = 0
awaited = {signal.SIGINT, signal.SIGWINCH, signal.SIGCONT}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("terminal", os.isatty(0), flush=True)
print("read", open("/dev/tty").readline(), flush=True)
while (got := signal.sigwait(awaited)) != signal.SIGCONT:
    count += got == signal.SIGINT
    print(got.name, os.get_terminal_size().columns, flush=True)
input("resumed")
print("interrupts", count)
sys.exit(9)
`

func TestRunInATerminal(t *testing.T) {
	testenv.Program(t, "python3")
	shell := inProject(t, testenv.Program(t, "bash"), "--norc", "--noediting")
	if err := os.WriteFile(shell.Dir+"/p.py", []byte(interactive), 0o644); err != nil {
		t.Fatal(err)
	}
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = terminal.Close(), shell.Wait() }()
	s := &screen{File: terminal, t: t, shell: shell.Process}
	s.types("assay run --workspace-only -- python3 p.py\n", "terminal True")
	s.types("typed\n", "read typed")
	s.types("\x03", "SIGINT")
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 30, Cols: 123}); err != nil {
		t.Fatal(err)
	}
	s.types("", "SIGWINCH 123")
	time.Sleep(300 * time.Millisecond) // long enough for a second copy of the interrupt
	s.types("\x1a", "Stopped")
	s.types("fg\n", "resumed")
	s.types("\n", "interrupts 1")
	s.types("echo code $?\n", "code 9")

	s.types("assay run --workspace-only -- sh -c 'echo $((1+1))nd; exec sleep 600'\n", "2nd")
	s.types("\x03", "outer> ")
	s.types("echo code $?\n", "code 130")

	// A shell inside has job control, and the terminal comes back afterwards.
	s.types("sh -c 'assay run --workspace-only -- bash --norc --noediting; read a; echo got $a'\n", "bash-")
	s.types("sh -c 'echo $((1+2))rd; exec sleep 600'\n", "3rd")
	s.types("\x03", "bash-")
	s.types("exit\n", "assay: ")
	s.types("back\n", "got back")
}

// startWaiting starts a script that prints a line when it is ready. Its output ends when no process is left.
func startWaiting(t *testing.T, script string) (*exec.Cmd, io.Reader) {
	cmd := inProject(t, "assay", "run", "-q", "--workspace-only", "--", "sh", "-c", script)
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	reader := bufio.NewReader(output)
	if _, err := reader.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return cmd, reader
}

func TestRunPassesSignalsOn(t *testing.T) {
	cmd, output := startWaiting(t, "trap 'echo cleaned up; exit 5' TERM; echo ready; sleep 600 & wait")
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	said, _ := io.ReadAll(output)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 5 || string(said) != "cleaned up\n" {
		t.Errorf("%v, %q", err, said)
	}
}

func TestRunDiesWithItsSupervisor(t *testing.T) {
	cmd, output := startWaiting(t, "setsid sh -c 'sleep 60; echo survived' & sleep 0.5; echo ready; wait")
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if said, _ := io.ReadAll(output); len(said) > 0 || cmd.Wait() == nil {
		t.Errorf("printed %q", said)
	}
}

func TestRunKeepsGroupSignalsInside(t *testing.T) {
	cmd := inProject(t, "sh", "-c", `assay run -q --workspace-only -- sh -c 'kill 0; sleep 60'; echo outside $?`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if said, err := cmd.CombinedOutput(); strings.TrimSpace(string(said)) != "outside 143" {
		t.Errorf("%v, %q", err, said)
	}
}
