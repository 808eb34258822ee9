package unittest_test

import (
	"slices"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners"
	"runparity/harness/runners/runnertest"
)

var shopCounts = result.Counts{Passed: 2, Failed: 1, Skipped: 1}

func shop(t *testing.T, flags ...string) harness.Suite {
	t.Helper()
	live.Works(t, "python", "-c", "import django, tblib")
	return harness.Suite{Command: append([]string{"python", "manage.py", "test"}, flags...), Dir: live.Suite(t, "django")}
}

func TestADjangoProjectIsFound(t *testing.T) {
	dir := live.Suite(t, "django")
	live.Write(t, dir, ".venv/bin/python", "")
	if argv, err := runners.Find(dir); !slices.Equal(argv[1:], []string{"manage.py", "test"}) {
		t.Errorf("%q, %v", argv, err)
	}
	live.Write(t, dir, "requirements.txt", "pytest-django\n")
	if argv, err := runners.Find(dir); !slices.Equal(argv, []string{"pytest"}) {
		t.Errorf("%q, %v", argv, err)
	}
}

func TestDjangosModesAreRealAndAgree(t *testing.T) {
	live.Slow(t)
	project := shop(t, "--parallel", "2")
	single := runnertest.Run(t, project, inMode(capture.Single)).Report
	if processes := live.TakeProcesses(t, project.Dir); processes != 1 || single.Counts != shopCounts {
		t.Fatalf("single mode gave %s in %d processes", single.Counts, processes)
	}
	for _, method := range []string{"fork", "spawn", "forkserver"} {
		project.Command = strings.Fields("./manage.py test shop.test_cart.Cart shop.test_stock shop.test_cart.Coupons")
		project.Env = []string{"START_METHOD=" + method}
		multi := runnertest.Run(t, project, inMode(capture.Multi)).Report
		if processes := live.TakeProcesses(t, project.Dir); processes != 2 || !multi.RanAll {
			t.Errorf("with %s, multi mode ran in %d processes; all ran: %t", method, processes, multi.RanAll)
		}
		runnertest.Agree(t, single, multi, result.AllFields)
	}
}

func TestDjangoSelectsTestsAndFiles(t *testing.T) {
	live.Slow(t)
	project := shop(t, "--noinput", "shop")
	runnertest.ConsoleIsUntouched(t, project)
	files, err := runnertest.Files(t, project)
	if !slices.Equal(files, []string{"shop/test_cart.py", "shop/test_stock.py"}) {
		t.Fatalf("%q, %v", files, err)
	}
	report := runnertest.Run(t, project, harness.Options{Files: files[1:]}).Report
	if report.Counts != (result.Counts{Passed: 1, Skipped: 1}) {
		t.Fatalf("one file gave %s", report.Counts)
	}
	options := harness.Options{Tests: runnertest.Pick(t, report, "shop.test_stock.Stock > test_passes")}
	if report = runnertest.Run(t, project, options).Report; report.Counts != (result.Counts{Passed: 1}) {
		t.Errorf("one test gave %s", report.Counts)
	}
	if printed := typeIn(t, project, options); !strings.Contains(printed, "Ran 1 test ") {
		t.Error(printed)
	}
}

func TestAProjectsOwnTestRunnerKeepsWorking(t *testing.T) {
	live.Slow(t)
	// The failure of the first stage holds back the second, so a retry must not pick that test alone.
	project := shop(t, "--testrunner", "runners.Staged", "--depot", "north")
	staged := runnertest.RanAll(t, project, inMode(capture.Single), false)
	if staged.Counts != (result.Counts{Passed: 1, Failed: 1}) || staged.Confidence != result.Exact {
		t.Errorf("%+v", staged)
	}
	bare := shop(t, "--testrunner=runners.Bare")
	if report := runnertest.Run(t, bare, inMode(capture.Single)).Report; report.Verdict() != result.VerdictPassed {
		t.Errorf("%+v", report)
	}
	runnertest.RefusesMode(t, bare, capture.Multi, "TEST_RUNNER has no --parallel")
}

func TestFailFastFailsNoTestThatItsWorkerWasEndedIn(t *testing.T) {
	live.Slow(t)
	project := shop(t, "--failfast", "shop.test_cart.Cart", "shop.test_slow")
	live.Write(t, project.Dir, "shop/test_slow.py",
		"import time, unittest\nclass Slow(unittest.TestCase):\n def test_waits(self): time.sleep(600)\n")
	if report := runnertest.RanAll(t, project, inMode(capture.Multi), false); report.Counts.Failed != 1 {
		t.Errorf("%q", runnertest.Outcomes(report.Tests))
	}
}
