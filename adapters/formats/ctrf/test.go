package ctrf

import (
	"math"
	"strings"
	"time"

	"runparity/adapters/result"
)

// Test is a CTRF test as it is read. AppendTest writes one.
type Test struct {
	Name, Status, RawStatus  string
	FilePath, Message, Trace string
	Suite                    []string
	Duration                 float64
	Line, Retries            whole
	Flaky                    bool
	attempts                 []attempt
	Extra                    struct {
		Ours testExtra `json:"runparity.test"`
	}
}

type testExtra struct {
	ID          string            `json:"id"`
	Description string            `json:"description"`
	Expected    string            `json:"expected"`
	Actual      string            `json:"actual"`
	Nameless    bool              `json:"nameless"`
	Suite       []string          `json:"suite"`      // where one joined string is ambiguous
	DurationNs  *int64            `json:"durationNs"` // where whole milliseconds lose it, or it is a stated 0
	Bytes       map[string][]byte `json:"bytes"`      // the texts that are not UTF-8
}

// Result returns the test in the neutral model. An unknown status is Other, never a pass.
func (t *Test) Result() *result.Test {
	ours := &t.Extra.Ours
	status, _ := result.ParseStatus(strings.ToLower(strings.TrimSpace(t.Status)))
	test := &result.Test{
		Name: t.Name, File: t.FilePath, Line: int32(min(max(t.Line, 0), math.MaxInt32)), ID: ours.ID, Status: status,
		Retries: uint16(min(max(t.Retries, 0), math.MaxUint16)), Flaky: t.Flaky && status == result.Passed,
	}
	if ours.ID == t.Name && !ours.Nameless {
		test.ID = ""
	}
	if len(ours.Suite) > 0 {
		test.Suite = ours.Suite
	} else if len(t.Suite) > 0 {
		test.Suite = t.Suite
	}
	if ours.DurationNs != nil {
		test.Took(time.Duration(*ours.DurationNs))
	} else if t.Duration > 0 {
		test.Took(time.Duration(t.Duration * float64(time.Millisecond)))
	}
	detail := result.Detail{RawStatus: t.RawStatus, Shape: result.Shape{
		Description: ours.Description, Message: t.Message, Trace: t.Trace, Expected: ours.Expected, Actual: ours.Actual,
	}}
	if detail.RawStatus == "" && t.Status != status.String() {
		detail.RawStatus = t.Status
	} else if ours.ID == "" && detail.RawStatus == t.Status {
		detail.RawStatus = ""
	}
	for _, text := range textsOf(test, &detail.Shape) {
		if exact, found := ours.Bytes[text.key]; found {
			*text.value = string(exact)
		}
	}
	if ours.Nameless {
		test.Name = ""
	}
	if detail != (result.Detail{}) {
		*test.Edit() = detail
	}
	for i := range t.attempts {
		test.AddAttempt(t.attempts[i].result())
	}
	return test
}

type keyedText struct {
	key   string
	value *string
}

// textsOf lists the texts that comparisons decide on, which must keep their bytes.
func textsOf(test *result.Test, shape *result.Shape) [7]keyedText {
	return [...]keyedText{
		{"name", &test.Name}, {"id", &test.ID}, {"description", &shape.Description}, {"message", &shape.Message},
		{"trace", &shape.Trace}, {"expected", &shape.Expected}, {"actual", &shape.Actual},
	}
}
