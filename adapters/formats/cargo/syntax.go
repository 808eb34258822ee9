package cargo

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/result"
)

// running 5 tests
func readAnnouncement(text string) (count int, found bool) {
	rest, found := strings.CutPrefix(text, "running ")
	if !found {
		return 0, false
	}
	digits, noun, _ := strings.Cut(rest, " ")
	count, err := strconv.Atoi(digits)
	return count, err == nil && count >= 0 && (noun == "tests" || noun == "test")
}

// test result: FAILED. 2 passed; 2 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.01s
//
// wasm-bindgen-test leaves out "measured".
var summaryLine = regexp.MustCompile(`^test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored; (?:(\d{1,9}) measured|\d+ filtered out)`)

func readSummary(text string) (result.Counts, bool) {
	if !strings.HasPrefix(text, "test result: ") {
		return result.Counts{}, false
	}
	match := summaryLine.FindStringSubmatch(text)
	if match == nil {
		return result.Counts{}, false
	}
	var counts result.Counts
	for i, status := range [...]result.Status{result.Passed, result.Failed, result.Skipped, result.Passed} {
		count, _ := strconv.Atoi(match[i+1]) // digits, or none
		counts.Add(status, count)
	}
	return counts, true
}

var modeSuffixes = [...]string{" - should panic", " - compile fail", " - compile"}

// readTestLine returns a test's id and what follows the dots, which is its outcome or its output.
//
//	test tests::empty_jar - should panic ... ok
//	from a childtest tests::child ... ok
func readTestLine(text string) (id, rest string, found bool) {
	head, rest, found := strings.Cut(text, " ... ")
	if !found {
		// An editor or a CI log trimmed the line of a test whose output starts with a newline.
		if head, found = strings.CutSuffix(text, " ..."); !found {
			return "", "", false
		}
	}
	for _, suffix := range modeSuffixes {
		head = strings.TrimSuffix(head, suffix)
	}
	if id, found = strings.CutPrefix(head, "test "); found {
		return strings.TrimRight(id, " "), rest, true
	}
	at := strings.LastIndex(head, "test ")
	if at < 0 || readOutcome(rest).status == result.Other {
		return "", "", false
	}
	id = head[at+len("test "):]
	return id, rest, !strings.Contains(id, " ")
}

// isTrybuildCase knows the lines that trybuild prints from within one test, past libtest's capture.
//
//	test tests/ui/no_lid.rs [should fail to compile] ... ok
func isTrybuildCase(test *result.Test) bool {
	file, _, _ := strings.Cut(test.RunnerID(), " [should ")
	return strings.HasSuffix(file, ".rs")
}

type outcome struct {
	status   result.Status
	reason   string
	duration time.Duration
	timed    bool
}

// ok <0.012s>, with --report-time
// FAILED (time limit exceeded)
// ignored, needs the big oven
// bench:         812 ns/iter (+/- 9)
func readOutcome(text string) outcome {
	if reason, found := strings.CutPrefix(text, "ignored, "); found {
		return outcome{status: result.Skipped, reason: reason}
	}
	var read outcome
	if word, clock, found := strings.Cut(text, " <"); found {
		duration, err := time.ParseDuration(strings.TrimSuffix(clock, ">"))
		if err != nil {
			return read
		}
		text, read.duration, read.timed = word, duration, true
	}
	switch {
	case text == "ok", strings.HasPrefix(text, "bench: "):
		read.status = result.Passed
	case text == "FAILED", text == "FAILED (time limit exceeded)":
		read.status = result.Failed
	case text == "ignored":
		read.status = result.Skipped
	}
	return read
}

// ---- tests::halves stdout ----
func readSectionTitle(text string) (id string, found bool) {
	if id, found = strings.CutPrefix(text, "---- "); found {
		id, found = strings.CutSuffix(id, " stdout ----")
	}
	return id, found
}

// FailedTarget returns cargo's complaint about a test binary that did not exit 0.
//
//	error: test failed, to rerun pass `--test fuse`
func FailedTarget(text string) (complaint string, found bool) {
	before, _, found := strings.Cut(text, " failed, to rerun pass ")
	at := strings.LastIndex(before, "error: ")
	if !found || at < 0 {
		return "", false
	}
	return text[at+len("error: "):], true
}
