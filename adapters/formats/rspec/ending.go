package rspec

import (
	"fmt"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

func (p *consoleParser) End() {
	p.endRun()
	p.parallel.close(p.emit)
}

func (p *consoleParser) endRun() {
	if !p.open {
		return
	}
	if p.state == inError {
		p.closeError()
	}
	p.pending.close()
	p.failures.close()
	ending := result.Ending{Claim: p.outline.dots, Stated: result.AllStatuses, Quiet: result.AllStatuses, Span: p.statedAt}
	p.outline.flush()
	p.findEntries()
	p.outline.joinNames()
	switch {
	case p.state == inReruns:
		ending.Complete, ending.Claim, ending.Bare = true, p.stated.counts(), !p.timed
		p.outline.settle(ending.Claim)
		p.stated.emitUntold(p.emit.At(p.statedAt), p.errors)
		if named := len(p.outline.examples); named > 0 && !p.outline.headless && named+p.outline.hidden < p.stated.Examples {
			ending.Quiet = 0
		}
	case p.outline.marked.Total() > 0:
		ending.Stated = 0
	default:
		p.outline.examples = nil
		ending.Claim.Failed = max(ending.Claim.Failed, len(p.failures.entries))
		ending.Claim.Pending = max(ending.Claim.Pending, len(p.pending.entries))
	}
	if p.outline.tooDeep {
		p.emit.Doubt(result.Damaged, 0, fmt.Sprintf("groups are nested more than %d deep", format.MaxDepth))
	}
	p.emitExamples()
	p.emit.End(ending)
	if ending.Complete {
		p.parallel.summaries++
		p.parallel.sum = p.parallel.sum.Plus(ending.Claim)
	}
	*p = consoleParser{emit: p.emit, parallel: p.parallel}
}

// findEntries joins the outline with the lists. A failure has its number in both, and the pending keep their order.
func (p *consoleParser) findEntries() {
	failures, pending := p.failures.entries, p.pending.entries
	for i := range p.outline.examples {
		example := &p.outline.examples[i]
		switch at := example.number - 1; {
		case at >= 0 && at < len(failures) && !failures[at].outlined:
			example.listed = &failures[at]
		case example.test.Status == result.Pending && len(pending) > 0:
			example.listed, pending = &pending[0], pending[1:]
		default:
			continue
		}
		example.listed.outlined = true
	}
}

func (p *consoleParser) emitExamples() {
	for _, example := range p.outline.examples {
		if example.listed != nil {
			example.listed.apply(example.test)
			example.group.learn(example.listed.full)
		}
	}
	for _, example := range p.outline.examples {
		example.test.Suite = example.group.suites()
		p.emit.Test(example.test)
	}
	p.emitListed(p.failures.entries, result.Failed)
	p.emitListed(p.pending.entries, result.Pending)
}

// emitListed gives the examples that only a list names.
func (p *consoleParser) emitListed(entries []entry, status result.Status) {
	for _, listed := range entries {
		if !listed.outlined {
			test := &result.Test{Name: listed.full, Status: status}
			listed.apply(test)
			p.emit.Test(test)
		}
	}
}
