package compare

import (
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/loglines"
)

// Log is a console with its secrets masked, and what runparity or a witness read from it. Either may be nil.
type Log struct {
	Console capture.Blob
	Report  *result.Report
}

// Quote gives each change that breaks parity the lines that show it, from the console that both sides read.
func (c *Comparison) Quote(log Log) error {
	return c.quote(log, func(change *Change) loglines.Query {
		query := loglines.OfTest(change.After, change.Before, change.known)
		query.Spans = loglines.OfTest(change.known).Spans // those of a side are of what its parser printed
		return query
	})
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
