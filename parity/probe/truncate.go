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
func (p Prober) truncate(ctx context.Context, subject Subject) (*Fault, error) {
	clean := subject.Clean
	for _, end := range cuts(subject) {
		left := subject.Console[:end]
		output, err := p.replay(ctx, subject.Name, left, capture.Exit{})
		if err != nil {
			return nil, err
		}
		if output.Verdict() != result.VerdictPassed {
			continue
		}
		// All that was cut off is chatter, or all that was red is the exit code.
		whole := output.Report.Counts.Total() == clean.Report.Counts.Total() && clean.Report.Counts.Failed == 0 &&
			(clean.Verdict() == result.VerdictPassed || clean.Own && len(clean.Report.Errors) == 0)
		if whole || isCompleteRun(left, subject.Console[end:], output.Own) {
			continue
		}
		fault := &Fault{
			Perturbation: Truncate, Kind: "stays green", Gravity: testsLost, Text: "a run that is cut short is green", Altered: left,
			Example: fmt.Sprintf("cut after line %d: %s", bytes.Count(left, []byte("\n")), output.Report.Counts),
		}
		if clean.Verdict() != result.VerdictPassed {
			fault.Kind, fault.Gravity, fault.Text = "green", turnedGreen, fmt.Sprintf("a %s run turns green when it is cut short", clean.Verdict())
		}
		return fault, nil
	}
	return nil, nil
}

// isCompleteRun asks runparity's readers. They cannot vouch for themselves, so
// of them it also asks that the part which was cut off reads as a run of its own.
func isCompleteRun(left, cutOff []byte, own bool) bool {
	return ownReading(left).Verdict() == result.VerdictPassed && (!own || ownReading(cutOff).Format != "")
}

// cuts returns ends of lines: just before the first failure is named, evenly spread, and before the last line.
func cuts(subject Subject) []int {
	console := bytes.TrimRight(subject.Console, " \r\n")
	var places []int
	if failures := subject.Clean.Report.Failures(); len(failures) > 0 {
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
