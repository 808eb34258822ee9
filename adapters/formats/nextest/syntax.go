package nextest

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/result"
)

// nextest aligns its own words to end in this column, and indents a test's output past it.
const labelWidth = 12

// statusLine is a line about one test. These are from nextest 0.9.132; earlier ones have no counter.
//
//	      PASS [   0.028s] (1/5) orchard tests::picks
//	TRY 1 ABRT [   0.010s] (───) orchard::press bursts
//	      SLOW [> 60.000s] (───) orchard::press hangs
//	 FLAKY 2/2 [   0.025s] (2/5) orchard tests::ripens
//	      PASS [   0.016s] [3/9] (1/5) orchard tests::picks    with --stress-count
type statusLine struct {
	word      string
	attempt   uint16
	duration  time.Duration
	timed     bool
	retriable bool
	counted   bool   // the counter moved, so no retry follows
	id        string // the binary, a space and the name
	key       string // the id, and in a stress run the iteration
}

// cutLabel splits "        PASS [   0.028s] rest".
func cutLabel(text string) (label, clock, rest string, found bool) {
	const longestLabel = 24
	at := strings.Index(text[:min(len(text), longestLabel)], " [")
	if at <= 0 || at > labelWidth && text[0] == ' ' {
		return "", "", "", false
	}
	clock, rest, found = strings.Cut(text[at+len(" ["):], "] ")
	return strings.TrimLeft(text[:at], " "), strings.TrimSpace(clock), rest, found
}

func readStatusLine(text string) (statusLine, bool) {
	label, clock, rest, found := cutLabel(text)
	if !found || label == "" || label[0] < 'A' || label != strings.ToUpper(label) {
		return statusLine{}, false
	}
	line := statusLine{word: label, attempt: 1}
	if tried, retried := strings.CutPrefix(label, "TRY "); retried {
		number, word, _ := strings.Cut(tried, " ")
		line.word, line.attempt, line.retriable = word, attemptNumber(number), true
	} else if word, tries, _ := strings.Cut(label, " "); strings.Contains(tries, "/") {
		number, _, _ := strings.Cut(tries, "/")
		line.word, line.attempt = word, attemptNumber(number)
	}
	duration, err := time.ParseDuration(clock)
	if err != nil && clock != "" && !strings.HasPrefix(clock, ">") {
		return statusLine{}, false
	}
	line.duration, line.timed = duration, err == nil
	var iteration string
	if strings.HasPrefix(rest, "[") {
		iteration, rest, _ = strings.Cut(rest, "] ")
	}
	if strings.HasPrefix(rest, "(") {
		var counter string
		counter, rest, _ = strings.Cut(rest, ") ")
		line.counted = strings.Contains(counter, "/")
	}
	// Old versions pad the binary's name.
	binary, name, found := strings.Cut(strings.TrimSpace(rest), " ")
	line.id = binary + " " + strings.TrimLeft(name, " ")
	line.key = iteration + line.id
	return line, found
}

func attemptNumber(digits string) uint16 {
	number, _ := strconv.ParseUint(digits, 10, 16) // anything else is the first
	return uint16(max(number, 1))
}

// status is Other for a test that is still running. Each signal has a word of its own, so an unknown one fails.
func (l statusLine) status() result.Status {
	switch l.word {
	case "SKIP":
		return result.Skipped
	case "START", "RETRY", "DELAY", "TERMINATING", "TRMNTG":
		return result.Other
	case "PASS", "LEAK", "FLAKY", "SLOW", "SLOW + LEAK", "TIMEOUT-PASS", "TMPASS", "SLOW+TMPASS":
		if l.timed {
			return result.Passed
		}
	default:
		if l.timed {
			return result.Failed
		}
	}
	return result.Other
}

var (
	//     Starting 5 tests across 2 binaries (1 test skipped)
	startingLine = regexp.MustCompile(`^ {0,4}Starting \d+ tests? across \d+ binar`)
	//      Summary [   0.084s] 4/5 tests run: 2 passed (1 flaky), 1 failed, 1 timed out, 1 skipped
	summaryTotals = regexp.MustCompile(`^(\d{1,9})(?:/(\d{1,9}))? tests? run: (\d{1,9}) passed.*?(\d{1,9}) skipped`)
	//      Running [ 00:00:01] ████    1/3: 2 running, 1 passed    redrawn on a terminal
	progressClock = regexp.MustCompile(`^\d+:\d\d:\d\d$`)
)

func isRunID(text string) bool {
	return strings.HasPrefix(strings.TrimPrefix(text, " "), "Nextest run ID ")
}

func isStarting(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " "), "Starting ") && startingLine.MatchString(text)
}

func isProgress(text string) bool {
	_, clock, _, found := cutLabel(text)
	return found && progressClock.MatchString(clock)
}

type summary struct {
	claim  result.Counts
	notRun int
}

// A stress run sums up each iteration, and at its end counts only iterations.
//
//	Stress test [   0.017s] iteration 1/2: 2 tests run: 2 passed, 12 skipped
//	    Summary [   0.037s] 2/2 stress run iterations: 2 passed
func readIteration(text string) (summary, bool) {
	label, _, rest, _ := cutLabel(text)
	if label != "Stress test" {
		return summary{}, false
	}
	_, totals, _ := strings.Cut(rest, ": ")
	return readTotals(totals)
}

func endsStressRun(text string) bool {
	label, _, rest, _ := cutLabel(text)
	return label == "Summary" && strings.Contains(rest, " stress run iteration")
}

func readSummary(text string) (summary, bool) {
	label, _, rest, _ := cutLabel(text)
	if label != "Summary" {
		return summary{}, false
	}
	return readTotals(rest)
}

func readTotals(text string) (summary, bool) {
	match := summaryTotals.FindStringSubmatch(text)
	if match == nil {
		return summary{}, false
	}
	var numbers [5]int
	for i := 1; i < len(numbers); i++ {
		numbers[i], _ = strconv.Atoi(match[i]) // digits, or no total
	}
	ran, total, passed, skipped := numbers[1], numbers[2], numbers[3], numbers[4]
	return summary{result.Counts{Passed: passed, Failed: max(0, ran-passed), Skipped: skipped}, max(0, total-ran)}, true
}

// isOutputTitle recognises the line above a test's output, and says whether that is indented.
//
//	  stdout ───
//	── stdout ──                                      with --no-output-indent
//	──── STDERR:             orchard tests::weighs    in earlier versions
//	--- STDOUT:              orchard tests::weighs ---
func isOutputTitle(text string) (indented, found bool) {
	if strings.HasSuffix(text, "──") && !strings.HasPrefix(text, "    ") {
		switch strings.Trim(text, "─ ") {
		case "stdout", "stderr", "output", "execfail":
			return text[0] == ' ', true
		}
	}
	if strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "──── ") {
		return false, strings.Contains(text, "STDOUT:") || strings.Contains(text, "STDERR:") || strings.Contains(text, "OUTPUT:")
	}
	return false, false
}

func isRule(text string) bool {
	return text == "────────────" || text == "------------"
}
