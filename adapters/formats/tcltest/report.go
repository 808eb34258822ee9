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
	span     result.Span
	text     lines.Text // of the last section
	latest   heading    // the furthest in tcltest's order, among the suspect lines too
	// suspect starts at a line that is either quoted in a value or, if the report was cut, the rest of the run.
	suspect   []lines.Line
	bytes     int
	closing   string // the name in the last suspect line, if that may be the closing banner
	restarted bool   // a suspect line is the start of the report's own test
	hasty     bool   // it was cut, or is likely quoted itself, so no line is held as suspect
}

func (s *scanner) openReport() {
	running := s.nest.innermost()
	s.report = &report{hasty: s.rereading || !slices.ContainsFunc(s.banner.openers, func(o opener) bool {
		return o.framed || running != "" && o.names(running)
	})}
}

func (s *scanner) inReport(line lines.Line) {
	r := s.report
	// A closing banner has a blank line after it, and follows no body and no actual value.
	if r.closing != "" && unpadded(line.Text) == "" {
		for _, quoted := range r.suspect[:len(r.suspect)-1] {
			r.add(quoted)
		}
		r.span.Add(r.suspect[len(r.suspect)-1])
		s.closeReport(r.closing)
		return
	}
	heading, _ := readHeading(line.Text)
	r.latest = max(r.latest, heading)
	name, closes := s.closingName(line.Text)
	if r.closing = ""; closes && !r.latest.needsMore() {
		r.closing = name
	}
	switch {
	case closes && r.hasty:
		r.span.Add(line)
		s.closeReport(name)
	case len(r.suspect) == 0 && !closes && !resumesRun(line.Text):
		r.add(line)
	case r.hasty:
		s.closeReport("")
		s.afterBlank = true
		s.Line(line)
	default:
		r.suspect, r.bytes = append(r.suspect, line), r.bytes+len(line.Text)
		if len(r.suspect) > maxSuspectLines || r.bytes > maxSuspectBytes || (!closes || r.restarted) && s.outlives(line.Text) {
			s.abandonReport()
		}
	}
}

// tcltest 2.5.5:
//
//	==== basket-1.2 FAILED
func (s *scanner) closingName(text string) (string, bool) {
	name, opens := strings.CutPrefix(unpadded(text), bannerPrefix)
	name, ends := strings.CutSuffix(name, bannerSuffix)
	if !opens || !ends {
		return "", false
	}
	_, known := s.banner.choose(name)
	return name, known
}

func resumesRun(text string) bool {
	return readMark(text).kind != noMark || strings.HasPrefix(text, bannerPrefix) && unpadded(text) != headings[contents].text
}

// outlives reports whether text shows that no closing banner will come: the test that
// printed the report passes, or the report's own test is run again. A value may quote
// its start, so only a second banner or a summary after the start proves a rerun.
func (s *scanner) outlives(text string) bool {
	switch found := readMark(text); found.kind {
	case started, passed:
		_, open := s.nest.open[found.text]
		_, own := s.banner.choose(found.text)
		s.report.restarted = s.report.restarted || open && own && found.kind == started
		return open && !own && found.kind == passed
	case summarised:
		return s.report.restarted
	}
	title, ok := strings.CutPrefix(unpadded(text), bannerPrefix)
	return ok && slices.ContainsFunc(s.banner.openers, func(o opener) bool { return o.framed && o.title == title })
}

func (r *report) add(line lines.Line) {
	r.span.Add(line)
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
	s.report.suspect, s.report.closing, s.report.hasty, s.rereading = nil, "", true, true
	for _, line := range suspect {
		if s.unread == 0 && s.Idle() && unpadded(line.Text) != "" && readMark(line.Text).kind == noMark {
			s.unread = line.Number
		}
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
	test.Span = result.Lines(s.banner.held[opened.from].Number, max(s.banner.held[s.banner.end-1].Number, int(r.span.Last)))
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
