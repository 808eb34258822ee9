package nodetest_test

import (
	"testing"

	"runparity/adapters/formats/nodetest"
)

func TestAFailedMatchExpectsItsPattern(t *testing.T) {
	failure := nodetest.Failure{
		Message: "The input did not match the regular expression /a\\/b/i. Input:\n\n'jam'\n", Actual: nodetest.String("jam"),
	}
	if shape := failure.Shape(); shape.Expected != `/a\/b/i` || shape.Actual != "jam" {
		t.Errorf("got %+v", shape)
	}
}
