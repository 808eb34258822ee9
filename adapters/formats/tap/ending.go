package tap

import (
	"fmt"
	"strings"

	"runparity/adapters/formats/jserror"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/result"
)

// nextDocument ends the open document, if there is one. Outside prove that ends the run.
func (p *parser) nextDocument() {
	p.settle()
	switch {
	case p.opened && p.prove != nil:
		p.closeTests()
		p.prove.add(&p.document)
	case p.opened:
		p.closeRun(p.closeDocument())
	case p.prove == nil && p.summary.Decisive():
		p.closeRun(p.summary.BareEnding())
	}
	p.document = newDocument()
	p.output.Reset()
}

// afterEnd finds what fails a JavaScript producer whose stream is already complete.
func (p *parser) afterEnd(text string) {
	if jserror.IsCoverageFailure(text) {
		p.emit.Error(result.RunError{Message: strings.Clone(text)})
	}
}

func (p *parser) closeRun(ending result.Ending) {
	p.strays = strays{}
	p.emit.End(ending)
	p.hasRead = true
}

func (p *parser) closeTests() {
	top := p.levels[0]
	p.admitLoose(top, top.plan-top.count)
	p.closeUnfinished()
	p.release()
}

// closeDocument ends a stream that no harness has checked.
func (p *parser) closeDocument() result.Ending {
	p.closeTests()
	top := p.levels[0]
	if p.emptyFiles > 0 && p.emptyFiles == p.counts.Total() {
		p.doubtSummary(result.NotAllRan, "no test ran: Node passes a file in which its filter matches nothing")
	}
	if p.node && p.summary.Decisive() {
		return p.summary.Ending(p.expectedFailures)
	}
	ending := p.looseClaim()
	switch fault := top.planFault(); {
	case fault != "":
		p.doubt(result.TotalsDisagree, top.planLine, fault)
	case top.planned:
		ending.Complete = true
	case p.summary.Decisive() && p.points > 0 && p.summary.Of(nodetest.Tests) == p.points:
		ending.Complete = true
	default:
		p.doubt(result.CutShort, p.line, "the TAP stream stops here, with no plan")
	}
	return ending
}

// looseClaim holds a producer to its counters only where no way of counting
// explains them: tape counts skips and todos as passes, others do not.
func (p *parser) looseClaim() result.Ending {
	var ending result.Ending
	parents := p.points - p.counts.Total()
	if failed := p.summary.Of(nodetest.Fail) + p.summary.Of(nodetest.Cancelled); failed > p.counts.Failed+p.counts.Pending+parents {
		ending.Claim.Failed, ending.Stated, ending.Span = failed, result.SetOf(result.Failed), p.summary.Span
	}
	if passed := p.summary.Of(nodetest.Pass); passed > max(0, p.points-p.counts.Failed) {
		p.doubtSummary(result.TotalsDisagree, fmt.Sprintf("the summary says %d passed, but the output names %d", passed, p.counts.Passed))
	}
	return ending
}

// closeUnfinished ends the subtests that the stream stops in, and fails the innermost.
func (p *parser) closeUnfinished() {
	inner := p.levels[len(p.levels)-1]
	var running *result.Test
	switch {
	case p.bats.running != nil:
		running = p.bats.running
	// Node prints a heading only once its test is over, so there the output was cut.
	case p.node || p.bailed || p.version == 13 && p.points == 0:
	case inner.heading != "":
		running = &result.Test{Name: inner.heading, Suite: inner.path, File: p.file(), Span: inner.headedAt}
	case inner.named && inner.opener == nil && !inner.failed:
		last := len(inner.path) - 1
		running = &result.Test{Name: inner.path[last], Suite: inner.path[:last:last], File: p.file()}
		running.Span = p.levels[len(p.levels)-2].headedAt
	}
	if running != nil {
		running.MarkUnfinished()
		p.deliver(running)
	}
	p.unwind(0)
}

// doubtSummary is for a stream outside prove.
func (p *parser) doubtSummary(kind result.DoubtKind, reason string) {
	p.emit.At(p.summary.Span).Doubt(kind, 0, reason)
}

func (p *parser) doubt(kind result.DoubtKind, line int, reason string) {
	if p.prove != nil && p.prove.file != "" {
		reason = p.prove.file + ": " + reason
	}
	p.emit.Doubt(kind, line, reason)
}
