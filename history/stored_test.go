package history

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/cases"
)

// The files of version 1 are never written again: they stand for those that users have.
const versionOne = "../fixtures/stored/v1"

// runOfVersionOne is what each of those files holds, as its last run.
func runOfVersionOne() (Meta, *capture.Recording, *result.Report) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	started := time.Date(2026, 3, 1, 2, 30, 0, 5, time.UTC)
	meta := Meta{Label: "nightly", Group: "night", Commit: commit, Dirty: true, Sources: "5e1f", Folder: "shop"}
	recording := &capture.Recording{
		Command: []string{"prove", "-v"}, Dir: "/home/dev/project/shop", Cell: capture.CellOf(capture.Multi,
			capture.PTY).With(capture.VariantAxis, "new"),
		Runner: "prove", RunnerVersion: "3.48", Env: map[string]string{"TERM": "xterm"},
		Started: started, Duration: 1500 * time.Millisecond,
		Captures: []capture.Capture{{
			Name: "t/cart.t", Command: []string{"prove", "-v",
				"t/cart.t"}, Formats: []string{"tap"}, Exit: capture.Exit{Code: new(1)},
			Console: capture.Bytes("1..2\r\nok 1 - adds\r\n\x1b[31mnot ok 2 - rounds\x1b[0m\r\n# \xff\r\n"),
			Side:    capture.Bytes("1..2\nok 1 - adds\nnot ok 2 - rounds\n"),
		}, {
			Name: "t/pay.t", Attempt: 1, Console: capture.Bytes(""), Exit: capture.Exit{Signal: "SIGKILL", TimedOut: true},
		}},
	}
	report := &result.Report{
		Tests: []*result.Test{
			{Name: "adds", Suite: []string{"shop", "cart"}, File: "t/cart.t", ID: "1", Status: result.Passed, Flaky: true,
				Retries: 1},
			{
				Name: "rounds", Suite: []string{"shop",
					"cart"}, File: "t/cart.t", Line: 12, Status: result.Failed, Timed: true, Duration: time.Millisecond,
				Detail: &result.Detail{RawStatus: "error", Shape: result.Shape{
					Description: "to\ncents", Message: "off by one", Trace: "at t/cart.t \xff", Expected: "1.01", Actual: "1.00",
				}},
			},
			{Name: "refunds", Status: result.Pending},
		},
		Counts: result.Counts{Passed: 4, Failed: 1, Pending: 1}, Uncounted: result.SetOf(result.Skipped),
		Errors: []result.RunError{{Message: "timed out", File: "t/pay.t", Trace: "waiting"}},
		Doubts: []result.Doubt{{Kind: result.Reported,
			Text: "the run was ended by its timeout"}}, SummaryDetected: true, Format: "tap", Confidence: result.Parsed,
		RunnerVersion: "3.48", ExitCode: new(1), Mode: "multi", TTY: "pty", Started: started, Duration: recording.Duration,
	}
	return meta, recording, report
}

func TestVersionOneOpensWhole(t *testing.T) {
	meta, recording, report := runOfVersionOne()
	checkHistory := func(t *testing.T, h *History) {
		checkStored(t, h, meta, recording, report)
		if got, want := ranking(h), "shop > cart > adds 1/1 in [multi/pty/new], last 2"; got != want {
			t.Errorf("the flakes are %q, want %q", got, want)
		}
		timeline := must(h.Timeline(must(h.FindTest("rounds")), Filter{}))
		if len(timeline) != 2 || timeline[1].Message != "off by one" {
			t.Errorf("the timeline is %+v", timeline)
		}
		if id := put(h, Meta{}, "shop/cart/rounds:p new:p"); id != 3 {
			t.Errorf("the next run is %d", id)
		}
	}
	t.Run("database", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "history.db")
		must(0, os.WriteFile(path, must(os.ReadFile(versionOne+"/history.db")), 0o600))
		h := must(Open(path, nil))
		defer h.Close()
		checkHistory(t, h)
	})
	t.Run("database, only read", func(t *testing.T) {
		path, old := filepath.Join(t.TempDir(), "history.db"), must(os.ReadFile(versionOne+"/history.db"))
		must(0, os.WriteFile(path, old, 0o600))
		h := must(OpenToRead(path, nil))
		defer h.Close()
		checkStored(t, h, meta, recording, report)
		if !bytes.Equal(must(os.ReadFile(path)), old) {
			t.Error("reading changed the file")
		}
		writer := must(Open(path, nil))
		defer writer.Close()
		checkStored(t, h, meta, recording, report) // the reader outlives a migration
	})
	t.Run("bundle", func(t *testing.T) {
		h := newHistory(t)
		importAll(h, versionOne+"/runs.bundle")
		checkHistory(t, h)
	})
	t.Run("capture", func(t *testing.T) {
		saved := must(cases.Read(versionOne + "/capture"))
		want := cases.Of("", recording)[0]
		want.Name, want.Folder, want.Expect = saved.Name, saved.Folder, saved.Expect
		if diff := cmp.Diff(want, saved, sameBytes); diff != "" || saved.Expect.IsApproved() || len(saved.Expect.Tests) != 2 {
			t.Errorf("%s\nwith the truth %+v", diff, saved.Expect)
		}
	})
}

