package nextest

import (
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// companion reads the JSON that --message-format puts in the same stream as
// the console. The console is live and tells every attempt, so only the names
// of ignored tests are news, unless the JSON proves to be of another run.
type companion struct {
	parser *jsonParser
	events []result.Event
	at     result.Span // the latest line
	early  bool        // some came before the console's summary
}

func newCompanion() *companion {
	c := &companion{}
	c.parser = newJSONParser(func(event result.Event) {
		if event.Kind != result.TestStarted {
			event.Place(c.at)
			c.events = append(c.events, event)
		}
	})
	return c
}

func (c *companion) line(line lines.Line, early bool) {
	c.early, c.at = c.early || early, result.At(line.Number)
	c.parser.Line(line)
}

// end returns the ignored tests of the console's run, or else all events of another run.
func (c *companion) end(claim result.Counts, summarised bool) (ignored []*result.Test, separate []result.Event) {
	c.parser.End()
	var seen result.Counts
	for _, event := range c.events {
		switch {
		case event.Kind == result.RunEnded:
			event.Ending.Format, event.Ending.Confidence = jsonName, result.Exact
		case event.Kind != result.TestFinished || event.Test.RawStatus() == result.Unfinished:
		case event.Test.Status == result.Skipped:
			ignored = append(ignored, event.Test)
		default:
			seen.Add(event.Test.Status, 1)
		}
	}
	surplus := seen.Passed > claim.Passed || seen.Failed > claim.Failed
	if summarised && (surplus || !c.early && seen.Total() != claim.Passed+claim.Failed) {
		return nil, c.events
	}
	return ignored, nil
}
