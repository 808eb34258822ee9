package compare

import (
	"fmt"

	"runparity/adapters"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
)

// Options say what two results are results of.
type Options struct {
	Capture, Cell string
	// Executions is set when the sides come from different runs, and not from
	// the same bytes. Noise is then masked, lines may move, and a quiet format may leave tests unnamed.
	Executions bool
	Witnesses  []*Witness // strongest first
	// KnownIDs is set when other captures have shown that the parser spells ids as the witnesses do.
	KnownIDs bool
	Key      string // pairs the items of arrays in plain JSON; empty means find one
}

// Reports compares two reports.
func Reports(before, after *result.Report, options Options) *Comparison {
	return Outputs(external.OutputOf(before), external.OutputOf(after), options)
}

// Outputs compares what two parsers printed, or two files hold.
func Outputs(before, after *external.Output, options Options) *Comparison {
	j := newJudge(before, after, options)
	switch {
	case before.Crash != nil && after.Crash != nil:
		j.capture.Empty, j.capture.Crashed = "both parsers crash", !j.unreadable()
	case before.Kind == external.Plain || after.Kind == external.Plain:
		j.comparePlain()
		j.compareCrashes()
	default:
		j.compareTests()
		j.compareRuns()
		j.compareRest()
		j.compareCrashes()
		j.warn()
	}
	return j.finish()
}

// ShapesOf returns how to compare the shapes in two reports.
func ShapesOf(before, after *result.Report, executions bool) *Shapes {
	shapes := &Shapes{Fields: result.AllFields, Mask: executions}
	if before.Format != after.Format {
		shapes.Fields = adapters.Carries(before) & adapters.Carries(after)
	}
	return shapes
}

// judge holds one comparison while it is made.
type judge struct {
	Options
	before, after *external.Output
	out           Comparison
	capture       Capture
	shapes        *Shapes
	panel         panel
	// vouches is set where a trusted AFTER vouches for what an untrusted BEFORE lacks.
	vouches bool
	// quiet is set where a side may count tests without naming them, and lose none by that.
	quiet bool
	// unexplained is each side's totals without the tests that were classified by name.
	unexplained struct{ before, after result.Counts }
}

func newJudge(before, after *external.Output, options Options) *judge {
	j := &judge{Options: options, before: before, after: after, shapes: ShapesOf(before.Report, after.Report, options.Executions)}
	if !options.Executions {
		// A parser that moves to a poorer format has lost those fields.
		j.shapes.Fields = result.AllFields
	}
	if (before.Kind == external.Formatted) != (after.Kind == external.Formatted) {
		j.shapes.Fields &= carriedByJSON(before) & carriedByJSON(after)
	}
	j.out.count(Preserved, 0)
	j.vouches = options.Executions && after.Concludes && after.Report.Trusted() && !before.Report.Trusted()
	j.unexplained.before, j.unexplained.after = before.Report.Counts, after.Report.Counts
	j.capture = Capture{Name: options.Capture, Cell: options.Cell, Before: summarise(before), After: summarise(after)}
	if arbiter := j.arbiter(); arbiter != nil && arbiter.Verdict == result.VerdictFailed {
		j.capture.RedBy = arbiter.Source
	}
	var deaf bool
	j.panel, deaf = hear(options.Witnesses, before.Report, after.Report, options.KnownIDs)
	if len(before.Report.Tests)+len(after.Report.Tests) == 0 {
		j.panel = nil
	} else {
		j.capture.ByTotals = deaf
	}
	if len(j.panel) > 0 {
		// Copies, since a pointer into the panel would keep every test of every capture alive.
		j.capture.Witness, j.capture.Before.Score, j.capture.After.Score = j.panel[0].Source, new(j.panel[0].before), new(j.panel[0].after)
	} else if len(options.Witnesses) > 0 {
		j.capture.Witness = options.Witnesses[0].Source
	}
	j.quiet = options.Executions || before.Kind == external.Formatted && after.Kind == external.Totals ||
		before.Kind == external.Totals && (after.Kind == external.Formatted || len(j.panel) == 0)
	return j
}

// carriedByJSON returns the fields that a parser's own JSON is seen to have a place for.
func carriedByJSON(output *external.Output) result.Field {
	if output.Kind == external.Formatted {
		return result.AllFields
	}
	var fields result.Field
	for _, test := range output.Report.Tests {
		for _, field := range result.Fields {
			if test.Shape().Get(field) != "" {
				fields |= field
			}
		}
	}
	return fields
}

func summarise(output *external.Output) Summary {
	return Summary{Verdict: output.Verdict(), Counts: output.Report.Counts, Crash: output.Crash}
}

func (j *judge) finish() *Comparison {
	if j.capture.Empty == "" && !j.comparedSomething() {
		j.capture.Empty = j.whyEmpty()
		w := j.witness((*Witness).seesTests)
		j.capture.Overlooked = w != nil && w.showsTests() && !j.unreadable()
	}
	j.capture.NoTestsFound = j.unreadable() || j.witness((*Witness).seesTests) == nil &&
		j.witness(func(w *Witness) bool { return w.counted|w.named != 0 }) != nil
	if j.Key != "" && !j.before.Keyed && !j.after.Keyed && j.capture.Empty == "" {
		j.note("the key %q paired nothing: neither side has a JSON field of that name", j.Key)
	}
	out := j.out
	out.Captures, out.Masked = []Capture{j.capture}, union(out.Masked, j.shapes.Masked...)
	return &out
}

func (j *judge) record(change Change) {
	change.Capture, change.Cell = j.Capture, j.Cell
	j.out.Changes = append(j.out.Changes, change)
}

func (j *judge) note(format string, args ...any) {
	j.out.Notes = union(j.out.Notes, fmt.Sprintf(format, args...))
}

// witness returns the strongest witness that can tell something, or nil.
func (j *judge) witness(can func(*Witness) bool) *Witness {
	for _, w := range j.Witnesses {
		if can(w) {
			return w
		}
	}
	return nil
}

func (j *judge) counter() *Witness {
	return j.witness(func(w *Witness) bool { return w.counted != 0 })
}

func (j *judge) arbiter() *Witness {
	return j.witness(func(w *Witness) bool { return w.Verdict != "" })
}

func (j *judge) trustee() *Witness {
	return j.witness(func(w *Witness) bool { return w.trusted != nil })
}

func (j *judge) unreadable() bool {
	arbiter := j.arbiter()
	return arbiter != nil && arbiter.Verdict == truth.Unreadable
}

func (j *judge) comparedSomething() bool {
	return j.before.Yields() || j.after.Yields() || len(j.out.Changes) > 0 && j.out.Broken()
}

func (j *judge) whyEmpty() string {
	const why = "neither side yields a test or a total"
	if w := j.witness((*Witness).seesTests); w != nil {
		return fmt.Sprintf("%s, where %s sees tests", why, w.Source)
	}
	return why
}

// warn tells of faults that a comparison of the two sides alone would hide.
func (j *judge) warn() {
	if !j.before.Yields() || !j.after.Yields() {
		return
	}
	if j.falseGreen(j.before) && j.falseGreen(j.after) {
		j.capture.StillGreen = j.arbiter().Source
	}
	if counter := j.counter(); len(j.panel) > 0 && j.after.Kind != external.Totals {
		if t := j.panel[0]; !t.before.flawless() && !t.after.flawless() {
			j.capture.Contradicted = t.Source
		}
	} else if counter != nil && !counter.confirmsTotals(j.before.Report) && !counter.confirmsTotals(j.after.Report) {
		j.capture.Contradicted = counter.Source
	}
}
