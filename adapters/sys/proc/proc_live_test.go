//go:build unix

package proc_test

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/sys/proc"
	"runparity/fixtures/live"
)

func onBoth(t *testing.T, test func(t *testing.T, pty bool)) {
	t.Parallel()
	for name, pty := range map[string]bool{"pipe": false, "pty": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, pty)
		})
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func runScript(ctx context.Context, t *testing.T, pty bool, script string, each func()) (string, capture.Exit) {
	t.Helper()
	var output bytes.Buffer
	exit, err := proc.Run(ctx,
		proc.Spec{Argv: []string{"sh", "-c", script}, PTY: pty, Output: writerFunc(func(data []byte) {
			output.Write(data)
			if each != nil {
				each()
			}
		})})
	if err != nil {
		t.Fatal(err)
	}
	return output.String(), exit
}

func TestThePTYIsARealTerminalOfAFixedSize(t *testing.T) {
	output, exit := runScript(t.Context(), t, true, `test -t 1 && test -t 2 && stty size </dev/tty; exit 7`, nil)
	if output != "40 120\r\n" || *exit.Code != 7 {
		t.Errorf("got %q, exit %d", output, *exit.Code)
	}
}

func TestReadingStdinDoesNotHang(t *testing.T) {
	onBoth(t, func(t *testing.T, pty bool) {
		if output, _ := runScript(t.Context(), t, pty, `cat; echo done`, nil); strings.TrimSpace(output) != "done" {
			t.Errorf("got %q", output)
		}
	})
}

func TestASlowReaderLosesNothingAtExit(t *testing.T) {
	onBoth(t, func(t *testing.T, pty bool) {
		output, _ := runScript(t.Context(), t, pty, `seq 2000`, func() { time.Sleep(proc.QuietGrace + 50*time.Millisecond) })
		if fields := strings.Fields(output); len(fields) != 2000 {
			t.Errorf("got %d lines", len(fields))
		}
	})
}

func TestADetachedChildCannotHoldTheRun(t *testing.T) {
	live.Slow(t)
	for _, child := range []string{"exec sleep 600", "while echo chatter; do sleep 0.05; done", "exec yes"} {
		t.Run(child, func(t *testing.T) {
			onBoth(t, func(t *testing.T, pty bool) {
				output, exit := runScript(t.Context(), t, pty, `trap '' HUP; (`+child+`) & echo "child $! started"`, nil)
				_, rest, found := strings.Cut(output, "child ")
				if !found || *exit.Code != 0 {
					t.Fatalf("exit %+v, and the last line was lost", exit)
				}
				pid, _ := strconv.Atoi(strings.Fields(rest)[0])
				_ = syscall.Kill(pid, syscall.SIGKILL)
			})
		})
	}
}

func TestStoppingEndsAGroupThatIgnoresSIGTERM(t *testing.T) {
	onBoth(t, func(t *testing.T, pty bool) {
		ctx, cancel := context.WithCancel(t.Context())
		output, exit := runScript(ctx, t, pty, `trap '' TERM HUP; sleep 600 & echo $!; wait`, cancel)
		if !exit.Interrupted || exit.Code != nil {
			t.Errorf("exit %+v", exit)
		}
		// A killed process takes a moment to die, and an orphan stays a zombie where nothing reaps it.
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			stat, err := os.ReadFile("/proc/" + strings.TrimSpace(output) + "/stat")
			if err != nil || strings.Contains(string(stat), ") Z ") {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("the child lives: %s", stat)
			}
		}
	})
}

func TestASignalIsNamed(t *testing.T) {
	if _, exit := runScript(t.Context(), t, false, `kill -9 $$`, nil); exit.Signal != "SIGKILL" || *exit.Code != 137 {
		t.Errorf("exit %+v", exit)
	}
}

func TestAPTYStaysUpForAProcessThatClosedIt(t *testing.T) {
	script := `echo early; exec >/dev/null 2>&1; sleep .2; echo late >/dev/tty`
	if output, exit := runScript(t.Context(), t, true, script, nil); output != "early\r\nlate\r\n" || !exit.Succeeded() {
		t.Errorf("got %q, exit %+v", output, exit)
	}
}

func TestARelayedPTYLeavesLineEndsAlone(t *testing.T) {
	var output bytes.Buffer
	spec := proc.Spec{Argv: []string{"sh", "-c", "test -t 1 && echo yes"}, PTY: true,
		Joined: true, Relayed: true, Output: &output}
	if _, err := proc.Run(t.Context(), spec); err != nil || output.String() != "yes\n" {
		t.Errorf("got %q (%v)", &output, err)
	}
}
