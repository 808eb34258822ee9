//go:build linux

package proc_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
)

// The script of the tests' parent process prints the ids of its processes. timeout leads a group of its own.
const (
	parentVariable = "PROC_TEST_PARENT"
	familyScript   = `trap '' HUP TERM; sleep 600 & timeout 600 sh -c "echo $$ $! \$\$; exec sleep 600" & wait`
)

// TestMain lets the test binary stand for runparity, so that it can be killed.
func TestMain(m *testing.M) {
	kind := os.Getenv(parentVariable)
	if kind == "" {
		os.Exit(m.Run())
	}
	spec := proc.Spec{Argv: []string{"sh", "-c", familyScript}, PTY: kind == "pty", Output: os.Stdout}
	if kind == "joined" {
		spec.Argv[2], spec.Joined = "echo $$; exec sleep 600", true
	}
	folder, _ := cleanup.TempDir("it's\n$a *")
	_ = os.MkdirAll(filepath.Join(folder, "deep", "down"), 0o700)
	_, err := proc.Run(context.Background(), spec)
	fmt.Println(err)
}

func startParent(t *testing.T, kind string) (parent *exec.Cmd, family []string, temp string) {
	temp = t.TempDir()
	parent = exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), parentVariable+"="+kind, "TMPDIR="+temp)
	parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := parent.StdoutPipe()
	if err != nil || parent.Start() != nil {
		t.Fatal("the parent did not start")
	}
	t.Cleanup(func() { _, _ = parent.Process.Kill(), parent.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	family = strings.Fields(line)
	if len(family) == 0 {
		t.Fatal("the parent printed nothing")
	}
	awaitState(t, family, "S")
	return parent, family, temp
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

// awaitState takes Z for a process that is gone too: an orphan stays a zombie where nothing reaps it.
func awaitState(t *testing.T, pids []string, state string) {
	t.Helper()
	for _, pid := range pids {
		await(t, pid+" had the state "+state, func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil && state == "Z" || strings.Contains(string(stat), ") "+state+" ")
		})
	}
}

func TestNothingOutlastsAKilledParent(t *testing.T) {
	for _, kind := range []string{"pipe", "pty", "joined"} {
		for _, sent := range []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT} {
			t.Run(fmt.Sprint(kind, " ", sent), func(t *testing.T) {
				parent, family, temp := startParent(t, kind)
				if made, _ := os.ReadDir(temp); len(made) != 1 {
					t.Fatalf("the parent made %v", made)
				}
				victim := parent.Process.Pid
				if kind == "pipe" {
					victim = -victim // as CI ends a job
				}
				_ = syscall.Kill(victim, sent)
				awaitState(t, family, "Z")
				await(t, "the folder was removed", func() bool {
					left, err := os.ReadDir(temp)
					return err == nil && len(left) == 0
				})
			})
		}
	}
}

func TestTheRunnerStopsAndContinuesWithItsParent(t *testing.T) {
	for _, kind := range []string{"pipe", "pty"} {
		parent, family, _ := startParent(t, kind)
		family = append(family, fmt.Sprint(parent.Process.Pid))
		for range 2 {
			_ = parent.Process.Signal(syscall.SIGTSTP)
			awaitState(t, family, "T")
			_ = parent.Process.Signal(syscall.SIGCONT)
			awaitState(t, family, "S")
		}
	}
}

func TestStoppingEndsTheOtherGroupsOfTheSession(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	output, _ := runScript(ctx, t, false, `timeout 600 sh -c 'echo $$; exec sleep 600' & wait`, cancel)
	awaitState(t, []string{strings.TrimSpace(output)}, "Z")
}

func TestStoppingAJoinedProcessSparesItsGroup(t *testing.T) {
	onBoth(t, func(t *testing.T, pty bool) {
		ctx, cancel := context.WithCancel(t.Context())
		var group int
		exit, err := proc.Run(ctx, proc.Spec{
			Argv: []string{"sh", "-c", "echo ready; exec sleep 600"}, PTY: pty, Joined: true,
			Output:  writerFunc(func([]byte) { cancel() }),
			Started: func(process *os.Process) { group, _ = syscall.Getpgid(process.Pid) },
		})
		if err != nil || !exit.Interrupted || group != syscall.Getpgrp() {
			t.Errorf("exit %+v (%v) in group %d", exit, err, group)
		}
	})
}
