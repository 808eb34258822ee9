package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"runparity/history"
)

// TestMain puts the test binary on PATH as runparity, so that tests start the real program.
func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){"runparity": main})
}

// isolated drops the caller's settings for the tests, but not for the program that they start.
type isolated struct{ *testing.M }

func (m isolated) Run() int {
	os.Unsetenv("RUNPARITY_DB")
	os.Unsetenv("FORCE_COLOR")
	// Tests make several nights within one pipeline of ours.
	for _, name := range history.PipelineVariables {
		os.Unsetenv(name)
	}
	return m.M.Run()
}

// invocation is a finished call of runparity.
type invocation struct {
	t              *testing.T
	stdout, stderr string
	code           int
}

func program(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("runparity", args...)
	cmd.Dir = dir
	return cmd
}

func invoke(t *testing.T, dir string, args ...string) invocation {
	t.Helper()
	return finish(t, program(dir, args...))
}

func finish(t *testing.T, cmd *exec.Cmd) invocation {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return invocation{t, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (i invocation) exits(want int) invocation {
	i.t.Helper()
	if i.code != want {
		i.t.Fatalf("exit %d, want %d\nstdout:\n%s\nstderr:\n%s", i.code, want, i.stdout, i.stderr)
	}
	return i
}

// prints checks stdout.
func (i invocation) prints(parts ...string) invocation {
	i.t.Helper()
	mustContain(i.t, "stdout", i.stdout, parts)
	return i
}

// says checks stderr.
func (i invocation) says(parts ...string) invocation {
	i.t.Helper()
	mustContain(i.t, "stderr", i.stderr, parts)
	return i
}

func mustContain(t *testing.T, what, text string, parts []string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// printed decodes the JSON on stdout.
func printed[T any](i invocation) T {
	i.t.Helper()
	var value T
	if err := json.Unmarshal([]byte(i.stdout), &value); err != nil {
		i.t.Fatalf("stdout is not the expected JSON: %v\n%s\nstderr:\n%s", err, i.stdout, i.stderr)
	}
	return value
}
