package console

import (
	"slices"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Test is a test that the run still holds.
type Test struct {
	result.Test

	Explained    bool          // see Run.Explain
	unfailed     result.Status // its last mark that was no failure
	failedBefore bool          // in an earlier attempt
	told         bool          // live views know an outcome
}

// Run is one run of a runner, from its first line until it closes.
type Run struct {
	Emit   result.Emit
	Line   lines.Line // the one that is being read
	State  State
	Tests  []*Test
	Open   *Test         // the last to start, until it is settled
	Ending result.Ending // the reader sets Quiet where the output leaves tests unnamed

	blocks
	index
	name          []string // see OpenName
	nameAt        result.Span
	erred, closed bool
}

func (r *Run) run() *Run { return r }

// Closing does nothing, for a reader that has no last word.
func (r *Run) Closing() {}

// Here is the span of the line that is being read.
func (r *Run) Here() result.Span { return result.At(r.Line.Number) }

// Close ends the run after this line. A run in Summed needs none: it ends with the next run, or the output.
func (r *Run) Close() { r.closed = true }

// Discard is for Closing, where the lines prove to be no run, as those of a build that has no tests.
func (r *Run) Discard() { r.Emit = func(result.Event) {} }

// Add keeps a test that this line names, with its status if that is known.
func (r *Run) Add(named result.Test) *Test {
	test := &Test{Test: named}
	if test.Span == (result.Span{}) {
		test.Span = r.Here()
	}
	if len(r.Tests) > 0 {
		test.Detach(&r.Tests[len(r.Tests)-1].Test)
	}
	r.Tests = append(r.Tests, test)
	r.tell(test)
	return test
}

// Start settles the open test and opens the next. One that has no status when the output stops is unfinished.
func (r *Run) Start(named result.Test) *Test {
	r.Settle()
	r.Open = r.Add(named)
	r.Emit.Start(&r.Open.Test)
	return r.Open
}

// Mark takes what looks like the outcome of the open test. What a test prints comes
// between its name and its outcome, and can look the same, so the last mark stands.
func (r *Run) Mark(status result.Status) {
	if r.Open == nil {
		return
	}
	r.Open.Status, r.Open.Span = status, r.Open.Span.Near(r.Here())
	if status != result.Failed {
		r.Open.unfailed = status
	}
}

// Settle says that no more marks come for the open test.
func (r *Run) Settle() {
	if r.Open != nil {
		r.tell(r.Open)
		r.Open = nil
	}
}

// Finish gives a test the outcome that this line states.
func (r *Run) Finish(test *Test, status result.Status) {
	test.Status, test.Span = status, test.Span.Near(r.Here())
	r.tell(test)
	if test == r.Open {
		r.Open = nil
	}
}

// Retry keeps the outcome of a test, if it has one, as an attempt, and leaves the test open for its next.
// One that failed and passes in the end is flaky.
func (t *Test) Retry() {
	if t.Status == result.Other {
		return
	}
	t.AddAttempt(&t.Test)
	t.ClearOutcomeText()
	t.Retries++
	t.failedBefore = t.failedBefore || t.Status == result.Failed
	t.Status, t.Explained, t.Timed, t.Duration = result.Other, false, false, 0
}

// Drop forgets the tests that later lines show to be none, or to be attempts of others.
func (r *Run) Drop(isNone func(*Test) bool) {
	r.Tests = slices.DeleteFunc(r.Tests, isNone)
	r.indexed, r.latest = 0, nil
}

// tell previews the first outcome of a test, since a live view counts each preview.
func (r *Run) tell(test *Test) {
	if test.Status != result.Other && !test.told {
		test.told = true
		r.Emit.PreviewNamed(&test.Test)
	}
}

// Error reports a failure outside any test.
func (r *Run) Error(err result.RunError) {
	r.erred = true
	r.Emit.Error(err)
}

// Erred reports whether Error was called.
func (r *Run) Erred() bool { return r.erred }

// Doubt gives a reason, at this line, not to trust the run.
func (r *Run) Doubt(kind result.DoubtKind, text string) { r.Emit.Doubt(kind, r.Line.Number, text) }

// Tally counts the tests by the status that they have so far.
func (r *Run) Tally() (counts result.Counts) {
	for _, test := range r.Tests {
		counts.Add(test.Status, 1)
	}
	return counts
}

func (r *Run) handOver() {
	r.joinTexts()
	for i, test := range r.Tests {
		if test.Status == result.Other && !r.Ending.Complete {
			test.MarkUnfinished()
		}
		test.Flaky = test.Flaky || test.failedBefore && test.Status == result.Passed
		r.Emit.Test(&test.Test)
		r.Tests[i] = nil
	}
	if len(r.Tests) == 0 && !r.Ending.Announced && !r.erred {
		r.Ending.Bare, r.Ending.Confidence = !r.Ending.Part, result.Scraped
	}
	r.Emit.End(r.Ending)
}
