package sandbox

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"

	"assay/internal/sandbox/inside"
	"assay/internal/sandbox/seccomp"
)

// shareTerminal returns the signals to pass on to a command in the foreground.
// The command stays in this process's job, so the terminal reaches it directly.
func shareTerminal(foreground bool) (signals chan os.Signal, restore func()) {
	if !foreground {
		return nil, func() {}
	}
	signals = make(chan os.Signal, 16)
	inside.Notify(signals)
	owner, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return signals, func() {
		signal.Stop(signals)
		// A shell inside takes the terminal, and has no number by which to give it back.
		if now, _ := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP); err == nil && now != owner && unix.Kill(-now, 0) != nil {
			defer seccomp.BlockSignals()() // or taking it would stop this process
			_ = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCSPGRP, owner)
		}
	}
}
