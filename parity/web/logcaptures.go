package web

import (
	"cmp"
	"fmt"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

// storedLog is a run with all that its log is shown with.
type storedLog struct {
	*history.Run
	captures []capture.Capture
	report   *result.Report
	marks    logMarks
}

// logOf leaves the report to readMarks, which a request that only counts lines does not need.
func (r *request) logOf(parameter string) (*storedLog, error) {
	run, err := r.runOf(parameter)
	if err != nil {
		return nil, err
	}
	recording, err := r.past.Recording(run)
	if err != nil {
		return nil, err
	}
	return &storedLog{Run: run, captures: recording.Captures}, nil
}

func (r *request) readMarks(log *storedLog) (err error) {
	if log.report, err = r.past.Report(log.Run); err == nil {
		log.marks = marksOf(log.report)
	}
	return err
}

// captureName tells a capture, from 1, from the others of its run.
func (r *request) captureName(log *storedLog, number int) string {
	process := log.captures[number-1]
	name := fmt.Sprint("capture ", number)
	if process.Name != "" {
		name += ": " + r.session.Secrets.Mask(process.Name)
	}
	if process.Attempt > 0 {
		name += fmt.Sprintf(" (retry %d)", process.Attempt)
	}
	return name
}

func exitOf(exit capture.Exit) view.Phrase {
	switch {
	case exit.TimedOut:
		return view.Bad.Of("timed out")
	case exit.Interrupted:
		return view.Warn.Of("interrupted")
	case exit.Signal != "":
		return view.Bad.Of("ended by " + exit.Signal)
	case exit.Code == nil:
		return view.Faint.Of("exit unknown")
	default:
		return view.GoodIf(*exit.Code == 0).Of(fmt.Sprint("exit ", *exit.Code))
	}
}

// captureTable leads to each capture of a run that has several, and to its first failure.
func (r *request) captureTable(log *storedLog) view.Block {
	if len(log.captures) < 2 {
		return nil
	}
	counts, firsts := map[int]int{}, map[int]int32{}
	for _, place := range log.marks.troubles() {
		counts[int(place.Capture)]++
		firsts[int(place.Capture)] = cmp.Or(firsts[int(place.Capture)], place.First)
	}
	rows := make([]view.Line, len(log.captures))
	for at, process := range log.captures {
		number, failures := at+1, view.Phrase{}
		if counts[number] > 0 {
			first := lineAddress(log.ID, number, int(firsts[number]))
			failures = view.Link(terminal.Count(counts[number], "failure"), first)
		}
		name := view.Link(r.captureName(log, number), captureAddress(log.ID, number))
		rows[at] = view.Line{exitOf(process.Exit), name, failures}
	}
	table := view.Grid(rows, "Exit", "Capture", "In its log")
	table.Filtered, table.Names = true, 1
	return view.Blocks{view.Heading(terminal.Count(len(rows), "capture")), table}
}
