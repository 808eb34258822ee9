package adapters

import (
	"runparity/adapters/format"
	"runparity/adapters/result"
)

// Glimpses is for whoever watches a run, and would rather know early than for sure. No report depends on it.
type Glimpses interface {
	// Guess opens a run that weak lines suggest, such as TAP with no version. Observe hears of those only
	// once they are believed, which may be at the end of the output. forget is called then, or if they are not.
	Guess() (observe func(result.Event), forget func())
	// Amend says that a failure which was previewed has more text now.
	Amend(*result.Test)
}

// A guess reads lines a second time, so it has a limit.
const maxGuessedLines = 50_000

// guess is a parser that reads the backlog as it grows.
type guess struct {
	parser format.Parser
	format formatSet
	forget func()
	lines  int
	told   bool // of some outcome
}

// glimpse takes a line that was held, in a stream where no format has been found.
func (d *detector) glimpse(held heldLine) {
	glimpses := d.decoder.options.Glimpses
	if glimpses == nil || d.found {
		return
	}
	if g := &d.guess; held.weak != 0 && held.weak&g.format == 0 && !g.told {
		g.drop()
		observe, forget := glimpses.Guess()
		g.format, g.forget = only(held.weak.first()), forget
		g.parser = d.decoder.formats[held.weak.first()].New(func(event result.Event) {
			g.told = g.told || event.IsOutcome()
			d.decoder.awaited.note(event)
			observe(event)
		})
	}
	if g := &d.guess; g.parser != nil && g.lines < maxGuessedLines {
		g.lines++
		g.parser.Line(held.Line)
	}
}

func (g *guess) drop() {
	if g.parser != nil {
		g.forget()
		*g = guess{}
	}
}

// awaited is the last failure that was previewed. Its reader may have its text long before it hands it over.
type awaited struct {
	test *result.Test
	told result.Shape
}

func (a *awaited) note(event result.Event) {
	if event.Kind == result.TestPreviewed && event.Test.Status == result.Failed {
		a.test, a.told = event.Test, event.Test.Shape()
	} else if event.Kind == result.TestFinished && event.Test == a.test {
		*a = awaited{}
	}
}

func (a *awaited) amend(glimpses Glimpses) {
	if glimpses != nil && a.test != nil && a.test.Shape() != a.told {
		a.told = a.test.Shape()
		glimpses.Amend(a.test)
	}
}
