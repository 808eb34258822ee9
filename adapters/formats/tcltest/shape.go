package tcltest

import (
	"slices"
	"strings"

	"runparity/adapters/result"
)

// heading opens a section of a failure's report. They are numbered in the order that tcltest prints them.
type heading uint8

const (
	noHeading heading = iota
	contents
	setupFailed
	setupInfo
	setupCode
	resultError
	resultWas
	resultWanted
	errorCodeWas
	errorCodeWanted
	codeWas
	codeWanted
	bodyInfo
	bodyCode
	outputError
	outputWas
	outputWanted
	stderrError
	stderrWas
	stderrWanted
	cleanupFailed
	cleanupInfo
	cleanupCode
	coreProduced
)

// tcltest 2.5.5:
//
//	---- Result was:
//	80
//	---- Result should have been (exact matching):
//	90
//	---- Test generated error; Return code was: 1
//	---- errorInfo: key "mauve" not known in dictionary
var headings = [...]struct {
	text  string
	after heading // the heading that it comes straight after, if it comes nowhere else
	whole bool    // nothing follows on its line
}{
	contents:        {text: "==== Contents of test case:", whole: true},
	setupFailed:     {text: "---- Test setup failed:", whole: true},
	setupInfo:       {text: "---- errorInfo(setup):", after: setupFailed},
	setupCode:       {text: "---- errorCode(setup):", after: setupInfo},
	resultError:     {text: "---- Error testing result:"},
	resultWas:       {text: "---- Result was:", whole: true},
	resultWanted:    {text: "---- Result should have been", after: resultWas},
	errorCodeWas:    {text: "---- Error code was:"},
	errorCodeWanted: {text: "---- Error code should have been:", after: errorCodeWas},
	codeWas:         {text: "---- Test "},
	codeWanted:      {text: "---- Return code should have been one of:", after: codeWas},
	bodyInfo:        {text: "---- errorInfo:", after: codeWanted},
	bodyCode:        {text: "---- errorCode:", after: bodyInfo},
	outputError:     {text: "---- Error testing output:"},
	outputWas:       {text: "---- Output was:", whole: true},
	outputWanted:    {text: "---- Output should have been", after: outputWas},
	stderrError:     {text: "---- Error testing errorOutput:"},
	stderrWas:       {text: "---- Error output was:", whole: true},
	stderrWanted:    {text: "---- Error output should have been", after: stderrWas},
	cleanupFailed:   {text: "---- Test cleanup failed:", whole: true},
	cleanupInfo:     {text: "---- errorInfo(cleanup):", after: cleanupFailed},
	cleanupCode:     {text: "---- errorCode(cleanup):", after: cleanupInfo},
	coreProduced:    {text: "---- Core file produced while running test!"},
}

// readHeading also returns what follows the heading on its line.
func readHeading(text string) (heading, string) {
	if !strings.HasPrefix(text, startPrefix) && !strings.HasPrefix(text, bannerPrefix) {
		return noHeading, ""
	}
	text = unpadded(text)
	for h := contents; h <= coreProduced; h++ {
		rest, ok := strings.CutPrefix(text, headings[h].text)
		if ok && (rest == "" || !headings[h].whole) && (h != codeWas || strings.Contains(rest, "; Return code was: ")) {
			return h, strings.TrimPrefix(rest, " ")
		}
	}
	return noHeading, ""
}

func (h heading) opensReport() bool { return h != noHeading && headings[h].after == noHeading }

func (h heading) holdsActual() bool { return h == resultWas || h == outputWas || h == stderrWas }

func (h heading) needsMore() bool { return h == contents || h.holdsActual() }

type section struct {
	heading heading
	title   string // the heading's line
	below   string // the lines under it, each after a line feed
}

// unquoted merges each heading that a body or value merely quotes into the section around it.
func unquoted(all []section) []section {
	var real []section
	for len(all) > 0 {
		first, next := all[0], nextReal(all)
		if next > 1 {
			parts := []string{first.below}
			for _, quoted := range all[1:next] {
				parts = append(parts, "\n", quoted.title, quoted.below)
			}
			first.below = strings.Join(parts, "")
		}
		real, all = append(real, first), all[next:]
	}
	return real
}

// nextReal returns the index of the section that ends the first, or len(all).
// A quoted report nests: its braces balance in a body, and its pairs in a value.
func nextReal(all []section) int {
	first, fallback, depth := all[0].heading, len(all), 0
	for i := 1; i < len(all); i++ {
		h := all[i].heading
		fits := headings[h].after == first || h > first && h.opensReport() && !first.holdsActual()
		if first == contents {
			depth += braces(all[i-1].below)
		}
		if fits && depth == 0 {
			return i
		}
		if fits {
			fallback = min(fallback, i)
		}
		if first.holdsActual() && h == first {
			depth++
		} else if first.holdsActual() && fits {
			depth--
		}
	}
	return fallback
}

func braces(script string) int {
	depth := 0
	for i := 0; i < len(script); i++ {
		switch script[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return depth
}

// shapeOf puts what went wrong in the message, and stack traces and the body in the trace.
// Expected and actual are the first pair that the report states.
func shapeOf(sections []section) result.Shape {
	var shape result.Shape
	var message, trace []string
	var body string
	compared := false
	for i, part := range sections {
		title, value := unpadded(part.title[len(startPrefix):]), strings.TrimPrefix(part.below, "\n")
		switch part.heading {
		case contents:
			body = title + "\n" + strings.TrimRight(strings.TrimLeft(value, "\n"), " \t\n")
		case setupInfo, bodyInfo, cleanupInfo:
			_, thrown := readHeading(part.title)
			trace = append(trace, thrown+part.below)
			if part.heading == bodyInfo {
				message = slices.Insert(message, 0, thrown)
			}
		case setupCode, bodyCode, cleanupCode:
			trace = append(trace, title+part.below)
		default:
			if headings[part.heading].after.holdsActual() && !compared {
				shape.Actual, shape.Expected, compared = strings.TrimPrefix(sections[i-1].below, "\n"), value, true
			}
			if value != "" && !strings.Contains(value, "\n") && strings.HasSuffix(title, ":") {
				message = append(message, title+" "+value)
			} else {
				message = append(message, title+strings.TrimSuffix(part.below, "\n"))
			}
		}
	}
	if body != "" {
		trace = append(trace, body)
	}
	shape.Message, shape.Trace = strings.Join(message, "\n"), strings.Join(trace, "\n")
	return shape
}
