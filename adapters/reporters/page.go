package reporters

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/logview"
)

// What only a run's HTML page has. A served page leads to the log, and a saved one quotes it.

// Document is the page of a stored run, for a server. Its number goes into the report's spans.
func Document(report *result.Report, run int64) *view.Document {
	report.NameRun(run)
	return summarise(report).document(nil)
}

// page lists each test once, so that the filter counts it once.
func (s *summary) page() view.Blocks {
	failures, flaky := inFolds(s.failures), inFolds(s.flaky)
	passed := slices.DeleteFunc(slices.Clone(s.Tests), func(test *result.Test) bool {
		return test.Status != result.Passed || test.Flaky
	})
	return view.Blocks{
		view.Each(failures, s.failure).Under("Failures"), testTable("More failures", s.failures[len(failures):]),
		view.Each(flaky, s.failure).Under("Flaky"), testTable("More that are flaky", s.flaky[len(flaky):]),
		testTable("Skipped or pending", s.notRun()), testTable("Passed", passed),
	}
}

// maxFolds is of each kind. Further tests have a row, with the start of their message.
const maxFolds = 400

func inFolds(tests []*result.Test) []*result.Test {
	return tests[:min(len(tests), maxFolds)]
}

const linesAround = 2

// quote reads the lines of all that has a fold. A page is worth having without them, and says why they are missing.
func (s *summary) quote(out *output) {
	var stretches []logview.Stretch
	want := func(span result.Span) {
		stretches = append(stretches, logview.Stretch{Span: span, Before: linesAround, After: linesAround, Tone: view.Bad})
	}
	for _, fatal := range s.fatals[:min(len(s.fatals), maxFolds)] {
		want(fatal.Span)
	}
	for _, test := range slices.Concat(inFolds(s.failures), inFolds(s.flaky)) {
		want(test.FirstFailure().Span)
	}
	rows, err := out.quote(stretches)
	s.quoted, s.unquoted = map[result.Span][]view.LogRow{}, err
	for i := range rows {
		s.quoted[stretches[i].Span] = rows[i]
	}
}

// quote returns the lines of each stretch, from the run's own captures or from those of the stored run that it names.
func (o *output) quote(stretches []logview.Stretch) ([][]view.LogRow, error) {
	rows, done := make([][]view.LogRow, len(stretches)), map[int32]bool{}
	for _, one := range stretches {
		run := one.Span.Run
		if done[run] {
			continue
		}
		done[run] = true
		own := slices.Clone(stretches)
		for i := range own {
			if own[i].Span.Run != run {
				own[i].Span = result.Span{}
			}
		}
		err := o.setting.withRecording(int64(run), func(recording *capture.Recording) error {
			found, err := logview.OfRecording(recording, own, o.setting.Secrets)
			for i := range found {
				rows[i] = append(rows[i], found[i]...)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (s *summary) logFold(span result.Span) view.Block {
	rows := s.quoted[span]
	if s.unquoted != nil && span.First > 0 {
		return view.Warn.Line("Its lines in the log could not be read: " + s.unquoted.Error())
	}
	return view.If(len(rows) > 0, view.Fold{
		Title: "In the log", Aside: linesOf(span), Body: func() view.Blocks { return view.Blocks{view.Log{Rows: rows}} },
	})
}

func linesOf(span result.Span) string {
	if span.Last <= span.First {
		return fmt.Sprint("line ", span.First)
	}
	return fmt.Sprintf("lines %d to %d", span.First, span.Last)
}

func logLink(span result.Span) view.Phrase {
	if address := view.LogAddress(span); address != "" {
		return view.Link("Log, "+linesOf(span), address)
	}
	return view.Phrase{}
}

func testAddress(test *result.Test) view.Address {
	return view.TestAddress(strings.Join(test.Suite, result.SuiteSeparator), test.OwnName())
}

func attemptFold(attempt *result.Test) view.Block {
	fold := view.Fold{
		Tone: view.ToneOf(attempt.Status), Badge: attempt.Status.String(), Title: fmt.Sprint("Attempt ", attempt.Retries+1),
		Aside: firstLine(attempt.Shape().Message), Links: view.Line{logLink(attempt.Span)},
		Body: func() view.Blocks { return shapeBlocks(attempt.Shape()) },
	}
	if attempt.Timed {
		fold.Aside = strings.TrimSpace(elapsed(attempt.Duration) + "  " + fold.Aside)
	}
	return fold
}
