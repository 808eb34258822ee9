// Package scrape is the last resort: it takes the totals from the summary
// lines of runners that have no reader, and an exit code that a log states.
package scrape

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is any log with a summary line in it.
var Format = console.Format(format.Format{
	Name: "scrape", About: "only the totals of dotnet test, ScalaTest, Catch2, Jasmine, Cucumber and others",
	Confidence: result.Scraped,
}, rules)

type reader struct{ console.Run }

const (
	dotnetCounts = ` +- (Failed: +\d+, Passed: +\d+, Skipped: +\d+, Total: +\d+)(?:, Duration: .*)?`
	scriptFailed = `(?:Command failed with exit code (\d+)|Test failed\. +See above for more details)\.`
)

var rules = []console.Rule[*reader]{
	// JUnit 4.13's own runner: "OK (3 tests)", "Tests run: 3,  Failures: 1"
	summary("JUnit", `OK \((\d+ tests?)\)`),
	summary("JUnit", `(Tests run: \d+,  Failures: \d+)`),

	// "[info] Tests: succeeded 3, failed 1, canceled 0, ignored 0, pending 0"
	summary("ScalaTest", `Tests: (succeeded \d+, failed \d+, canceled \d+, ignored \d+, pending \d+)`),
	broken("ScalaTest", `\*\*\* (?:\d+ SUITES?|RUN) ABORTED \*\*\*`),

	// dotnet 8: "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5, Duration: 31 ms - Shop.dll"
	// dotnet 9: "Test summary: total: 5, failed: 1, succeeded: 4, skipped: 0, duration: 0.9s"
	summary("dotnet", `(?:Passed|Failed|Skipped)!`+dotnetCounts),
	summary("dotnet",
		`Test summary: (total: \d+[,;] failed: \d+[,;] succeeded: \d+[,;] skipped: \d+)[,;] duration: .*`),
	broken("dotnet", `Test Run Aborted(?:\.| with error .*)`),
	broken("dotnet", `Build FAILED\.`),
	broken("dotnet", `Build failed with \d+ error\(s\).* in [\d.,]+s`),

	// Catch2 2.13: "All tests passed (5 assertions in 3 test cases)", "test cases: 3 | 2 passed | 1 failed"
	summary("Catch2", `All tests passed \(\d+ assertions? in (\d+ test cases?)\)`),
	summary("Catch2", `(test cases: +\d+(?: \| +\d+ (?:passed|failed|skipped|failed as expected))+)`),

	// Jasmine 7: "5 specs, 1 failure, 1 pending spec"
	summary("Jasmine", `(\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?)`),
	broken("Jasmine", `Incomplete: fit\(\) or fdescribe\(\) was found`),
	// Cucumber 2.4: "3 scenarios (1 failed, 2 passed)"
	summary("Cucumber", `(\d+ [Ss]cenarios? \(\d+ [a-z]+(?:, \d+ [a-z]+)*\))`),
	// busted 2.1: "3 successes / 0 failures / 0 errors / 0 pending : 0.01 seconds"
	summary("busted", `(\d+ success(?:es)? / \d+ failures? / \d+ errors? / \d+ pending) : [\d.]+ seconds`),

	exit(`[Ee]xit code: (-?\d+)`),
	// GitHub Actions, raw and as its page shows it, and GitLab
	exit(`(?:##\[error\]|Error: )?Process completed with exit code (-?\d+)\.`),
	exit(`ERROR: Job failed: exit code (\d+)`),
	// Jenkins, Azure Pipelines with its stamp cut, CircleCI and Travis
	exit(`ERROR: script returned exit code (-?\d+)`),
	exit(`Bash exited with code '(\d+)'\.`),
	exit(`Exited with code exit status (\d+)`),
	exit(`The command ".*" (?:failed and )?exited with ([1-9]\d*)\.`),
	// make, unless it adds "(ignored)", then tox 4, npm, yarn and pnpm
	exit(`make(?:\[\d+\])?: \*\*\* \[.*\] ` +
		`(?:Error (\d+)|Killed|Terminated|Aborted|Segmentation fault)(?: \(core dumped\))?`),
	exit(`evaluation failed :\( \([\d.]+ seconds\)()`),
	exit(`npm (?:error|ERR!) code (\d+)`),
	exit(`error Command failed with exit code (\d+)\.`),
	exit(`(?:npm ERR! |ELIFECYCLE\p{Zs}+|\[ELIFECYCLE\] )` + scriptFailed),

	// A job that is stopped between two packages leaves no other trace.
	stopped(`(?:##\[error\])?((?:Error: )?The operation was canceled\.)`),
	stopped(`(ERROR: Job failed: execution took longer than .*)`),
}

