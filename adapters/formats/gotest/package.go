package gotest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// testPackage is one run of one test binary.
type testPackage struct {
	name    string
	suite   []string
	running map[string]*runningTest
	started int
	newest  string // the test that started last
	output  lines.Text
	span    result.Span // of that output, from its crash on if it has one
	crashed bool
	failed  bool    // one of its tests did
	closed  bool    // the binary reached its last line, PASS or FAIL
	trailer trailer // go test's line about the package; a binary run by hand has none

	failedLate bool // test2json passed on a crash or a race after its last line
}

type runningTest struct {
	test   *result.Test
	said   string      // its output while that is one piece, as for most tests of a large table
	output *lines.Text // all of it, from the second piece on
	span   result.Span // of its latest output
	order  int
	paused bool

	// namesake is a parallel test that started before this one: a package and its _test package may share a name.
	namesake *runningTest
}

func (p *testPackage) setName(name string) {
	if p.name = strings.Clone(name); name != "" {
		p.suite = []string{p.name}
	}
}

func (p *testPackage) write(text string, line int) {
	p.output.Write(text)
	switch at := result.At(line); {
	case text == "\n":
	case p.crashed:
		p.span = p.span.Near(at)
	case isCrash(text):
		p.span, p.crashed = at, true
	default:
		p.span = at.Near(p.span)
	}
}

// waitsAlone reports whether a second start of the test's name is another test, and no sign that this one died.
func (r *runningTest) waitsAlone() bool {
	return r.paused && r.namesake == nil && isTopLevel(r.test.Name)
}

// write adds output. at is its line, with the lines that say whose it is.
func (r *runningTest) write(text string, at result.Span) {
	if text != "\n" {
		r.span = at.Near(r.span)
	}
	if r.output == nil && r.said == "" && len(text) < lines.MaxText {
		r.said = strings.Clone(text)
		return
	}
	if r.output == nil {
		r.output = &lines.Text{}
		r.output.Write(r.said)
		r.said = ""
	}
	r.output.Write(text)
}

func (p *testPackage) start(name string, line int) *runningTest {
	if p.running == nil {
		p.running = map[string]*runningTest{}
	}
	p.started++
	started := &runningTest{test: &result.Test{Name: name, Suite: p.suite, Span: result.At(line)}, order: p.started, namesake: p.running[name]}
	p.running[name], p.newest = started, name
	return started
}

// find also knows a benchmark by its name with the number of CPUs, as in BenchmarkSort-8.
func (p *testPackage) find(name string) *runningTest {
	if running := p.running[name]; running != nil || !isBenchmark(name) {
		return running
	}
	return p.running[strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "-")]
}

// stop gives a test its outcome, even if its start was not seen.
func (p *testPackage) stop(name string, status result.Status) *runningTest {
	stopped := p.find(name)
	if stopped == nil {
		stopped = &runningTest{test: &result.Test{Name: name, Suite: p.suite}}
	}
	delete(p.running, stopped.test.Name)
	if other := stopped.namesake; other != nil {
		p.running[other.test.Name] = other
		// Nothing says which of the two wrote, and only a failure needs the text.
		if status == result.Passed {
			other.said, other.output, other.span = stopped.said, stopped.output, stopped.span
		}
	}
	stopped.test.Status = status
	p.failed = p.failed || status == result.Failed
	return stopped
}

func (p *testPackage) abandon(running *runningTest) *result.Test {
	test := p.stop(running.test.Name, result.Failed).describe()
	test.MarkUnfinished()
	return test
}

// leftOver returns the tests that got no outcome, the likeliest to have hung
// first. A benchmark gets none when it passes.
func (p *testPackage) leftOver() []*result.Test {
	rank := func(r *runningTest) int {
		switch {
		case isBenchmark(r.test.Name) && (p.closed || !strings.HasPrefix(p.newest+"/", r.test.Name+"/")):
			return -2*p.started + r.order - 1
		case r.paused:
			return 2*p.started - r.order
		default:
			return p.started - r.order
		}
	}
	var tests []*result.Test
	for _, left := range slices.SortedFunc(maps.Values(p.running), func(a, b *runningTest) int { return cmp.Compare(rank(a), rank(b)) }) {
		if rank(left) < 0 {
			tests = append(tests, p.stop(left.test.Name, result.Passed).test)
		} else {
			tests = append(tests, p.abandon(left))
		}
		if left.namesake != nil {
			tests = append(tests, p.abandon(left.namesake))
		}
	}
	return tests
}

func isBenchmark(name string) bool { return strings.HasPrefix(name, "Benchmark") }
