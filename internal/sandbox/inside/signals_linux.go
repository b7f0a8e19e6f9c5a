package inside

import (
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// Notify relays to c the signals that are passed on to the command, leaving
// alone those that the caller, such as nohup, has set to be ignored.
func Notify(c chan<- os.Signal) {
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(s) {
			signal.Notify(c, s)
		}
	}
}

// relay passes on the supervisor's signals, each once. The supervisor, this
// process and the command share a process group, so a signal that arrives here
// as well came from the terminal or went to the group, and the command has it.
type relay struct {
	direct  [32]atomic.Int32
	command int
	started chan struct{}
}

// groupDelay is how long to wait for this process's own copy of a signal.
const groupDelay = 100 * time.Millisecond

func watchSignals() *relay {
	r := &relay{started: make(chan struct{})}
	arrived := make(chan os.Signal, 16)
	Notify(arrived)
	go func() {
		for s := range arrived {
			select {
			case <-r.started:
				r.direct[s.(syscall.Signal)].Add(1)
			default: // too early for the command to have had it
			}
		}
	}()
	return r
}

func (r *relay) deliverTo(pid int) {
	r.command = pid
	close(r.started)
}

func (r *relay) forward(s syscall.Signal) {
	time.AfterFunc(groupDelay, func() {
		<-r.started
		if r.direct[s].Add(-1) < 0 {
			r.direct[s].Add(1)
			_ = syscall.Kill(r.command, s) // it may have ended
		}
	})
}

// signalSharedGroup is kill(0, s) without the group's members outside. Such a
// group has no number in this namespace.
func signalSharedGroup(s syscall.Signal) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if group, err := syscall.Getpgid(pid); pid > 1 && err == nil && group == 0 {
			_ = syscall.Kill(pid, s)
		}
	}
}
