package trouble

import (
	"regexp"
	"sync"
)

var (
	crash        = Sign{Certain: true, about: "a crash after the tests"}
	sanitizer    = Sign{Certain: true, about: "a sanitizer's report after the tests"}
	uncaught     = Sign{Certain: true, about: "an uncaught error after the tests"}
	nodeUncaught = Sign{Certain: true, about: uncaught.about, cause: nodeCause}
	summary      = Sign{Certain: true, OtherTool: true, about: "another tool reports failures"}

	exception       = Sign{about: "an exception after the tests"}
	pythonException = Sign{about: exception.about, cause: pythonCause}
	nodeException   = Sign{about: exception.about, cause: nodeCause}
	finding         = Sign{about: sanitizer.about}
	badEnd          = Sign{about: "a process ended badly after the tests"}
	tally           = Sign{OtherTool: true, about: summary.about}
	check           = Sign{OtherTool: true, about: "a check failed after the tests"}
)

// A pattern matches from the start of a line, so that prose, and output that a runner quotes, is no sign.
type pattern struct {
	sign *Sign
	key  string                // checked first
	line func() *regexp.Regexp // compiled when first needed, as most never are
}

func starts(sign *Sign, prefix, rest string) pattern {
	return holds(sign, prefix, regexp.QuoteMeta(prefix)+"(?:"+rest+")")
}

func holds(sign *Sign, key, line string) pattern {
	return pattern{sign, key, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + line + ")") })}
}

const pythonTraceback = "Traceback (most recent call last):"

const npmGivesUp = `signal SIG|Lifecycle script .* failed|code ELIFECYCLE`

// What strsignal calls the signals of a crash. A shell says "Terminated" of every server that a script stops.
const crashSignals = `Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception|` +
	`Trace/(?:breakpoint|BPT) trap|Bad system call|(?:CPU time|File size) limit exceeded`

// A shell's report on a job. bash 5.2 says "bash: line 1: 31829 Aborted      (core dumped) ./t", and dash "Aborted".
func job(signals string) string {
	signal := `(?:` + signals + `)(?:: \d+)?`
	return `(?:\S.*: line \d+: +\d+ | *\d+ )` + signal + `(?: |$)|` + signal + `(?: +\(core dumped\).*|  +\S.*)?$`
}

