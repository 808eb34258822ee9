package plan

import (
	"os"
	"slices"

	"runparity/adapters/result"
)

// ReportsVariable names the folder to which an embedded reporter diverts the runner's own report files.
const ReportsVariable = "RUNPARITY_REPORTS"

// ReportsFolder makes a folder to which one process of a retry can write its reports.
func (r *Request) ReportsFolder() (string, error) { return os.MkdirTemp(r.Scratch, "reports-") }

// DivertsReports reports whether the plan must keep the runner from writing to its usual report files.
func (r *Request) DivertsReports() bool { return r.Rerun && r.Additions != AddNothing }

// Shared is what a runner has one of, however many of its processes a plan starts.
type Shared struct {
	Reports       []string `json:"reports"` // files that it writes anew each time
	CoverageLimit bool     `json:"coverageLimit"`
}

// WhyIndivisible says why the suite cannot be split over several processes, or is empty if it can.
func (s Shared) WhyIndivisible(request *Request, processes int) string {
	switch {
	case processes < 2:
		return ""
	case s.CoverageLimit:
		return "each process would hold its own part of the coverage to the suite's limit; leave the limit out"
	case len(s.Reports) > 0 && !request.Rerun:
		return "each process would overwrite " + s.Reports[0] + "; leave that report out"
	default:
		return ""
	}
}

// Prepend returns the setting that puts an entry first in a variable's list.
func (c Command) Prepend(variable, entry, separator string) string {
	if rest := c.Getenv(variable); rest != "" {
		entry += separator + rest
	}
	return variable + "=" + entry
}

// Finished reports whether a run reached its summary, with nothing amiss but tests that failed.
// It is the Process.RanAll of a runner that plans its tests, or that a failure does not stop.
func Finished(report *result.Report) bool {
	unfinished := func(test *result.Test) bool { return test.RawStatus() == result.Unfinished }
	whole := report.SummaryDetected && report.Trusted() && len(report.Errors) == 0
	return whole && !slices.ContainsFunc(report.Tests, unfinished)
}
