package checkevents

import (
	"io"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"runparity/adapters/formats/carry"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/result"
)

// Writer writes the events of any number of streams, from any goroutine. Each
// line goes out at once in one Write, so a reader never sees two mixed.
type Writer struct {
	now func() time.Time

	lock    sync.Mutex
	out     io.Writer
	buffer  []byte
	failure error
	holding bool
	held    [][]byte
}

// NewWriter returns a writer that stamps events by the clock now.
func NewWriter(out io.Writer, now func() time.Time) *Writer { return &Writer{out: out, now: now} }

// Err returns the first failure to write. Nothing is written after it.
func (w *Writer) Err() error {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.failure
}

// Stream returns one producer of a phase. Its name may be empty if it is the only one.
func (w *Writer) Stream(phase, name string) *Stream {
	return &Stream{writer: w, phase: phase, name: name, early: map[*result.Test]earlyOutcome{}}
}

func (w *Writer) write(line *Line, test *result.Test) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.failure != nil {
		return
	}
	line.V, line.At = version, w.now().UTC().Format("2006-01-02T15:04:05.000Z")
	text, err := json.Marshal(line, jsonwalk.Lenient)
	if w.failure = err; err != nil {
		return
	}
	w.buffer = append(w.buffer[:0], text[:len(text)-len("}")]...)
	if test != nil {
		dialect := ctrf.SuiteJoined
		if line.Event != TestFinished {
			dialect = ctrf.NameOnly
		}
		w.buffer = ctrf.AppendTest(append(w.buffer, `,"test":`...), test, dialect)
	}
	w.buffer = append(w.buffer, "}\n"...)
	if w.holding && line.Event != RunStarted {
		w.held = append(w.held, slices.Clone(w.buffer))
	} else {
		_, w.failure = w.out.Write(w.buffer)
	}
}

// Hold keeps every event but run_started back, until it is called with false.
func (w *Writer) Hold(holding bool) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for w.holding = holding; !holding && len(w.held) > 0 && w.failure == nil; w.held = w.held[1:] {
		_, w.failure = w.out.Write(w.held[0])
	}
}

// Stream is one producer, for one goroutine at a time. It is a result.Reporter.
// Consumers reset a phase on run_started, so Start all of a phase's streams before any other event.
type Stream struct {
	writer      *Writer
	phase, name string
	counts      result.Counts
	sent        carry.Sent
	early       map[*result.Test]earlyOutcome
}

func (s *Stream) write(line Line, test *result.Test) error {
	line.Phase, line.Stream = s.phase, s.name
	s.writer.write(&line, test)
	return s.writer.Err()
}

// Start writes run_started.
func (s *Stream) Start(framework, command string) error {
	return s.write(Line{Event: RunStarted, Framework: framework, Command: command}, nil)
}

// Skip says that the phase will not run, in place of all other events.
func (s *Stream) Skip(reason string) error { return s.write(Line{Event: Skipped, Reason: reason}, nil) }

// Output writes text that belongs to no test.
func (s *Stream) Output(text string) error { return s.write(Line{Event: Output, Text: text}, nil) }

// Event writes what a reader learned.
func (s *Stream) Event(event result.Event) error {
	switch event.Kind {
	case result.TestStarted:
		return s.write(Line{Event: TestStarted}, event.Test)
	case result.TestPreviewed:
		return s.preview(event)
	case result.TestFinished:
		if s.confirm(event.Test) {
			return nil
		}
		s.sent.Add(event.Test)
		return s.test(event.Test)
	case result.RunErred:
		return s.Output(event.Error.String())
	default:
		return nil
	}
}

func (s *Stream) test(test *result.Test) error {
	s.counts.Add(test.Status, 1)
	return s.write(Line{Event: TestFinished, Counts: countsOf(s.counts)}, test)
}

// A reader holds a line whole, so run_finished may not grow with the run.
const maxSupersededFailures = 100

// Finish writes the tests that no event told, and run_finished with the report's verdict and totals.
func (s *Stream) Finish(report *result.Report) error {
	for test := range s.early {
		s.confirm(test)
	}
	owed, withdrawn := s.sent.Settle(report)
	for _, test := range owed {
		if err := s.test(test); err != nil {
			return err
		}
	}
	return s.write(Line{
		Event: RunFinished, Status: string(report.Verdict()), ExitCode: report.ExitCode, DurationMs: milliseconds(report.Duration),
		Counts: countsOf(report.Counts), Withdrawn: withdrawn,
		Extra: ctrf.ExtraOf(report).WithFewFailures(maxSupersededFailures),
	}, nil)
}

// Withdraw ends a stream whose tests turned out not to count.
func (s *Stream) Withdraw() error {
	for test := range s.early {
		s.confirm(test)
	}
	_, withdrawn := s.sent.Settle(&result.Report{})
	return s.write(Line{Event: RunFinished, Status: "skipped", Counts: countsOf(result.Counts{}), Withdrawn: withdrawn}, nil)
}

// Exit writes the run_finished of a phase that has no tests and passes on exit code 0.
func (s *Stream) Exit(code int, took time.Duration) error {
	status := result.VerdictPassed
	if code != 0 {
		status = result.VerdictFailed
	}
	return s.write(Line{Event: RunFinished, Status: string(status), ExitCode: &code, DurationMs: milliseconds(took)}, nil)
}

func milliseconds(duration time.Duration) *float64 { return new(float64(duration.Milliseconds())) }
