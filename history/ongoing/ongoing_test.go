package ongoing

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/disk"
	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
)

func newFolder(t *testing.T) Folder { return Beside(filepath.Join(t.TempDir(), "runs.db")) }

// published returns once the call has a file.
func published(t *testing.T, folder Folder, group string) (*Publisher, *progress.Board) {
	board := progress.NewBoard(io.Discard)
	secrets := secret.New([]string{"API_TOKEN=hunter2-hunter2"})
	publisher := folder.Publish(Call{Group: group, Started: time.Now()}, board, secrets)
	live.Await(t, "the file", func() bool { return folder.Find(group) != nil })
	return publisher, board
}

func TestAFileStaysOnlyIfTheHistoryWouldMislead(t *testing.T) {
	ending := func(outcome progress.Outcome) func(*progress.Board) {
		return func(board *progress.Board) {
			bar := board.Add("pipe")
			bar.End(outcome)
			bar.Done()
		}
	}
	passes := ending(progress.Outcome{Verdict: result.VerdictPassed})
	for name, test := range map[string]struct {
		do      func(*progress.Board)
		trouble error
		stays   bool
	}{
		"a stored failure":    {ending(progress.Outcome{Verdict: result.VerdictFailed, Stored: true}), nil, false},
		"an unstored pass":    {passes, nil, false},
		"an unstored failure": {ending(progress.Outcome{Verdict: result.VerdictFailed}), nil, true},
		"a cell that waits":   {func(board *progress.Board) { board.Await("pty") }, nil, true},
		"a verdict":           {func(board *progress.Board) { board.Conclude(&result.Report{}) }, nil, true},
		"a full disk":         {passes, errors.New("the disk is full"), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := newFolder(t)
			publisher, board := published(t, folder, "G")
			test.do(board)
			publisher.End(test.trouble)
			call := folder.Find("G")
			if disk.Exists(string(folder)) != test.stays || test.stays && call.Ended.IsZero() {
				t.Errorf("left %+v", call)
			}
		})
	}
}

func TestAFileIsPrivateMaskedAndMadeAgain(t *testing.T) {
	folder := newFolder(t)
	publisher, board := published(t, folder, "G")
	defer publisher.End(nil)
	board.PassOver("lint", result.VerdictFailed, "refused hunter2-hunter2 \xff")
	for range 2 {
		live.Await(t, "the reason", func() bool {
			return strings.Contains(disk.Head(folder.path("G"), 1000), "refused masked_API_TOKEN")
		})
		if info, _ := os.Stat(folder.path("G")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("its mode is %v", info.Mode())
		}
		if len(folder.Find("G").Rows) != 1 || disk.Head(folder.path(ignoreFile), 10) != "*\n" {
			t.Errorf("it is unreadable, or git sees it")
		}
		_ = os.RemoveAll(string(folder)) // as a test may that cleans
	}
}

func TestOldFilesGoAndRunningOnesStay(t *testing.T) {
	folder := newFolder(t)
	put := func(group, content string, age time.Duration) {
		live.Write(t, string(folder), group, content)
		if err := os.Chtimes(folder.path(group), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	running, _ := published(t, folder, "RUNNING")
	defer running.End(nil)
	put("KILLED", "{}", killedKept+time.Hour)
	for n := range MaxKept + 5 {
		put(fmt.Sprint("CHECK", n), `{"Ended":"2027-01-01T00:00:00Z"}`, 2*killedKept+time.Duration(n)*time.Hour)
	}
	folder.prune()
	for group, stays := range map[string]bool{"RUNNING": true, "KILLED": false, "CHECK19": true, "CHECK20": false} {
		if (folder.Find(group) != nil) != stays {
			t.Errorf("%s stays: %t", group, !stays)
		}
	}
}

func TestOwnsOnlyWhatIsBesideAHistory(t *testing.T) {
	for _, history := range []string{".runparity/history.db", ".runparity/other.db", "reports/runs.db"} {
		if file := Beside(history).path("G"); !Owns(file) {
			t.Errorf("%s is not owned", file)
		}
	}
	if Owns("tests/live/report.xml") || !Owns(".runparity/live/G") {
		t.Error("a folder is told by too little, or too much, of its path")
	}
}
