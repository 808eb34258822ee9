package proving

import (
	"context"
	"errors"
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/fixtures/awkward"
	"runparity/harness/runners"
	"runparity/parity/match"
)

var errRunnerTooOld = errors.New("this version of the runner cannot make it")

// underRunner runs each case under a real runner, whose side reporter tells the truth.
func underRunner(own *runners.Reporter) reporter {
	return func(ctx context.Context, one awkward.Case) (shown, error) {
		files, err := one.Files(own.Runner)
		if err != nil {
			return shown{}, err
		}
		meant := one.Report()
		run, err := own.Run(ctx, files, meant.Errors)
		printout := Printout{Truth: meant, Crash: run.Crash, Loose: awkward.IsLoose(own.Runner)}
		switch {
		case run.Truth == nil:
		case awkward.IsTooOld(own.Runner, run.Truth):
			return shown{}, errRunnerTooOld
		case !ranAsMeant(run.Truth, meant, one.IsWritten()):
			printout.Crash = &external.Crash{Reason: howItChanged(run.Truth, meant), Stderr: run.Stderr}
		default:
			printout.Truth = run.Truth
			keepWhatWasDeclared(run.Truth, meant)
		}
		return shown{printout, run.Written, run.Stderr}, err
	}
}

// ranAsMeant is false where tests were left out, or the runner took what a reporter threw for a failure of the suite.
// A reporter that shows such a run faithfully has proved nothing.
func ranAsMeant(seen, meant *result.Report, isWritten bool) bool {
	is, was := seen.Counts, meant.Counts
	if isWritten {
		return is.Total() >= was.Total()
	}
	sameTests := is.Passed == was.Passed && is.Failed == was.Failed && is.Total() == was.Total()
	if len(meant.Errors) > 0 {
		// pytest and RSpec run nothing once a file has failed to load.
		return len(seen.Errors) > 0 && (sameTests || is.Total() == 0)
	}
	return sameTests && len(seen.Errors) == 0
}

func howItChanged(seen, meant *result.Report) string {
	if len(seen.Errors) > len(meant.Errors) {
		return "broke the run: " + seen.Errors[len(seen.Errors)-1].Message
	}
	return fmt.Sprintf("or the runner's arguments changed the run from %s to %s", meant.Counts, seen.Counts)
}

// keepWhatWasDeclared takes out of the truth what the side reporter adds to a test, which no other reporter need
// repeat: the class of an error, a file as the outermost suite, and its own tidying of names, values and statuses.
func keepWhatWasDeclared(seen, meant *result.Report) {
	for _, test := range seen.Tests {
		if len(test.Suite) > 0 && test.Suite[0] == test.File {
			test.Suite = test.Suite[1:]
		}
		test.Name = awkward.OwnName(test.Name)
		for _, declared := range meant.Tests {
			keepOf(declared, test)
		}
	}
	seen.Counts = result.Tally(seen.Tests)
	// A reporter may print an error without what the runner puts around it.
	for i := range min(len(seen.Errors), len(meant.Errors)) {
		seen.Errors[i].Message = meant.Errors[i].Message
	}
}

func keepOf(declared, test *result.Test) {
	sameName := ansi.Strip(declared.Name) == test.Name
	if sameName {
		test.Name = declared.Name
	}
	// Vitest tells its reporters that a test which fails as expected has passed.
	if sameName && declared.Status == result.Passed && test.Status == result.Pending {
		test.Status = result.Passed
	}
	if declared.Status != result.Failed || test.Status != result.Failed {
		return
	}
	// pytest escapes names, so a failure is known by its message. One that the runner words itself has none.
	shape, told := declared.Shape(), test.Edit()
	isItsOwn := sameName && shape.Message == "" ||
		shape.Message != "" && match.LikenessOf(shape.Message, told.Message) >= match.Respelt
	if !isItsOwn {
		return
	}
	told.Message = shape.Message
	if told.Expected != "" {
		told.Expected, told.Actual = shape.Expected, shape.Actual
	}
}
