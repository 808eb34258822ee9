package digest

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

// grid has a mark for each test and night. It also counts the tests of those nights that it has no row for.
func (s *series) grid(nights []night, moments []view.Moment, rows int) (grid view.Calendar, leftOut int) {
	var runs []*history.Run
	for _, one := range nights {
		runs = append(runs, one.all()...)
	}
	others, leftOut, err := s.ledger.Tests(runs, rows)
	s.keep(err)
	grid = view.Calendar{Corner: "Tests, the troubled ones first", Moments: moments}
	marksOf := map[history.Track][]view.Phrase{}
	for _, name := range distinct(append(s.troubled(rows), others...), rows) {
		track := s.track(name)
		if marksOf[track] == nil {
			for _, one := range nights {
				marksOf[track] = append(marksOf[track], s.markOf(track, one))
			}
		}
		if len(s.ledger.Timeline(track, runs)) > 0 {
			leftOut--
		}
		// The index holds a name as it was stored, which may be before its secret was known.
		name = history.TestName{Suite: s.past.Secrets.Mask(name.Suite), Name: s.past.Secrets.Mask(name.Name)}
		row := view.CalendarRow{Title: view.Link(titleOf(name), view.TestAddress(name.Suite, name.Name))}
		fullName := name.String()
		for _, mark := range marksOf[track] {
			row.Marks = append(row.Marks, mark.To(mark.Link.At(fullName)))
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid, leftOut
}

func distinct(names []history.TestName, most int) (first []history.TestName) {
	met := map[history.TestName]bool{}
	for _, name := range names {
		if !met[name] && len(first) < most {
			met[name], first = true, append(first, name)
		}
	}
	return first
}

// troubled returns the tests of the series' entries. They get their rows in rounds, as entries get their lines.
func (s *series) troubled(rows int) []history.TestName {
	d := s.digest
	isTest := func(q Quarantined) bool { return q.run != 0 }
	kinds := [][]history.TestName{
		namesIn(s, d.Failing), namesIn(s, d.Flaky), namesIn(s, d.Silenced), namesIn(s, d.Fixed), namesIn(s, d.Slower),
		namesIn(s, only(d.Quarantined, isTest)),
	}
	chosen := map[history.TestName]bool{}
	for round := range rows {
		for _, names := range kinds {
			if round < len(names) && len(chosen) < rows {
				chosen[names[round]] = true
			}
		}
	}
	return only(slices.Concat(kinds...), func(name history.TestName) bool { return chosen[name] })
}

func namesIn[T listed](s *series, all []T) (names []history.TestName) {
	for _, one := range all {
		if test := one.test(); test.Label == s.label() {
			names = append(names, test.name())
		}
	}
	return names
}

// ending is what a test did in one run, the gravest first.
type ending int

const (
	didFail ending = iota
	didPassOnRetry
	didFailBeforeRestart
	didNotEnd
	didPass
	didSkip
	endings
)

var endingWords = [endings]string{
	"failed", "passed on a retry", "failed before its job was started again", "has no clear result", "passed", "skipped",
}

// endingOf takes from a run that was replaced only its failure, which no pass may hide.
func endingOf(outcome history.Outcome, replaced bool) (did ending, tells bool) {
	switch {
	case replaced:
		return didFailBeforeRestart, outcome.Failed()
	case outcome.Status == result.Failed:
		return didFail, true
	case outcome.PassedOnRetry:
		return didPassOnRetry, true
	case outcome.Status == result.Passed:
		return didPass, true
	case outcome.Status == result.Other:
		return didNotEnd, true
	default:
		return didSkip, true
	}
}

// markOf sums up what a test did in the cells of a night, and leads to the run in which it did worst.
func (s *series) markOf(track history.Track, one night) (mark view.Phrase) {
	var runs [endings][]*history.Run
	for _, outcome := range s.ledger.Timeline(track, one.all()) {
		if did, tells := endingOf(outcome, slices.Contains(one.replaced, outcome.Run)); tells {
			runs[did] = append(runs[did], outcome.Run)
		}
	}
	var done []ending
	for did := range endings {
		if len(runs[did]) > 0 {
			done = append(done, did)
		}
	}
	if len(done) == 0 {
		return mark
	}
	switch worst := done[0]; {
	case worst == didFail && len(runs[didPass])+len(runs[didPassOnRetry]) == 0:
		mark.Tone = view.Bad
	case worst <= didFailBeforeRestart:
		mark.Tone = view.Warn
	case worst == didPass:
		mark.Tone = view.Good
	default:
		mark.Tone = view.Faint
	}
	var texts []string
	for _, did := range done {
		text := endingWords[did]
		if len(done) > 1 {
			text += whereOf(runs[did])
		}
		texts = append(texts, text)
	}
	mark.Text, mark.Link = joined(texts...), view.RunAddress(runs[done[0]][0].ID)
	return mark
}

func whereOf(runs []*history.Run) string {
	var places []string
	for _, run := range runs {
		places = append(places, run.Place().String())
	}
	slices.Sort(places)
	places = slices.Compact(places)
	if strings.Join(places, "") == "" {
		return ""
	}
	return " in " + terminal.List(only(places, func(place string) bool { return place != "" }), mostNamed)
}

func titleOf(name history.TestName) string { return cmp.Or(name.String(), "a test without a name") }
