package history

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHistory(t testing.TB) *History {
	t.Helper()
	h := must(Open(filepath.Join(t.TempDir(), "history.db"), nil))
	t.Cleanup(h.Close)
	return h
}

// reportOf reads tests written as NAME:LETTER, with the letters of the index.
func reportOf(outcomes string) *result.Report {
	report := &result.Report{SummaryDetected: true, Format: "tap"}
	for _, word := range strings.Fields(outcomes) {
		name, letter, _ := strings.Cut(word, ":")
		path := strings.Split(name, "/")
		test := &result.Test{Name: path[len(path)-1], Flaky: letter == "r"}
		if len(path) > 1 {
			test.Suite = path[:len(path)-1]
		}
		test.Status = map[string]result.Status{"p": result.Passed, "r": result.Passed, "f": result.Failed,
			"s": result.Skipped}[letter]
		if letter == "f" {
			test.Edit().Message = name + " went wrong\nsecond line"
		}
		report.Tests = append(report.Tests, test)
	}
	report.Counts = result.Tally(report.Tests)
	return report
}

func recordingOf(console string) *capture.Recording {
	return &capture.Recording{
		Command: []string{"prove"}, Dir: "/shop", Cell: capture.CellOf(capture.AsTyped, capture.Pipe), Started: time.Now(),
		Captures: []capture.Capture{{Console: capture.Bytes(console), Exit: capture.Exit{Code: new(0)}}},
	}
}

// put stores a run whose console is the text of its outcomes.
func put(h *History, meta Meta, outcomes string, edits ...func(*capture.Recording)) int64 {
	recording := recordingOf(outcomes)
	for _, edit := range edits {
		edit(recording)
	}
	return must(h.Add(meta, recording, reportOf(outcomes)))
}

func onPTY(recording *capture.Recording) { recording.Cell[capture.TTYAxis] = string(capture.PTY) }

func running(command string) func(*capture.Recording) {
	return func(recording *capture.Recording) { recording.Command = []string{command} }
}

func daysAgo(days int) func(*capture.Recording) {
	return func(recording *capture.Recording) { recording.Started = time.Now().AddDate(0, 0, -days) }
}

func idsOf(runs []*Run) []int64 {
	var ids []int64
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func bytesOf(blob capture.Blob) []byte {
	var all bytes.Buffer
	must(io.Copy(&all, must(blob.Open())))
	return all.Bytes()
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line with %q", err, part)
	}
}
