package tcltest

import (
	"fmt"
	"path"
	"strings"

	"runparity/adapters/result"
)

// run turns marks into events. It lasts until a summary: that of a test file
// run alone, or the one after the last file of runAllTests.
type run struct {
	emit       result.Emit
	afterError bool // the run before this one reported a file's error
	progress
}

type progress struct {
	open       bool
	inSuite    bool // between the first line of runAllTests and its "Tests ended"
	testsDir   string
	workingDir string
	file       string
	fileIsMute bool // the current file has named no test
	mutedFiles bool // some file named none, as one does that sets its own verbosity
	owing      int  // files that were started, and owe their totals
	erred      bool
	keepsAll   bool // the log has lost its blank lines, so they tell nothing
	seen       result.Counts

	first       string // the first test
	cutReport   bool   // a report had no closing banner
	lastSummary mark   // in a suite, the overall one only if "Sourced" follows

	running   *result.Test
	abandoned bool           // running cannot have passed in silence
	undecided []*result.Test // running when their file erred; only the summary tells whether they passed
	unframed  []*result.Test // failures that look quoted; only the summary tells whether they count
}

func (r *run) add(m mark) {
	if m.kind == errorsListed {
		r.errorsListed(m.line)
		return
	}
	if m.kind == suiteOpened && (r.inSuite || r.named()) {
		r.cut()
	}
	if m.kind == filesCounted && !r.open {
		return
	}
	if m.kind == started || m.isOutcome() {
		r.noticeRerun(m)
	}
	r.open = true
	if m.isOutcome() {
		r.outcome(m)
		return
	}
	switch m.kind {
	case started:
		r.settle()
		r.running, r.abandoned, r.fileIsMute = &result.Test{Name: m.text, File: r.file, Span: result.At(m.line)}, m.abandoned, false
		r.emit.Start(r.running)
	case suiteOpened:
		r.inSuite = true
	case suiteLocated:
		r.testsDir = m.text
	case suiteWorksIn:
		r.workingDir = m.text
	case fileOpened:
		r.mutedFiles = r.mutedFiles || r.fileIsMute
		r.file, r.fileIsMute = r.locate(m.text), true
		if m.owesTotals {
			r.owing++
		}
	case fileAborted:
		r.emit.Doubt(result.NotAllRan, m.line, "a file gave up before its tests ran: "+m.text)
		if !r.inSuite {
			r.cut()
		}
	case suiteEnded:
		r.inSuite, r.keepsAll = false, !m.framed
	case fileErred, fileCrashed:
		r.fail(m)
	case summarised:
		r.lastSummary = m
		if !r.inSuite && r.owing == 0 {
			r.summarise(m)
		}
	case filesCounted:
		if r.lastSummary.kind == summarised && r.lastSummary.line == m.line-1 {
			if m.files < r.owing {
				r.emit.Doubt(result.CutShort, m.line, fmt.Sprintf("%d test files started, but only %d gave their totals", r.owing, m.files))
			}
			r.summarise(r.lastSummary)
		}
	}
}

// noticeRerun ends a file's run if it broke off in a test, and its first test comes again.
func (r *run) noticeRerun(m mark) {
	brokenOff := r.cutReport || m.kind == started && r.running != nil && r.abandoned
	if brokenOff && !r.inSuite && m.text == r.first {
		r.cut()
	}
	if r.first == "" {
		r.first = m.text
	}
}

func (r *run) named() bool { return r.seen.Total() > 0 || r.running != nil }

// locate spells a file from the working folder, if the tests are below it.
func (r *run) locate(name string) string {
	if below, ok := strings.CutPrefix(r.testsDir, r.workingDir+"/"); ok && r.workingDir != "" {
		return path.Join(below, name)
	}
	return name
}

func (r *run) outcome(m mark) {
	test := m.test
	r.fileIsMute = false
	if r.file != "" {
		test.File = r.file
	}
	if m.abandoned {
		r.cutReport = true
		r.emit.Doubt(result.CutShort, m.line, fmt.Sprintf("the report of %q has no closing banner", test.Name))
	}
	wasStarted := r.running != nil && r.running.Name == test.Name && !m.unstarted
	if wasStarted {
		test.Span, r.running = test.Span.With(r.running.Span), nil
	}
	r.settle()
	if !wasStarted && m.kind == failed && !m.framed {
		r.unframed = append(r.unframed, test)
	} else {
		r.finish(test)
	}
}

func (r *run) finish(test *result.Test) {
	r.seen.Add(test.Status, 1)
	r.emit.Test(test)
}

// settle finishes a test that the run went past. Without -verbose pass, that is how a test passes.
func (r *run) settle() {
	if r.running != nil {
		r.finishSilent(r.running, !r.abandoned)
		r.running = nil
	}
}

func (r *run) finishSilent(test *result.Test, passes bool) {
	if test.Status = result.Passed; !passes {
		test.MarkUnfinished()
	}
	r.finish(test)
}

func (r *run) fail(m mark) {
	if r.running != nil && !r.abandoned {
		r.undecided, r.running = append(r.undecided, r.running), nil
	}
	r.settle()
	if m.kind == fileErred {
		m.err.File = r.file
	}
	r.erred = true
	r.emit.Error(*m.err)
	if m.kind == fileCrashed && r.file == "" {
		r.cut()
	}
}

// errorsListed covers a log whose head, with the errors themselves, is missing.
func (r *run) errorsListed(line int) {
	if !r.open && !r.afterError {
		r.emit.Error(result.RunError{Message: "some test files exited with errors", Span: result.At(line)})
		r.emit.End(result.Ending{Complete: true, Part: true})
	}
}

func (r *run) summarise(m mark) {
	claim := m.totals.Counts
	r.abandoned = r.abandoned || claim.Passed == 0
	r.settle()
	accounted := claim.Passed >= r.seen.Passed+len(r.undecided)
	for _, test := range r.undecided {
		r.finishSilent(test, accounted)
	}
	if claim.Failed > r.seen.Failed || r.keepsAll {
		for _, test := range r.unframed {
			r.finish(test)
		}
	}
	if m.totals.total != claim.Total() {
		r.emit.Doubt(result.TotalsDisagree, m.line, fmt.Sprintf("the summary has a total of %d, but counts %d outcomes", m.totals.total, claim.Total()))
	}
	// Tests that -match or -skip leave out are counted and never named.
	quiet := result.SetOf(result.Skipped)
	if r.seen.Passed == 0 || r.mutedFiles || r.fileIsMute {
		quiet |= result.SetOf(result.Passed)
	}
	scope := r.testsDir
	if scope == "" {
		scope = m.text
	}
	r.close(result.Ending{Complete: true, Claim: claim, Stated: result.AllStatuses, Quiet: quiet, Scope: scope, Span: result.At(m.line)})
}

// cut closes a run that has no summary.
func (r *run) cut() {
	if !r.open {
		return
	}
	for _, test := range r.unframed {
		r.finish(test)
	}
	for _, test := range r.undecided {
		r.finishSilent(test, false)
	}
	r.abandoned = true
	r.settle()
	r.close(result.Ending{Scope: r.testsDir})
}

func (r *run) close(ending result.Ending) {
	r.emit.End(ending)
	r.afterError, r.progress = r.erred, progress{}
}
