package pytest

import (
	"regexp"
	"strings"
	"time"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// part is a heading of what pytest prints after the tests. They come in this order, so one that goes back is a test's output.
type part uint8

const (
	inProgress part = iota
	inErrors
	inFailures
	inExtras // warnings, passes, durations and the reports of plugins
)

func partOf(title string) (part, bool) {
	switch title {
	case "ERRORS":
		return inErrors, true
	case "FAILURES":
		return inFailures, true
	case "XFAILURES", "PASSES", "XPASSES", "warnings summary", "tests coverage", "rerun test summary info":
		return inExtras, true
	}
	return inExtras, strings.HasPrefix(title, "xdist: ") || strings.HasPrefix(title, "slowest ") && strings.HasSuffix(title, " durations")
}

// section is the text of one failed report.
type section struct {
	title string // the headline of its test
	trace string
	file  string // of its test, if the progress tells
	how   outcome
	when  string // "setup", "teardown" or "collect" for an error
	used  bool
	span  result.Span
}

// pytest 9.1.1:
//
//	_______________________ ERROR at setup of test_withdraw ________________________
//	____________________ ERROR collecting broken/test_import.py ____________________
var errorTitles = [...]struct{ prefix, when string }{
	{"ERROR at setup of ", "setup"}, {"ERROR at teardown of ", "teardown"}, {"ERROR at call of ", "call"}, {"ERROR collecting ", "collect"},
}

func readErrorTitle(title string) (section, bool) {
	for _, known := range errorTitles {
		if rest, found := strings.CutPrefix(title, known.prefix); found {
			return section{title: strings.Clone(rest), how: errored, when: known.when}, true
		}
	}
	return section{}, false
}

// crashLine is all that --tb=line says of a failure, and it does not name the test.
//
//	/home/dev/project/tests/test_memo.py:7: ValueError: memo rejected
type crashLine struct {
	text    string
	message int // where that begins
	span    result.Span
}

// sections reads the parts between the progress and the short summary.
type sections struct {
	part      part
	all       []*section
	crashes   []crashLine
	open      *section
	text      lines.Text
	captured  bool // the lines are a test's output
	exposed   bool // some lines were
	durations map[string]time.Duration
}

// heading moves on to a later part.
func (s *sections) heading(next part) {
	if next > s.part || next == inExtras {
		s.close()
		s.part, s.captured = next, false
	}
}

func (s *sections) line(line lines.Line) {
	if title, found := ruleTitle(line.Text, '_'); found && !strings.HasPrefix(title, "_ _") && s.banner(title, line.Number) {
		return
	}
	// ----------------------------- Captured stdout call -----------------------------
	if title, found := ruleTitle(line.Text, '-'); found {
		if strings.HasPrefix(title, "Captured ") {
			s.captured, s.exposed = true, true
		}
		if s.captured || strings.HasPrefix(title, "generated ") || strings.HasPrefix(title, "coverage: ") {
			s.close()
		}
		// With an older pytest-cov, only this rule ends the captured output of the last test.
		s.captured = s.captured && !strings.HasPrefix(title, "coverage: platform ")
	}
	switch {
	case s.part == inFailures && (len(s.all) == 0 || s.all[len(s.all)-1].how == errored):
		if at := framePlace.FindStringIndex(line.Text); at != nil {
			s.crashes = append(s.crashes, crashLine{strings.Clone(line.Text), at[1], result.At(line.Number)})
		}
	case s.open == nil:
		s.timing(line.Text)
	// [gw1] linux -- Python 3.12.15 /opt/toolchain/bin/python3.12
	case s.text.Empty() && strings.HasPrefix(line.Text, "[gw"):
	default:
		s.quote(line)
	}
}

// quote adds a line to the text of the failure that is being read, if one is.
func (s *sections) quote(line lines.Line) {
	if s.open != nil {
		s.text.Add(line)
		s.open.span.Add(line)
	}
}

// partsReports knows the rules that stand between reports, and before each kind of their output.
func partsReports(text string) bool {
	if title, found := ruleTitle(text, '-'); found {
		return strings.HasPrefix(title, "Captured ")
	}
	title, found := ruleTitle(text, '_')
	return found && !strings.HasPrefix(title, "_ _")
}

func (s *sections) banner(title string, line int) bool {
	next, isError := readErrorTitle(title)
	switch {
	case s.part == inFailures:
		next = section{title: strings.Clone(title), how: failed}
	case s.part != inErrors || !isError:
		return false
	}
	s.close()
	s.open, s.captured, next.span = &next, false, result.At(line)
	s.all = append(s.all, s.open)
	return true
}

func (s *sections) close() {
	if s.open != nil {
		s.open.trace = plain(s.text.String())
		s.open = nil
		s.text.Reset()
	}
}

func (s *sections) titles() map[string]bool {
	titles := make(map[string]bool, len(s.all))
	for _, section := range s.all {
		titles[parentTitle(section.title)], titles[section.title] = true, true
	}
	return titles
}

// 0.01s call     tests/test_crates.py::Crates::test_sizes
var durationLine = regexp.MustCompile(`^(\d+\.\d+s) (?:setup|call|teardown) +(.+)$`)

func (s *sections) timing(text string) {
	if s.part != inExtras || s.captured || text == "" || !isDigit(text[0]) {
		return
	}
	if match := durationLine.FindStringSubmatch(text); match != nil {
		if s.durations == nil {
			s.durations = map[string]time.Duration{}
		}
		took, _ := time.ParseDuration(match[1])
		s.durations[withoutGroup(match[2])] += took
	}
}

// The place of a frame, under each style of --tb:
//
//	tests/test_memo.py:7: ValueError
//	tests/test_labels.py:6: in test_label
var framePlace = regexp.MustCompile(`(?m)^([^\s>].*?\.py):\d+:(?: |$)`)

// id makes up the node id of a test that only its section names. The first frame is mostly in the test's own file.
func (s *section) id() string {
	classes, parameters, _ := strings.Cut(s.title, "[")
	if parameters != "" {
		parameters = "[" + parameters
	}
	file := s.file
	if match := framePlace.FindStringSubmatch(s.trace); file == "" && match != nil {
		file = match[1]
	}
	return strings.ReplaceAll(file, `\`, "/") + "::" + strings.ReplaceAll(classes, ".", "::") + parameters
}

// parentTitle removes the description of a subtest, as in "Crates.test_sizes [small] (size=1)".
func parentTitle(title string) string {
	at := strings.IndexAny(title, " [")
	if at > 0 && title[at] == '[' {
		at = strings.Index(title, "] (") + 1
		if message := strings.Index(title, "] [") + 1; at == 0 || message > 0 && message < at {
			at = message
		}
	}
	if at > 0 && at+1 < len(title) && (title[at+1] == '(' || title[at+1] == '[') {
		return title[:at]
	}
	return title
}
