package ctrf

import (
	"math"
	"time"

	"runparity/adapters/result"
)

// attempt is an item of a test's retryAttempts.
type attempt struct {
	Number   float64  `json:"attempt"` // from 1
	Status   string   `json:"status"`
	Duration *float64 `json:"duration,omitzero"`
	Message  string   `json:"message,omitempty"`
	Trace    string   `json:"trace,omitempty"`
	Extra    struct {
		Ours struct {
			Span        result.Span `json:"span,omitzero"`
			RawStatus   string      `json:"rawStatus,omitempty"`
			Description string      `json:"description,omitempty"`
			Expected    string      `json:"expected,omitempty"`
			Actual      string      `json:"actual,omitempty"`
		} `json:"runparity.test"`
	} `json:"extra,omitzero"`
}

func attemptsOf(kept []*result.Test) []attempt {
	attempts := make([]attempt, len(kept))
	for i, test := range kept {
		shape := test.Shape()
		attempts[i] = attempt{
			Number: float64(test.Retries) + 1, Status: test.Status.String(), Message: shape.Message, Trace: shape.Trace,
		}
		if test.Timed {
			attempts[i].Duration = new(float64(test.Duration.Round(time.Millisecond).Milliseconds()))
		}
		ours := &attempts[i].Extra.Ours
		ours.Span, ours.RawStatus = test.Span, test.RawStatus()
		ours.Description, ours.Expected, ours.Actual = shape.Description, shape.Expected, shape.Actual
	}
	return attempts
}

func (a *attempt) result() *result.Test {
	ours := &a.Extra.Ours
	status, _ := result.ParseStatus(a.Status)
	test := &result.Test{Status: status, Retries: uint16(min(max(a.Number-1, 0), math.MaxUint16))}
	if a.Duration != nil {
		test.Took(time.Duration(*a.Duration * float64(time.Millisecond)))
	}
	test.Detail = &result.Detail{RawStatus: ours.RawStatus, Shape: result.Shape{
		Description: ours.Description, Message: a.Message, Trace: a.Trace, Expected: ours.Expected, Actual: ours.Actual,
	}}
	return test
}
