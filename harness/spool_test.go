package harness

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"runparity/adapters/capture"
)

func TestASpoolKeepsWhatTheDiskRefuses(t *testing.T) {
	for _, name := range []string{"console", "no folder/console"} {
		console := newSpool(filepath.Join(t.TempDir(), name), new(atomic.Int64))
		for _, piece := range []string{"one ", "two ", "three"} {
			if _, err := io.WriteString(console, piece); err != nil {
				t.Fatal(err)
			}
			_ = console.Close() // so the next write fails
		}
		var kept bytes.Buffer
		if err := capture.Copy(&kept, console); err != nil || kept.String() != "one two three" {
			t.Errorf("%s: kept %q, %v", name, kept.String(), err)
		}
	}
}

func TestASpoolsMemoryIsCappedForTheWholeRun(t *testing.T) {
	var unspooled atomic.Int64
	unspooled.Store(maxUnspooled)
	_, err := io.WriteString(newSpool(filepath.Join(t.TempDir(), "no folder/console"), &unspooled), "x")
	if err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}
