// Package playwright reads the console of Playwright Test. The list reporter has a row for each attempt, the line
// reporter says only that one begins, and the dots name no test. No mark is a status: the summary lists the tests
// that failed or were flaky, and a cross that it does not list is a test.fail. Tests can print a summary too,
// so one ends the run only if it counts the tests that the header announced, and the output above bears it out.
package playwright

import (
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// Format is the list, line and dot reporters.
var Format = console.Format(format.Format{
	Name: "playwright", About: "the console of Playwright Test: list, line and dot", Carries: result.Message,
}, rules)

const (
	running = console.First

	open = running | console.Summed // for rules that ask isOpen
)

type reader struct {
	console.Run
	total, workers int
	begun          int // attempts of the line reporter
	passDots       int
	stray          console.Block // the last error outside any section

	rows
	summary
	sections map[int]*section // by number, since a reporter may print one again
}

const (
	separator = " › "
	ellipsis  = "…" // a terminal cuts the start of a row that is too long
	title     = `((?:\[.*\] › )?\S.*?:\d+:\d+ › .*?)`
	rule      = `(?: [─=]*)?$`
	duration  = `[\d.]+(?:ms|[smhd])`
	retry     = `(?: \(retry #(\d+)\))?`
)

// Playwright 1.30 to 1.66. Early versions rule with "=", and consoles of Windows get the marks "ok" and "x".
var rules = []console.Rule[*reader]{
	// Running 12 tests using 2 workers, shard 1 of 3
	{In: running, Line: console.Re(`^Running (\d+) tests? using (\d+) workers?(?:, (shard \d+ of \d+))?(?:,|$)`),
		Sniff: format.Strong, Header: true, Then: running, Do: (*reader).header},
	//   ✓   4 [metric] › scale.spec.js:5:3 › pan › settles (retry #1) (2ms)
	{In: open, Line: row, If: (*reader).isRow, Then: running, Do: (*reader).row},
	// [3/19] (retries) [metric] › scale.spec.js:5:3 › pan › settles (retry #1)
	{In: open, Line: console.Re(`^\[(\d+)/(\d+)\] (?:\(retries\) )?(.*?)` + retry + `$`), If: (*reader).isProgress,
		Then: running, Do: (*reader).progress},
	//   2) [imperial] › scale.spec.js:4:3 › pan › weighs flour › a step ───────────
	{In: open, Line: heading, If: (*reader).isOpen, Then: running, Do: (*reader).section},
	{Line: heading, Sniff: format.Strong, Then: running, Do: (*reader).section},

	//   2 failed
	//     [metric] › scale.spec.js:9:1 › drains the battery ───────────
	//   7 passed (6.6s)
	{In: console.Always, Line: counter, If: (*reader).continues, Do: (*reader).count},
	{In: open | console.Between, Line: counter, If: (*reader).restarts, Do: (*reader).restart},
	{In: console.Always, Line: entry, If: (*reader).isEntry, Do: (*reader).entry},
	// The last line of an entry whose title has several.
	{In: console.Always, Line: console.Re(`^(\S.*?) ─+$`), If: (*reader).endsEntry, Do: (*reader).endEntry},
	// The tail of a log.
	{Line: console.Re(`^()  (\d+) (passed) \(` + duration + `\)$`), Sniff: format.Weak, Do: (*reader).restart},
	{Line: console.Re(`^    ` + title + ` ─+$`), Sniff: format.Weak, Do: (*reader).entry},
	//   1 error was not a part of any test, see above for details
	{In: open, Line: console.Re(`^  (\d+ errors? (?:was|were) not a part of any test), see above`),
		Do: func(r *reader, m console.Match) { r.failOutside(m[1]) }},
	{In: running, Line: console.Re(`^Error: No tests found\.?$|^ no tests found\.$`), Sniff: format.Weak,
		Do: (*reader).noTests},

	// The last line of a title that has several.
	{In: running, Line: console.Re(`^(\S.*?)(?: \(retry #(\d+)\)|` + retry + ` \((` + duration + `)\))(?:$| {5})`),
		If: (*reader).endsTitle, Do: (*reader).endTitle},
	// ··×±°F, glued to whatever tests print
	{In: open, Line: console.Re(`·|±`), If: (*reader).isOpen, Then: running, Keep: true, Do: (*reader).dots},
}

var (
	heading = console.Re(`^  (\d+)\) ` + title + rule)
	// GitHub's reporter says the summary again, in a notice.
	counter = console.Re(`^(##\[notice\])?  (\d+) (failed|interrupted|flaky|skipped|did not run|passed)` +
		`(?: \(` + duration + `\))?$`)
	entry = console.Re(`^    ` + title + rule)
	place = console.Re(`^(?:\[(.*?)\] › )?(\S.*?):(\d+):\d+ › `)
	// Error: teardown broke
	// Testing stopped early after 1 maximum allowed failures.
	errorHead = console.Re(`^(?:\w*Error: |Timed out waiting \S+ for the |Testing stopped early after )`)
)

func (r *reader) header(m console.Match) {
	r.total, r.workers, r.rows = m.Int(1), m.Int(2), newRows()
	r.Ending.Scope = m[3]
}

// isOpen is false after a summary that is surely Playwright's own.
func (r *reader) isOpen(console.Match) bool {
	return r.State != console.Summed || r.Ending.Announced && !r.borneOut()
}

// named reads "[project] › file:line:column › describe › title", of which a terminal may show only the end.
func named(title string) result.Test {
	test, rest := result.Test{ID: title}, title
	isCut := strings.HasPrefix(title, ellipsis)
	if isCut && strings.Contains(title, separator) {
		_, rest, _ = strings.Cut(title, separator)
	}
	var project string
	if at := place.Find(rest); at != nil {
		test.File, test.Line, rest = at[2], int32(at.Int(3)), rest[len(at[0]):]
		if at[1] != "" {
			project = "[" + at[1] + "]"
		}
	}
	titles := strings.Split(rest, separator)
	last := len(titles) - 1
	test.Name, test.Suite = titles[last], jserror.Named(slices.Concat([]string{project}, titles[:last]))
	return test
}

func isTitle(text string) bool { return strings.HasPrefix(text, ellipsis) || place.Matches(text) }

func (r *reader) isProgress(m console.Match) bool {
	return r.Ending.Announced && m.Int(2) == r.total && isTitle(m[3]) && r.isOpen(m)
}

// progress passes over a line with the number of the one before, which shows a step.
func (r *reader) progress(m console.Match) {
	r.noteStray()
	if m.Int(1) > r.begun {
		r.begun = m.Int(1)
		r.begin(m[3], m.Int(4))
	}
}

func (r *reader) dots(console.Match) {
	r.passDots += strings.Count(r.Line.Text, "·") + strings.Count(r.Line.Text, "±")
}

// noteStray keeps what may be an error outside any test. Only the summary says whether there was one.
func (r *reader) noteStray() {
	above := r.Above()
	if _, text := console.CutAt(above.Text, errorHead); text != "" {
		r.stray = console.Block{Text: text, Span: above.Span}
	}
}

func (r *reader) failOutside(otherwise string) {
	message, trace := jserror.Split(r.stray.Text)
	if message == "" {
		message = otherwise
	}
	failure := jserror.RunError("", "", result.Shape{Message: message, Trace: trace})
	failure.Span = r.stray.Span
	r.Error(failure)
}

func (r *reader) noTests(console.Match) {
	r.noteStray()
	r.failOutside("no tests found")
	r.State = running
	r.Ending.Complete, r.Ending.Part = len(r.Tests) == 0, true
	r.Close()
}
