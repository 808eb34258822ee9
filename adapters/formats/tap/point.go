package tap

import (
	"strconv"
	"strings"
	"time"

	"runparity/adapters/formats/carry"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/result"
)

// pending is the last point, to which the lines after it may still add.
type pending struct {
	point
	test      *result.Test
	indent    int
	child     *level // the subtest that it sums up
	directive directiveKind
	headed    bool   // a "# Subtest" line announced it
	braced    bool   // its subtest may follow
	suite     bool   // Node's describe block
	inherited bool   // Node says that it failed only through its children or its parent
	explained bool   // its diagnostics were read
	carried   string // what runparity's own writer could not say in TAP
}

// point reports whether the line is surely a point.
func (p *parser) point(indent int, point point) bool {
	if indent > p.inner().indent {
		opens := point.numbered && point.number == 1 || !point.numbered && (point.dashed || p.inner().headed)
		if !opens || indent < 2 || p.finished() && !p.last.braced || !p.descend(indent) {
			return false
		}
	}
	at := p.levelAt(indent)
	if at < 0 {
		return false
	}
	if at == 0 && p.restarts(point) {
		p.nextDocument()
	}
	level := p.levels[at]
	// Beside numbered points, or with no stream open, "ok" may be any program's output.
	if !point.numbered && at == len(p.levels)-1 && (level.numbered || !point.dashed && (p.finished() || !p.opened)) {
		if point.ok || !p.notes.takesRawText() {
			point.text = strings.Clone(point.text)
			level.loose = append(level.loose, point)
		}
		return false
	}
	p.settle()
	child := p.ascend(at)
	if len(level.loose) > 0 {
		p.admitLoose(level, max(0, point.number-level.count-1))
	}
	p.admit(level, point, child)
	return true
}

// restarts reports whether a point of the stream itself is the first of another stream.
func (p *parser) restarts(point point) bool {
	top := p.levels[0]
	if !p.opened && p.summary.Red() {
		return true
	}
	if point.numbered {
		return point.number == 1 && p.finished()
	}
	return point.dashed && !top.numbered && top.planLast
}

func (p *parser) admit(level *level, point point, child *level) {
	// Node numbers a file that fails by its place among the files. prove may show only some points, and checks them itself.
	if fault := level.record(point, p.version); fault != "" && !p.node && (p.prove == nil || level != p.levels[0]) {
		p.doubt(result.Damaged, point.line, fault)
	}
	if level.planLast && level.count <= level.plan && !p.node {
		p.doubt(result.Damaged, point.line, "the plan stands between tests")
	}
	p.opened = true
	p.points++
	p.forgetSummary()
	p.last = pending{point: point, indent: level.indent, child: child, headed: level.headed}
	p.last.test = p.describe(level)
	p.last.braced = child == nil && strings.HasSuffix(point.text, " {") || point.text == "{"
	level.heading, level.headed, level.headedAt = "", false, result.Span{}
	p.state = afterPoint
	if child == nil && !p.last.braced {
		p.emit.Preview(p.last.test)
	}
}

// describe makes a test of the last point.
func (p *parser) describe(level *level) *result.Test {
	last := &p.last
	name, directive, reason := cutDirective(last.text)
	if after, known := p.cutBatsName(); known {
		name, directive, reason = cutDirective(after)
		name = p.bats.running.Name + name
	}
	// A harness looks for a directive at the first # alone. bats escapes none, but its skips are "ok".
	excuses := directive == todo || directive == skip && !last.ok
	if excuses && p.bats.running == nil && holdsHash(name, p.version) {
		name, directive, reason = strings.TrimRight(last.text, " \t"), noDirective, ""
	}
	test := &result.Test{Name: name, Suite: level.path, File: p.file(), Status: result.Failed}
	test.Span = result.At(last.line).With(level.headedAt)
	if p.bats.running != nil {
		test.Span = test.Span.With(p.bats.running.Span)
	}
	switch {
	case last.dashed || !last.numbered || p.version >= 14:
		test.Name = unescape(name, p.version)
	case p.version == 0:
		p.cutBatsTiming(test)
	case name != "" && len(level.path) == 0:
		test.Suite = p.group
	}
	// Only the heading keeps the spaces that end a name.
	if test.Name == "" || strings.TrimRight(level.heading, " ") == test.Name {
		if test.Name == "" {
			test.Span = test.Span.Near(level.headedAt)
		}
		test.Name = level.heading
	}
	if test.Name == "" {
		test.ID = strconv.Itoa(level.count)
	}
	if last.ok {
		test.Status = result.Passed
	}
	p.bats.running, last.directive = nil, directive
	switch directive {
	case noDirective:
		return test
	case elapsed:
		if duration, err := time.ParseDuration(strings.TrimSuffix(reason, " {")); err == nil {
			test.Took(duration)
		}
		return test
	case todo:
		test.Status = result.Pending
	case expectedFailure:
		if !last.ok {
			return test
		}
		test.Status, reason = result.Pending, ""
	case skip:
		// prove fails "not ok # SKIP". TAP 14 does not, and Node and bats print it, in capitals, under version 13.
		if last.ok || p.version >= 14 || p.version == 13 && strings.Contains(last.text, "# SKIP") {
			test.Status = result.Skipped
		}
	}
	if reason != "" {
		test.Edit().Message = strings.Clone(unescape(reason, p.version))
	}
	return test
}

// settle ends the last point: nothing more can add to it.
func (p *parser) settle() {
	p.closeNotes()
	if p.state != afterPoint {
		return
	}
	last, test := &p.last, p.last.test
	if last.carried != "" {
		carry.Apply(last.carried, test)
	}
	counts := last.child == nil || p.sumUp(test, last.child)
	if test.Status == result.Failed {
		p.inner().failed = true
		if !last.explained {
			p.strays.explain(test)
		}
		if len(p.levels) == 1 {
			p.failedPoints++
		}
	}
	switch {
	case last.suite:
		if test.Status == result.Failed && !last.inherited {
			p.emit.Error(nodetest.SuiteError(test))
		}
	case counts:
		if last.directive == expectedFailure && last.ok {
			p.expectedFailures++
		}
		if p.emptyFileNext && last.ok {
			p.emptyFiles++
		}
		p.deliver(test)
	}
	if len(p.levels) == 1 {
		p.release()
	}
	p.last, p.state, p.emptyFileNext = pending{}, betweenPoints, false
}
