package jsrunner_test

import (
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/runners/runnertest"
)

func TestACallThatRunsNoTestsPassesThrough(t *testing.T) {
	each(t, newest, func(t *testing.T, r installed) {
		suite := r.project(t, "", map[string]string{"a.test.js": passing}, "--version")
		var console strings.Builder
		execution := runnertest.Run(t, suite, harness.Options{Console: &console})
		started := execution.Recording.Captures[0]
		if strings.Join(started.Command, " ") != strings.Join(suite.Command, " ") ||
			started.Side != nil || !strings.Contains(console.String(), ".") {
			t.Errorf("%q printed %q", started.Command, &console)
		}
	})
}

func TestABareVitestEnds(t *testing.T) {
	each(t, []installed{{"vitest", "npm-old"}, {"vitest", "npm"}}, func(t *testing.T, r installed) {
		suite := r.project(t, "watch: true",
			map[string]string{"a.test.js": passing + "describe.todo('later', () => {" + failing + "});"})
		suite.Env = []string{"CI"}
		if report, console := run(t.Context(), t, suite, harness.Options{}); report.Verdict() != result.VerdictPassed {
			t.Errorf("%s, %q:\n%s", report.Verdict(), report.Reasons(), console)
		}
	})
}

func TestAnOldMochaIsFollowedAndHasOnlyItsSingleMode(t *testing.T) {
	t.Parallel()
	suite := installed{"mocha", "npm-mocha-3"}.project(t, "",
		map[string]string{"a.test.js": "describe('cart', () => {" + passing + "});"}, "a.test.js")
	report, console := run(t.Context(), t, suite, harness.Options{Cell: capture.CellOf(capture.Single, "")})
	if report.Verdict() != result.VerdictPassed || report.Tests[0].Suite[0] != "cart" {
		t.Errorf("%s, %q:\n%s", report.Verdict(), report.Reasons(), console)
	}
	runnertest.RefusesMode(t, suite, capture.Multi, "version 8")
}

func TestASelectionKeepsTheValueOfAnUnknownFlag(t *testing.T) {
	const reads = "it('reads', () => require('node:assert').match(process.argv.join(' '), /--stage blue/));"
	suite := newest[0].project(t, "", map[string]string{"a.test.js": reads, "b.test.js": failing},
		"--stage", "blue", "--own-switch")
	report, console := run(t.Context(), t, suite, harness.Options{Files: []string{"a.test.js"}})
	if report.Counts != (result.Counts{Passed: 1}) {
		t.Errorf("%s:\n%s", report.Counts, console)
	}
}
