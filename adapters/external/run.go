package external

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/capture"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
)

// FormatName is the format of a run whose console the user's parser read.
const FormatName = "exec"

// AsRun returns the output as the result of a run. A comparison only asks what a parser said,
// but a run also needs evidence that this is sound and whole. printed is what the output was read from.
func (o *Output) AsRun(printed []byte, exit capture.Exit) *result.Report {
	report := o.Report
	report.Format = FormatName
	// Whatever it prints, it read a console.
	if o.Kind == Totals {
		report.Confidence = result.Scraped
	} else if report.Confidence != result.Scraped {
		report.Confidence = result.Parsed
	}
	switch {
	case o.Blank:
		report.Doubt(result.Reported, "the parser printed nothing")
	case o.Kind == Plain:
		report.Doubt(result.Reported, "the parser printed JSON with neither tests nor totals")
	case o.Kind == Nothing:
		report.Doubt(result.Reported, "the parser found no result")
	case o.Kind == Formatted:
		report.DoubtsFrom("the parser's output") // whose lines are not the console's
	default:
		o.weighJSON(printed, exit)
	}
	return report
}

// SawEnd reports whether the output has totals or "complete": true.
func (o *Output) SawEnd() bool { return o.complete || o.Report.SummaryDetected }

func (o *Output) weighJSON(printed []byte, exit capture.Exit) {
	report := o.Report
	if report.Trusted() {
		report.Doubts = o.flaws
	}
	if repeatsKey(printed) {
		report.Doubt(result.Damaged, "the parser's JSON holds a key twice, so one outcome hides another: print a list")
	}
	// A bare list reads the same wherever the run was cut. Only a runner that ended by itself vouches for it.
	report.SummaryDetected = o.SawEnd() || !exit.Killed()
	if !report.SummaryDetected && exit == (capture.Exit{}) {
		report.Doubt(result.NeedsExitZero, `the parser gives no totals or "complete": true, so the log may be cut`)
	}
}

func repeatsKey(printed []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(printed), jsontext.AllowInvalidUTF8(true))
	for {
		if err := decoder.SkipValue(); err != nil {
			return errors.Is(err, jsontext.ErrDuplicateName)
		}
	}
}

// notes is what an object says of its run beside its tests and counts.
type notes struct {
	total    *int
	error    string
	complete bool
}

// peek leaves the fields in place, to be compared.
func (n *notes) peek(fields object) {
	fields.peek("total totaltests numtotaltests tests", func(value any) bool {
		total, err := strconv.Atoi(jsonvalue.Text(value))
		if err == nil {
			n.total = &total
		}
		return err == nil
	})
	fields.peek("error", into(&n.error))
}

// flaws finds the contradictions that a comparison leaves to its witnesses.
func (r *runObject) flaws(report *result.Report) []result.Doubt {
	var found result.Report
	named, counts := result.Tally(report.Tests), report.Counts
	otherFailures := r.stated.Has(result.Failed) && r.claim.Failed != named.Failed
	if r.listed && (otherFailures || r.claim.Passed > 0 && named.Passed == 0) {
		found.Doubt(result.TotalsDisagree, fmt.Sprintf("the totals say %s, but the list has %s", r.claim, named))
	}
	// Some runners leave skipped tests out of their total.
	fits := r.total == nil || *r.total == counts.Total() || *r.total == counts.Passed+counts.Failed
	if !fits && !report.Uncounted.Has(result.Passed) {
		found.Doubt(result.TotalsDisagree, fmt.Sprintf("the total is %d, but the outcomes are %s", *r.total, counts))
	}
	if r.error != "" {
		found.Doubt(result.Reported, "the parser says: "+r.error)
	}
	return found.Doubts
}
