package rspec_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

var counts = result.Counts{Passed: 4, Failed: 1, Pending: 1}

func suite(t *testing.T, name string, args ...string) harness.Suite {
	t.Helper()
	live.Need(t, "rspec")
	return harness.Suite{Command: append([]string{"rspec"}, args...), Dir: live.Suite(t, name)}
}

func TestAllFourCellsAreRealAndAgree(t *testing.T) {
	project := suite(t, "rspec")
	processesIn := map[capture.Mode]int{capture.Single: 1, capture.Multi: 2}
	reports := map[capture.Cell]*result.Report{}
	for _, cell := range capture.FullGrid().Cells() {
		reports[cell] = runnertest.Run(t, project, harness.Options{Cell: cell, Jobs: 1}).Report
		processes := live.TakeProcesses(t, project.Dir)
		if processes != processesIn[cell.Mode()] || reports[cell].Counts != counts {
			t.Errorf("%s: %s in %d processes", cell, reports[cell].Counts, processes)
		}
		runnertest.Agree(t, reports[capture.FullGrid().Cells()[0]], reports[cell], result.AllFields)
	}
}

func TestConsoleJSONAndSideChannelAgree(t *testing.T) {
	project := suite(t, "rspec-awkward", "-fd", "-fj", "-o", "report.json", "--order", "rand:7")
	execution := runnertest.Run(t, project,
		harness.Options{Cell: capture.CellOf(capture.AsTyped, capture.PTY), Additions: plan.AddSideOnly})
	want := result.Counts{Passed: 7, Failed: 10, Pending: 2}
	if execution.Report.Counts != want || len(execution.Report.Errors) != 1 {
		t.Fatalf("%+v", execution.Report)
	}
	values := result.Expected | result.Actual
	runnertest.Agree(t, execution.Report, runnertest.Read(t, execution.Recording.Captures[0].Console), values)
	runnertest.Agree(t, execution.Report, runnertest.Read(t, capture.File(filepath.Join(project.Dir, "report.json"))),
		values|result.Message)
}

func TestTheListenerLeavesTheConsoleAsItWas(t *testing.T) {
	runnertest.ConsoleIsUntouched(t, suite(t, "rspec"))
}

func TestChosenExamplesRunAloneInTheOrderOfTheirFiles(t *testing.T) {
	project := suite(t, "rspec", "--profile", "2", "spec")
	order := []string{"a ferry > passes", "a crate > passes", "a crate > passes when large"}
	chosen := runnertest.Pick(t, runnertest.Run(t, project, harness.Options{}).Report, order...)
	got := runnertest.Names(runnertest.Run(t, project, harness.Options{Tests: chosen}).Report.Tests)
	if !slices.Equal(got, order) {
		t.Errorf("ran %q", got)
	}
	report := runnertest.Run(t, project, harness.Options{Tests: chosen, Additions: plan.AddNothing}).Report
	if report.Counts != (result.Counts{Passed: 3}) {
		t.Errorf("the command for a person ran %s", report.Counts)
	}
	chosen[0].ID = "./spec/ferry_spec.rb[9:9]"
	report = runnertest.Run(t, project, harness.Options{Tests: chosen[:1]}).Report
	if report.Verdict() == result.VerdictPassed {
		t.Errorf("an example that is gone: %+v", report)
	}
}

func TestMultiKeepsTheSelectionOfTheCommand(t *testing.T) {
	project := suite(t, "rspec", "./spec/crate_spec.rb:3", "spec/ferry_spec.rb[1:1]")
	live.Write(t, project.Dir, ".rspec", "")
	report := runnertest.Run(t, project, harness.Options{Cell: capture.CellOf(capture.Multi, "")}).Report
	if got := runnertest.Names(report.Tests); !slices.Equal(got, []string{"a crate > fails", "a ferry > passes"}) {
		t.Errorf("ran %q", got)
	}
}

func TestTroubleIsNeverGreen(t *testing.T) {
	for name, trouble := range map[string]struct{ file, text, says string }{
		"a file does not load":     {"spec/more_spec.rb", "require 'no_such_library'", "no_such_library"},
		"the helper does not load": {"spec/spec_helper.rb", "raise 'no database'", "no database"},
		"a suite hook fails": {"spec/spec_helper.rb",
			"RSpec.configure { |c| c.after(:suite) { raise 'left a mess' } }", "left a mess"},
		"an example exits": {"spec/more_spec.rb",
			"RSpec.describe('more') { it { exit 0 }; it('is left out') {} }", "stopped after"},
		"nothing really runs": {".rspec", "--dry-run", "without running them"},
	} {
		t.Run(name, func(t *testing.T) {
			project := suite(t, "rspec")
			live.Write(t, project.Dir, "spec/crate_spec.rb", "")
			live.Write(t, project.Dir, trouble.file, trouble.text)
			report := runnertest.Run(t, project, harness.Options{}).Report
			told := report.Reasons()
			for _, failure := range report.Errors {
				told = append(told, failure.Message)
			}
			if report.Verdict() == result.VerdictPassed || len(told) != 1 || !strings.Contains(told[0], trouble.says) {
				t.Errorf("%s, %q", report.Verdict(), told)
			}
		})
	}
}

func TestAHungExampleIsNamed(t *testing.T) {
	project := suite(t, "rspec")
	live.Write(t, project.Dir, "spec/crate_spec.rb", "RSpec.describe('a crate') { it('hangs') { sleep 600 } }")
	hung := runnertest.Pick(t, runnertest.InterruptAt(t, project, "hangs"), "a crate > hangs")[0]
	if hung.RawStatus() != result.Unfinished {
		t.Errorf("%+v", hung)
	}
}

func TestAGemfileLeadsToBundler(t *testing.T) {
	live.Need(t, "bundle")
	project := suite(t, "rspec")
	live.Write(t, project.Dir, "Gemfile", "gem 'rspec'\n")
	var err error
	project.Command, err = runners.Find(project.Dir)
	if err != nil || strings.Join(project.Command, " ") != "bundle exec rspec" {
		t.Fatalf("%q, %v", project.Command, err)
	}
	report := runnertest.Run(t, project, harness.Options{Cell: capture.CellOf(capture.Multi, ""), Jobs: 1}).Report
	if report.Counts != counts || report.Confidence != result.Exact {
		t.Errorf("%+v", report)
	}
}
