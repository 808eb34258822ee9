package pytest_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/pytest"
	"runparity/harness/runners/runnertest"
)

func TestPytestSaysWhetherItRanAll(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	needPlugins(t)
	for _, c := range []struct {
		folder, args string
		want         bool
	}{
		{".", "", true},
		{".", "-c ci/pytest.ini --rootdir . tests", false},
		{"ci/tests", "", false},
		{".", "-n2 --maxfail 2", true},
		{".", "-x tests/test_ferries.py tests/test_crates.py::test_fails", true},
	} {
		project := suite(t, "pytest", strings.Fields("pytest "+c.args)...)
		live.WriteAll(t, project.Dir, map[string]string{
			"ci/pytest.ini":      "[pytest]\naddopts = -x\n",
			"ci/tests/test_a.py": "def test_fails(): assert 0\ndef test_passes(): pass\n",
		})
		project.Dir = filepath.Join(project.Dir, c.folder)
		runnertest.RanAll(t, project, harness.Options{}, c.want)
	}
}

// covered is a project whose one test covers 2 of 14 statements.
func covered(t *testing.T, command ...string) harness.Suite {
	t.Helper()
	live.Works(t, "python", "-c", "import pytest_cov")
	return harness.Suite{Command: command, Dir: live.Folder(t, map[string]string{
		"test_a.py": "def test_passes(): pass\nif not __name__:\n" + strings.Repeat("    print()\n", 12),
	})}
}

func TestCoverageIsThatOfThePlainCommand(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]result.Verdict{
		"pytest --cov --cov-fail-under=30": result.VerdictFailed,
		"coverage run -m pytest":           result.VerdictPassed,
	} {
		project := covered(t, strings.Fields(command)...)
		report := runnertest.Run(t, project, harness.Options{}).Report
		if report.Verdict() != want || report.Confidence != result.Exact {
			t.Errorf("%s: %+v", command, report)
		}
		after := exec.Command("sh", "-c", "coverage xml && coverage report")
		after.Dir = project.Dir
		printed, err := after.CombinedOutput()
		if err != nil || !strings.HasSuffix(string(printed), " 14%\n") || strings.Contains(string(printed), "runparity") {
			t.Errorf("%s: %v\n%s", command, err, printed)
		}
	}
}

func TestFailedTestsAloneCannotSettleACoverageLimit(t *testing.T) {
	t.Parallel()
	project := covered(t, "pytest", "--cov", "--cov-fail-under=90", "-p", "no:xdist")
	live.Write(t, project.Dir, "test_b.py", "def test_fails(): assert 0\n")
	runnertest.RanAll(t, project, harness.Options{}, false)
	runnertest.RefusesMode(t, project, capture.Multi, "coverage")
}

func TestARetryKeepsTheReports(t *testing.T) {
	t.Parallel()
	live.Works(t, "python", "-c", "import pytest_cov, pytest_reportlog")
	project := suite(t, "pytest", "pytest", "--report-log=log.jsonl", "--cov", "--cov-report=xml")
	project.Env = append(project.Env, "PYTEST_ADDOPTS=--junitxml=junit.xml")
	runnertest.RetryKeepsReports(t, project, "junit.xml", "log.jsonl", "coverage.xml", ".coverage")
}

func TestAModeThatSettingsDefeatIsRefused(t *testing.T) {
	t.Parallel()
	needPlugins(t)
	runnertest.RefusesMode(t, suite(t, "pytest", "pytest", "--maxprocesses=1"), capture.Multi, "one process")
	runnertest.RefusesMode(t, suite(t, "pytest", "pytest", "-p", "no:xdist", "--junitxml=junit.xml"),
		capture.Multi, "junit.xml")
}

func TestQuestionsAreNoRuns(t *testing.T) {
	runnertest.Recognises(t, pytest.Runner, "", map[string]bool{
		"pytest -k help": true, "pytest --setup-show": true, "pytest --version": false, "pytest -q --collect-only": false,
		"pytest -h": false, "pytest --fixtures tests": false, "env PYTEST_ADDOPTS=--co pytest": false,
	})
}
