package result

import "math/bits"

// Field names one part of a Shape.
type Field uint8

// The fields of a shape. They are bits, so that a Field also serves as a set.
const (
	Description Field = 1 << iota
	Message
	Trace
	Expected
	Actual

	AllFields = Description | Message | Trace | Expected | Actual
)

// Fields lists the fields in the order that people read them.
var Fields = [...]Field{Description, Message, Trace, Expected, Actual}

var fieldNames = map[Field]string{
	Description: "description", Message: "message", Trace: "trace", Expected: "expected", Actual: "actual",
}

func (f Field) String() string { return fieldNames[f] }

// Texts points at the text of each field, in the order of Fields.
func (s *Shape) Texts() []*string {
	return []*string{&s.Description, &s.Message, &s.Trace, &s.Expected, &s.Actual}
}

// Get returns the text of one field.
func (s Shape) Get(field Field) string { return *s.Texts()[bits.TrailingZeros8(uint8(field))] }
