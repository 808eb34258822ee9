package harness_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
	"runparity/history"
)

// quickBats stands in for bats, and starts a hundred times sooner. A line of a test file is a name and a command.
const quickBats = `#!/bin/sh
[ "$1" = --version ] && exec echo Bats 1.7.0
filter=. n=0 code=0
[ "$1" = --filter ] && { filter=$2; shift 2; }
echo "$@" >>started.txt
tests=$(cat "$@" | while read -r name body; do echo "$name" | grep -qE "$filter" && echo "$name $body"; done)
echo "1..$(echo "$tests" | grep -c .)"
while read -r name body; do
	[ -z "$name" ] && continue
	n=$((n + 1))
	echo "$name" >>ran.txt
	BATS_TEST_NAME=$name sh -c "$body" && echo "ok $n $name" || { echo "not ok $n $name"; code=1; }
done <<END
$tests
END
exit $code
`

const failsOnce = "test -e failed || { touch failed; false; }"

// shop has three test files, of which b.bats holds the given test. The line is read as a shell would.
func shop(t *testing.T, test, line string) harness.Suite {
	t.Helper()
	live.Need(t, "sh")
	dir := live.Folder(t, map[string]string{
		"bin/bats": quickBats, "a.bats": "opens true\n", "b.bats": "weighs true\n" + test + "\n", "c.bats": "shuts true\n",
	})
	path := "PATH=" + filepath.Join(dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	return harness.Suite{Dir: dir, Env: []string{path}}.WithLine(line)
}

// noted returns the lines that quickBats has added to one of its files since the last call.
func noted(t *testing.T, suite harness.Suite, name string) []string {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(suite.Dir, name))
	live.Write(t, suite.Dir, name, "")
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func refused(t *testing.T, suite harness.Suite, options harness.Options, words string) {
	t.Helper()
	execution, err := harness.Run(t.Context(), suite, options)
	if err == nil {
		execution.Close()
	}
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%q: got %v, want a refusal with %q", suite.Command, err, words)
	}
}

func textOf(t *testing.T, blob capture.Blob) string {
	t.Helper()
	var text strings.Builder
	if err := capture.Copy(&text, blob); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

var multi = capture.CellOf(capture.Multi, "")

// A runner is started directly, and behind a wrapper.
var starts = map[string]string{"direct": "bats *.bats", "wrapped": "cd . && bats *.bats"}

func eachStart(t *testing.T, test func(t *testing.T, line string)) {
	t.Parallel()
	for name, line := range starts {
		t.Run(name, func(t *testing.T) { test(t, line) })
	}
}

func TestMultiModeStartsAProcessForEachFileAndShowsEachWhole(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		suite := shop(t, "pays false", line)
		var shown strings.Builder
		execution := runnertest.Run(t, suite, harness.Options{Cell: multi, Jobs: 3, Console: &shown})
		same(t, slices.Sorted(slices.Values(noted(t, suite, "started.txt"))), "a.bats", "b.bats", "c.bats")
		same(t, runnertest.Outcomes(execution.Report.Tests), "failed pays", "passed opens", "passed shuts", "passed weighs")
		if !strings.Contains(shown.String(), "1..2\nok 1 weighs\nnot ok 2 pays\n") {
			t.Error(shown.String())
		}
		if recording := execution.Recording; recording.Runner != "bats" || recording.RunnerVersion != "1.7.0" {
			t.Errorf("%+v", recording)
		}
	})
}

func TestShardsRunEachFileOnceAndAgreeOnTheListing(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		suite := shop(t, "pays true", line)
		first := runnertest.Run(t, suite, harness.Options{Shard: history.Shard{Index: 1, Count: 2}})
		second := runnertest.Run(t, suite, harness.Options{Shard: history.Shard{Index: 2, Count: 2}})
		same(t, slices.Sorted(slices.Values(noted(t, suite, "started.txt"))), "a.bats c.bats", "b.bats")
		if first.Shard.Listing == "" || first.Shard.Listing != second.Shard.Listing {
			t.Errorf("%+v and %+v", first.Shard, second.Shard)
		}
		live.Write(t, suite.Dir, "d.bats", "sweeps true\n")
		later := runnertest.Run(t, suite.WithLine(line), harness.Options{Shard: history.Shard{Index: 2, Count: 2}})
		if later.Shard.Listing == first.Shard.Listing {
			t.Error("a new file left the listing as it was")
		}
	})
}

