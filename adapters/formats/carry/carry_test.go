package carry_test

import (
	"slices"
	"testing"

	"runparity/adapters/formats/carry"
	"runparity/adapters/result"
)

func TestSentOwesWhatWasNotSentAndWithdrawsWhatWasReplaced(t *testing.T) {
	kept, replaced, overturned, late := &result.Test{}, &result.Test{}, &result.Test{}, &result.Test{}
	var sent carry.Sent
	sent.Add(kept)
	sent.Add(replaced)
	sent.Withdraw(sent.Add(overturned))
	owed, withdrawn := sent.Settle(&result.Report{Tests: []*result.Test{late, kept, overturned}})
	if !slices.Equal(owed, []*result.Test{late, overturned}) || !slices.Equal(withdrawn, []int{2, 3}) {
		t.Errorf("it owes %d tests and withdraws %v", len(owed), withdrawn)
	}
}

func TestARiderNeverHidesAFailureOrMakesAPass(t *testing.T) {
	for _, c := range []struct {
		rider        string
		read, wanted result.Status
	}{
		{`{"name":"a","status":"pending"}`, result.Skipped, result.Pending},
		{`{"name":"a","status":"pending","flaky":true}`, result.Failed, result.Failed},
		{`{"name":"a","status":"passed"}`, result.Skipped, result.Skipped},
	} {
		test := &result.Test{Status: c.read}
		if carry.Apply(c.rider, test); test.Name != "a" || test.Status != c.wanted || test.Flaky {
			t.Errorf("%s on a %s test gives %+v", c.rider, c.read, test)
		}
	}
}
