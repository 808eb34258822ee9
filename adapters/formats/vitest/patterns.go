package vitest

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/result"
)

const separator = " > "

// Vitest 3 to 5. A watcher's later runs open with RERUN.
//
//	RUN  v5.1.2 /home/dev/project
var banner = regexp.MustCompile(`^ (?:(?:RUN|DEV|MERGE)  v(\d+\.\d+\.\d+\S*) |RERUN  )`)

func cutBanner(text string) (version string, found bool) {
	if len(text) < 2 || text[0] != ' ' || strings.IndexByte("RDM", text[1]) < 0 {
		return "", false
	}
	match := banner.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	return strings.Clone(match[1]), true
}

// entry is a line of the listing: a file, a suite or a test.
//
//	❯ train.test.js (6 tests | 1 failed | 1 skipped | 1 todo) 1318ms
//	  ❯ tickets (3)
//	    × prices a return 8ms
//	✓ |api| train.test.js > train > couples 1ms (retry x1)
type entry struct {
	depth  int           // 0 for a file, and for a test of the verbose reporter
	status result.Status // Other for the pointer of a failed file or suite
	text   string
	line   int
}

var marks = [...]struct {
	prefix string
	status result.Status
}{{"✓ ", result.Passed}, {"× ", result.Failed}, {"↓ ", result.Skipped}, {"□ ", result.Pending}, {"❯ ", result.Other}}

func parseEntry(text string) (entry, bool) {
	marked := strings.TrimLeft(text, " ")
	indent := len(text) - len(marked)
	if indent%2 == 1 {
		for _, mark := range marks {
			if rest, found := strings.CutPrefix(marked, mark.prefix); found {
				return entry{depth: indent / 2, status: mark.status, text: rest}, true
			}
		}
	}
	return entry{}, false
}

// unglued takes off what a test wrote without a final line feed, if an entry that names its file follows.
//
//	adding up... ✓ train.test.js > train > couples 1ms
func unglued(text string) string {
	at := strings.IndexAny(text, "✓×↓□❯") - len(" ")
	if at < 1 || text[0] == ' ' || text[at-1] == ' ' {
		return text
	}
	if next, found := parseEntry(text[at:]); found && isOpening(next) {
		return text[at:]
	}
	return text
}

// cutLabels removes a project's name and the badge of a type test: "|api| ", or " api  " in colour.
func cutLabels(text string) (labels, rest string) {
	for rest = text; ; {
		closing := "  "
		if strings.HasPrefix(rest, "|") {
			closing = "| "
		} else if !strings.HasPrefix(rest, " ") {
			return labels, rest
		}
		label, after, found := strings.Cut(rest[1:], closing)
		if !found {
			return labels, rest
		}
		if rest = after; label != "TS" {
			labels += label
		}
	}
}

var (
	fileSuffix  = regexp.MustCompile(` \(\d+ tests?(?: \| \d+ \w+)*\)(?: \d+ms)?(?: \d+ MB heap used)? *$`)
	suiteSuffix = regexp.MustCompile(` \((\d+)\)(?: \d+ms)?$`)
	location    = regexp.MustCompile(`:(\d{1,9})(?::\d+)?$`)
	// Vitest 5, after the name in a heading: (initial run, 1st retry), (2 times)
	attemptSuffix = regexp.MustCompile(` \((?:initial run|\d+(?:st|nd|rd|th) re(?:try|peat)|\d+ times| of | in |, )+\)$`)
)

func cutPattern(text string, suffix *regexp.Regexp) (string, bool) {
	at := suffix.FindStringIndex(text)
	if at == nil {
		return text, false
	}
	return text[:at[0]], true
}

// cutNumber removes before, a number and after from the end of text.
func cutNumber(text, before, after string) (rest string, number int, found bool) {
	rest, found = strings.CutSuffix(text, after)
	head := strings.TrimRight(rest, "0123456789")
	number, err := strconv.Atoi(rest[len(head):])
	if head, opened := strings.CutSuffix(head, before); found && opened && err == nil {
		return head, number, true
	}
	return text, 0, false
}

