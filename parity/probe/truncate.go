package probe

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// evenCuts is how many places, evenly spread, a capture is cut at.
const evenCuts = 6

// truncate cuts the capture short, as a killed job does, which leaves no exit code either.
func (p Prober) truncate(ctx context.Context, original Original) (*Fault, error) {
	clean := original.Clean
	for _, end := range cuts(original) {
		left := original.Console[:end]
		output, err := p.replay(ctx, original.Name, left, capture.Exit{})
		if err != nil {
			return nil, err
		}
		onlyChatterCut := clean.Verdict() == result.VerdictPassed && output.Report.Counts == clean.Report.Counts
		if output.Verdict() != result.VerdictPassed || onlyChatterCut || isCompleteRun(original, end) {
			continue
		}
		fault := &Fault{
			Perturbation: Truncate, Kind: "stays green", Gravity: testsLost, Text: "a run that is cut short is green",
			Altered: left, Example: fmt.Sprintf("cut after line %d: %s", bytes.Count(left, []byte("\n")), output.Report.Counts),
		}
		if clean.Verdict() != result.VerdictPassed {
			fault.Kind, fault.Gravity = "green", turnedGreen
			fault.Text = fmt.Sprintf("a %s run turns green when it is cut short", clean.Verdict())
		}
		return fault, nil
	}
	return nil, nil
}

// isCompleteRun asks runparity's readers about the bytes before end. They cannot vouch for
// themselves, so of them it also asks that any test which was cut off is in a run of its own.
func isCompleteRun(original Original, end int) bool {
	left, whole := ownReading(original.Console[:end]), original.Clean.Report
	cutsTests := whole.Counts.Failed > 0 || len(whole.Tests) > len(left.Tests)
	unproved := original.Clean.Own && cutsTests
	return left.Verdict() == result.VerdictPassed && (!unproved || ownReading(original.Console[end:]).Format != "")
}

// cuts returns ends of lines: just before the first failure is named, evenly spread, and before the last line.
func cuts(original Original) []int {
	console := bytes.TrimRight(original.Console, " \r\n")
	var places []int
	if failures := original.Clean.Report.Failures(); len(failures) > 0 {
		first := len(console)
		for _, test := range failures[:min(len(failures), 100)] {
			if at := bytes.Index(console, []byte(test.Name)); at >= 0 {
				first = min(first, at)
			}
		}
		places = append(places, first)
	}
	for i := 1; i <= evenCuts; i++ {
		places = append(places, len(console)*i/evenCuts)
	}
	var ends []int
	for _, place := range places {
		if end := bytes.LastIndexByte(console[:place], '\n') + 1; end > 0 && !slices.Contains(ends, end) {
			ends = append(ends, end)
		}
	}
	return ends
}
