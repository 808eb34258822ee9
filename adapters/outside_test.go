package adapters_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

const (
	segfault  = "./ci.sh: line 4:  812 Segmentation fault      (core dumped) ./t\n"
	traceback = "Traceback (most recent call last):\n  File \"up.py\", line 1, in <module>\nOSError: no disk\n"
	testng    = "FAILED: reserve\n\nTotal tests run: 5, Passes: 4, Failures: 1, Skips: 0\n"
	unittest  = "Ran 2 tests in 0.001s\n\nOK\n"
)

// Each is the whole of what some failure leaves in a log.
var troubles = []string{
	segfault, traceback, testng, "Killed\n", "Aborted\n", "Fatal Python error: Segmentation fault\n",
	"\n========================================\n==7==ERROR: LeakSanitizer: detected memory leaks\n",
	"t.c:6:97: runtime error: signed integer overflow\n",
	"panic: send on closed channel\n\ngoroutine 7 [running]:\nmain.main()\n\t/app/main.go:3 +0x56\n",
	"\nthread 'main' panicked at src/main.rs:2:5:\nno disk\n",
	"/app/pump.js:6\n    throw Error('late');\n    ^\n\nError: late\n" +
		"    at listOnTimeout (node:internal/timers:585:17)\n\nNode.js v22.22.3\n",
	"a_spec.rb:3:in `block in <top (required)>': no disk (RuntimeError)\n",
	"Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n\tat Shop.main(Shop.java:3)\n",
	"  1) pay.spec.js:3:1 › pays\n\n  1 failed\n    pay.spec.js:3:1 › pays\n  2 passed (1.2s)\n",
	"(fail) pays [0.10ms]\n\n 4 pass\n 1 fail\nRan 5 tests across 1 file. [21.00ms]\n",
	"FAILED | 2 passed | 1 failed (34ms)\n\nerror: Test failed\n",
}

var chatter = []string{
	"\n", "Cleaning up...\n", "npm notice New minor version of npm available! 10.8.2 -> 10.9.0\n",
	"Name            Stmts   Miss  Cover\n-----------------------------------\nerrors.py          12      3    75%\n",
	"(node:7) [DEP0040] DeprecationWarning: The `punycode` module is deprecated.\n",
	"Error: no token, so coverage is not uploaded\nUploaded 3 files, 0 failed\n",
	"Exception ignored in: <function Pool.__del__ at 0x7f52>\n" + traceback,
	"./ci.sh: line 9:  812 Terminated              ./server\n", "##[group]Post job cleanup.\n##[endgroup]\n",
}

// byVerdict sorts the recordings by what their bytes alone say, each with a last line feed.
func byVerdict(t *testing.T) map[result.Verdict][]recorded {
	t.Helper()
	sorted := map[result.Verdict][]recorded{}
	for _, c := range loadCases(t) {
		if report := read(t, c.output); report != nil && !bytes.HasPrefix(c.output, []byte("\xff\xfe")) {
			c.output = slices.Concat(bytes.TrimSuffix(c.output, []byte("\n")), []byte("\n"))
			sorted[report.Verdict()] = append(sorted[report.Verdict()], c)
		}
	}
	return sorted
}

func TestWhatFollowsAGreenRunCountsInEveryFormat(t *testing.T) {
	t.Parallel()
	for _, c := range byVerdict(t)[result.VerdictPassed] {
		for _, text := range troubles {
			if read(t, slices.Concat(c.output, []byte(text))).Verdict() == result.VerdictPassed {
				t.Errorf("%s passes before %q", c.name, text)
			}
		}
		report := read(t, slices.Concat(c.output, []byte(strings.Join(chatter, ""))))
		if report.Verdict() != result.VerdictPassed {
			t.Errorf("%s before chatter: %q %q", c.name, report.Reasons(), report.Errors)
		}
	}
}

func TestARedRecordingAmongGreenOnesAndNoiseNeverPasses(t *testing.T) {
	t.Parallel()
	const rounds = 12
	cases, random := byVerdict(t), rand.New(rand.NewPCG(10, 1))
	green := cases[result.VerdictPassed]
	padding := func(red recorded) (names []string, output []byte) {
		format, _, _ := strings.Cut(red.name, "/")
		// A run of the same runner is the likeliest to be taken for a rerun, or for the rest of this one.
		kin := slices.DeleteFunc(slices.Clone(green), func(c recorded) bool { return !strings.HasPrefix(c.name, format+"/") })
		for range random.IntN(4) {
			noise := chatter[random.IntN(len(chatter))]
			next := recorded{name: noise, output: []byte(noise)}
			if from := [][]recorded{nil, green, kin}[random.IntN(3)]; len(from) > 0 {
				next = from[random.IntN(len(from))]
			}
			names, output = append(names, next.name), append(output, next.output...)
		}
		return names, output
	}
	for _, red := range cases[result.VerdictFailed] {
		for range rounds {
			first, before := padding(red)
			last, after := padding(red)
			if read(t, slices.Concat(before, red.output, after)).Verdict() == result.VerdictPassed {
				t.Errorf("%s passes after %q and before %q", red.name, first, last)
			}
		}
	}
}

