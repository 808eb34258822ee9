// Package gotestsum reads the console of gotestsum. Whatever its --format, the closing sections name the
// skipped and failed tests, and DONE counts all. Only testname and github-actions name the passes.
// A test is named as package gotest names it, but its suite is the package without the module's path.
//
// Several formats hold lines of go test itself, which go to that reader first: see Around.
package gotestsum

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

const name = "gotestsum"

// Format is every --format and its closing sections.
var Format = console.Format(format.Format{
	Name: name, About: "the console of gotestsum, also with --rerun-fails", Carries: result.Message,
}, rules)

const (
	running  console.State = console.First << iota
	grouped                // in a test's output, under github-actions
	listing                // in the closing sections
	awaiting               // after a red DONE with no sections, which a rerun may follow

	testing = running | awaiting
)

type reader struct {
	console.Run
	named    bool            // passes are
	redraws  bool            // dots-v2 draws its totals again and again, in the end with DONE
	packages map[string]bool // that have ended
	blamed   result.Span     // the first line that shows a failure, named or not
	reruns

	sections       result.Counts // by their status, of every round
	failedPackages int           // which DONE counts as failures
	stderr         console.Block
	earlier        totals // of runs before this one, whose sections were hidden
}

const (
	packageNote = `(?: \((?:\d[\d.hmµns]+|(cached)|coverage: [^()]*|-test\.shuffle \d+)\))`
	counters    = `(\d+) tests(?:, (\d+) skipped)?(?:, (\d+) failures?)?(?:, (\d+) errors?)? in \d+\.\d{3}s$`
	attempt     = `(?: \(re-run (\d+)\))? \((?:(-?\d+\.\d\d)s|unknown)\)$`
)

// gotestsum 1.13.
var (
	// PASS dough.TestRises/overnight (re-run 1) (0.00s)
	testLine = console.Re(`^(?:  |(::group::|##\[group\]))?(PASS |FAIL |SKIP )(?:(\S+?)\.)??` +
		`((?:Test|Example|Fuzz|Benchmark)\S*)` + attempt)
	// ✖  stock (23ms)
	iconLine = console.Re(`^(✓  |✖  |∅  )(\S+)` + packageNote + `+$`)
	// The same under testname, github-actions, and --format-icons: "  PASS Package cart (cached)"
	packageLine = console.Re(`^(?:  )?([✓✖∅✅❌➖\p{Co}]  |(?:PASS|FAIL|SKIP|EMPTY)(?: Package |  ?))(\S+)` +
		packageNote + `*$`)
	// dots, testdox and dots-v2: "[oven]··✖↷", " ✓ Bakes rye (0.00s)", " 3 tests, 1 failure in 0.012s"
	dotsLine     = console.Re(`^\[\S+\][·✖↷]`)
	sentenceLine = console.Re(`^ [✓✖∅] .* \(-?\d+\.\d\ds\)$`)
	interimLine  = console.Re(`^ ` + counters)

	// === FAIL: stock TestReserve (0.00s)
	sectionLine = console.Re(`^=== (SKIP: |FAIL: )(\S+) (\S*)` + attempt)
	sectionsTop = console.Re(`^=== (?:Skipped|Failed)$`)
	errorsTop   = console.Re(`^=== Errors$`)
	// DONE 2 runs, 9 tests, 1 skipped, 2 failures, 1 error in 0.247s
	doneLine = console.Re(`^DONE (?:(\d+) runs, )?` + counters)

	statuses = map[string]result.Status{"PASS": result.Passed, "FAIL": result.Failed, "SKIP": result.Skipped}
)

