package adapters_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/capture"
)

func TestTheShortcutForSavedReportsChangesNoResult(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		for name, output := range map[string][]byte{
			"whole": c.output, "cut": c.output[:len(c.output)*2/3],
			"followed by a failure": slices.Concat(c.output, []byte("\n1..1\nnot ok 1 - late\n")),
		} {
			saved, _ := adapters.ReadSaved(capture.Bytes(output), adapters.Options{})
			if diff := cmp.Diff(read(t, output), saved); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
	})
}
