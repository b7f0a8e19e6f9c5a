package seccomp

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Call is a system call that waits for its answer.
type Call struct {
	// The fields up to Args are the kernel's struct seccomp_notif.
	id uint64
	// Thread is the caller, in the supervisor's numbering.
	Thread uint32
	_      uint32
	Number uint32
	_      uint32
	_      uint64
	Args   [6]uint64

	listener int
}

func ioctl[T any](fd int, request uintptr, argument *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(argument)))
		switch errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

// Serve hands over each call until no filtered process is left, or stop is readable.
func Serve(listener, stop int, handle func(*Call)) error {
	// The two sides take turns, so they are faster on one core.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	// Before Linux 6.11 a receive never returns once the processes are gone.
	waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(stop), Events: unix.POLLIN}}
	for {
		_, err := unix.Poll(waiting, -1)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil || waiting[1].Revents != 0 || waiting[0].Revents&unix.POLLHUP != 0:
			return err
		case waiting[0].Revents&unix.POLLIN == 0:
			continue // a signal interrupted the kernel's own check
		}
		call := &Call{listener: listener}
		if err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, call); err == nil {
			handle(call)
		} else if !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
}

// Int returns an argument that is a C int.
func (c *Call) Int(argument int) int { return int(int32(c.Args[argument])) }

// Waiting reports whether the caller is still there.
func (c *Call) Waiting() bool {
	return ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &c.id) == nil
}

type response struct {
	id    uint64
	_     int64 // the result, always 0
	errno int32
	flags uint32
}

// An answer fails only if the caller has been killed.
func (c *Call) send(r response) { _ = ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &r) }

// Return ends the call with 0, or with an error's number.
func (c *Call) Return(err error) {
	errno, ok := errors.AsType[unix.Errno](err)
	if err != nil && !ok {
		errno = unix.EIO
	}
	c.send(response{id: c.id, errno: -int32(errno)})
}

// Continue lets the kernel make the call. It reads the caller's memory again,
// so this must never be what enforces a decision about a pointer's target.
func (c *Call) Continue() {
	c.send(response{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// ReturnFile ends the call with a descriptor, and closes this process's copy.
func (c *Call) ReturnFile(fd int, closeOnExec bool) {
	defer unix.Close(fd)
	add := struct {
		id                               uint64
		flags, source, target, fileFlags uint32
	}{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd)}
	if closeOnExec {
		add.fileFlags = unix.O_CLOEXEC
	}
	// If a signal interrupted this, the kernel would count the call as answered,
	// and it would return 0 as if that were the new descriptor.
	defer BlockSignals()()
	if err := ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &add); err != nil {
		c.Return(err)
	}
}

// BlockSignals keeps the goroutine on its thread, and signals from that thread,
// until the result is called.
func BlockSignals() (restore func()) {
	runtime.LockOSThread()
	all, before := unix.Sigset_t{}, unix.Sigset_t{}
	all.Val[0] = ^all.Val[0]
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &all, &before) // fails only for bad arguments
	return func() {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
		runtime.UnlockOSThread()
	}
}

func (c *Call) transfer(move func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(len(data))
	n, err := move(int(c.Thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	if err == nil && n < len(data) {
		return unix.EFAULT
	}
	return err
}

// Read copies from the caller's memory.
func (c *Call) Read(address uint64, data []byte) error {
	return c.transfer(unix.ProcessVMReadv, address, data)
}

// Write copies to the caller's memory.
func (c *Call) Write(address uint64, data []byte) error {
	if !c.Waiting() {
		return unix.ESRCH // its number may be another's by now
	}
	return c.transfer(unix.ProcessVMWritev, address, data)
}

// Path copies a C string of at most PATH_MAX bytes.
func (c *Call) Path(address uint64) (string, error) {
	var text []byte
	var piece [256]byte
	for page := uint64(os.Getpagesize()); len(text) < unix.PathMax; {
		// The string may end just before a page that is not mapped.
		part := piece[:min(uint64(len(piece)), page-address%page)]
		if err := c.Read(address, part); err != nil {
			return "", err
		}
		before, _, ended := bytes.Cut(part, []byte{0})
		if text = append(text, before...); ended {
			return string(text), nil
		}
		address += uint64(len(part))
	}
	return "", unix.ENAMETOOLONG
}