// byStart is for lines that are known by how they start.
var byStart = []pattern{
	// glibc 2.36: "free(): double free detected in tcache 2", "*** stack smashing detected ***: terminated"
	starts(&crash, "*** ", `(?:stack smashing|buffer overflow|glibc) detected \*\*\*|Error in .*\*\*\*$`),
	starts(&crash, "double free or corruption", ``),
	starts(&crash, "corrupted ", `(?:size vs\. prev_size|double-linked list)`),
	starts(&crash, "Assertion failed: ", `.*, (?:function|file) `),
	// C++: "terminate called after throwing an instance of 'std::runtime_error'"
	starts(&uncaught, "terminate called ", ``),
	starts(&uncaught, "libc++abi", `\S*: terminat`),

	// gcc 12: "==20928==ERROR: LeakSanitizer: detected memory leaks", "WARNING: ThreadSanitizer: data race (pid=7)"
	starts(&sanitizer, "==", `(?:\S+==)?\d+== ?(?:ERROR|WARNING|FATAL): \w+Sanitizer: `),
	starts(&sanitizer, "WARNING: ", `\w+Sanitizer: |DATA RACE$`),
	starts(&sanitizer, "Found ", `[1-9]\d* data race\(s\)$`),
	starts(&sanitizer, "SUMMARY: ", `(?:Address|HWAddress|Leak|Memory|Thread)Sanitizer: `),
	starts(&sanitizer, "AddressSanitizer:DEADLYSIGNAL", ``),
	// UBSan and Valgrind 3.19 exit 0 unless told otherwise: "==7== ERROR SUMMARY: 1 errors from 1 contexts"
	starts(&finding, "SUMMARY: ", `\w+Sanitizer: `),
	starts(&finding, "==", `\d+== (?:ERROR SUMMARY: [1-9]|Invalid (?:read|write|free)|Process terminating with)`),

	// Go 1.26: "panic: send on closed channel", "fatal error: concurrent map writes", "SIGSEGV: segmentation violation"
	starts(&crash, "panic: ", ``),
	starts(&crash, "fatal error: ", ``),
	starts(&crash, "SIG", `(?:SEGV|ABRT|BUS|ILL|FPE|TRAP): `),
	// Rust 1.95: "thread 'main' (12716) panicked at r.rs:1:23:". A test's own thread may be meant to panic.
	starts(&crash, "thread '", `main'(?: \(\d+\))? panicked at `),
	starts(&crash, "thread '", `.*' (?:\(\d+\) )?has overflowed its stack|.*panicked while panicking`),
	starts(&exception, "thread '", `.*' (?:\(\d+\) )?panicked at `),
	starts(&crash, "fatal runtime error: ", ``),
	starts(&crash, "memory allocation of ", `\d+ bytes failed`),

	// Python 3.12
	starts(&crash, "Fatal Python error: ", ``),
	starts(&crash, "Windows fatal exception: ", ``),
	starts(&pythonException, pythonTraceback, `$`),
	starts(&exception, "  + Exception Group Traceback ", ``),
	// Node 22 opens with the place, "/app/pump.js:6", and closes with "Node.js v22.22.3".
	starts(&nodeUncaught, "Node.js v", `\d+\.\d+\.\d+\S*$`),
	starts(&nodeException, "node:", `[\w/]+:\d+$`),
	starts(&nodeException, "/", `\S+\.[cm]?[jt]s:\d+$`),
	starts(&nodeException, "file://", `\S+\.[cm]?[jt]s:\d+$`),
	starts(&crash, "FATAL ERROR: ", `.*(?:out of memory|Allocation failed|v8::)`),
	starts(&crash, "# Fatal ", `(?:error in|JavaScript|process (?:OOM|out of memory))`),
	starts(&uncaught, "error: Uncaught ", ``), // Deno
	// OpenJDK 17: `Exception in thread "main" java.lang.IllegalStateException: closed`. Only main's sets the exit code.
	starts(&uncaught, `Exception in thread "main" `, ``),
	starts(&exception, `Exception in thread "`, ``),
	starts(&exception, "Exception: java.lang.", `\w+ thrown from the UncaughtExceptionHandler`),
	starts(&exception, "java.lang.", `(?:OutOfMemory|StackOverflow)Error`),
	starts(&crash, "Terminating due to java.lang.OutOfMemoryError", ``),
	starts(&crash, "# A fatal error has been detected by the Java ", ``),
	starts(&crash, "# There is insufficient memory for the Java ", ``),
	// .NET, PHP, Swift and OCaml, Perl, R, Elixir, Lua, Tcl
	starts(&uncaught, "Unhandled ", `[Ee]xception[.:] `),
	starts(&crash, "Stack overflow.", `$`),
	starts(&uncaught, "PHP ", `(?:Fatal|Parse) error: `),
	starts(&uncaught, "Fatal error: ", ``),
	starts(&uncaught, "END failed--call queue aborted", ``),
	starts(&crash, "Out of memory", `[!:]| in | during `),
	starts(&uncaught, "Execution halted", `$`),
	starts(&exception, "** (", `[\w.]+\) `),
	starts(&exception, "stack traceback:", `$`),
	starts(&exception, "    while executing", `$`),
	starts(&exception, "    invoked from within", `$`),

	// Tools that give up: go run, rake, ninja, npm 10
	starts(&badEnd, "exit status ", `[1-9]\d*$`),
	starts(&badEnd, "signal: ", `(?:killed|aborted|segmentation fault|bus error|illegal instruction)`),
	starts(&badEnd, "rake aborted!", `$`),
	starts(&badEnd, "ninja: build stopped: ", ``),
	starts(&badEnd, "npm error ", npmGivesUp),
	starts(&badEnd, "npm ERR! ", npmGivesUp),

	// mypy, tsc and ruff: "Found 2 errors in 1 file". ESLint: "✖ 3 problems (2 errors, 1 warning)"
	starts(&check, "Found ", `[1-9]\d* errors?(?:\.| in | \(\d+ fixed, [1-9]|$)`),
	starts(&check, "✖ ", `\d+ problems? \([1-9]\d* errors?`),
	// Boost.Test and cmocka
	starts(&tally, "*** ", `[1-9]\d* failures? (?:is|are) detected`),
	starts(&tally, "[  FAILED  ] ", `.*[1-9]\d* test\(s\)`),
}

