package compare

import (
	"runparity/adapters/result"
	"runparity/parity/match"
)

// Shapes compares the shapes of tests.
type Shapes struct {
	Fields result.Field // those that both sides carry
	Mask   bool         // the sides are different executions
	Masked []string     // the kinds of noise that were found
}

// Differences lists the fields in which two tests of one status differ.
// Of different executions, only failures have a shape to compare.
func (s *Shapes) Differences(before, after *result.Test) []Difference {
	a, b := before.Shape(), after.Shape()
	if a == b || s.Mask && before.Status != result.Failed && before.Status != result.Other {
		return nil
	}
	var differences []Difference
	for _, field := range result.Fields {
		was, is := a.Get(field), b.Get(field)
		switch {
		// Formats that spell values differently can still disagree on one.
		case s.Fields&field == 0 && (field&valueFields == 0 || !otherValue(was, is)):
			continue
		case field&valueFields == 0:
			was, is = s.texts(was, is)
		}
		if was != is {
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
