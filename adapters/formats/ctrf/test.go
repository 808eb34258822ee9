package ctrf

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/result"
)

// Test is a CTRF test as it is read. AppendTest writes one.
type Test struct {
	Name      string  `json:"name"`
	Status    string  `json:"status"`
	Duration  float64 `json:"duration"`
	Suite     suites  `json:"suite"`
	FilePath  string  `json:"filePath"`
	Line      whole   `json:"line"`
	Message   string  `json:"message"`
	Trace     string  `json:"trace"`
	RawStatus string  `json:"rawStatus"`
	Retries   whole   `json:"retries"`
	Retry     whole   `json:"retry"` // in older reports
	Flaky     bool    `json:"flaky"`
	Extra     struct {
		Ours testExtra `json:"runparity.test"`
	} `json:"extra"`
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

// whole is an integer as JSON Schema means it, which may be written 4.0.
type whole int

func (w *whole) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	text, err := tokens.ReadValue()
	if err != nil || text.Kind() == 'n' {
		return err
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if *w = whole(value); err != nil || float64(*w) != value {
		return errors.New("a whole number is needed")
	}
	return nil
}

// suites is a list, or one joined string in older reports and in check-events.
type suites []string

func (s *suites) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	token, err := tokens.ReadToken()
	switch *s = nil; {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() == '"':
		*s = splitSuites(token.String())
		return nil
	case token.Kind() == '[':
		for token, err = tokens.ReadToken(); err == nil && token.Kind() == '"'; token, err = tokens.ReadToken() {
			*s = append(*s, token.String())
		}
		if err != nil || token.Kind() == ']' {
			return err
		}
	}
	return errors.New("a suite is a string or a list of strings")
}

func splitSuites(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, result.SuiteSeparator)
}

// Result returns the test in the neutral model. An unknown status is Other, never a pass.
func (t *Test) Result() *result.Test {
	ours := &t.Extra.Ours
	status, _ := result.ParseStatus(strings.ToLower(strings.TrimSpace(t.Status)))
	test := &result.Test{
		Name: t.Name, File: t.FilePath, Line: int32(min(max(t.Line, 0), math.MaxInt32)), ID: ours.ID, Status: status,
		Retries: uint16(min(max(t.Retries, t.Retry, 0), math.MaxUint16)), Flaky: t.Flaky && status == result.Passed,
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
