package compare

import (
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view"
	"runparity/parity/loglines"
)

// Log is a console with its secrets masked, and what runparity or a witness read from it. Either may be nil.
type Log struct {
	Console capture.Blob
	Report  *result.Report
}

// Quote gives each change that breaks parity the lines that show it, from the console that both sides read.
func (c *Comparison) Quote(log Log) error {
	return c.quote(log, (*Change).queryOfTest)
}

func (c *Change) queryOfTest() loglines.Query {
	query := loglines.OfTest(c.After, c.Before, c.known)
	query.Spans = loglines.OfTest(c.known).Spans // those of a side are of what its parser printed
	return query
}

// QuoteSides is Quote for two executions. A test that is gone is shown by BEFORE's log, and all else by AFTER's.
func (c *Comparison) QuoteSides(before, after Log) error {
	before.Report = nil
	err := c.quote(before, func(change *Change) (query loglines.Query) {
		if change.After == nil {
			query = loglines.OfTest(change.Before)
		}
		return query
	})
	if err != nil {
		return err
	}
	return c.quote(after, func(change *Change) loglines.Query { return loglines.OfTest(change.After) })
}

func (c *Comparison) quote(log Log, ofTest func(*Change) loglines.Query) error {
	if log.Console == nil || c.Captures[0].After.Crash != nil {
		return nil
	}
	var changes []*Change
	var queries []loglines.Query
	for i := range c.Changes {
		switch change := &c.Changes[i]; {
		case !change.needsAllowance():
		case change.isOfTest():
			changes, queries = append(changes, change), append(queries, ofTest(change))
		case change.Name == "" && change.Crash == nil && log.Report != nil:
			changes, queries = append(changes, change), append(queries, change.queryOfRun(log.Report))
		}
	}
	found, err := loglines.Find(log.Console, queries)
	for i, lines := range found {
		if len(lines) > 0 {
			changes[i].Lines = lines
		}
	}
	return err
}

// queryOfRun shows totals and summaries by the end of the log, where they stand.
func (c Change) queryOfRun(report *result.Report) loglines.Query {
	for _, field := range c.Fields() {
		if field == "verdict" || field == "errors" || field == "trust" {
			return loglines.OfRun(report)
		}
	}
	return loglines.OfRun(nil)
}

// MostShown is how many changes of two results get their logs on a page.
const MostShown = 300

// shown lists the changes in a capture that a page has logs for: first those that break parity.
func (c *Comparison) shown(capture string) []*Change {
	var breaking, others []*Change
	for i := range c.Changes {
		switch change := &c.Changes[i]; {
		case change.Capture != capture:
		case !change.isOfTest() && change.Name != "", change.Crash != nil: // a path of JSON, or a parser's own fault
		case change.Breaks():
			breaking = append(breaking, change)
		default:
			others = append(others, change)
		}
	}
	all := slices.Concat(breaking, others)
	return all[:min(len(all), MostShown)]
}

// Show is Quote for a page, which also has the lines of a change for the better.
func (c *Comparison) Show(log Log, secrets *secret.Masker) error {
	if log.Console == nil || c.Captures[0].After.Crash != nil {
		return nil
	}
	changes := c.shown(c.Captures[0].Name)
	queries := make([]loglines.Query, len(changes))
	for i, change := range changes {
		queries[i] = change.queryOfTest()
		if !change.isOfTest() {
			queries[i] = change.queryOfRun(log.Report)
		}
	}
	rows, err := loglines.Excerpts(log.Console, secrets, queries, view.Warn)
	for i := range rows {
		changes[i].excerpt = append([]view.LogRow{}, rows[i]...)
	}
	return err
}

// ShowSides is QuoteSides for a page, which sets the two logs side by side. It is for the changes in one capture.
func (c *Comparison) ShowSides(capture string, before, after loglines.Side) error {
	changes := c.shown(capture)
	subjects := make([]loglines.Subject, len(changes))
	for i, change := range changes {
		tests := [2]*result.Test{change.Before, change.After}
		if change.rename != nil {
			tests = [2]*result.Test{change.rename.old, change.rename.fresh}
		}
		// A test that a baseline did not get to is taken from an older run, whose lines these are not.
		if !slices.Contains(before.Report.Tests, tests[0]) && tests[0] != nil {
			tests[0] = new(*tests[0])
			tests[0].Span, tests[0].Flaky = result.Span{}, false
		}
		subjects[i].Tests = tests
	}
	outputs, err := loglines.Beside([2]loglines.Side{before, after}, subjects)
	for i := range outputs {
		changes[i].Outputs = outputs[i]
	}
	return err
}
