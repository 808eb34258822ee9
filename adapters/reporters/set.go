package reporters

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/target"
	"runparity/adapters/view/terminal"
)

// Setting is what a reporter may know of its surroundings.
type Setting struct {
	Stdout, Stderr io.Writer
	// Recording returns the run's raw captures. It is called no earlier than Finish.
	Recording func() *capture.Recording
	// Secrets are kept out of all that reporters write, whatever the report holds.
	Secrets *secret.Masker
	// Now stamps events; nil means the wall clock.
	Now func() time.Time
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
	to      target.Target
	live    bool
	masked  io.WriteCloser // writes to closer
	closer  destination
	failure error
}

// destination is opened by its first write, so a run that never starts creates no file.
type destination interface {
	io.WriteCloser
	abort()
}

// Open returns one reporter that serves every NAME[=FILE] of specs; with none, the default.
func Open(specs []string, setting Setting) (*Set, error) {
	targets, err := target.Parse(specs, Names())
	if err != nil {
		return nil, err
	}
	if setting.Now == nil {
		setting.Now = time.Now
	}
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

func openMember(to target.Target, setting Setting) (*member, error) {
	known, _ := lookUp(to.Name)
	m := &member{to: to, live: known.live}
	m.out = &output{now: setting.Now, recording: setting.Recording}
	var err error
	switch command, isExec := strings.CutPrefix(to.Name, target.ExecPrefix); {
	case isExec:
		known.open, m.live = events, true
		m.closer, err = newProgram(command, setting)
	case to.Name == rawName && setting.Recording == nil:
		err = errors.New("there are no captured bytes to print")
	case to.File == "":
		m.closer, m.out.paint = &file{to: to, stdout: setting.Stdout}, terminal.PaintFor(setting.Stdout)
	default:
		// Only events are followed in a file. Other files are better exact than early.
		m.closer, m.live = &file{to: to}, to.Name == "events"
	}
	if err != nil {
		return nil, err
	}
	m.masked = setting.Secrets.Writer(m.closer)
	m.out.Writer = bufio.NewWriterSize(m.masked, 64<<10)
	m.hooks = known.open(m.out)
	return m, nil
}

// Streams reports whether a reporter may write to stdout while the run goes on.
func (s *Set) Streams() bool {
	for _, m := range s.members {
		if m.live && m.to.File == "" {
			return true
		}
	}
	return false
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
	for _, m := range s.members {
		if m.failure == nil && !m.live {
			m.failure = m.Begin(report.Format, "")
		}
		if m.failure == nil {
			m.failure = m.Finish(*summary)
		}
	}
	var failures error
	for _, m := range s.members {
		if err := cmp.Or(m.failure, m.masked.Close(), m.closer.Close()); err != nil {
			failures = errors.Join(failures, &Failure{m.to.Name, err})
		}
	}
	s.members = nil
	return failures
}

// Close gives up on a run that will have no report. After Finish it does nothing.
func (s *Set) Close() {
	for _, m := range s.members {
		m.closer.abort()
	}
	s.members = nil
}
