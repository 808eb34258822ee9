package ongoing

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/secret"
	"runparity/adapters/sys/disk"
	"runparity/adapters/view/progress"
)

const (
	writeEvery = 250 * time.Millisecond
	touchEvery = time.Second
	// MaxKept is how many files stay of calls that have ended or were killed.
	MaxKept    = 20
	killedKept = 24 * time.Hour
	ignoreFile = ".gitignore"

	lastTries    = 5
	betweenTries = 10 * time.Millisecond
)

// Publisher keeps the file of one call current.
type Publisher struct {
	folder  Folder
	call    Call
	board   *progress.Board
	secrets *secret.Masker

	stop    chan struct{}
	tickers sync.WaitGroup
	written []byte
}

// Publish shows a board as that of a call, until End. A call that is soon over touches no file.
func (f Folder) Publish(call Call, board *progress.Board, secrets *secret.Masker) *Publisher {
	p := &Publisher{folder: f, call: call, board: board, secrets: secrets, stop: make(chan struct{})}
	prune := sync.OnceFunc(f.prune) // also here, for a project whose calls are all killed
	p.every(writeEvery, func() {
		_ = p.write(board.Snapshot()) // its next turn tries again
		prune()
	})
	// By itself, since a board keeps everyone waiting while nobody reads its terminal.
	p.every(touchEvery, func() { _ = os.Chtimes(f.path(call.Group), time.Time{}, time.Now()) })
	return p
}

func (p *Publisher) every(interval time.Duration, do func()) {
	p.tickers.Go(func() {
		for {
			select {
			case <-p.stop:
				return
			case <-time.After(interval):
				do()
			}
		}
	})
}

func (p *Publisher) write(now progress.Snapshot) error {
	call, path := p.call, p.folder.path(p.call.Group)
	call.Snapshot = now
	call.ChangeText(p.secrets.Mask)
	content, err := json.Marshal(call, jsontext.AllowInvalidUTF8(true))
	if err := cmp.Or(err, p.folder.make()); err != nil {
		return err
	}
	if bytes.Equal(content, p.written) && disk.Exists(path) {
		return nil
	}
	err = disk.WriteWhole(path, 0o600, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
	if err == nil {
		p.written = content
	}
	return err
}

// End is called once the runs are stored, or have failed to be. The file stays if the history alone would
// mislead: it knows no verdict of a whole, no run that it was not given, and none that never started.
func (p *Publisher) End(trouble error) {
	close(p.stop)
	p.tickers.Wait()
	last := p.board.Snapshot()
	p.call.Ended, p.call.Snapshot = time.Now(), last
	if p.written == nil && last.Verdict == "" && !p.call.Condemned() {
		return
	}
	if trouble != nil {
		p.call.Trouble = trouble.Error()
	}
	settle := func() error { return os.RemoveAll(p.folder.path(p.call.Group)) }
	if last.Verdict != "" || last.Unstored || trouble != nil || p.call.StoppedEarly() {
		settle = func() error { return p.write(last) }
	}
	// Windows keeps a file as it is while a page reads it.
	for try := 1; settle() != nil && p.written != nil && try < lastTries; try++ {
		time.Sleep(betweenTries)
	}
	p.folder.prune()
}

// make is repeated for each write: another call, or a test that cleans, may have removed the folder.
func (f Folder) make() error {
	if disk.Exists(f.path(ignoreFile)) {
		return nil
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return os.WriteFile(f.path(ignoreFile), []byte("*\n"), 0o600)
}

// prune removes the oldest files of calls that are over, and the folder once it has none.
func (f Folder) prune() {
	kept := 0
	for _, listed := range f.list() {
		// Between the two ages, nothing in a file bears on its fate.
		isOld := time.Since(listed.heard) > killedKept
		unended := false
		if isOld || isFresh(listed.heard) {
			call := f.read(listed)
			unended = call != nil && call.Ended.IsZero()
		}
		switch {
		case unended && !isOld:
		case unended || kept == MaxKept:
			_ = os.Remove(f.path(listed.group))
		default:
			kept++
		}
	}
	if len(f.list()) == 0 {
		_, _ = os.Remove(f.path(ignoreFile)), os.Remove(string(f))
	}
}
