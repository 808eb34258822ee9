package probe

import (
	"bytes"
	"fmt"
	"testing"
)

func TestShrinkKeepsJustTheLinesThatMatter(t *testing.T) {
	var console []byte
	for i := range 20_000 {
		console = fmt.Appendf(console, "line %d.\n", i)
	}
	const want = "line 7.\nline 9000.\nline 19999.\n"
	got, err := Shrink(console, func(candidate []byte) (bool, error) {
		for line := range bytes.Lines([]byte(want)) {
			if !bytes.Contains(candidate, line) {
				return false, nil
			}
		}
		return true, nil
	})
	if string(got) != want || err != nil {
		t.Errorf("got %.200q, %v", got, err)
	}
}
