package result

import "fmt"

// Runs says what counts where one output holds the same tests twice.
type Runs string

// With RunsUndecided the last run gives the tests, and a failure that it replaces makes the result untrusted.
const (
	RunsUndecided Runs = ""
	LastRun       Runs = "last"
	AllRuns       Runs = "all"
)

// ParseRuns reads the choice as users spell it.
func ParseRuns(word string) (Runs, error) {
	if runs := Runs(word); runs == LastRun || runs == AllRuns {
		return runs, nil
	}
	return "", fmt.Errorf("unknown choice of runs %q: use last or all", word)
}

// noteReplaced keeps the runs that were replaced. The bytes cannot tell a rerun
// from a loop over settings, so only the user may let a later run erase a failure.
func (r *Report) noteReplaced(runs []*run, rerunOf map[*run]*run, choice Runs) {
	if len(rerunOf) == 0 {
		return
	}
	numbers := map[*run]int{}
	for _, one := range runs {
		if len(one.tests) > 0 || one.ending.Stated != 0 {
			numbers[one] = len(numbers) + 1
		}
	}
	doubts := 0
	for _, earlier := range runs {
		later := rerunOf[earlier]
		if later == nil {
			continue
		}
		old := earlier.report(false)
		if choice == RunsUndecided && old.Verdict() != VerdictPassed && doubts < maxDoubts {
			doubts++
			text := fmt.Sprintf(
				"run %d (%s) did not pass, and run %d (%s) looks like its rerun: "+
					"count only the later with --runs last, or both with --runs all",
				numbers[earlier], old.Counts, numbers[later], later.report(false).Counts)
			doubt := Doubt{Kind: ReplacedRun, Text: text, Span: earlier.ending.Span}
			r.Doubts = append(r.Doubts, doubt.From(earlier.source.Stream))
		}
		r.Supersede(old)
	}
}

// Supersede keeps what is still shown of a run that no longer counts.
func (r *Report) Supersede(old *Report) {
	r.Superseded = append(r.Superseded, old.Superseded...)
	r.Superseded = append(r.Superseded, &Report{
		Tests: old.Failures(), Counts: old.Counts, Uncounted: old.Uncounted, Errors: old.Errors, Doubts: old.Doubts,
		SummaryDetected: old.SummaryDetected, Format: old.Format, Confidence: old.Confidence, ExitCode: old.ExitCode,
	})
}

// Repeated tells of each report whether a later one of the same folder ran its tests again.
func Repeated(reports []*Report, folders []string) []bool {
	runs := make([]*run, len(reports))
	for i, report := range reports {
		ending := Ending{Complete: report.SummaryDetected}
		runs[i] = &run{source: Source{Stream: folders[i]}, tests: report.Tests, ending: ending}
	}
	rerunOf, repeated := reruns(runs), make([]bool, len(runs))
	for i, one := range runs {
		repeated[i] = rerunOf[one] != nil
	}
	return repeated
}