// byPart is for the others, which are known by a text anywhere in them.
const testsFailed = `(?i)(?:error: |[\d:]+ \+\d+.*: )?(?:some )?tests? failed[.!]?$`

var byPart = []pattern{
	holds(&crash, "Segmentation fault", job(crashSignals)),
	holds(&crash, ": [BUG] ", `\S+: \[BUG\] .*fault`),
	holds(&crash, "Abort", job(crashSignals)),
	holds(&crash, "Bus error", job(crashSignals)),
	holds(&crash, "Illegal instruction", job(crashSignals)),
	holds(&crash, "Floating point exception", job(crashSignals)),
	holds(&crash, "Trace/", job(crashSignals)),
	holds(&crash, "Bad system call", job(crashSignals)),
	holds(&crash, " limit exceeded", job(crashSignals)),
	// The kernel kills what runs out of memory, and a script what it no longer needs.
	holds(&badEnd, "Killed", job("Killed")+`|.*\bOOMKilled\b`),
	// zsh 5.9: "zsh: segmentation fault (core dumped)  ./t"
	holds(&crash, "core dumped", `\S.*(?:\(core dumped\)| - core dumped$)`),
	// glibc: "t: t.c:6: main: Assertion `c==9' failed."
	holds(&crash, "Assertion ", "\\S+: \\S+:\\d+: .*: Assertion [`'].*' failed\\.$"),
	holds(&crash, "(): ", `(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): `),
	// UBSan: "t.c:6:97: runtime error: signed integer overflow"
	holds(&finding, ": runtime error: ", `\S+:\d+(?::\d+)?: runtime error: `),
	// Ruby 3.1: "a.rb:3:in `block in <main>': no disk (RuntimeError)", "a.rb:1: [BUG] Segmentation fault"
	holds(&exception, ":in ", "\\S.*:\\d+:in [`'].*': (?:.* \\([A-Z][\\w:]*\\)|unhandled exception|[A-Z][\\w:]*)$"),
	holds(&crash, "[BUG] ", `(?:\S+: )?\[BUG\] .*(?: at 0x|\(\)|rb_)`),
	holds(&crash, "(NoMemoryError)", `\S.*failed to allocate memory \(NoMemoryError\)$`),
	// just: "error: Recipe `test` failed on line 3 with exit code 1". Compose: "web-1 exited with code 1",
	// but 137 and 143 of the containers that it stops. kubectl: "command terminated with exit code 137"
	holds(&badEnd, "exit code", `(?:error: Recipe |ERROR: |command terminated ).*exit code:? [1-9]\d*$`),
	holds(&badEnd, " exited with code ", `\S.* exited with code (?:[1-9]\d?|1[0-2]\d|13[2-689]|255)$`),
	// Karma: "Executed 5 of 5 (1 FAILED)". Dart: "00:01 +2 -1: Some tests failed." Deno: "error: Test failed"
	holds(&tally, " FAILED)", `.*Executed \d+ of \d+ \([1-9]\d* FAILED\)`),
	holds(&tally, "est failed", testsFailed),
	holds(&tally, "ests failed", testsFailed),
	// RuboCop: "3 files inspected, 2 offenses detected"
	holds(&check, " detected", `\d+ files? inspected, [1-9]\d* offenses? detected`),
	// coverage.py: "Coverage failure: total of 14 is less than fail-under=30"
	holds(&check, "fail-under", `Coverage failure: `),
}

// firstMatch returns the sign of the first pattern whose key stands in its place, and that matches.
func firstMatch(patterns []pattern, hasKey func(line, key string) bool, line string) *Sign {
	for i := range patterns {
		if p := &patterns[i]; hasKey(line, p.key) && p.line().MatchString(line) {
			return p.sign
		}
	}
	return nil
}
