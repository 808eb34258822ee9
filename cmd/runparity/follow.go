package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/lines"
	"runparity/adapters/progress"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/harness"
)

// A stream has no mark for its very end, and a writer may be about to start its next phase.
const followQuiet = 2 * time.Second

func (a *app) follow(ctx context.Context, cmd *cli.Command) error {
	path := cmd.Args().First()
	if path == "-" {
		return errors.New("--follow needs a file: standard input is always read as it comes")
	}
	reporter, err := reporters.Open(cmd.StringSlice("reporter"), reporters.Setting{Stdout: a.stdout, Stderr: a.stderr, Input: path})
	if err != nil {
		return err
	}
	defer reporter.Close()
	a.say("following %s until its runs have ended; Ctrl-C reads what is there", path)
	began := time.Now()
	report, err := a.followOnce(ctx, path, formatsOf(cmd))
	for errors.Is(err, harness.ErrStartedOver) {
		report, err = a.followOnce(ctx, path, formatsOf(cmd))
	}
	if err != nil {
		return readError(path, err)
	}
	if info, err := os.Stat(path); err == nil && info.ModTime().Before(began) {
		a.say("nothing new was written: this is the result of %s; to wait for the next, remove the file first", info.ModTime().Format(time.DateTime))
	}
	return showParsed(cmd, report, reporter)
}

func (a *app) followOnce(ctx context.Context, path string, formats []string) (*result.Report, error) {
	bars := &phaseBars{board: a.board, byPhase: map[string]*phaseBar{}}
	defer bars.close()
	decoder, err := adapters.NewDecoder(adapters.Options{Formats: formats, Observe: bars.event})
	if err != nil {
		return nil, err
	}
	follower := &harness.Follower{Path: path}
	defer follower.Close()
	both := io.MultiWriter(lines.NewWriter(bars.line), decoder)
	for heard := time.Now(); ; time.Sleep(harness.FollowInterval) {
		n, err := follower.CatchUp(both)
		if err != nil {
			return nil, err
		}
		if n > 0 {
			heard = time.Now()
		}
		if ctx.Err() != nil || decoder.Settled() && time.Since(heard) > followQuiet {
			return decoder.Finish()
		}
	}
}

// phaseBars shows a bar for each phase of an event stream, or one for any other output.
type phaseBars struct {
	board    *progress.Board
	byPhase  map[string]*phaseBar
	isEvents bool
}

type phaseBar struct {
	*progress.Bar
	running map[string]bool // its streams
	totals  map[string]int
}

func (p *phaseBars) of(phase string) *phaseBar {
	if p.byPhase[phase] == nil {
		p.byPhase[phase] = &phaseBar{p.board.Add(phase), map[string]bool{}, map[string]int{}}
		p.byPhase[phase].NameFailures()
	}
	return p.byPhase[phase]
}

func (p *phaseBars) event(event result.Event) {
	if !p.isEvents {
		p.of("test").Event(event)
	}
}

func (p *phaseBars) line(text lines.Line) {
	line, err := checkevents.Decode(text.Text)
	if err != nil || line.Event == checkevents.Skipped {
		return
	}
	p.isEvents = true
	bar := p.of(line.Phase)
	bar.running[line.Stream] = true
	switch {
	case line.Event == checkevents.RunFinished:
		if delete(bar.running, line.Stream); len(bar.running) == 0 {
			bar.Done()
			delete(p.byPhase, line.Phase)
		}
		p.board.Verdict(strings.TrimSuffix(line.Producer(), "/"+line.Phase), result.Verdict(line.Status))
	case line.Event == checkevents.TestFinished && line.Test != nil:
		bar.Event(result.Event{Kind: result.TestFinished, Test: line.Test.Result()})
		if line.Counts != nil {
			bar.totals[line.Stream] = line.Counts.Total
			expected := 0
			for _, total := range bar.totals {
				expected += total
			}
			bar.Expect(expected)
		}
	}
}

func (p *phaseBars) close() {
	for _, bar := range p.byPhase {
		bar.Done()
	}
}
