package deno

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// section is an error of a test or of a step. Its file is the one that called Deno.test, which may be a library's.
type section struct {
	title, file string
	line        int
	shape       result.Shape
	span        result.Span
}

func (r *reader) section(m console.Match) {
	heading := r.Here()
	r.Below(func(block console.Block) {
		r.sections = append(r.sections, section{m[1], m[2], m.Int(3), shape(block.Text), heading.Near(block.Span)})
	})
}

func (r *reader) uncaught(m console.Match) {
	heading := r.Here()
	r.Below(func(block console.Block) {
		text, _ := console.CutAt(block.Text, advice)
		failure := jserror.RunError("uncaught error", m[1], shape(text))
		failure.Span = heading.Near(block.Span)
		r.Error(failure)
	})
}

var (
	advice = console.Re(`^This error was not caught from a test `)
	// Deno 2.8:
	//
	//	error: Error: struck thirteen
	//	  throw new Error('struck thirteen');
	//	        ^
	//	    at file:///home/dev/project/clock_test.js:2:9
	quoted = console.Re(`(?s)^(.*)\n([^\n]*\n\s*\^)$`)
)

func shape(text string) result.Shape {
	message, trace := jserror.Split(strings.TrimPrefix(text, "error: "))
	if parts := quoted.Find(message); parts != nil {
		message, trace = strings.TrimSpace(parts[1]), jserror.Join(parts[2], trace)
	}
	return result.Shape{Message: message, Trace: trace}
}

type place struct{ file, name string }

// explainAll gives each section to its test. Of namesakes, those in the section's file come first, in their order.
func (r *reader) explainAll() {
	failed := map[place][]*console.Test{}
	for _, test := range r.Tests {
		if test.Status == result.Failed && test.RawStatus() == "" {
			for _, at := range []place{{test.File, test.Name}, {"", test.Name}} {
				failed[at] = append(failed[at], test)
			}
		}
	}
	for _, one := range r.sections {
		at, found := placeOf(one, failed)
		if !found {
			at = r.addUnnamed(one, failed)
		}
		test := failed[at][0]
		if step, isStep := strings.CutPrefix(one.title, at.name+stepSeparator); isStep {
			one.shape.Message = step + ": " + one.shape.Message
		} else {
			failed[at] = failed[at][1:] // a test's own error is its last
		}
		if one.title == test.Name && one.file == test.File {
			test.Line = int32(one.line)
		}
		r.Explain(test, one.shape, one.span)
	}
}

// placeOf looks for the longest part of a title that names a failed test. The rest names its steps.
func placeOf(one section, failed map[place][]*console.Test) (place, bool) {
	for end := len(one.title); end >= 0; end = strings.LastIndex(one.title[:end], stepSeparator) {
		for _, file := range []string{one.file, ""} {
			if at := (place{file, one.title[:end]}); len(failed[at]) > 0 {
				return at, true
			}
		}
	}
	return place{}, false
}

// addUnnamed adds a test that only its section names, as under the dot reporter.
func (r *reader) addUnnamed(one section, failed map[place][]*console.Test) place {
	test := result.Test{Name: one.title, Status: result.Failed, Span: one.span}
	if !r.noSteps {
		test.Name, _, _ = strings.Cut(one.title, stepSeparator)
	}
	if strings.HasPrefix(one.file, ".") {
		test.File, test.Suite = one.file, []string{one.file}
	}
	at := place{one.file, test.Name}
	failed[at] = append(failed[at], r.Add(test))
	return at
}
