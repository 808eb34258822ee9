package audit

import (
	"cmp"
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/harness/parsers"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
)

// Severity says how bad a misreading is.
type Severity uint8

// The worst comes first.
const (
	FalseGreen Severity = iota
	Crash
	WrongStatus
	Lost
	Invented
	WrongText
)

func (s Severity) String() string {
	return [...]string{"false-green", "crash", "wrong-status", "lost", "invented", "wrong-text"}[s]
}

// MarshalText gives the word.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// nothing is what a side has of a test that it lacks.
const nothing = "nothing"

// fault is one thing that a parser has wrong in one recording.
type fault struct {
	severity  Severity
	id        string // the parser's, if it has an entry; empty for the whole run
	want, got string
	name      string        // to look for in the log
	of        result.Status // the true status of the test, if it is one
	hung      bool
	ofMessage bool

	in     *recording
	expect truth.Expect // as the parser was held to it
}

func byGravity(a, b fault) int { return cmp.Or(bySeverity(a, b), failuresFirst(a, b)) }

func bySeverity(a, b fault) int { return cmp.Compare(a.severity, b.severity) }

func failuresFirst(a, b fault) int {
	rank := func(f fault) int {
		if f.of == result.Failed {
			return 0
		}
		return 1
	}
	return rank(a) - rank(b)
}

// judge returns the faults of an output, the worst first. The truth is a golden file to package compare.
func (h *habits) judge(r *recording, output *external.Output) (faults []fault) {
	if crash := output.Crash; crash != nil {
		if !crash.Hung && r.ownReading() == nil {
			return nil // to refuse a log that holds no result is right
		}
		got := parsers.Describe(crash)
		return []fault{{severity: Crash, want: "a result", got: got, hung: crash.Hung, in: r, expect: h.owed(r)}}
	}
	p := h.respell(r, output)
	golden := compare.WitnessOfTruth(&p.expect, nil)
	options := compare.Options{Golden: true, KnownIDs: true, Witnesses: []*compare.Witness{golden}}
	green := false
	for _, change := range compare.Outputs(external.NoResult(), p.output, options).Changes {
		switch {
		case change.FalseGreen:
			green = true
		case change.Before != nil || change.After != nil:
			faults = append(faults, p.faultOfTest(change))
		case change.Differences[0].Field != "verdict" || h.isFalseAlarm(r, p.output):
			differs := change.Differences[0]
			faults = append(faults, fault{severity: WrongStatus, want: differs.Before, got: differs.After})
		}
	}
	for _, test := range p.mangled {
		name, id := test.Name, p.ids[p.partner[test]]
		faults = append(faults, fault{severity: WrongText, id: name, want: name, got: id, name: name, of: test.Status})
	}
	if green || isRed(r.expect) && !r.isDisguise() && h.saysGreenBySilence(p.output) {
		faults = turnedGreen(faults)
	} else if own, contradicts := h.contradiction(r, p.output); contradicts {
		// A result that contradicts itself is not trusted, which is how a saved case can tell.
		faults, p.expect.Trusted = append(faults, own), new(true)
	}
	for i := range faults {
		faults[i].in, faults[i].expect = r, p.expect
	}
	slices.SortStableFunc(faults, byGravity)
	return faults
}

// contradiction finds a verdict or totals that belie the tests beside them.
func (h *habits) contradiction(r *recording, output *external.Output) (_ fault, found bool) {
	doubts := output.Report.Doubts
	at := slices.IndexFunc(doubts, func(doubt result.Doubt) bool { return doubt.Kind == result.TotalsDisagree })
	switch {
	case at < 0 || output.JSON == nil || brokeOff(r.expect):
		return fault{}, false
	case output.Said.Status == result.Passed && isRed(r.expect):
		return greenRun, true
	default:
		// Elsewhere the runner's totals may rightly differ from a list, by a parent, a file or a retry.
		isSure := r == h.plain() && len(h.extras) == 0
		listed := result.Tally(output.Report.Tests).String()
		return fault{severity: WrongStatus, want: listed, got: "otherwise (" + doubts[at].Text + ")"}, isSure
	}
}

// isFalseAlarm is asked of another verdict than the true one. A parser that sees no pass may well be unsure.
func (h *habits) isFalseAlarm(r *recording, output *external.Output) bool {
	return !isRed(r.expect) && (h.givesPasses() || output.Verdict() == result.VerdictFailed)
}

// saysGreenBySilence is for a parser that lists failures alone.
func (h *habits) saysGreenBySilence(output *external.Output) bool {
	return h.onlyFailures && output.JSON != nil && !output.Yields() && !output.Concludes
}

var greenRun = fault{severity: FalseGreen, want: result.Failed.String(), got: result.Passed.String()}

// turnedGreen blames the failure that the parser has wrong, or else the whole run.
func turnedGreen(faults []fault) []fault {
	at := slices.IndexFunc(faults, func(f fault) bool { return f.of == result.Failed })
	if at < 0 {
		return append(faults, greenRun)
	}
	faults[at].severity = FalseGreen
	return faults
}

func (p *respelt) faultOfTest(change compare.Change) fault {
	test, entry := change.Before, change.After
	if test == nil {
		return fault{severity: Invented, id: p.ids[entry], want: nothing, got: compare.StatusWord(entry), name: entry.Name}
	}
	f := fault{severity: Lost, id: test.Name, want: test.Status.String(), got: nothing, name: test.Name, of: test.Status}
	if entry == nil {
		return f
	}
	f.severity, f.id, f.got = WrongStatus, p.ids[entry], compare.StatusWord(entry)
	switch {
	case len(change.Differences) > 0:
		f.severity, f.want, f.got = WrongText, test.Shape().Message, cmp.Or(change.Differences[0].After, nothing)
		f.ofMessage = true
	case test.Status == result.Failed && entry.Status == result.Passed:
		f.severity = FalseGreen
	}
	return f
}
