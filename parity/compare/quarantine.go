package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/match"
)

// Quarantines reports whether the entry names a test and is meant for its failure.
func (a Allowance) Quarantines() bool {
	namesTest := strings.Trim(a.Test, "*") != ""
	forFailure := a.Class == "" || a.Class == Regressed
	return namesTest && forFailure && a.Field+a.Capture+a.Probe == ""
}

// Quarantine returns the entry that keeps a test's failure in a cell from failing a gate, or nil.
// The test should be a report's own, since an entry may use its runner id. A nil list has no entries.
func (l *AllowList) Quarantine(test *result.Test, cell capture.Cell) *Allowance {
	if l == nil || test.Name == "" {
		return nil
	}
	for i := range l.entries {
		if entry := &l.entries[i]; !entry.expired && entry.names(test, cell) && !adapters.Crashed(test) {
			return &entry.Allowance
		}
	}
	return nil
}

func (e *allowEntry) names(test *result.Test, cell capture.Cell) bool {
	if !e.mayName(test) || !e.Quarantines() {
		return false
	}
	return e.covers(AllowQuery{Tests: []*result.Test{test}, Class: Regressed, Cell: cell.String()})
}

// mayName rules out most tests by the two ends of the pattern, before their full names are spelled.
func (e *allowEntry) mayName(test *result.Test) bool {
	opening, ending, outermost := e.opening, e.ending, test.Name
	if len(test.Suite) > 0 {
		outermost = test.Suite[0]
	}
	// A full name has more before the test's own name, and after its outermost suite.
	mayEnd := strings.HasSuffix(test.Name, ending) || strings.HasSuffix(ending, test.Name) ||
		strings.HasSuffix(test.ID, ending)
	if !mayEnd {
		return false
	}
	return strings.HasPrefix(test.Name, opening) || strings.HasPrefix(test.ID, opening) ||
		strings.HasPrefix(outermost, opening) || strings.HasPrefix(opening, outermost)
}

// Entry is a quarantine, in force or not.
type Entry struct {
	*Allowance
	Expired bool
	entry   *allowEntry
}

// Quarantines lists the entries that are meant for the failure of a test, in the order of their file.
func (l *AllowList) Quarantines() (entries []Entry) {
	for i := 0; l != nil && i < len(l.entries); i++ {
		if entry := &l.entries[i]; entry.Quarantines() {
			entries = append(entries, Entry{&entry.Allowance, entry.expired, entry})
		}
	}
	return entries
}

// Among returns those of a run's tests that the entry names, whatever their outcome.
func (e Entry) Among(tests []*result.Test, cell capture.Cell) (named []*result.Test) {
	for _, test := range tests {
		if e.entry.names(test, cell) {
			named = append(named, test)
		}
	}
	return named
}

// Gate is what is left of a run's failures once the quarantined ones are set aside.
type Gate struct {
	// Verdict is the run's own, or passed if nothing is amiss but quarantined failures.
	Verdict     result.Verdict
	Quarantined []Quarantined
	Failing     []*result.Test // the failed tests that no entry covers
	// Trouble says what is amiss beyond failed tests, which no entry can cover. It is empty if nothing is.
	Trouble string
}

// Quarantined is a failed test with the entry that covers it, or the subtest through which it failed.
type Quarantined struct {
	Test *result.Test
	By   *Allowance
}

// Gate judges a stored run. A nil list has no entries.
func (l *AllowList) Gate(past *history.History, run *history.Run) (Gate, error) {
	if run.Verdict == result.VerdictPassed {
		return Gate{Verdict: run.Verdict}, nil
	}
	report, err := past.Failures(run)
	if err != nil {
		return Gate{}, err
	}
	return l.GateReport(past, run, report)
}

// GateReport is Gate for a caller that has loaded the run's report, or its Failures.
func (l *AllowList) GateReport(past *history.History, run *history.Run, report *result.Report) (Gate, error) {
	gate, covering := Gate{Verdict: report.Verdict(), Trouble: troubleBeyondTests(report)}, l.Covering(report, run.Cell)
	for _, test := range report.Failures() {
		if entry := covering[test]; entry != nil {
			gate.Quarantined = append(gate.Quarantined, Quarantined{test, entry})
		} else {
			gate.Failing = append(gate.Failing, test)
		}
	}
	if gate.Trouble != "" || len(gate.Failing) > 0 || len(gate.Quarantined) == 0 {
		return gate, nil
	}
	whole, err := past.Report(run)
	if err != nil {
		return gate, err
	}
	gate.Trouble, err = hiddenByFailures(past, run, whole)
	if err == nil && gate.Trouble == "" {
		gate.Verdict = result.VerdictPassed
	}
	return gate, err
}

