package history

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Add stores a run whole, or not at all, and returns its number.
func (h *History) Add(meta Meta, recording *capture.Recording, report *result.Report) (int64, error) {
	run := &Run{UID: rand.Text(), Meta: meta, Recording: *recording}
	err := h.write(func(w *writer) error { return w.add(run, report) })
	if err != nil {
		return 0, h.explain(err)
	}
	return run.ID, nil
}

// Pending is a run that waits for its turn to be stored. Its captures must stay readable until then.
type Pending struct {
	meta      Meta
	recording capture.Recording
	packed    []byte
}

// Postpone keeps a run as it is now, whatever becomes of its report.
func Postpone(meta Meta, recording *capture.Recording, report *result.Report) Pending {
	var packed bytes.Buffer
	_ = pack(&packed, report) // AddPending refuses what is malformed
	return Pending{meta, *recording, packed.Bytes()}
}

// AddPending is Add for a run that was postponed.
func (h *History) AddPending(run Pending) (int64, error) {
	report, err := unpack(bytes.NewReader(run.packed))
	if err != nil {
		return 0, err
	}
	return h.Add(run.meta, &run.recording, report)
}

// add stores a run that has its captures, and leaves it as List would return it.
func (w *writer) add(run *Run, report *result.Report) error {
	captures := run.Captures
	run.Captures = nil
	run.Group = cmp.Or(run.Group, run.UID)
	run.RunnerVersion = cmp.Or(run.RunnerVersion, report.RunnerVersion)
	run.Verdict, run.Counts = report.Verdict(), report.Counts
	fields := run.fields()
	insert := "INSERT INTO runs (" + runColumns + ") VALUES " + placeholders(len(fields)) + " RETURNING id"
	err := w.tx.QueryRow(insert, fields...).Scan(&run.ID)
	if err != nil {
		return err
	}
	for i, process := range captures {
		if err := w.addCapture(run.ID, i+1, process); err != nil {
			return err
		}
	}
	err = w.addChunks(chunkKey{run.ID, 0, reportKind}, func(out io.Writer) error { return pack(out, report) })
	if err != nil {
		return err
	}
	interrupted := slices.ContainsFunc(captures, func(process capture.Capture) bool { return process.Exit.Interrupted })
	return w.index(run.ID, report.Tests, interrupted)
}

const captureColumns = "position, name, command, formats, attempt, exit_code, signal, timed_out, interrupted, has_side"

// captureRow is a row of the table captures, and an item of a bundle's manifest.
type captureRow struct {
	capture.Capture
	position int
	HasSide  bool `json:"hasSide,omitzero"`
}

func (c *captureRow) fields() []any {
	return []any{
		&c.position, &c.Name, inJSON(&c.Command), inJSON(&c.Formats), &c.Attempt,
		&c.Exit.Code, &c.Exit.Signal, &c.Exit.TimedOut, &c.Exit.Interrupted, &c.HasSide,
	}
}

// with returns the capture, with its bytes from blob.
func (c captureRow) with(blob func(kind string) capture.Blob) capture.Capture {
	c.Console = blob(consoleKind)
	if c.HasSide {
		c.Side = blob(sideKind)
	}
	return c.Capture
}

func (w *writer) addCapture(run int64, position int, process capture.Capture) error {
	row := captureRow{process, position, process.Side != nil}
	fields := append(row.fields(), run)
	insert := "INSERT INTO captures (" + captureColumns + ", run) VALUES " + placeholders(len(fields))
	if err := w.exec(insert, fields...); err != nil {
		return err
	}
	add := func(kind string, blob capture.Blob) error {
		return w.addChunks(chunkKey{run, position, kind}, func(out io.Writer) error { return capture.Copy(out, blob) })
	}
	if err := add(consoleKind, process.Console); err != nil || !row.HasSide {
		return err
	}
	return add(sideKind, process.Side)
}

func placeholders(n int) string { return "(?" + strings.Repeat(",?", n-1) + ")" }