func TestAShardThatWouldRunNothingIsRefused(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		suite, refusals := shop(t, "pays true", line), 0
		for index := 1; index <= 4; index++ {
			execution, err := harness.Run(t.Context(), suite, harness.Options{Shard: history.Shard{Index: index, Count: 4}})
			if err == nil {
				execution.Close()
			} else if strings.Contains(err.Error(), "4 shards are too many for 3 test files") {
				refusals++
			}
		}
		if refusals == 0 {
			t.Error("each of four shards ran, on three files")
		}
	})
}

func TestARetryRunsOnlyTheFailureAndKeepsBothAttempts(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		suite := shop(t, "pays "+failsOnce, line)
		execution, err := newSession(t).Run(t.Context(), harness.Task{Suite: suite, Retries: 3, Unstored: true})
		if err != nil {
			t.Fatal(err)
		}
		defer execution.Close()
		same(t, noted(t, suite, "ran.txt"), "opens", "weighs", "pays", "shuts", "pays")
		pays, captures := runnertest.Pick(t, execution.Report, "pays")[0], execution.Recording.Captures
		if !pays.Flaky || execution.Report.Verdict() != result.VerdictPassed || len(captures) != 2 {
			t.Fatalf("%+v in %+v", pays, execution.Report)
		}
		if !strings.Contains(textOf(t, captures[0].Console), "not ok 3 pays") || captures[1].Attempt != 1 {
			t.Errorf("%+v", captures)
		}
	})
}

func TestRetriesEndAtTheirLimit(t *testing.T) {
	t.Parallel()
	suite := shop(t, "pays false", "bats b.bats")
	execution := runnertest.Run(t, suite, harness.Options{})
	err := execution.Retry(t.Context(), suite, harness.Options{}, 2)
	if err != nil || execution.Report.Verdict() != result.VerdictFailed {
		t.Error(err, execution.Report)
	}
	same(t, noted(t, suite, "ran.txt"), "weighs", "pays", "pays", "pays")
}

func TestAFailureThatIsGoneOnRetryIsNoPass(t *testing.T) {
	t.Parallel()
	suite := shop(t, "pays echo weighs true >b.bats; false", "bats b.bats")
	execution := runnertest.Run(t, suite, harness.Options{})
	err := execution.Retry(t.Context(), suite, harness.Options{}, 1)
	if err != nil || execution.Report.Verdict() != result.VerdictFailed {
		t.Error(err, execution.Report)
	}
}

func TestRepeatsAreStoredAsRunsOfOneGroup(t *testing.T) {
	t.Parallel()
	s, suite := newSession(t), shop(t, "pays "+failsOnce, "bats b.bats")
	for range 2 {
		execution, err := s.Run(t.Context(), harness.Task{Suite: suite})
		if err != nil {
			t.Fatal(err)
		}
		execution.Close()
	}
	runs := s.stored()
	if len(runs) != 2 || runs[0].Group != runs[1].Group || strings.Count(s.said.String(), "$ bats") != 1 {
		t.Fatalf("%+v\n%s", runs, s.said)
	}
	if runs[1].Verdict != result.VerdictFailed || runs[0].Verdict != result.VerdictPassed {
		t.Errorf("%+v\n%+v", runs[1], runs[0])
	}
}

func TestATimeoutFailsTheRunAndKeepsWhatWasSeen(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		execution := runnertest.Run(t, shop(t, "hangs sleep 20", line), harness.Options{Timeout: time.Second})
		report := execution.Report
		if !execution.Recording.Captures[0].Exit.TimedOut || report.Verdict() != result.VerdictFailed {
			t.Errorf("%+v", report)
		}
		// On a busy machine the time may be up before the first test.
		if strings.Contains(textOf(t, execution.Recording.Captures[0].Console), "ok 1") && report.Counts.Passed == 0 {
			t.Errorf("the passes before the hang are lost: %+v", report)
		}
	})
}

func TestAnInterruptedRunIsNeverGreen(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		options := harness.Options{Console: lines.NewWriter(func(line lines.Line) {
			if line.Text == "ok 2 weighs" {
				interrupt()
			}
		})}
		execution, err := harness.Run(ctx, shop(t, "hangs sleep 20", line), options)
		if err != nil {
			t.Fatal(err)
		}
		defer execution.Close()
		if execution.Report.Trusted() || execution.Report.Verdict() == result.VerdictPassed || execution.Unreadable() {
			t.Errorf("%+v", execution.Report)
		}
	})
}

