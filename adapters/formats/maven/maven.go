// Package maven reads the console of Maven's Surefire and Failsafe plugins. A run is one build, whose modules
// each end in totals that add up. The line of a class counts attempts, so it only tells how many failures follow.
// Between modules the reader is idle, since other plugins start other runners.
package maven

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is Surefire's console reporter, from 2.12 on.
var Format = console.Format(format.Format{
	Name: "maven", About: "the console of Maven's Surefire and Failsafe", Carries: result.Trace,
}, rules)

const (
	running console.State = console.First << iota
	listing               // the closing lists of a module

	testing = running | listing
	inBuild = testing | console.Summed
)

type reader struct {
	console.Run
	module

	begun, ended bool        // the build's first and last lines were read
	unfinished   bool        // a step of the build was read, and its last line was not
	skipped      bool        // Surefire said that it runs nothing
	broken       result.Span // BUILD FAILURE
}

const (
	// Before 2.20 Surefire's lines have no level. GitHub's page shows two of them as words.
	level    = `(?:\[(?:INFO|WARNING|WARN|ERROR)\] |(?:Warning|Error):  )`
	counters = `Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)`
	elapsed  = `Time elapsed: (?:([\d.,]+) s(?:ec)?|\(unknown\))`
	inClass  = `(?: --? in (.+))?$`
)

// Maven 3.8 with Surefire 2.22, unless a sample says otherwise.
var rules = []console.Rule[*reader]{
	// [ERROR] locks(ferry.RampTest)  Time elapsed: 0 s  <<< ERROR!
	// [ERROR] ferry.RampTest.locks -- Time elapsed: 0.004 s <<< ERROR!    3.1
	{In: running, Line: console.Re(`^(` + level + `?)(.*?)(?:  | -- )` + elapsed + ` +<<< (FAILURE|ERROR)!$`),
		If: (*reader).awaitsFailure, Do: (*reader).failure},
	// [INFO] lowers(ferry.RampTest)  Time elapsed: 0 s    with reportFormat=plain, as is the next
	{In: running, Line: console.Re(`^` + level + `?(.*?)(?:  | -- )` + elapsed + `$`), If: (*reader).afterClass,
		Do: func(r *reader, m console.Match) { took(r.outcome(m[1], result.Passed), m[2]) }},
	// [WARNING] folds(ferry.RampTest) skipped
	{In: running, Line: console.Re(`^` + level + `?([\w$.]+(?:[(\[{].*)?) skipped$`), If: (*reader).afterClass,
		Do: func(r *reader, m console.Match) { r.outcome(m[1], result.Skipped) }},
	// [ERROR] holds[two    a parameter with a line break
	{In: running, Line: console.Re(`^\[ERROR\] ([\w$.]+\[[^\]]*)$`), If: (*reader).awaitsFailure,
		Do: func(r *reader, m console.Match) { r.nameStart = m[1] }},
	// [ERROR] Tests run: 5, Failures: 1, Errors: 2, Skipped: 1, Time elapsed: 0.211 s <<< FAILURE! - in ferry.RampTest
	{In: inBuild, Line: console.Re(counters + `, ` + elapsed + ` <<< FAILURE!` + inClass), Sniff: format.Strong,
		If: (*reader).isRunning, Then: running, Do: (*reader).classEnds},
	// [INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.069 s -- in mill.WheelTest    3.1
	{In: testing, Line: console.Re(counters + `, ` + elapsed + inClass), If: (*reader).isRunning,
		Then: running, Do: (*reader).classEnds},
	// [INFO] Running ferry.RampTest
	{In: testing, Line: console.Re(`(?:\[INFO\] Running ([^\s'].*)|^Running ([\w$.]+))$`), If: (*reader).mayStartClass,
		Then: running, Do: (*reader).classStarts},
	// [INFO]  T E S T S
	{In: inBuild, Line: console.Re(`^(` + level + `?) ?T E S T S$`), Sniff: format.Strong, Then: running,
		Do: (*reader).moduleStarts},
	// [WARNING] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1, Flakes: 1
	{In: inBuild, Line: console.Re(`^` + level + `? *` + counters + `(?:, Flakes: (\d+))? *$`), Sniff: format.Weak,
		Do: (*reader).totals},

	// [INFO] Results:
	{In: testing, Line: console.Re(`^` + level + `?Results:$`)},
	// Results :    2.19
	{In: inBuild, Line: console.Re(`^Results :$`), Sniff: format.Weak, Then: running},
	// [ERROR] Failures:
	// Failed tests:   fits(ferry.LaneTest): lane too narrow    2.12
	{In: inBuild, Line: console.Re(`^\[ERROR\] (Failures|Errors): ?$`), Sniff: format.Weak, Then: listing,
		Do: (*reader).listStarts},
	{In: testing, Line: console.Re(`^` + level + `?(Flakes|Flaked tests|Failed tests|Tests in error): ?`),
		Then: listing, Do: (*reader).listStarts, Rest: true},
	// [ERROR]   Run 1: OvenTest.preheats:9 still cold    -q hides the heading of the flakes, which is a warning
	{In: running, Line: console.Re(`^\[ERROR\]   Run 1: `), If: (*reader).isQuiet, Do: (*reader).onlyFlakes},
	{In: listing, Line: console.Re(`^` + level + `?  Run \d+: `)},
	// [ERROR]   RampTest.locks:10 IllegalState pin is missing
	{In: listing, Line: console.Re(`^` + level + `?  (?:([\w$]+)[.>](?:[\w$]+\.)?([\w$]+)(?::\d+\S*)?|` +
		`(\S.*?\([\w$.]+\)):?)(?: (.*))?$`), Do: (*reader).listedOnce},
	// [WARNING] bakery.OvenTest.preheats(bakery.OvenTest)
	{In: listing, Line: console.Re(`^` + level + `?([\w$]+[.(\[{].*)$`), If: (*reader).namesTest,
		Do: (*reader).listedWithRuns},

	// [INFO] Scanning for projects...
	{In: inBuild, Line: console.Re(`^\[INFO\] Scanning for projects\.\.\.$`), Sniff: format.Weak, Header: true,
		Then: console.Summed, Do: func(r *reader, _ console.Match) { r.begun, r.unfinished = true, true }},
	// [INFO] --- surefire:3.2.5:test (default-test) @ wheel ---
	{In: console.Summed, Line: console.Re(`^\[INFO\] --- \S+:\S+ .*@ \S+ ---$`),
		Do: func(r *reader, _ console.Match) { r.unfinished = true }},
	// [INFO] Tests are skipped.
	{In: console.Summed, Line: console.Re(`^\[INFO\] (?:Tests are skipped|No tests to run)\.$`), Sniff: format.Weak,
		Then: console.Summed, Do: func(r *reader, _ console.Match) { r.skipped = true }},
	// [INFO] BUILD FAILURE
	{In: inBuild, Line: console.Re(`^` + level + `?BUILD (SUCCESS|FAILURE)$`), Sniff: format.Weak,
		If: (*reader).isMavens, Then: console.Summed, Do: (*reader).buildEnds},
	// [ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.10.1:testCompile
	// (default-testCompile) on project stones: Compilation failure    all in one line
	{In: inBuild, Line: console.Re(`^\[ERROR\] Failed to execute goal (?:(\S+) .*?)?on project ([^\s:]+): (.*)$`),
		Sniff: format.Weak, If: (*reader).mayEnd, Then: console.Summed, Do: (*reader).goalFailed},
	// [ERROR] -> [Help 1]
	{In: console.Summed, Line: console.Re(`^\[ERROR\] (?:-> \[Help \d+\]|To see the full stack trace .*)$`)},
	// With maven.test.failure.ignore, a build succeeds after these.
	{In: inBuild, Line: forkFailed, If: (*reader).mayEnd, Keep: true, Do: (*reader).forkDied},
}

