package web

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/view"
	"runparity/fixtures/live"
	"runparity/history"
)

func TestTheOverviewLeadsToResultsTestsAndRuns(t *testing.T) {
	s := newSite(t)
	s.store(t, history.Meta{Label: "docs", Commit: "aaaaaaaa11"}, capture.Cell{}, "1..1\nok - spells\n")
	s.store(t, history.Meta{Label: "nightly", Commit: "aaaaaaaa11"}, capture.Cell{}, "1..2\nok - adds\nok - <b>\n")
	s.store(t, history.Meta{Label: "nightly", Commit: "bbbbbbbb22"}, capture.Cell{}, "1..2\nok - adds\nnot ok - <b>\n")
	s.get(t, view.OverviewAddress).is(http.StatusOK).lacks("<b></").has(
		"Red: 1 newly failing", "commit <code>bbbbbbbb</code>", "history digest</code>", `data-from="live"`,
		"Flake rate", "spells", `href="./?label=docs&amp;since=14d"`, `href="test?suite=&amp;name=%3Cb%3E">History`,
		fmt.Sprintf(`href="%s">In run 3`, view.ResultAddress(3, "<b>")),
		fmt.Sprintf(`href="%s">✓`, view.ResultAddress(2, "<b>")))
	s.get(t, view.OverviewAddress.With("label", "docs").With("since", "2w")).is(http.StatusOK).lacks("adds").has(
		"Green", "history digest --label docs --since 2w</code>", "All labels")
	s.get(t, view.OverviewAddress.With("label", "weekly")).is(http.StatusBadRequest).has("weekly")
	s.get(t, view.OverviewAddress.With("since", "soon")).is(http.StatusBadRequest).has("is no age")
}

func TestAnOverviewWithNoRunInItsPeriodIsNotGreen(t *testing.T) {
	s := newSite(t)
	s.get(t, view.OverviewAddress).is(http.StatusOK).lacks(`class="good"`).has(
		"No runs are stored yet", " run -- ", `data-from="live"`)
	s.store(t, history.Meta{}, capture.Cell{}, "1..1\nok - adds\n")
	s.get(t, view.OverviewAddress.With("since", "0s")).is(http.StatusOK).has(
		`<header class="warn">`, "No run is younger than 0s", "adds", "--since 1d</code>")
}

func TestAnOverviewIsNotGreenAfterACallThatTheHistoryDoesNotTell(t *testing.T) {
	const (
		ended     = `"Ended":"2027-01-01T00:00:00Z",`
		lintFails = ended + `"Verdict":"failed","Rows":[{"Label":"lint","Verdict":"failed"}]`
		passes    = ended + `"Verdict":"passed","Rows":[{"Label":"%s","Verdict":"passed"}]`
		provoked  = `"Rows":[{"Label":"seed=1","Started":"2027-01-01T00:00:00Z","Verdict":"failed"}]`
		killed    = `"Rows":[]`
		later     = time.Minute // than the stored run; a file from the future is not fresh
	)
	for name, test := range map[string]struct {
		calls []string // the last to start first
		heard time.Duration
		want  string // empty for green
	}{
		"a failed linter":       {[]string{lintFails}, -time.Hour, "failed · lint failed"},
		"another phase since":   {[]string{fmt.Sprintf(passes, "test"), lintFails}, later, "lint failed"},
		"that phase since":      {[]string{fmt.Sprintf(passes, "lint"), lintFails}, later, ""},
		"before the period":     {[]string{lintFails}, -1000 * time.Hour, ""},
		"killed":                {[]string{killed}, later, "interrupted"},
		"killed before the run": {[]string{killed}, -time.Hour, ""},
		"a cell never started":  {[]string{ended + `"Rows":[{"Label":"pty"}]`}, later, "stopped early"},
		"killed in the night":   {[]string{`"Rows":[{"Run":1}]`}, -time.Hour, "interrupted"},
		"not stored":            {[]string{ended + `"Trouble":"the disk is full"`}, later, "ended · the disk is full"},
		"failures on purpose":   {[]string{ended + provoked}, later, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.store(t, history.Meta{}, capture.Cell{}, onePass)
			folder := string(s.session.Ongoing())
			for at, call := range test.calls {
				live.Write(t, folder, fmt.Sprint(at), `{"Command":"runparity x",`+call+"}")
				err := os.Chtimes(filepath.Join(folder, fmt.Sprint(at)), time.Time{}, time.Now().Add(test.heard))
				if err != nil {
					t.Fatal(err)
				}
			}
			if page := s.get(t, view.OverviewAddress); test.want == "" {
				page.has(`<header class="good">`)
			} else {
				page.has(`<header class="warn">`, "1 call did not pass", test.want, `-0"`)
			}
		})
	}
}

func TestARedOverviewDoesNotRepeatABrokenParity(t *testing.T) {
	s := newSite(t)
	s.store(t, history.Meta{}, capture.Cell{}, "1..1\nnot ok - adds\n")
	publisher := s.publish("runparity matrix")
	s.session.Board.PassOver("parity", "failed", "")
	publisher.End(nil)
	s.get(t, view.LiveAddress).has("parity failed")
	s.get(t, view.OverviewAddress).has("Red").lacks("parity failed")
}
