package bisect

import (
	"testing"

	"runparity/adapters/view"
)

func TestTheCommitThatBrokeATestGetsNoGreenTick(t *testing.T) {
	if verdict := (&Result{Good: "a", Bad: "b", Commit: "b"}).verdict(); verdict.Tone == view.Good {
		t.Errorf("%q is green", verdict.Text)
	}
}