// Covering gives each failure its entry, or nil. A parent that only fails through its subtests has theirs.
func (l *AllowList) Covering(report *result.Report, cell capture.Cell) map[*result.Test]*Allowance {
	parents, failures := adapters.FailedParents(report), report.Failures()
	onlyParent := func(test *result.Test) bool { return parents[test] && !adapters.Crashed(test) }
	covering := map[*result.Test]*Allowance{}
	// By a parent's key: the entry of its subtests, or nil once one of them has none.
	within := map[string]*Allowance{}
	for _, test := range failures {
		if onlyParent(test) {
			continue
		}
		covering[test] = l.Quarantine(test, cell)
		for key := range adapters.Enclosing(test) {
			if entry, met := within[key]; !met || entry != nil {
				within[key] = covering[test]
			}
		}
	}
	for _, test := range failures {
		if onlyParent(test) {
			covering[test] = within[test.Key()]
		}
	}
	return covering
}

// troubleBeyondTests gives the plainest reason why a report's failed tests are not the whole story.
func troubleBeyondTests(report *result.Report) string {
	reasons, failures := report.Explain(), report.Failures()
	crash := slices.IndexFunc(failures, adapters.Crashed)
	phase := slices.IndexFunc(report.Phases, func(phase result.Phase) bool {
		return phase.Command != "" && phase.Verdict != result.VerdictPassed && phase.Counts.Failed == 0
	})
	switch {
	case len(report.Errors) > 0:
		return report.Errors[0].String()
	case len(reasons) > 0:
		return reasons[len(reasons)-1] // where a missing shard is told
	case crash >= 0:
		return fmt.Sprintf("%q crashed or hung", failures[crash].FullName())
	case report.Counts.Failed > len(failures):
		return "the output does not name " + terminal.Count(report.Counts.Failed-len(failures), "failed test")
	case report.Uncounted.Has(result.Failed):
		return "the output does not name every failed test"
	case phase >= 0:
		return "the phase " + report.Phases[phase].Name + " did not pass"
	case report.Verdict() == result.VerdictFailed && len(failures) == 0:
		return fmt.Sprintf("the exit code is %d", *report.ExitCode)
	}
	return ""
}

const goOn = ": leave out -x, --bail or -failfast, and give cargo --no-fail-fast"

// From this code on a shell tells of a timeout, a command that did not start, or a signal.
const firstShellCode = 124

// hiddenByFailures looks for what a failure would explain away: a crash after the summary,
// another step of a script, or an early stop.
func hiddenByFailures(past *history.History, run *history.Run, report *result.Report) (string, error) {
	recording, err := past.Recording(run)
	if err != nil {
		return "", err
	}
	codes := []*int{report.ExitCode}
	for _, process := range recording.Captures {
		codes = append(codes, process.Exit.Code)
	}
	for _, code := range codes {
		// Some runners exit with their number of failures.
		if code != nil && (*code < 0 || *code >= firstShellCode) && *code != report.Counts.Failed {
			return fmt.Sprintf("the exit code %d tells of more than a failed test", *code), nil
		}
	}
	step, err := otherStep(past, run, recording, report)
	switch {
	case step != "" || err != nil:
		return step, err
	case run.Partial: // the whole run that it repeats speaks for the other tests
		return "", nil
	case report.Counts.Passed == 0:
		return "no test passed", nil
	case report.RanAll:
		return skippedCalls(past, run, report)
	case run.Runner != "" && !run.IsLog():
		return "the runner may have stopped at a quarantined failure" + goOn, nil
	}
	for _, process := range recording.Captures {
		stopped, err := adapters.SaysStopped(process.Console)
		if stopped || err != nil {
			return "the runner stopped at a quarantined failure" + goOn, err
		}
	}
	earlier, err := predecessors(past, run, report)
	return shortfall(report, earlier), err
}

// predecessors returns the earlier runs of a job, newest first. A log that lacks tests
// is of another job to the history, so for a log they are the logs that name its last failure.
func predecessors(past *history.History, run *history.Run, report *result.Report) (earlier []*history.Run, err error) {
	if !run.IsLog() {
		return past.Earlier(run)
	}
	failures := report.Failures()
	timeline, err := past.Timeline(history.NameOf(failures[len(failures)-1]), history.Filter{Label: run.Label})
	for _, outcome := range slices.Backward(timeline) {
		log := outcome.Run
		alike := log.IsLog() && log.Label == run.Label && log.Cell == run.Cell
		if alike && log.Group != run.Group && log.Started.Before(run.Started) {
			earlier = append(earlier, log)
		}
	}
	return earlier, err
}

