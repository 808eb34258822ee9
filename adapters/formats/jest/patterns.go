package jest

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Jest 30, in a pipe and in colour, with a project's name and details:
//
//	PASS ./good.test.js
//	FAIL web web/page.test.js (5.2 s, 45 MB heap size)
//	 FAIL   web  web/page.test.js
//	 RUNS  ./garden.test.js
var fileDetail = regexp.MustCompile(` \((?:[\d.]+ ?m?s|\d+ MB heap size|, )+\)$`)

// Vitest's headings end in a test's name or a bracket, and Go's hold a tab.
var testPath = regexp.MustCompile(`^[^\t>]*\.(?:[cm]?[jt]sx?|vue|svelte|coffee|feature)$`)

// cutHeader returns the word and the path of a line that heads a file.
func cutHeader(text string) (word, path string, found bool) {
	text, coloured := strings.CutPrefix(text, " ")
	word, path, _ = strings.Cut(text, " ")
	if word != "PASS" && word != "FAIL" && word != "RUNS" {
		return "", "", false
	}
	if strings.HasSuffix(path, ")") {
		path = fileDetail.ReplaceAllString(path, "")
	}
	if coloured {
		if path, found = strings.CutPrefix(path, " "); !found {
			return "", "", false
		}
		if _, after, labelled := strings.Cut(path, "  "); labelled && path[0] == ' ' {
			path = after
		}
	} else if at := strings.IndexAny(path, `/\`); at >= 0 {
		// A path always holds a separator, so the words before its first folder name the project.
		path = path[strings.LastIndexByte(path[:at], ' ')+1:]
	}
	return word, strings.TrimPrefix(path, "./"), testPath.MatchString(path)
}

// What a test wrote without a final line feed is glued to the next header or summary. Indented text is a message
// or a log, and a word after a space or a capital is part of a sentence.
//
//	adding up...FAIL test/cart.test.js
//	adding up... FAIL  test/cart.test.js
//	adding up...Test Suites: 1 failed, 1 total
var glued = regexp.MustCompile(`^(?:\S.*)?[^\sA-Z]((?:PASS|FAIL) \S.*| (?:PASS|FAIL)  .+|` + filesLabel + `.+)`)

// cutGlued returns the header or summary that follows a test's output in a line.
func cutGlued(text string) (own string, found bool) {
	if !strings.Contains(text, "PASS ") && !strings.Contains(text, "FAIL ") && !strings.Contains(text, filesLabel) {
		return "", false
	}
	match := glued.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	_, _, isHeader := cutHeader(lines.Unpadded(match[1]))
	_, isFiles := cutTotals(match[1], filesLabel)
	return match[1], isHeader || isFiles
}

// A result of --verbose. Windows has √ and ×. A test that took under a millisecond has no duration.
//
//	✓ waters the roses (57 ms)
//	✕ counts tulips (9 ms)
//	○ skipped counts weeds
//	✎ todo plans next year
var marks = [...]struct {
	prefix string
	status result.Status
}{
	{"✓ ", result.Passed}, {"√ ", result.Passed}, {"✕ ", result.Failed}, {"× ", result.Failed},
	{"○ skipped ", result.Skipped}, {"✎ todo ", result.Pending},
}

var durationSuffix = regexp.MustCompile(` \((\d{1,9}) ?ms\)$`)

func parseResult(text string) *result.Test {
	for _, mark := range marks {
		name, found := strings.CutPrefix(text, mark.prefix)
		if !found {
			continue
		}
		test := &result.Test{Name: name, Status: mark.status}
		if at := strings.LastIndex(name, " ("); at >= 0 && (test.Status == result.Passed || test.Status == result.Failed) {
			if match := durationSuffix.FindStringSubmatch(name[at:]); match != nil {
				millis, _ := strconv.Atoi(match[1])
				test.Name = name[:at]
				test.Took(time.Duration(millis) * time.Millisecond)
			}
		}
		return test
	}
	return nil
}

// The summary. "1 of 2" shows while files are to come, and after skipped files or --bail.
//
//	Test Suites: 1 failed, 1 skipped, 1 passed, 2 of 3 total
//	Tests:       2 failed, 1 skipped, 1 todo, 5 passed, 9 total
const (
	filesLabel = "Test Suites: "
	testsLabel = "Tests:       "
)

var totalsPattern = regexp.MustCompile(`^(?:(\d+) failed, )?(?:(\d+) skipped, )?(?:(\d+) todo, )?(?:(\d+) passed, )?(?:\d+ of )?(\d+) total *$`)

type totals struct {
	result.Counts
	stated int
}

func cutTotals(text, label string) (totals, bool) {
	rest, labelled := strings.CutPrefix(text, label)
	if !labelled {
		return totals{}, false
	}
	match := totalsPattern.FindStringSubmatch(rest)
	if match == nil {
		return totals{}, false
	}
	var parsed totals
	for i, count := range []*int{&parsed.Failed, &parsed.Skipped, &parsed.Pending, &parsed.Passed, &parsed.stated} {
		*count, _ = strconv.Atoi(match[i+1]) // a count that is left out is 0
	}
	return parsed, true
}

func isSummaryTail(text string) bool {
	return strings.HasPrefix(text, "Snapshots:   ") || strings.HasPrefix(text, "Time:        ") || strings.HasPrefix(text, "█")
}

// Jest: Coverage for functions (50%) does not meet "global" threshold (90%)     30
// Jest: "global" coverage threshold for functions (90%) not met: 50%            29
// Jest: Coverage data for ./src/ was not found.
func isCoverageFailure(text string) bool {
	return strings.HasPrefix(text, "Jest: ") && (strings.Contains(text, " threshold ") || strings.HasPrefix(text, "Jest: Coverage data for "))
}

// Jest 29 and 30 exit 1 after these.
//
//	› 1 snapshot obsolete from 1 test suite. To remove it, re-run jest with `-u`.
//	› 2 snapshot files obsolete from 2 test suites. To remove them all, re-run jest with `-u`.
func isObsoleteNotice(text string) bool {
	return strings.HasPrefix(text, " › ") && strings.Contains(text, " obsolete from ")
}

const noTests = "No tests found, exiting with code "

// TypeError: Jest: Got error running globalTeardown - /home/dev/project/down.js, reason: no
func isTeardownFailure(text string) bool {
	_, message, _ := strings.Cut(text, " ")
	return strings.HasPrefix(message, "Jest: Got error running globalTeardown ")
}
