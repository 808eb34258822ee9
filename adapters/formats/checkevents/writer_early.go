package checkevents

import (
	"hash/maphash"

	"runparity/adapters/result"
)

// Runners such as cargo and pytest print each outcome as it happens, and its
// text at the end. Their readers preview a test, and hand it over much later.

// earlyOutcome is a preview that is already in the stream's counts.
type earlyOutcome struct {
	status   result.Status
	number   int // of a pass, among those sent
	identity uint64
}

var identitySeed = maphash.MakeSeed()

func identityOf(test *result.Test) uint64 { return maphash.String(identitySeed, test.Key()) }

// preview writes a named pass at once, since it has no text to wait for. A failure
// waits for its text, but is named and counted now, so that the counts are never green over it.
func (s *Stream) preview(event result.Event) error {
	test := event.Test
	s.takeBack(test)
	switch {
	case test.Status == result.Failed:
		s.early[test] = earlyOutcome{status: result.Failed}
		s.counts.Add(result.Failed, 1)
		return s.write(Line{Event: Output, Text: failureNotice + test.FullName(), Counts: countsOf(s.counts)}, test)
	case event.Named && isPlainPass(test):
		s.early[test] = earlyOutcome{result.Passed, s.sent.Add(test), identityOf(test)}
		return s.test(test)
	default:
		return nil
	}
}

func isPlainPass(test *result.Test) bool { return test.Status == result.Passed && !test.Flaky }

// confirm reports whether the test was written early and rightly. Any other preview of it is taken back.
func (s *Stream) confirm(test *result.Test) bool {
	if told := s.early[test]; told.status == result.Passed && isPlainPass(test) && identityOf(test) == told.identity {
		delete(s.early, test)
		return true
	}
	s.takeBack(test)
	return false
}

// takeBack uncounts a preview, and withdraws a pass that later text overturned, such as an error in its teardown.
func (s *Stream) takeBack(test *result.Test) {
	told, isEarly := s.early[test]
	if !isEarly {
		return
	}
	delete(s.early, test)
	s.counts.Add(told.status, -1)
	if told.status == result.Passed {
		s.sent.Withdraw(told.number)
	}
}
