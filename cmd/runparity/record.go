package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/progress"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/harness/runners/plan"
)

const (
	maxCommandShown = 500
	lastLinesShown  = 12
	lastLineBytes   = 300
	lastBytesRead   = 64 << 10
)

// record runs a suite in one cell, and shows its command and progress on stderr.
func (a *app) record(ctx context.Context, suite harness.Suite, options harness.Options) (*harness.Outcome, error) {
	bar := a.board.Add(options.Cell.String())
	defer bar.Done()
	outcome, err := harness.Run(ctx, suite, a.shownOn(bar, options))
	if err == nil {
		a.showNote(outcome)
	}
	return outcome, err
}

// shownOn adds the showing of the command, unless options has its own, and of progress.
func (a *app) shownOn(bar *progress.Bar, options harness.Options) harness.Options {
	observe := options.Observe
	options.Observe = func(event result.Event) {
		bar.Event(event)
		if observe != nil {
			observe(event)
		}
	}
	if options.Planned == nil {
		options = a.announced(options)
	}
	return options
}

// announced adds the showing of the command, and of each runner that it starts.
func (a *app) announced(options harness.Options) harness.Options {
	label := options.Cell.String()
	options.Planned = func(processes []plan.Process) { a.showPlan(label, processes) }
	options.Attached = func(call *harness.Call) func(result.Event) {
		a.showCall(label, call)
		return nil
	}
	return options
}

// showCall leaves out the runner's arguments, which the wrapper has expanded and may have meant to hide.
func (a *app) showCall(label string, call *harness.Call) {
	a.showFaint(label + ": attached to " + call.String())
}

// showNote says each thing once, however many cells run.
func (a *app) showNote(outcome *harness.Outcome) {
	if _, said := a.notes.LoadOrStore(outcome.Note, true); !said && outcome.Note != "" {
		a.say("%s", outcome.Note)
	}
}

func (a *app) showFaint(line string) {
	fmt.Fprintln(a.stderr, terminal.PaintFor(a.stderr).Faint(terminal.NoCommands(terminal.Line(line))))
}

// silently is an Options.Planned for runs whose command was shown before.
func silently([]plan.Process) {}

// The files of side channels are gone after the run, so their folder is only noise.
var scratchPath = regexp.MustCompile(`(file://)?[^\s=']*` + harness.ScratchPrefix + `\d+`)

func (a *app) showPlan(label string, processes []plan.Process) {
	line := scratchPath.ReplaceAllString(shell.Join(processes[0].Argv), "…")
	for _, setting := range slices.Backward(processes[0].Env) {
		if name, value, sets := strings.Cut(setting, "="); sets && !scratchPath.MatchString(value) {
			line = name + "=" + shell.Quote(value) + " " + line
		}
	}
	line = terminal.Shorten(line, maxCommandShown)
	if len(processes) > 1 {
		line += fmt.Sprintf("  (1 of %d processes)", len(processes))
	}
	a.showFaint(label + ": $ " + line)
}

// showLastWords prints the end of the first process that exited badly, or else
// of the last one: where results are missing, the cause is usually there.
func (a *app) showLastWords(recording *capture.Recording) {
	at := slices.IndexFunc(recording.Captures, func(c capture.Capture) bool { return !c.Exit.Succeeded() })
	if at < 0 {
		at = len(recording.Captures) - 1
	}
	switch last := lastLines(recording.Captures[at].Console); {
	case len(last) == 0:
		a.say("the command printed nothing")
	case !strings.HasPrefix(last[len(last)-1], `{"Time":`): // the report says all that go's events do
		a.say("the output ends:\n  | %s", strings.Join(last, "\n  | "))
	}
}

func lastLines(console capture.Blob) []string {
	var last []string
	clean := lines.NewWriter(func(line lines.Line) {
		if !line.Erased && strings.TrimSpace(line.Text) != "" {
			last = append(last[max(0, len(last)+1-lastLinesShown):], terminal.Shorten(line.Text, lastLineBytes))
		}
	})
	reader, err := console.Open()
	if err != nil {
		return nil
	}
	defer reader.Close()
	if file, seeks := reader.(io.Seeker); seeks {
		_, _ = file.Seek(-lastBytesRead, io.SeekEnd) // a shorter file is read whole
	}
	_, _ = io.Copy(clean, reader)
	_ = clean.Close()
	return last
}

// isUnreadable reports whether a run ended by itself with output in no known format.
func isUnreadable(outcome *harness.Outcome) bool {
	return outcome.Report.Format == "" &&
		!slices.ContainsFunc(outcome.Recording.Captures, func(c capture.Capture) bool { return c.Exit.Killed() })
}
