// Package ava reads the console of AVA. It has no header, and Mocha and Node use its ticks, so those are only
// held until a line that is AVA's alone. A failed line has its message glued to its title: the sections after
// the first rule tell the two apart, and which failures a test only printed.
package ava

import (
	"cmp"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// Format is the default reporter.
var Format = console.Format(format.Format{Name: "ava", About: "the console of AVA"}, rules)

const (
	running   console.State = console.First << iota
	reporting               // after the first rule
)

type reader struct {
	console.Run
	held    []marked
	dashed  []result.Test // AVA 3 and 4 mark skipped tests and todos alike
	blankAt int           // the last blank line before the first rule
	ruleAt  int

	failures
	counted  map[string]int  // the summary
	outside  result.RunError // the first counter of errors
	timedOut int
	labelled bool // as marks are from AVA 5 on
}

type marked struct {
	console.Match
	at result.Span
}

const (
	separator = " › "
	cross     = `^  [✘✖×] `
	clock     = `(?: \[[\d:]+\])?$` // of --watch
)

// AVA 3 to 8. Old consoles of Windows get √ and ×.
var rules = []console.Rule[*reader]{
	{In: console.Always, Line: console.Re(`^\s*$`), Keep: true, Do: (*reader).blank},
	//   1 test failed
	{In: console.Always, Line: counter, If: (*reader).inSummary, Then: console.Summed, Do: (*reader).count},
	// On a terminal AVA 3 erases its progress, and draws no rule before a green summary.
	{Line: console.Re(`^  (\d+) (tests? passed)` + clock), Sniff: format.Weak, Then: console.Summed,
		If: func(r *reader, _ console.Match) bool { return r.Line.Up > 0 }, Do: (*reader).count},
	{In: running | reporting, Line: console.Re(`^  ─$`), Sniff: format.Strong, Do: (*reader).rule},
	//   post › weighs a parcel
	{In: reporting, Line: console.Re(`^  (\S.*?)( \(postcondition failure .*\))?$`), If: (*reader).headsSection,
		Do: (*reader).section},

	{In: running, Line: noTests, Sniff: format.Strong, Do: (*reader).giveUp},
	{In: running, Line: trouble, Sniff: format.Strong, Then: running, Do: (*reader).trouble},
	//   Uncaught exception in post.test.js
	{In: running, Line: console.Re(`^  (Uncaught exception|Unhandled rejection) in (.+\.[cm]?[jt]sx?)$`),
		Sniff: format.Strong, Then: running, Do: (*reader).uncaught},
	//   2 tests were pending in post.test.js
	{In: running, Line: console.Re(`^  (\d+) tests were pending in `), Sniff: format.Strong, Then: running,
		Do: func(r *reader, m console.Match) { r.release(); r.timedOut += m.Int(1) }},
	//   ◌ post › waits for the van
	{In: running, Line: console.Re(`^  (?:◌|\( \)) (.+)`), Do: func(r *reader, m console.Match) {
		r.Add(named(m[1], result.Other, r.Here())).MarkUnfinished()
	}, If: func(r *reader, _ console.Match) bool { return r.timedOut > 0 }},

	// A run begins with a blank line. Without one, the summary above was what a test printed.
	{In: reporting | console.Summed, Line: anyMark, If: (*reader).goesOn, Then: running, Do: (*reader).resume},
	//   ✘ [fail]: post › weighs a parcel grams on the slip
	//   - [todo] post › tracks pigeons
	{In: running, Line: console.Re(`^  ([✔√✘×-]) (` + label + `):? (.*)`), Sniff: format.Strong, Then: running,
		Do: (*reader).mark},
	//   ✔ post › franks a letter (384ms)
	{In: running, Line: anyMark, Do: (*reader).mark},
	{Line: console.Re(`^  (✔) ()(\S.* › .*)`), Sniff: format.Weak, Then: console.Banner, Do: (*reader).mark},
	{In: console.Between | console.Banner, Line: anyMark, Do: (*reader).mark},
	{In: console.Summed, Line: anyMark, Header: true, Do: (*reader).mark},
}

const label = `\[fail\]|\[unexpected pass\]|\[postcondition failure [a-z ]+\]|\[expected fail\]|\[skip\]|\[todo\]`

var (
	anyMark = console.Re(`^  ([✔√✘✖×-]) (?:(` + label + `):? )?(.*)`)
	timed   = console.Re(`^(.*) \(((?:\d+[hm] )*[\d.]+(?:ms|s|m))\)$`)
	counter = console.Re(`^  (\d+) (tests? [a-z ]+|(?:hooks?|lifecycle functions?) failed|known failures?|` +
		`snapshots? \w+|unhandled rejections?|uncaught exceptions?|previous failures? [a-z ]+)` + clock)
	//   ✘ Couldn’t find any matching tests
	noTests = console.Re(cross +
		`((?:Couldn’t find any (?:files to test|matching tests)|Based on your configuration, ).*)`)
	//   ✘ post.test.js exited with a non-zero exit code: 1
	trouble = console.Re(cross + `(Timed out while running tests$|Exiting due to (?:SIGINT$|process\.exit\(\) .*)|` +
		`Internal error when running .*|Error in shared worker$|No tests found in .*|\d+ tests? remaining in .*|` +
		`Line numbers for .* did not match any tests$|` +
		`\S+\.[cm]?[jt]sx?(?: exited with a non-zero exit code: | exited due to ).*)`)

	labels = map[string]result.Status{
		"[expected fail]": result.Pending, "[todo]": result.Pending, "[skip]": result.Skipped,
	}
	singular = strings.NewReplacer("tests ", "test ", "hooks ", "hook ", "lifecycle functions ", "hook ",
		"lifecycle function ", "hook ")
	words = console.Words{
		"test passed": result.Passed, "test failed": result.Failed, "test skipped": result.Skipped,
		"test todo": result.Pending, "known failure": result.Pending,
		"test remained pending after a timeout": result.Failed,
	}
)

// named takes the folders and the file, which a run of several files puts before each title, as suites.
func named(title string, status result.Status, at result.Span) result.Test {
	parts := strings.Split(title, separator)
	last := len(parts) - 1
	return result.Test{Name: parts[last], Suite: jserror.Named(parts[:last]), ID: title, Status: status, Span: at}
}

func (r *reader) blank(console.Match) {
	if int(r.blanks.Last) != r.Line.Number-1 {
		r.blanks = result.Span{}
	}
	r.blanks = r.blanks.With(r.Here())
	if r.State != reporting && r.State != console.Summed {
		r.blankAt = r.Line.Number
	}
}

func (r *reader) mark(m console.Match) {
	r.held = append(r.held, marked{m, r.Here()})
	if r.State != console.Between {
		r.release()
	}
}

// release takes the lines that were held as AVA's.
func (r *reader) release() {
	for _, line := range r.held {
		mark, label, title := line.Match[1], line.Match[2], line.Match[3]
		r.labelled = r.labelled || label != ""
		switch status, known := labels[label]; {
		case known:
			r.Add(named(title, status, line.at))
		case mark == "-":
			r.dashed = append(r.dashed, named(title, result.Skipped, line.at))
		case mark == "✔" || mark == "√":
			r.pass(title, line.at)
		default:
			r.failed = append(r.failed, r.Add(named(strings.TrimSpace(title), result.Failed, line.at)))
		}
	}
	r.held = nil
}

func (r *reader) pass(title string, at result.Span) {
	parts := timed.Find(title)
	if parts == nil {
		parts = console.Match{"", title, ""}
	}
	test := r.Add(named(parts[1], result.Other, at))
	parts.Time(test, 2, "")
	r.Finish(test, result.Passed)
	test.Span = at
}

func (r *reader) goesOn(console.Match) bool {
	if r.State == reporting {
		return r.next == 0
	}
	return r.blanks.Last < r.Ending.Span.Last && r.Ending.Claim.Failed == 0 && !r.Erred()
}

func (r *reader) resume(m console.Match) {
	r.Ending, r.counted, r.ruleAt = result.Ending{}, nil, 0
	r.mark(m)
}

func (r *reader) trouble(m console.Match) {
	r.errorBelow(func(text string) result.RunError {
		return result.RunError{Message: strings.TrimSuffix(m[1], ":"), Trace: console.Dedent(text)}
	})
}

func (r *reader) uncaught(m console.Match) {
	r.errorBelow(func(text string) result.RunError {
		return jserror.RunError(strings.ToLower(m[1]), m[2], shape(text))
	})
}

func (r *reader) errorBelow(read func(text string) result.RunError) {
	r.release()
	heading := r.Here()
	r.Below(func(block console.Block) {
		failure := read(block.Text)
		failure.Span = heading.Near(block.Span)
		r.Error(failure)
	})
}

func (r *reader) giveUp(m console.Match) {
	r.Error(result.RunError{Message: strings.TrimSuffix(m[1], ":")})
	r.Ending.Complete, r.Ending.Part = true, true
	r.Close()
}

// rule opens no run by itself: any tool may draw one.
func (r *reader) rule(console.Match) {
	r.ruleAt = r.Line.Number
	if r.State != console.Between || len(r.held) > 0 {
		r.State = reporting
		r.release()
	}
}

// inSummary allows for the notes on --fail-fast and on parallel jobs, between the rule and the counters.
func (r *reader) inSummary(console.Match) bool {
	const notes = 6
	if r.State == console.Summed {
		return r.Line.Number == int(r.Ending.Span.Last)+1
	}
	return r.ruleAt > 0 && r.Line.Number <= r.ruleAt+notes
}

func (r *reader) count(m console.Match) {
	word := strings.TrimSuffix(singular.Replace(m[2]), "s")
	if r.counted == nil {
		r.counted = map[string]int{}
	}
	r.counted[word] = m.Int(1)
	claim := r.Ending.Claim
	if strings.HasPrefix(word, "test ") || word == "known failure" {
		claim = claim.Plus(r.Count(m[1]+" "+word, words))
	} else if !strings.HasPrefix(word, "snapshot") {
		r.outside = cmp.Or(r.outside, result.RunError{Message: m[1] + " " + m[2], Span: r.Here()})
	}
	r.Claim(claim)
}

func (r *reader) Closing() {
	if !r.Ending.Complete {
		r.separateHooks(false)
		// With only errors to tell, the rule is the last line.
		r.Ending.Complete = r.State == reporting && r.Erred() && len(r.Tests) == 0
		return
	}
	claim := &r.Ending.Claim
	red := r.counted["test failed"]+r.counted["hook failed"] > 0
	r.dropPrints(red)
	r.separateHooks(r.counted["test failed"] == 0)
	if r.outside.Message != "" && !r.Erred() {
		r.Error(r.outside)
	}
	if r.counted["test remained pending after a timeout"] == 0 {
		claim.Failed += r.timedOut // which AVA 3 does not count
	}
	if red {
		r.Ending.Stated &^= result.SetOf(result.Passed)
	}
	if len(r.Tests)+len(r.dashed) == 0 {
		r.Ending.Quiet = result.AllStatuses
		return
	}
	if !r.labelled {
		// Only its colour tells a known failure from a pass.
		known := r.counted["known failure"]
		claim.Passed, claim.Pending = claim.Passed+known, claim.Pending-known
		r.addDashed()
	}
}

// addDashed names the tests with a dash, if the totals leave one status for them.
func (r *reader) addDashed() {
	skipped, todo := r.counted["test skipped"], r.counted["test todo"]
	switch {
	case skipped+todo == 0 || len(r.dashed) < skipped+todo:
	case len(r.dashed) > skipped+todo || skipped > 0 && todo > 0:
		r.Ending.Quiet = result.SetOf(result.Skipped, result.Pending)
	default:
		for _, test := range r.dashed {
			if todo > 0 {
				test.Status = result.Pending
			}
			r.Add(test)
		}
	}
}

// dropPrints leaves out failures with no section and, where titles name their files, passes that do not.
// Above a blank line they could be what is left of a run that was killed, which a green one must not hide.
func (r *reader) dropPrints(red bool) {
	printed := func(test *console.Test) bool { return red || int(test.Span.First) > r.blankAt }
	if r.explained == r.counted["test failed"]+r.counted["hook failed"] {
		r.Drop(func(test *console.Test) bool {
			return test.Status == result.Failed && !test.Explained && test.RawStatus() == "" && printed(test)
		})
	}
	fileless := func(test *console.Test) bool { return test.Status == result.Passed && len(test.Suite) == 0 }
	if red && r.namesFiles || !red && r.filesMakeTotal() && printed(r.Tests[0]) {
		r.Drop(fileless)
	}
}

// filesMakeTotal reports whether the summary counts just the passes that name a file.
func (r *reader) filesMakeTotal() bool {
	passes := 0
	for _, test := range r.Tests {
		if test.Status == result.Passed && len(test.Suite) > 0 {
			passes++
		}
	}
	return passes > 0 && passes == r.Ending.Claim.Passed
}
