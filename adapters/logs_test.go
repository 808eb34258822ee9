package adapters_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const (
	greenTAP  = "TAP version 13\nok 1 - works\n1..1\n"
	redTAP    = "TAP version 13\nnot ok 1 - works\n1..1\n"
	greenSpec = "ℹ pass 2\nℹ fail 0\n"
	redSpec   = "ℹ pass 0\nℹ fail 1\n"
	greenBare = "# pass 3\n# fail 0\n"
	redBare   = "# pass 0\n# fail 4\n"
)

func jestJSON(name string) string {
	return `{"numFailedTestSuites":0,"numFailedTests":0,"numPassedTests":1,"numPendingTests":0,"numTodoTests":0,` +
		`"numTotalTests":1,"success":true,"testResults":[{"name":"a.js","status":"passed",` +
		`"assertionResults":[{"title":"` + name + `","status":"passed"}]}]}` + "\n"
}

func prefixed(prefix, log string) string { return string(framed(prefix)([]byte(log))) }

func TestLogsThatHoldMoreThanOneRun(t *testing.T) {
	const ghStamp = "\tRun\t2026-03-04T05:06:07.1234567Z "
	for name, c := range map[string]struct{ log, want string }{
		"the last of three bare summaries decides": {greenBare + greenSpec + redBare, "failed: 4 failed"},
		"whatever their formats":                   {greenSpec + greenBare + redSpec, "failed: 1 failed"},
		"also when it is green":                    {greenSpec + redBare + greenSpec, "untrusted: 2 passed"},
		"a rerun replaces":                         {redTAP + greenTAP, "untrusted: 1 passed"},
		"packages add up": {
			"> api@1.0.0 test\n" + redTAP + "> web@1.0.0 test\n" + greenTAP, "failed: 1 passed, 1 failed",
		},
		"CI jobs add up": {
			prefixed("linux"+ghStamp, redTAP) + prefixed("mac"+ghStamp, greenTAP), "failed: 1 passed, 1 failed",
		},
		"tasks in a CI job add up": {
			prefixed("ci"+ghStamp, prefixed("api:test: ", redTAP)+prefixed("web:test: ", greenTAP)),
			"failed: 1 passed, 1 failed",
		},
		"a container that never ends": {
			prefixed("a-1 | ", greenTAP) + prefixed("b-1 | ", "TAP version 13\nok 1 - x\n"), "untrusted: 2 passed",
		},
		"a stated exit code counts": {greenTAP + "exit code: 1\n", "failed: 1 passed"},
		"and goes with the run that is replaced": {
			redTAP + "exit code: 1\n" + greenTAP + "exit code: 0\n", "untrusted: 1 passed",
		},
		"a bad exit before a green run":        {"it broke\nexit code: 1\n" + greenTAP, "failed: 1 passed"},
		"a good exit before a green run":       {"it built\nexit code: 0\n" + greenTAP, "passed: 1 passed"},
		"a report of the same run counts once": {greenTAP + jestJSON("it works"), "passed: 1 passed"},
		"another with the same totals adds up": {greenTAP + jestJSON("pays"), "passed: 2 passed"},
		"a cut run after a green one":          {greenSpec + "ok 1 - a\nexit code: 0\n", "untrusted: 3 passed"},
		"a failure after a green summary":      {greenSpec + "not ok 1 - a\n", "failed: 2 passed, 1 failed"},
		"nose is killed before a green run":    {"tests.test_a.test_b ... ok\n" + greenTAP, "untrusted: 1 passed"},
		"a run with no header crashes before a green one": {
			"a_test.cc:7: Skipped\nSegmentation fault\n" + greenTAP, "untrusted: 1 passed",
		},
		"a run follows the error of a conftest": {
			"ImportError while loading conftest 'conftest.py'.\nE   KeyError: 'x'\n" + greenBare, "failed: 3 passed",
		},
		"AVA's ticks follow Mocha": {
			"  1 passing (9ms)\n\n> shop@1.0.0 ava\n\n  ✔ adds\n  ✔ pays\n  ✘ [fail]: ships\n  ─\n\n  1 test failed\n",
			"failed: 3 passed, 1 failed",
		},
		"make fails after a green run": {
			greenTAP + "make[1]: *** [Makefile:4: test] Error 139\n", "failed: 1 passed",
		},
		"or its recipe crashes": {
			greenTAP + "make: *** [Makefile:4: test] Segmentation fault (core dumped)\n", "failed: 1 passed",
		},
		"unless it ignores the error": {
			greenTAP + "make: [Makefile:4: clean] Error 1 (ignored)\n", "passed: 1 passed",
		},
		"pnpm fails after a green run": {
			greenTAP + "\u2009ELIFECYCLE\u2009 Command failed with exit code 2.\n", "failed: 1 passed",
		},
		"and may state no code": {
			greenTAP + "[ELIFECYCLE] Test failed. See above for more details.\n", "failed: 1 passed",
		},
		"tox fails after a green run": {
			greenTAP + "  evaluation failed :( (1.50 seconds)\n", "failed: 1 passed",
		},
		"a job is cancelled after a green run": {
			greenTAP + "##[error]The operation was canceled.\n", "untrusted: 1 passed",
		},
		"a prefix inside a plain run is text": {
			"TAP version 13\nweb-1 | not ok 1\n12:00:00 not ok 1\nok 1 - a\n1..1\n", "passed: 1 passed",
		},
	} {
		report := read(t, []byte(c.log))
		if got := fmt.Sprintf("%s: %s", report.Verdict(), report.Counts); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnyEarlierFailureExplainsTheExitCodeOfAJob(t *testing.T) {
	for log, trusted := range map[string]bool{
		"> api@1.0.0 test\n" + redTAP + "> web@1.0.0 test\n" + greenTAP:   true,
		prefixed("api:test: ", redTAP) + prefixed("web:test: ", greenTAP): true,
		prefixed("web:test: ", greenTAP):                                  false,
		redTAP + greenTAP:                                                 false,
	} {
		report := read(t, []byte(log+"##[error]Process completed with exit code 1.\n"))
		if report.Verdict() != result.VerdictFailed || report.Trusted() != trusted {
			t.Errorf("%q: got %s %q", log, report.Verdict(), report.Reasons())
		}
	}
}

func TestARefusalNamesAPrefixThatHidesAFormat(t *testing.T) {
	for log, want := range map[string]string{
		prefixed("Mar 04 05:06:07 ", "building\n"+redTAP): `line 2 reads as tap without the "Mar 04 05:06:07 " before it`,
		prefixed("> ", redTAP):                            `line 1 reads as tap without the "> " before it`,
		"Some prose.\nMore of it.\n":                      "scrape)",
	} {
		_, err := adapters.Read(strings.NewReader(log), adapters.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", log, err, want)
		}
	}
}

func TestInputPastALimitIsClippedOrRefused(t *testing.T) {
	long := strings.Repeat("x", jsonwalk.MaxValue)
	tests := `[{"name":"a","status":"passed"},{"name":"` + long + `"}]`
	refused := read(t, []byte(`{"reportFormat":"CTRF","results":{"tests":`+tests+`}}`))
	reasons := strings.Join(refused.Reasons(), " ")
	if refused.Counts.Passed != 1 || !strings.Contains(reasons, "longer than 32 MiB") {
		t.Errorf("got %s, %.200s", refused.Counts, reasons)
	}
	named := read(t, []byte("1..1\nok 1 - "+long[:2*lines.MaxText]+"\n"))
	if !lines.Clipped(named.Tests[0].Name) || named.Verdict() != result.VerdictPassed {
		t.Errorf("got %s, with a name of %d bytes", named.Verdict(), len(named.Tests[0].Name))
	}
}

// flood repeats a text, and notes the most memory that was live while it was read.
type flood struct {
	text       string
	left, next int
	peak       uint64
}

func (f *flood) Read(buffer []byte) (int, error) {
	if f.left <= 0 {
		return 0, io.EOF
	}
	n := copy(buffer, f.text)
	f.left -= n
	if f.next == 0 || f.left < f.next {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		f.peak, f.next = max(f.peak, stats.HeapAlloc), f.left-4*lines.MaxLine
	}
	return n, nil
}

func TestResultsAfterAFloodAreReadInBoundedMemory(t *testing.T) {
	const size, bound = 192 << 20, 100 << 20
	for name, c := range map[string]struct{ before, text, after string }{
		"one line before a run":     {"", strings.Repeat("x", 16<<10), "\n" + redTAP},
		"lines before a run":        {"", strings.Repeat("x", 4<<10) + "\n", redTAP},
		"one line within a run":     {"TAP version 13\n", strings.Repeat("x", 16<<10), "\nnot ok 1\n1..1\n"},
		"lines within a run":        {"TAP version 13\n", strings.Repeat("x", 4<<10) + "\n", "not ok 1\n1..1\n"},
		"lines with a prefix":       {"", "web-1 | " + strings.Repeat("x", 4<<10) + "\n", prefixed("web-1 | ", redTAP)},
		"a few lines with a prefix": {"", strings.Repeat(strings.Repeat("x", 400)+"\n", 40) + "web-1 | up\n", redTAP},
		"a progress bar redraws":    {"", strings.Repeat("x", 4<<10) + "\r", "\n" + redTAP},
	} {
		noise := &flood{text: c.text, left: size}
		log := io.MultiReader(strings.NewReader(c.before), noise, strings.NewReader(c.after))
		report, err := adapters.Read(log, adapters.Options{})
		if err != nil || report.Counts != (result.Counts{Failed: 1}) || !report.Trusted() || noise.peak > bound {
			t.Errorf("%s: got %+v, %v, with %d MiB live", name, report, err, noise.peak>>20)
		}
	}
}
