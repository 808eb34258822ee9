//go:build unix

package proc

import (
	"os"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"

	"runparity/adapters/sys/cleanup"
)

// passOnCtrlZ has our sessions stopped and continued with us: the terminal's own signal reaches only ours.
var passOnCtrlZ = sync.OnceFunc(func() {
	if signal.Ignored(unix.SIGTSTP) {
		return
	}
	stops := make(chan os.Signal, 1)
	signal.Notify(stops, unix.SIGTSTP)
	go func() {
		for range stops {
			if !lacksJobControl() {
				cleanup.Sessions(suspend)
			}
		}
	}()
})

// suspend sends SIGSTOP: the kernel drops SIGTSTP for a group with no parent in its session, and we catch our own.
func suspend(leaders []int) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	for _, leader := range leaders {
		signalSession(leader, unix.SIGSTOP)
		defer signalSession(leader, unix.SIGCONT)
	}
	_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	// The first process of a container cannot stop itself.
	if os.Getpid() != 1 {
		<-continued
	}
}

// lacksJobControl is true on a terminal with no shell that could type fg, as under ssh -t. Ctrl-Z does nothing there.
func lacksJobControl() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	session, _ := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return session == group
}
