package mocha

import (
	"regexp"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// JSON is the json reporter.
var JSON = format.Format{
	Name:       "mocha-json",
	About:      "mocha --reporter json",
	Confidence: result.Exact,
	Carries:    result.Message,
	Cues:       cue.List(cue.Start + `{"stats":`),
	Sniff: func(line lines.Line) format.Strength {
		if strings.HasPrefix(line.Text, `{"stats":`) && reportOpening.MatchString(line.Text) {
			return format.Strong
		}
		return format.None
	},
	Decode: decodeReport,
}

// Mocha 12: {"stats": {"suites": 2,"tests": 4,"passes": 3, …},"tests": […],"pending": […],"failures": […],"passes": […]}
var reportOpening = regexp.MustCompile(`^\{"stats": ?\{"suites": ?\d+, ?"tests": ?\d+, ?"passes":`)

// The list "tests" is passed over: it states no outcome, and lacks failed hooks.
var listStatuses = map[string]result.Status{"passes": result.Passed, "failures": result.Failed, "pending": result.Pending}

type reportEntry struct {
	runnable
	Err struct {
		Message  any `json:"message"`
		Stack    any `json:"stack"`
		Expected any `json:"expected"`
		Actual   any `json:"actual"`
	} `json:"err"`
}

func (e *reportEntry) shape() result.Shape {
	shape := shapeOf(stringOf(e.Err.Message), stringOf(e.Err.Stack))
	shape.Expected, shape.Actual = stringOf(e.Err.Expected), stringOf(e.Err.Actual)
	return shape
}

func decodeReport(document format.Document, emit result.Emit) error {
	var totals stats
	var totalsAt result.Span
	outsideTests := 0
	err := jsonwalk.Document(document, func(walker jsonwalk.Walker, key string) (err error) {
		status, isList := listStatuses[key]
		switch {
		case key == "stats":
			totalsAt, err = walker.ReadSpan(&totals)
			return err
		case !isList:
			return walker.Skip()
		}
		return walker.Array(func() error {
			var entry reportEntry
			span, err := walker.ReadSpan(&entry)
			if err != nil {
				return err
			}
			if status != result.Failed {
				emit.At(span).Test(entry.test(status))
			} else if entry.fail(emit.At(span), entry.shape()) {
				outsideTests++
			}
			return nil
		})
	})
	if err == nil {
		emit.At(totalsAt).End(totals.ending(outsideTests))
	}
	return err
}
