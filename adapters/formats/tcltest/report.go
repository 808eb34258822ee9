package tcltest

import (
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const (
	// A real report has at most a dozen sections; more are quoted in its values.
	maxSections = 64
	// How far to look for the closing banner past a line that reads like the run going on.
	maxSuspectLines = 1 << 16
	maxSuspectBytes = 8 << 20
)

// report is the text between a failure's two banners.
type report struct {
	sections []section
	text     lines.Text // of the last section
	// suspect starts at a line that is either quoted in a value or, if the report was cut, the rest of the run.
	suspect []lines.Line
	bytes   int
}

func (s *scanner) openReport() { s.report = &report{} }

func (s *scanner) inReport(line lines.Line) {
	r := s.report
	name, closes := s.closingName(line.Text)
	// A closing banner follows no body and no actual value, and a test's own opening banner means a rerun.
	if closes && (s.rereading || r.mayClose()) {
		for _, quoted := range r.suspect {
			r.add(quoted)
		}
		s.closeReport(name)
		return
	}
	switch {
	case len(r.suspect) == 0 && !closes && !resumesRun(line.Text):
		r.add(line)
	case s.rereading:
		s.closeReport("")
		s.afterBlank = true
		s.Line(line)
	default:
		r.suspect, r.bytes = append(r.suspect, line), r.bytes+len(line.Text)
		if len(r.suspect) > maxSuspectLines || r.bytes > maxSuspectBytes || s.restarts(line.Text) {
			s.abandonReport()
		}
	}
}

// tcltest 2.5.5:
//
//	==== basket-1.2 FAILED
func (s *scanner) closingName(text string) (string, bool) {
	name, opens := strings.CutPrefix(text, bannerPrefix)
	name, ends := strings.CutSuffix(name, bannerSuffix)
	if !opens || !ends {
		return "", false
	}
	_, known := s.banner.choose(name)
	return name, known
}

func resumesRun(text string) bool {
	return readMark(text).kind != noMark || strings.HasPrefix(text, bannerPrefix) && text != headings[contents].text
}

// restarts reports whether text begins the report's own test again, as when a rerun follows a cut log.
func (s *scanner) restarts(text string) bool {
	if found := readMark(text); found.kind == started {
		return found.text == s.nest.innermost()
	}
	title, ok := strings.CutPrefix(text, bannerPrefix)
	return ok && slices.ContainsFunc(s.banner.openers, func(o opener) bool { return o.framed && o.title == title })
}

// mayClose is false after a heading that another must follow.
func (r *report) mayClose() bool {
	for _, line := range slices.Backward(r.suspect[max(0, len(r.suspect)-maxBannerLines):]) {
		if heading, _ := readHeading(line.Text); heading != noHeading {
			return !heading.needsMore()
		}
	}
	return len(r.suspect) > maxBannerLines || len(r.sections) == maxSections || !r.sections[len(r.sections)-1].heading.needsMore()
}

func (r *report) add(line lines.Line) {
	heading, _ := readHeading(line.Text)
	if heading == noHeading || len(r.sections) == maxSections {
		r.text.Add(line)
		return
	}
	r.endSection()
	r.sections = append(r.sections, section{heading: heading, title: line.Text})
}

func (r *report) endSection() {
	if len(r.sections) > 0 && !r.text.Empty() {
		last := &r.sections[len(r.sections)-1]
		last.below = "\n" + r.text.String()
	}
	r.text.Reset()
}

// abandonReport stops waiting for a closing banner, and reads the suspect lines as the rest of the run.
func (s *scanner) abandonReport() {
	suspect := s.report.suspect
	s.report.suspect, s.rereading = nil, true
	for _, line := range suspect {
		s.Line(line)
	}
	s.rereading = false
}

// closeReport sends the failure. name is empty if no closing banner came.
func (s *scanner) closeReport(name string) {
	r, cut := s.report, name == ""
	r.endSection()
	if cut {
		name = s.banner.guessName(s.nest.innermost())
	}
	opened, _ := s.banner.choose(name)
	sections := unquoted(r.sections)
	test := &result.Test{Name: name, Status: result.Failed, File: opened.file, Line: opened.line}
	test.Edit().Shape = shapeOf(sections)
	test.Detail.Description = strings.Clone(s.banner.description(opened, name))
	found := mark{
		kind: failed, text: name, test: test, framed: opened.framed, abandoned: cut, line: s.banner.held[opened.at].Number,
		unstarted: slices.ContainsFunc(sections, func(part section) bool { return part.heading == setupFailed }),
	}
	s.report = nil
	s.release(opened.from)
	s.closeTrace()
	s.send(found)
}
