package flaky

import (
	"context"
	"os"
	"slices"
	"strconv"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
)

// reproduce returns the runner's own command for a finding. Where that needs a
// terminal, a pipe or many tries, or exits 0 on a failure as tcltest does, it goes behind `runparity run`.
func (j *job) reproduce(ctx context.Context, finding *Finding) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	trial, mode := finding.Trial, finding.Trial.Cell.Mode()
	var flags []string
	if trial.Cell.TTY() == capture.PTY || finding.NeedsPipe {
		flags = append(flags, "--tty", string(trial.Cell.TTY()))
	}
	if finding.Repeats > 1 {
		flags = append(flags, "--repeat", strconv.Itoa(finding.Repeats), "--until-failure")
	}
	mayHang := trial.Tests == nil || finding.Test.RawStatus() == result.Unfinished
	if j.Timeout > 0 && (flags != nil || mayHang) {
		flags = append(flags, "--timeout", j.Timeout.String())
	}
	// A process for each file or test is too much to spell out, and a wrapper takes no flag for a mode.
	needsMode := mode == capture.Multi || mode == capture.Single && j.Suite.IsWrapper()
	if trial.Tests == nil && needsMode {
		flags = append(flags, "--mode", string(mode))
		for _, glob := range j.Suite.Globs {
			flags = append(flags, "--files", glob)
		}
		return j.Suite.TypedLine(here, j.runCommand(flags)), nil
	}
	var prefix []string
	if flags != nil || j.hidesFailures {
		prefix = j.runCommand(flags)
	}
	return j.Suite.CommandLine(ctx, j.optionsFor(trial), j.calls, here, prefix)
}

// runCommand is `runparity run` up to the runner's own command.
func (j *job) runCommand(flags []string) []string {
	if j.Suite.Format != "" {
		flags = append(flags, "--format", j.Suite.Format)
	}
	return slices.Concat([]string{harness.OwnName(), "run"}, flags, []string{"--"})
}