// runOfVersionTwo has all that version 2 added. As the rerun of a shard, it is imported unmerged.
func runOfVersionTwo() (Meta, *capture.Recording, *result.Report) {
	meta, recording, report := runOfVersionOne()
	meta.Shard, meta.Partial, meta.Edits, meta.Night = Shard{Index: 2, Count: 3, Listing: "11fe"}, true, "ed17", "9a0b"
	_, _, earlier := runOfVersionOne()
	report.Superseded, report.RanAll, report.Tests[1].Call = []*result.Report{earlier}, true, 2
	return meta, recording, report
}

// runOfVersionThree adds spans, attempts and typed doubts.
func runOfVersionThree() (Meta, *capture.Recording, *result.Report) {
	meta, recording, report := runOfVersionTwo()
	report.Tests[0].Span, report.Tests[1].Span = result.Span{First: 2, Last: 2, Capture: 1}, result.Lines(3, 4)
	first := &result.Test{Status: result.Failed, Span: result.At(2)}
	first.Edit().Message = "too slow"
	report.Tests[0].AddAttempt(first)
	report.Errors[0].Span = result.At(4)
	report.Doubts = []result.Doubt{
		{Kind: result.CutShort, Text: "the run stops here", Origin: []string{"t/cart.t"}, Line: 4, Span: result.At(4)},
		{Kind: result.NoKnownFormat, Origin: []string{"t/pay.t"}, Tried: []string{"tap"}},
	}
	return meta, recording, report
}

func TestLaterVersionsOpenWhole(t *testing.T) {
	for folder, run := range map[string]func() (Meta, *capture.Recording, *result.Report){
		"../fixtures/stored/v2": runOfVersionTwo, "../fixtures/stored/v3": runOfVersionThree,
	} {
		meta, recording, report := run()
		path := filepath.Join(t.TempDir(), "history.db")
		must(0, os.WriteFile(path, must(os.ReadFile(folder+"/history.db")), 0o600))
		for _, open := range []func(string, Wait) (*History, error){OpenToRead, Open} {
			h := must(open(path, nil))
			checkStored(t, h, meta, recording, report)
			if must(h.Resolve("last")).Import == "" {
				t.Errorf("%s: the run has lost its import", folder)
			}
			var cell string
			must(0, oneRow(h.db, "SELECT cell FROM runs", nil, &cell))
			if want := `{"mode":"multi","tty":"pty","variant":"new"}`; cell != want {
				t.Errorf("%s: the cell is %s, want %s", folder, cell, want)
			}
			h.Close()
		}
		h := newHistory(t)
		importAll(h, folder+"/runs.bundle")
		checkStored(t, h, meta, recording, report)
	}
}

func TestTheVersionsThatAreWrittenHaveTheirFiles(t *testing.T) {
	for name, version := range map[string]int{"history.db": schemaVersion, "runs.bundle": bundleVersion} {
		if _, err := os.Stat(fmt.Sprintf("../fixtures/stored/v%d/%s", version, name)); err != nil {
			t.Error(err)
		}
	}
}
