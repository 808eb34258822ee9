package proving

import (
	"bytes"
	"maps"
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/harness/runners"
	"runparity/parity/match"
)

// shown is a run of the reporter, before it is known where that one puts its report.
type shown struct {
	Printout
	written map[string][]byte // by place
	stderr  string
}

// findReport says where a reporter's report is, by what it wrote for the ordinary run: many print a
// line or two, and write the report to a file. It returns "" where the reporter wrote nothing.
func findReport(ordinary shown, readAt func(place string) (Printout, error)) (string, Printout, error) {
	var found string
	best, bestWorth := ordinary.Printout, 0
	// Among equals, standard output comes first.
	for _, place := range slices.Backward(slices.Sorted(maps.Keys(ordinary.written))) {
		if len(bytes.TrimSpace(ordinary.written[place])) == 0 {
			continue
		}
		printout, err := readAt(place)
		if err != nil {
			return "", printout, err
		}
		worth := worthOf(printout)
		if place == runners.Stderr && worth < namesATest {
			continue // such as a warning of Node's
		}
		if worth > bestWorth {
			found, best, bestWorth = place, printout, worth
		}
	}
	return found, best, nil
}

// How like a report an output is.
const (
	someText = iota + 1
	isEmptyFormat
	namesATest
	readsBack
	isFormat
)

func worthOf(printout Printout) int {
	isNamed := func(test *result.Test) bool {
		return match.LikenessOf(test.Name, string(printout.Printed)) == match.Whole
	}
	switch read := printout.Read; {
	case yieldsTests(read) && (isForPrograms(read) || read.Kind == external.Tests):
		return isFormat
	case yieldsTests(read):
		return readsBack
	case slices.ContainsFunc(printout.Truth.Tests, isNamed):
		return namesATest
	case isForPrograms(read):
		return isEmptyFormat
	default:
		return someText
	}
}

func yieldsTests(read *external.Output) bool { return read.Yields() && read.Kind != external.Plain }

// isForPrograms is false of a reading that may be a lucky one of prose.
func isForPrograms(read *external.Output) bool {
	_, knownFormat := formatLimits[read.Report.Format]
	return knownFormat || read.Report.Confidence == result.Exact
}
