package proving

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/external"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/formats/junit"
	"runparity/adapters/formats/tap"
	"runparity/adapters/formats/teamcity"
	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// aspect is something that a reporter need not say of a test, but must get right if it does.
type aspect struct{ field, plural, stated, read string }

// aspectsOf returns those that the truth of a test has.
func aspectsOf(truth, read *result.Test) []aspect {
	var was result.Shape
	if truth.Status == result.Failed {
		was = truth.Shape()
	}
	is, flaky := read.Shape(), map[bool]string{true: "flaky"}
	allText := strings.TrimSpace(is.Description + "\n" + is.Message + "\n" + is.Trace)
	return slices.DeleteFunc([]aspect{
		{"suite", "suites", strings.Join(truth.Suite, " "), read.Joined(" ")},
		{"message", "failure messages", was.Message, allText},
		{"expected", "expected values", was.Expected, cmp.Or(is.Expected, allText)},
		{"actual", "actual values", was.Actual, cmp.Or(is.Actual, allText)},
		{"flaky", "retries", flaky[truth.Flaky], flaky[read.Flaky]},
	}, func(a aspect) bool { return a.stated == "" })
}

func (c *checker) learnHabits(ordinary Printout) {
	c.habits = map[string]bool{}
	for _, one := range match.Tests(ordinary.Truth.Tests, ordinary.Read.Report.Tests, match.Mangled) {
		if one.Before != nil && one.After != nil {
			for _, a := range aspectsOf(one.Before, one.After) {
				c.habits[a.field] = c.habits[a.field] || match.LikenessOf(a.stated, a.read) >= match.Respelt
			}
		}
	}
}

func (c *checker) checkTests() {
	standIns := c.roomForStandIns()
	read := c.withoutAttempts()
	if len(read) < len(c.printout.Read.Report.Tests) {
		c.excuse("the reporter shows earlier attempts as tests")
	}
	pairs := match.Tests(c.printout.Truth.Tests, read, match.Mangled)
	for _, one := range pairs {
		switch {
		case one.After == nil && c.printout.Read.OnePerID && namesakeAnswersFor(one.Before, pairs):
			c.excuse("a map has one entry for all tests of a name")
		case one.After == nil:
			c.blame(changeOf(one))
		case one.Before != nil:
			c.checkTest(one)
		case one.After.Status == result.Failed && standIns > 0:
			standIns--
			c.excuse("the reporter shows a problem of the whole run as a failed test")
		case c.isSuite(one.After):
			c.excuse("the reporter shows suites as tests of their own")
		default:
			c.blame(changeOf(one))
		}
	}
}

// namesakeAnswersFor reports whether another test of that name was read, and hides no failure of this one.
func namesakeAnswersFor(lost *result.Test, pairs []match.Pair) bool {
	return slices.ContainsFunc(pairs, func(other match.Pair) bool {
		if other.Before == nil || other.After == nil || other.Before.Name != lost.Name {
			return false
		}
		sameID := slices.Equal(other.Before.Suite, lost.Suite) || other.After.Joined(" ") == lost.Name
		return sameID && (other.After.Status == result.Failed || other.After.Status == lost.Status)
	})
}

// withoutAttempts returns the tests that were read, but for the failed attempts that came before a test's last.
func (c *checker) withoutAttempts() []*result.Test {
	read := slices.Clone(c.printout.Read.Report.Tests)
	if !c.printout.Loose {
		return read
	}
	for _, truth := range c.printout.Truth.Tests {
		for range truth.Retries {
			if at := earlierAttempt(truth, read); at >= 0 {
				read = slices.Delete(read, at, at+1)
			}
		}
	}
	return read
}

// earlierAttempt returns the index of a failure of a test that was read more than once, or -1.
func earlierAttempt(truth *result.Test, read []*result.Test) int {
	attempt, times := -1, 0
	for i, test := range read {
		if match.LikenessOf(truth.Name, test.Name) < match.Respelt {
			continue
		}
		times++
		// A reader adds the tests that only started after those that ended.
		isEarliest := attempt < 0 || test.RawStatus() == result.Unfinished
		if test.Status == result.Failed && isEarliest {
			attempt = i
		}
	}
	if times < 2 {
		return -1
	}
	return attempt
}

// roomForStandIns is how many failed tests a reporter may add to keep a run from looking green.
func (c *checker) roomForStandIns() int {
	truth := c.printout.Truth
	return len(truth.Errors) + len(truth.Explain())
}

func (c *checker) isSuite(read *result.Test) bool {
	return slices.ContainsFunc(c.printout.Truth.Tests, func(test *result.Test) bool {
		return slices.ContainsFunc(test.Suite, func(suite string) bool { return strings.HasSuffix(read.Name, suite) })
	})
}

