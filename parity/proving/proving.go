// Package proving is the job of trying a reporter.
//
// The reporter shows each case of the awkward suite, whose truth is known, and a parser reads back what it printed.
// Package match pairs what was read with the truth, and compare.Judge gives each loss its class. What the format
// cannot carry, or the reporter leaves out of an ordinary run too, is listed apart. Output for people
// cannot be read back, and is held against golden files. JSON of the reporter's own design needs no parser (json.go).
//
// A runner's reporter runs under that runner, and the truth is then what the runner tells its reporters (runner.go).
// The ordinary run shows whether its report is what it prints, or a file that it writes (place.go).
package proving

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// Printout is what a reporter made of one run.
type Printout struct {
	Case    string
	Truth   *result.Report
	Printed []byte
	Crash   *external.Crash  // of the reporter
	Read    *external.Output // Printed, read back
	Parsed  bool             // by a parser of the user's
	Loose   bool             // see awkward.IsLoose
}

// errUnreadable says that even an ordinary run does not read back, so that no meaning can be judged.
var errUnreadable = errors.New("its output for an ordinary run reads back as no tests")

const (
	maxShownLines = 14 // of a reporter's output for one case
	maxNamedCases = 3
)

// Check compares each reading with its truth. The first printout is an ordinary
// run: what the reporter leaves out there is its choice, and is not held against it.
func Check(printouts []Printout) (*compare.Comparison, error) {
	ordinary := printouts[0]
	if !yieldsTests(ordinary.Read) {
		return nil, errUnreadable
	}
	c := &checker{limits: limitsOf(ordinary)}
	c.out = &compare.Comparison{Counts: map[compare.Class]int{}, Scrolls: true}
	c.learnHabits(ordinary)
	for i, printout := range printouts {
		read := printout.Read
		c.printout = printout
		c.out.Captures = append(c.out.Captures, compare.Capture{
			Name: printout.Case, Witness: witness,
			Before: compare.Summary{Verdict: printout.Truth.Verdict(), Counts: printout.Truth.Counts},
			After:  compare.Summary{Verdict: read.Verdict(), Counts: read.Report.Counts, Crash: printout.Crash},
		})
		first := len(c.out.Changes)
		c.checkCase()
		if changes := c.out.Changes[first:]; len(changes) > 0 && changes[0].Crash == nil {
			usual := ordinary.Printed
			if i == 0 || changes[0].Name == "" {
				usual = nil
			}
			output := compare.Difference{Field: "output", After: ownLines(printout.Printed, usual)}
			changes[0].Differences = append(changes[0].Differences, output)
		}
	}
	c.out.Notes = c.excuses.Lines(maxNamedCases)
	return c.out, nil
}

const witness compare.Source = "the suite"

// checker holds the comparison while it is made.
type checker struct {
	limits   limits
	habits   map[string]bool // the aspects that the reporter keeps in an ordinary run
	printout Printout
	out      *compare.Comparison
	excuses  compare.CaptureNotes
}

func (c *checker) checkCase() {
	printout := c.printout
	var invalid error
	if c.limits.isJSON {
		invalid = validJSON(printout.Printed)
	}
	switch {
	case printout.Crash != nil:
		c.blameRun(compare.Failing, "the reporter "+printout.Crash.Reason).Crash = printout.Crash
	case printout.Read.Crash != nil:
		c.blameRun(compare.Failing, "on this output the parser "+printout.Read.Crash.Reason)
	case invalid != nil:
		c.blameRun(compare.Failing, "the output is not valid JSON: "+invalid.Error())
	case printout.Read.Kind == external.Totals:
		c.checkTotals()
		c.checkRun()
	default:
		c.checkTests()
		c.checkRun()
	}
}

func (c *checker) blame(change compare.Change) {
	change.Capture = c.printout.Case
	c.out.Counts[change.Class]++
	c.out.Changes = append(c.out.Changes, change)
}

// blameRun adds a change of the whole run, which reads back in some state, and returns it.
func (c *checker) blameRun(state compare.State, detail string, differences ...compare.Difference) *compare.Change {
	class := compare.Judge(compare.Fact{}, compare.Fact{State: state})
	change := compare.Change{Class: class, Capture: c.printout.Case, Detail: detail, Differences: differences}
	c.out.Changes = append(c.out.Changes, change)
	return &c.out.Changes[len(c.out.Changes)-1]
}

// excuse lists a loss apart, as no fault of the reporter.
func (c *checker) excuse(what string) { c.excuses.Add(what, c.printout.Case) }

func (c *checker) cannotCarry(what string) { c.excuse(c.limits.name + " cannot carry " + what) }

