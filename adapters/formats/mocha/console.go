package mocha

import (
	"strconv"
	"strings"
	"time"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Spec is the default reporter, and the others that end as it does.
var Spec = format.Format{
	Name:       "mocha",
	About:      "mocha's console: spec, and the totals and failures of dot, list, min and progress",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    result.Message,
	Cues:       cue.List(append(passMarks[:], " passing (", cue.Start+loadFailure)...),
	Sniff:      sniffConsole,
	New:        func(emit result.Emit) format.Parser { return &consoleParser{emit: emit} },
}

// Mocha 12 prints this in place of any result when a file cannot be loaded.
const loadFailure = " Exception during run: "

func sniffConsole(line lines.Line) format.Strength {
	if !strings.HasPrefix(line.Text, " ") {
		return format.None
	}
	if word, _ := cutCounter(line.Text); word == "passing" || strings.HasPrefix(line.Text, loadFailure) {
		return format.Strong
	}
	if _, title, found := cutPass(line.Text); found && !foreignSuffix.MatchString(title) {
		return format.Weak
	}
	return format.None
}

type consoleState uint8

const (
	inResults consoleState = iota
	inCounters
	beforeList
	inList
)

// consoleParser holds a run's tests until its end: failures are described
// there, and only the counters tell a pending test from a logged list item.
type consoleParser struct {
	emit   result.Emit
	state  consoleState
	blanks int  // blank lines before this one
	open   bool // results came in Mocha's own layout, so other formats' lines are the tests' output

	outline      outline
	tests        []*result.Test
	failures     []*result.Test // by their number, hooks included
	seen         stats
	dots         dots
	claim        stats
	claimAt      result.Span
	disputed     bool   // the last counters disagreed with the results, so a test may have printed them
	alone        *stats // green counters with nothing before them, which were a test's output if a run goes on
	listed       int
	listing      listing
	outsideTests int
}

// dots is an upper bound on the tests that the dot reporter marked: output can stand between its marks.
type dots struct{ all, pending, failed int }

func (p *consoleParser) Line(line lines.Line) {
	blank := strings.TrimSpace(line.Text) == ""
	switch p.state {
	case inResults:
		p.result(line)
	case inCounters:
		p.counters(line, blank)
	case beforeList:
		p.awaitList(line, blank)
	case inList:
		p.list(line)
	}
	if p.blanks++; line.Text != "" {
		p.blanks = 0
	}
}

func (p *consoleParser) result(line lines.Line) {
	text := line.Text
	if word, count := cutCounter(text); word == "passing" {
		p.state, p.claim, p.claimAt = inCounters, stats{Passes: count}, result.At(line.Number)
		return
	}
	switch {
	case text == "":
	case !p.open && strings.HasPrefix(text, loadFailure):
		jserror.FailRun(p.emit, result.RunError{Message: strings.Clone(text[len(loadFailure):])})
	case !p.open && jserror.IsCoverageFailure(text):
		p.End()
		jserror.FailRun(p.emit, result.RunError{Message: strings.Clone(text)})
	default:
		if !p.open && p.blanks >= 2 && p.dots.all == 0 || !p.open && p.blanks > 0 && isDots(text) {
			p.outline, p.tests, p.failures, p.seen, p.dots = outline{}, nil, nil, stats{}, dots{}
		}
		if !p.test(text, line.Number) {
			p.outline.offer(text, p.blanks > 0)
			p.countDots(text)
		}
	}
}

func isDots(text string) bool {
	return strings.HasPrefix(text, "  ") && strings.IndexAny(text[2:], ".․,!") == 0
}

func (p *consoleParser) countDots(text string) {
	if p.dots.all == 0 && (p.open || p.blanks == 0 || !isDots(text)) {
		return
	}
	pending, failed := strings.Count(text, ","), strings.Count(text, "!")
	p.dots.pending += pending
	p.dots.failed += failed
	p.dots.all += pending + failed + strings.Count(text, ".") + strings.Count(text, "․")
}

func (p *consoleParser) test(text string, line int) bool {
	test := &result.Test{Span: result.At(line)}
	depth, title, passed := cutPass(text)
	failedDepth, failedTitle, failed := cutMark(text, failureMark(len(p.failures)+1))
	indent := indentOf(text)
	switch {
	case failed && (!passed || len(failedTitle) > len(title)):
		depth, test.Name, test.Status = failedDepth, failedTitle, result.Failed
		p.failures = append(p.failures, test)
	case passed && (p.open || !foreignSuffix.MatchString(title)):
		test.Name, test.Status = title, result.Passed
		cutDuration(test, depth)
		p.seen.Passes++
	case indent >= 2 && indent%2 == 0 && strings.HasPrefix(text[indent:], "- ") && p.outline.expects(indent/2-1, p.blanks > 0):
		depth, test.Name, test.Status = indent/2-1, text[indent+len("- "):], result.Pending
		p.seen.Pending++
	default:
		return false
	}
	p.open = p.open || test.Status != result.Pending && p.outline.holds(depth) ||
		test.Status == result.Passed && depth == 0 && p.blanks >= 2
	if p.open && depth > format.MaxDepth {
		p.emit.Doubt(result.Damaged, 0, "suites are nested too deeply to follow")
	}
	if p.open && p.dots.all > 0 && !p.disputed {
		p.dots = dots{}
	}
	test.Suite = p.outline.place(depth)
	p.tests, p.disputed = append(p.tests, test), p.disputed && !p.open
	if p.open && test.Status != result.Pending && !isFailedHook(test) {
		p.emit.Preview(test)
	}
	return true
}

func cutDuration(test *result.Test, depth int) {
	pattern := slowSuffix
	if depth == 0 && strings.HasSuffix(test.Name, "ms") {
		pattern = listedSuffix
	} else if !strings.HasSuffix(test.Name, "ms)") {
		return
	}
	if match := pattern.FindStringSubmatch(test.Name); match != nil {
		millis, _ := strconv.Atoi(match[1])
		test.Name = strings.TrimSuffix(test.Name, match[0])
		test.Took(time.Duration(millis) * time.Millisecond)
	}
}

func (p *consoleParser) Idle() bool { return p.state == inResults && !p.open }

func (p *consoleParser) End() {
	switch {
	case p.state == inCounters && p.claim.Failures == 0:
		// The lines for pending and failing tests may have been cut off.
		p.close(p.agrees() && p.claim.Pending >= max(p.seen.Pending, min(p.dots.pending, 1)) && p.dots.failed == 0)
	case p.state == inList && p.listed < p.claim.Failures:
		p.close(false)
	case p.state != inResults:
		p.close(true)
	case p.disputed:
		p.emit.At(p.claimAt).Doubt(result.TotalsDisagree, 0, "the last summary ("+p.claim.ending(0).Claim.String()+") does not fit the results before it")
		p.close(true)
	case p.open:
		p.close(false)
	case p.alone != nil:
		*p = consoleParser{emit: p.emit, claim: *p.alone, claimAt: p.claimAt}
		p.close(true)
	}
}
