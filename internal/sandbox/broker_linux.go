package sandbox

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"assay/internal/sandbox/inside"
	"assay/internal/sandbox/seccomp"
)

// broker makes the command's calls for it, one at a time, so nothing that the
// command does can come between a check and its use.
type broker struct {
	*layout
	spec     *Spec
	record   *recorder
	programs *programs
	network  *network
	first    *firstProcess
	handlers map[uint32]handler
	// root is the command's root, proc the host's /proc, and files this process's /proc/self/fd.
	root, proc, files int

	// public caches which of the system's folders every user may enter.
	public map[string]bool
	// hardLinks lists the names of each file that has several.
	hardLinks func() map[inode][]string
	// bound holds the paths of the sockets that the command made.
	bound map[string]bool
	// waiting counts the calls that wait for another process.
	waiting sync.WaitGroup
}

// call is one trapped system call.
type call struct {
	*broker
	*seccomp.Call
	who *actor
}

// errAnswered is returned by a handler that has seen to the answer itself.
var errAnswered = errors.New("answered")

func (b *broker) serve(listener, stop int) error {
	runtime.LockOSThread() // for good, since the thread gets a umask and capabilities of its own
	if err := errors.Join(unix.Unshare(unix.CLONE_FS), dropCapabilities()); err != nil {
		return err
	}
	unix.Umask(0)
	defer b.waiting.Wait()
	return seccomp.Serve(listener, stop, func(trapped *seccomp.Call) {
		c := &call{broker: b, Call: trapped}
		if err := b.handlers[c.Number](c); !errors.Is(err, errAnswered) {
			c.Return(err)
		}
	})
}

// dropCapabilities leaves root only its power over other users' files, which a grant still bounds.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Effective &= 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER
	sets[1].Effective = 0
	return unix.Capset(&header, &sets[0])
}

func (c *call) proceed() error {
	c.Continue()
	return errAnswered
}

func (c *call) actor() *actor {
	if c.who == nil {
		c.who = c.spec.actor(c.programName(), c.isAgent())
	}
	return c.who
}

func ownFD(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func readLink(dir int, path string) (string, error) {
	var target [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, path, target[:])
	return string(target[:max(n, 0)]), err
}

// procLink reads a link in the caller's folder of /proc.
func (c *call) procLink(name string) (string, error) {
	return readLink(c.proc, strconv.Itoa(int(c.Thread))+"/"+name)
}

// procFile returns a file in the caller's folder of /proc, or "" if the caller has gone.
func (c *call) procFile(name string) string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(int(c.Thread)) + "/" + name)
	return string(data)
}

// statusField returns the values of a line of /proc/PID/status. It is never empty.
func statusField(status, key string) []string {
	_, rest, _ := strings.Cut(status, "\n"+key+":")
	line, _, _ := strings.Cut(rest, "\n")
	if values := strings.Fields(line); len(values) > 0 {
		return values
	}
	return []string{""}
}

// process returns the caller's process, in the supervisor's numbering.
func (c *call) process() int {
	pid, _ := strconv.Atoi(statusField(c.procFile("status"), "Tgid")[0])
	return pid
}

// innerID returns the caller's NStgid or NSpid as the caller knows it.
func (c *call) innerID(key string) string {
	values := statusField(c.procFile("status"), key)
	return values[len(values)-1]
}

// masked applies the caller's umask. No file that outlives the run may be setuid.
func (c *call) masked(mode uint32) uint32 {
	umask, _ := strconv.ParseUint(statusField(c.procFile("status"), "Umask")[0], 8, 32)
	return mode &^ uint32(umask) &^ (unix.S_ISUID | unix.S_ISGID)
}

// borrow copies one of the caller's descriptors.
func (c *call) borrow(fd int) (int, error) {
	process, err := unix.PidfdOpen(int(c.Thread), 0)
	if err != nil { // not the main thread
		process, err = unix.PidfdOpen(c.process(), 0)
	}
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	if !c.Waiting() {
		return -1, unix.ESRCH
	}
	return unix.PidfdGetfd(process, fd, 0)
}

// killGroup keeps kill(0, signal) from the processes outside that share the terminal's job.
func (c *call) killGroup() error {
	if group, err := unix.Getpgid(int(c.Thread)); err == nil && group != unix.Getpgrp() {
		return c.proceed() // it cannot rejoin a group that has no number inside
	}
	signal := unix.Signal(c.Int(1))
	if signal == 0 {
		return nil
	}
	c.first.order(inside.Order{Group: int(signal)})
	if signal == unix.SIGTSTP || signal == unix.SIGSTOP {
		// An editor suspends itself this way, and the shell waits for this process to stop.
		c.Return(nil)
		_ = unix.Kill(os.Getpid(), unix.SIGTSTP)
		return errAnswered
	}
	return nil
}
