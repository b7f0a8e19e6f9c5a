package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"assay/internal/sandbox/inside"
)

// firstProcess is the supervisor's end of package inside.
type firstProcess struct {
	cmd     *exec.Cmd
	pidfd   int
	control net.Conn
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
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "control")
	defer theirs.Close()
	f := &firstProcess{reports: make(chan inside.Report, 4), sockets: make(chan int, 1)}
	if f.control, err = adopt(ends[0], net.FileConn); err != nil {
		return nil, err
	}
	uid, gid := innerIDs(spec)
	f.cmd = &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{inside.Name}, Env: []string{"GOMAXPROCS=2"},
		Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getegid(), Size: 1}},
			AmbientCaps: []uintptr{
				unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_NET_BIND_SERVICE,
				unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
			},
			Setsid: !spec.Foreground, PidFD: &f.pidfd,
		},
	}
	if err := f.feedStdin(); err != nil {
		return nil, errors.Join(err, f.control.Close())
	}
	if err := f.cmd.Start(); err != nil {
		return nil, errors.Join(err, f.control.Close())
	}
	go f.listen()
	return f, nil
}

// feedStdin copies input without making the run wait for a reader that never ends.
func (f *firstProcess) feedStdin() error {
	source := f.cmd.Stdin
	if _, isFile := source.(*os.File); isFile || source == nil {
		return nil
	}
	f.cmd.Stdin = nil
	pipe, err := f.cmd.StdinPipe()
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

// end kills the process, and with it the whole sandbox, and waits until all are gone.
func (f *firstProcess) end() {
	_ = f.cmd.Process.Kill() // it may have ended already
	_ = f.cmd.Wait()
}

func (f *firstProcess) close() {
	f.end()
	_ = f.control.Close()
	_ = unix.Close(f.pidfd)
}
