package scrape

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// role is what a line means for the run around it.
type role uint8

const (
	opening   role = iota // the run began, and owes a summary
	banner                // the same, but --version prints it too
	progress              // a test has its turn, in a run that has no header
	failure               // a test failed
	skip                  // something was skipped, which the summary must then count
	summary               // the totals
	moduleSum             // totals that add up with others: of one module, or of a tool that has no header to tell runs apart
	total                 // the first line of a summary that a verdict completes
	verdict
	trailer // more counts, after the summary
	broken  // the build or the run failed, whatever the tests did
	exit    // it ends in an exit code, or else means 1
	stopped // the CI job was cancelled or timed out
)

// A pattern matches a whole line, so that prose about tests is never a result.
type pattern struct {
	tool   string
	role   role
	prefix string                // checked first; digits stands for any digit
	suffix string                // in its place, for a line with no fixed start
	line   func() *regexp.Regexp // compiled when first needed, as most never are
	lead   func() string         // the text that must follow the prefix
}

const digits = "0"

func row(tool string, role role, prefix, rest string) pattern {
	head := regexp.QuoteMeta(prefix)
	if prefix == digits {
		head = `\d+`
	}
	line := func() *regexp.Regexp { return regexp.MustCompile("^" + head + "(?:" + rest + ")$") }
	lead := func() string {
		literal, _ := regexp.MustCompile(rest).LiteralPrefix()
		return literal
	}
	return pattern{tool, role, prefix, "", sync.OnceValue(line), sync.OnceValue(lead)}
}

var patterns = []pattern{

	// JUnit 4.13's own runner: "OK (3 tests)", "Tests run: 3,  Failures: 1"
	row("JUnit", moduleSum, "OK (", `\d+ tests?\)`),
	row("JUnit", moduleSum, "Tests run: ", `\d+,  Failures: \d+`),

	// ScalaTest, after the log level: "Tests: succeeded 3, failed 1, canceled 0, ignored 0, pending 0"
	row("ScalaTest", moduleSum, "Tests: succeeded ", `\d+, failed \d+, canceled \d+, ignored \d+, pending \d+`),
	row("ScalaTest", broken, "*** ", `(?:\d+ SUITES?|RUN) ABORTED \*\*\*`),

	// dotnet 8: "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5, Duration: 31 ms - Shop.Tests.dll (net8.0)"
	// dotnet 9: "Test summary: total: 5, failed: 1, succeeded: 4, skipped: 0, duration: 0.9s"
	row("dotnet", moduleSum, "Passed! ", dotnetCounts),
	row("dotnet", moduleSum, "Failed! ", dotnetCounts),
	row("dotnet", moduleSum, "Skipped! ", dotnetCounts),
	row("dotnet", moduleSum, "Test summary: ", `total: \d+[,;] failed: \d+[,;] succeeded: \d+[,;] skipped: \d+[,;] duration: .*`),
	row("dotnet", broken, "Test Run Aborted", `\.| with error .*`),
	row("dotnet", broken, "Build FAILED.", ``),
	row("dotnet", broken, "Build failed with ", `\d+ error\(s\).* in [\d.,]+s`),

	// Catch2 2.13: "All tests passed (5 assertions in 3 test cases)", "test cases: 3 | 2 passed | 1 failed"
	row("Catch2", moduleSum, "All tests passed (", `\d+ assertions? in \d+ test cases?\)`),
	row("Catch2", moduleSum, "test cases: ", ` *\d+(?: \| +\d+ (?:passed|failed|skipped|failed as expected))+`),

	// Jasmine 7: "5 specs, 1 failure, 1 pending spec"
	row("Jasmine", moduleSum, digits, ` specs?, \d+ failures?(?:, \d+ pending specs?)?`),
	row("Jasmine", broken, "Incomplete: ", `fit\(\) or fdescribe\(\) was found`),
	// Cucumber 2.4: "3 scenarios (1 failed, 2 passed)"
	row("Cucumber", moduleSum, digits, ` [Ss]cenarios? \(\d+ [a-z]+(?:, \d+ [a-z]+)*\)`),
	// busted 2.1: "3 successes / 0 failures / 0 errors / 0 pending : 0.01 seconds"
	row("busted", moduleSum, digits, ` success(?:es)? / \d+ failures? / \d+ errors? / \d+ pending : [\d.]+ seconds`),

	row("", exit, "exit code: ", `-?\d+`),
	row("", exit, "Exit code: ", `-?\d+`),
	// GitHub Actions, raw and as its page shows it, and GitLab
	row("", exit, "Process completed with exit code ", `-?\d+\.`),
	row("", exit, "##[error]Process completed with exit code ", `-?\d+\.`),
	row("", exit, "Error: Process completed with exit code ", `-?\d+\.`),
	row("", exit, "ERROR: Job failed: exit code ", `\d+`),
	// Jenkins, Azure Pipelines with its stamp cut, CircleCI and Travis
	row("", exit, "ERROR: script returned exit code ", `-?\d+`),
	row("", exit, "Bash exited with code '", `\d+'\.`),
	row("", exit, "Exited with code exit status ", `\d+`),
	row("", exit, `The command "`, `.*" (?:failed and )?exited with [1-9]\d*\.`),
	// make, unless it adds "(ignored)", then tox 4, npm, yarn and pnpm
	row("", exit, "make", `(?:\[\d+\])?: \*\*\* \[.*\] (?:Error \d+|Killed|Terminated|Aborted|Segmentation fault)(?: \(core dumped\))?`),
	row("", exit, "evaluation failed :( (", `[\d.]+ seconds\)`),
	row("", exit, "npm error code ", `\d+`),
	row("", exit, "npm ERR! code ", `\d+`),
	row("", exit, "error Command failed with exit code ", `\d+\.`),
	row("", exit, "npm ERR! ", scriptFailed),
	row("", exit, "ELIFECYCLE", `\p{Zs}+`+scriptFailed),
	row("", exit, "[ELIFECYCLE] ", scriptFailed),

	// A job that is stopped between two packages leaves no other trace.
	row("", stopped, "The operation was canceled.", ``),
	row("", stopped, "##[error]The operation was canceled.", ``),
	row("", stopped, "Error: The operation was canceled.", ``),
	row("", stopped, "ERROR: Job failed: execution took longer than ", `.*`),
}

