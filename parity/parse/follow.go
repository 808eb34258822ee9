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
	report, err := followOnce(ctx, session, options)
	for errors.Is(err, harness.ErrStartedOver) {
		report, err = followOnce(ctx, session, options)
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

func followOnce(ctx context.Context, session *harness.Session, options Options) (*result.Report, error) {
	bars := session.Board.Phases()
	defer bars.Close()
	options.Reading.Observe = bars.Event
	decoder, err := adapters.NewDecoder(options.Reading)
	if err != nil {
		return nil, err
	}
	follower := &harness.Follower{Path: options.Path}
	defer follower.Close()
	both := session.Secrets.Writer(io.MultiWriter(lines.NewWriter(bars.Line), decoder))
	for heard := time.Now(); ; time.Sleep(harness.FollowInterval) {
		n, err := follower.CatchUp(both)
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
			return decoder.Finish()
		}
	}
}
