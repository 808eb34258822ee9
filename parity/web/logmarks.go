package web

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// logMark is a result, as it stands beside its lines.
type logMark struct {
	span    result.Span // its Capture counts from 1
	tone    view.Tone
	status  string
	test    *result.Test // or else
	text    string       // of an error or a doubt
	hasItem bool         // on the run's page, under its title
}

func (m logMark) title() string {
	if m.test != nil {
		return reporters.TitleOf(m.test)
	}
	return m.text
}

// isTrouble is true of all that a reader steps through as failures.
func (m logMark) isTrouble() bool { return m.tone == view.Bad || m.tone == view.Warn }

// toneOrder says which tone a line of several results gets: the last.
var toneOrder = []view.Tone{view.Plain, view.Faint, view.Good, view.Warn, view.Bad}

func weightOf(tone view.Tone) int { return slices.Index(toneOrder, tone) }

// logMarks are those of a run, by capture and first line. Of one line, the worst comes first.
type logMarks []logMark

func marksOf(report *result.Report) logMarks {
	marks := make(logMarks, 0, len(report.Tests))
	marks.addReport(report, false)
	slices.SortStableFunc(marks, func(a, b logMark) int {
		if order := comparePlaces(a.span, b.span); order != 0 {
			return order
		}
		return weightOf(b.tone) - weightOf(a.tone)
	})
	return marks
}

func comparePlaces(a, b result.Span) int {
	return cmp.Or(cmp.Compare(a.Capture, b.Capture), cmp.Compare(a.First, b.First))
}

func (m *logMarks) addReport(report *result.Report, replaced bool) {
	add := func(mark logMark) {
		mark.span.Capture, mark.span.Last = int32(mark.span.CaptureNumber()), max(mark.span.First, mark.span.Last)
		if replaced {
			mark.tone, mark.status, mark.hasItem = view.Warn, mark.status+", in a replaced run", false
		}
		if mark.span.First > 0 {
			*m = append(*m, mark)
		}
	}
	for _, test := range report.Tests {
		status := statusOf(test)
		add(logMark{span: test.Span, tone: status.Tone, status: status.Text, test: test, hasItem: true})
		for _, attempt := range test.Attempts() {
			if status := statusOf(attempt); attempt.Span != test.Span {
				words := fmt.Sprintf("attempt %d %s", attempt.Retries+1, status.Text)
				add(logMark{span: attempt.Span, tone: status.Tone, status: words, test: test, hasItem: true})
			}
		}
	}
	for _, failure := range report.Errors {
		add(logMark{span: failure.Span, tone: view.Bad, status: "error", text: failure.String(), hasItem: true})
	}
	for _, doubt := range report.Doubts {
		add(logMark{span: doubt.Span, tone: view.Warn, status: "not trusted", text: doubt.String()})
	}
	for _, old := range report.Superseded {
		m.addReport(old, true)
	}
}

func statusOf(test *result.Test) view.Phrase {
	if test == nil {
		return view.Faint.Of("no result")
	}
	return view.Outcome(test.Status, test.Flaky)
}

// at returns the result that starts at a place, or else the innermost that holds it, or none.
func (m logMarks) at(place result.Span) (found logMark) {
	for _, mark := range m {
		holds := mark.span.Capture == place.Capture && mark.span.First <= place.First && place.First <= mark.span.Last
		if holds && mark.span.First > found.span.First {
			found = mark
		}
	}
	return found
}

// troubles are the places at which some start.
func (m logMarks) troubles() (places []result.Span) {
	for _, mark := range m {
		if mark.isTrouble() && (len(places) == 0 || comparePlaces(places[len(places)-1], mark.span) != 0) {
			places = append(places, mark.span)
		}
	}
	return places
}

// worst returns the lines of the first failure or error, or else of the first other trouble, or none.
func (m logMarks) worst() result.Span {
	var found logMark
	for _, mark := range m {
		if mark.isTrouble() && weightOf(mark.tone) > weightOf(found.tone) {
			found = mark
		}
	}
	return found.span
}

// A line of dots, or a report on one line, has more results than are worth naming.
const (
	mostNotes     = 4
	mostNoteBytes = 160
)

// mark sets the results of a capture beside its rows, which follow one another.
func (m logMarks) mark(rows []view.LogRow, run int64, capture int) {
	if len(rows) == 0 {
		return
	}
	starting := make([]int, len(rows))
	for _, mark := range m {
		first, last := int(mark.span.First)-rows[0].Number, int(mark.span.Last)-rows[0].Number
		if int(mark.span.Capture) != capture || last < 0 || first >= len(rows) {
			continue
		}
		for at := max(first, 0); at <= min(last, len(rows)-1); at++ {
			if rows[at].Tone != mark.tone && weightOf(mark.tone) > weightOf(rows[at].Tone) {
				rows[at].Tone = mark.tone
			}
		}
		at := max(first, 0)
		if starting[at]++; starting[at] <= mostNotes {
			rows[at].Notes = append(rows[at].Notes, mark.notes(run, first < 0)...)
		}
	}
	for at, count := range starting {
		if count > mostNotes {
			more := fmt.Sprintf("and %d more", count-mostNotes)
			rows[at].Notes = append(rows[at].Notes, view.Link(more, view.RunAddress(run)))
		}
	}
}

func (m logMark) notes(run int64, startedEarlier bool) view.Line {
	address := view.RunAddress(run)
	if m.hasItem {
		address = view.ResultAddress(run, m.title())
	}
	notes := view.Line{m.tone.Of(m.status), view.Link(terminal.Shorten(m.title(), mostNoteBytes), address)}
	if startedEarlier {
		notes = append(notes, view.Plain.Of(fmt.Sprint("from line ", m.span.First)))
	}
	return notes
}

// choose has a page open at the rows of a span.
func choose(rows []view.LogRow, span result.Span) {
	for at, row := range rows {
		rows[at].Chosen = int(span.First) <= row.Number && row.Number <= int(span.Last)
	}
}