const scriptFailed = `(?:Command failed with exit code \d+|Test failed\. +See above for more details)\.`

const dotnetCounts = ` *- Failed: +\d+, Passed: +\d+, Skipped: +\d+, Total: +\d+(?:, Duration: .*)?`

const longestLine = 1 << 10

var logLevels = [...]string{"[INFO] ", "[WARNING] ", "[ERROR] ", "[info] ", "[error] "}

func (p *pattern) opens(line string) bool {
	if p.prefix == digits {
		return strings.HasPrefix(strings.TrimLeftFunc(line, unicode.IsDigit), p.lead())
	}
	return strings.HasPrefix(line, p.prefix)
}

var byFirstByte = sync.OnceValue(func() *[256][]*pattern {
	var filed [256][]*pattern
	for i := range patterns {
		first := patterns[i].prefix[0]
		filed[first] = append(filed[first], &patterns[i])
	}
	return &filed
})

// match returns the pattern of a line, or nil, and the line without its margin.
func match(line string) (*pattern, string) {
	if line == "" || len(line) > longestLine {
		return nil, ""
	}
	if line[0] == '[' {
		for _, level := range logLevels {
			line = strings.TrimPrefix(line, level)
		}
	}
	if line = strings.TrimSpace(line); line == "" {
		return nil, ""
	}
	first := line[0]
	if '0' <= first && first <= '9' {
		first = digits[0]
	}
	for _, p := range byFirstByte()[first] {
		if p.opens(line) && p.line().MatchString(line) {
			return p, line
		}
	}
	return nil, ""
}
