package playwright_test

import (
	"slices"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners"
	"runparity/harness/runners/playwright"
	"runparity/harness/runners/runnertest"
)

// shop needs no browser, since its tests open no page.
func shop(t *testing.T, flags ...string) harness.Suite {
	t.Helper()
	live.Slow(t)
	dir := live.Suite(t, "playwright")
	live.LinkPackages(t, dir, "@playwright/test")
	return harness.Suite{Command: append([]string{"node_modules/.bin/playwright", "test"}, flags...), Dir: dir}
}

func TestRecognisesAndFinds(t *testing.T) {
	dir := live.Suite(t, "playwright")
	runnertest.Recognises(t, playwright.Runner, dir, map[string]bool{
		"playwright test": true, "node node_modules/@playwright/test/cli.js test -x": true,
		"playwright install": false, "playwright test --ui": false, "playwright test --list": false,
		"node node_modules/other/cli.js test": false,
	})
	if argv, err := runners.Find(dir); strings.Join(argv, " ") != "npx --no-install playwright test" {
		t.Errorf("%q, %v", argv, err)
	}
}

func TestTheModesAreRealAndAgree(t *testing.T) {
	project := shop(t, "--project", "wide", "-j", "4")
	single := runnertest.Run(t, project, harness.Options{Cell: capture.CellOf(capture.Single, capture.PTY)}).Report
	if want := (result.Counts{Passed: 5, Failed: 1, Skipped: 1, Pending: 1}); single.Counts != want || !single.RanAll {
		t.Fatalf("%+v", single)
	}
	live.TakeProcesses(t, project.Dir)
	// A failure costs its worker, so the processes are counted without one.
	project.Command = append(project.Command, "--grep-invert", "discounts")
	for mode, want := range map[capture.Mode]int{capture.Single: 1, capture.Multi: 2} {
		report := runnertest.Run(t, project, harness.Options{Cell: capture.CellOf(mode, ""), Jobs: 2}).Report
		if processes := live.TakeProcesses(t, project.Dir); processes != want || report.Counts.Passed != 5 {
			t.Errorf("%s mode gave %s in %d processes", mode, report.Counts, processes)
		}
	}
}

func TestChosenTestsAndFilesRunWithTheirSetUp(t *testing.T) {
	project := shop(t)
	all := runnertest.Run(t, project, harness.Options{}).Report
	names := []string{"[narrow] > adds", "[setup] > logs in", "[wide] > totals (net) > adds @fast @cheap"}
	report := runnertest.Run(t, project, harness.Options{Tests: runnertest.Pick(t, all, names[0], names[2])}).Report
	if got := slices.Sorted(slices.Values(runnertest.Names(report.Tests))); !slices.Equal(got, names) {
		t.Errorf("ran %q", got)
	}
	files, err := runnertest.Files(t, project)
	if !slices.Equal(files, []string{"specs/cart.spec.js", "specs/deep/cart.spec.js"}) {
		t.Fatalf("%q, %v", files, err)
	}
	if report = runnertest.Run(t, project, harness.Options{Files: files[1:]}).Report; report.Counts.Total() != 3 {
		t.Errorf("ran %q", runnertest.Names(report.Tests))
	}
}

func TestTheConfiguredReportersStayAndARetryLeavesTheirFiles(t *testing.T) {
	runnertest.RetryKeepsReports(t, shop(t), "junit.xml", "test-results/.last-run.json")
}

func TestItsOwnRetriesAreAttempts(t *testing.T) {
	project := shop(t, "--retries=1", "--project=wide", "--no-deps", "steps")
	live.Write(t, project.Dir, "specs/steps.spec.js", `const { test } = require('@playwright/test');
test.describe.serial('steps', () => {
  test('first', () => {});
  test('second', ({}, { retry }) => { if (!retry) throw new Error('too early'); });
  test('third', () => {});
});`)
	report := runnertest.Run(t, project, harness.Options{}).Report
	if report.Counts != (result.Counts{Passed: 3}) || report.Verdict() != result.VerdictPassed {
		t.Fatalf("%+v", report)
	}
	for _, test := range report.Tests {
		if test.Flaky != (test.Name == "second") || test.Flaky != (test.Failure().Message == "Error: too early") {
			t.Errorf("%+v", test)
		}
	}
}

func TestTestsThatAFailureHeldBackAreKnownOf(t *testing.T) {
	project := shop(t)
	live.Write(t, project.Dir, "specs/login.setup.js", "require('@playwright/test').test('logs in', () => { throw 1; });")
	runnertest.RanAll(t, project, harness.Options{}, false)

	live.Write(t, project.Dir, "specs/login.setup.js", "require('no-such-module');")
	report := runnertest.RanAll(t, project, harness.Options{}, false)
	if !strings.Contains(report.Errors[0].Message, "no-such-module") {
		t.Errorf("%+v", report.Errors)
	}
}
