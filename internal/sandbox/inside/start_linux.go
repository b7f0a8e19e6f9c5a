package inside

import (
	"os"
	"runtime/debug"
	"syscall"

	"golang.org/x/sys/unix"
)

// Launch is how to start a first process.
type Launch struct {
	Path      string
	Args, Env []string
	Sys       *syscall.SysProcAttr
	// Theirs becomes ControlFD, and Control is the supervisor's end of it.
	Theirs, Control *os.File
}

// NewLaunch prepares a first process in which this user appears as uid and gid.
func NewLaunch(uid, gid int, foreground bool) (*Launch, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	// Only this end is polled; the first process has a thread to spare.
	_ = unix.SetNonblock(ends[0], true)
	return &Launch{
		Path: "/proc/self/exe", Args: []string{Name}, Env: []string{"GOMAXPROCS=2"},
		Control: os.NewFile(uintptr(ends[0]), "control"), Theirs: os.NewFile(uintptr(ends[1]), "control"),
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getegid(), Size: 1}},
			AmbientCaps: []uintptr{
				unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_NET_BIND_SERVICE,
				unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
			},
			Setsid: !foreground, PidFD: new(int),
		},
	}, nil
}

// Early is a first process in the foreground, with this user's ids and this
// process's standard files, that waits for its plan.
type Early struct {
	*Launch
	Process *os.Process
}

var early chan *Early

// startEarly lets `assay run` start its two processes side by side. Otherwise
// the second would wait until every library of the first had been initialised.
func startEarly() {
	debug.SetGCPercent(400) // or a collection would start before the command has
	early = make(chan *Early, 1)
	go func() {
		defer close(early)
		// After a failure the usual way is tried, and explains it.
		l, err := NewLaunch(os.Geteuid(), os.Getegid(), true)
		if err != nil {
			return
		}
		defer l.Theirs.Close()
		files := []*os.File{os.Stdin, os.Stdout, os.Stderr, l.Theirs}
		if process, err := os.StartProcess(l.Path, l.Args, &os.ProcAttr{Env: l.Env, Files: files, Sys: l.Sys}); err == nil {
			early <- &Early{l, process}
		}
	}()
}

// TakeEarly returns the process that was started early, or nil. One that is
// never taken ends when this process does.
func TakeEarly() *Early {
	if early == nil {
		return nil
	}
	return <-early
}
