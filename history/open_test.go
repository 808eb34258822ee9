package history

import (
	"bytes"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"runparity/adapters/capture"
)

func TestFilesThatAreNotOursAreRefusedUntouched(t *testing.T) {
	changed := func(statement string) []byte {
		h := newHistory(t)
		put(h, Meta{}, "a:p")
		must(h.db.Exec(statement))
		return must(os.ReadFile(h.path))
	}
	sound := changed("SELECT 1")
	foreign := filepath.Join(t.TempDir(), "other.db")
	db := must(sql.Open("sqlite", foreign))
	must(db.Exec("CREATE TABLE customers (name)"))
	must(0, db.Close())
	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"newer":             {changed("PRAGMA user_version = 99"), "a newer runparity"},
		"another program's": {must(os.ReadFile(foreign)), "no runparity history"},
		"text":              {[]byte("my notes\n"), "no runparity history"},
		"one byte":          {[]byte("x"), "no runparity history"},
		"cut short":         {sound[:len(sound)/2], "damaged"},
		"overwritten":       {append(bytes.Clone(sound[:100]), noise(len(sound)-100)...), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "history.db")
			must(0, os.WriteFile(path, test.data, 0o600))
			for _, open := range []func(string, Wait) (*History, error){Open, OpenToRead} {
				_, err := open(path, nil)
				wantError(t, err, test.want)
			}
			if !bytes.Equal(must(os.ReadFile(path)), test.data) || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
				t.Error("the file or its folder was changed")
			}
		})
	}
}

func TestDamagedBytesAreNeverPassedOn(t *testing.T) {
	for statement, want := range map[string]string{
		"UPDATE chunks SET data = CAST(substr(data, 1, length(data) - 1) || '?' AS BLOB)": "damaged",
		"UPDATE chunks SET is_last = 0": "is missing",
	} {
		h := newHistory(t)
		put(h, Meta{}, "a:p")
		must(h.db.Exec(statement))
		run := must(h.Resolve("last"))
		_, err := h.Report(run)
		wantError(t, err, want)
		wantError(t, capture.Copy(io.Discard, must(h.Recording(run)).Captures[0].Console), want)
		folder := t.TempDir()
		if wantError(t, h.Export(filepath.Join(folder, "x.bundle"), []*Run{run}), want); len(must(os.ReadDir(folder))) > 0 {
			t.Error("a failed export left a file")
		}
	}
}

func TestAFullDiskKeepsEarlierRuns(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{}, "a:p")
	must(h.db.Exec("PRAGMA max_page_count = 50"))
	recording := recordingOf("")
	recording.Captures[0].Console = noise(chunkSize)
	_, err := h.Add(Meta{}, recording, reportOf("a:p"))
	wantError(t, err, "the disk is full")
	if report := must(h.Report(must(h.Resolve("last")))); len(report.Tests) != 1 || len(must(h.List(Filter{}))) != 1 {
		t.Errorf("the last run is now %+v", report)
	}
}

func TestReadingChangesNothing(t *testing.T) {
	folder := t.TempDir()
	missing := must(OpenToRead(filepath.Join(folder, "below", "history.db"), nil))
	defer missing.Close()
	must(Prune(missing.path, Pruning{MaxBytes: 1}, nil))
	if len(must(missing.List(Filter{}))) > 0 || len(must(os.ReadDir(folder))) > 0 {
		t.Error("a missing history holds runs, or was created")
	}
	reader := must(OpenToRead(newHistory(t).path, nil))
	defer reader.Close()
	_, err := reader.Add(Meta{}, recordingOf(""), reportOf("a:p"))
	wantError(t, err, "read-only")
}

func TestPathsAreNoAddresses(t *testing.T) {
	name := "a #1 %41 &mode=memory é.db"
	if runtime.GOOS != "windows" {
		name = "what?" + name
	}
	path := filepath.Join(t.TempDir(), name)
	h := must(Open(path, nil))
	defer h.Close()
	put(h, Meta{}, "a:p")
	if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 || must(os.Stat(path)).Size() == 0 {
		t.Errorf("the folder holds %v", entries)
	}
}
