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
	if p.outline.flush(); p.state == inReruns {
		ending.Complete, ending.Claim, ending.Bare = true, p.stated.counts(), !p.timed
		p.outline.settle(ending.Claim)
		p.stated.emitUntold(p.emit.At(p.statedAt), p.errors)
		if named := len(p.outline.examples); named > 0 && !p.outline.headless && named+p.outline.hidden < p.stated.Examples {
			ending.Quiet = 0
		}
	} else if p.outline.marked.Total() > 0 {
		ending.Stated = 0
	} else {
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

// emitExamples joins the outline with the lists. A failure has its number in both, and the pending ones keep their order.
func (p *consoleParser) emitExamples() {
	failures, pending := p.failures.entries, p.pending.entries
	told := make([]bool, len(failures))
	for _, example := range p.outline.examples {
		var listed *entry
		switch at := example.number - 1; {
		case at >= 0 && at < len(failures) && !told[at]:
			listed, told[at] = &failures[at], true
		case example.test.Status == result.Pending && len(pending) > 0:
			listed, pending = &pending[0], pending[1:]
		default:
			continue
		}
		listed.apply(example.test)
		example.group.learn(listed.full)
	}
	for _, example := range p.outline.examples {
		example.test.Suite = example.group.suites()
		p.emit.Test(example.test)
	}
	for at := range failures {
		if !told[at] {
			p.emitListed(&failures[at], result.Failed)
		}
	}
	for at := range pending {
		p.emitListed(&pending[at], result.Pending)
	}
}

func (p *consoleParser) emitListed(listed *entry, status result.Status) {
	test := &result.Test{Name: listed.full, Status: status}
	listed.apply(test)
	p.emit.Test(test)
}
