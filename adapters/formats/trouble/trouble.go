// Package trouble knows the signs of failure that stand between runs and belong
// to no format: crashes, sanitizer reports, uncaught exceptions, and the failing
// summaries of tools that have no reader.
//
// A passing test can print any of them. So a Watcher only marks lines, and the
// caller, which knows where runs begin and end, decides which marks count.
package trouble

import (
	"slices"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/lines"
	"runparity/adapters/view/terminal"
)

// Sign is what a line tells.
type Sign struct {
	// Certain is false for what a program can also print and survive, such as a traceback that it logs.
	Certain bool
	// OtherTool marks a summary. It is a run of its own, and says nothing of the run before it.
	OtherTool bool

	about string
	cause func(text []string) string // finds a better line to quote than the marked one; may be nil
}

// No sign is this long, but for the message that it may end in.
const longestLine = 2 << 10

// Watcher marks lines in the order of the output.
type Watcher struct {
	sawFailure bool // some line named a failed test
	listed     bool // and a blank line has followed
	excused    bool // Python said that it goes on after the next traceback
	wasExcused bool // it said so of the last one
}

// Line returns the sign that a line gives, or nil. cued says which lists of Cues it holds; cue.All will always do.
func (w *Watcher) Line(text string, cued cue.Set) *Sign {
	line := text[:min(len(text), longestLine)]
	if has(cued, partList) {
		line = strings.ReplaceAll(line, noBreakSpace, " ")
	}
	line = lines.Unpadded(line)
	w.listed = w.listed || w.sawFailure && line == ""
	if line == "" {
		return nil
	}
	if !has(cued, startList) {
		w.excused = false
	} else if w.excuses(line) {
		return nil
	}
	var sign *Sign
	if has(cued, startList) {
		sign = firstMatch(byStart, strings.HasPrefix, line)
	}
	if sign == nil && has(cued, partList) {
		sign = firstMatch(byPart, strings.Contains, line)
	}
	if sign == nil && has(cued, tallyList) && countsFailures(line) {
		sign = &tally
	}
	// Counts alone may be any print. Set apart from a list of failures, they are a runner's.
	if sign == &tally && w.listed {
		return &summary
	}
	w.sawFailure = w.sawFailure || has(cued, markList) && namesFailure(line)
	return sign
}

// IsCertain reports whether a line, which the caller knows to follow a run, is enough to fail it.
func IsCertain(text string) bool {
	sign := new(Watcher).Line(text, cue.All)
	return sign != nil && sign.Certain
}

// Python 3.12, above a traceback.
const (
	inFinalizer   = "Exception ignored "
	inLogHandler  = "--- Logging error ---"
	whileHandling = "During handling of the above "
	directCause   = "The above exception was "
)

// excuses follows the tracebacks that never change Python's exit code: those of a finalizer or a log handler.
func (w *Watcher) excuses(line string) bool {
	switch {
	case strings.HasPrefix(line, inFinalizer), line == inLogHandler:
		w.excused = true
	case strings.HasPrefix(line, whileHandling), strings.HasPrefix(line, directCause):
		w.excused = w.wasExcused
	case line == pythonTraceback:
		w.excused, w.wasExcused = false, w.excused
		return w.wasExcused
	default:
		w.excused = false
		return false
	}
	return true
}

// Message says in one line what happened. text is the output around the marked line.
func (s *Sign) Message(marked string, text []string) string {
	if s.cause != nil {
		if cause := s.cause(text); cause != "" {
			marked = cause
		}
	}
	const longestQuote = 300
	return s.about + ": " + terminal.Shorten(strings.TrimSpace(marked), longestQuote)
}

// pythonCause finds the exception under a traceback's frames.
func pythonCause(text []string) string {
	return firstAfter(text, func(line string) bool { return line == pythonTraceback }, func(line string) bool {
		return line != "" && line[0] != ' '
	})
}

// nodeCause finds the exception under the caret that points at its source.
func nodeCause(text []string) string {
	return firstAfter(text, func(line string) bool { return strings.HasSuffix(line, "^") }, func(line string) bool {
		return line != ""
	})
}

func firstAfter(text []string, opens, wanted func(string) bool) string {
	start := slices.IndexFunc(text, opens)
	if start < 0 {
		return ""
	}
	rest := text[start+1:]
	if at := slices.IndexFunc(rest, wanted); at >= 0 {
		return rest[at]
	}
	return ""
}