// row matches a whole line, so that prose about tests is never a result. pnpm sets thin spaces around a word.
func row(line string, do func(*reader, console.Match)) console.Rule[*reader] {
	const margin = `^(?:\[(?:INFO|WARNING|ERROR|info|error)\] )?[\s\p{Zs}]*`
	return console.Rule[*reader]{Line: console.Re(margin + line + `\s*$`), Sniff: format.Weak, Do: do}
}

// summary takes the counters in the line's group. None of these tools has a header to tell runs apart, so all add up.
func summary(tool, line string) console.Rule[*reader] {
	rule := row(line, func(r *reader, m console.Match) { r.sum(tool, m[1]) })
	rule.In, rule.Then = console.Summed, console.Summed
	return rule
}

// broken is a line that fails the build or the run, whatever the tests did.
func broken(tool, line string) console.Rule[*reader] {
	rule := row(`(`+line+`)`, func(r *reader, m console.Match) {
		if r.Ending.Claim.Failed == 0 {
			r.Error(result.RunError{Message: fmt.Sprintf("%s failed outside its tests: %s", tool, m[1])})
		}
		r.Close()
	})
	rule.In = console.Summed
	return rule
}

// exit takes the code in the line's group, or else 1.
func exit(line string) console.Rule[*reader] {
	return row(line, func(r *reader, m console.Match) {
		code, _ := strconv.Atoi(cmp.Or(m[1], "1")) // out of range gives the nearest limit
		r.Emit.Exit(r.Line.Number, code)
	})
}

func stopped(line string) console.Rule[*reader] {
	return row(line, func(r *reader, m console.Match) {
		r.Doubt(result.Interrupted, "the job was stopped: "+m[1])
		r.Close()
	})
}

// The words of all tools.
var (
	totalWords = []string{"test", "tests run", "total", "spec", "scenario", "test case"}
	words      = console.Words{
		"passed": result.Passed, "succeeded": result.Passed, "succes": result.Passed, "successe": result.Passed,
		"failure": result.Failed, "failed": result.Failed, "error": result.Failed,
		"undefined": result.Failed, "ambiguou": result.Failed,
		"skipped": result.Skipped, "ignored": result.Skipped, "canceled": result.Skipped,
		"pending": result.Pending, "pending spec": result.Pending, "failed as expected": result.Pending,
	}
)

// sum works the passes out where they are not stated. Failures can then exceed the total, since hooks fail too.
func (r *reader) sum(tool, counters string) {
	var counts result.Counts
	total, statesPasses := -1, false
	for word, count := range console.Counters(counters) {
		if slices.Contains(totalWords, word) {
			total = count
		} else {
			counts.Add(words[word], count)
			statesPasses = statesPasses || words[word] == result.Passed
		}
	}
	if !statesPasses {
		counts.Passed = max(0, total-counts.Total())
	} else if total >= 0 && total != counts.Total() {
		text := fmt.Sprintf("the summary of %s counts %d tests, but %d outcomes", tool, total, counts.Total())
		r.Doubt(result.TotalsDisagree, text)
	}
	r.Claim(r.Ending.Claim.Plus(counts))
	r.Ending.Quiet = result.AllStatuses
}

func (r *reader) Closing() { r.Ending.Complete, r.Ending.Part = true, true }
