// Package phpunit reads the console of PHPUnit. Progress marks name no test, and numbered lists after the time
// name those that did not simply pass. --testdox names all: before the time up to version 9, and after it since.
// A banner may be the answer to --version, or precede TeamCity messages, so only results begin a run.
package phpunit

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/formats/trouble"
	"runparity/adapters/result"
)

// Format is the default printer and --testdox, of versions 8 to 12.
var Format = console.Format(format.Format{
	Name: "phpunit", About: "the console of PHPUnit, also with --testdox", Carries: result.Message,
}, rules)

const (
	running   console.State = console.First << iota
	reporting               // after the time
	repeating               // testdox's second list

	// After a banner and other text, the reader waits in Between.
	starting = console.Between | console.Banner
	anywhere = starting | running | reporting | repeating
)

type reader struct {
	console.Run
	list
	testdox

	expected bool // the banner is more than the answer to --version
	again    bool // and it follows a run
	marked   bool // progress marks were read
	fatal    result.RunError
}

// PHPUnit 9.6, unless a sample says otherwise.
var rules = []console.Rule[*reader]{
	//    │ Failed asserting that 431 is identical to 440.
	{In: running | reporting | repeating, Line: gutter, If: (*reader).inTestdox, Keep: true},
	// PHPUnit 9.6.7 by Sebastian Bergmann and contributors.
	{In: console.Summed, Line: banner, If: (*reader).summed, Header: true, Then: console.Banner,
		Do: func(r *reader, m console.Match) { r.Ending.Version, r.again = m[1], true }},
	{In: anywhere, Line: banner, Sniff: format.Strong, Header: true, Then: console.Banner,
		Do: func(r *reader, m console.Match) { r.Ending.Version = m[1] }},
	// Runtime:       PHP 8.2.37
	{In: console.Banner, Line: console.Re(`^(?:Runtime|Configuration|Random [Ss]eed|Warning|Extension|Processes): `),
		Do: func(r *reader, _ console.Match) { r.expected = true }},
	//  ✘ Sounds with data set "bent" [0.05 ms]
	{In: anywhere, Line: console.Re(` ([✔✘↩∅☢⚠?]) (.*?)(?: \[([\d.]+) ms\]|  (\d+) ms)?$`), If: (*reader).isSentence,
		Do: (*reader).sentence},
	// .FFERIS.                                                           9 / 9 (100%)
	{In: console.Banner | running | console.Summed, Line: console.Re(` (\d+) / (\d+) \( *\d+%\)`),
		If: (*reader).mayProgress, Then: running, Do: (*reader).progress},
	// Time: 00:00.012, Memory: 6.00 MB
	{In: console.Banner | running, Line: console.Re(`^Time: \d.*, Memory: \d`), Then: reporting},
	// Summary of non-successful tests:
	{In: reporting, Line: console.Re(`^Summary of (?:non-successful tests|tests with errors, failures, or issues):$`),
		Then: repeating},

	// 2) FerryTest::testFare with data set #0 (7, 8)
	{In: reporting, Line: console.Re(`^(\d+)\) (.*)$`), If: (*reader).isNextEntry, Do: (*reader).entry},
	// There were 2 failures:
	{In: console.Between | console.Banner | reporting | repeating, If: (*reader).mayStartList,
		Line: console.Re(`^There (?:was|were) (\d+) ([\w ]+?)s?:$`), Then: reporting, Do: (*reader).listStarts},
	// 1 test triggered 2 deprecations:    10.5
	{In: reporting | repeating, Line: console.Re(`^(\d+) tests? (triggered) \d+ [\w ]+:$`), Then: reporting,
		Do: (*reader).listStarts},
	// These before-first-test methods errored:    11.5, with --testdox
	{In: reporting | repeating, Line: console.Re(`^These ()(before-first-test|after-last-test) methods errored:$`),
		Then: reporting, Do: (*reader).listStarts},
	// FAILURES!
	{In: reporting | repeating, If: (*reader).listIsWhole,
		Line: console.Re(`^(?:--|(?:FAILURES|ERRORS|WARNINGS|OK, but [a-z, ]+)! *)$`)},

	// OK (70 tests, 67 assertions)
	{In: reporting | repeating, Line: console.Re(`^OK \((\d+) tests?, \d+ assertions?\)() *$`), Sniff: format.Weak,
		If: (*reader).mayBeOK, Then: console.Summed, Do: (*reader).summary},
	// Tests: 9, Assertions: 5, Errors: 1, Failures: 2, Skipped: 1, Incomplete: 1, Risky: 1.
	{In: reporting | repeating, Line: console.Re(`^Tests: (\d+), Assertions: \d+((?:, [A-Za-z ]+: \d+)*)\. *$`),
		Sniff: format.Weak, If: (*reader).listIsWhole, Then: console.Summed, Do: (*reader).summary},
	// No tests executed!
	{In: starting | reporting, Line: console.Re(`^No tests executed!()() *$`), If: (*reader).announced,
		Then: console.Summed, Do: (*reader).summary},

	// PHP Fatal error:  Allowed memory size of 33554432 bytes exhausted
	{In: console.Banner | running, Line: console.Re(`(?:PHP )?(?:Fatal|Parse) error: .*`), Then: running,
		Do: (*reader).died},
	// .ok, F.E    marks, and what their tests printed
	{In: console.Banner, Line: console.Re(`^(?:[.FEWRSIDN]+$|\.[^/])`), If: (*reader).followsBanner, Then: running,
		Do: func(r *reader, _ console.Match) { r.marked = true }},
	{In: anywhere, If: (*reader).announced, Keep: true, Do: (*reader).text},
}

