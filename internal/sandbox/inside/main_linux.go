package inside

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name && os.Getpid() == 1 {
		supervise(os.NewFile(ControlFD, "control"))
		os.Exit(0)
	}
	if len(os.Args) > 2 && os.Args[1] == "run" {
		startEarly()
	}
}

func failed(step Step, err error) *Failure {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return &Failure{step, err.Error(), int(errno)}
}

func supervise(control *os.File) {
	orders, reports := json.NewDecoder(control), json.NewEncoder(control)
	// A report fails only when the supervisor is gone, which the next read notices.
	var reporting sync.Mutex
	report := func(r Report) {
		reporting.Lock()
		defer reporting.Unlock()
		_ = reports.Encode(r)
	}
	_ = os.WriteFile("/proc/self/comm", []byte(Name), 0) // only for looks
	signals := watchSignals()
	var plan Plan
	var handles Handles
	failure := prepare(&handles)
	if orders.Decode(&plan) != nil {
		return
	}
	if failure == nil {
		failure = buildTree(&plan, &handles)
	}
	if failure != nil {
		report(Report{Failure: failure})
		return
	}

	start := make(chan struct{})
	go func() {
		pid := <-launch(&plan, handles, start, report)
		if pid > 0 {
			signals.deliverTo(pid)
			reap(pid, report)
		}
		report(Report{Empty: true})
	}()
	for {
		var order Order
		switch {
		case orders.Decode(&order) != nil:
			return
		case order.Start:
			close(start)
		case order.Forward != 0:
			signals.forward(syscall.Signal(order.Forward))
		case order.Group != 0:
			signalSharedGroup(syscall.Signal(order.Group))
		case order.Socket != 0:
			fd, _ := unix.Socket(order.Socket, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
			report(Report{Socket: fd})
		case order.Close != 0:
			_ = unix.Close(order.Close)
		}
	}
}

// prepare does what needs no plan, while the supervisor makes one.
func prepare(handles *Handles) *Failure {
	// Whatever the supervisor inherited must not reach the command.
	err := errors.Join(
		unix.CloseRange(ControlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC),
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""),
	)
	if err != nil {
		return failed(StepPrivileges, err)
	}
	if failure := startTree(); failure != nil {
		return failure
	}
	return failed(StepNetwork, buildNetwork(handles))
}

// launch confines one thread and forks the command from it, which saves a
// second exec of this program. It yields the command's pid, or 0.
func launch(plan *Plan, handles Handles, start <-chan struct{}, report func(Report)) <-chan int {
	started := make(chan int, 1)
	go func() {
		defer close(started)
		runtime.LockOSThread() // never unlocked, so the confined thread ends with this goroutine
		if failure := confine(plan, &handles); failure != nil {
			report(Report{Failure: failure})
			return
		}
		report(Report{Ready: &handles})
		<-start
		// With the supervisor's copy the only one, its death fails every trapped call.
		_ = unix.Close(handles.Notifications)
		pid, err := syscall.ForkExec(plan.Program, texts(plan.Args), &syscall.ProcAttr{Dir: plan.Dir, Env: texts(plan.Env), Files: []uintptr{0, 1, 2}})
		if err != nil {
			errno, _ := errors.AsType[syscall.Errno](err)
			report(Report{NotStarted: int(max(errno, 1))})
			return
		}
		started <- pid
	}()
	return started
}

func texts(list [][]byte) []string {
	all := make([]string, len(list))
	for i, item := range list {
		all[i] = string(item)
	}
	return all
}

// reap returns when no process is left: every orphan becomes a child of this one.
func reap(command int, report func(Report)) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == command {
			report(Report{Ended: new(uint32(status))})
		}
	}
}