var forkFailed = console.Re(`The forked VM terminated without properly saying goodbye|` +
	`There was (?:a timeout|an error) (?:or other error )?in the fork(?:ed process)?`)

// isMavens tells the end of the build from a test's print by the rule that stands above it.
func (r *reader) isMavens(console.Match) bool {
	return r.State&testing == 0 || strings.HasSuffix(r.Above().Text, "----------")
}

// mayEnd is false while a test may be printing.
func (r *reader) mayEnd(console.Match) bool { return !r.classOpen || len(r.doubtful) > 0 }

func (r *reader) buildEnds(m console.Match) {
	r.ended, r.unfinished = true, false
	if m[1] == "FAILURE" {
		r.broken = r.Here()
	}
	r.modulesEnd()
}

var (
	testPlugin = console.Re(`:maven-(?:surefire|failsafe)-plugin:`)
	// Surefire 3.5 says nothing if the tests had only errors.
	blamesTests = console.Re(`^There (?:are|were) test failures|^$`)
)

func (r *reader) goalFailed(m console.Match) {
	r.unfinished = false
	r.modulesEnd()
	message, _, _ := strings.Cut(m[3], " -> [Help ")
	if blamesTests.Matches(message) && testPlugin.Matches(m[1]) {
		r.broken = r.Here()
		return
	}
	here := r.Here()
	r.Below(func(block console.Block) {
		failure := result.RunError{Message: "Maven failed in " + m[2] + ": " + message, Span: here}
		if !strings.Contains(m[3], " -> [Help ") {
			failure.Trace, failure.Span = strings.ReplaceAll(block.Text, "[ERROR] ", ""), here.Near(block.Span)
		}
		r.Error(failure)
	})
}

func (r *reader) forkDied(m console.Match) {
	if !r.Erred() {
		r.Error(result.RunError{Message: m[0]})
	}
}

func (r *reader) Closing() {
	r.takeDoubtful()
	if r.broken.First > 0 && !r.Erred() && r.Ending.Claim.Failed+r.Tally().Failed == 0 {
		r.Error(result.RunError{Message: "Maven failed outside its tests: BUILD FAILURE", Span: r.broken})
	}
	ranTests := r.Ending.Stated != 0 || r.headed || r.owed > 0 || len(r.Tests) > 0
	if !r.begun && (ranTests || r.ended) {
		r.Emit.Resume()
	}
	skippedAll := r.skipped && r.ended
	if !ranTests && !r.Erred() && !skippedAll {
		r.Discard() // a build with no tests is no run
		return
	}
	r.Ending.Complete = r.owed == 0 && r.State&testing == 0
	r.Ending.Announced = r.Ending.Announced || r.headed
	r.Ending.Part = !r.begun || !r.ended
	r.Ending.InBuild = r.unfinished && ranTests
}
