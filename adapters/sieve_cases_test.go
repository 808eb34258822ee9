package adapters_test

import (
	"bytes"
	"testing"

	"runparity/adapters/lines"
)

// A recording alone is too short for its lines to be searched for cues.
func TestCasesReadTheSameFarDownALog(t *testing.T) {
	above := bytes.Repeat([]byte("\n"), 1000)
	eachCase(t, func(t *testing.T, c recorded) {
		log := bytes.NewBuffer(bytes.Clone(above))
		if _, err := log.ReadFrom(lines.Decoded(bytes.NewReader(c.output))); err != nil {
			t.Fatal(err)
		}
		c.check(t, log.Bytes())
	})
}
