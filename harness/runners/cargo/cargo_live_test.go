package cargo_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/runnertest"
)

// shop is one copy of the suite, so that it is compiled once.
type shop struct{ dir string }

func newShop(t *testing.T) shop {
	live.Need(t, "cargo", "cargo-nextest")
	return shop{live.Suite(t, "cargo-shop")}
}

func (s shop) suite(command string) harness.Suite {
	return harness.Suite{Command: strings.Fields(command), Dir: s.dir,
		Env: []string{"RUST_BACKTRACE=0", "CARGO_TARGET_DIR=target"}}
}

func (s shop) run(t *testing.T, command string, options harness.Options) *harness.Execution {
	t.Helper()
	_ = os.Remove(filepath.Join(s.dir, "pids.txt"))
	execution, err := harness.Run(t.Context(), s.suite(command), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(execution.Close)
	return execution
}

// processes counts those in which the two tests of the library that keep a note ran.
func (s shop) processes(t *testing.T) int {
	t.Helper()
	notes, err := os.ReadFile(filepath.Join(s.dir, "pids.txt"))
	words := strings.Fields(string(notes))
	if err != nil || len(words) != 4 {
		t.Fatalf("want a note from each of two tests, got %q, %v", notes, err)
	}
	return len(slices.Compact([]string{words[1], words[3]}))
}

func outcomes(report *result.Report) []string {
	var listed []string
	for _, test := range report.Tests {
		line := test.Status.String() + " " + test.FullName()
		if test.Status == result.Failed {
			line += ": " + test.Shape().Message
		}
		listed = append(listed, line)
	}
	slices.Sort(listed)
	return listed
}

const (
	addsTax = "failed corner_shop > tests::adds_tax: " +
		"assertion `left == right` failed: tax is missing\n  left: 6\n right: 7"
	docTest  = "passed Doc-tests corner_shop > total (line 3)"
	libAdds  = "passed corner_shop > tests::adds"
	tillAdds = "passed front_till > tests::adds"
)

func wantOutcomes(t *testing.T, report *result.Report, want ...string) {
	t.Helper()
	got := outcomes(report)
	for i := range got {
		got[i], _, _ = strings.Cut(got[i], " at src/") // newer versions of Rust say where a test did not panic
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" || !report.Trusted() {
		t.Errorf("reasons %q, tests:\n%s", report.Reasons(), diff)
	}
}

func TestLive(t *testing.T) {
	s := newShop(t)
	t.Run("modes", s.testModes)
	t.Run("selection", s.testSelection)
	t.Run("files", s.testFiles)
	t.Run("JSON agrees with the console", s.testJSON)
	t.Run("a stop at a failure is seen", s.testRanAll)
	t.Run("default-filter holds in both modes", s.testDefaultFilter)
	t.Run("reports stay", s.testReports)
	t.Run("broken build", s.testBrokenBuild)
}

func (s shop) testModes(t *testing.T) {
	binaries := []string{
		addsTax, libAdds, tillAdds, "skipped corner_shop > tests::weighs",
		"failed corner_shop > tests::refuses_debt: test did not panic as expected",
	}
	for command, c := range map[string]struct {
		want  []string
		multi string // the formats that tell how multi mode was given
	}{
		"cargo test -q":             {append(slices.Clone(binaries), docTest), "nextest+cargo"},
		"cargo test -- --skip none": {append(slices.Clone(binaries), docTest), "cargo"},
		"cargo nextest run":         {binaries, "nextest"},
	} {
		for mode, processes := range map[capture.Mode]int{capture.Single: 1, capture.Multi: 2} {
			for _, tty := range []capture.TTY{capture.Pipe, capture.PTY} {
				t.Run(command+"/"+string(mode)+"/"+string(tty), func(t *testing.T) {
					announced := 0
					report := s.run(t, command, harness.Options{
						Cell: capture.CellOf(mode, tty), Jobs: 1,
						Observe: func(event result.Event) {
							if event.IsOutcome() {
								announced++
							}
						},
					}).Report
					wantOutcomes(t, report, c.want...)
					if got := s.processes(t); got != processes || announced != len(c.want) {
						t.Errorf("%d processes and %d live outcomes, want %d and %d", got, announced, processes, len(c.want))
					}
					if mode == capture.Multi && report.Format != c.multi {
						t.Errorf("read as %s, want %s", report.Format, c.multi)
					}
				})
			}
		}
	}
}

func (s shop) testSelection(t *testing.T) {
	adds := &result.Test{Suite: []string{"corner_shop"}, Name: "tests::adds"}
	for _, command := range []string{"cargo test tax", "cargo nextest run -E test(tax)"} {
		for _, mode := range []capture.Mode{capture.Single, capture.Multi} {
			options := harness.Options{Cell: capture.CellOf(mode, ""), Tests: []*result.Test{adds}}
			wantOutcomes(t, s.run(t, command, options).Report, libAdds)

			options.Tests = []*result.Test{{Suite: adds.Suite, Name: "tests::gone"}}
			if report := s.run(t, command, options).Report; report.Verdict() == result.VerdictPassed {
				t.Errorf("%s in %s mode passes over no test", command, mode)
			}
		}
	}
	doc := &result.Test{Suite: []string{"Doc-tests corner_shop"}, Name: "total (line 3)", File: "src/lib.rs"}
	wantOutcomes(t, s.run(t, "cargo test", harness.Options{Tests: []*result.Test{doc}}).Report, docTest)
}

func (s shop) testFiles(t *testing.T) {
	for _, command := range []string{"cargo test", "cargo nextest run"} {
		files, err := runnertest.Files(t, s.suite(command))
		if want := []string{"src/lib.rs", "tests/front-till.rs"}; err != nil || !slices.Equal(files, want) {
			t.Fatalf("%s: got %q, %v; want %q", command, files, err, want)
		}
		wantOutcomes(t, s.run(t, command, harness.Options{Files: files[1:]}).Report, tillAdds)
	}
}

func (s shop) testJSON(t *testing.T) {
	const run = "cargo nextest run --no-fail-fast "
	t.Setenv("NEXTEST_EXPERIMENTAL_LIBTEST_JSON", "1")
	console := s.run(t, run+"--status-level skip", harness.Options{}).Report
	suite := s.suite("")
	suite.Command = []string{"sh", "-c", run + "--message-format libtest-json 2>/dev/null"}
	suite.Format = "nextest-json"
	events, err := harness.Run(t.Context(), suite, harness.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer events.Close()
	if diff := cmp.Diff(outcomes(console), outcomes(events.Report)); diff != "" || events.Report.Format != "nextest-json" {
		t.Errorf("read as %s:\n%s", events.Report.Format, diff)
	}
}

func (s shop) testBrokenBuild(t *testing.T) {
	live.Write(t, s.dir, "tests/torn.rs", `const N: u8 = "ten";`)
	report := s.run(t, "cargo test", harness.Options{Cell: capture.CellOf(capture.Multi, "")}).Report
	if len(report.Errors) != 1 || report.Errors[0].File != "tests/torn.rs" ||
		!strings.Contains(report.Errors[0].Message, "mismatched types") {
		t.Errorf("got the errors %+v", report.Errors)
	}
}
