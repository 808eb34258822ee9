package pytest

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// ruleTitle returns the title between two runs of a character. A long title leaves room for only one on each side.
//
//	=================================== FAILURES ===================================
//	_____________________________ test_memo[in - out] ______________________________
func ruleTitle(text string, fill byte) (string, bool) {
	if len(text) < len("= x =") || text[0] != fill {
		return "", false
	}
	text = strings.TrimRight(text, " ")
	right := strings.TrimLeft(text, string(fill))
	title := strings.TrimRight(right, string(fill))
	before, after := len(text)-len(right), len(right)-len(title)
	if len(title) < len(" x ") || title[0] != ' ' || title[len(title)-1] != ' ' || after < before || after > before+1 {
		return "", false
	}
	return title[1 : len(title)-1], true
}

// pytest 9.1.1 and 4.6, between rules unless -q is given:
//
//	2 failed, 3 passed, 1 xfailed, 2 errors, 4 subtests passed, 1 rerun in 72.28s (0:01:12)
//	1 failed, 1 error in 0.05 seconds
//	no tests ran in 0.01s
//	3/9 tests collected (6 deselected) in 0.01s
var (
	summaryLine = regexp.MustCompile(`^(.+) in \d+\.\d+(?:s(?: \([\w:, ]+\))?| seconds)$`)
	summaryPart = regexp.MustCompile(`^(\d{1,9}) ([a-zA-Z][a-zA-Z -]*)$`)
	nothingRan  = regexp.MustCompile(`^(?:no tests ran|(?:no|[\d/]+) tests? collected(?: \(\d+ deselected\))?)$`)
)

var summaryWords = map[string]outcome{
	"passed": passed, "failed": failed, "skipped": skipped, "xfailed": xfailed, "xpassed": xpassed,
	"error": errored, "errors": errored, "subtests failed": failed, "rerun": rerun,
	"deselected": unknown, "warning": unknown, "warnings": unknown,
}

// summary is pytest's last line.
type summary struct {
	reports       tally
	ruled         bool
	subtests      bool
	collectedOnly bool
	span          result.Span
}

// mayEndInTime spares most lines of a log the pattern.
func mayEndInTime(text string) bool {
	at := strings.LastIndex(text, " in ")
	return at >= 0 && strings.HasPrefix(strings.TrimLeft(text[at+len(" in "):], "0123456789"), ".")
}

func readSummary(text string) (summary, bool) {
	var read summary
	if title, ruled := ruleTitle(text, '='); ruled {
		text, read.ruled = title, true
	}
	if text == "" || !isDigit(text[0]) && !strings.HasPrefix(text, "no tests ") {
		return read, false
	}
	if !mayEndInTime(text) {
		return read, false
	}
	match := summaryLine.FindStringSubmatch(strings.TrimRight(text, " "))
	if match == nil {
		return read, false
	}
	recognised := false
	for part := range strings.SplitSeq(match[1], ", ") {
		if nothingRan.MatchString(part) {
			recognised, read.collectedOnly = true, part != "no tests ran"
			continue
		}
		counter := summaryPart.FindStringSubmatch(part)
		if counter == nil {
			return read, false
		}
		count, _ := strconv.Atoi(counter[1])
		how, known := summaryWords[counter[2]]
		read.reports[how] += count
		recognised = recognised || known
		read.subtests = read.subtests || strings.HasPrefix(counter[2], "subtests ")
	}
	return read, recognised
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// pytest 9.1.1, xdist 3.8.0 and xdist 2.5:
//
//	collected 26 items / 1 error / 3 deselected / 1 skipped / 23 selected
//	2 workers [11 items]
//	gw0 [11] / gw1 [11]
var (
	collectedLine = regexp.MustCompile(`^(?:collecting \.\.\. )?collected (\d{1,9}) items?((?: / \d{1,9} \w+)*) *$`)
	workersLine   = regexp.MustCompile(`^(?:\d+ workers? \[(\d{1,9}) items?\]|gw0 \[(\d{1,9})\])`)
)

// collection is what pytest says before it runs the tests.
type collection struct {
	stated   bool
	parallel bool
	selected int
	errors   int
	skipped  int // whole modules
}

// allows reports whether totals can be those of the tests that were collected.
func (c collection) allows(reports tally, fewer bool) bool {
	return !c.stated || reports[passed] <= c.selected && (fewer || reports.total() >= c.selected)
}

func readCollection(text string) (collection, bool) {
	if strings.Contains(text, " worker") || strings.HasPrefix(text, "gw0 [") {
		if match := workersLine.FindStringSubmatch(text); match != nil {
			selected, _ := strconv.Atoi(match[1] + match[2])
			return collection{stated: true, parallel: true, selected: selected}, true
		}
	}
	if !strings.HasPrefix(text, "collect") {
		return collection{}, false
	}
	match := collectedLine.FindStringSubmatch(text)
	if match == nil {
		return collection{}, false
	}
	read := collection{stated: true}
	read.selected, _ = strconv.Atoi(match[1])
	for part := range strings.SplitSeq(match[2], " / ") {
		number, word, _ := strings.Cut(part, " ")
		count, _ := strconv.Atoi(number)
		switch word {
		case "deselected":
			read.selected -= count
		case "error", "errors":
			read.errors = count
		case "skipped":
			read.skipped = count
		}
	}
	return read, true
}
