package scrape

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// counters is what the lines of one summary state.
type counters struct {
	counts              result.Counts
	total               int
	hasTotal, hasPassed bool
}

// The words of all tools, in the singular. Assertions, warnings and risky tests are no outcomes.
var (
	totalWords = map[string]bool{
		"test": true, "run": true, "tests run": true, "tests completed": true, "test completed": true, "total": true,
		"doctest": true, "property": true, "propertie": true, "feature": true, "spec": true, "scenario": true, "test case": true,
	}
	outcomeWords = map[string]result.Status{
		"passed": result.Passed, "succeeded": result.Passed, "succes": result.Passed, "successe": result.Passed,
		"failure": result.Failed, "failed": result.Failed, "error": result.Failed, "invalid": result.Failed,
		"unexpected successe": result.Failed, "undefined": result.Failed, "ambiguou": result.Failed,
		"skip": result.Skipped, "skipped": result.Skipped, "omission": result.Skipped, "excluded": result.Skipped,
		"ignored": result.Skipped, "canceled": result.Skipped,
		"pending": result.Pending, "pending spec": result.Pending, "incomplete": result.Pending,
		"expected failure": result.Pending, "failed as expected": result.Pending,
	}
)

var (
	// "6 assertions", "Failures: 1", "skipped=1", "succeeded 3"
	counter = regexp.MustCompile(`^(?:(\d+) ([a-z ]+)|([a-z ]+?)[:= ] *(\d+))$`)
	// What stands between counters, or before the first.
	separator = regexp.MustCompile(`[,;|/()]|\.$| - | in | : |^test summary:`)
	numbers   = regexp.MustCompile(`\d+`)
)

// read adds the counters of a line that lists them.
func (c *counters) read(line string) {
	line = strings.ToLower(line)
	if rest, found := strings.CutPrefix(line, "tests: succeeded"); found {
		line = "succeeded" + rest
	}
	for _, part := range separator.Split(line, -1) {
		match := counter.FindStringSubmatch(strings.TrimSpace(part))
		if match == nil {
			continue
		}
		word, count := strings.TrimSuffix(match[2]+match[3], "s"), number(match[1]+match[4])
		if status, known := outcomeWords[word]; known {
			c.counts.Add(status, count)
			c.hasPassed = c.hasPassed || status == result.Passed
		} else if totalWords[word] {
			c.total, c.hasTotal = c.total+count, true
		}
	}
}

// number caps a count, so that no sum of them overflows.
func number(digits string) int {
	count, _ := strconv.ParseInt(digits, 10, 32) // out of range gives the nearest limit
	return int(count)
}

func numbersIn(line string) []int {
	var found []int
	for _, digits := range numbers.FindAllString(line, -1) {
		found = append(found, number(digits))
	}
	return found
}

// add takes one line of a summary.
func (c *counters) add(p *pattern, line string) {
	switch stated := numbersIn(line); {
	case p.role == total:
		c.total, c.hasTotal = stated[0], true
	case p.tool == "googletest":
		c.addGoogletest(p, line, stated[0])
	case p.tool == "CTest":
		c.addCTest(p, line, stated)
	case p.tool == "ExUnit":
		// Since Elixir 1.19, excluded tests stand in brackets and outside the total.
		if strings.HasSuffix(line, " excluded)") {
			c.total += stated[len(stated)-1]
		}
		c.read(line)
	default:
		c.read(line)
	}
}

// googletest's brief output does not count failures: they are whatever is left.
func (c *counters) addGoogletest(p *pattern, line string, count int) {
	switch {
	case p.role == verdict:
		c.counts.Passed, c.counts.Failed, c.hasPassed = count, max(0, c.total-count), true
	case strings.HasPrefix(line, "YOU HAVE"):
		c.counts.Skipped, c.total = c.counts.Skipped+count, c.total+count
	default:
		c.counts.Skipped, c.counts.Failed = c.counts.Skipped+count, max(0, c.counts.Failed-count)
	}
}

// CTest counts skipped tests as passed and disabled ones not at all, and lists both afterwards.
func (c *counters) addCTest(p *pattern, line string, stated []int) {
	switch {
	case p.role == trailer:
		if c.counts.Skipped++; strings.HasSuffix(line, "(Disabled)") {
			c.total++
		}
	case len(stated) > 0:
		c.total, c.hasTotal = stated[len(stated)-1], true
		if len(stated) == 3 {
			c.counts.Failed = stated[1]
		}
	}
}

// claim reports whether the counters add up. Failures can exceed the total, since subtests and hooks fail too.
func (c *counters) claim() (counts result.Counts, consistent bool) {
	counts = c.counts
	if !c.hasPassed {
		counts.Passed = max(0, c.total-counts.Total())
	}
	return counts, !c.hasTotal || counts.Total() == c.total || !c.hasPassed && counts.Total() > c.total
}
