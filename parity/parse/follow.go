package parse

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"runparity/adapters"
	"runparity/adapters/lines"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view/progress"
	"runparity/harness"
)

// FollowQuiet is how long a file must rest: a stream has no mark for its end, and its next phase may yet start.
const FollowQuiet = 2 * time.Second

// Follow is Path for a file that is still being written. It reads until its runs, or ctx, have ended.
func Follow(ctx context.Context, session *harness.Session, options Options) (*result.Report, error) {
	path := options.Path
	if path == "-" {
		return nil, errors.New("--follow needs a file: standard input is always read as it comes")
	} else if options.Parser != nil {
		return nil, errors.New("--follow cannot tell when a run has ended that only your parser reads: leave it out")
	}
	reporter, err := reporters.Open(options.Reporters, session.Setting(nil))
	if err != nil {
		return nil, err
	}
	defer reporter.Close()
	session.Say("following %s until its runs have ended; Ctrl-C reads what is there", path)
	began := time.Now()
	file := &followed{Follower: harness.Follower{Path: path}, reading: options.Reading, secrets: session.Secrets}
	defer file.Close()
	report, err := file.read(ctx, session.Board)
	for errors.Is(err, harness.ErrStartedOver) {
		report, err = file.read(ctx, session.Board)
	}
	if err != nil {
		return nil, readError(path, err)
	}
	if info, err := os.Stat(path); err == nil && info.ModTime().Before(began) {
		session.Say("nothing new was written: this is the result of %s; to wait for the next, remove the file first",
			info.ModTime().Format(time.DateTime))
	}
	return report, options.show(report, reporter)
}

// Watch follows a file until ctx ends, and shows a new board for each time that it reads it from its start.
// A board is concluded where Follow would return. Whatever is written after that may change the verdict.
func Watch(ctx context.Context, path string, secrets *secret.Masker, show func(*progress.Board)) {
	const retryAfter = time.Second
	file := &followed{Follower: harness.Follower{Path: path}, secrets: secrets}
	for ; ctx.Err() == nil; file.Close() {
		board := progress.NewBoard(io.Discard)
		show(board)
		_, err := file.read(ctx, board)
		if err == nil {
			file.awaitChange(ctx)
		} else if !errors.Is(err, harness.ErrStartedOver) {
			board.Conclude(&result.Report{Doubts: []result.Doubt{{Kind: result.Damaged, Text: err.Error()}}})
			time.Sleep(retryAfter)
		}
	}
}

// followed is a file, and how to read it.
type followed struct {
	harness.Follower
	reading adapters.Options
	secrets *secret.Masker
}

func (f *followed) awaitChange(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(harness.FollowInterval) {
		if n, err := f.CatchUp(io.Discard); n > 0 || err != nil {
			return
		}
	}
}

// read shows the file on a board until its runs, or ctx, have ended.
func (f *followed) read(ctx context.Context, board *progress.Board) (*result.Report, error) {
	bars := board.Phases()
	defer bars.Close()
	f.reading.Observe = bars.Event
	decoder, err := adapters.NewDecoder(f.reading)
	if err != nil {
		return nil, err
	}
	both := f.secrets.Writer(io.MultiWriter(lines.NewWriter(bars.Line), decoder))
	for heard := time.Now(); ; time.Sleep(harness.FollowInterval) {
		n, err := f.CatchUp(both)
		if err != nil {
			return nil, err
		}
		if n > 0 {
			heard = time.Now()
		}
		ended := decoder.Settled() && !bars.StreamsAreOpen() && time.Since(heard) > FollowQuiet
		if ended || ctx.Err() != nil {
			if err := both.Close(); err != nil {
				return nil, err
			}
			report, err := decoder.Finish()
			if err == nil {
				bars.Conclude(report)
			}
			return report, err
		}
	}
}
