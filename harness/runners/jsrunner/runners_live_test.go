package jsrunner_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

type runner struct {
	name    string
	files   []string // of its modes suite; the pump's is last
	verbose []string
	awkward result.Counts
	errors  int
}

var jsRunners = []runner{
	{"mocha", []string{"test/valve.spec.cjs", "test/pump.spec.cjs"}, []string{"npx", "mocha"},
		result.Counts{Passed: 10, Failed: 5, Pending: 2}, 2},
	{"jest", []string{"data/pump.test.js", "pump.test.js"}, []string{"npx", "jest", "--verbose"},
		result.Counts{Passed: 8, Failed: 8, Skipped: 1, Pending: 1}, 2},
	{
		"vitest", []string{"data/pump.test.js", "pump.test.js"}, []string{"npx", "vitest", "run", "--reporter=verbose"},
		result.Counts{Passed: 8, Failed: 9, Skipped: 4, Pending: 1}, 3,
	},
}

func eachRunner(t *testing.T, kind string, test func(*testing.T, runner, harness.Suite)) {
	for _, r := range jsRunners {
		t.Run(r.name, func(t *testing.T) {
			if r.name != "mocha" {
				live.Slow(t)
			}
			t.Parallel()
			dir := live.Suite(t, r.name+"-"+kind)
			live.LinkPackages(t, dir, r.name)
			test(t, r, harness.Suite{Command: []string{"npm", "test"}, Dir: dir})
		})
	}
}

func run(ctx context.Context, t *testing.T, suite harness.Suite, options harness.Options) (*result.Report, string) {
	t.Helper()
	var console bytes.Buffer
	options.Console, options.Timeout = &console, 2*time.Minute
	execution, err := harness.Run(ctx, suite, options)
	if err != nil {
		t.Fatal(err)
	}
	defer execution.Close()
	if execution.Report.Format != "runparity-side" {
		t.Fatalf("read as %q, not from the side channel:\n%s", execution.Report.Format, &console)
	}
	return execution.Report, console.String()
}

func passes(report *result.Report) []string {
	var names []string
	for _, test := range report.Tests {
		if test.Status == result.Passed {
			names = append(names, test.Name)
		}
	}
	slices.Sort(names)
	return names
}

var ownReporter = regexp.MustCompile(`own reporter in process (\d+)`)

func TestModesAreRealAndKeepTheConfiguredReporters(t *testing.T) {
	eachRunner(t, "modes", func(t *testing.T, _ runner, suite harness.Suite) {
		for _, cell := range capture.FullGrid().Cells() {
			log := filepath.Join(suite.Dir, "seen.log")
			_ = os.Remove(log)
			report, console := run(t.Context(), t, suite, harness.Options{Cell: cell, Jobs: 1})
			main := ownReporter.FindStringSubmatch(console)
			allPassed := report.Verdict() == result.VerdictPassed && report.Counts.Passed == 5
			if !allPassed || report.RunnerVersion == "" || main == nil {
				t.Fatalf("%s: %+v\n%s", cell, report, console)
			}
			seen, _ := os.ReadFile(log)
			if unset := strings.Count(string(seen), " unset\n"); unset != 2 {
				t.Errorf("%s: tests can see the side file: %s", cell, seen)
			}
			want := map[capture.Mode]int{capture.Single: 2, capture.Multi: 0}[cell.Mode()]
			if inMain := strings.Count("\n"+string(seen), "\n"+main[1]+" "); inMain != want {
				t.Errorf("%s: %d files ran in the main process %s, not %d: %s", cell, inMain, main[1], want, seen)
			}
			read, err := adapters.Read(strings.NewReader(console), adapters.Options{})
			if err != nil || read.Counts != report.Counts || !read.Trusted() {
				t.Errorf("%s: the console reads as %+v, %v", cell, read, err)
			}
		}
	})
}

