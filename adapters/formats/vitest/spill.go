package vitest

import (
	"strings"

	"runparity/adapters/result"
)

// spill is what a failure of the listing has beyond its own line: the rest of its name, and its message.
// Neither is indented after its first line, so only the failure's error, which repeats both, tells them apart
// from other text.
//
//	 × train.test.js > train > couples
//	two wagons 3ms
//	   → the child run printed:
//	 ✓ child.test.js > whistles 1ms
type spill struct {
	open   *result.Test              // the failure whose name may go on
	names  map[*result.Test][]string // the lines below each failure
	window int                       // how many more tests may be lines of the last message
	listed map[string][]*result.Test // those that may, by their text
	quoted map[*result.Test]bool     // and those that are
}

const (
	maxNameLines   = 20
	maxQuotedTests = 100
)

// line takes a line of the listing that is no entry.
func (s *spill) line(text string) {
	switch {
	case strings.HasPrefix(strings.TrimLeft(text, " "), "→ "):
		s.open, s.window = nil, maxQuotedTests
	case s.open != nil && text != "" && len(s.names[s.open]) < maxNameLines:
		if s.names == nil {
			s.names = map[*result.Test][]string{}
		}
		s.names[s.open] = append(s.names[s.open], strings.Clone(text))
	default:
		s.open = nil
	}
}

// follow takes a listed test, and reports whether it may be a line of a message.
func (s *spill) follow(test *result.Test, text string) (doubted bool) {
	if test.Status == result.Failed && !test.Timed {
		s.open = test
	}
	if s.window == 0 {
		return false
	}
	if s.listed == nil {
		s.listed, s.quoted = map[string][]*result.Test{}, map[*result.Test]bool{}
	}
	s.window--
	s.listed[text] = append(s.listed[text], test)
	return true
}

// unmask marks the listed tests that are lines of an error which some failures share, and counts the passes among them.
func (s *spill) unmask(body string, failures int) (passes int) {
	if len(s.listed) == 0 {
		return 0
	}
	for line := range strings.SplitSeq(body, "\n") {
		quote, _ := parseEntry(line)
		tests := s.listed[quote.text]
		if len(tests) == 0 {
			continue
		}
		copies := min(failures, len(tests))
		for _, test := range tests[:copies] {
			s.quoted[test] = true
			if test.Status == result.Passed {
				passes++
			}
		}
		s.listed[quote.text] = tests[copies:]
	}
	return passes
}

func (s *spill) isQuoted(test *result.Test) bool { return s.quoted[test] }

// completeName gives a test the lines below it, if its error opens with them, and returns the rest of the error.
func (s *spill) completeName(test *result.Test, body string) (rest string, found bool) {
	if len(s.names[test]) == 0 {
		return "", false
	}
	end := parseTest(strings.Join(s.names[test], "\n"), result.Failed)
	rest, found = strings.CutPrefix(body, end.Name+"\n")
	if found && !strings.HasSuffix(test.Name, "\n"+end.Name) {
		test.Name += "\n" + end.Name
		test.Duration, test.Timed, test.Retries = end.Duration, end.Timed, end.Retries
	}
	return rest, found
}
