package pytest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// closing is the short summary and the notices around it. A test can print the
// like, so it is believed only together with the summary line that follows.
type closing struct {
	listing bool // within the short summary
	listed  []listedLine
	counts  tally

	stopped          bool // not every test was meant to run
	interruption     string
	interruptedAt    int
	collectionErrors int
	complaints       []result.RunError
}

// forget drops what turns out to be a test's output. Complaints are never taken from that.
func (c *closing) forget() { *c = closing{complaints: c.complaints} }

// listedLine is a line of the short summary, after its status word.
//
//	FAILED tests/test_memo.py::test_memo[in - out] - ValueError: memo rejected - ...
//	SKIPPED [2] tests/test_ferry.py:9: no winter timetable
type listedLine struct {
	text    string
	how     outcome
	subtest bool
	span    result.Span
}

func readListed(text string) (listedLine, bool) {
	read, rest, found := cutReportedWord(strings.TrimRight(text, " "))
	return listedLine{text: rest, how: read.how, subtest: read.subtest}, found
}

func (c *closing) list(text string, at result.Span) bool {
	line, found := readListed(text)
	if found {
		line.span = at
		c.listed = append(c.listed, line)
		c.counts[line.how]++
	}
	return found
}

// pytest 9.1.1 and xdist 3.8.0, between exclamation marks:
//
//	Interrupted: 1 error during collection
//	stopping after 1 failures
//	xdist.dsession.Interrupted: stopping after 1 failures
//	KeyboardInterrupt
//	_pytest.outcomes.Exit: the database is gone
var duringCollection = regexp.MustCompile(`^Interrupted: (\d{1,9}) errors? during collection$`)

func isStop(title string) bool {
	return strings.Contains(title, "Interrupt") || strings.HasPrefix(title, "stopping after ") || strings.Contains(title, "Exit: ")
}

func (c *closing) stop(title string, line int) {
	c.stopped, c.listing = true, false
	if match := duringCollection.FindStringSubmatch(title); match != nil {
		c.collectionErrors, _ = strconv.Atoi(match[1])
	} else if !strings.Contains(title, "stopping after ") {
		c.interruption, c.interruptedAt = title, line
	}
}

// pytest-cov 7.1 says both, unless there is no summary to say the second in.
const (
	coverageFailure  = "ERROR: Coverage failure: total of "
	coverageRequired = "FAIL Required test coverage of "
)

func failsCoverage(text string) bool {
	return strings.HasPrefix(text, coverageFailure) || strings.HasPrefix(text, coverageRequired)
}

// These fail a run whose tests all pass.
var complaints = [...]string{
	coverageFailure,
	coverageRequired,
	"Tests pass, but maximum allowed warnings exceeded",
	"ERROR: file or directory not found: ",
	"ERROR: file not found: ",
	"ERROR: not found: ",
}

func (c *closing) complain(text string, at result.Span) {
	if strings.HasPrefix(text, coverageRequired) {
		c.complaints = slices.DeleteFunc(c.complaints, func(earlier result.RunError) bool {
			return failsCoverage("ERROR: " + earlier.Message)
		})
	}
	for _, opening := range complaints {
		if strings.HasPrefix(text, opening) {
			c.complaints = append(c.complaints, result.RunError{Message: strings.TrimPrefix(text, "ERROR: "), Span: at})
		}
	}
}

// split parts the node id from the message. " - " can stand in both, so an id
// that the run has named elsewhere wins, and then the first that looks whole.
func (l listedLine) split(known func(id string) bool) (id, message string) {
	best, bestScore := len(l.text), 0
	for end, tried := 0, 0; end < len(l.text) && tried < maxIDEndings && bestScore < certain; tried++ {
		if next := strings.Index(l.text[end+1:], " - "); next >= 0 {
			end += 1 + next
		} else {
			end = len(l.text)
		}
		if score := plausibility(withoutGroup(l.text[:end]), l.text[end:], known); score > bestScore {
			best, bestScore = end, score
		}
	}
	// Before pytest 8, only a space stood before the reason of an XPASS.
	if l.how == xpassed && best == len(l.text) {
		if id, reason, found := cutID(l.text); found {
			return id, reason
		}
	}
	return withoutGroup(l.text[:best]), strings.TrimPrefix(l.text[best:], " - ")
}

const certain = 5

func plausibility(id, rest string, known func(id string) bool) int {
	path, name := splitID(id)
	switch {
	case known(id):
		return certain
	case path == "" && strings.HasSuffix(id, ".py"), strings.Contains(path, ".py") && !strings.ContainsAny(name, " ["):
		return 4
	case path == "" || strings.Contains(name, "[") && !strings.HasSuffix(name, "]"):
		return 1
	// A message opens with the class of its exception.
	case !balanced(name) || strings.HasPrefix(rest, " - [") && !strings.HasPrefix(rest, " - [XPASS") && !strings.HasPrefix(rest, " - [NOTRUN]"):
		return 2
	default:
		return 3
	}
}

var foldedSkip = regexp.MustCompile(`^\[\d+\] (.+?):(?:\d+:)? (.*)$`)
