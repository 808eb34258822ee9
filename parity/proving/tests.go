package proving

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// aspect is something that a reporter need not say of a test, but must get right if it does.
type aspect struct {
	field, plural string
	stated        func(*result.Test) string // empty where the truth has none
	read          func(*result.Test) string
}

var aspects = []aspect{
	{"suite", "suites", func(t *result.Test) string { return strings.Join(t.Suite, " ") }, func(t *result.Test) string { return t.Joined(" ") }},
	{"message", "failure messages", ofFailure(result.Message), allText},
	{"expected", "expected values", ofFailure(result.Expected), valueOr(result.Expected)},
	{"actual", "actual values", ofFailure(result.Actual), valueOr(result.Actual)},
	{"flaky", "retries", flakiness, flakiness},
}

func ofFailure(field result.Field) func(*result.Test) string {
	return func(test *result.Test) string {
		if test.Status != result.Failed {
			return ""
		}
		return test.Shape().Get(field)
	}
}

func allText(test *result.Test) string {
	shape := test.Shape()
	return strings.TrimSpace(shape.Description + "\n" + shape.Message + "\n" + shape.Trace)
}

func valueOr(field result.Field) func(*result.Test) string {
	return func(test *result.Test) string { return cmp.Or(test.Shape().Get(field), allText(test)) }
}

func flakiness(test *result.Test) string {
	if test.Flaky {
		return "flaky"
	}
	return ""
}

func (j *judge) learnHabits(ordinary Printout) {
	j.habits = map[string]bool{}
	for _, one := range match.Tests(ordinary.Truth.Tests, ordinary.Read.Report.Tests, match.Mangled) {
		for _, a := range aspects {
			if one.Before != nil && one.After != nil && a.stated(one.Before) != "" && match.LikenessOf(a.stated(one.Before), a.read(one.After)) >= match.Respelt {
				j.habits[a.field] = true
			}
		}
	}
}

func (j *judge) judgeTests() {
	standIns := j.roomForStandIns()
	for _, one := range match.Tests(j.printout.Truth.Tests, j.printout.Read.Report.Tests, match.Mangled) {
		switch {
		case one.After == nil:
			j.blame(changeOf(one))
		case one.Before != nil:
			j.judgeTest(one)
		case one.After.Status == result.Failed && standIns > 0:
			standIns--
			j.excuse("the reporter shows a problem of the whole run as a failed test")
		case j.isSuite(one.After):
			j.excuse("the reporter shows suites as tests of their own")
		default:
			j.blame(changeOf(one))
		}
	}
}

// roomForStandIns is how many failed tests a reporter may add to keep a run from looking green.
func (j *judge) roomForStandIns() int {
	truth := j.printout.Truth
	return len(truth.Errors) + len(truth.Explain())
}

func (j *judge) isSuite(read *result.Test) bool {
	return slices.ContainsFunc(j.printout.Truth.Tests, func(test *result.Test) bool {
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

func (j *judge) judgeTest(pair match.Pair) {
	truth, read, change := pair.Before, pair.After, changeOf(pair)
	if !j.keepsName(truth.Name, read.Name) {
		change.Differences = append(change.Differences, compare.Difference{Field: "name", Before: truth.Name, After: read.Name})
	}
	switch {
	case truth.Status == read.Status:
	case truth.Status == result.Pending && read.Status == result.Skipped && j.limits.noPending:
		j.cannotCarry("the status pending, which reads back as skipped")
	default:
		j.blame(change)
		return
	}
	for _, a := range aspects {
		if stated := a.stated(truth); stated != "" && !j.keeps(a, stated, a.read(read)) {
			change.Differences = append(change.Differences, compare.Difference{Field: a.field, Before: stated, After: a.read(read)})
		}
	}
	if len(change.Differences) > 0 {
		j.blame(change)
	} else {
		j.out.Counts[compare.Preserved]++
	}
}

func (j *judge) keepsName(name, read string) bool {
	switch alike := match.LikenessOf(name, read); {
	case alike == match.Whole:
	case strings.Contains(name, `\`) && j.limits.looseBackslash && alike == match.Respelt:
		j.cannotCarry("a backslash for certain without a version line")
	case hasBreak(name) && j.limits.noBreaks:
		j.cannotCarry("a line break in a name")
	case hasBreak(name) && j.limits.noControl && alike == match.Respelt:
		j.excuse("the reporter joins the lines of a name")
	case hasControl(name) && j.limits.noControl && alike == match.Respelt:
		j.cannotCarry("control characters")
	default:
		return false
	}
	return true
}

// A message of more bytes than this may be cut short.
const longMessage = 1000

func (j *judge) keeps(a aspect, stated, read string) bool {
	switch alike := match.LikenessOf(stated, read); {
	case alike == match.Whole || alike == match.Respelt && a.field != "message":
	case !j.habits[a.field]:
		j.excuse("the output leaves out " + a.plural)
	case hasControl(stated) && j.limits.noControl && alike != match.Unlike:
		j.cannotCarry("control characters")
	case hasBreak(stated) && alike == match.Respelt:
		j.excuse("the reporter joins or indents the lines of a message")
	case a.field == "suite" && match.LikenessOf(stated[strings.LastIndex(stated, " ")+1:], read) == match.Whole:
		j.excuse("the reporter names only the innermost suite")
	case a.field != "suite" && (hasBreak(stated) || len(stated) > longMessage) && alike == match.Shortened:
		j.excuse("the reporter shortens long messages")
	default:
		return false
	}
	return true
}

func hasBreak(text string) bool { return strings.Contains(text, "\n") }

func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) })
}
