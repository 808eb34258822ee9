package loglines

import (
	"cmp"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view"
)

// Side is one of two executions.
type Side struct {
	Name     string
	Captures []capture.Capture // with their secrets masked; none where it left no console
	Report   *result.Report    // its spans are of those
	Secrets  *secret.Masker
}

// SideOf masks the secrets of a recording.
func SideOf(name string, recording *capture.Recording, report *result.Report, secrets *secret.Masker) Side {
	side := Side{name, slices.Clone(recording.Captures), report, secrets}
	for i, process := range side.Captures {
		side.Captures[i].Console = secrets.Blob(process.Console)
	}
	return side
}

// Subject is a test as each side has it or, where neither does, a file or else the whole run.
type Subject struct {
	Tests [2]*result.Test
	File  string
}

// Beside sets the output of two executions side by side, for each subject.
func Beside(sides [2]Side, subjects []Subject) ([]view.Beside, error) {
	columns := [2]*column{newColumn(sides[0], subjects, 0), newColumn(sides[1], subjects, 1)}
	if err := cmp.Or(columns[0].outline(), columns[1].outline()); err != nil {
		return nil, err
	}
	both := make([]view.Beside, len(subjects))
	for at, own := range columns {
		if err := own.fill(columns[1-at]); err != nil {
			return nil, err
		}
		for i, one := range own.panes {
			if len(one.log.Rows) > 0 {
				both[i] = append(both[i], one.log)
			}
		}
	}
	return both, nil
}

// column is one side, with a pane for each subject.
type column struct {
	Side
	panes    []pane
	members  map[int][]int    // the panes of each capture
	outlines map[int]*outline // of those captures
}

// pane is what one side shows of one subject.
type pane struct {
	query   Query
	capture int // from 0
	tone    view.Tone
	absent  bool // the test did not run on this side, and so printed nothing
	log     view.Log
}

func newColumn(side Side, subjects []Subject, at int) *column {
	c := &column{Side: side, members: map[int][]int{}, outlines: map[int]*outline{}}
	for i, subject := range subjects {
		query, state := side.ask(subject.Tests[at], subject.Tests[1-at], subject.File)
		file := subject.File
		if test := cmp.Or(subject.Tests[at], subject.Tests[1-at]); test != nil {
			file = test.File
		}
		one := pane{query: query, capture: side.captureOf(query, file), tone: cmp.Or(state.Tone, view.Warn)}
		one.absent = subject.Tests[at] == nil && subject.Tests[1-at] != nil && side.Report.Trusted()
		elsewhere := func(span result.Span) bool { return indexOf(span) != one.capture }
		one.query.Spans = slices.DeleteFunc(one.query.Spans, elsewhere)
		one.log.Label = view.Line{state, view.Plain.Of(side.Name)}
		if one.capture < len(side.Captures) && side.Captures[one.capture].Console != nil {
			c.members[one.capture] = append(c.members[one.capture], i)
			if len(side.Captures) > 1 {
				one.log.Label = append(one.log.Label, view.Faint.Of(side.Captures[one.capture].Name))
			}
		}
		c.panes = append(c.panes, one)
	}
	return c
}

// ask also returns what became of the subject on this side.
func (s Side) ask(own, other *result.Test, file string) (Query, view.Phrase) {
	switch {
	case own != nil:
		query := OfTest(own)
		if own.Flaky {
			query.Spans = []result.Span{own.FirstFailure().Span, own.Span}
		}
		return query, view.Outcome(own.Status, own.Flaky)
	case other != nil:
		return Query{Names: OfTest(other).Names, OrEnd: !s.Report.Trusted()}, view.Faint.Of("no result")
	case file == "":
		return OfRun(s.Report), view.Toned(s.Report.Verdict())
	}
	query := Query{Names: []string{file}, OrEnd: true}
	if at := slices.IndexFunc(s.Report.Errors, func(err result.RunError) bool { return err.File == file }); at >= 0 {
		query.Spans = []result.Span{s.Report.Errors[at].Span}
	}
	return query, view.Toned(s.Report.Verdict())
}

func indexOf(span result.Span) int { return span.CaptureNumber() - 1 }

// captureOf goes by the file where no reader saw the subject, as when a pass is only a dot.
func (s Side) captureOf(query Query, file string) int {
	for _, span := range query.Spans {
		if span.First > 0 {
			return indexOf(span)
		}
	}
	if len(s.Captures) < 2 || file == "" {
		return 0
	}
	if at := slices.IndexFunc(s.Captures, func(process capture.Capture) bool { return process.Name == file }); at >= 0 {
		return at
	}
	for _, test := range s.Report.Tests {
		if test.File == file && test.Span.First > 0 {
			return indexOf(test.Span)
		}
	}
	return 0
}

func (c *column) outline() (err error) {
	spans := map[int][]result.Span{}
	for _, test := range c.Report.Tests {
		spans[indexOf(test.Span)] = append(spans[indexOf(test.Span)], test.Span)
	}
	for at := range c.members {
		c.outlines[at], err = outlineOf(c.Captures[at].Console, spans[at])
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *column) fill(other *column) error {
	for at := range c.members {
		if err := c.fillFrom(at, other); err != nil {
			return err
		}
	}
	return nil
}

// fillFrom reads one capture for all its panes.
func (c *column) fillFrom(at int, other *column) error {
	var queries []Query
	for _, i := range c.members[at] {
		queries = append(queries, c.panes[i].query)
	}
	found, err := Find(c.Captures[at].Console, queries)
	if err != nil {
		return err
	}
	var excerpts []Excerpt
	notIn := map[*outline][]int{nil: nil} // the other side may have no console
	for n, i := range c.members[at] {
		theirs := other.outlines[other.panes[i].capture]
		if _, known := notIn[theirs]; !known {
			notIn[theirs] = c.outlines[at].notIn(theirs)
		}
		excerpt := Excerpt{Lines: found[n], Spans: queries[n].Spans, Tone: c.panes[i].tone}
		if !c.panes[i].absent {
			excerpt.strays = straysNear(notIn[theirs], found[n])
		}
		excerpts = append(excerpts, excerpt)
	}
	rows, err := Rows(c.Captures[at].Console, c.Secrets, excerpts...)
	for n := range rows {
		if len(found[n]) == 0 {
			rows[n] = append(rows[n], view.LogRemark("No line of this log names it."))
		}
		c.panes[c.members[at][n]].log.Rows = rows[n]
	}
	return err
}
