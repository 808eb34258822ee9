package mocha

import (
	"strings"

	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

func (p *consoleParser) counters(line lines.Line, blank bool) {
	switch word, count := cutCounter(line.Text); {
	case word == "pending":
		p.claim.Pending = count
		p.claimAt.Add(line)
	case word == "failing":
		p.claim.Failures = count
		p.claimAt.Add(line)
	case p.claim.Failures > 0:
		p.state = beforeList
		p.awaitList(line, blank)
	default:
		switch claim := p.claim; {
		case !p.agrees():
			p.dispute()
		case p.namesTests() || p.dots.all > 0:
			p.close(true)
		default:
			p.state, p.alone = inResults, &claim
		}
		p.result(line)
	}
}

// namesTests tells spec and list from the reporters that only count.
func (p *consoleParser) namesTests() bool {
	return p.dots.all == 0 && (p.seen.Passes+len(p.failures) > 0 || p.outline.fresh > 0)
}

func (p *consoleParser) agrees() bool {
	if p.namesTests() {
		return p.claim.Passes == p.seen.Passes && p.claim.Failures == len(p.failures)
	}
	return p.dots.all == 0 || p.claim.Passes+p.claim.Pending+p.claim.Failures <= p.dots.all
}

func (p *consoleParser) dispute() {
	p.state, p.disputed, p.open = inResults, true, p.namesTests() || p.dots.all > 0
}

func (p *consoleParser) awaitList(line lines.Line, blank bool) {
	switch {
	case blank:
	case strings.HasPrefix(line.Text, failureMark(1)):
		p.state = inList
		p.list(line)
	default:
		p.dispute()
		p.result(line)
	}
}

func (p *consoleParser) list(line lines.Line) {
	last := p.listed == p.claim.Failures
	if title, next := strings.CutPrefix(line.Text, failureMark(p.listed+1)); next && !last && (p.blanks > 0 || p.listed == 0) {
		p.finishListing()
		p.listed++
		p.listing.titles, p.listing.span = []string{title}, result.At(line.Number)
		return
	}
	// Three blank lines end the list, but a message can hold a few too.
	if last && line.Text == "" && (p.blanks >= 2 || p.blanks == 1 && p.listing.framed) {
		p.close(true)
		return
	}
	p.listing.add(line)
}

func (p *consoleParser) finishListing() {
	if p.listed == 0 {
		return
	}
	suite, title := p.listing.path()
	shape, block := p.listing.shape(), p.listing.span
	p.listing = listing{}
	test := &result.Test{Status: result.Failed}
	if p.listed <= len(p.failures) && (len(p.failures) == p.claim.Failures || p.failures[p.listed-1].Name == title) {
		test = p.failures[p.listed-1]
	} else {
		p.tests = append(p.tests, test)
	}
	test.Suite, test.Name = suite, title
	if isOutsideTests(title) {
		p.outsideTests++
		p.emit.At(block).Error(jserror.RunError(test.Joined(" "), "", shape))
		return
	}
	jserror.Attach(test, shape, block)
}

func (p *consoleParser) close(complete bool) {
	p.finishListing()
	for _, failure := range p.failures[min(p.listed, len(p.failures)):] {
		if isOutsideTests(failure.Name) {
			p.outsideTests++
			p.emit.Error(result.RunError{Message: failure.Joined(" ") + " failed", Span: failure.Span})
		}
	}
	var ending result.Ending
	if complete {
		ending = p.claim.ending(p.outsideTests)
		ending.Quiet, ending.Span = result.SetOf(result.Pending), p.claimAt
		if !p.namesTests() {
			ending.Quiet, ending.Bare = statedStatuses, p.dots.all == 0 && len(p.tests) == 0
		}
	}
	// With more dashed lines than pending tests, nothing says which are real.
	unsure := complete && (p.seen.Pending > p.claim.Pending || !p.namesTests())
	for _, test := range p.tests {
		if (!unsure || test.Status != result.Pending) && !isFailedHook(test) {
			test.ID = test.Joined(" ")
			p.emit.Test(test)
		}
	}
	p.emit.End(ending)
	*p = consoleParser{emit: p.emit}
}
