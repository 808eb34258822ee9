package web

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/logview"
	"runparity/history"
	"runparity/parity/match"
	"runparity/parity/stored"
)

// Some runners print a test's output before its result, so a side has lines above it too.
const (
	sideLinesBefore = 100
	sideLinesAfter  = 300
	sideBytes       = 100_000
	mostOffered     = 500
)

func (r *request) logs() (*view.Document, error) {
	left, err := r.logOf("left")
	if err != nil {
		return nil, err
	}
	right, err := r.logOf("right")
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.readMarks(left), r.readMarks(right)); err != nil {
		return nil, err
	}
	pairs := match.Reports(left.report, right.report, 0)
	notable := notablePairs(pairs, left.report, right.report)
	chosen, source := match.Pair{}, "No test differs or fails."
	if name := r.testName(); r.query.Has("name") {
		// Of namesakes, the one that differs is meant.
		chosen, source = pairNamed(name, slices.Concat(notable, pairs)), "Neither run has the test "+name.String()
	} else if len(notable) > 0 {
		chosen = notable[0]
	}
	test := cmp.Or(chosen.After, chosen.Before)
	if test != nil {
		source = "Aligned at " + reporters.TitleOf(test)
	}
	leftSide, err := r.logSide(left, chosen.Before, test != nil)
	if err != nil {
		return nil, err
	}
	rightSide, err := r.logSide(right, chosen.After, test != nil)
	if err != nil {
		return nil, err
	}
	return &view.Document{
		Name:    fmt.Sprintf("Logs of %s and %s", stored.Title(left.Run), stored.Title(right.Run)),
		Verdict: view.Verdict{Source: source},
		Stamp:   stored.StampOf(right.Run, r.session.Secrets),
		Blocks: view.Blocks{
			besideLinks(left.ID, right.ID, chosen, notable), view.Beside{leftSide, rightSide},
			offered(left.Run, right.Run, notable),
		},
	}, nil
}

// notablePairs are the tests whose outcomes differ, then those that one side lacks, then those that fail on both.
func notablePairs(pairs []match.Pair, left, right *result.Report) []match.Pair {
	var differing, lacking, failing []match.Pair
	leftNames, rightNames := left.FullyNamed(), right.FullyNamed()
	for _, pair := range pairs {
		test := cmp.Or(pair.After, pair.Before)
		isBad := test.Status == result.Failed || test.Flaky
		switch {
		case pair.Before != nil && pair.After != nil && statusOf(pair.Before) != statusOf(pair.After):
			differing = append(differing, pair)
		case pair.Before != nil && pair.After != nil:
			if isBad {
				failing = append(failing, pair)
			}
		case isBad:
			differing = append(differing, pair)
		// A side that leaves its passes unnamed does not lack them.
		case pair.Before == nil && leftNames.Has(test.Status), pair.After == nil && rightNames.Has(test.Status):
			lacking = append(lacking, pair)
		}
	}
	return slices.Concat(differing, lacking, failing)
}

func pairNamed(name history.TestName, pairs []match.Pair) match.Pair {
	isNamed := func(test *result.Test) bool {
		return test != nil && test.OwnName() == name.Name && history.NameOf(test) == name
	}
	for _, pair := range pairs {
		if isNamed(pair.Before) || isNamed(pair.After) {
			return pair
		}
	}
	return match.Pair{}
}

// logSide shows a run's log at a test. With none to align at, it shows its first failure of any kind, or its start.
func (r *request) logSide(log *storedLog, test *result.Test, aligned bool) (view.Block, error) {
	label := view.Line{view.Link(stored.Title(log.Run), view.RunAddress(log.ID))}
	var span result.Span
	switch {
	case test != nil:
		span, label = cmp.Or(test.FirstFailure().Span, test.Span), append(label, statusOf(test))
		if span.First == 0 {
			label = append(label, view.Plain.Of("No line of this log names the test"))
		}
	case aligned:
		label = append(label, statusOf(nil), view.Plain.Of("This run does not name the test"))
	default:
		span = log.marks.worst()
	}
	capture, line := span.CaptureNumber(), max(int(span.First), 1)
	if capture > len(log.captures) {
		return view.Log{Label: label, Rows: []view.LogRow{view.LogRemark("This run has no log.")}}, nil
	}
	console, err := r.consoleTo(log.Run, capture, line)
	if err != nil {
		return nil, err
	}
	window := logview.Window{Line: line, Before: sideLinesBefore, After: sideLinesAfter, Bytes: sideBytes}
	page, err := console.Page(console.chunks, window, r.session.Secrets)
	log.marks.mark(page.Rows, log.ID, capture)
	choose(page.Rows, span)
	rows := linked(page.Rows, func(line int) view.Address { return lineAddress(log.ID, capture, line) })
	if page.More {
		rows = append(rows, view.LogRemark("The whole log goes on."))
	}
	if len(log.captures) > 1 {
		label = append(label, view.Plain.Of(r.captureName(log, capture)))
	}
	whole := cmp.Or(lineAddress(log.ID, capture, int(span.First)), view.ConsoleAddress(log.ID))
	return view.Log{Label: append(label, view.Plain.Of("·"), view.Link("whole log", whole)), Rows: rows}, err
}

func alignedAt(left, right int64, pair match.Pair) view.Address {
	test := cmp.Or(pair.After, pair.Before)
	if test == nil {
		return view.LogsAddress(left, right)
	}
	name := history.NameOf(test)
	return view.LogsAddress(left, right).Of(name.Suite, name.Name)
}

func besideLinks(left, right int64, chosen match.Pair, notable []match.Pair) view.Block {
	var steps view.Links
	at := slices.Index(notable, chosen)
	if at > 0 {
		steps = append(steps, view.Link("↑ Previous test", alignedAt(left, right, notable[at-1])))
	}
	if at >= 0 {
		steps = append(steps, view.Plain.Of(fmt.Sprintf("test %d of %d", at+1, len(notable))))
	}
	if at+1 < len(notable) {
		steps = append(steps, view.Link("↓ Next test", alignedAt(left, right, notable[at+1])))
	}
	return view.Toolbar{view.Links{
		view.Link("Compare the runs", view.ComparisonAddress(left, right)),
		view.Link("Swap sides", alignedAt(right, left, chosen)),
	}, steps}
}

// offered lists the tests that are worth aligning at.
func offered(left, right *history.Run, notable []match.Pair) view.Block {
	shown := notable[:min(len(notable), mostOffered)]
	table := view.TableOf(shown, func(pair match.Pair) view.Line {
		name := view.Link(reporters.TitleOf(cmp.Or(pair.After, pair.Before)), alignedAt(left.ID, right.ID, pair))
		return view.Line{statusOf(pair.Before), statusOf(pair.After), name}
	}, fmt.Sprint("Run ", left.ID), fmt.Sprint("Run ", right.ID), "Test")
	table.Filtered, table.Names = true, 2
	more := fmt.Sprintf("%d more are not shown; the comparison of the runs has them.", len(notable)-len(shown))
	return view.If(len(shown) > 0, view.Heading("Tests that differ or fail"), table,
		view.If(len(notable) > len(shown), view.Warn.Line(more)))
}
