package pytest

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// run is what the console has shown of one session.
type run struct {
	*ledger
	progress progress
	sections sections
	closing  closing

	header     bool
	bare       bool
	version    string
	python     string
	rootdir    string
	internal   lines.Text // the lines of an INTERNALERROR
	internalAt result.Span

	at        result.Span // the line that is being read
	wrappedTo int         // the last line that was joined to the one before it
}

func newRun(emit result.Emit) *run {
	opened := &run{ledger: newLedger(emit)}
	opened.progress.ledger = opened.ledger
	return opened
}

// exposed reports whether the tests' own output may stand among pytest's lines.
func (r *run) exposed() bool {
	return r.sections.exposed || r.progress.mark == noMark && r.progress.collected.selected > 0 && !r.closing.stopped
}

// mayBeOver reports whether nothing more of the run need come, since -qq prints no summary.
func (r *run) mayBeOver() bool {
	return !r.header && r.progress.ended && !r.sections.exposed
}

// objection says how a summary disagrees with the lines before it.
func (r *run) objection(stated summary) string {
	letters, collected := r.progress.letters, r.progress.collected
	reports, ended := stated.reports, r.closing.stopped || stated.collectedOnly || !r.internal.Empty()
	switch {
	case reports.failures() == 0 && (letters.failures() > 0 || len(r.sections.all) > 0):
		return "the summary counts no failure, but the output shows one"
	case !ended && r.progress.mark == partWay && reports.failures() == 0:
		return "the summary comes before the progress reached 100%"
	case !r.exposed():
		return ""
	case r.progress.midTest() && !ended:
		return "the summary comes before the outcome of " + r.progress.current
	case len(r.tests) > 0 && r.header:
		if reports[passed] != r.reports[passed] || reports.failures() < r.reports.failures() {
			return "the summary does not count the results above it"
		}
	case r.progress.mark == allDone && !r.progress.noisy && len(r.tests) == 0:
		if reports[passed] != letters[passed] || reports.failures() < letters.failures() {
			return "the summary does not count the progress above it"
		}
	case collected.stated && (reports[passed] > collected.selected || !ended && r.progress.mark != allDone && reports.total() < collected.selected):
		return fmt.Sprintf("pytest collected %d tests, but the summary counts %d", collected.selected, reports.total())
	}
	return ""
}

// finish emits the run. stated is nil if it has no summary.
func (r *run) finish(stated *summary) {
	r.progress.settle()
	r.sections.close()
	verbose := len(r.tests) > 0
	reports, summaryAt := r.progress.letters, result.Span{}
	if stated != nil {
		reports, summaryAt = stated.reports, stated.span
	}
	collectionErrors := r.emitErrors(reports, summaryAt)
	r.bookListed(verbose, stated)
	r.attachSections(stated, collectionErrors)

	unnamed := r.unnamed(reports, collectionErrors, verbose, stated)
	ending := result.Ending{
		Complete: stated != nil, Stated: result.AllStatuses, Quiet: result.AllStatuses,
		Bare: r.bare, Scope: r.scope(), Version: r.version, Span: summaryAt,
	}
	if verbose && r.header {
		// A module that is skipped whole has no line.
		ending.Quiet = result.SetOf(result.Skipped)
	}
	for how, count := range unnamed {
		if status := outcome(how).status(); status != result.Other {
			ending.Claim.Add(status, count)
		}
	}
	// The report copies each id, so what else holds them goes first.
	r.byID, r.failures, r.sections.all = nil, nil, nil
	for _, test := range r.tests {
		if test.Status == result.Other {
			test.MarkUnfinished()
		}
		if took, timed := r.sections.durations[test.ID]; timed {
			test.Took(took)
		}
		ending.Claim.Add(test.Status, 1)
		r.emit.Test(test)
	}
	r.emit.End(ending)
}

// scope keeps apart the runs of one project under several Pythons, as tox and nox make them.
func (r *run) scope() string {
	if r.rootdir == "" {
		return ""
	}
	return r.rootdir + " " + r.python
}

// emitErrors reports what failed outside the tests, and returns how many collectors did.
func (r *run) emitErrors(reports tally, summaryAt result.Span) int {
	if r.closing.interruption != "" {
		r.emit.Doubt(result.Interrupted, r.closing.interruptedAt, "pytest was interrupted: "+r.closing.interruption)
	}
	for _, complaint := range r.closing.complaints {
		r.emit.Error(complaint)
	}
	if trace := plain(r.internal.String()); trace != "" {
		_, last, _ := cutLast("\n"+trace, "\n")
		r.emit.Error(result.RunError{Message: "pytest had an internal error: " + last, Trace: trace, Span: r.internalAt})
	}
	told := 0
	for _, section := range r.sections.all {
		if section.when == "collect" {
			r.emit.At(section.span).Error(collectionError(section.title, causeOf(section.trace), section.trace))
			section.used = true
			told++
		}
	}
	// The short summary lists the errors of collection first.
	count, seen := max(told, r.progress.collected.errors, r.closing.collectionErrors), 0
	if shown := r.progress; !r.header && shown.mark == allDone && !shown.noisy && len(r.tests) == 0 && shown.letters[passed] == reports[passed] && len(r.closing.listed) == 0 {
		// Under -q, errors that have no letter are all that tells of them.
		count = max(count, reports[errored]-shown.letters[errored])
	}
	r.closing.listed = slices.DeleteFunc(r.closing.listed, func(line listedLine) bool {
		if line.how != errored {
			return false
		}
		id, message := line.split(r.knows)
		if seen >= count && (strings.Contains(id, "::") || !strings.HasSuffix(id, ".py")) {
			return false
		}
		if seen++; seen > told {
			r.emit.At(line.span).Error(collectionError(id, message, ""))
		}
		return true
	})
	if count > max(told, seen) {
		r.emit.At(summaryAt).Error(collectionError("", "", ""))
	}
	return max(count, seen)
}

func (r *run) knows(id string) bool { return r.byID[id] != nil }

// unnamed returns how many of the counted reports stand for tests that the console does not name.
func (r *run) unnamed(reports tally, collectionErrors int, verbose bool, stated *summary) tally {
	if stated != nil {
		reports[errored] -= collectionErrors
	}
	for how := range reports {
		if reports[how] -= r.reports[how]; stated == nil {
			reports[how] = max(reports[how], 0)
		}
	}
	subtests := r.subtests || stated != nil && stated.subtests
	if verbose {
		// Skipped subtests are counted, though capturing may swallow their lines.
		if subtests && !r.progress.collected.parallel {
			reports[skipped] = min(reports[skipped], r.progress.collected.skipped)
			reports[xfailed] = min(reports[xfailed], 0)
		}
		return reports
	}
	// A test that fails only in its teardown or in subtests is also counted for its call.
	twice, unsure := 0, max(reports[errored], 0)
	for _, failure := range r.failures {
		switch {
		case r.hasCall(failure.test):
			continue
		case failure.subtest || failure.section != nil && failure.section.when == "teardown":
			twice++
		case failure.section == nil:
			unsure++
		}
		delete(r.uncalled, failure.test)
	}
	if collected := r.progress.collected; collected.stated {
		excess := len(r.tests) + reports.total() - twice - collected.selected - collected.skipped
		if unsure = max(0, min(unsure, excess)); subtests {
			reports[skipped] -= max(0, min(reports[skipped], excess-unsure))
		}
		twice += unsure
	}
	for _, how := range [...]outcome{passed, xpassed, xfailed, skipped} {
		taken := max(0, min(twice, reports[how]))
		reports[how], twice = reports[how]-taken, twice-taken
	}
	return reports
}
