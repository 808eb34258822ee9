package phpunit

import (
	"math"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// list is the numbered list that is being read, and what all so far mean for the summary.
type list struct {
	kind         string
	length, last int

	listed      result.StatusSet // statuses that had a list
	unnamed     result.StatusSet // statuses that the summary counts more of than there are names
	errorsOfRun int              // which the summary counts among its errors
	standIns    int              // warnings that it counts as tests
}

var kinds = map[string]result.Status{
	"error": result.Failed, "failure": result.Failed, "before-first-test": result.Failed,
	"risky test": result.Passed, "warning": result.Passed,
	"incomplete test": result.Pending, "skipped test": result.Skipped,
}

func (r *reader) listStarts(m console.Match) {
	r.kind, r.length, r.last = m[2], m.Int(1), 0
	if m[1] == "" {
		r.length = math.MaxInt
	}
}

// isNextEntry is false for what a message quotes, unless that has the very number.
func (r *reader) isNextEntry(m console.Match) bool { return m.Int(1) == r.last+1 && r.last < r.length }

// listIsWhole is false while entries are due, and so for much that a message may quote.
func (r *reader) listIsWhole(console.Match) bool {
	_, isOfTests := kinds[r.kind]
	return !isOfTests || r.last == r.length || r.length == math.MaxInt
}

func (r *reader) mayStartList(m console.Match) bool { return r.announced(m) && r.listIsWhole(m) }

func (r *reader) entry(m console.Match) {
	r.last++
	kind, heading := r.kind, r.Here()
	r.Below(func(block console.Block) {
		title, text := joinTitle(m[2], block.Text, withDataSet)
		r.listEntry(kind, title, text, heading.Near(block.Span))
	})
}

func (r *reader) listEntry(kind, title, text string, span result.Span) {
	status, isOfTests := kinds[kind]
	switch {
	case kind == "PHPUnit error" || kind == "after-last-test":
		r.errorsOfRun++
		message, _, _ := strings.Cut(text, "\n")
		r.Error(result.RunError{Message: title + ": " + message, Trace: text, Span: span})
		return
	case kind == "skipped test suite":
		r.unnamed |= result.SetOf(result.Skipped)
		return
	case !isOfTests || r.sentences && kind != "before-first-test":
		return
	case kind == "warning" && title == "Warning":
		// Up to version 9, an empty class or a bad data provider leaves a test that only warns.
		r.standIns++
		status = result.Skipped
	default:
		r.listed |= result.SetOf(status)
	}
	next := named(title)
	// A test can be risky as well, or fail in its tear-down too. Stand-ins share their names.
	if test := r.Named(next.ID); test != nil && next.Suite != nil {
		r.unnamed |= result.SetOf(status)
		if status == result.Failed || test.Status == result.Passed {
			test.Status = status
			r.Explain(test, shape(text), span)
		}
		return
	}
	next.Status, next.Span = status, span
	test := r.Add(next)
	r.Explain(test, shape(text), span)
	if kind == "error" {
		test.Edit().RawStatus = "error"
	} else if status == result.Passed {
		test.Edit().RawStatus = strings.TrimSuffix(kind, " test")
	}
}

var (
	// FerryTest::testFare with data set "child (under 5)" (0, 2)
	withDataSet = console.Re(`(?s)^([^\s:]+)::([^\s#@]+(?: with data set (?:#\d+|".*"))?)(?: \(.*\))?$`)
	// FerryTest::testFare@child with data (0, 2)    12.5
	withData = console.Re(`(?s)^([^\s:]+)::([^\s#@]+)([#@])(.*?)(?: with data \(.*\))?$`)
	// /home/dev/project/tests/FerryTest.php:9
	frame = console.Re(`^(?:/|[A-Za-z]:\\|phar://|phpvfscomposer://).*:\d+$`)
)

// joinTitle moves the rest of a name with line breaks from the text to the title, until that is whole.
func joinTitle(title, text string, whole console.Pattern) (wholeTitle, rest string) {
	if strings.Contains(title, ` with data set "`) {
		wholeTitle, rest = title, text
		for range console.MaxNameLines {
			if whole.Matches(wholeTitle) {
				return wholeTitle, rest
			}
			var line string
			line, rest, _ = strings.Cut(rest, "\n")
			wholeTitle += "\n" + line
		}
	}
	return title, text
}

// named spells a test as the JUnit report does. A hook has only its class, and a .phpt test its file.
func named(title string) result.Test {
	var class, name string
	if m := withDataSet.Find(title); m != nil {
		class, name = m[1], m[2]
	} else if m := withData.Find(title); m == nil {
		return result.Test{Name: title, ID: title}
	} else if m[3] == "#" {
		class, name = m[1], m[2]+" with data set #"+m[4]
	} else {
		class, name = m[1], m[2]+` with data set "`+m[4]+`"`
	}
	return result.Test{Name: name, Suite: []string{class}, ID: class + "::" + name}
}

func shape(text string) result.Shape {
	message, trace := console.CutAt(text, frame)
	return result.Shape{Message: message, Trace: trace}
}
