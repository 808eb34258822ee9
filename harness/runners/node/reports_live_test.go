package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

// covered returns a suite in which only the steady test covers the library, and only half of it.
func covered(t *testing.T, major int, args string) harness.Suite {
	dir := live.Folder(t, map[string]string{
		"lib.js": "exports.used = () => 1;\nexports.unused = () => 2;\n",
		"a.test.js": `const fs = require('node:fs'), test = require('node:test'), lib = require('./lib.js');
test('is steady', () => { lib.used(); });
test('settles', () => { if (!fs.existsSync('tried')) { fs.writeFileSync('tried', ''); throw new Error('first'); } });`,
	})
	command := []string{live.Node(t, major), "--test", "--experimental-test-coverage"}
	return harness.Suite{Command: slices.Concat(command, strings.Fields(args)), Dir: dir}
}

func read(t *testing.T, suite harness.Suite, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(suite.Dir, name))
	if err != nil || len(text) == 0 {
		t.Fatalf("%s is empty: %v", name, err)
	}
	return string(text)
}

func TestCoverageIsThatOfAPlainRun(t *testing.T) {
	eachVersion(t, allVersions, func(t *testing.T, major int) {
		typed := covered(t, major, "--test-reporter=lcov")
		if major > 20 {
			typed.Command = append(typed.Command, "--test-coverage-include=**", "--test-coverage-functions=90")
		}
		live.WriteAll(t, typed.Dir, map[string]string{"tried": "", "tmp/.keep": ""})
		t.Setenv("TMPDIR", filepath.Join(typed.Dir, "tmp"))
		plain := exec.Command(typed.Command[0], typed.Command[1:]...)
		plain.Dir = typed.Dir
		printed, err := plain.CombinedOutput()
		var console strings.Builder
		report := runnertest.Run(t, typed, harness.Options{Additions: plan.AddForPipe, Console: &console}).Report
		diff := cmp.Diff(string(printed), console.String())
		if diff != "" || !strings.Contains(console.String(), "SF:lib.js") {
			t.Errorf("%s\n%s", diff, &console)
		}
		if passed := report.Verdict() == result.VerdictPassed; passed != (err == nil) || passed != (major == 20) {
			t.Errorf("%s, where the plain run gives %v", report.Verdict(), err)
		}
	})
}

func TestARetryLeavesTheReportsAndTheCoverageVerdictOfTheFirstAttempt(t *testing.T) {
	eachVersion(t, withSingleMode, func(t *testing.T, major int) {
		for limit, want := range map[string]result.Verdict{"50": result.VerdictPassed, "90": result.VerdictFailed} {
			typed := covered(t, major, "--test-reporter junit --test-reporter-destination junit.xml "+
				"--test-coverage-include=lib.js --test-coverage-functions "+limit)
			typed.Env = []string{`NODE_OPTIONS=--test-reporter=tap --test-reporter-destination "the run.tap"`}
			execution := runnertest.Run(t, typed, harness.Options{})
			first := read(t, typed, "junit.xml") + read(t, typed, "the run.tap")
			if err := execution.Retry(t.Context(), typed, harness.Options{}, 1); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(first, read(t, typed, "junit.xml")+read(t, typed, "the run.tap")); diff != "" {
				t.Error(diff)
			}
			if report := execution.Report; report.Verdict() != want || report.Counts.Passed != 2 {
				t.Errorf("at %s%%: %s, %s, %q", limit, report.Verdict(), report.Counts, report.Errors)
			}
		}
	})
}