var rules = []console.Rule[*reader]{
	{In: grouped, Line: console.Re(`^(?:::endgroup::|##\[endgroup\])$`), Then: running},
	{In: testing, Line: testLine, Sniff: format.Strong, Then: running, Do: (*reader).test},
	// A package ends once in a run, so one that was killed is starting again.
	{In: running, Line: packageLine, If: (*reader).endsAgain, Header: true, Then: running, Do: (*reader).endPackage},
	{In: testing, Line: iconLine, Sniff: format.Weak, Then: running, Do: (*reader).endPackage},
	{In: testing | console.Between, Line: packageLine, If: (*reader).isPackage, Then: running,
		Do: (*reader).endPackage},
	{In: testing | console.Between, Line: dotsLine, Then: running, Do: (*reader).marks},
	{In: testing | console.Between, Line: sentenceLine, Then: running, Do: (*reader).marks},
	{In: testing | console.Between, Line: interimLine, Then: running,
		Do: func(r *reader, _ console.Match) { r.redraws = true }},
	//     🖴  cart ···
	{In: running, Line: console.Re(`^ +🖴 `), Do: func(r *reader, _ console.Match) { r.Ending.Cached = true }},
	// The output of a failed test, or a rerun under the standard formats.
	{In: testing, Line: console.Re(`^=== RUN   |^(?:ok  |FAIL)\t|^(?:PASS|FAIL)$`), Then: running, Keep: true,
		Do: (*reader).plainLine},
	// A rerun opens with bare marks under dots, with an event under standard-json, and with "shop/cart:" under testdox.
	{In: awaiting, Line: console.Re(`^(?:[·✖↷]+$|\{"Time":)`), Then: running},
	{In: awaiting, Line: console.Re(`^\S+:$`)},

	{In: testing | listing, Line: sectionLine, Sniff: format.Strong, Then: listing, Do: (*reader).section},
	{In: testing | listing | console.Between, Line: errorsTop, Then: listing, Do: (*reader).errors},
	{In: testing | listing, Line: sectionsTop, Then: listing},
	{In: testing | listing, Line: doneLine, Sniff: format.Strong, If: (*reader).sumsUp, Do: (*reader).done},
	{In: awaiting, Line: console.Re(`\S`), If: func(r *reader, _ console.Match) bool { return !r.redraws },
		Do: func(r *reader, _ console.Match) { r.Close() }},
}

func (r *reader) blame() {
	if r.blamed == (result.Span{}) {
		r.blamed = r.Here()
	}
}

func (r *reader) marks(console.Match) {
	if strings.Contains(r.Line.Text, "✖") {
		r.blame()
	}
}

// isPackage leaves out "PASS src/a.test.js" and its like, unless the run has begun.
func (r *reader) isPackage(m console.Match) bool {
	return r.State != console.Between || m[3] != "" || strings.HasPrefix(m[0], "✖")
}

func (r *reader) endsAgain(m console.Match) bool { return r.packages[m[2]] && r.first == nil }

func (r *reader) endPackage(m console.Match) {
	if r.packages == nil {
		r.packages = map[string]bool{}
	}
	r.packages[strings.Clone(m[2])] = true
	r.Ending.Cached = r.Ending.Cached || m[3] != "" && !strings.ContainsAny(m[1], "∅➖Y")
	if strings.ContainsAny(m[1], "✖❌F") {
		r.blame()
		r.failedPackage = r.Here()
	}
}

func (r *reader) plainLine(m console.Match) {
	if m[0] == "FAIL\t" {
		r.failedPackage = r.Here()
	}
}

func named(pkg, name string) result.Test {
	if pkg == "" || pkg == "." {
		return result.Test{Name: strings.Clone(name)}
	}
	id := pkg + "." + name
	return result.Test{Name: id[len(pkg)+1:], Suite: []string{id[:len(pkg)]}, ID: id}
}

func (r *reader) test(m console.Match) {
	told, round := named(m[3], m[4]), m.Int(5)
	told.Status, r.named = statuses[m[2][:4]], true
	if m[1] != "" {
		r.State = grouped
	}
	if round > 0 {
		r.rerun(told, round)
		return
	}
	test := r.Add(told)
	if m[6] == "-1.00" {
		r.abandon(test)
	} else {
		m.Time(test, 6, "s")
	}
	// Its section tells the same, but may never come.
	if told.Status == result.Failed {
		r.blame()
		describe(test, r.Above().Text)
		if m[1] != "" {
			r.Below(func(block console.Block) { describe(test, block.Text) })
		}
	}
}

func (r *reader) section(m console.Match) {
	told, status, heading := named(m[2], m[3]), statuses[m[1][:4]], r.Here()
	r.sections.Add(status, 1)
	if m[3] == "" {
		r.failedPackages++
		r.Below(func(block console.Block) { r.Error(packageError(m[2], block.Text, heading.Near(block.Span))) })
		return
	}
	told.Status = status
	var test *console.Test
	switch round := m.Int(4); {
	case round > 0:
		r.rerun(told, round)
		if status == result.Skipped {
			return
		}
		test = r.failAgain(told)
	case r.named:
		test = r.Listed(told, status)
	default:
		test = r.Add(told)
	}
	if m[5] == "" {
		r.abandon(test)
	}
	m.Time(test, 5, "s")
	r.Below(func(block console.Block) {
		describe(test, block.Text)
		test.Span = heading.Near(block.Span)
	})
}

