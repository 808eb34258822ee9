package web

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/diff"
)

const (
	greenLog = "1..2\nok - adds\nrate is 19\nok - rounds\n"
	redLog   = "1..2\nok - adds\nrate is missing\nnot ok - rounds\n"
)

func siteWithARegression(t *testing.T) *site {
	s := newSite(t)
	s.store(t, history.Meta{Commit: "aaaaaaaa11", Group: "one"}, capture.Cell{}, greenLog)
	s.store(t, history.Meta{Commit: "bbbbbbbb22", Group: "two"}, capture.Cell{}, redLog)
	return s
}

func href(address view.Address) string { return `href="` + html.EscapeString(string(address)) + `"` }

func TestAComparisonLeadsToBothRunsAndTheirLogs(t *testing.T) {
	siteWithARegression(t).get(t, "compare?before=last~1&after=last").is(http.StatusOK).has(
		"Parity is broken", " at aaaaaaaa", " at bbbbbbbb", "rate is 19", "rate is missing", `class="calendar"`,
		href(view.RunAddress(1)), href(view.RunAddress(2)), `name="before" value="1"`,
		href(view.ResultAddress(1, "rounds")), href(view.ResultAddress(2, "rounds")),
		href(view.TestAddress("", "rounds")), href(view.LogsAddress(1, 2).Of("", "rounds")))
}

func TestAServedComparisonHasTheChangesOfTheSavedOne(t *testing.T) {
	s := siteWithARegression(t)
	options := diff.Options{Before: "1", After: "2", Page: true, Allowed: compare.NewAllowList(nil, time.Now())}
	saved, err := diff.Compare(context.Background(), s.session, options)
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := view.Draw(&page, saved.Document(), view.HTML|view.Served, false); err != nil {
		t.Fatal(err)
	}
	_, changes, _ := strings.Cut(page.String(), "<h2>")
	s.get(t, view.ComparisonAddress(1, 2)).has("<h2>" + changes)
}

func TestAComparisonHeedsWhatDiffAllows(t *testing.T) {
	s := siteWithARegression(t)
	s.Allowed = func() (*compare.AllowList, error) {
		return compare.NewAllowList([]compare.Allowance{{Test: "rounds", Reason: "issue 7"}}, time.Now()), nil
	}
	s.get(t, view.ComparisonAddress(1, 2)).has("Parity holds", "issue 7")
}

func TestAComparisonNeverReadsAFile(t *testing.T) {
	s := siteWithARegression(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"1", "old.tap"} {
		if err := os.WriteFile(name, []byte("1..1\nok - from a file\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s.get(t, view.ComparisonAddress(1, 2)).is(http.StatusOK).lacks("from a file")
	s.get(t, "compare?before=old.tap&after=2").is(http.StatusNotFound)
	s.get(t, "compare?before=1").is(http.StatusBadRequest).has("after")
}

func TestAComparisonOfNothingIsNotGreen(t *testing.T) {
	s := newSite(t)
	for range 2 {
		s.store(t, history.Meta{}, capture.Cell{}, "1..0\n")
	}
	s.get(t, view.ComparisonAddress(1, 2)).has("Nothing was proved").lacks(`<header class="good">`)
}

func TestTheFormOffersTheNewestRunsThatAreAlike(t *testing.T) {
	newSite(t).get(t, view.CompareAddress).is(http.StatusOK).has(" run -- ").lacks("<form")
	s := siteWithARegression(t)
	s.store(t, history.Meta{}, capture.CellOf(capture.Single, capture.PTY), greenLog)
	s.store(t, history.Meta{Partial: true}, capture.Cell{}, greenLog)
	s.get(t, view.CompareAddress).has(`name="before" value="1"`, `name="after" value="2"`, href(view.RunAddress(4)))
}

func TestASecretInColoursIsMaskedInBothLogs(t *testing.T) {
	s := newSite(t)
	s.store(t, history.Meta{}, capture.Cell{}, greenLog)
	s.store(t, history.Meta{}, capture.Cell{}, strings.Replace(redLog, "missing", "hunter2-\x1b[31mhunter2-hunter2", 1))
	s.get(t, view.ComparisonAddress(1, 2)).has("rate is ").lacks("hunter2")
}

func TestLongLogsAreLeftToTheirOwnPage(t *testing.T) {
	s := siteWithARegression(t)
	s.store(t, history.Meta{}, capture.Cell{}, redLog+strings.Repeat(strings.Repeat("x", 999)+"\n", 3000))
	s.get(t, view.ComparisonAddress(1, 3)).lacks("rate is missing").
		has("too long to quote", href(view.LogsAddress(1, 3).Of("", "rounds")))
}

func TestManyLargeDifferencesFitAPageAndEachSaysWhatChanged(t *testing.T) {
	const tests = 500
	s := newSite(t)
	for _, side := range []string{"old", "new"} {
		log := fmt.Appendf(nil, "1..%d\n", tests)
		for i := range tests {
			snapshot := strings.Repeat("    "+strings.Repeat("<"+side+">", 30)+"\n", 30)
			log = fmt.Appendf(log, "not ok - snapshot %d\n  ---\n  error: |-\n    %s-%d\n%s  ...\n", i, side, i, snapshot)
		}
		s.store(t, history.Meta{}, capture.Cell{}, string(log))
	}
	page := s.get(t, view.ComparisonAddress(1, 2)).has("new-499").body()
	if items := strings.Count(page, `class="item"`); items != tests || len(page) > 10_000_000 {
		t.Errorf("%d items in %d bytes", items, len(page))
	}
}
