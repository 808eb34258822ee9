package ctrf

import (
	"fmt"
	"time"

	"runparity/adapters/result"
)

// RunExtra is the "extra" object of a run.
type RunExtra struct {
	Run    *Run    `json:"runparity.run"`
	Phases []phase `json:"runparity.phases,omitempty"`
}

// ExtraOf describes all of a report but its tests and totals.
func ExtraOf(report *result.Report) RunExtra {
	return RunExtra{Run: runOf(report), Phases: phasesOf(report)}
}

// Run is what runparity knows of a run and CTRF has no key for.
type Run struct {
	Verdict         result.Verdict    `json:"verdict"`
	Trusted         bool              `json:"trusted"`
	Reasons         []string          `json:"reasons"`
	Errors          []string          `json:"errors"`
	SummaryDetected bool              `json:"summaryDetected"`
	Format          string            `json:"format"`
	Confidence      result.Confidence `json:"confidence"`
	ExitCode        *int              `json:"exitCode"`
	Mode            string            `json:"mode"`
	TTY             string            `json:"tty"`

	Doubts        []result.Doubt    `json:"doubts,omitempty"` // one for each reason
	ErrorDetails  []result.RunError `json:"errorDetails,omitempty"`
	Unnamed       []result.Status   `json:"unnamed"` // statuses with more tests in the summary than in the list
	Uncounted     []result.Status   `json:"uncounted,omitempty"`
	RunnerVersion string            `json:"runnerVersion,omitempty"`
	Started       time.Time         `json:"started,omitzero"`
	DurationNs    int64             `json:"durationNs,omitzero"`
	Superseded    []supersededRun   `json:"superseded,omitempty"`
}

func runOf(report *result.Report) *Run {
	run := &Run{
		Verdict: report.Verdict(), Trusted: report.Trusted(), Reasons: report.Explain(), SummaryDetected: report.SummaryDetected,
		Format: report.Format, Confidence: report.Confidence, ExitCode: report.ExitCode, Mode: report.Mode, TTY: report.TTY,
		Doubts: report.AllDoubts(), ErrorDetails: report.Errors, RunnerVersion: report.RunnerVersion,
		Started: report.Started.UTC(), DurationNs: report.Duration.Nanoseconds(), Superseded: supersededOf(report),
	}
	for _, err := range report.Errors {
		run.Errors = append(run.Errors, err.String())
	}
	run.Unnamed, run.Uncounted = (result.AllStatuses &^ report.FullyNamed()).List(), report.Uncounted.List()
	return run
}

// doubtsOf goes by the reasons, which an older report has alone, and which a person may have edited.
func doubtsOf(reasons []string, typed []result.Doubt) (doubts []result.Doubt) {
	for i, sentence := range reasons {
		if i < len(typed) && typed[i].String() == sentence {
			doubts = append(doubts, typed[i])
		} else {
			doubts = append(doubts, result.ParseDoubt(sentence))
		}
	}
	return doubts
}

// Restore emits the run's errors and returns its ending. The verdict is derived
// again, so an edited report is green only if nothing in it says otherwise.
func (e RunExtra) Restore(emit result.Emit, claim result.Counts, at result.Span) result.Ending {
	r := e.Run
	own := &result.Report{
		Counts: claim, Uncounted: result.SetOf(r.Uncounted...), Errors: r.ErrorDetails, ExitCode: r.ExitCode,
		Mode: r.Mode, TTY: r.TTY, Started: r.Started, Duration: time.Duration(r.DurationNs), Phases: restorePhases(e.Phases),
		Superseded: restoreSuperseded(r.Superseded),
	}
	if len(r.ErrorDetails) != len(r.Errors) {
		own.Errors = nil
		for _, message := range r.Errors {
			own.Errors = append(own.Errors, result.RunError{Message: message})
		}
	}
	if !r.Trusted {
		own.Doubts = doubtsOf(r.Reasons, r.Doubts)
		if own.Trusted() {
			own.Doubt(result.Reported, "the report says that it is not trusted")
		}
	}
	switch derived := own.Verdict(); {
	case derived == result.VerdictPassed && r.Verdict != derived:
		own.Doubt(result.Reported, "the report's verdict is not passed, but it shows no cause")
	case r.Verdict != derived && r.Verdict != "":
		own.Doubt(result.TotalsDisagree, fmt.Sprintf("the report's verdict is %s, but what it holds makes it %s", r.Verdict, derived))
	}
	own.PlaceAll(at) // the spans that it states are lines of another capture
	for _, err := range own.Errors {
		emit.Error(err)
	}
	ending := result.Ending{
		Complete: r.SummaryDetected, Claim: claim, Stated: result.AllStatuses, Quiet: result.SetOf(r.Unnamed...),
		Version: r.RunnerVersion, Format: r.Format, Confidence: r.Confidence, Restored: own,
	}
	if r.Unnamed == nil {
		ending.Quiet = result.AllStatuses
	}
	return ending
}