func TestASecretIsNeitherShownNorKept(t *testing.T) {
	const secret = "k3y-0f-th3-t1ll"
	eachStart(t, func(t *testing.T, line string) {
		suite := shop(t, `pays echo "# with $API_TOKEN"; false`, "")
		suite.Env = append(suite.Env, "API_TOKEN="+secret)
		suite = suite.WithLine("COPY=$API_TOKEN " + line)
		var shown strings.Builder
		execution := runnertest.Run(t, suite, harness.Options{Console: &shown})
		process := execution.Recording.Captures[0]
		for _, text := range []string{shown.String(), textOf(t, process.Console)} {
			if !strings.Contains(text, "# with masked_") {
				t.Error(text)
			}
		}
		steps, err := suite.Steps(t.Context(), harness.Options{}, nil)
		lines := []string{harness.Line(steps, suite.Dir, nil), suite.TypedLine("/", nil)}
		kept := slices.Concat(process.Command, execution.Recording.Command, lines)
		if text := strings.Join(kept, " "); err != nil || strings.Contains(text, secret) {
			t.Error(err, text)
		}
	})
}

func TestACommandWithoutTestsShowsItsOutputLessItsSecrets(t *testing.T) {
	suite := harness.Suite{Dir: t.TempDir(), Env: []string{"API_TOKEN=k3y-0f-th3-t1ll"}}
	var shown strings.Builder
	exit, err := suite.WithLine("echo $API_TOKEN; exit 3").Exec(t.Context(), &shown)
	if err != nil || *exit.Code != 3 || shown.String() != "masked_API_TOKEN\n" {
		t.Error(exit, err, shown.String())
	}
}

func TestTheCommandToCopyRunsJustTheChosenTest(t *testing.T) {
	eachStart(t, func(t *testing.T, line string) {
		suite := shop(t, "pays false", line)
		first := runnertest.Run(t, suite, harness.Options{})
		noted(t, suite, "ran.txt")
		from := filepath.Dir(suite.Dir)
		steps, err := suite.Steps(t.Context(), harness.Options{Tests: first.Report.Failures()}, first.Calls)
		copied := harness.Line(steps, from, nil)
		if err != nil {
			t.Fatal(err)
		}
		var shown strings.Builder
		if exit, _ := (harness.Suite{Dir: from}).WithLine(copied).Exec(t.Context(), &shown); exit.Succeeded() {
			t.Errorf("%s passed:\n%s", copied, &shown)
		}
		same(t, noted(t, suite, "ran.txt"), "pays")
	})
}

func TestAnUnknownRunnerIsDividedByItsFiles(t *testing.T) {
	t.Parallel()
	suite := shop(t, "pays false", "sh bin/bats {files}")
	suite.Globs = []string{"*.bats"}
	failures := runnertest.Run(t, suite, harness.Options{Cell: multi, Jobs: 1}).Report.Failures()
	runnertest.Run(t, suite, harness.Options{Tests: failures})
	same(t, noted(t, suite, "started.txt"), "a.bats", "b.bats", "c.bats", "b.bats")
	refused(t, suite, harness.Options{Files: []string{}}, "nothing to run")
}

func TestASideFileIsReadInPlaceOfTheConsoleUnlessAFormatIsNamed(t *testing.T) {
	t.Parallel()
	suite := shop(t, "", "rspec")
	live.Write(t, suite.Dir, "bin/rspec", `#!/bin/sh
printf '1..1\nok 1 - on the console\n'
printf '{"runparity":1,"event":%s}\n' '"begin"' '"test","name":"on the side","status":"passed"' '"end"' \
	>>"$RUNPARITY_SIDE"
`)
	execution := runnertest.Run(t, suite, harness.Options{})
	same(t, runnertest.Outcomes(execution.Report.Tests), "passed on the side")
	same(t, runnertest.Outcomes(runnertest.Read(t, execution.Recording.Captures[0].Side).Tests), "passed on the side")
	suite.Format = "tap"
	same(t, runnertest.Outcomes(runnertest.Run(t, suite, harness.Options{}).Report.Tests), "passed on the console")
}

func TestCloseRemovesTheCaptures(t *testing.T) {
	execution := runnertest.Run(t, shop(t, "pays true", "bats a.bats"), harness.Options{Additions: plan.AddNothing})
	execution.Close()
	if _, err := execution.Recording.Captures[0].Console.Open(); !os.IsNotExist(err) {
		t.Error(err)
	}
}

func TestAMissingProgramIsAnErrorAndNoRun(t *testing.T) {
	refused(t, shop(t, "", "no-such-runner"), harness.Options{}, "command not found")
}
