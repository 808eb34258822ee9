package gotestsum

import (
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// reruns follows --rerun-fails, which in each round runs again what failed in the one before.
type reruns struct {
	first       *totals // before any rerun
	last        totals
	rounds      int // with the first; 0 with no rerun
	latest      map[string]outcome
	newlyFailed int // tests that passed, and failed when their parent ran again

	failedPackage result.Span // the line of one in the round under way
	failedLast    result.Span // and in the last round that ended
	died          result.Span // the line of a test that ended its process
}

// outcome is the worst of a test's latest round. A parent runs once for each failed subtest.
type outcome struct {
	round  int
	status result.Status
}

func (r *reader) rerun(told result.Test, round int) {
	if r.latest == nil {
		r.latest = map[string]outcome{}
	}
	id := told.RunnerID()
	if known := r.latest[id]; round > known.round || round == known.round && told.Status == result.Failed {
		r.latest[id] = outcome{round, told.Status}
	}
}

// failAgain returns the test for the section of a later round.
func (r *reader) failAgain(told result.Test) *console.Test {
	test := r.Named(told.RunnerID())
	if test == nil {
		r.newlyFailed++
		return r.Add(told)
	}
	if test.Status != result.Failed {
		r.newlyFailed++
	}
	test.Retry()
	test.Status = result.Failed
	return test
}

// passFlaky passes the failed tests that passed in a later round, and returns their number.
func (r *reader) passFlaky() int {
	if r.rounds == 0 || r.first == nil || r.last.errors > 0 {
		return 0
	}
	var flaky []*console.Test
	for _, test := range r.Tests {
		latest := r.latest[test.RunnerID()]
		// Where passes are not named, the sections of the next round are silent about it.
		silent := !r.named && latest.status != result.Skipped && latest.round < r.rounds-1
		if test.Status == result.Failed && (latest.status == result.Passed || silent) {
			flaky = append(flaky, test)
		}
	}
	// That silence is evidence only if no section is missing, and enough tests passed in the reruns.
	rerunPasses := r.last.passes() - r.first.passes()
	if !r.named && (r.sections.Failed != r.last.failures || rerunPasses < len(flaky)) {
		return 0
	}
	for _, test := range flaky {
		test.Retry()
		test.Status, test.Span = result.Passed, result.At(int(test.Span.First))
	}
	return len(flaky)
}

// weighReruns looks for what is still wrong with a run whose reruns left no failed test.
func (r *reader) weighReruns() {
	if r.rounds == 0 || r.Ending.Claim.Failed > 0 {
		return
	}
	if r.failedLast.First > 0 && !r.Erred() {
		r.Error(result.RunError{Message: "a package failed outside its tests in the last rerun", Span: r.failedLast})
	}
	if r.died.First > 0 {
		r.Emit.Doubt(result.NotAllRan, int(r.died.First),
			"a test ended its process, and gotestsum does not rerun the tests that were to follow it")
	}
}

func (t totals) passes() int { return t.tests - t.skipped - t.failures }
