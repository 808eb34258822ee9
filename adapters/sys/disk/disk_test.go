package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	for _, step := range []struct {
		text    string
		failure error
		want    string
	}{{"first", nil, "first"}, {"torn", io.ErrShortWrite, "first"}, {"second", nil, "second"}} {
		err := WriteWhole(path, 0o600, func(w io.Writer) error {
			_, err := io.WriteString(w, step.text)
			return errors.Join(err, step.failure)
		})
		text, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, step.failure) || string(text) != step.want || len(entries) != 1 {
			t.Errorf("after writing %q: error %v, content %q, files %v", step.text, err, text, entries)
		}
	}
}