// changeOf is for a test that does not read back as it was.
func changeOf(pair match.Pair) compare.Change {
	is := compare.FactOf(pair.After)
	if pair.Before == nil {
		is.Says = compare.Wrong // the truth names every test
	} else if pair.After != nil && pair.After.Status == pair.Before.Status {
		is.State = compare.Text
	}
	class, name := compare.Judge(compare.FactOf(pair.Before), is), match.NameOf(cmp.Or(pair.Before, pair.After))
	return compare.Change{Class: class, Name: name, Before: pair.Before, After: pair.After}
}

func (c *checker) checkTest(pair match.Pair) {
	truth, read, change := pair.Before, pair.After, changeOf(pair)
	if !c.keepsName(truth.Name, read.Name) {
		change.Differences = []compare.Difference{{Field: "name", Before: truth.Name, After: read.Name}}
	}
	switch {
	case truth.Status == read.Status:
	case truth.Status == result.Pending && read.Status == result.Skipped && c.limits.noPending:
		c.cannotCarry("the status pending, which reads back as skipped")
	case c.printout.Loose && isSetAside(truth) && isSetAside(read):
		c.excuse("the runner and the reporter differ on what is skipped and what is pending")
	default:
		c.blame(change)
		return
	}
	for _, a := range aspectsOf(truth, read) {
		if !c.keeps(a) {
			change.Differences = append(change.Differences, compare.Difference{Field: a.field, Before: a.stated, After: a.read})
		}
	}
	if len(change.Differences) > 0 {
		c.blame(change)
	} else {
		c.out.Counts[compare.Preserved]++
	}
}

func isSetAside(test *result.Test) bool {
	return test.Status == result.Skipped || test.Status == result.Pending
}

func (c *checker) keepsName(name, read string) bool {
	switch alike := match.LikenessOf(name, read); {
	case alike == match.Whole:
	case strings.Contains(name, `\`) && c.limits.looseBackslash && alike == match.Respelt:
		c.cannotCarry("a backslash for certain without a version line")
	case hasBreak(name) && c.limits.noBreaks:
		c.cannotCarry("a line break in a name")
	case hasBreak(name) && c.limits.noControl && alike == match.Respelt:
		c.excuse("the reporter joins the lines of a name")
	case hasControl(name) && c.limits.noControl && alike == match.Respelt:
		c.cannotCarry("control characters")
	default:
		return false
	}
	return true
}

// A message of more bytes than this may be cut short.
const longMessage = 1000

func (c *checker) keeps(a aspect) bool {
	stated, read := a.stated, a.read
	switch alike := match.LikenessOf(stated, read); {
	case alike == match.Whole || alike == match.Respelt && a.field != "message":
	case !c.habits[a.field]:
		c.excuse("the output leaves out " + a.plural)
	case hasControl(stated) && c.limits.noControl && alike != match.Unlike:
		c.cannotCarry("control characters")
	case c.printout.Loose && match.LikenessOf(ansi.Strip(stated), read) == match.Whole:
		c.excuse("the reporter takes the colours out of a message")
	case hasBreak(stated) && alike == match.Respelt:
		c.excuse("the reporter joins or indents the lines of a message")
	case a.field == "suite" && match.LikenessOf(stated[strings.LastIndex(stated, " ")+1:], read) == match.Whole:
		c.excuse("the reporter names only the innermost suite")
	case a.field != "suite" && (hasBreak(stated) || len(stated) > longMessage) && alike == match.Shortened:
		c.excuse("the reporter shortens long messages")
	default:
		return false
	}
	return true
}

func hasBreak(text string) bool { return strings.Contains(text, "\n") }

func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) })
}

// limits are what no reporter of a format could do better.
type limits struct {
	name      string
	noBreaks  bool // a name is one line
	noControl bool
	noPending bool
	// Before TAP had a version line, producers disagreed on whether a backslash is doubled.
	looseBackslash bool
	isXML          bool // and so must be well-formed, though runparity's reader forgives more than others do
	isJSON         bool // of the reporter's own design
}

var formatLimits = map[string]limits{
	ctrf.Format.Name:        {},
	checkevents.Format.Name: {},
	tap.Format.Name:         {noBreaks: true, noControl: true},
	junit.Format.Name:       {noControl: true, noPending: true, isXML: true},
	teamcity.Format.Name:    {noControl: true, noPending: true},
}

// limitsOf gives a format that is not known the benefit of every doubt.
func limitsOf(ordinary Printout) limits {
	read := ordinary.Read
	if read.Kind == external.Tests && !ordinary.Parsed {
		return limits{name: "JSON", isJSON: true}
	}
	known, found := formatLimits[read.Report.Format]
	if !found {
		return limits{name: "this format", noBreaks: true, noControl: true, noPending: true}
	}
	known.name = read.Report.Format
	known.looseBackslash = known.name == tap.Format.Name && !bytes.Contains(ordinary.Printed, []byte("TAP version"))
	return known
}

func wellFormed(document []byte) error {
	for tokens := xml.NewDecoder(bytes.NewReader(document)); ; {
		if _, err := tokens.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
