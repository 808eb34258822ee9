package harness_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/history"
)

type session struct {
	*harness.Session
	t    *testing.T
	said *strings.Builder
}

func newSession(t *testing.T) session {
	live.Need(t, "sh")
	said := &strings.Builder{}
	return session{&harness.Session{Stderr: said, Board: progress.NewBoard(io.Discard), Root: t.TempDir()}, t, said}
}

const printsAPass = `printf '1..1\nok 1 - opens\n'`

func (s session) run(script string, task harness.Task) *harness.Execution {
	s.t.Helper()
	task.Suite = harness.Suite{Command: []string{"sh", "-c", script}, Dir: s.Root}
	execution, err := s.Run(s.t.Context(), task)
	if err != nil {
		s.t.Fatal(err)
	}
	execution.Close()
	return execution
}

// stored returns the runs, newest first.
func (s session) stored() []*history.Run {
	s.t.Helper()
	past, err := s.ReadHistory()
	if err != nil {
		s.t.Fatal(err)
	}
	defer past.Close()
	runs, err := past.List(history.Filter{})
	if err != nil {
		s.t.Fatal(err)
	}
	return runs
}

// lock holds the history until the function that it returns is called.
func (s session) lock() func() error {
	s.t.Helper()
	holder, err := sql.Open("sqlite", s.HistoryPath())
	if err == nil {
		_, err = holder.Exec("BEGIN EXCLUSIVE")
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return holder.Close
}

func TestASessionStoresItsRunsTogetherAsTheyWereReviewed(t *testing.T) {
	s := newSession(t)
	s.Label = "nightly"
	first := s.run(printsAPass, harness.Task{})
	s.run(printsAPass, harness.Task{Unstored: true})
	s.run(printsAPass, harness.Task{Review: func(execution *harness.Execution) {
		execution.Partial, execution.Report.Errors = true, []result.RunError{{Message: "not enough"}}
	}})
	runs := s.stored()
	if len(runs) != 2 || runs[1].ID != first.ID || runs[0].Group != runs[1].Group || runs[0].Label != "nightly" {
		t.Fatalf("%+v", runs)
	}
	if !runs[0].Partial || runs[0].Verdict != result.VerdictFailed || runs[1].Verdict != result.VerdictPassed {
		t.Errorf("%+v\n%+v", runs[0], runs[1])
	}
}

func TestACommandAndANoteAreShownOnce(t *testing.T) {
	s := newSession(t)
	s.run(printsAPass, harness.Task{Title: "unit"})
	s.run(printsAPass, harness.Task{Title: "unit"})
	for _, once := range []string{"unit: $ sh -c", "so its console was read"} {
		if strings.Count(s.said.String(), once) != 1 {
			t.Errorf("want %q once:\n%s", once, s.said)
		}
	}
}

func TestARetryIsPartOfTheStoredRun(t *testing.T) {
	s := newSession(t)
	const script = `test -e ran || { touch ran; printf '1..1\nnot ok 1 - opens\n'; exit 1; }; ` + printsAPass
	report := s.run(script, harness.Task{Retries: 2}).Report
	if runs := s.stored(); !report.Tests[0].Flaky || len(runs) != 1 || runs[0].Verdict != result.VerdictPassed {
		t.Errorf("%+v, stored as %+v", report.Tests[0], runs)
	}
}

func TestARunThatFindsTheHistoryLockedIsStoredByClose(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.run(printsAPass, harness.Task{})
	unlock := s.lock()
	postponed := s.run(printsAPass, harness.Task{})
	if err := errors.Join(unlock(), s.Close(t.Context())); err != nil || postponed.ID != 0 {
		t.Fatal(err, postponed.ID)
	}
	past, run, err := s.ReadRun("2")
	if err != nil {
		t.Fatal(err)
	}
	defer past.Close()
	var console strings.Builder
	recording, err := past.Recording(run)
	if err == nil {
		err = capture.Copy(&console, recording.Captures[0].Console)
	}
	if err != nil || console.String() != "1..1\nok 1 - opens\n" {
		t.Errorf("its console is %q (%v)", &console, err)
	}
}

func TestCloseSaysThatAnInterruptedWaitLostTheRun(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.run(printsAPass, harness.Task{})
	defer s.lock()() //nolint:errcheck // the test is over
	s.run(printsAPass, harness.Task{})
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	err := s.Close(ctx)
	if !errors.Is(err, history.ErrLocked) || !strings.Contains(err.Error(), "the run was not stored") {
		t.Error(err)
	}
}

type fullDisk struct{ error }

func (d fullDisk) Check() error                  { return nil }
func (d fullDisk) Save(*capture.Recording) error { return d }

func TestAFailureToSaveCostsNoResult(t *testing.T) {
	s := newSession(t)
	full := fullDisk{errors.New("the disk is full")}
	s.Saver = full
	execution := s.run(printsAPass, harness.Task{})
	if err := s.Close(t.Context()); !errors.Is(err, full) || execution.Report.Counts.Passed != 1 || execution.ID != 1 {
		t.Error(err, execution)
	}
}

func TestAHistoryThatIsAFolderIsRefusedBeforeAnyRun(t *testing.T) {
	s := newSession(t)
	if err := s.CheckStorage(); err != nil {
		t.Fatal(err)
	}
	s.Database = s.Root
	if err := s.CheckStorage(); err == nil || !strings.Contains(err.Error(), "it is a folder") {
		t.Error(err)
	}
}

func TestTheOutputShownIsOfTheProcessThatFailedAndHoldsNoSecret(t *testing.T) {
	s := newSession(t)
	s.Secrets = secret.New([]string{"API_TOKEN=k3y-0f-th3-t1ll"})
	s.ShowOutputEnd(&capture.Recording{Captures: []capture.Capture{
		{Console: capture.Bytes("\x1b[31mno access with k3y-0f-th3-t1ll\x1b[0m\n\n"), Exit: capture.Exit{Code: new(1)}},
		{Console: capture.Bytes("fine\n"), Exit: capture.Exit{Code: new(0)}},
	}})
	if said := s.said.String(); !strings.Contains(said, "  | no access with ") || strings.Contains(said, "k3y") {
		t.Error(said)
	}
}
