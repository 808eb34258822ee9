package nodespec

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const (
	maxNameLines = 20
	// Lines that only look like results are forgotten past this many, until a run opens.
	maxUnclaimed = 4096
)

type state uint8

const (
	beforeRun state = iota
	inResults
	afterSummary // a coverage table and the recap may follow
	inRecap
)

// group is a describe block, or a test with subtests: spec prints both alike.
type group struct {
	path     []string
	failures int // among its children
	hint     evidence
	proven   bool // the last result at or below its depth was its child, so it is no test's output
}

// run is held whole until it ends: only the summary tells tests from suites
// and from test output, and only the recap after it gives the errors.
type run struct {
	state   state
	entries []entry
	groups  []*group
	summary nodetest.Summary
	recap   recap
	opened  bool // an event was emitted

	expectedFailures int
}

type parser struct {
	emit result.Emit
	run
	body   body
	broken brokenTitle
	output nodetest.Output
	line   int
}

// brokenTitle is a result line with no duration, which a name with a line break leaves.
type brokenTitle struct {
	marked
	lines int
}

func (p *parser) Line(line lines.Line) {
	p.line = line.Number
	if p.body.takes(line) {
		return
	}
	p.closeBody()
	marked, ok := parseMarked(line.Text)
	if !ok && p.joinTitle(line.Text) {
		return
	}
	if !ok && p.state < afterSummary {
		marked, ok = parseGlued(line.Text)
	}
	if !ok {
		p.other(line.Text)
		return
	}
	p.broken, marked.number = brokenTitle{}, line.Number
	switch {
	case marked.mark == infoMark:
		p.info(marked)
	case marked.mark == failMark && marked.text == "failing tests:":
		if p.summary.Decisive() || p.state == beforeRun {
			p.state = inRecap
		}
	case p.state == inRecap && p.recapEntry(marked):
	default:
		p.result(marked)
	}
}

func (p *parser) other(text string) {
	switch {
	case text == "":
		if p.state < afterSummary {
			p.output.Add(text, p.line)
		}
	case p.state == inRecap && p.recap.locate(text, p.line):
	case p.state >= afterSummary && jserror.IsCoverageFailure(text):
		p.emit.Error(result.RunError{Message: strings.Clone(text)})
	default:
		p.output.Add(text, p.line)
	}
}

// joinTitle reports whether the line ends a name that began on an earlier one.
func (p *parser) joinTitle(text string) bool {
	if p.broken.lines == 0 || p.broken.lines > maxNameLines || len(p.broken.text) > lines.MaxText {
		return false
	}
	p.broken.text += "\n" + text
	p.broken.lines++
	if _, glued := parseGlued(text); glued || !strings.Contains(parseTitle(marked{text: text}).millis, ".") {
		return false
	}
	whole := p.broken.marked
	p.broken = brokenTitle{}
	if p.state == inRecap {
		return p.recapEntry(whole)
	}
	p.retract()
	p.result(whole)
	return true
}

func (p *parser) info(line marked) {
	counter, value, ok := nodetest.ParseCounter(line.text)
	switch {
	case line.depth > 0:
	case nodetest.FailsRun(line.text) && p.state != beforeRun:
		p.emit.Error(result.RunError{Message: line.text})
	case ok:
		if p.state >= afterSummary || p.state == beforeRun && p.summary.Has(counter) {
			p.End()
		}
		if counter == nodetest.Tests {
			p.summary = nodetest.Summary{}
		}
		p.summary.Set(counter, value, p.line)
		if counter == nodetest.Duration && p.summary.Decisive() {
			p.state = afterSummary
		}
	}
}

