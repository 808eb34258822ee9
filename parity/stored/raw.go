package stored

import (
	"fmt"
	"slices"
	"strconv"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/history"
)

// RawOptions choose among the captures of a run.
type RawOptions struct {
	Run     string
	Capture string  // a number or a name; empty for all
	Test    *string // only the captures that hold this test
	Side    bool    // the runner's native report, and not its console
}

// Captures is the chosen captures of a run.
type Captures struct {
	Run      int64        `json:"run"`
	Captures []rawCapture `json:"captures"`
	side     bool
}

type rawCapture struct {
	Number  int          `json:"number"`
	Name    string       `json:"name"`
	Command []string     `json:"command"`
	Attempt int          `json:"attempt,omitzero"`
	Exit    capture.Exit `json:"exit"`
	HasSide bool         `json:"hasSide"`
	process capture.Capture
}

// Raw gives show the captures, whose bytes can be read until it returns.
func Raw(session *harness.Session, options RawOptions, show func(*Captures) error) error {
	past, run, err := session.ReadRun(options.Run)
	if err != nil {
		return err
	}
	defer past.Close()
	recording, err := past.Recording(run)
	if err != nil {
		return err
	}
	raw := &Captures{Run: run.ID, side: options.Side}
	wanted := options.Capture
	for i, process := range recording.Captures {
		if wanted == "" || wanted == strconv.Itoa(i+1) || wanted == process.Name {
			raw.Captures = append(raw.Captures, rawCapture{
				i + 1, process.Name, process.Command, process.Attempt, process.Exit, process.Side != nil, process,
			})
		}
	}
	if len(raw.Captures) == 0 && wanted != "" {
		return fmt.Errorf("run %d has %s, and none is %q: -r json lists them",
			run.ID, terminal.Count(len(recording.Captures), "capture"), wanted)
	}
	if options.Test != nil {
		if err := raw.keepThoseOf(*options.Test, past); err != nil {
			return err
		}
	}
	if raw.side {
		raw.Captures = slices.DeleteFunc(raw.Captures, func(one rawCapture) bool { return !one.HasSide })
		if len(raw.Captures) == 0 {
			return fmt.Errorf("run %d has no native report there: leave out --side for the console", run.ID)
		}
	}
	return show(raw)
}

func (r *Captures) keepThoseOf(text string, past *history.History) error {
	name, err := past.FindTest(text)
	if err != nil {
		return err
	}
	var kept []rawCapture
	for _, one := range r.Captures {
		report, err := adapters.ReportOf(one.process, adapters.Reading{Runs: result.AllRuns, NoSpans: true})
		if err != nil {
			return err
		}
		if slices.ContainsFunc(report.Tests, func(test *result.Test) bool { return history.NameOf(test) == name }) {
			kept = append(kept, one)
		}
	}
	r.Captures = kept
	if len(kept) == 0 {
		return fmt.Errorf("no capture of run %d names the test %q: leave out --test to see them all", r.Run, name)
	}
	return nil
}

// Recording has the chosen bytes as its consoles.
func (r *Captures) Recording() *capture.Recording {
	var chosen capture.Recording
	for _, one := range r.Captures {
		if r.side {
			one.process.Console = one.process.Side
		}
		chosen.Captures = append(chosen.Captures, one.process)
	}
	return &chosen
}
