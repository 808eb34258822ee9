package probe

import (
	"bytes"
	"fmt"

	"runparity/adapters/external"
	"runparity/adapters/result"
)

// evenCuts is how many places, evenly spread, a capture is cut at.
const evenCuts = 6

func mustNotBeGreen(o Original, left []byte, output *external.Output) *Fault {
	wasGreen := o.Clean.Verdict() == result.VerdictPassed
	onlyChatterCut := wasGreen && output.Report.Counts == o.Clean.Report.Counts
	if output.Verdict() != result.VerdictPassed || onlyChatterCut || isCompleteRun(o, len(left)) {
		return nil
	}
	where := fmt.Sprintf("cut after line %d: %s", bytes.Count(left, []byte("\n")), output.Report.Counts)
	if wasGreen {
		return &Fault{Kind: "stays green", Gravity: testsLost, Text: "a run that is cut short is green", Example: where}
	}
	text := fmt.Sprintf("a %s run turns green when it is cut short", o.Clean.Verdict())
	return &Fault{Kind: "green", Gravity: turnedGreen, Text: text, Example: where}
}

// isCompleteRun asks runparity's readers about the bytes before end. They cannot confirm
// themselves, so of them it also asks that any test which was cut off is in a run of its own.
func isCompleteRun(original Original, end int) bool {
	left, whole := ownReading(original.Console[:end]), original.Clean.Report
	cutsTests := whole.Counts.Failed > 0 || len(whole.Tests) > len(left.Tests)
	unproved := original.Clean.Own && cutsTests
	return left.Verdict() == result.VerdictPassed && (!unproved || ownReading(original.Console[end:]).Format != "")
}

// cuts ends the console at a line: just before the first failure is named, evenly spread, and before the last line.
func cuts(original Original) (starts [][]byte) {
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
	tried := map[int]bool{0: true}
	for _, place := range places {
		if end := bytes.LastIndexByte(console[:place], '\n') + 1; !tried[end] {
			starts, tried[end] = append(starts, console[:end]), true
		}
	}
	return starts
}
