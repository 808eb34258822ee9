package pytest

import (
	"fmt"
	"regexp"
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

	header     bool // it opened with a banner
	width      int  // of that
	quiet      bool // it is known to have none, which a log that has lost its top is not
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

// announce takes the banner, which -q leaves out.
func (r *run) announce(banner string) { r.header, r.width = true, len(banner) }

// line reads any line but a banner or a summary.
func (r *run) line(line lines.Line) {
	text := line.Text
	r.at = result.Lines(line.Number, max(line.Number, r.wrappedTo))
	if title, found := ruleTitle(text, '='); found && isHeading(title) {
		r.heading(title)
		return
	}
	if title, found := ruleTitle(text, '!'); found && (isStop(title) || !r.exposed()) {
		r.sections.close()
		r.closing.stop(title, line.Number)
		return
	}
	if !r.sections.captured {
		r.closing.complain(text, r.at)
	} else if (r.closing.listing || r.closing.stopped) && partsReports(text) {
		// No report follows the closing lines, so a test printed them.
		r.closing.forget()
	}
	switch internal, isInternal := strings.CutPrefix(text, internalPrefix); {
	case isInternal && !r.sections.captured:
		r.internal.AddString(strings.TrimPrefix(internal, " "))
		r.internalAt = r.internalAt.Near(r.at)
	case r.closing.listing && r.closing.list(text, r.at):
	case r.sections.part != inProgress:
		r.sections.line(line)
	case r.running():
		r.inProgress(text)
	}
}

func isHeading(title string) bool {
	_, isPart := partOf(title)
	return isPart || title == listingTitle
}

func (r *run) heading(title string) {
	r.progress.settle()
	next, isPart := partOf(title)
	if isPart {
		r.sections.heading(next)
	} else {
		r.sections.close()
		r.closing.listed, r.closing.counts = nil, tally{}
		if r.sections.captured {
			r.closing.forget()
		}
	}
	r.closing.listing = !isPart
}

// platform linux -- Python 3.12.15, pytest-9.1.1, pluggy-1.7.0
var platformLine = regexp.MustCompile(`^platform \S+ -- Python (.*?), pytest-([^,]+),`)

func (r *run) inProgress(text string) {
	if r.header && !r.progress.collected.stated && len(r.tests) == 0 {
		if collected, found := readCollection(text); found {
			r.progress.collected, r.progress.dots = collected, 0
			return
		}
		if rootdir, found := strings.CutPrefix(text, "rootdir: "); found {
			r.rootdir, _, _ = strings.Cut(rootdir, ", ")
		} else if match := platformLine.FindStringSubmatch(text); match != nil {
			r.python, r.version = match[1], match[2]
		}
	}
	r.progress.line(text, r.at)
}

// running reports that nothing has been printed of what follows the tests.
func (r *run) running() bool {
	return r.sections.part == inProgress && !r.closing.listing && !r.closing.stopped
}

// uncaptured reports that tests run, but with no marks of progress, as under -s.
func (r *run) uncaptured() bool {
	return r.progress.mark == noMark && (r.progress.collected.selected > 0 || r.quiet) && !r.closing.stopped
}

// exposed reports whether the tests' own output may stand among pytest's lines.
func (r *run) exposed() bool { return r.sections.exposed || r.uncaptured() }

// mayBeOver reports whether nothing more of the run need come, since -qq prints no summary.
func (r *run) mayBeOver() bool {
	return !r.header && r.progress.ended && !r.sections.exposed
}

// mayPrint reports whether the summary is of the run's kind: -q leaves out its rules together with the banner.
func (r *run) mayPrint(stated summary) bool {
	return stated.ruled && !r.quiet || !stated.ruled && !r.header
}

// objection says how a summary disagrees with the lines before it.
func (r *run) objection(stated summary) string {
	failures, ended := stated.reports.failures(), r.endsEarly(stated)
	switch {
	case failures == 0 && (r.progress.letters.failures() > 0 || len(r.sections.all) > 0):
		return "the summary counts no failure, but the output shows one"
	case !ended && r.progress.mark == partWay && failures == 0:
		return "the summary comes before the progress reached 100%"
	case !r.exposed():
		return ""
	case r.progress.midTest() && !ended:
		return "the summary comes before the outcome of " + r.progress.current
	}
	return r.miscount(stated.reports, ended)
}

func (r *run) endsEarly(stated summary) bool {
	// pytest 4 does not say that -x stopped it.
	letters := r.progress.letters
	atFailure := letters.failures() > 0 && stated.reports.covers(letters)
	return r.closing.stopped || stated.collectedOnly || !r.internal.Empty() || atFailure
}

// miscount says how totals differ from the best count that the run itself has shown.
func (r *run) miscount(reports tally, ended bool) string {
	switch {
	case len(r.tests) > 0 && r.header:
		if !reports.covers(r.reports) {
			return "the summary does not count the results above it"
		}
	case r.progress.mark == allDone && !r.progress.noisy && len(r.tests) == 0:
		if !reports.covers(r.progress.letters) {
			return "the summary does not count the progress above it"
		}
	case !r.progress.collected.allows(reports, ended || r.progress.mark == allDone):
		selected := r.progress.collected.selected
		return fmt.Sprintf("pytest collected %d tests, but the summary counts %d", selected, reports.total())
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
		// An argument that is not found keeps every test from running.
		printedByTest := strings.Contains(complaint.Message, "not found: ") && r.exposed() && reports[passed] > 0
		if !printedByTest {
			r.emit.Error(complaint)
		}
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
	shown := &r.progress
	allLettered := shown.mark == allDone && !shown.noisy && shown.letters[passed] == reports[passed]
	namesNone := len(r.tests) == 0 && len(r.closing.listed) == 0
	if !r.header && allLettered && namesNone {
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
