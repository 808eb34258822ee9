package adapters

import (
	"slices"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

// weakRun is what one parser made of the backlog's weak lines, before anything is believed.
type weakRun struct {
	format int
	line   int // the last line that looked like its format
	events []result.Event
	own    []int // its lines, by their place in the backlog
}

// weakRuns tries each format that has a weak line of its own in the backlog,
// and returns, in the file's order, what reads as complete runs: a red bare
// summary must not vanish because a run in another format follows it.
func (d *detector) weakRuns(claimed formatSet) []*weakRun {
	if d.backlog.weak&^claimed == 0 {
		return nil
	}
	var runs []*weakRun
	tried := claimed
	for _, held := range d.backlog.held {
		for held.weak&claimed == 0 && held.weak&^tried != 0 {
			index := (held.weak &^ tried).first()
			tried |= only(index)
			read := d.readAs(0, index)
			// An exit code speaks of a run before it. With none, a failure still counts: its output may be unreadable.
			endsARun := emitted(read, isAfterword) && (d.found || runs != nil)
			if emitted(read, isProperEnd) || emitted(read, isBadExit) || endsARun {
				claimed, runs = claimed|only(index), append(runs, read...)
			} else {
				d.awaitSummary(read)
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b *weakRun) int { return a.line - b.line })
	return runs
}

// awaitSummary holds a run that was announced and has not ended. Its tests may print another
// format, so its summary can still come. If none does it was killed, whatever else is green.
func (d *detector) awaitSummary(read []*weakRun) {
	isCrash := func(at int) bool { return d.backlog.held[at].sign != nil && d.backlog.held[at].sign.Certain }
	for _, run := range read {
		// Lines with no header may be chance, or the answer to --version, but not if a crash follows.
		crashed := len(run.events) > 0 && slices.ContainsFunc(run.own, isCrash)
		if d.unended == nil && (crashed || slices.ContainsFunc(run.events, isAnnounced)) {
			d.unended = &weakRun{format: run.format, events: run.events}
		}
	}
}

// readAs reads the backlog after a line as one format, afresh after each line that looks like another.
func (d *detector) readAs(after, index int) []*weakRun {
	var runs []*weakRun
	var parser format.Parser
	start := func() {
		run := &weakRun{format: index}
		runs = append(runs, run)
		parser = d.newParser(index, func(event result.Event) { run.events = append(run.events, event) })
	}
	start()
	for at, held := range d.backlog.held {
		if held.Number <= after {
			continue
		}
		if run := runs[len(runs)-1]; held.weak&only(index) != 0 {
			run.line = held.Number
		} else if held.weak != 0 && run.line != 0 && parser.Idle() {
			parser.End()
			start()
		}
		if run := runs[len(runs)-1]; d.feed(parser, index, held) {
			run.own = append(run.own, at)
		}
	}
	parser.End()
	return runs
}

func emitted(runs []*weakRun, holds func(result.Event) bool) bool {
	return slices.ContainsFunc(runs, func(run *weakRun) bool { return slices.ContainsFunc(run.events, holds) })
}

func isProperEnd(event result.Event) bool {
	return event.Kind == result.RunEnded && event.Ending.Complete
}

func isAnnounced(event result.Event) bool {
	return event.Kind == result.RunEnded && event.Ending.Announced
}

// continues reports the end of a run that had no start of its own, or that fails anyway.
func continues(event result.Event) bool {
	startless := event.Kind == result.RunEnded && event.Ending.Stated != 0 && !event.Ending.Announced
	return startless || event.Kind == result.RunEnded && !event.Ending.Complete
}

// isAfterword reports an event that speaks of an earlier run, and is none itself.
func isAfterword(event result.Event) bool {
	return event.Kind == result.ExitStated || event.Kind == result.BuildResumed
}

func isBadExit(event result.Event) bool { return event.Kind == result.ExitStated && event.Code != 0 }

func isResult(event result.Event) bool {
	return event.Kind == result.TestFinished || event.Kind == result.RunErred
}

func (d *detector) accept(runs []*weakRun) {
	for _, run := range runs {
		emit := d.open(run.format)
		for _, event := range run.events {
			d.found = true
			emit(event)
			if d.unended != nil && d.unended.format == run.format && continues(event) {
				d.unended = nil
			}
		}
		if slices.ContainsFunc(run.events, func(event result.Event) bool { return !isAfterword(event) }) {
			for _, at := range run.own {
				d.claim(at)
			}
		}
	}
}

// end closes the stream. Weak lines that show results count here even without
// a proper end, since no run follows whose output they could be.
func (d *detector) end() {
	if d.current != 0 && d.decoder.formats[d.current.first()].PrintsLate {
		d.latePrints = d.firstRun
	}
	d.endParser()
	runs, claimed := d.weakRuns(0), formatSet(0)
	ended := 0 // the last line of a complete run
	for _, run := range runs {
		claimed |= only(run.format)
		if slices.ContainsFunc(run.events, isProperEnd) {
			ended = run.line
		}
		if d.decoder.formats[run.format].PrintsLate {
			d.latePrints = run.line
		} else if slices.ContainsFunc(run.events, isResult) {
			d.latePrints = 0
		}
	}
	d.accept(runs)
	if index, matches := d.backlog.likeliest(ended, claimed); matches > 0 {
		if read := d.readAs(ended, index); emitted(read, isResult) {
			d.accept(read)
		}
	}
	if d.unended != nil {
		d.accept([]*weakRun{d.unended})
	}
}

// lastResort reads whatever the weak lines give, when nothing else was found.
func (d *detector) lastResort() {
	for rest := d.backlog.weak; rest != 0 && !d.found; rest &= rest - 1 {
		d.accept(d.readAs(0, rest.first()))
	}
}
