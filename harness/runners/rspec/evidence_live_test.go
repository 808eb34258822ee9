package rspec_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/rspec"
	"runparity/harness/runners/runnertest"
)

func TestRSpecSaysWhetherItRanAll(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]bool{"false": true, "true": false, "2": true} {
		project := suite(t, "rspec")
		live.WriteAll(t, project.Dir, map[string]string{
			"spec/spec_helper.rb":  "require 'support/stop'",
			"spec/support/stop.rb": "RSpec.configure { |config| config.fail_fast = " + setting + " }",
		})
		runnertest.RanAll(t, project, harness.Options{}, want)
	}
}

// covered measures every file that is loaded, wherever it is, but for Ruby's own.
func covered(t *testing.T, settings string, args ...string) harness.Suite {
	t.Helper()
	live.Works(t, "ruby", "-e", "require 'simplecov'")
	project := suite(t, "rspec", args...)
	live.Write(t, project.Dir, "spec/spec_helper.rb",
		"require 'simplecov'\nSimpleCov.start { filters.clear; "+settings+" }\n")
	return project
}

func TestSimpleCovMeasuresOnlyTheProject(t *testing.T) {
	t.Parallel()
	project := covered(t, "minimum_coverage 100", "spec/ferry_spec.rb", "--pattern", "none")
	live.Write(t, project.Dir, "spec/ferry_spec.rb",
		"RSpec.describe('a ferry') { it('passes') {} }\ndef unused\n  1\nend\n")
	report := runnertest.Run(t, project, harness.Options{}).Report
	if report.Verdict() == result.VerdictPassed || report.Counts != (result.Counts{Passed: 1}) {
		t.Errorf("%+v", report)
	}
	measured, err := os.ReadFile(filepath.Join(project.Dir, "coverage", ".resultset.json"))
	if !strings.Contains(string(measured), "ferry_spec.rb") || strings.Contains(string(measured), "runparity_rspec") {
		t.Errorf("%v\n%.2000s", err, measured)
	}
}

func TestFailedExamplesAloneCannotSettleACoverageLimit(t *testing.T) {
	t.Parallel()
	project := covered(t, "minimum_coverage 90")
	runnertest.RanAll(t, project, harness.Options{}, false)
	runnertest.RefusesMode(t, project, capture.Multi, "coverage")
}

func TestARetryKeepsTheReports(t *testing.T) {
	t.Parallel()
	project := covered(t, "", "--format", "progress", "--format", "json", "--out", "report.json")
	live.Write(t, project.Dir, "spec/html.rb", "RSpec.configure { |config| config.add_formatter('html', 'report.html') }")
	live.Write(t, project.Dir, ".rspec", "--require spec_helper --require html")
	runnertest.RetryKeepsReports(t, project, "report.json", "report.html", "coverage/.resultset.json")
	runnertest.RefusesMode(t, project, capture.Multi, "would overwrite report.")
}

func TestARetryUnderBundlerKeepsTheReports(t *testing.T) {
	t.Parallel()
	live.Need(t, "bundle")
	project := suite(t, "rspec")
	live.Write(t, project.Dir, "Gemfile", "gem 'rspec'\n")
	project.Command = strings.Fields("bundle exec rspec --format json --out report.json")
	runnertest.RetryKeepsReports(t, project, "report.json")
}

func TestQuestionsAreNoRuns(t *testing.T) {
	runnertest.Recognises(t, rspec.Runner, "", map[string]bool{
		"rspec": true, "rspec -e -v": true, "rspec -v": false, "rspec --help": false, "rspec --init": false,
		"rspec spec --dry-run": false, "env SPEC_OPTS=--dry-run rspec": false,
	})
}
