//go:build unix

package proc

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"

	"runparity/adapters/sys/cleanup"

	"golang.org/x/sys/unix"
)

// running holds the leaders of the sessions that Ctrl-Z must stop: the terminal's own signal reaches only ours.
var running struct {
	sync.RWMutex // read-locked while a process starts, so that none slips past
	leaders      sync.Map
	listening    sync.Once
}

// startSession starts the leader of a session that, until release, is stopped, continued and killed with us.
func startSession(cmd *exec.Cmd) (release func(), err error) {
	running.listening.Do(func() {
		if !signal.Ignored(unix.SIGTSTP) {
			stops := make(chan os.Signal, 1)
			signal.Notify(stops, unix.SIGTSTP)
			go func() {
				for range stops {
					suspend()
				}
			}()
		}
	})
	running.RLock()
	defer running.RUnlock()
	forget, err := cleanup.Start(cmd)
	if err != nil {
		return nil, err
	}
	running.leaders.Store(cmd.Process.Pid, true)
	return func() {
		running.leaders.Delete(cmd.Process.Pid)
		forget()
	}, nil
}

// suspend sends SIGSTOP: the kernel drops SIGTSTP for a group with no parent in its session, and we have caught our own.
func suspend() {
	if lacksJobControl() {
		return
	}
	running.Lock()
	defer running.Unlock()
	signalAll := func(sent unix.Signal) {
		for leader := range running.leaders.Range {
			signalSession(leader.(int), sent)
		}
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	signalAll(unix.SIGSTOP)
	_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	// The first process of a container cannot stop itself.
	if os.Getpid() != 1 {
		<-continued
	}
	signalAll(unix.SIGCONT)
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