func TestFilesAndTestsAreSelectedExactly(t *testing.T) {
	eachRunner(t, "modes", func(t *testing.T, r runner, suite harness.Suite) {
		suite.Command = []string{filepath.Join(suite.Dir, "node_modules", ".bin", r.name)}
		found := suite.Runner().Find(suite.Dir)
		files, err := runnertest.Files(t, suite)
		slices.Sort(files)
		if err != nil || !slices.Contains(found, r.name) || !slices.Equal(files, slices.Sorted(slices.Values(r.files))) {
			t.Fatalf("found %q, with the files %q, %v", found, files, err)
		}
		report, _ := run(t.Context(), t, suite, harness.Options{Files: r.files[1:]})
		if report.Counts != (result.Counts{Passed: 4}) {
			t.Fatalf("one file gave %q", passes(report))
		}
		lifts := report.Tests[slices.IndexFunc(report.Tests,
			func(test *result.Test) bool { return test.Name == "lifts (2 m) + [more]?" })]
		absent := &result.Test{Name: "was renamed", File: lifts.File}
		report, _ = run(t.Context(), t, suite, harness.Options{Tests: []*result.Test{absent}})
		if report.Verdict() == result.VerdictPassed {
			t.Error("a selection of nothing passed")
		}

		chosen, command := runners.Recognise(suite.Command, suite.Dir, nil, nil)
		request := &plan.Request{Command: command, Additions: plan.AddNothing, Jobs: 1, Tests: []*result.Test{lifts}}
		processes, err := chosen.Processes(t.Context(), request)
		if err != nil || processes[0].Env != nil {
			t.Fatal(processes, err)
		}
		copied := exec.Command(processes[0].Argv[0], processes[0].Argv[1:]...)
		copied.Dir = suite.Dir
		console, _ := copied.CombinedOutput()
		report, err = adapters.Read(bytes.NewReader(console), adapters.Options{})
		if err != nil || report.Counts.Passed != 1 {
			t.Errorf("%q did not run one test:\n%s", processes[0].Argv, console)
		}
	})
}

func TestAHungTestIsNamed(t *testing.T) {
	eachRunner(t, "modes", func(t *testing.T, r runner, suite harness.Suite) {
		const hung = "pump > hangs on request"
		suite.Env = []string{"HANG=1"}
		for _, mode := range []capture.Mode{capture.Single, capture.Multi} {
			ctx, interrupt := context.WithCancel(t.Context())
			report, _ := run(ctx, t, suite,
				harness.Options{Cell: capture.CellOf(mode, ""), Files: r.files[1:], Observe: func(event result.Event) {
					if event.Kind == result.TestStarted && event.Test.FullName() == hung {
						interrupt()
					}
				}})
			interrupt()
			// In multi mode a test of another file may be under way too.
			named := slices.ContainsFunc(report.Tests, func(test *result.Test) bool {
				return test.FullName() == hung && test.RawStatus() == result.Unfinished
			})
			reasons := strings.Join(report.Reasons(), "\n")
			told := named && strings.Contains(reasons, "interrupted in test")
			if !told || mode == capture.Single && report.Counts.Failed != 1 {
				t.Errorf("%s: %s: %s", mode, report.Counts, reasons)
			}
		}
	})
}

func outline(report *result.Report) []string {
	var rows []string
	for _, test := range report.Tests {
		rows = append(rows, strings.Join([]string{test.FullName(), test.Status.String(), test.Shape().Message}, " | "))
	}
	slices.Sort(rows)
	return rows
}

func TestTheConsoleAgreesWithTheSideChannel(t *testing.T) {
	eachRunner(t, "awkward", func(t *testing.T, r runner, suite harness.Suite) {
		suite.Command = r.verbose
		for _, cell := range []capture.Cell{capture.CellOf(capture.AsTyped, capture.Pipe),
			capture.CellOf(capture.Multi, capture.PTY)} {
			side, console := run(t.Context(), t, suite, harness.Options{Cell: cell, Additions: plan.AddSideOnly})
			read, err := adapters.Read(strings.NewReader(console), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			// Vitest's listing marks an expected failure as a pass.
			at := slices.IndexFunc(side.Tests, func(test *result.Test) bool { return test.Name == "is known to fail" })
			if r.name == "vitest" {
				if side.Tests[at].Status != result.Pending {
					t.Errorf("%s: an expected failure is %s", cell, side.Tests[at].Status)
				}
				side.Tests[at].Status = result.Passed
				side.Counts = result.Tally(side.Tests)
			}
			for _, report := range []*result.Report{side, read} {
				if report.Counts != r.awkward || len(report.Errors) != r.errors || !report.Trusted() {
					t.Errorf("%s, %s: %s, errors %q, doubts %q", cell, report.Format, report.Counts, report.Errors, report.Reasons())
				}
			}
			// Jest lists no pass of a file whose afterAll hook threw.
			// A list that Mocha's worker logs can land where it looks like pending tests, which are then only counted.
			onlyCounted := r.name == "mocha" && cell.Mode() == capture.Multi && !read.FullyNamed().Has(result.Pending)
			side.Tests = slices.DeleteFunc(side.Tests, func(test *result.Test) bool {
				unnamed := r.name == "jest" && test.File == "pantry.test.js" && test.Status == result.Passed
				return unnamed || onlyCounted && test.Status == result.Pending
			})
			// What one worker prints can also land on the title of another's suite, which is then lost.
			if r.name == "mocha" && cell.Mode() == capture.Multi {
				for _, test := range slices.Concat(side.Tests, read.Tests) {
					test.Suite = nil
				}
			}
			if diff := cmp.Diff(outline(side), outline(read)); diff != "" {
				t.Errorf("%s (-side +console):\n%s", cell, diff)
			}
		}
	})
}
