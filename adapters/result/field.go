package result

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

// Get returns the text of one field.
func (s Shape) Get(field Field) string {
	switch field {
	case Description:
		return s.Description
	case Message:
		return s.Message
	case Trace:
		return s.Trace
	case Expected:
		return s.Expected
	case Actual:
		return s.Actual
	default:
		return ""
	}
}
