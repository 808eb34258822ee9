package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view"
	"runparity/adapters/view/progress"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/compare"
)

const ownAddress = "http://127.0.0.1:7000/TOKEN/"

// newSite serves an empty project.
func newSite(t testing.TB) *site {
	t.Helper()
	session := &harness.Session{
		Stdout: io.Discard, Stderr: io.Discard, Board: progress.NewBoard(io.Discard), Root: t.TempDir(),
		Secrets: secret.New([]string{"API_TOKEN=hunter2-hunter2-hunter2"}),
	}
	noQuarantine := func() (*compare.AllowList, error) { return nil, nil }
	noneAllowed := func() (*compare.AllowList, error) { return compare.NewAllowList(nil, time.Now()), nil }
	return &site{Options: Options{Quarantine: noQuarantine, Allowed: noneAllowed}, session: session, token: "TOKEN"}
}

// store adds a run that printed these consoles, one for each process, and returns its number.
func (s *site) store(t testing.TB, meta history.Meta, cell capture.Cell, consoles ...string) int64 {
	t.Helper()
	recording := &capture.Recording{Command: []string{"./t"}, Dir: "/shop", Cell: cell, Started: time.Now(), Duration: 1}
	var parts []*result.Report
	for at, console := range consoles {
		process := capture.Capture{Command: recording.Command, Console: capture.Bytes(console)}
		part, err := adapters.ReportOf(process, adapters.Reading{})
		if err != nil {
			t.Fatal(err)
		}
		part.MoveCaptures(at)
		recording.Captures, parts = append(recording.Captures, process), append(parts, part)
	}
	past, err := s.session.WriteHistory(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer past.Close()
	id, err := past.Add(meta, recording, result.Sum(parts...))
	if err != nil {
		t.Fatal(err)
	}
	return id
}

// answer is a page, and the test that asked for it.
type answer struct {
	*httptest.ResponseRecorder
	t testing.TB
}

func (s *site) ask(t testing.TB, request *http.Request) answer {
	got := answer{httptest.NewRecorder(), t}
	s.ServeHTTP(got, request)
	return got
}

func (s *site) get(t testing.TB, address view.Address) answer {
	path, _, _ := strings.Cut(strings.TrimPrefix(string(address), "./"), "#")
	return s.ask(t, httptest.NewRequest(http.MethodGet, ownAddress+path, nil))
}

// body is the page without its style and script.
func (a answer) body() string {
	_, body, _ := strings.Cut(a.Body.String(), "<body>")
	return body
}

func (a answer) is(status int) answer {
	a.t.Helper()
	if a.Code != status {
		a.t.Fatalf("the status is %d, not %d:\n%.3000s", a.Code, status, a.body())
	}
	return a
}

func (a answer) has(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if !strings.Contains(a.body(), part) {
			a.t.Errorf("%q is missing from:\n%.6000s", part, a.body())
		}
	}
	return a
}

func (a answer) lacks(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if strings.Contains(a.body(), part) {
			a.t.Errorf("%q is in:\n%.6000s", part, a.body())
		}
	}
	return a
}

func TestARunLeadsToItsLinesAndItsTests(t *testing.T) {
	s := newSite(t)
	id := s.store(t, history.Meta{Commit: "abcdef0123"}, capture.Cell{}, "1..2\nok - adds\nnot ok - rounds\n")
	s.get(t, view.RunAddress(id)).is(http.StatusOK).has("FAILED", "abcdef01", "$ ./t",
		`href="log?run=1&amp;capture=1&amp;line=3"`, `href="test?suite=&amp;name=adds"`)
}
