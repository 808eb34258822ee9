package nextest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"runparity/adapters/formats/cargo"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// suite is one test binary. nextest counts ignored tests towards the end of a
// suite, so it closes some too early, opens them again, and repeats their totals.
type suite struct {
	path           []string
	announced      int
	announcedAt    result.Span
	ran            int
	named          int
	ignored        int // as claimed
	ignoredNamed   int
	passed, failed int // since it was last opened
	unfinished     int
}

type startedTest struct {
	test  *result.Test
	suite *suite
	order int
}

// jsonParser reads all suites as one run, since no event ends a run.
type jsonParser struct {
	emit    result.Emit
	heading cargo.Heading
	suites  map[string]*suite
	all     []*suite
	open    []*suite
	opening *suite // started, and yet to be named by its first test
	last    *suite
	started map[string][]startedTest
	starts  int

	depth   int // suites started less suites closed
	claim   result.Counts
	claimAt result.Span // the last suite's end
	active  bool
	red     bool
}

func newJSONParser(emit result.Emit) *jsonParser {
	return &jsonParser{emit: emit, suites: map[string]*suite{}, started: map[string][]startedTest{}}
}

func (p *jsonParser) Idle() bool { return p.depth <= 0 }

func (p *jsonParser) Line(line lines.Line) {
	text := line.Text
	if at := strings.LastIndex(text, `{ "type": "`); at > 0 && p.active && !isEvent(text) {
		text = text[at:] // glued to the output of a child process
	}
	if !isEvent(text) {
		p.cargoLine(text)
		return
	}
	p.active = true
	var e event
	switch err := json.Unmarshal([]byte(text), &e); {
	case err != nil:
		p.emit.Doubt(result.Damaged, line.Number, "an event is cut short or malformed")
	case e.Type == "suite" && e.Event == "started":
		p.depth++
		p.opening = &suite{announced: e.TestCount, announcedAt: result.At(line.Number)}
	case e.Type == "suite":
		p.closeSuite(&e, line.Number)
	default:
		p.testEvent(&e, line.Number)
	}
}

func (p *jsonParser) cargoLine(text string) {
	if heading, found := cargo.ReadHeading(text); found {
		p.heading = heading
	} else if complaint, found := cargo.FailedTarget(text); found && p.active && !p.red {
		p.emit.Error(result.RunError{Message: complaint})
	}
}

// enter returns the suite of a binary, which is empty in libtest's own events.
func (p *jsonParser) enter(binary string) *suite {
	s := p.suites[binary]
	if s == nil || binary == "" && p.opening != nil {
		s = &suite{path: []string{cargo.TargetOf(binary)}}
		p.suites[binary], p.all = s, append(p.all, s)
	}
	if p.opening != nil {
		s.announced, s.passed, s.failed = max(s.announced, p.opening.announced), 0, 0
		s.announcedAt = cmp.Or(s.announcedAt, p.opening.announcedAt)
		p.open, p.opening = append(p.open, s), nil
	}
	p.last = s
	return s
}

func (p *jsonParser) closeSuite(e *event, line int) {
	if p.depth--; p.depth < 0 {
		p.depth = 0
		p.emit.Doubt(result.Damaged, line, "a suite closes that never started")
	}
	p.claim.Passed += max(0, e.Passed+e.Measured)
	p.claim.Failed += max(0, e.Failed)
	p.claimAt = result.At(line)
	if e.Event != "ok" && e.Failed <= 0 && !p.red {
		p.emit.Error(result.RunError{Message: "a test binary failed, and none of its tests did"})
	}
	if p.opening != nil {
		p.enter("")
	}
	// The event does not name its suite. It is that of the last test or, at the run's end, the one that adds up.
	at := slices.Index(p.open, p.last)
	if at < 0 {
		at = max(0, slices.IndexFunc(p.open, func(s *suite) bool { return s.passed == e.Passed && s.failed == e.Failed }))
	}
	if at < len(p.open) {
		p.open[at].ignored = max(p.open[at].ignored, e.Ignored)
		p.open = slices.Delete(p.open, at, at+1)
	}
}

