package causes_test

import (
	"testing"

	"runparity/adapters/result"
	"runparity/parity/causes"
)

func TestValuesThatWereToDifferAreNotToldAsAMismatch(t *testing.T) {
	test := &result.Test{Status: result.Failed}
	test.Edit().Shape = result.Shape{Message: "the stock is empty", Expected: "0", Actual: "0"}
	if got := causes.Message(test); got != "the stock is empty" {
		t.Errorf("got %q", got)
	}
}
