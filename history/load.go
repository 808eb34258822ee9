package history

import (
	"bufio"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Report returns a run's report as it was stored, less the Secrets.
func (h *History) Report(run *Run) (*result.Report, error) { return h.report(run, false) }

// Failures is Report without the tests that passed at their first attempt, which take most of the time.
// Its counts are still those of all tests.
func (h *History) Failures(run *Run) (*result.Report, error) { return h.report(run, true) }

func (h *History) report(run *Run, dropsPasses bool) (*result.Report, error) {
	chunks := &chunkReader{storedBlob: storedBlob{h, chunkKey{run.ID, 0, reportKind}}}
	report, err := (&codec{in: bufio.NewReader(chunks), dropsPasses: dropsPasses}).unpack()
	if err != nil && chunks.err == nil {
		err = h.explain(errDamaged)
	}
	return h.Secrets.Report(report), err
}

// Recording returns a run with its captures, which can be read until the history is closed.
func (h *History) Recording(run *Run) (*capture.Recording, error) {
	recording := run.Recording
	var row captureRow
	const query = "SELECT " + captureColumns + " FROM captures WHERE run = ? ORDER BY position"
	err := eachRow(h.db, query, []any{run.ID}, row.fields(), func() {
		blob := func(kind string) capture.Blob { return storedBlob{h, chunkKey{run.ID, row.position, kind}} }
		recording.Captures = append(recording.Captures, row.with(blob))
	})
	if err != nil {
		return nil, h.explain(err)
	}
	return &recording, nil
}
