package pytest

import (
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// session is a run, with the evidence of which lines are its own. nesting.go acts on that.
type session struct {
	*run
	disputed *disputed
	later    []result.Event // of the sessions that ended within it, since it last went on

	underRule    bool // its last line was a rule such as "Captured stdout call"
	printed      bool // it opened right under such a rule of the session around it
	afterLetters bool // the progress of some other run stood before its banner
	ranOwnFile   bool // it named the file that pytester calls after its rootdir
	mayBeOuter   bool // it opened with letters that may well be those of the session around it

	before    lines.Line // what stood before the letters that opened it
	held      []heldLine
	heldBytes int
}

// disputed is a summary that disagrees with its run. It is the run's end only if no better one comes.
type disputed struct {
	stated    summary
	closing   closing
	objection string
}

func (s *session) read(line lines.Line) {
	s.line(line)
	s.underRule = s.sections.captured && partsReports(line.Text)
	if title, _ := ruleTitle(line.Text, '='); s.underRule || isHeading(title) {
		s.later = nil
	}
	if !s.ranOwnFile && len(s.tests) <= 1 && strings.Contains(line.Text, ".py") {
		name := s.temporaryName()
		s.ranOwnFile = name != "" && strings.Contains(line.Text, name+".py")
	}
}

// keep takes an event of a session within this one. No live view is told of those.
func (s *session) keep(event result.Event) {
	if event.Kind != result.TestStarted && event.Kind != result.TestPreviewed {
		event.Previewed = false
		s.later = append(s.later, event)
	}
}

// pytester gives each test a folder of its name: /tmp/pytest-of-dev/pytest-0/test_reports_failure0
var temporaryFolder = regexp.MustCompile(`[/\\]pytest-of-.*[/\\](\w+?)\d+$`)

// temporaryName returns the test whose temporary folder is the rootdir, if it is one.
func (s *session) temporaryName() string {
	if !strings.Contains(s.rootdir, "pytest-of-") {
		return ""
	}
	if match := temporaryFolder.FindStringSubmatch(s.rootdir); match != nil {
		return match[1]
	}
	return ""
}

// isPytesters tells a session within a test from a real run in a test's tmp_path, where no other run is open.
func (s *session) isPytesters() bool {
	return s.temporaryName() != "" && (s.afterLetters || s.ranOwnFile)
}

// quotes reports whether what stands before a banner makes it a line of a traceback or a message.
func (s *session) quotes(before string) bool {
	return !s.running() && before != "" && strings.Trim(before, "E> ") == ""
}

// showsQuietSession reports whether a line may be the first of a session under -q, which has no banner.
// A wrong guess is unwound.
func (s *session) showsQuietSession(text string, underBanner bool) bool {
	title, _ := ruleTitle(text, '=')
	if s.sections.captured {
		next, isPart := partOf(title)
		goesBack := isPart && next <= s.sections.part && next != inExtras
		return goesBack || opensLetters(text) || !s.header && onlyDots(text)
	}
	if !s.running() || !s.uncaptured() || s.progress.collected.parallel {
		return false
	}
	if title != "" {
		return underBanner && isHeading(title)
	}
	// Under -s the letters follow the outer file or id, and make the line too long or reach 100% too soon.
	body, progress := cutMark(text)
	if progress < partWay || strings.TrimRight(body, testLetters) == body {
		return false
	}
	file, letters, _ := readLetters(body)
	tooSoon := progress == allDone && letters.total() < s.progress.collected.selected
	return file == "" || len(text)-len(file) >= s.width || tooSoon
}

func onlyDots(text string) bool { return text != "" && strings.Trim(text, ".") == "" }

// owns reports whether the line just read is certain to be the session's, so that none up to it is handed back.
// A session tells of its failures even where no summary follows, as under -qq.
func (s *session) owns(text string) bool {
	if strings.HasPrefix(text, internalPrefix) {
		return s.header
	}
	failures := max(s.progress.letters.failures(), s.reports.failures())
	if s.mayBeOuter || s.progress.mark != allDone || failures == 0 {
		return false
	}
	if listed, found := readListed(text); found && s.closing.listing {
		id, _ := listed.split(s.knows)
		own := s.sections.all[:min(failures, len(s.sections.all), maxIDEndings)]
		return slices.ContainsFunc(own, func(failure *section) bool { return failure.title == headline(id) })
	}
	openedFailure := s.sections.open != nil && s.sections.text.Empty() && partsReports(text)
	return openedFailure && len(s.sections.all) <= failures
}

// fits reports whether a summary counts what an inner session has shown.
// amidProgress says that letters of the session around it may be glued to its own.
func (s *session) fits(stated summary, amidProgress bool) bool {
	reports, shown, ended := stated.reports, &s.progress, s.endsEarly(stated)
	switch {
	case s.quiet && amidProgress:
		return true
	case reports.total() == 0:
		// Before pytest 6.1, --collect-only ends so too.
		return true
	case s.quiet:
		letters := shown.letters
		return letters.total() == 0 && reports.failures() > 0 ||
			reports[passed] == letters[passed] && reports[failed] == letters[failed]
	case shown.mark != allDone && s.tooFewFor(reports):
		return false
	case len(s.tests) == 0 && (reports[passed] > shown.dots || !shown.collected.stated):
		return false
	}
	return s.objection(stated) == "" && s.miscount(reports, ended) == ""
}

func (s *session) tooFewFor(reports tally) bool {
	return s.progress.collected.stated && reports[passed]+reports[failed] > s.progress.collected.selected
}

// mayGoOnTo reports whether the lines that are held within the session could bring it to these totals.
func (s *session) mayGoOnTo(reports tally) bool {
	if reports.total() == 0 {
		return false
	}
	mayHaveStopped := reports.failures() > 0
	if s.running() {
		return s.exposed() && !s.tooFewFor(reports) && s.progress.collected.allows(reports, mayHaveStopped)
	}
	return s.miscount(reports, mayHaveStopped) == ""
}

func (s *session) conclude(stated summary, objection string) {
	if objection != "" {
		s.emit.Doubt(result.TotalsDisagree, int(stated.span.First), objection)
	}
	s.finish(&stated)
}

// stopShort emits a session that no summary has ended, and then the runs that followed it.
func (s *session) stopShort() {
	if s.disputed != nil && len(s.closing.listed) == 0 {
		s.closing = s.disputed.closing
		s.conclude(s.disputed.stated, s.disputed.objection)
	} else {
		if !s.header && s.progress.mark == allDone {
			const why = "the run has no summary: it was cut short, or pytest ran with -qq, which prints none"
			s.emit.Doubt(result.CutShort, 0, why)
		}
		s.finish(nil)
	}
	for _, event := range s.later {
		s.emit(event)
	}
}
