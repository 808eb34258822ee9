package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/flaky"
)

// reproduce returns the runner's own command for a finding. Where that needs a
// terminal, a pipe or many tries, or exits 0 on a failure as tcltest does, it goes behind `runparity run`.
func (s *chosenSuite) reproduce(ctx context.Context, finding *flaky.Finding, hidesFailures bool) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	trial := finding.Trial
	prefix := []string{ownName(), "run"}
	if trial.Cell.TTY() == capture.PTY || finding.NeedsPipe {
		prefix = append(prefix, "--tty", string(trial.Cell.TTY()))
	}
	if finding.Repeats > 1 {
		prefix = append(prefix, "--repeat", strconv.Itoa(finding.Repeats), "--until-failure")
	}
	if s.options.Timeout > 0 && (len(prefix) > 2 || trial.Tests == nil || finding.Test.RawStatus() == result.Unfinished) {
		prefix = append(prefix, "--timeout", s.options.Timeout.String())
	}
	if mode := trial.Cell.Mode(); trial.Tests == nil && (mode == capture.Multi || mode == capture.Single && s.IsWrapper()) {
		// A process for each file or test is too much to spell out, and a wrapper takes no flag for a mode.
		prefix = append(prefix, "--mode", string(mode))
		for _, glob := range s.Globs {
			prefix = append(prefix, "--files", glob)
		}
		return s.TypedLine(here, s.readingAs(prefix)), nil
	}
	if len(prefix) == 2 && !hidesFailures {
		return s.CommandLine(ctx, s.optionsFor(trial), s.calls, here, nil)
	}
	return s.CommandLine(ctx, s.optionsFor(trial), s.calls, here, s.readingAs(prefix))
}

// readingAs ends the flags of a runparity command.
func (s *chosenSuite) readingAs(words []string) []string {
	if s.Format != "" {
		words = append(words, "--format", s.Format)
	}
	return append(words, "--")
}

// ownName is how the user can start runparity from any folder.
var ownName = sync.OnceValue(func() string {
	if _, err := exec.LookPath("runparity"); err == nil {
		return "runparity"
	}
	path, _ := filepath.Abs(os.Args[0])
	return path
})