var eventStatuses = map[string]result.Status{"ok": result.Passed, "failed": result.Failed, "ignored": result.Skipped}

func (p *jsonParser) testEvent(e *event, line int) {
	status := eventStatuses[e.Event]
	if e.Type == "bench" {
		status = result.Passed
	}
	if status == result.Other && e.Event != "started" {
		return // "timeout" only warns of a slow test
	}
	id, attempt := cutAttempt(e.Name)
	binary, name, qualified := strings.Cut(id, "$")
	if !qualified {
		binary = ""
	}
	s := p.enter(binary)
	var test *result.Test
	if waiting := p.started[id]; len(waiting) > 0 && status != result.Other {
		test = waiting[len(waiting)-1].test
		if p.started[id] = waiting[:len(waiting)-1]; len(waiting) == 1 {
			delete(p.started, id)
		}
	} else if s.named++; qualified {
		test = &result.Test{Name: name, Suite: s.path, ID: id}
	} else {
		test = p.heading.Test(id)
	}
	test.Span = result.At(line).With(test.Span)
	if status == result.Other {
		p.starts++
		p.started[id] = append(p.started[id], startedTest{test, s, p.starts})
		p.emit.Start(test)
		return
	}
	test.Status, test.Retries, test.Flaky = status, attempt-1, attempt > 1 && status == result.Passed
	p.finish(test, s, e)
}

func cutAttempt(name string) (id string, attempt uint16) {
	if at := strings.LastIndexByte(name, '#'); at >= 0 {
		if number, err := strconv.ParseUint(name[at+1:], 10, 16); err == nil && number > 0 {
			return name[:at], uint16(number)
		}
	}
	return name, 1
}

func (p *jsonParser) finish(test *result.Test, s *suite, e *event) {
	if e.Seconds != nil && *e.Seconds >= 0 {
		test.Took(time.Duration(*e.Seconds * float64(time.Second)))
	}
	switch test.Status {
	case result.Passed:
		s.passed++
		s.ran++
	case result.Failed:
		s.failed++
		s.ran++
		p.red = true
		shape := shapeOf(test.RunnerID()[strings.IndexByte(test.RunnerID(), '$')+1:], e.Stdout)
		shape.Message = cmp.Or(e.Reason, shape.Message, e.Message)
		test.Edit().Shape = shape
	default:
		s.ignoredNamed++
		if e.Message != "" {
			test.Edit().Message = e.Message
		}
	}
	p.emit.Test(test)
}

func (p *jsonParser) End() {
	if !p.active {
		return
	}
	complete := p.settleStarted() && p.Idle()
	for _, s := range p.all {
		if complete && s.named < s.announced && !p.red {
			p.emit.At(s.announcedAt).Doubt(result.TotalsDisagree, 0, fmt.Sprintf("a suite announces %d tests, but the output names %d", s.announced, s.named))
		}
	}
	// The totals of ignored tests are no claim: they include those that --run-ignored ran.
	ending := result.Ending{Complete: complete, Claim: p.claim}
	if complete {
		ending.Stated, ending.Span = result.SetOf(result.Passed, result.Failed), p.claimAt
	}
	p.emit.End(ending)
	*p = *newJSONParser(p.emit)
}

// settleStarted reports whether the suites account for all tests without an
// outcome: nextest starts ignored tests, and often says no more of them.
func (p *jsonParser) settleStarted() bool {
	left := slices.Concat(slices.Collect(maps.Values(p.started))...)
	slices.SortFunc(left, func(a, b startedTest) int { return a.order - b.order })
	for _, waiting := range left {
		waiting.suite.unfinished++
	}
	accounted := true
	for _, waiting := range left {
		if s := waiting.suite; s.unfinished+s.ignoredNamed == s.ignored || s.ran >= s.announced && p.Idle() {
			waiting.test.Status = result.Skipped
		} else {
			waiting.test.MarkUnfinished()
			accounted = false
		}
		p.emit.Test(waiting.test)
	}
	return accounted
}
