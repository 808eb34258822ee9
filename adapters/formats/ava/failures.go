package ava

import (
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// failures pairs the failed lines with their sections, which come in the same order.
type failures struct {
	failed     []*console.Test
	next       int         // the first of failed that no section has passed
	blanks     result.Span // the last stretch of blank lines
	explained  int
	hooks      map[*console.Test]bool
	namesFiles bool // a section showed that titles begin with their files
}

// maxPrinted is how many failed lines in a row can be what tests printed.
const maxPrinted = 100

// headsSection goes by position, since a heading is a bare title: first after the rule, or after three blank lines.
func (r *reader) headsSection(m console.Match) bool {
	afterGap := int(r.blanks.Last) == r.Line.Number-1 && r.blanks.Last-r.blanks.First >= 2
	return (r.Line.Number <= r.ruleAt+2 || afterGap) && r.lineOf(m[1]) >= 0
}

// lineOf returns how many failed lines stand before the next that begins with a title, or -1.
func (r *reader) lineOf(title string) int {
	ahead := r.failed[r.next:min(r.next+maxPrinted, len(r.failed))]
	return slices.IndexFunc(ahead, func(test *console.Test) bool {
		return strings.HasPrefix(test.RunnerID()+" ", title+" ")
	})
}

// "beforeEach hook for weighs a parcel", which AVA 8 calls a function
var hook = console.Re(`^(?:before|after)(?:Each)?(?:\.always)? (?:hook|function)\b`)

func (r *reader) section(m console.Match) {
	r.next += r.lineOf(m[1]) + 1
	r.explained++
	test, heading := r.failed[r.next-1], r.Here()
	own := named(m[1], result.Failed, test.Span)
	test.Name, test.Suite, test.ID = own.Name, own.Suite, own.ID
	if m[2] != "" {
		if r.hooks == nil {
			r.hooks = map[*console.Test]bool{}
		}
		r.hooks[test] = true
	}
	r.Below(func(block console.Block) {
		found := shape(block.Text)
		r.Explain(test, found, heading.Near(block.Span))
		if last := len(test.Suite) - 1; last >= 0 {
			r.namesFiles = r.namesFiles || isFileIn(found.Trace, test.Suite[last])
		}
	})
}

func isFileIn(trace, stem string) bool {
	endings := []string{".test.", ".spec.", ".js:", ".mjs:", ".cjs:", ".ts:"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.Contains(trace, stem+ending) })
}

// separateHooks makes errors of the failures that are hooks. With all, the totals say that no test failed.
func (r *reader) separateHooks(all bool) {
	if r.Ending.Complete && r.counted["hook failed"] == 0 {
		return
	}
	r.Drop(func(test *console.Test) bool {
		isHook := all && test.Explained || r.hooks[test] || test.Status == result.Failed && hook.Matches(test.Name)
		if isHook {
			failure := jserror.RunError(test.RunnerID(), "", test.Shape())
			failure.Span = test.Span
			r.Error(failure)
		}
		return isHook
	})
}

// AVA 6, without its margin:
//
//	post.test.js:3
//
//	 3: test('weighs a parcel', t => { t.is(450, 500, 'grams on the slip'); });
//
//	grams on the slip
//
//	Difference (- actual, + expected):
//
//	- 450
//	+ 500
//
//	› file://post.test.js:3:34
var (
	source     = console.Re(`(?s)^(?: +ℹ .*?\n\n)?(\S[^\n]*:\d+)\n\n((?: +\d+:[^\n]*\n)+)\n`)
	frame      = console.Re(`^(?:› |\s+at )`)
	difference = console.Re(`(?s)(?:^|\n)Difference(?: \(- actual, \+ expected\))?:\n\n(.*)`)
)

func shape(text string) result.Shape {
	text = console.Dedent(text)
	var place string
	if quoted := source.Find(text); quoted != nil {
		text, place = text[len(quoted[0]):], quoted[1]
	}
	message, frames := console.CutAt(text, frame)
	found := result.Shape{Message: message, Trace: jserror.Join(place, frames)}
	if diff := difference.Find(message); diff != nil {
		found.Actual, found.Expected = jserror.Sides(strings.Split(diff[1], "\n"), len("- "))
	}
	return found
}
