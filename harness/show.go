package harness

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/harness/runners/plan"
)

const (
	maxCommandShown = 500
	lastLinesShown  = 12
	lastLineBytes   = 300
	lastBytesRead   = 64 << 10
)

func (s *Session) showOnce(line string) {
	if _, shown := s.notes.LoadOrStore(line, true); !shown {
		fmt.Fprintln(s.Stderr, terminal.PaintFor(s.Stderr).Faint(terminal.NoCommands(terminal.Line(line))))
	}
}

// ShowCommand prints a suite's command as it was typed, unless the session has shown it under that title.
func (s *Session) ShowCommand(title string, suite Suite) {
	s.showOnce(title + ": $ " + terminal.Shorten(shell.Join(suite.Typed()), maxCommandShown))
}

// heading is the title of what is the same in every cell.
func (t Task) heading() string {
	if t.Title == t.Cell.String() {
		return "suite"
	}
	return t.Title
}

func (s *Session) showPlan(task Task, processes []plan.Process) {
	if s.Verbose {
		s.showOnce(task.Title + ": $ " + realCommand(processes))
	} else if !task.Repeats {
		s.ShowCommand(task.heading(), task.Suite)
	}
}

// showCall leaves out the call's arguments, which the wrapper has expanded and may have meant to hide.
func (s *Session) showCall(task Task, call *Call) {
	if s.Verbose {
		s.showOnce(task.Title + ": attached to " + call.String())
	} else if !task.Repeats {
		s.showOnce(task.heading() + ": attached to " + call.String())
	}
}

// The files of side channels are gone after the run, so their folder is only noise.
var scratchPath = regexp.MustCompile(`(file://)?[^\s=']*` + scratchPrefix + `\d+`)

// realCommand is that of the first process, with all that runparity has added.
func realCommand(processes []plan.Process) string {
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
	return line
}

// ShowOutputEnd prints the end of the first process that exited badly, or else
// of the last one: where results are missing, the cause is usually there.
func (s *Session) ShowOutputEnd(recording *capture.Recording) {
	at := slices.IndexFunc(recording.Captures, failed)
	if at < 0 {
		at = len(recording.Captures) - 1
	}
	switch last := lastLines(recording.Captures[at].Console); {
	case len(last) == 0:
		s.Say("the command printed nothing")
	case !strings.HasPrefix(last[len(last)-1], `{"Time":`): // the report says all that go's events do
		s.Say("the output ends:\n  | %s", strings.Join(last, "\n  | "))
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
