package web

import (
	"cmp"
	"fmt"

	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/diff"
	"runparity/parity/stored"
)

// comparison is the page of `diff BEFORE AFTER`, under a form to choose other runs.
func (r *request) comparison() (*view.Document, error) {
	if r.query.Get("before") == "" && r.query.Get("after") == "" {
		return r.choiceOfRuns()
	}
	before, beforeErr := r.runOf("before")
	after, afterErr := r.runOf("after")
	allowed, err := r.Allowed()
	if err := cmp.Or(beforeErr, afterErr, err); err != nil {
		return nil, err
	}
	comparison, err := diff.Runs(r.past, before, after, allowed)
	if err != nil {
		return nil, err
	}
	links := view.Links{
		view.Link("Both logs", view.LogsAddress(before.ID, after.ID)),
		view.Link("The other way round", view.ComparisonAddress(after.ID, before.ID)),
	}
	document := comparison.Document()
	document.Stamp = stored.StampOf(after, r.session.Secrets)
	document.Stamp.Command = r.session.OwnCommand("diff", fmt.Sprint(before.ID), fmt.Sprint(after.ID))
	document.Summary = append(document.Summary, view.Beside{links, formOfRuns(before, after)})
	return document, nil
}

func formOfRuns(before, after *history.Run) view.Form {
	field := func(name, label string, run *history.Run) view.Field {
		if run == nil {
			return view.Field{Name: name, Label: label}
		}
		return view.Field{Name: name, Label: label, Value: fmt.Sprint(run.ID)}
	}
	fields := []view.Field{field("before", "Before", before), field("after", "After", after)}
	return view.Form{To: view.CompareAddress, Fields: fields, Button: "Compare"}
}

const runsToChooseFrom = 50

func (r *request) choiceOfRuns() (*view.Document, error) {
	past, err := r.history()
	if err != nil {
		return nil, err
	}
	recent, err := past.List(history.Filter{Limit: runsToChooseFrom})
	if err != nil {
		return nil, err
	}
	document := &view.Document{Name: "Compare two runs"}
	if len(recent) == 0 {
		document.Blocks = view.Blocks{
			view.Plain.Line("No run is stored yet. Run your suite before a change and after it."), r.runCommand(),
		}
		return document, nil
	}
	before, after, err := newestPair(past, recent)
	document.Blocks = view.Blocks{
		formOfRuns(before, after), view.Faint.Line("A run is its number, last, last~N or a label."),
		view.Heading("Recent runs"), stored.Table(recent),
	}
	return document, err
}

// newestPair prefers a run and the last one like it, then two whole runs, such as the cells of a first matrix.
func newestPair(past *history.History, recent []*history.Run) (before, after *history.Run, err error) {
	asked := map[history.Job]bool{}
	for _, run := range recent {
		if run.Partial || asked[run.Job()] {
			continue
		}
		asked[run.Job()] = true
		earlier, err := past.Earlier(run)
		switch {
		case err != nil:
			return nil, nil, err
		case len(earlier) > 0:
			return earlier[0], run, nil
		case after == nil:
			after = run
		case before == nil:
			before = run
		}
	}
	return before, after, nil
}