// otherStep is for a wrapper that failed: it must have done no more than pass the failure of its tests on.
func otherStep(
	past *history.History, run *history.Run, recording *capture.Recording, report *result.Report,
) (string, error) {
	attached := callsIn(report) > 0
	if run.IsLog() || run.Runner != "" && !attached {
		return "", nil
	}
	const advice = "another step may have failed, so run the tests alone: after them the script "
	for _, process := range recording.Captures {
		if process.Exit.Code == nil || process.Exit.Succeeded() {
			continue
		}
		after, err := adapters.AftermathOf(process, report.Counts.Failed)
		if err != nil {
			return "", err
		} else if !attached && !after.Known {
			continue
		}
		unusual, err := notInLastGreen(past, run, after.Lines)
		switch {
		case err != nil:
			return "", err
		case len(unusual) > 0:
			return fmt.Sprintf("%sprinted %q", advice, unusual[0]), nil
		case after.OddExit:
			return fmt.Sprintf("%sexited with %d", advice, *process.Exit.Code), nil
		}
	}
	return "", nil
}

// notInLastGreen leaves out the lines that the run's job also printed when it last passed, as in cleaning up.
func notInLastGreen(past *history.History, run *history.Run, printed []string) ([]string, error) {
	if len(printed) == 0 {
		return nil, nil
	}
	earlier, err := past.Earlier(run)
	green := slices.IndexFunc(earlier, func(before *history.Run) bool { return before.Verdict == result.VerdictPassed })
	if err != nil || green < 0 {
		return printed, err
	}
	recording, err := past.Recording(earlier[green])
	if err != nil {
		return nil, err
	}
	unusual := map[string]bool{}
	for _, line := range printed {
		unusual[match.Mask(line)] = true
	}
	markUsual := func(line lines.Line) { delete(unusual, match.Mask(line.Text)) }
	for _, process := range recording.Captures {
		err = cmp.Or(err, capture.EachLine(process.Console, markUsual))
	}
	return slices.DeleteFunc(printed, func(line string) bool { return !unusual[match.Mask(line)] }), err
}

// skippedCalls is for a script that starts several runners, and may end with the first that fails.
// It is held against the largest run of its job since the last green one.
func skippedCalls(past *history.History, run *history.Run, report *result.Report) (string, error) {
	if callsIn(report) == 0 {
		return "", nil
	}
	earlier, err := past.Earlier(run)
	largest := run
	for _, before := range earlier {
		if before.Counts.Total() > largest.Counts.Total() {
			largest = before
		}
		if before.Verdict == result.VerdictPassed {
			break
		}
	}
	if err != nil || largest == run {
		return "", err
	}
	whole, err := past.Report(largest)
	if err != nil || callsIn(whole) <= callsIn(report) {
		return "", err
	}
	return fmt.Sprintf("the script may have ended at a quarantined failure: it started %s, and in run %d it started %d",
		terminal.Count(callsIn(report), "runner"), largest.ID, callsIn(whole)), nil
}

// callsIn counts the runners behind a wrapper. Beside those, the tests that were read from its console count as one.
func callsIn(report *result.Report) int {
	calls := map[uint16]bool{}
	for _, test := range report.Tests {
		calls[test.Call] = true
	}
	if len(calls) == 1 {
		delete(calls, 0)
	}
	return len(calls)
}

// shortfall holds a run whose runner does not say that all tests ran against the earlier runs of its job.
// Fewer tests than last time are a sign of a stop. So are fewer than in the last
// green run, if it ends with a failure: it may have stopped there every time since.
func shortfall(report *result.Report, earlier []*history.Run) string {
	ran := func(counts result.Counts) int { return counts.Passed + counts.Failed }
	mayHaveStopped := endsAtFailure(report)
	for _, before := range earlier {
		if ran(report.Counts) < ran(before.Counts) {
			return fmt.Sprintf("it may have stopped at a quarantined failure: it ran %s, and run %d ran %d",
				terminal.Count(ran(report.Counts), "test"), before.ID, ran(before.Counts))
		}
		if before.Verdict == result.VerdictPassed || !mayHaveStopped {
			break
		}
	}
	return ""
}

// endsAtFailure reports whether nothing passed after the last failure, but in its own file.
func endsAtFailure(report *result.Report) bool {
	failures := report.Failures()
	last := failures[len(failures)-1]
	return !slices.ContainsFunc(report.Tests[slices.Index(report.Tests, last):], func(test *result.Test) bool {
		return test.Status == result.Passed && (test.File == "" || test.File != last.File)
	})
}