func (p *parser) result(line marked) {
	title := parseTitle(line)
	timed := strings.Contains(title.millis, ".") || title.millis != "" && line.depth <= len(p.groups)
	if p.state >= afterSummary || p.state == beforeRun && p.summary.Red() {
		if !timed && line.mark != groupMark {
			return
		}
		p.End()
	}
	// Counters that results follow were printed by a test.
	if timed {
		p.summary = nodetest.Summary{}
	}
	depth := min(line.depth, len(p.groups))
	var closed *group
	if depth < len(p.groups) && (timed || line.mark != groupMark) && p.groups[depth].isNamed(title.name) {
		closed, p.groups = p.groups[depth], p.groups[:depth]
	}
	if closed == nil && line.mark == groupMark {
		p.openGroup(depth, line.text)
		return
	}
	if timed {
		for i, open := range p.groups {
			open.proven = i < depth
		}
	}
	test := title.test(line.mark)
	test.Span = result.Lines(line.number, p.line)
	// Node 18 and early 20 close a group with its opening mark.
	if line.mark == groupMark && closed.failures > 0 {
		test.Status = result.Failed
	}
	added := entry{test: test, closed: closed, timed: timed, expectedFailure: title.directive == expectedFailure && line.mark == passMark}
	if depth > 0 {
		added.parent = p.groups[depth-1]
		test.Suite = added.parent.path
	}
	p.add(added)
	if line.mark == failMark || line.mark == warningMark {
		p.recap.expect(title, len(p.entries)-1)
		p.explainFile(test)
		p.body.open(len(p.entries)-1, line.depth+1, test.Span)
	}
	if title.millis == "" {
		p.broken = brokenTitle{line, 1}
	} else {
		p.output.Reset()
	}
}

func (g *group) isNamed(name string) bool {
	last := len(g.path) - 1
	if first, _, broken := strings.Cut(name, "\n"); broken && first == g.path[last] || strings.TrimRight(name, " ") == strings.TrimRight(g.path[last], " ") {
		g.path[last] = name
	}
	return g.path[last] == name
}

func (p *parser) openGroup(depth int, name string) {
	if depth >= format.MaxDepth {
		p.emit.Doubt(result.Damaged, p.line, fmt.Sprintf("suites nest deeper than %d", format.MaxDepth))
		p.opened = true
		return
	}
	if depth < len(p.groups) && p.groups[depth].proven {
		return
	}
	var path []string
	if depth > 0 {
		path = slices.Clip(p.groups[depth-1].path)
	}
	p.groups = append(p.groups[:depth], &group{path: append(path, name)})
}

func (p *parser) add(added entry) {
	if p.state == beforeRun && len(p.entries) >= maxUnclaimed {
		p.entries, p.recap = nil, recap{}
	}
	p.entries = append(p.entries, added)
	if added.parent != nil && added.test.Status == result.Failed {
		added.parent.failures++
	}
	if added.timed {
		p.state, p.opened = inResults, true
		if added.closed == nil {
			p.emit.PreviewNamed(added.test)
		}
	}
}

// retract takes back the last entry, which was only the first line of a name.
func (p *parser) retract() {
	last := &p.entries[len(p.entries)-1]
	if last.parent != nil && last.test.Status == result.Failed {
		last.parent.failures--
	}
	if last.closed != nil {
		p.groups = append(p.groups, last.closed)
	}
	last.dropped = true
}

// explainFile keeps what a file printed as it died, which is all that tells why.
func (p *parser) explainFile(test *result.Test) {
	if crash, ok := p.output.Crash(); ok && len(test.Suite) == 0 {
		p.recap.crashed(test, crash)
		test.Span = crash.Span.Near(test.Span)
	}
}

// An error's text may hold any format's lines, so the format may change only after its stack.
func (p *parser) Idle() bool {
	return p.state != inResults && (p.state != inRecap || !p.body.inMessage())
}

func (p *parser) End() {
	p.closeBody()
	switch {
	case p.opened || p.summary.Decisive() && p.summary.Has(nodetest.Duration) && len(p.entries) > 0:
		p.close()
	case p.summary.Decisive():
		p.emit.End(p.summary.BareEnding())
	}
	p.run, p.broken = run{}, brokenTitle{}
}
