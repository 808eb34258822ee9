package trx

import (
	"fmt"
	"regexp"

	"runparity/adapters/formats/dotnet"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

// summary is the <ResultSummary>. MSTest.exe writes it before the results, so it is weighed at the end.
type summary struct {
	span    result.Span
	outcome string
	infos   []result.RunError

	counted                       bool
	total, passed, failed, errors int
}

// <ResultSummary outcome="Failed"><Counters total="3" passed="1" failed="2" error="0" timeout="0" … />    VSTest 18
func (r *reader) readSummary(start xmlscan.Token) error {
	s, first := &r.summary, r.scanner.Opened()
	s.outcome, s.span = start.Attributes.Get("outcome"), r.scanner.Since(first)
	return r.scanner.Children(start, nil, func(child xmlscan.Token) error {
		switch a := child.Attributes; child.Name {
		case "Counters":
			s.counted, s.span = a.Has("total"), s.span.With(r.scanner.Since(r.scanner.Opened()))
			s.total, s.passed = a.Count("total"), a.Count("passed", "passedButRunAborted")
			s.failed, s.errors = a.Count("failed", "timeout", "aborted"), a.Count("error")
		case "RunInfos":
			return r.scanner.Each(child, "RunInfo", r.readInfo)
		}
		return r.scanner.Discard(child)
	})
}

// <RunInfo outcome="Error"><Text>The active test run was aborted. Reason: Test host process crashed</Text></RunInfo>
func (r *reader) readInfo(start xmlscan.Token) error {
	word, first := start.Attributes.Get("outcome"), r.scanner.Opened()
	if runOutcomes[word] == finished {
		return r.scanner.Discard(start)
	}
	var shape result.Shape
	err := r.scanner.Children(start, nil, func(child xmlscan.Token) error {
		text, err := r.scanner.Text(child)
		switch child.Name {
		case "Text":
			shape.Message = dotnet.Tidy(text)
		case "Exception":
			shape.Trace = dotnet.Tidy(text)
		}
		return err
	})
	info := dotnet.RunError("", shape, "the run had an error", r.scanner.Since(first))
	// xUnit.net has one for each failed test, which need not be kept where the results came first.
	if r.seen.Failed == 0 || !repeatsFailure.MatchString(info.Message) {
		r.summary.infos = append(r.summary.infos, info)
	}
	return err
}

// [xUnit.net 00:00:00.51]     Shop.CartTests.Rounds [FAIL]    xunit.runner.visualstudio 2.4
// Exit code indicates failure: '2'. Please refer to …         Microsoft.Testing.Platform 1.7, where 2 is a failed test
var repeatsFailure = regexp.MustCompile(`^\[xUnit\.net [\d:.]+\] .* \[FAIL\]$|^Exit code indicates failure: '2'`)

// runOutcome is what a word of TestOutcome means for a whole run, or for a message about it.
type runOutcome uint8

const (
	unknown     runOutcome = iota
	finished               // nothing is said against the run
	failed                 // which a failed test explains
	aborted                // a failure of its own
	interrupted            // no result yet
)

var runOutcomes = map[string]runOutcome{
	"Completed": finished, "Passed": finished, "Warning": finished, "Inconclusive": finished,
	"Failed": failed, "Error": failed, "NotRunnable": failed,
	"Aborted": aborted, "Timeout": aborted, "PassedButRunAborted": aborted,
	"InProgress": interrupted, "Pending": interrupted, "NotExecuted": interrupted, "Disconnected": interrupted,
}

// reportErrors emits what failed outside the tests. Only in a whole report does a failure lack its cause.
func (r *reader) reportErrors(whole bool) {
	s := r.summary
	for _, info := range s.infos {
		r.fail(info)
	}
	outcome, message := runOutcomes[s.outcome], ""
	switch {
	case r.runErrors > 0:
	case outcome == aborted:
		message = "the run's outcome is " + s.outcome
	case !whole:
	case s.errors > r.words["Error"]: // xUnit.net 3 counts failed cleanups so, and shows them nowhere
		message = fmt.Sprintf("the summary counts errors outside the tests (%d), and shows none", s.errors-r.words["Error"])
	case outcome == failed && r.seen.Failed == 0:
		message = fmt.Sprintf("the run's outcome is %s, though no test failed", s.outcome)
	}
	if message != "" {
		r.fail(result.RunError{Message: message, Span: s.span})
	}
}

func (r *reader) end() {
	s, emit := r.summary, r.emit.At(r.summary.span)
	switch outcome := runOutcomes[s.outcome]; {
	case !s.counted:
		emit.Doubt(result.CutShort, 0, "the report has no <ResultSummary> with <Counters>")
	case outcome == unknown:
		emit.Doubt(result.UnknownOutcome, 0, fmt.Sprintf("the run has the unknown outcome %q", s.outcome))
	case outcome == interrupted:
		emit.Doubt(result.Interrupted, 0, fmt.Sprintf("the run's outcome is %s, so it did not finish", s.outcome))
	case r.words["PassedButRunAborted"] > 0:
		emit.Doubt(result.Interrupted, 0, "the run was aborted after some of its tests had passed")
	}
	ending := result.Ending{Complete: true, Scope: r.assembly}
	if s.counted {
		ending.Claim, ending.Stated = r.claim(), result.SetOf(result.Passed, result.Failed, result.Skipped)
	}
	emit.End(ending)
}

// claim reads the counters. VSTest fills only the total and those of passes and failures, so the rest are skips.
func (r *reader) claim() result.Counts {
	s := r.summary
	total := s.total
	claim := result.Counts{Passed: s.passed, Failed: s.failed}
	// The counters of these outcomes mean other things to other writers, or stay 0.
	claim.Failed += r.words["Error"] + r.words["InProgress"]
	// VSTest 18 counts a parent beside its inner results, though its console does not. Later versions agree with that.
	if total == r.seen.Total()+r.parents.Total() {
		total = r.seen.Total()
		claim.Passed, claim.Failed = max(0, claim.Passed-r.parents.Passed), max(0, claim.Failed-r.parents.Failed)
	}
	claim.Skipped = max(0, total-claim.Total()-r.seen.Other)
	return claim
}
