package nodetest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/result"
)

// Carried is what comes out equal in TAP, spec and the side channel. TAP leaves an error's cause out of the trace.
const Carried = result.Message | result.Expected | result.Actual

// Messages of Node's own.
const (
	FileFailed        = "test failed"
	CancelledByParent = "test did not finish before its parent and was cancelled"
)

// Failure is an error as one of Node's reporters states it.
type Failure struct {
	Span             result.Span // of a crash
	Name             string      // empty where what was thrown is no Error
	Message          string
	Frames           []string // without their "at "
	Cause            *Failure
	Expected, Actual Value
}

// Shape leaves out what depends on the reporter, the terminal or the process boundary.
func (f Failure) Shape() result.Shape {
	shape := result.Shape{Message: f.plainMessage(), Trace: f.trace()}
	// TAP prints both line endings alike.
	expected, actual := strings.ReplaceAll(f.Expected.Text, "\r\n", "\n"), strings.ReplaceAll(f.Actual.Text, "\r\n", "\n")
	shownExpected, shownActual, shown := valuesShown(shape.Message)
	if shown && (!f.Expected.Known || !f.Actual.Known || expected == actual) {
		expected, actual = shownExpected, shownActual
	} else if match := patternShown.FindStringSubmatch(shape.Message); match != nil && !f.Expected.Known {
		expected = match[1]
	}
	shape.Expected, shape.Actual = expected, actual
	return shape
}

// TAP prints no value for the pattern of assert.match, but the message holds it.
//
//	The input did not match the regular expression /jam/i. Input:
var patternShown = regexp.MustCompile(`^The input did not match the regular expression (/.*/[a-z]*)\. Input:\n`)

const (
	diffHeading = "\n+ actual - expected"
	// On a terminal Node 22 and 25 merge two strings into one line, which only its colours explain.
	mergedHeading = "\nactual expected\n\n"
)

// Whether the first difference is pointed at depends on the terminal's width.
var pointer = regexp.MustCompile(`\n *\^$`)

func (f Failure) plainMessage() string {
	message := strings.ReplaceAll(f.Message, "\r\n", "\n")
	if strings.Contains(message, "\x1b") {
		message = ansi.Strip(message)
	}
	message = strings.TrimRight(message, " \t\r\n")
	if head, _, merged := strings.Cut(message, mergedHeading); merged && f.Expected.isString && f.Actual.isString {
		return head + diffHeading + "\n\n+ " + quote(f.Actual.Text) + "\n- " + quote(f.Expected.Text)
	}
	if strings.HasSuffix(message, "^") && strings.Contains(message, diffHeading) {
		return pointer.ReplaceAllString(message, "")
	}
	return message
}

// valuesShown reads both values back from the message of an assertion.
//
//	Expected values to be strictly deep-equal:      Expected values to be strictly equal:
//	+ actual - expected
//	                                                undefined !== 1
//	  {
//	+   id: 7
//	-   id: 8
//	  }
func valuesShown(message string) (expected, actual string, shown bool) {
	_, diff, found := strings.Cut(message, diffHeading)
	if !found {
		at := strings.LastIndex(message, "\n\n")
		if at < 0 || strings.Contains(message[at+2:], "\n") {
			return "", "", false
		}
		actual, expected, shown = strings.Cut(message[at+2:], " !== ")
		return expected, actual, shown
	}
	_, diff, shown = strings.Cut(diff, "\n\n")
	var wanted, got []string
	for row := range strings.SplitSeq(diff, "\n") {
		text := row
		if row != "..." {
			text = row[min(2, len(row)):]
		}
		if !strings.HasPrefix(row, "+") {
			wanted = append(wanted, text)
		}
		if !strings.HasPrefix(row, "-") {
			got = append(got, text)
		}
	}
	return strings.Join(wanted, "\n"), strings.Join(got, "\n"), shown
}

func (f Failure) trace() string {
	if f.Name == "" {
		return ""
	}
	var trace strings.Builder
	trace.WriteString(f.Name)
	if first, _, _ := strings.Cut(f.plainMessage(), "\n"); first != "" {
		trace.WriteString(": " + first)
	}
	for _, frame := range f.Frames {
		if isUsersFrame(frame) {
			trace.WriteString("\n    at " + frame)
		}
	}
	if f.Cause != nil {
		trace.WriteString("\nCaused by: " + cmp.Or(f.Cause.trace(), f.Cause.Message))
	}
	return trace.String()
}

// Node's own frames differ between its versions and between its isolation modes.
func isUsersFrame(frame string) bool {
	place := strings.TrimPrefix(frame, "async ")
	if _, inner, named := strings.Cut(place, " ("); named {
		place = strings.TrimSuffix(inner, ")")
	}
	_, line := Location(place)
	return line > 0 && !strings.HasPrefix(place, "node:")
}

// Location reads "test/cart.test.js:7:5". The line is 0 for any other text.
func Location(text string) (file string, line int32) {
	for range 2 {
		at := strings.LastIndexByte(text, ':')
		number, err := strconv.ParseInt(text[at+1:], 10, 32)
		if at < 0 || err != nil {
			return "", 0
		}
		text, line = text[:at], int32(number)
	}
	return text, line
}

// SuiteError is the failure of a describe block, which Node counts as no test.
func SuiteError(suite *result.Test) result.RunError {
	shape := suite.Shape()
	message := "suite " + strconv.Quote(suite.FullName()) + " failed"
	if first, _, _ := strings.Cut(shape.Message, "\n"); first != "" {
		message += ": " + first
	}
	return result.RunError{Message: message, File: suite.File, Trace: shape.Trace, Span: suite.Span}
}

// maxOutput is how many lines are kept of what a file printed before it died.
const maxOutput = 200

// Output is the last lines that tests printed.
type Output struct {
	rows    []string
	numbers []int
}

// Add keeps a line, and forgets old ones.
func (o *Output) Add(row string, number int) {
	if len(o.rows) == maxOutput {
		o.rows, o.numbers = slices.Delete(o.rows, 0, maxOutput/2), slices.Delete(o.numbers, 0, maxOutput/2)
	}
	o.rows = append(o.rows, strings.Clone(row[:min(len(row), maxString)]))
	o.numbers = append(o.numbers, number)
}

// Reset forgets all lines.
func (o *Output) Reset() { o.rows, o.numbers = o.rows[:0], o.numbers[:0] }

// Crash returns the uncaught error that the output ends with. A file that
// dies in its own process fails with only "test failed"; in a shared process, with this error.
//
//	SyntaxError: Unexpected token '='
//	    at compileSourceTextModule (node:internal/modules/esm/utils:346:16)
//
//	Node.js v25.8.2
func (o *Output) Crash() (Failure, bool) {
	last := len(o.rows) - 1
	if last < 0 || !strings.HasPrefix(o.rows[last], "Node.js v") {
		return Failure{}, false
	}
	rows := o.rows[:last]
	for at, row := range slices.Backward(rows) {
		if strings.Contains(row, "^") && strings.Trim(row, " \t^") == "" {
			rows = rows[at+1:]
			break
		}
	}
	failure := ParseError(rows)
	failure.Span = result.Lines(o.numbers[last-len(rows)], o.numbers[last])
	return failure, failure.Name != ""
}