// ParaTest says "ParaTest v7.4.3 upon PHPUnit 10.5.20 by …", and a nightly build adds a mark after the version.
var banner = console.Re(`^(?:ParaTest \S+ upon )?PHPUnit (\d\S*) (?:#\w+ )?by Sebastian Bergmann`)

func (r *reader) announced(console.Match) bool { return r.Ending.Announced }

func (r *reader) summed(console.Match) bool { return r.Ending.Complete && r.Ending.Announced }

func (r *reader) followsBanner(console.Match) bool { return r.expected || r.lastText == "" }

// mayProgress takes a summary back if marks were still due, since a test printed it.
func (r *reader) mayProgress(console.Match) bool {
	return r.State != console.Summed || r.marked && !r.Ending.RanAll
}

func (r *reader) progress(m console.Match) {
	r.marked, r.Ending.RanAll = true, m[1] == m[2]
	r.Ending.Complete, r.Ending.Stated = false, 0
	r.fatal = result.RunError{} // it was a child process's
}

func (r *reader) died(m console.Match) {
	r.marked = r.marked || strings.HasPrefix(r.Line.Text, ".")
	if r.fatal.Message == "" {
		r.fatal = result.RunError{Message: strings.Join(strings.Fields(m[0]), " "), Span: r.Here()}
	}
}

// text takes any other line. Two of them after a bare banner show that it began no run, or none that is known yet.
func (r *reader) text(m console.Match) {
	isSecond := r.lastText != ""
	r.noteHeading(m[0])
	switch {
	case r.State != console.Banner || m[0] == "":
	case trouble.IsCertain(m[0]):
		r.State = running
		r.died(m)
	case isSecond && !r.expected && !r.again:
		r.State = console.Between
	}
}

// Since version 10, warnings and the like are no tests. Before, they are tests that do not fail the run.
var words = console.Words{
	"error": result.Failed, "failure": result.Failed, "skipped": result.Skipped, "incomplete": result.Pending,
	"risky": console.NoOutcome, "warning": console.NoOutcome, "phpunit warning": console.NoOutcome,
	"deprecation": console.NoOutcome, "phpunit deprecation": console.NoOutcome,
	"notice": console.NoOutcome, "phpunit notice": console.NoOutcome,
}

func (r *reader) mayBeOK(console.Match) bool { return r.kind != "error" && r.kind != "failure" }

func (r *reader) summary(m console.Match) {
	counts := r.Count(m[2], words)
	counts.Failed = max(0, counts.Failed-r.errorsOfRun)
	counts.Skipped += r.standIns
	r.ClaimOutOf(m.Int(1), counts)
	r.Ending.Quiet = result.SetOf(result.Failed) &^ r.listed
	if !r.sentences {
		r.Ending.Quiet |= result.SetOf(result.Passed) | result.SetOf(result.Skipped, result.Pending)&^r.listed
	}
	r.Ending.Quiet |= r.unnamed
}

func (r *reader) Closing() {
	began := r.marked || len(r.Tests) > 0
	switch {
	case r.State == console.Banner && !r.again:
		r.Discard() // a banner is no run
	case r.Ending.Complete:
		r.doubtEarlyStop()
	case r.fatal.Message != "" && began:
		r.Error(r.fatal)
	case r.fatal.Message != "":
		r.Emit.Doubt(result.CutShort, int(r.fatal.Span.First),
			"PHPUnit stops before its first result: "+r.fatal.Message)
	}
}

// doubtEarlyStop is for --stop-on-warning and its like, after which PHPUnit exits 0.
func (r *reader) doubtEarlyStop() {
	emit := r.Emit.At(r.Ending.Span)
	switch {
	case r.Ending.Claim.Failed > 0 || r.Ending.RanAll:
	case r.marked:
		emit.Doubt(result.NotAllRan, 0, "PHPUnit stopped before its last test")
	case r.mayStop:
		emit.Doubt(result.NotAllRan, 0,
			"PHPUnit may have stopped at its last test, which warns or is risky: run it without --testdox to see")
	}
}
