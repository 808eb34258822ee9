package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

// What only the HTML page of a comparison has.

// Stored is what a page shows of the sides that are stored runs.
type Stored struct {
	Runs    [2]int64 // before and after; 0 for a side that is none
	Moments [2]view.Moment
	PastOf  func(*result.Test) view.Block // may be nil
}

// gauges stand for the two sides.
func (c *Comparison) gauges() view.Block {
	var both view.Beside
	before, after := c.sums()
	for at, sum := range []Summary{before, after} {
		name := terminal.Shorten([]string{c.Before, c.After}[at], maxLabelBytes)
		gauge := view.Gauge{State: view.Faint.Of(sideNames[at]), Label: view.Plain.Of(name), Counts: sum.Counts}
		if sum.Score != nil && *sum.Score != (Score{}) {
			gauge.Aside = "against the witness: " + sum.Score.String()
		}
		if len(c.Captures) == 1 && !c.hasNamedCaptures() { // two executions, and no parser's opinion
			verdict := []Summary{c.Captures[0].Before, c.Captures[0].After}[at].Verdict
			gauge.State, gauge.Label.Text = view.Toned(verdict), sideNames[at]+": "+name
		}
		if run := c.Stored.Runs[at]; run != 0 {
			gauge.Label.Link, gauge.Aside = view.RunAddress(run), c.Stored.Moments[at].String()
		}
		if name != "" {
			both = append(both, gauge)
		}
	}
	return both
}

var sideNames = [2]string{"before", "after"}

// links leads from a change of two stored runs to all that the history has of it.
func (c *Comparison) links(change Change) (links view.Line) {
	runs := c.Stored.Runs
	if slices.Contains(runs[:], 0) {
		return nil
	} else if !change.isOfTest() {
		return view.Line{view.Link("Both logs", view.LogsAddress(runs[0], runs[1]))}
	}
	for at, test := range []*result.Test{change.Before, change.After} {
		if test != nil {
			address := view.ResultAddress(runs[at], reporters.TitleOf(test))
			links = append(links, view.Link(fmt.Sprint("In run ", runs[at]), address))
		}
	}
	name := history.NameOf(change.test())
	return append(links, view.Link("History", view.TestAddress(name.Suite, name.Name)),
		view.Link("Both logs", view.LogsAddress(runs[0], runs[1]).Of(name.Suite, name.Name)))
}

func (c *Comparison) pastOf(change Change) view.Block {
	if c.Stored.PastOf == nil || !change.isOfTest() {
		return nil
	}
	return c.Stored.PastOf(change.test())
}

// readings says what each parser, and the witness, made of the same lines.
func (c *Comparison) readings(change Change) view.Block {
	rows := []view.Line{readingOf(sideNames[0], change.Before), readingOf(sideNames[1], change.After)}
	if !change.isOfTest() {
		at := slices.IndexFunc(c.Captures, func(one Capture) bool { return one.Name == change.Capture })
		rows = []view.Line{c.Captures[at].Before.reading(sideNames[0]), c.Captures[at].After.reading(sideNames[1])}
	}
	if c.Before == "" {
		rows[0][0].Text, rows[1][0].Text = string(Approved), "the parser"
	} else if change.witnessed != nil {
		rows = append(rows, change.witnessed)
	}
	return Readings(rows...)
}

// Readings is a table of what some readers made of the same lines.
func Readings(rows ...view.Line) view.Block { return view.Grid(rows, "read by", "as", "") }

func readingOf(reader string, test *result.Test) view.Line {
	if test == nil {
		return view.Line{{Text: reader}, view.Faint.Of("no such test"), {}}
	}
	said := cmp.Or(test.FullName(), test.ID)
	if first := terminal.FirstLine(test.Shape().Message); first != "" {
		said += ": " + brief(first)
	}
	return view.Line{{Text: reader}, view.ToneOf(test.Status).Of(StatusWord(test)), {Text: said}}
}

func (s Summary) reading(reader string) view.Line {
	line := view.Line{{Text: reader}, view.ToneOf(s.Verdict).Of(cmp.Or(string(s.Verdict), "no verdict")), {}}
	if s.Counts.Total() > 0 {
		line[2].Text = s.Counts.String()
	}
	return line
}

// witnessOf is the reading of the witness that knows a change's test, or else of one that knows the whole run.
func (c *comparer) witnessOf(change Change) view.Line {
	for _, test := range []*result.Test{change.After, change.Before} {
		fact, by := c.ask(test)
		if own := by.knows[test]; own != nil || fact.Says == Wrong {
			return readingOf(string(by.Source), own)
		}
	}
	w := c.strongest(func(w *Witness) bool { return w.counted != 0 || w.Verdict != "" })
	if w == noWitness {
		return nil
	}
	return Summary{Verdict: w.Verdict, Counts: w.counts}.reading(string(w.Source) + ", of the whole run")
}

// pageOf is the evidence that only a page has room for.
func (c *Comparison) pageOf(change Change) view.Later {
	return func() view.Blocks {
		log := view.Log{Label: view.Plain.Line(cmp.Or(change.Capture, "log")), Rows: change.excerpt}
		lines := change.quoted(whole)
		switch {
		case len(change.Outputs) > 0:
			lines = change.Outputs
		case change.excerpt != nil:
			lines = view.Beside{view.If(len(log.Rows) > 0, log), c.readings(change)}
		}
		return view.Blocks{
			FirstFailure(sideNames[0], change.Before), FirstFailure(sideNames[1], change.After), lines, c.pastOf(change),
		}
	}
}

// FirstFailure shows why a test that passed on a retry needed one. It is nil for any other.
func FirstFailure(where string, test *result.Test) view.Block {
	if test == nil || !test.Flaky {
		return nil
	}
	label, shape := "first failure, "+where, test.Failure()
	if shape == (result.Shape{}) {
		return view.Fact{Label: label, Text: "it passed on a retry, and the runner did not say why it had failed"}
	}
	return failure(label, shape)
}

// RetryFold is for a test that differs in nothing but that it needed a retry.
func RetryFold(where string, test *result.Test) view.Block {
	body := func() view.Blocks { return view.Blocks{FirstFailure(where, test)} }
	return view.Fold{Tone: view.Warn, Badge: "flaky", Title: test.FullName(), Aside: where, Body: body}
}

func (c *Comparison) retries() view.Block {
	changed := map[*result.Test]bool{}
	for _, change := range c.Changes {
		changed[change.After] = true
	}
	others := slices.DeleteFunc(slices.Clone(c.Retried), func(test *result.Test) bool { return changed[test] })
	fold := func(test *result.Test) view.Block { return RetryFold(sideNames[1], test) }
	return view.Each(others, fold).Under("Passed on a retry")
}

// traceFold is for a trace that says more than the message, such as the error that caused this one.
func traceFold(shape result.Shape) view.Block {
	trace := strings.TrimSpace(shape.Trace)
	body := func() view.Blocks { return view.Blocks{view.Code{Text: trace}} }
	saysMore := cmp.Or(shape.Message, shape.Description) != "" && !strings.Contains(shape.Message, trace)
	return view.Only{In: view.HTML, Show: view.If(saysMore, view.Fold{Title: "Trace", Body: body})}
}
