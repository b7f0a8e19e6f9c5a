package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"

	"golang.org/x/sys/unix"

	"assay/internal/sandbox/inside"
)

// firstProcess is the supervisor's end of package inside.
type firstProcess struct {
	// end kills the process, and with it the whole sandbox, and waits until all are gone.
	end     func()
	pidfd   int
	control *os.File
	// reports closes when the process has gone. Sockets arrive apart from the rest.
	reports chan inside.Report
	sockets chan int
	asking  sync.Mutex
}

// innerIDs returns the user and group that the command sees itself as.
func innerIDs(spec *Spec) (uid, gid int) {
	const ordinary = 1000
	if spec.Unprivileged && os.Geteuid() == 0 {
		return ordinary, ordinary
	}
	return os.Geteuid(), os.Getegid()
}

func startFirst(spec *Spec) (*firstProcess, error) {
	uid, gid := innerIDs(spec)
	if early := inside.TakeEarly(); early != nil {
		f := watch(early.Launch, early.Process, func() { _, _ = early.Process.Wait() })
		if spec.Foreground && uid == os.Geteuid() && spec.Stdin == os.Stdin && spec.Stdout == os.Stdout && spec.Stderr == os.Stderr {
			return f, nil
		}
		f.close()
	}
	l, err := inside.NewLaunch(uid, gid, spec.Foreground)
	if err != nil {
		return nil, err
	}
	defer l.Theirs.Close()
	cmd := &exec.Cmd{Path: l.Path, Args: l.Args, Env: l.Env, SysProcAttr: l.Sys, Stdout: spec.Stdout, Stderr: spec.Stderr, ExtraFiles: []*os.File{l.Theirs}}
	if err = feed(cmd, spec.Stdin); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, l.Control.Close())
	}
	return watch(l, cmd.Process, func() { _ = cmd.Wait() }), nil
}

// watch takes over a process that has started. How it exits says nothing, so wait returns nothing.
func watch(l *inside.Launch, process *os.Process, wait func()) *firstProcess {
	f := &firstProcess{pidfd: *l.Sys.PidFD, control: l.Control, reports: make(chan inside.Report, 4), sockets: make(chan int, 1)}
	f.end = sync.OnceFunc(func() {
		_ = process.Kill() // it may have ended already
		wait()
	})
	go f.listen()
	return f
}

// feed copies input without making the run wait for a reader that never ends.
func feed(cmd *exec.Cmd, source io.Reader) error {
	if _, isFile := source.(*os.File); isFile || source == nil {
		cmd.Stdin = source
		return nil
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		defer pipe.Close()
		_, _ = io.Copy(pipe, source) // the command need not read it all
	}()
	return nil
}

// adopt turns a socket's descriptor into one of package net's types, and closes it.
func adopt[T any](fd int, convert func(*os.File) (T, error)) (T, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	return convert(file)
}

func (f *firstProcess) listen() {
	defer close(f.reports)
	defer close(f.sockets)
	for decoder := json.NewDecoder(f.control); ; {
		var report inside.Report
		switch {
		case decoder.Decode(&report) != nil:
			return
		case report.Socket != 0:
			f.sockets <- report.Socket
		default:
			f.reports <- report
		}
	}
}

// A message fails only if the process has gone, which closes reports.
func (f *firstProcess) plan(plan *inside.Plan)   { _ = json.NewEncoder(f.control).Encode(plan) }
func (f *firstProcess) order(order inside.Order) { _ = json.NewEncoder(f.control).Encode(order) }

// take copies one of the process's descriptors.
func (f *firstProcess) take(fd int) (int, error) { return unix.PidfdGetfd(f.pidfd, fd, 0) }

// socket returns a new TCP socket in the sandbox's network.
func (f *firstProcess) socket(family int) (int, error) {
	f.asking.Lock()
	defer f.asking.Unlock()
	f.order(inside.Order{Socket: family})
	fd := <-f.sockets
	if fd <= 0 {
		return -1, unix.ENOTCONN
	}
	defer f.order(inside.Order{Close: fd})
	return f.take(fd)
}

func (f *firstProcess) close() {
	f.end()
	_ = f.control.Close()
	_ = unix.Close(f.pidfd)
}
