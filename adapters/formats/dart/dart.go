// Package dart reads the JSON reporter of Dart's package:test, which Flutter also uses: one event a line.
//
// An error can come long after its test is done, so the reader holds every test until the run ends. Loading a file,
// setUpAll and tearDownAll are tests that the runner hides while they pass, and counts as failed tests otherwise.
// The runner states no totals. It says whether the run succeeded, and how many files and tests it meant to run.
package dart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is the JSON reporter, protocol 0.1.
var Format = format.Format{
	Name:       "dart-json",
	About:      "Dart's JSON reporter, from dart test --reporter json or --file-reporter, and flutter test --machine",
	Confidence: result.Exact,
	Cues:       cues,
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return &parser{emit: emit} },
}

type parser struct {
	emit  result.Emit
	event event
	line  int
	run   *run // nil between runs
}

// run is what is known from a start event on. Suites, groups and tests take their ids from one counter.
type run struct {
	version string
	suites  map[int32]group // a file, as the group around all others
	groups  map[int32]group
	tests   []*test // in the order of their ids, which is that of their starts

	plannedSuites, plannedTests int
}

func (r *run) find(id int32) (place int, known bool) {
	return slices.BinarySearchFunc(r.tests, id, func(t *test, id int32) int { return cmp.Compare(t.id, id) })
}

// group is where a test stands.
type group struct {
	file  string
	name  string // as it stands before the name of each test and group inside
	suite []string
}

func (p *parser) Idle() bool { return p.run == nil }

func (p *parser) End() {
	if p.run != nil {
		p.release()
		p.close(result.Ending{})
	}
}

func (p *parser) Line(line lines.Line) {
	if p.run == nil && sniff(line) == format.None {
		return
	}
	p.line = line.Number
	found, damaged := p.event.read(line.Text)
	if damaged {
		p.emit.Doubt(result.Damaged, p.line, "this event is damaged")
	}
	if !found {
		return
	}
	if p.event.Type == "start" || p.run == nil {
		p.begin(&p.event)
	}
	p.apply(&p.event)
}

func (p *parser) begin(e *event) {
	p.End()
	p.run = &run{version: e.RunnerVersion, suites: map[int32]group{}, groups: map[int32]group{}}
	if e.Type != "start" {
		p.emit.Doubt(result.CutShort, p.line, "the events before this one are missing")
	}
}

// apply passes over events of other types, since the protocol may add some.
func (p *parser) apply(e *event) {
	switch e.Type {
	case "allSuites":
		p.run.plannedSuites = e.Count
	case "suite":
		file := group{file: e.Suite.Path}
		// Each platform runs its own copy of a test.
		if e.Suite.Platform != "vm" && e.Suite.Platform != "" {
			file.suite = []string{e.Suite.Platform}
		}
		p.run.suites[e.Suite.ID] = file
	case "group":
		p.addGroup(e.Group)
	case "testStart":
		p.start(e)
	case "print", "error", "testDone":
		p.update(e)
	case "done":
		p.done(e.Success)
	}
}

func (p *parser) addGroup(e entry) {
	in := p.run.suites[e.SuiteID]
	if e.ParentID == nil {
		p.run.plannedTests += e.TestCount
	} else {
		in = p.run.groups[*e.ParentID]
	}
	if own := in.ownName(e.Name); e.Name != in.name && len(in.suite) < format.MaxDepth {
		in.name, in.suite = e.Name, append(slices.Clip(in.suite), own)
	}
	p.run.groups[e.ID] = in
}

func (g group) ownName(full string) string {
	if g.name == "" {
		return full
	}
	return strings.TrimPrefix(full, g.name+" ")
}

func (p *parser) start(e *event) {
	place, known := p.run.find(e.Test.ID)
	if known {
		p.emit.Doubt(result.Damaged, p.line, "this test has started before: the events of two runs may be mixed")
		return
	}
	in := p.run.suites[e.Test.SuiteID]
	if groups := e.Test.GroupIDs; len(groups) > 0 {
		in = p.run.groups[groups[len(groups)-1]]
	}
	t := &test{id: e.Test.ID, started: *e.Time, Test: result.Test{
		Name: strings.Clone(in.ownName(e.Test.Name)), Suite: in.suite, File: in.file,
		Line: cmp.Or(e.Test.RootLine, e.Test.Line), Span: result.At(p.line),
	}}
	// Only its end says for sure that a test is hidden.
	t.hidden = len(e.Test.GroupIDs) == 0 || t.Name == "(setUpAll)" || t.Name == "(tearDownAll)"
	p.run.tests = slices.Insert(p.run.tests, place, t)
	if !t.hidden {
		p.emit.Start(&t.Test)
	}
}

func (p *parser) update(e *event) {
	place, known := p.run.find(e.TestID)
	if !known {
		p.emit.Doubt(result.Damaged, p.line, "this event is of a test that never started")
		if e.Type == "error" {
			message, _, _ := strings.Cut(e.Error, "\n")
			p.emit.Error(result.RunError{Message: cmp.Or(message, "a test failed"), Trace: lines.Clip(e.StackTrace)})
		}
		return
	}
	t := p.run.tests[place]
	switch e.Type {
	case "print":
		t.print(e)
	case "error":
		t.fail(e, p.line)
	default:
		t.finish(e, p.line)
		if t.counts() {
			p.emit.Preview(&t.Test)
		}
	}
}

// release emits the tests that count, and returns their totals.
func (p *parser) release() (counts result.Counts) {
	for _, t := range p.run.tests {
		t.conclude()
		if t.counts() {
			counts.Add(t.Status, 1)
			p.emit.Test(&t.Test)
		}
	}
	return counts
}

func (p *parser) done(success *bool) {
	counts := p.release()
	suites, missing := len(p.run.suites), p.run.plannedTests-counts.Total()
	switch {
	case success == nil:
		p.emit.Doubt(result.Interrupted, p.line, "the runner was closed before all tests had run")
	case *success && counts.Failed > 0:
		p.emit.Doubt(result.TotalsDisagree, p.line, fmt.Sprintf("the run succeeded, yet %d tests failed", counts.Failed))
	case counts.Failed > 0: // a failed setUpAll, or --fail-fast, keeps others from running
	case !*success:
		p.emit.Error(result.RunError{Message: "the runner says that the run failed, though no test did"})
	case missing > 0:
		p.emit.Doubt(result.NotAllRan, p.line, fmt.Sprintf("%d of the %d tests never started", missing, p.run.plannedTests))
	case suites < p.run.plannedSuites:
		p.emit.Doubt(result.NotAllRan, p.line, fmt.Sprintf("%d of the %d files loaded", suites, p.run.plannedSuites))
	}
	p.close(result.Ending{Complete: true})
}

func (p *parser) close(ending result.Ending) {
	ending.Version, p.run = p.run.version, nil
	p.emit.End(ending)
}
