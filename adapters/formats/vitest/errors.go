package vitest

import (
	"regexp"
	"strings"

	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

type section uint8

const (
	noSection section = iota
	failedSuites
	failedTests
	strayErrors
)

func sectionOf(title string) section {
	switch {
	case strings.HasPrefix(title, "Failed Suites "):
		return failedSuites
	case strings.HasPrefix(title, "Failed Tests "):
		return failedTests
	case title == "Unhandled Errors" || title == "Source Errors":
		return strayErrors
	default:
		return noSection
	}
}

// errorList reads the sections after the listing. Tests with the same error share one block.
//
//	 FAIL  kitchen.test.js > kitchen > shares an error 1
//	 FAIL  kitchen.test.js > kitchen > shares an error 2
//	Error: no gas
//	 ❯ kitchen.test.js:12:57
//
//	⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[7/11]⎯
type errorList struct {
	listing  *listing
	section  section
	headings []lines.Line
	body     lines.Text
	bodyAt   result.Span
	erred    bool
	merged   bool // a heading came twice, for two errors or for two namesakes
}

const failLabel = " FAIL  "

func (e *errorList) rule(title string, line int) {
	opened := sectionOf(title)
	switch {
	case opened != noSection:
		e.finishBlock()
		e.section = opened
	case e.section == strayErrors:
		e.finishBlock()
		if title != "" {
			e.headings = append(e.headings, lines.Line{Text: title, Number: line})
		}
	// A plain rule only sets an error's properties apart.
	case title != "":
		e.finishBlock()
	}
}

func (e *errorList) line(line lines.Line) {
	if text, headed := strings.CutPrefix(line.Text, failLabel); headed && e.body.Empty() && e.section != strayErrors {
		e.headings = append(e.headings, lines.Line{Text: text, Number: line.Number})
	} else if len(e.headings) > 0 {
		e.body.Add(line)
		e.bodyAt.Add(line)
	}
}

var origin = regexp.MustCompile(`(?m)^This error originated in "(.+)" test file`)

func (e *errorList) finishBlock() {
	body := strings.TrimSpace(e.body.String())
	shape := shapeOf(body)
	if e.section == failedTests {
		e.listing.passes -= e.listing.spill.unmask(body, len(e.headings))
	}
	for _, heading := range e.headings {
		project, text := cutLabels(heading.Text)
		block := e.bodyAt.Near(result.At(heading.Number))
		switch e.section {
		case failedTests:
			e.failTest(project, text, body, shape, block)
		case failedSuites:
			file, _, suites := cutFile(text)
			file, _, _ = strings.Cut(file, " [ ")
			e.fail(jserror.RunError(suites, file, shape), block)
		default:
			var file string
			if match := origin.FindStringSubmatch(body); match != nil {
				file = match[1]
			}
			e.fail(jserror.RunError(text, file, shape), block)
		}
	}
	e.headings, e.bodyAt = e.headings[:0], result.Span{}
	e.body.Reset()
}

func (e *errorList) fail(err result.RunError, block result.Span) {
	e.erred, err.Span = true, block
	e.listing.emit.Error(err)
}

func (e *errorList) failTest(project, text, body string, shape result.Shape, block result.Span) {
	if strings.HasSuffix(text, ")") {
		text, _ = cutPattern(text, attemptSuffix)
	}
	headed := &result.Test{Status: result.Failed, Span: block}
	headed.File, headed.Line, headed.Name = cutFile(text)
	e.listing.split(headed)
	test, again := e.listing.claim(project, headed)
	e.merged = e.merged || again
	if rest, found := e.listing.spill.completeName(test, body); found {
		shape = shapeOf(rest)
	}
	jserror.Attach(test, shape, block)
}

// shapeOf leaves the comparison, and the label of a thrown string, out of the message, as the JSON report does.
func shapeOf(text string) result.Shape {
	var shape result.Shape
	text = strings.TrimPrefix(text, "Unknown Error: ")
	shape.Message, shape.Trace = jserror.Split(text)
	shape.Expected, shape.Actual = jserror.Values(shape.Message)
	for _, opening := range [...]string{"\n\n- Expected", "\n\nExpected: "} {
		if at := strings.Index(shape.Message, opening); at >= 0 {
			shape.Message, shape.Trace = strings.TrimSpace(text[:at]), text[at+len("\n\n"):]
		}
	}
	return shape
}
