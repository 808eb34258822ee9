package gotestsum

import (
	"slices"
	"strings"

	"runparity/adapters/result"
)

// revision lets the closing sections correct what the Go reader made of standard-verbose. That format lacks
// the lines that say which parallel test speaks, and mixes packages. And a failure in it may be rerun.
type revision struct {
	unpassed []*result.Test // of the Go reader
	final    int            // how many of those were emitted, and so may not change
	waiting  []result.Event // its tests, from the first that a section may correct
	sections []result.Event // of gotestsum's own reader
}

// maxWaiting keeps a large run of plain go test from being held twice. A test that has gone out stays as it is.
const maxWaiting = 5000

// mustWait is true of all tests after the first, which keeps their order.
func (p *relay) mustWait(test *result.Test) bool {
	mayChange := test.Status == result.Failed || test.Status == result.Skipped && p.parallel
	return !p.exact && (mayChange || len(p.waiting) > 0)
}

func (p *relay) releaseTests() {
	for _, event := range p.waiting {
		p.emit(event)
	}
	p.waiting, p.final = nil, len(p.unpassed)
}

// revise gives the waiting tests what their sections say, and emits them with the failures that the Go reader lost.
func (p *relay) revise() {
	if len(p.sections) == 0 {
		p.releaseTests()
		return
	}
	unpaired := p.byName()
	// Under --hide-summary=output no section has text.
	hasText := slices.ContainsFunc(p.sections, func(event result.Event) bool {
		return event.Kind == result.TestFinished && event.Test.Shape() != result.Shape{}
	})
	var others []result.Event
	forgiven := false
	for _, event := range p.sections {
		if event.Kind == result.RunErred || event.Kind == result.RunDoubted {
			others = append(others, event)
		}
		if event.Kind != result.TestFinished {
			continue
		}
		told := event.Test
		test, found := unpaired.take(told)
		switch {
		case !found && told.Status == result.Failed:
			p.waiting = append(p.waiting, event)
		case test != nil && (told.Retries > 0 || hasText && told.Shape() != test.Shape()):
			correct(test, told)
		}
		passes := test != nil && told.Flaky
		forgiven = forgiven || passes
		p.split = p.split || told.Retries > 0 && !passes
	}
	// The Go reader has told the errors of the first round, and has not seen the reruns.
	if forgiven {
		p.waiting = append(p.waiting, others...)
	}
	p.releaseTests()
}

func correct(test, told *result.Test) {
	// The text of a crash is in no section, but after the test's last line.
	if test.RawStatus() == result.Unfinished && told.Retries == 0 {
		return
	}
	test.Status, test.Flaky, test.Retries = told.Status, told.Flaky, told.Retries
	test.Detail, test.Span, test.File, test.Line = told.Detail, told.Span, told.File, told.Line
}

type firstOutcome struct {
	name   string
	status result.Status
}

// namesakes holds the Go reader's tests by name and then by package. One that may not change is nil.
type namesakes map[firstOutcome]map[string][]*result.Test

// byName is built only now, since most logs are not gotestsum's.
func (r *revision) byName() namesakes {
	all := namesakes{}
	for i, test := range r.unpassed {
		key, pkg := firstOutcome{test.Name, test.Status}, strings.Join(test.Suite, "")
		if all[key] == nil {
			all[key] = map[string][]*result.Test{}
		}
		if i < r.final {
			test = nil
		}
		all[key][pkg] = append(all[key][pkg], test)
	}
	return all
}

// take removes the test of a section, which names its package without the module's path. So that is the shortest
// path with this end. Where packages mix their lines, a test may stand under any other.
func (n namesakes) take(told *result.Test) (test *result.Test, found bool) {
	key := firstOutcome{told.Name, told.Status}
	if told.Flaky {
		key.status = result.Failed
	}
	packages, end := n[key], "/"+strings.Join(told.Suite, "")
	best, bestFits := "", false
	for pkg := range packages {
		fits := strings.HasSuffix("/"+pkg, end)
		shorter := len(pkg) < len(best) || len(pkg) == len(best) && pkg < best
		if !found || fits && !bestFits || fits == bestFits && shorter {
			best, bestFits, found = pkg, fits, true
		}
	}
	if !found {
		return nil, false
	}
	test, packages[best] = packages[best][0], packages[best][1:]
	if len(packages[best]) == 0 {
		delete(packages, best)
	}
	return test, true
}
