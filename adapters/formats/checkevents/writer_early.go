package checkevents

import (
	"hash/maphash"

	"runparity/adapters/result"
)

// Runners such as cargo and pytest print each outcome as it happens, and its
// text at the end. Their readers preview a test, and hand it over much later.

// earlyPass is a previewed pass that was written as finished.
type earlyPass struct {
	number   int // in the ledger
	identity uint64
}

var identitySeed = maphash.MakeSeed()

func identityOf(test *result.Test) uint64 { return maphash.String(identitySeed, test.Key()) }

// preview writes a named pass at once, since it has no text to wait for. Any other
// test waits until it is final, and a failure is named in the meantime.
func (s *Stream) preview(event result.Event) error {
	switch test := event.Test; {
	case test.Status == result.Failed:
		return s.write(Line{Event: Output, Text: "failed: " + test.FullName()}, test)
	case event.Named && test.Status == result.Passed && !test.Flaky:
		if s.early == nil {
			s.early = map[*result.Test]earlyPass{}
		}
		s.early[test] = earlyPass{s.ledger.Add(test), identityOf(test)}
		return s.test(test)
	default:
		return nil
	}
}

// confirm reports whether the test was written early and rightly. A pass that
// later text overturned, such as an error in its teardown, is withdrawn.
func (s *Stream) confirm(test *result.Test) bool {
	written, isEarly := s.early[test]
	if !isEarly {
		return false
	}
	delete(s.early, test)
	if test.Status == result.Passed && !test.Flaky && identityOf(test) == written.identity {
		return true
	}
	s.ledger.Withdraw(written.number)
	s.counts.Add(result.Passed, -1)
	return false
}