const minitestEnd = "Finished in 0.1s, 10.0 runs/s, 10.0 assertions/s.\n" +
	"1 runs, 1 assertions, 0 failures, 0 errors, 0 skips\n"

func TestTroubleCountsOnlyOutsideARun(t *testing.T) {
	const passed, failed, untrusted = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted
	const otherTAP = "TAP version 13\nok 1 - pays\n1..1\n"
	flood := strings.Repeat(strings.Repeat("x", 4<<10)+"\n", 5<<10)
	for name, c := range map[string]struct {
		log          string
		alone, exit0 result.Verdict
	}{
		"a crash after a run":              {greenTAP + segfault, failed, failed},
		"with bare carriage returns":       {strings.ReplaceAll(greenTAP+segfault, "\n", "\r"), failed, failed},
		"with no-break spaces":             {greenTAP + strings.ReplaceAll(segfault, " ", "\u00a0"), failed, failed},
		"between two":                      {greenTAP + segfault + otherTAP, failed, failed},
		"before a flood":                   {greenTAP + segfault + flood, failed, failed},
		"before a rerun":                   {greenTAP + segfault + greenTAP, untrusted, untrusted},
		"a traceback may have been logged": {greenTAP + traceback, untrusted, passed},
		"as a later exit code of 0 shows":  {greenTAP + traceback + "exit code: 0\n", passed, passed},
		"and an earlier one does not":      {greenTAP + "exit code: 0\n" + traceback, untrusted, passed},
		"unittest flushes prints last":     {unittest + segfault, untrusted, passed},
		"a test prints a crash": {
			"TAP version 13\n" + segfault + traceback + testng + "ok 1 - a\n1..1\n", passed, passed,
		},
		"in a run with no version": {"1..2\nok 1 - a\n" + segfault + testng + "ok 2 - b\n", passed, passed},
		"in a run with no header":  {segfault + traceback + "3 passed, 1 failed\n" + unittest, passed, passed},
		"in a second run": {
			greenTAP + "# Running:\n" + segfault + minitestEnd, passed, passed,
		},
		"a run is killed before a green one": {"# Running:\n..\n" + greenTAP, untrusted, untrusted},
		"or after it":                        {greenTAP + "test_a (m.C.test_a) ... ok\n", untrusted, untrusted},
		"or dies after its banner": {
			"PHPUnit 9.6.7 by Sebastian Bergmann and contributors.\nPHP Fatal error: no\n" + greenTAP, untrusted, untrusted,
		},
		"but its summary may come late": {
			"# Running:\n" + greenTAP + minitestEnd, passed, passed,
		},
		"another runner fails first":     {testng + greenTAP, failed, failed},
		"or between a run and its rerun": {greenTAP + testng + greenTAP, failed, failed},
		"or in another task": {
			prefixed("api:test: ", testng) + prefixed("web:test: ", greenTAP), failed, failed,
		},
		"a job reports its container's end": {
			prefixed("web-1  | ", greenTAP) + "web-1 exited with code 1\n", untrusted, passed,
		},
		"a container with no tests logs much": {
			prefixed("web-1  | ", greenTAP) + prefixed("db-1  | ", traceback), passed, passed,
		},
	} {
		report := read(t, []byte(c.log))
		alone := report.Verdict()
		report.WeighExit(0)
		if alone != c.alone || report.Verdict() != c.exit0 {
			t.Errorf("%s: got %s, and %s with exit code 0: %q %q",
				name, alone, report.Verdict(), report.Reasons(), report.Errors)
		}
	}
}

func TestTroubleIsQuotedOnce(t *testing.T) {
	for _, text := range troubles {
		report := read(t, []byte(greenTAP+text))
		report.WeighExit(1)
		if len(report.Errors)+len(report.Reasons())+report.Counts.Failed != 1 {
			t.Errorf("%q is told as %q %q", text, report.Errors, report.Reasons())
		}
	}
	node := read(t, []byte(greenTAP+troubles[10])).Errors[0]
	if node.Message != "an uncaught error after the tests: Error: late" ||
		!strings.HasPrefix(node.Trace, "/app/pump.js:6\n") {
		t.Errorf("got %+v", node)
	}
	got := read(t, []byte(greenTAP+traceback)).Reasons()[0]
	if !strings.HasPrefix(got, "line 4: an exception after the tests: OSError: no disk") {
		t.Errorf("got %q", got)
	}
}

func TestATraceEndsBeforeWhatTheJobPrintsNext(t *testing.T) {
	for _, text := range troubles {
		alone, followed := read(t, []byte(greenTAP+text)), read(t, []byte(greenTAP+text+"\nUploading 2 files\n\n  done\n"))
		if !slices.Equal(alone.Errors, followed.Errors) {
			t.Errorf("%q became %q", alone.Errors, followed.Errors)
		}
	}
}

func TestACrashGoesWithTheRunThatIsReplaced(t *testing.T) {
	report, err := adapters.Read(strings.NewReader(greenTAP+segfault+greenTAP), adapters.Options{Runs: result.LastRun})
	if err != nil || report.Verdict() != result.VerdictPassed || len(report.Superseded[0].Errors) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}
