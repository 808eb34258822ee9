package pytest

import (
	"strings"
	"unicode/utf8"

	"runparity/adapters/lines"
)

// unwrapper joins the lines that name a test where a terminal broke them.
// pytest draws its rules as wide as the terminal, and lets a long id run over.
//
//	test_codes.py::TestGrantWithVerifier::test_accepts_a_code_that_matches_it PA
//	SSED [ 50%]
type unwrapper struct {
	*consoleParser
	width  int
	first  lines.Line // of a line that may go on
	joined lines.Text
}

func (u *unwrapper) Line(line lines.Line) {
	if !u.joined.Empty() {
		if u.standsAlone(line.Text) {
			u.flush()
		} else {
			u.joined.Write(line.Text)
			u.top().wrappedTo = line.Number
			if _, progress := cutMark(line.Text); progress != noMark || !u.fills(line.Text) {
				u.flush()
			}
			return
		}
	}
	if _, isRule := ruleTitle(line.Text, '='); isRule {
		u.width = utf8.RuneCountInString(line.Text)
	} else if u.fills(line.Text) && u.mayGoOn(line.Text) {
		u.first = line
		u.joined.Write(line.Text)
		return
	}
	u.consoleParser.Line(line)
}

func (u *unwrapper) Idle() bool { return u.joined.Empty() && u.consoleParser.Idle() }

func (u *unwrapper) End() {
	u.flush()
	u.consoleParser.End()
}

func (u *unwrapper) flush() {
	if !u.joined.Empty() {
		u.first.Text = u.joined.String()
		u.joined.Reset()
		u.consoleParser.Line(u.first)
	}
}

func (u *unwrapper) fills(text string) bool {
	return u.width > 0 && len(text) >= u.width && utf8.RuneCountInString(text) == u.width
}

// mayGoOn reports whether the line names a test, and lacks what ends such a line.
func (u *unwrapper) mayGoOn(text string) bool {
	if _, progress := cutMark(text); progress != noMark || len(u.open) == 0 || !strings.Contains(text, ".py:") {
		return false
	}
	if u.top().closing.listing {
		return !strings.Contains(text, " - ")
	}
	_, rest, _ := cutID(text)
	_, whole := readVerdict(rest)
	return u.top().sections.part == inProgress && !whole
}

// standsAlone reports whether pytest would begin a line so.
func (u *unwrapper) standsAlone(text string) bool {
	if text == "" || strings.Contains(text, ".py::") || opensRun(text) {
		return true
	}
	_, isRule := ruleTitle(text, '=')
	_, isLog := ruleTitle(text, '-')
	_, isListed := readListed(text)
	return isRule || isLog || isListed && u.top().closing.listing
}
