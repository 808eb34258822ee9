package stored

import (
	"errors"
	"slices"
	"time"

	"runparity/adapters/result"
	"runparity/harness"
	"runparity/history"
)

// Pasts looks up the latest outcomes of the first of the tests, of which any may be nil or come twice.
// They only add to a result, so it does not wait for a locked history: it returns a note that says so.
func Pasts(
	session *harness.Session, tests []*result.Test,
) (pasts map[history.TestName]history.Timeline, notes []string, err error) {
	past, err := history.OpenToRead(session.HistoryPath(), history.Briefly)
	if err == nil {
		defer past.Close()
		pasts, err = PastsIn(past, tests)
	}
	if errors.Is(err, history.ErrLocked) {
		return nil, []string{"the history is locked, so known flakes are not marked"}, nil
	}
	return pasts, nil, err
}

// PastsIn is Pasts in a history that is open. The outcomes have no durations or messages.
func PastsIn(past *history.History, tests []*result.Test) (map[history.TestName]history.Timeline, error) {
	var names []history.TestName
	for _, test := range tests {
		if test != nil && len(names) < maxRecentTests && !slices.Contains(names, history.NameOf(test)) {
			names = append(names, history.NameOf(test))
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	ledger, err := past.Ledger(time.Now())
	if err != nil {
		return nil, err
	}
	return ledger.Latest(names, recentOutcomes)
}
