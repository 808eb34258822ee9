package reporters

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/target"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// Setting is what a reporter may know of its surroundings.
type Setting struct {
	Stdout, Stderr io.Writer
	// Recording returns the run's raw captures. It is called no earlier than Finish.
	Recording func() *capture.Recording
	// Stored lends the captures of a stored run, which a report that sums up several leads to. It may be nil.
	Stored func(run int64, use func(*capture.Recording) error) error
	// Stamp heads a page. It is called only for one, and may be nil.
	Stamp func() view.Stamp
	// Secrets are kept out of all that reporters write, whatever the report holds.
	Secrets *secret.Masker
}

// withRecording calls use where there are captures. Run 0 is the one that is being reported.
func (s Setting) withRecording(run int64, use func(*capture.Recording) error) error {
	if run == 0 && s.Recording != nil {
		return use(s.Recording())
	} else if run > 0 && s.Stored != nil {
		return s.Stored(run, use)
	}
	return nil
}

// Set is every reporter of a command. One that fails is dropped, and named by Finish.
type Set struct {
	members []*member
	begun   bool
}

// Failure names a reporter that could not do its work.
type Failure struct {
	Reporter string
	Cause    error
}

func (f *Failure) Error() string { return fmt.Sprintf("reporter %s: %v", f.Reporter, f.Cause) }
func (f *Failure) Unwrap() error { return f.Cause }

type member struct {
	base
	entry
	to          target.Target
	masked      io.WriteCloser // writes to destination
	destination destination
	failure     error
}

// destination is opened by its first write, so a run that never starts creates no file.
type destination interface {
	io.WriteCloser
	Abort()
}

// Open returns one reporter of a run that serves every NAME[=FILE] of specs; with none, the default.
func Open(specs []string, setting Setting) (*Set, error) { return open(specs, ForRuns, setting) }

func open(specs, known []string, setting Setting) (*Set, error) {
	targets, err := target.Parse(specs, known)
	if err != nil {
		return nil, err
	}
	return OpenTargets(targets, setting)
}

// OpenTargets is Open for targets that are parsed already.
func OpenTargets(targets []target.Target, setting Setting) (*Set, error) {
	set := &Set{}
	for _, to := range targets {
		opened, err := openMember(to, setting)
		if err != nil {
			return nil, &Failure{to.Name, err}
		}
		set.members = append(set.members, opened)
	}
	return set, nil
}

func openMember(to target.Target, setting Setting) (m *member, err error) {
	m = &member{to: to, entry: lookUp(to.Name), destination: to.Output(setting.Stdout)}
	m.out = &output{medium: m.medium, setting: setting}
	switch command, isExec := strings.CutPrefix(to.Name, target.ExecPrefix); {
	case isExec:
		m.entry = lookUp("events")
		m.destination, err = newProgram(command, setting)
	case to.Name == "raw" && setting.Recording == nil:
		err = errors.New("there are no captured bytes to print")
	case to.File == "":
		m.out.paint = terminal.PaintFor(setting.Stdout)
	default:
		// Only events are followed in a file. Other files are better exact than early.
		m.live = to.Name == "events"
	}
	m.masked = setting.Secrets.Writer(m.destination)
	m.out.Writer = bufio.NewWriterSize(m.masked, 64<<10)
	m.hooks = m.open(m.out)
	return m, err
}

// Streams reports whether a reporter may write to stdout while the run goes on.
func (s *Set) Streams() bool {
	return slices.ContainsFunc(s.members, func(m *member) bool { return m.live && m.to.File == "" })
}

// TakeEvents is for a caller that writes the stream of events itself. What it writes goes to every -r events.
func (s *Set) TakeEvents() io.Writer {
	var copies []io.Writer
	for _, m := range s.members {
		if m.to.Name == "events" {
			m.live, m.hooks = false, hooks{}
			copies = append(copies, wholeLines{m.out})
		}
	}
	return io.MultiWriter(copies...)
}

// Begin says that a runner is starting. If it is never called, the first event stands for it.
func (s *Set) Begin(framework, command string) {
	if s.begun {
		return
	}
	s.begun = true
	for _, m := range s.members {
		if m.live {
			m.failure = m.Begin(framework, command)
		}
	}
}

// Event never fails, so that one reporter cannot stop the others.
func (s *Set) Event(event result.Event) error {
	s.Begin("", "")
	for _, m := range s.members {
		if m.live && m.failure == nil {
			m.failure = m.Event(event)
		}
	}
	return nil
}

// Finish lets every reporter say its last, and names those that failed.
func (s *Set) Finish(report *result.Report) error {
	s.Begin(report.Format, "")
	summary := summarise(report)
	return s.end(func(m *member) error {
		if !m.live {
			_ = m.Begin(report.Format, "") // the buffer keeps a failure
		}
		return m.Finish(*summary)
	})
}

// end lets each reporter that still works write its last, and closes all.
func (s *Set) end(last func(*member) error) (failures error) {
	var files, others []*member
	for _, m := range s.members {
		if m.failure == nil {
			m.failure = cmp.Or(last(m), m.out.Flush(), m.masked.Close())
		}
		if m.to.File == "" {
			others = append(others, m)
		} else {
			files = append(files, m)
		}
	}
	// Files come first, since a program may read them once its input ends.
	for _, m := range append(files, others...) {
		if m.failure == nil {
			m.failure = m.destination.Close()
		} else {
			m.destination.Abort()
		}
		if m.failure != nil {
			failures = errors.Join(failures, &Failure{m.to.Name, m.failure})
		}
	}
	s.members = nil
	return failures
}

// Close gives up on a run that will have no report. After Finish it does nothing.
func (s *Set) Close() {
	for _, m := range s.members {
		m.destination.Abort()
	}
	s.members = nil
}
