package web

import (
	"fmt"
	"net/http"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/view"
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
