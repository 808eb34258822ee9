// Package reporters shows runs to people and programs.
package reporters

import (
	"fmt"
	"io"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/result"
)

// Setting is what a reporter may know of its surroundings.
type Setting struct {
	Stdout, Stderr io.Writer
	// Recording returns the run's raw captures. It is called no earlier than Finish.
	Recording func() *capture.Recording
}

// Open returns one reporter that serves every NAME[=FILE] of specs; with none, the default.
func Open(specs []string, setting Setting) (result.Reporter, error) {
	return placeholder{setting.Stdout, strings.Join(specs, "") == "json"}, nil
}

type placeholder struct {
	out  io.Writer
	json bool
}

func (placeholder) Event(result.Event) error { return nil }

func (p placeholder) Finish(report *result.Report) error {
	if p.json {
		return ctrf.Write(p.out, report)
	}
	_, err := fmt.Fprintln(p.out, report.Verdict(), report.Counts, report.Explain(), report.Errors)
	return err
}

// Names lists the reporters.
func Names() []string { return []string{"json"} }
