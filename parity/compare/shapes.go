package compare

import (
	"strings"
	"unicode"

	"runparity/adapters"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

// Shapes compares the shapes of tests.
type Shapes struct {
	Fields result.Field // those that both sides carry
	Mask   bool         // the sides are different executions
	Masked []string     // the kinds of noise that were found
}

// SharedFields returns the fields that can be compared between two executions.
func SharedFields(before, after *result.Report) result.Field {
	if before.Format == after.Format {
		return result.AllFields
	}
	return adapters.Carries(before) & adapters.Carries(after)
}

func shapesOf(before, after *external.Output, options Options) *Shapes {
	// Of the same bytes, a parser that moves to a poorer format has lost those fields.
	shapes := &Shapes{Fields: result.AllFields}
	if options.Executions {
		shapes.Fields, shapes.Mask = SharedFields(before.Report, after.Report), true
	}
	if before.Kind == external.Formatted && after.Kind != external.Formatted {
		shapes.Fields &= filledFields(after.Report)
	} else if before.Kind != external.Formatted && after.Kind == external.Formatted {
		shapes.Fields &= filledFields(before.Report)
	}
	return shapes
}

// filledFields returns the fields that a parser's own JSON is seen to have a place for.
func filledFields(report *result.Report) (fields result.Field) {
	for _, test := range report.Tests {
		for _, field := range result.Fields {
			if test.Shape().Get(field) != "" {
				fields |= field
			}
		}
	}
	return fields
}

// Differences lists the fields in which two tests of one status differ.
// Of different executions, only a failure or an unknown status has a shape to compare.
func (s *Shapes) Differences(before, after *result.Test) (differences []Difference) {
	a, b := before.Shape(), after.Shape()
	if a == b || s.Mask && !result.SetOf(result.Failed, result.Other).Has(before.Status) {
		return nil
	}
	for _, field := range result.Fields {
		was, is := a.Get(field), b.Get(field)
		carried, isValue := s.Fields&field != 0, field&valueFields != 0
		if carried && !isValue {
			was, is = s.texts(was, is)
		}
		// Formats that spell values differently can still disagree on one.
		if was != is && (carried || isValue && otherValue(was, is)) {
			differences = append(differences, Difference{field.String(), was, is})
		}
	}
	return differences
}

// texts returns two texts as they are to be compared.
func (s *Shapes) texts(a, b string) (string, string) {
	if !s.Mask {
		return a, b
	}
	a, b, met := match.MaskBoth(a, b)
	s.Masked = union(s.Masked, met...)
	return a, b
}

const valueFields = result.Expected | result.Actual

// otherValue tells two values from two spellings of one, which differ in quotes, layout or how much they keep.
func otherValue(a, b string) bool {
	bare := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	a, b = strings.Map(bare, a), strings.Map(bare, b)
	return !strings.Contains(a, b) && !strings.Contains(b, a)
}
