package main

import (
	"strconv"

	"runparity/adapters/result"
)

// exitCode is an error that only sets the exit code: its command has said everything.
// Any other error is printed on one line and gives exitUnusable.
type exitCode int

const (
	exitFailed     exitCode = 1 // a run failed, parity is broken, or a flake was found
	exitUnusable   exitCode = 2 // a usage error, unreadable input, or nothing to compare
	exitUntrusted  exitCode = 3
	exitClosedPipe exitCode = 141 // as a shell reports SIGPIPE
)

func (c exitCode) Error() string { return "exit " + strconv.Itoa(int(c)) }

func exitForVerdict(verdict result.Verdict) error {
	switch verdict {
	case result.VerdictPassed:
		return nil
	case result.VerdictFailed:
		return exitFailed
	default:
		return exitUntrusted
	}
}

// exitForReport takes what a job returns.
func exitForReport(report *result.Report, err error) error {
	if err != nil {
		return err
	}
	return exitForVerdict(report.Verdict())
}
