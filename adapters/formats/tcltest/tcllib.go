package tcltest

import (
	"cmp"
	"regexp"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Tcllib, and the projects that borrow its driver, run each file in an interpreter of its own and
// outlive its errors. "Sourced" then counts only the files that reached cleanupTests. Tcllib 2.0:
//
//	@@ Start 1798772439
//	@@ Testsuite modules/csv/csv.test
//	    Aborting the tests found in "csv.test"
//	@@ End 1798772439
var driverClock = regexp.MustCompile(`^@@ (Start|End) \d+$`)

func readDriverMark(text string) mark {
	if strings.HasPrefix(text, "    Aborting the tests found in ") {
		return mark{kind: fileAborted, text: strings.TrimSpace(text)}
	}
	if !strings.HasPrefix(text, "@@ ") {
		return mark{}
	}
	if file, ok := strings.CutPrefix(text, "@@ Testsuite "); ok {
		return mark{kind: fileOpened, text: strings.Trim(file, "{}"), owesTotals: true}
	}
	switch match := driverClock.FindStringSubmatch(text); {
	case match == nil:
		return mark{}
	case match[1] == "Start":
		return mark{kind: suiteOpened}
	default:
		return mark{kind: suiteEnded}
	}
}

// Each line of an error has a prefix, whether the file's setup caught it or the driver did.
//
//	SETUP Error (Testing): missing close-brace
//	@+
//	@|invalid command name "loadPalette"
const caughtOpening, caughtPrefix = "@+", "@|"

func cutSetupError(text string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(text, "SETUP Error ("); ok {
		_, rest, ok = strings.Cut(rest, "):")
	}
	return strings.TrimPrefix(rest, " "), ok
}

// prefixedError reports whether the line is part of such an error. The first line that is not ends it.
func (s *scanner) prefixedError(line lines.Line) bool {
	text, ok := cutSetupError(line.Text)
	if !ok && (s.inPrefixed || s.previous == caughtOpening) {
		text, ok = strings.CutPrefix(line.Text, caughtPrefix)
	}
	switch {
	case ok && s.inPrefixed:
		s.trace.AddString(text)
		s.traceAt.Add(line)
	case ok:
		// A package that does not load raises an empty error, after a line that says why.
		head := cmp.Or(text, strings.TrimSpace(strings.TrimPrefix(s.previous, caughtOpening)))
		at := result.At(line.Number)
		if text == "" {
			at = at.With(result.At(s.previousAt))
		}
		s.closeTrace()
		s.traceKind, s.traceHead, s.traceAt = fileErred, head, at
	case s.inPrefixed:
		s.closeTrace()
	}
	s.inPrefixed = ok
	return ok
}
