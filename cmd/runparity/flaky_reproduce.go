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
	wrapper := []string{ownName(), "run"}
	if trial.Cell.TTY == capture.PTY || finding.NeedsPipe {
		wrapper = append(wrapper, "--tty", string(trial.Cell.TTY))
	}
	if finding.Repeats > 1 {
		wrapper = append(wrapper, "--repeat", strconv.Itoa(finding.Repeats), "--until-failure")
	}
	if s.options.Timeout > 0 && (len(wrapper) > 2 || trial.Tests == nil || finding.Test.RawStatus() == result.Unfinished) {
		wrapper = append(wrapper, "--timeout", s.options.Timeout.String())
	}
	if trial.Tests == nil && trial.Cell.Mode == capture.Multi {
		// A process for each file or test is too much to spell out.
		wrapper = append(wrapper, "--mode", string(capture.Multi))
		for _, glob := range s.Globs {
			wrapper = append(wrapper, "--files", glob)
		}
		return s.TypedLine(here, s.readingAs(wrapper)), nil
	}
	if len(wrapper) == 2 && !hidesFailures {
		return s.CommandLine(ctx, s.optionsFor(trial), here, nil)
	}
	return s.CommandLine(ctx, s.optionsFor(trial), here, s.readingAs(wrapper))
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
