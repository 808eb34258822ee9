package main

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/awkward/suites"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// check holds runparity's own reading against the truth, and returns the tests that it does not name.
// No parser is asked for those. A fault means that the suite did not run as written, or that a reader is wrong.
func check(run suites.Run, text string) (unnamed []int, faults error) {
	var expect truth.Expect
	if err := json.Unmarshal([]byte(text), &expect); err != nil {
		return nil, fmt.Errorf("%s: %w", truth.FileName, err)
	}
	// Most parsers never see the exit code, so the bytes must tell.
	own, err := adapters.ReportOf(capture.Capture{Console: capture.Bytes(run.Console)}, adapters.Reading{})
	if err != nil {
		return nil, err
	}
	fault := func(format string, args ...any) { faults = errors.Join(faults, fmt.Errorf(format, args...)) }
	if expect.MayPass() != (own.Verdict() == result.VerdictPassed) {
		fault("it reads as %s: %q", own.Verdict(), own.Reasons())
	}
	for i, pair := range match.Tests(expect.Results(), own.Tests, match.SameKey|match.Spellings|match.OwnName) {
		switch {
		case pair.Before == nil:
			fault("it has the %s test %q, which the truth lacks", pair.After.Status, pair.After.FullName())
		case pair.After == nil:
			unnamed = append(unnamed, i)
			if pair.Before.Status == result.Failed && !expect.Tests[i].Optional {
				fault("it lacks the failure of %q", pair.Before.FullName())
			}
		case !expect.Tests[i].Allows(pair.After.Status):
			fault("%q reads as %s", pair.Before.FullName(), pair.After.Status)
		}
	}
	return unnamed, faults
}
