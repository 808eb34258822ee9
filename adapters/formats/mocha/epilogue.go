package mocha

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Every console reporter of Mocha 12 ends with these counters, and then lists the failures.
//
//	4 passing (163ms)
//	2 pending
//	2 failing
var counter = regexp.MustCompile(`^  (\d{1,9}) (?:(passing) \(\d+(?:ms|[smhd])\)|(pending|failing)) *$`)

func cutCounter(text string) (word string, count int) {
	if len(text) < len("  1 pending") || text[0] != ' ' || text[2] < '0' || text[2] > '9' {
		return "", 0
	}
	match := counter.FindStringSubmatch(text)
	if match == nil {
		return "", 0
	}
	count, _ = strconv.Atoi(match[1])
	return match[2] + match[3], count
}

func failureMark(number int) string { return "  " + strconv.Itoa(number) + ") " }

// listing is one failure of the list. Its titles are indented two more at each level, and the last ends in a colon.
//
//  2. library
//     catalogue
//     waits for the scanner:
//     Error: Timeout of 25ms exceeded.
//     at listOnTimeout (node:internal/timers:585:17)
type listing struct {
	titles []string
	breaks int // within titles
	inBody bool
	body   lines.Text
	span   result.Span
	framed bool // the last line with text was a frame
}

func (l *listing) add(line lines.Line) {
	l.span.Add(line)
	if !l.inBody {
		title, nested := strings.CutPrefix(line.Text, strings.Repeat("  ", len(l.titles))+"     ")
		if nested && len(l.titles) < format.MaxDepth {
			l.titles = append(l.titles, title)
			return
		}
		if l.continuesTitle(line.Text) {
			l.titles[len(l.titles)-1] += "\n" + line.Text
			l.breaks++
			return
		}
		l.inBody = true
	}
	if line.Text != "" {
		l.framed = jserror.IsFrame(line.Text)
	}
	l.body.Add(line)
}

// maxBreaks is how many further lines of titles are looked for.
const maxBreaks = 20

// continuesTitle is for a title with a line break. An error comes only after the colon, and is indented by five.
func (l *listing) continuesTitle(text string) bool {
	ended := strings.HasSuffix(strings.TrimRight(l.titles[len(l.titles)-1], " "), ":")
	return !ended && indentOf(text) != 5 && l.breaks < maxBreaks
}

func (l *listing) path() (suite []string, title string) {
	last := len(l.titles) - 1
	return jserror.Named(l.titles[:last]), strings.TrimSuffix(l.titles[last], ":")
}

const (
	diffLegend = "\n      + expected - actual\n"
	diffMargin = "      "
	// A diff shows this many equal lines beside a change, and silently leaves out the rest.
	diffContext = 4
)

func (l *listing) shape() result.Shape {
	var shape result.Shape
	head, frames := jserror.Split(strings.TrimSpace(l.body.String()))
	message, diff, compared := strings.Cut(head, diffLegend)
	shape.Message, shape.Trace = strings.TrimPrefix(strings.TrimSpace(message), "Uncaught "), frames
	if compared {
		shape.Trace = jserror.Join(diffLegend[1:]+diff, frames)
		shape.Actual, shape.Expected = sides(strings.TrimPrefix(diff, "\n"))
	}
	return shape
}

func sides(diff string) (actual, expected string) {
	rows, equal := strings.Split(diff, "\n"), 0
	for i, row := range rows {
		rows[i] = strings.TrimPrefix(row, diffMargin)
		if equal++; !strings.HasPrefix(rows[i], " ") {
			equal = 0
		}
		if equal == diffContext {
			return "", ""
		}
	}
	return jserror.Sides(slices.DeleteFunc(rows, func(row string) bool { return row == "" }), len("-"))
}