func (r *reader) abandon(test *console.Test) {
	test.MarkUnfinished()
	r.died = r.Here()
}

func (r *reader) errors(console.Match) {
	r.Below(func(block console.Block) { r.stderr = block })
}

// totals is what DONE says.
type totals struct{ tests, skipped, failures, errors int }

func (t totals) plus(other totals) totals {
	return totals{
		t.tests + other.tests, t.skipped + other.skipped, t.failures + other.failures, t.errors + other.errors,
	}
}

func totalsOf(m console.Match) totals { return totals{m.Int(2), m.Int(3), m.Int(4), m.Int(5)} }

// sumsUp tells DONE from one that a failed or skipped test printed.
func (r *reader) sumsUp(m console.Match) bool {
	stated := totalsOf(m)
	inFailure := strings.HasPrefix(r.Above().Text, "=== RUN ")
	return stated.failures >= r.sections.Failed && stated.skipped >= r.sections.Skipped &&
		(stated.failures > 0 || !inFailure)
}

func (r *reader) done(m console.Match) {
	stated, rounds, hasSections := totalsOf(m), m.Int(1), r.State == listing
	if rounds == 0 {
		if r.first != nil && !r.redraws {
			r.earlier = r.earlier.plus(*r.first)
		}
		r.first = &stated
	}
	r.last, r.rounds = stated, rounds
	r.failedLast, r.failedPackage = r.failedPackage, result.Span{}
	r.Claim(result.Counts{})
	// Before each rerun comes a DONE with no sections.
	r.State = awaiting
	if hasSections || stated.failures == 0 {
		r.Close()
	}
}

func (r *reader) Closing() {
	r.weighStderr()
	if r.State != awaiting {
		r.Ending.Complete = false
	}
	if r.Ending.Complete {
		r.claim()
		r.weighReruns()
	}
	shown := r.Erred() || r.last.failures > 0 && r.Ending.Complete || r.Tally().Failed > 0
	if r.blamed.First > 0 && !shown {
		r.Error(result.RunError{Message: "a test or a package failed, and no summary names it", Span: r.blamed})
	}
	r.Ending.Part = len(r.Tests) == 0 && len(r.packages) > 0
	if !r.named {
		r.Ending.Quiet = result.SetOf(result.Passed)
	}
	// --hide-summary leaves sections out, and older versions of testname print no skips.
	if r.sections.Skipped == 0 {
		r.Ending.Quiet |= result.SetOf(result.Skipped)
	}
	if r.sections.Failed == 0 && !r.named {
		r.Ending.Quiet |= result.SetOf(result.Failed)
	}
}

// claim counts each test once, though DONE counts every attempt.
func (r *reader) claim() {
	base := r.last
	if r.first != nil {
		base = *r.first
	}
	base = base.plus(r.earlier)
	failed := base.failures - r.failedPackages + r.newlyFailed - r.passFlaky()
	claim := result.Counts{Failed: max(0, failed), Skipped: base.skipped}
	claim.Passed = max(0, base.tests-claim.Total())
	r.Ending.Claim = claim
}

// broken/a_test.go:3:28: undefined: slice
// FAIL	example.com/bakery/broken [build failed]
var buildFailure = console.Re(`(?m)^\S+\.go:\d+:|\[(?:build|setup) failed\]`)

// weighStderr is for what gotestsum calls errors: all that go wrote to stderr, a linker's warnings too.
func (r *reader) weighStderr() {
	first, _, _ := strings.Cut(r.stderr.Text, "\n")
	switch {
	case buildFailure.Matches(r.stderr.Text), r.last.errors > 0 && r.last.tests == 0:
		message := strings.TrimSuffix("build failed: "+first, ": ")
		r.Error(result.RunError{Message: message, Trace: r.stderr.Text, Span: r.stderr.Span})
	case r.last.errors > 0 && r.last.failures == 0:
		r.Emit.Doubt(result.NeedsExitZero, int(r.Ending.Span.Last), "gotestsum counts errors")
	}
}
