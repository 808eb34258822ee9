package tcltest

import (
	"path"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const testExtension = ".test"

// scanner turns lines into marks. It is in one of three states: in a failure's
// report, holding lines that may be a banner, or reading plain lines.
type scanner struct {
	nest       nest
	report     *report
	banner     banner
	afterBlank bool
	// rereading is set for the lines after a report that was never closed. None is held a second time.
	rereading bool
	unread    int // the first of those that proved to follow the run, and so reached no other format

	extensions []string // of test files, while runAllTests lists them
	listing    bool
	lastFile   string
	took       mark

	previous   string // the plain line before this one
	previousAt int
	trace      lines.Text
	traceKind  markKind // fileErred or fileCrashed while an error's text is being read
	traceHead  string
	traceAt    result.Span
	inPrefixed bool // see prefixedError
}

func (s *scanner) Line(line lines.Line) {
	framed := s.afterBlank
	s.afterBlank = unpadded(line.Text) == ""
	if s.report != nil {
		s.inReport(line)
	} else if !s.inBanner(line, framed) {
		s.plain(line, framed)
	}
}

func (s *scanner) Idle() bool {
	return s.report == nil && (s.banner.summarised || s.traceKind != fileErred && s.nest.idle())
}

func (s *scanner) End() {
	if s.report != nil {
		s.abandonReport()
	}
	if s.report == nil && s.banner.endsLikeOne() {
		s.openReport()
	}
	if s.report != nil {
		s.closeReport("")
	}
	s.release(len(s.banner.held))
	s.closeTrace()
	s.nest.end()
	if emit := s.nest.run.emit; s.unread > 0 {
		emit.Doubt(result.Damaged, s.unread, "a failure's report was never closed, so what follows the run here was not read")
		emit.End(result.Ending{Complete: true, Part: true})
	}
}

// plain reads a line that is no part of a failure's report.
func (s *scanner) plain(line lines.Line, framed bool) {
	line.Text = unpadded(line.Text)
	if s.prefixedError(line) {
		return
	}
	found := readMark(line.Text)
	if found.kind == noMark && s.namesFile(line.Text) {
		found = mark{kind: fileOpened, text: line.Text}
	}
	if found.kind == noMark {
		s.output(line)
		return
	}
	found.framed, found.line = framed, line.Number
	if found.test != nil {
		found.test.Span = result.At(line.Number)
	}
	s.closeTrace()
	switch found.kind {
	case timed:
		s.took = found
		return
	case fileErred:
		s.traceKind, s.traceHead, s.traceAt = fileErred, found.text, result.At(line.Number)
		return
	case suiteMatches:
		for _, pattern := range strings.Fields(found.text) {
			s.extensions = append(s.extensions, path.Ext(strings.Trim(pattern, "{}")))
		}
		return
	case suiteOpened, suiteEnded:
		s.extensions, s.listing = nil, false
	case suiteBegan:
		s.listing, s.lastFile = true, ""
	case fileOpened:
		s.lastFile = found.text
	}
	s.send(found)
}

func (s *scanner) send(found mark) {
	if found.isOutcome() && s.took.kind == timed && s.took.text == found.text {
		found.test.Took(s.took.test.Duration)
		found.test.Span = found.test.Span.With(s.took.test.Span)
		s.took = mark{}
	}
	s.nest.add(found)
}

// namesFile reports whether text is the bare file name that runAllTests prints before each file.
func (s *scanner) namesFile(text string) bool {
	if !s.listing {
		return false
	}
	extension := path.Ext(text)
	if extension == "" || extension != testExtension && !slices.Contains(s.extensions, extension) {
		return false
	}
	return text[0] != ' ' && !strings.ContainsAny(text, "/:\t") && !strings.HasSuffix(text, " "+s.lastFile)
}

// output follows the tests' own output for the text of an error.
//
//	invalid command name "loadPalette"
//	    while executing
//	"loadPalette sunset"
//	    (file "alpha.test" line 8)
func (s *scanner) output(line lines.Line) {
	opensTrace := line.Text == "    while executing" || line.Text == "    invoked from within" && s.traceKind == noMark
	if opensTrace && s.traceKind != fileErred {
		s.trace.Reset()
		s.traceKind, s.traceHead, s.traceAt = fileCrashed, s.previous, result.At(s.previousAt)
	}
	s.previous, s.previousAt = line.Text, line.Number
	if s.traceKind == noMark {
		return
	}
	s.trace.Add(line)
	s.traceAt.Add(line)
	if file, ok := readFileFrame(line.Text); ok && s.traceKind == fileCrashed {
		s.sendError(file)
	}
}

func (s *scanner) closeTrace() {
	if s.traceKind == fileErred {
		s.sendError("")
	}
	s.trace.Reset()
	s.traceKind, s.previous, s.previousAt = noMark, "", 0
}

func (s *scanner) sendError(file string) {
	err := &result.RunError{Message: s.traceHead, File: file, Trace: strings.TrimRight(s.trace.String(), "\n"), Span: s.traceAt}
	if strings.TrimSpace(err.Message) == "" {
		err.Message = "the file raised an error"
	}
	s.nest.add(mark{kind: s.traceKind, err: err})
	s.traceKind = noMark
}
