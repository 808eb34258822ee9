package adapters

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/trouble"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// How much of the output before and after a sign of trouble is kept as its trace.
const (
	traceLines    = 40
	maxTraceBytes = 16 << 10
)

// midRun reports whether the next line would stand inside a run, where it may be what a passing test prints.
func midRun(parser format.Parser) bool {
	interruptible, is := parser.(format.Interruptible)
	return !parser.Idle() || is && interruptible.MidRun()
}

// feed gives a parser a line of the backlog, and reports whether that is part of its runs.
func (d *detector) feed(parser format.Parser, index int, held heldLine) (own bool) {
	own = held.weak&only(index) != 0 || midRun(parser)
	d.give(parser, held.Line)
	return own
}

// claim takes a line of the backlog as part of a run.
func (d *detector) claim(at int) {
	d.backlog.held[at].sign = nil
	d.sawRun(d.backlog.held[at].Number)
}

// claimUpToExit takes the whole backlog as part of a run, if the runner's next line answers for it.
func (d *detector) claimUpToExit(line lines.Line) {
	if parser, is := d.parser.(format.ExitReporter); is && len(d.backlog.held) > 0 && parser.ReportsExit(line) {
		for at := range d.backlog.held {
			d.claim(at)
		}
	}
}

// sawRun notes a line that belongs to a run.
func (d *detector) sawRun(line int) {
	d.firstRun = min(cmp.Or(d.firstRun, line), line)
	d.decoder.firstRun = min(cmp.Or(d.decoder.firstRun, line), line)
}

// release empties the backlog, once its runs are read. Signs of trouble that are left stand outside every run.
func (d *detector) release() {
	var noted []*trouble.Sign
	for at, held := range d.backlog.held {
		if held.sign != nil && !slices.Contains(noted, held.sign) && d.counts(held) {
			noted = append(noted, held.sign)
			d.decoder.fold.Note(d.name, d.troubleAt(at))
		}
	}
	d.backlog.clear()
	d.guess.drop()
	d.watcher = trouble.Watcher{}
}

// counts reports whether a sign follows a run. Many formats have no header, so
// what precedes the first may be its tests' output, unless it is another tool's whole run.
func (d *detector) counts(held heldLine) bool {
	sign := held.sign
	if sign.OtherTool && sign.Certain && d.decoder.readsAll() {
		return true
	}
	first := d.firstRun
	// A job reports the end of its containers and tasks. One of those that ran no tests may log what it likes.
	if d == d.decoder.root.detector || first == 0 && sign.Certain {
		first = d.decoder.firstRun
	}
	if d == d.decoder.root.detector {
		first = cmp.Or(first, d.decoder.afterRun)
	}
	// Lines that a bare carriage return ends share a number.
	return first != 0 && held.Number >= first
}

func (d *detector) troubleAt(at int) result.Trouble {
	held := d.backlog.held
	marked := held[at]
	// Node names itself last, so the trace starts at the first sign nearby.
	nearby := max(0, at-traceLines)
	start := nearby + slices.IndexFunc(held[nearby:], func(line heldLine) bool { return line.sign != nil })
	var text []string
	trace := held[start:traceEnd(held, at)]
	for _, line := range trace {
		text = append(text, strings.TrimRight(line.Text[:min(len(line.Text), maxTraceBytes/traceLines)], " \t"))
	}
	found := result.Trouble{
		Line: marked.Number, Error: result.RunError{Message: marked.sign.Message(marked.Text, text)},
		Certain: marked.sign.Certain, OtherTool: marked.sign.OtherTool,
	}
	if found.OtherTool {
		// Whoever names the formats says that no other runner is there.
		found.Certain = found.Certain && d.decoder.readsAll()
	} else {
		found.Certain = found.Certain && (d.latePrints == 0 || marked.Number < d.latePrints)
		found.Error.Trace = strings.ToValidUTF8(strings.TrimSpace(strings.Join(text, "\n")), "")
		found.Error.Span = result.Lines(trace[0].Number, trace[len(trace)-1].Number)
	}
	return found
}

// traceEnd leaves out what the job printed next. A trace goes on while its paragraphs hold a sign or an indented frame.
func traceEnd(held []heldLine, at int) int {
	end, belongs, inParagraph := at+1, true, true
	for next := at + 1; next < min(at+traceLines, len(held)); next++ {
		line := held[next]
		if strings.TrimSpace(line.Text) == "" {
			if !belongs {
				break
			}
			inParagraph = false
			continue
		}
		traceLike := line.sign != nil || line.Text[0] == ' ' || line.Text[0] == '\t'
		belongs, inParagraph = belongs && inParagraph || traceLike, true
		if belongs {
			end = next + 1
		}
	}
	return end
}
