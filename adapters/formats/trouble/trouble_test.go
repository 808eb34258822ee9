package trouble

import (
	"strings"
	"testing"

	"runparity/adapters/cue"
)

var index = func() *cue.Index {
	lists := Cues()
	return cue.NewIndex(lists[:]...)
}()

// lastSign returns the sign of the last line that gives one.
func lastSign(text string) (sign *Sign) {
	var watcher Watcher
	for line := range strings.SplitSeq(text, "\n") {
		if found := watcher.Line(line, index.Find(line)); found != nil {
			sign = found
		}
	}
	return sign
}

func TestSigns(t *testing.T) {
	for want, texts := range map[*Sign][]string{
		&crash: {
			"Segmentation fault", "Segmentation fault (core dumped)", "Segmentation fault: 11", "Aborted", "Abort trap: 6",
			"./ci.sh: line 4:  812 Bus error               (core dumped) ./t",
			"bash: line 1: 12246 Aborted                 ./t a",
			"Illegal instruction", "Floating point exception(core dumped)", "zsh: segmentation fault (core dumped)  ./t",
			"Bus\u00a0error", "Segmentation fault         ./t",
			"qemu: uncaught target signal 11 (Segmentation fault) - core dumped",
			"t: t.c:6: main: Assertion `c==9' failed.", "munmap_chunk(): invalid pointer", "double free or corruption (out)",
			"*** stack smashing detected ***: terminated", "panic: send on closed channel", "fatal error: concurrent map writes",
			"thread 'main' (12716) panicked at r.rs:1:23:", "thread 'main' panicked at 'no', src/main.rs:2:5",
			"thread '<unknown>' has overflowed its stack", "memory allocation of 1024 bytes failed",
			"Fatal Python error: Aborted", "-e:1: [BUG] Segmentation fault at 0x0000000000003054",
			"FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
			"# A fatal error has been detected by the Java Runtime Environment:",
		},
		&sanitizer: {
			"==12267==ERROR: AddressSanitizer: heap-use-after-free on address 0x6",
			"WARNING: ThreadSanitizer: data race (pid=7)",
		},
		&finding: {"t.c:6:97: runtime error: signed integer overflow", "==7== ERROR SUMMARY: 1 errors from 1 contexts"},
		&uncaught: {
			`Exception in thread "main" java.lang.IllegalStateException: closed`, "Unhandled exception. System.Exception: no",
			"terminate called after throwing an instance of 'int'", "PHP Fatal error:  Uncaught Exception: no in a.php:3",
		},
		&nodeUncaught: {"[eval]:1\nthrow 'x'\n^\nx\n\nNode.js v22.22.3"},
		&pythonException: {
			pythonTraceback, "Exception ignored in: <function f>\n" + pythonTraceback + "\nOSError\n" + pythonTraceback,
		},
		&exception: {
			"-e:1:in `f': a (RuntimeError)", "a.rb:3:in 'Shop#close': gone (Errno::ENOENT)",
			"a.rb:3:in `<main>': unhandled exception",
			"no db\n    while executing", `Exception in thread "pool-1" java.lang.Error`,
		},
		&badEnd: {
			"Killed", "bash: line 1: 12242 Killed                  ./t k", "exit status 2", "web-1 exited with code 1",
			"error: Recipe `test` failed on line 3 with exit code 1",
		},
		&check: {"Found 2 errors in 1 file (checked 3 source files)", "✖ 3 problems (2 errors, 1 warning)"},
		&tally: {
			"DONE 5 tests, 1 skipped, 1 failure in 0.248s", "DONE 0 tests, 1 error in 0.1s", "  2 failed", " 3 fail",
			"  1 test failed",
			"  1 uncaught exception", "FAILED | 2 passed (1 step) | 2 failed (1 step) | 1 ignored (344ms)", "# FAIL:  1",
			"Fail:   1",
			"[ FAIL 1 | WARN 0 | SKIP 0 | PASS 3 ]", "Total tests run: 3, Passes: 2, Failures: 1, Skips: 0",
			"3 Tests 1 Failures 0 Ignored",
			"Executed 5 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds", "[         1 tests failed          ]",
			"[doctest] test cases: 2 | 1 passed | 1 failed | 0 skipped", "Passed: 0 Failed: 2", "Failed: 2 Passed: 0",
			"1 of 5 tests failed",
			"tests finished: 3 passed, 1 exceptions, in 0.05 seconds", "00:01 +2 -1: Some tests failed.", "1 failed 4 passed",
			"FAIL: old\n1 failed",
		},
		&summary: {
			"=== FAIL: stock TestReserve (0.00s)\n\nDONE 5 tests, 1 failure in 0.2s", "  1) a.spec.js:3:1 › pays\n\n  1 failed",
		},
		nil: {
			"Terminated", "./ci.sh: line 9:  812 Terminated              ./server", "Aborted the upload, since nothing changed",
			"Killed 3 idle workers", "    Segmentation fault", "# Traceback (most recent call last):", "Node.js version: 22",
			"db-1 exited with code 137",
			"Exception ignored in atexit callback: <function f>\n" + pythonTraceback + "\nOSError\n\n" +
				"During handling of the above exception, another exception occurred:\n\n" + pythonTraceback,
			"--- Logging error ---\n" + pythonTraceback, "a.rb:3: warning: method redefined",
			"==7== ERROR SUMMARY: 0 errors from 0 contexts",
			"##[warning]The process '/usr/bin/git' failed with exit code 128", "Error: no coverage token, skipping the upload",
			"DONE 5 tests, 1 skipped in 0.2s", "Passed: 3 Failed: 0", "Total 4 Passed 4 Failed 0", "0 failed 4 passed",
			"3 passed, 0 failed, 2 skipped",
			"0 of 5 tests failed", "0/5 failed", "1 known failure", "Expected Fail: 1", "96 passed, 1 expected to fail",
			"# XFAIL: 1", "1 failed as expected",
			"Uploaded 3 files, 1 failed", "2 errors", "Found 0 errors.", "✖ 3 problems (0 errors, 3 warnings)",
			"rerun the 2 failed tests",
			"errors.py      12      3    75%", "tests/test_errors.py      12      0   100%", "test/failure.js |  100 |  50 |",
			"0.52s call     test_a.py::test_2_failures", "Error 404", "Tests failed: 0 of 12",
		},
	} {
		for _, text := range texts {
			if got := lastSign(text); got != want {
				t.Errorf("%q: got %+v, want %+v", text, got, want)
			}
		}
	}
}

func TestEveryPatternCompiles(t *testing.T) {
	for _, p := range append(byStart[:len(byStart):len(byStart)], byPart...) {
		if p.line().MatchString("") {
			t.Errorf("the pattern for %q matches an empty line", p.key)
		}
	}
}
