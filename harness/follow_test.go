package harness

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileThatWasRewrittenLongerIsStartedOver(t *testing.T) {
	follower := &Follower{Path: filepath.Join(t.TempDir(), "events")}
	defer follower.Close()
	for _, c := range []struct {
		text string
		want error
	}{{"old\n", nil}, {"old\nmore\n", nil}, {"new\nand much longer\n", ErrStartedOver}} {
		if err := os.WriteFile(follower.Path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := follower.CatchUp(io.Discard); !errors.Is(err, c.want) {
			t.Errorf("after %q: got %v, want %v", c.text, err, c.want)
		}
	}
}