// parseTest reads what follows a test's name: 1ms (retry x1) (repeat x2) 45 MB heap used [why it was skipped]
func parseTest(text string, status result.Status) *result.Test {
	test := &result.Test{Status: status}
	if at := strings.LastIndex(text, " ["); status == result.Skipped && at > 0 && strings.HasSuffix(text, "]") {
		// A name can end in brackets too. Only a test that ran, and so has a duration, has a note.
		if strings.HasSuffix(text[:at], "ms") || strings.HasSuffix(text[:at], " heap used") {
			text, test.Edit().Message = text[:at], strings.Clone(text[at+len(" ["):len(text)-1])
		}
	}
	text, _, _ = cutNumber(text, " ", " MB heap used")
	text, _, _ = cutNumber(text, " (repeat x", ")")
	text, retries, _ := cutNumber(text, " (retry x", ")")
	text, millis, timed := cutNumber(text, " ", "ms")
	if timed {
		test.Took(time.Duration(millis) * time.Millisecond)
	}
	test.Name, test.Retries, test.Flaky = text, uint16(retries), retries > 0 && status == result.Passed
	return test
}

// cutFile divides "train.test.js:6 > train > leaves" after the file. The line is there with includeTaskLocation.
func cutFile(text string) (file string, line int32, names string) {
	file, names, _ = strings.Cut(text, separator)
	if !strings.Contains(file, ":") {
		return file, 0, names
	}
	if match := location.FindStringSubmatch(file); match != nil {
		number, _ := strconv.Atoi(match[1])
		return strings.TrimSuffix(file, match[0]), int32(number), names
	}
	return file, 0, names
}

// cutRule returns the title of a rule, which is empty or a counter for one that only divides.
//
//	⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯
//	⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯
func cutRule(text string) (title string, found bool) {
	if !strings.HasPrefix(text, "⎯") {
		return "", false
	}
	return strings.Trim(text, "⎯ "), true
}

// The summary. The interim one that a terminal shows has one space after each label, so it never matches.
//
//	Test Files  1 failed | 1 passed (2)
//	     Tests  1 failed | 5 passed | 1 expected fail | 1 skipped | 1 todo (9)
//	    Errors  1 error
//	  Start at  07:09:39
const (
	filesLabel  = "Test Files  "
	testsLabel  = "Tests  "
	errorsLabel = "Errors  "
	startLabel  = "Start at  "
)

const expectedFail = "expected fail"

var countedAs = map[string]result.Status{
	"failed": result.Failed, "passed": result.Passed, expectedFail: result.Pending, "skipped": result.Skipped, "todo": result.Pending,
}

type totals struct {
	result.Counts
	stated        int
	expectedFails int // among the pending
}

// claim counts as passes the expected failures that must be among the named passes: the listing marks both alike.
func (t totals) claim(namedPasses int) result.Counts {
	shown := max(0, min(t.expectedFails, namedPasses-t.Passed))
	return t.Plus(result.Counts{Passed: shown, Pending: -shown})
}

func cutLabel(text, label string) (string, bool) {
	return strings.CutPrefix(strings.TrimLeft(text, " "), label)
}

func cutTotals(text, label string) (parsed totals, found bool) {
	if text, found = cutLabel(text, label); !found || text == "no tests" {
		return parsed, found
	}
	// With no outcome at all, only the total is left: "Tests   (3)".
	if text, parsed.stated, found = cutNumber(strings.TrimRight(text, " "), " (", ")"); !found || text == "" {
		return parsed, found
	}
	for part := range strings.SplitSeq(text, " | ") {
		digits, word, _ := strings.Cut(part, " ")
		count, err := strconv.Atoi(digits)
		status, known := countedAs[word]
		if err != nil || count < 0 || !known {
			return totals{}, false
		}
		if parsed.Add(status, count); word == expectedFail {
			parsed.expectedFails = count
		}
	}
	return parsed, true
}