// ownLines returns the lines that are particular to one output.
func ownLines(printed, usual []byte) string {
	common := strings.Split(match.MaskOutput(string(usual)), "\n")
	var own []string
	for line := range strings.Lines(string(printed)) {
		line = strings.TrimSuffix(line, "\n")
		if !slices.Contains(common, match.MaskOutput(line)) {
			own = append(own, line)
		}
	}
	if len(own) == 0 {
		own = strings.Split(strings.TrimSuffix(string(printed), "\n"), "\n")
	}
	if left := len(own) - maxShownLines; left > 1 {
		own = slices.Replace(own, maxShownLines/2, maxShownLines/2+left, fmt.Sprintf("… %d more lines", left))
	}
	return strings.Join(own, "\n")
}

// checkTotals is for a parser that names no tests.
func (c *checker) checkTotals() {
	truth, read := c.printout.Truth.Counts, c.printout.Read.Report.Counts
	c.excuse("the parser gives only totals, so names and messages were not judged")
	extra := read.Failed - truth.Failed
	onlyStandIns := 0 <= extra && extra <= c.roomForStandIns()
	if onlyStandIns && truth.Passed == read.Passed && truth.Total()+extra == read.Total() {
		c.out.Counts[compare.Preserved] += truth.Total()
		return
	}
	totals := compare.Difference{Field: "totals", Before: truth.String(), After: read.String()}
	c.blameRun(compare.Other, "the totals differ", totals)
}

func (c *checker) checkRun() {
	truth, read := c.printout.Truth, c.printout.Read
	want, got := truth.Verdict(), read.Verdict()
	verdicts := compare.Difference{Field: "verdict", Before: string(want), After: cmp.Or(string(got), "no result")}
	inCase := func(change compare.Change) bool { return change.Capture == c.printout.Case }
	turnedGreen := got == result.VerdictPassed && want != got
	// pytest and RSpec run no test once a file fails to load, so to lose that file leaves an empty run.
	turnedEmpty := len(truth.Errors) > 0 && truth.Counts.Total() == 0 && got != result.VerdictFailed
	switch {
	case (turnedGreen || turnedEmpty) && c.readingLostProblem():
		carrier := "a list of tests"
		if c.printout.Parsed {
			carrier = "the parser's output"
		}
		c.excuse(carrier + " cannot carry a problem of the whole run")
	case turnedGreen:
		change := c.blameRun(compare.Passing, fmt.Sprintf("this %s run reads back as passed", want), verdicts)
		change.FalseGreen, change.Witness = true, witness
	case turnedEmpty:
		c.blameRun(compare.Other, "a file does not load, and the run reads back with no failure or error", verdicts)
	case slices.ContainsFunc(c.out.Changes, inCase):
	case want == result.VerdictPassed && got != want:
		c.blameRun(compare.Failing, "a run that passed reads back as "+c.whyNotGreen(), verdicts)
	case c.readsAsDamaged():
		c.blameRun(compare.Other, "the output reads back as damaged: "+read.Report.Reasons()[0])
	case c.limits.isXML:
		if err := wellFormed(c.printout.Printed); err != nil {
			c.blameRun(compare.Other, "the output is not well-formed: "+err.Error())
		}
	}
}

// readingLostProblem reports whether a run's only trouble lies outside its tests, and is missing because the
// reading holds nothing but tests, though the reporter told of it.
func (c *checker) readingLostProblem() bool {
	printout := c.printout
	if printout.Truth.Counts.Failed > 0 || printout.Read.Concludes {
		return false
	}
	isPrinted := func(problem result.RunError) bool {
		return match.LikenessOf(problem.Message, string(printout.Printed)) >= match.Respelt
	}
	// Under exec: and node:, a parser of the user's is taken to have lost it.
	assumed := printout.Parsed && !printout.Loose
	return assumed || slices.ContainsFunc(printout.Truth.Errors, isPrinted)
}

// readsAsDamaged is false where the run itself is in trouble, or where the runner starts a retried test
// again and again, and ends it once.
func (c *checker) readsAsDamaged() bool {
	read := c.printout.Read.Report
	showsAttempts := len(c.withoutAttempts()) < len(read.Tests)
	return c.roomForStandIns() == 0 && !read.Trusted() && len(read.Errors) == 0 && !showsAttempts
}

func (c *checker) whyNotGreen() string {
	read := c.printout.Read.Report
	if len(read.Errors) > 0 {
		return "failed: " + read.Errors[0].String()
	}
	if reasons := read.Explain(); len(reasons) > 0 {
		return "untrusted: " + reasons[0]
	}
	return string(read.Verdict())
}
