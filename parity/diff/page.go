package diff

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/loglines"
	"runparity/parity/stored"
)

// What only the page of a comparison needs.

const (
	// maxCalendars keeps the page of a bad commit quick. Its further changes still say if they are known flakes.
	maxCalendars = 30
	// servedLogBytes is how much of both logs a request reads. It holds the history, and its links lead to any log.
	servedLogBytes = 2 << 20
	anyLog         = math.MaxInt64
)

// noteRuns tells a comparison which of its sides are stored runs.
func noteRuns(comparison *compare.Comparison, sides ...*side) {
	var cells []string
	for at, one := range sides {
		if one.run != nil {
			comparison.Stored.Runs[at], comparison.Stored.Moments[at] = one.run.ID, stored.MomentOf(one.run)
			cells = append(cells, one.cell)
		}
	}
	if len(cells) == 0 {
		return
	}
	changed := comparison.ChangedTests()
	first := changed[:min(len(changed), maxCalendars)]
	comparison.Stored.PastOf = func(test *result.Test) view.Block {
		name := history.NameOf(test)
		return view.If(slices.Contains(first, test), stored.Nights(name, comparison.Pasts[name], cells...))
	}
}

// showLogs only adds to a comparison, so a failure to read is a note. It needs the history only for a stored run.
func showLogs(comparison *compare.Comparison, past *history.History, mostBytes int64, before, after *side) {
	left, leftErr := before.forPage("before: ", past)
	right, rightErr := after.forPage("after: ", past)
	if mostBytes != anyLog {
		for _, captures := range [][]capture.Capture{left.Captures, right.Captures} {
			for i, process := range captures {
				captures[i].Console = within(&mostBytes, process.Console)
			}
		}
	}
	err := errors.Join(leftErr, rightErr)
	if err == nil {
		err = comparison.ShowSides("", left, right)
	}
	if errors.Is(err, errTooLong) {
		comparison.Notes = append(comparison.Notes, "the logs are too long to quote here: each change leads to them")
	} else if err != nil {
		comparison.Notes = append(comparison.Notes, "the logs could not be read: "+err.Error())
	}
}

func (s *side) forPage(role string, past *history.History) (loglines.Side, error) {
	if s.run == nil {
		log := &capture.Recording{Captures: []capture.Capture{{Console: s.console}}}
		return loglines.SideOf(role+s.label, log, s.output.Report, s.session.Secrets), nil
	}
	recording, err := past.Recording(s.run)
	if err != nil {
		return loglines.Side{}, err
	}
	return loglines.SideOf(role+s.label, recording, s.output.Report, past.Secrets), nil
}

var errTooLong = errors.New("the log is too long")

// heldBlob is read into memory when it is first opened.
type heldBlob func() ([]byte, error)

func (h heldBlob) Open() (io.ReadCloser, error) {
	held, err := h()
	return io.NopCloser(bytes.NewReader(held)), err
}

// within takes a blob's bytes out of those that are left, and fails where they run out.
func within(left *int64, blob capture.Blob) capture.Blob {
	if blob == nil {
		return nil
	}
	return heldBlob(sync.OnceValues(func() ([]byte, error) {
		opened, err := blob.Open()
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		held, err := io.ReadAll(io.LimitReader(opened, *left+1))
		*left -= int64(len(held))
		if *left < 0 {
			return nil, errTooLong
		}
		return held, err
	}))
}
