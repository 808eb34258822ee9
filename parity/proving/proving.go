// Package proving judges a reporter: it reads back what the reporter printed
// for runs whose truth is known, and compares meanings.
package proving

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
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
}

// errUnreadable says that even an ordinary run does not read back, so that no meaning can be judged.
var errUnreadable = errors.New("its output for an ordinary run reads back as no tests")

const (
	maxShownLines = 14 // of a reporter's output for one case
	maxNamedCases = 3
)

// Judge compares each reading with its truth. The first printout is an ordinary
// run: what the reporter leaves out there is its choice, and is not held against it.
func Judge(printouts []Printout) (*compare.Comparison, error) {
	ordinary := printouts[0]
	if !ordinary.Read.Yields() || ordinary.Read.Kind == external.Plain {
		return nil, errUnreadable
	}
	j := &judge{limits: limitsOf(ordinary), out: &compare.Comparison{Counts: map[compare.Class]int{}}, excused: map[string][]string{}}
	j.learnHabits(ordinary)
	for i, printout := range printouts {
		j.printout = printout
		j.out.Captures = append(j.out.Captures, compare.Capture{
			Name: printout.Case, Witness: witness,
			Before: compare.Summary{Verdict: printout.Truth.Verdict(), Counts: printout.Truth.Counts},
			After:  compare.Summary{Verdict: printout.Read.Verdict(), Counts: printout.Read.Report.Counts, Crash: printout.Crash},
		})
		first := len(j.out.Changes)
		j.judgeCase()
		if changes := j.out.Changes[first:]; len(changes) > 0 && changes[0].Crash == nil {
			usual := ordinary.Printed
			if i == 0 || changes[0].Name == "" {
				usual = nil
			}
			changes[0].Differences = append(changes[0].Differences, compare.Difference{Field: "output", After: ownLines(printout.Printed, usual)})
		}
	}
	for _, what := range j.excuses {
		j.out.Notes = append(j.out.Notes, what+" ("+terminal.List(j.excused[what], maxNamedCases)+")")
	}
	return j.out, nil
}

// MeantForPrograms reports whether a reading is of a machine-readable format, and not a lucky reading of prose.
func MeantForPrograms(read *external.Output) bool {
	_, known := formatLimits[read.Report.Format]
	return known || read.Report.Confidence == result.Exact
}

const witness compare.Source = "the suite"

type judge struct {
	limits   limits
	habits   map[string]bool // the aspects that the reporter keeps in an ordinary run
	printout Printout
	out      *compare.Comparison
	excuses  []string
	excused  map[string][]string // the cases, by excuse
}

func (j *judge) judgeCase() {
	switch printout := j.printout; {
	case printout.Crash != nil:
		j.blame(compare.Change{Class: compare.Regressed, Detail: "the reporter " + printout.Crash.Reason, Crash: printout.Crash})
	case printout.Read.Crash != nil:
		j.blame(compare.Change{Class: compare.Regressed, Detail: "on this output the parser " + printout.Read.Crash.Reason})
	case printout.Read.Kind == external.Totals:
		j.judgeTotals()
		j.judgeRun()
	default:
		j.judgeTests()
		j.judgeRun()
	}
}

func (j *judge) blame(change compare.Change) {
	change.Capture = j.printout.Case
	if change.FalseGreen {
		change.Witness = witness
	}
	if change.Before != nil || change.After != nil {
		j.out.Counts[change.Class]++
	}
	j.out.Changes = append(j.out.Changes, change)
}

// excuse lists a loss apart, as no fault of the reporter.
func (j *judge) excuse(what string) {
	if j.excused[what] == nil {
		j.excuses = append(j.excuses, what)
	}
	if !slices.Contains(j.excused[what], j.printout.Case) {
		j.excused[what] = append(j.excused[what], j.printout.Case)
	}
}

func (j *judge) cannotCarry(what string) { j.excuse(j.limits.name + " cannot carry " + what) }

// ownLines returns the lines that are particular to one output.
func ownLines(printed, usual []byte) string {
	common := strings.Split(match.MaskOutput(string(usual)), "\n")
	var own []string
	for line := range strings.Lines(string(printed)) {
		if line = strings.TrimSuffix(line, "\n"); !slices.Contains(common, match.MaskOutput(line)) {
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
