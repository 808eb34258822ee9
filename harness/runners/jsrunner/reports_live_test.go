package jsrunner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

// In this project only the steady test covers the library, and only half of it.
var flakyProject = map[string]string{
	"lib.js": "exports.used = () => {\n  return 1;\n};\nexports.unused = () => {\n  return 2;\n};\n",
	"a.test.js": `const fs = require('node:fs');
const lib = require('./lib.js');
it('is steady', () => { lib.used(); });
it('settles', () => { if (!fs.existsSync('tried')) { fs.writeFileSync('tried', ''); throw new Error('first'); } });`,
	"own.cjs": `const note = () => require('node:fs').appendFileSync('out/own.txt', 'a run\n');
module.exports = class { constructor() { if (process.argv[1].endsWith('mocha')) note(); }
onRunComplete() { note(); } };`,
	"process.cjs": "module.exports = (results) => { " +
		"require('node:fs').appendFileSync('out/processed.txt', 'a run\\n'); return results; };",
	"out/.keep": "",
}

func retry(t *testing.T, suite harness.Suite, reports ...string) *harness.Execution {
	t.Helper()
	var console strings.Builder
	options := harness.Options{Console: &console}
	execution := runnertest.Run(t, suite, options)
	first := map[string]string{}
	for _, name := range reports {
		first[name] = read(t, suite.Dir, name)
	}
	if err := execution.Retry(t.Context(), suite, options, 1); err != nil || len(execution.Recording.Captures) != 2 {
		t.Fatalf("%v:\n%s", err, &console)
	}
	for _, name := range reports {
		if diff := cmp.Diff(first[name], read(t, suite.Dir, name)); diff != "" || first[name] == "" {
			t.Errorf("the retry changed %s, or it is empty:\n%s", name, diff)
		}
	}
	t.Log(&console)
	return execution
}

func TestARetryLeavesTheReportFilesOfTheFirstAttempt(t *testing.T) {
	const vitestReporters = "outputFile: { junit: 'out/junit.xml' }, " +
		"reporters: ['default', 'junit', ['json', { outputFile: 'out/run.json' }], " +
		"{ onInit: () => require('node:fs').appendFileSync('out/own.txt', 'a run') }]"
	type setup struct{ settings, args, reports string }
	setups := map[string][]setup{
		"mocha": {
			{"reporter: 'xunit', 'reporter-option': ['output=out/junit.xml']", "", "out/junit.xml"},
			{"", "--reporter ./own.cjs", "out/own.txt"},
		},
		"jest": {{
			"reporters: ['default', '<rootDir>/own.cjs'], testResultsProcessor: '<rootDir>/process.cjs', " +
				"coverageProvider: 'v8', " +
				"coverageReporters: ['lcovonly'], " +
				"coverageThreshold: { global: { functions: 50 } }",
			"--coverage --json --outputFile out/run.json", "out/own.txt out/processed.txt out/run.json coverage/lcov.info",
		}},
		"vitest": {{vitestReporters, "", "out/junit.xml out/run.json out/own.txt"}},
	}
	each(t, everyVersion, func(t *testing.T, r installed) {
		for _, c := range setups[r.name] {
			suite := r.project(t, c.settings, flakyProject, strings.Fields(c.args)...)
			report := retry(t, suite, strings.Fields(c.reports)...).Report
			if report.Verdict() != result.VerdictPassed || report.Counts.Passed != 2 {
				t.Errorf("%s: %s, %q, %q", report.Verdict(), report.Counts, report.Errors, report.Reasons())
			}
		}
	})
}

func TestARetryDoesNotHideAMissedCoverageLimit(t *testing.T) {
	each(t, []installed{{"jest", "npm"}, {"vitest", "npm-coverage"}}, func(t *testing.T, r installed) {
		settings := map[string]string{
			"jest": "coverageProvider: 'v8', coverageReporters: ['lcovonly'], " +
				"coverageThreshold: { global: { functions: 90 } }",
			"vitest": "coverage: { include: ['lib.js'], reporter: ['lcovonly'], reportOnFailure: true, " +
				"thresholds: { functions: 90 } }",
		}[r.name]
		report := retry(t, r.project(t, settings, flakyProject, "--coverage"), "coverage/lcov.info").Report
		if report.Verdict() != result.VerdictFailed {
			t.Errorf("%s, with %s", report.Verdict(), report.Counts)
		}
	})
}

var times = regexp.MustCompile(`[\d.:]+ ?m?s\b|\d\d:\d\d:\d\d|(?m:^ *(Duration|Time:) .*)`)

// The scratch folder is inside the project here, where a coverage tool would take our scripts for the project's.
func TestCoverageAndTheConsoleAreThoseOfAPlainRun(t *testing.T) {
	live.Slow(t)
	const c8 = "c8 --check-coverage --functions 90 --reporter text --reporter lcovonly"
	for _, c := range []struct {
		runner            installed
		wrapper, settings string
	}{
		{installed{"mocha", "npm-coverage"}, c8, ""},
		{installed{"mocha", "npm-coverage"}, "nyc --check-coverage --functions 90 --reporter text --reporter lcovonly", ""},
		{installed{"jest", "npm"}, "",
			"collectCoverage: true, coverageProvider: 'v8', coverageThreshold: { global: { functions: 90 } }"},
		{installed{"vitest", "npm-coverage"}, "",
			"coverage: { enabled: true, include: ['lib.js'], reporter: ['text', 'lcovonly'], thresholds: { functions: 90 } }"},
	} {
		t.Run(c.runner.name+" "+c.wrapper, func(t *testing.T) {
			suite := c.runner.project(t, c.settings, flakyProject)
			live.WriteAll(t, suite.Dir, map[string]string{"tried": "", "tmp/.keep": ""})
			if wrapper := strings.Fields(c.wrapper); len(wrapper) > 0 {
				wrapper[0] = filepath.Join(suite.Dir, "node_modules", ".bin", wrapper[0])
				suite.Command = append(wrapper, suite.Command[1:]...)
			}
			t.Setenv("TMPDIR", filepath.Join(suite.Dir, "tmp"))
			t.Setenv("NO_COLOR", "1")
			plain := exec.Command(suite.Command[0], suite.Command[1:]...)
			plain.Dir = suite.Dir
			printed, _ := plain.CombinedOutput()
			covered := read(t, suite.Dir, "coverage/lcov.info")
			if err := os.RemoveAll(filepath.Join(suite.Dir, "coverage")); err != nil || plain.ProcessState.ExitCode() != 1 {
				t.Fatalf("the plain run must miss its limit: %v\n%s", err, printed)
			}

			var console strings.Builder
			report := runnertest.Run(t, suite, harness.Options{Additions: plan.AddForPipe, Console: &console}).Report
			if report.Verdict() == result.VerdictPassed || report.Counts.Passed != 2 || report.Confidence != result.Exact {
				t.Errorf("%s, %s, %s", report.Verdict(), report.Counts, report.Confidence)
			}
			if diff := cmp.Diff(covered, read(t, suite.Dir, "coverage/lcov.info")); diff != "" {
				t.Errorf("coverage:\n%s", diff)
			}
			if diff := cmp.Diff(withoutTimes(string(printed)), withoutTimes(console.String())); diff != "" {
				t.Errorf("console:\n%s", diff)
			}
		})
	}
}

// A runner shows the time of a test only if it was slow.
func withoutTimes(console string) []string {
	return strings.Fields(strings.ReplaceAll(times.ReplaceAllString(console, ""), "()", ""))
}
