package adapters

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Options say what is known about some output before it is read.
type Options struct {
	Formats  []string           // read only these; empty means detect among all
	Runs     result.Runs        // what counts where the same tests ran twice
	Started  bool               // runparity started the process, and is owed an execution of the tests
	Observe  func(result.Event) // sees each event as it happens; may be nil
	Glimpses Glimpses           // may be nil
}

// Decoder reads the output of one process, written to it in pieces of any size.
type Decoder struct {
	bytes    *lines.Writer
	flooded  bool // the lines of this Write share their memory
	formats  []format.Format
	sieve    sieve
	options  Options
	fold     result.Fold
	root     *stream
	streams  int
	firstRun int // the first line that belongs to a run, in any stream
	runEnded atomic.Bool
	afterRun int     // the first line since RunEnded
	midLine  *stream // where the rest of an unfinished line goes
	awaited  awaited
}

// NewDecoder fails only on the name of an unknown format.
func NewDecoder(options Options) (*Decoder, error) {
	formats, err := pick(options.Formats)
	if err != nil {
		return nil, err
	}
	d := &Decoder{formats: formats, sieve: newSieve(formats), options: options}
	d.root = newStream(d, "", 0)
	d.bytes = lines.NewWriter(d.route)
	return d, nil
}

// Past this many lines that belong to no run, the next are likely to be forgotten too, all at once.
const floodLines = 1000

func (d *Decoder) Write(data []byte) (int, error) {
	d.flooded = len(d.root.detector.backlog.held) > floodLines
	d.bytes.Share(d.flooded)
	defer d.awaited.amend(d.options.Glimpses)
	return d.bytes.Write(data)
}

// Settled reports whether a run was read to its end, and no other has begun.
func (d *Decoder) Settled() bool {
	settled := d.fold.Runs() > 0
	d.root.each(func(s *stream) { settled = settled && s.detector.idle() })
	return settled
}

// RunEnded tells, from any goroutine, that what comes next follows a run whose output is read elsewhere.
func (d *Decoder) RunEnded() { d.runEnded.Store(true) }

// Finish returns the report, or an *UnreadableError.
func (d *Decoder) Finish() (*result.Report, error) {
	if err := d.bytes.Close(); err != nil {
		return nil, fmt.Errorf("decode text: %w", err)
	}
	d.root.each(func(s *stream) { s.detector.end() })
	if d.fold.Runs() == 0 {
		d.root.each(func(s *stream) { s.detector.lastResort() })
	}
	hint := ""
	if d.fold.Runs() == 0 {
		hint = d.root.detector.prefixHint()
	}
	d.root.each(func(s *stream) { s.detector.release() })
	if d.fold.Runs() == 0 {
		return nil, &UnreadableError{Tried: names(d.formats), Hint: hint, Failures: d.fold.ErrorsOutside()}
	}
	return d.fold.Report(d.options.Runs), nil
}

func (d *Decoder) readsAll() bool { return len(d.options.Formats) == 0 }

// Read decodes all of reader.
func Read(reader io.Reader, options Options) (*result.Report, error) {
	decoder, err := NewDecoder(options)
	if err != nil {
		return nil, err
	}
	_, readErr := io.Copy(decoder, reader)
	report, err := decoder.Finish()
	if readErr != nil {
		return nil, readErr
	}
	return report, err
}

func (d *Decoder) route(line lines.Line) {
	if d.afterRun == 0 && d.runEnded.Load() {
		d.afterRun = line.Number
	}
	target := d.midLine
	if target == nil {
		target, line.Text = d.root.resolve(line.Text)
	}
	if d.flooded && target != d.root {
		line.Text = strings.Clone(line.Text) // its stream may keep it for long
	}
	d.midLine = nil
	if line.Return || line.Continues {
		d.midLine = target
	}
	if !line.Erased {
		target.detector.piece(line)
	}
}

func (d *Decoder) open(source result.Source) result.Emit {
	emit := d.fold.Open(source)
	return func(event result.Event) {
		if event.Kind == result.TestFinished {
			clip(event.Test)
		}
		if event.Kind == result.RunEnded && event.Ending.Cached && d.options.Started {
			cached := &result.Doubt{Kind: result.Cached, Text: result.CachedResults, Span: event.Ending.Span}
			emit(result.Event{Kind: result.RunDoubted, Doubt: cached})
		}
		d.awaited.note(event)
		emit(event)
		if d.options.Observe != nil {
			d.options.Observe(event)
		}
	}
}

func clip(test *result.Test) {
	test.Name, test.ID = lines.Clip(test.Name), lines.Clip(test.ID)
	for attempt := test; attempt != nil && attempt.Detail != nil; attempt = attempt.Detail.Previous {
		for _, text := range attempt.Detail.Texts() {
			*text = lines.Clip(*text)
		}
	}
}

// UnreadableError says that no format was recognised. It says nothing about whether tests ran.
type UnreadableError struct {
	Tried []string
	Hint  string // a likely cause, if there is one
	// Failures is what a runner that has no reader says against its run.
	Failures []result.RunError
}

func (e *UnreadableError) Error() string {
	return result.Doubt{Kind: result.NoKnownFormat, Text: e.Hint, Tried: e.Tried}.String()
}

// doubt leaves out the list of all formats, which a report would repeat for each cell.
func (e *UnreadableError) doubt() result.Doubt {
	doubt := result.Doubt{Kind: result.NoKnownFormat, Text: e.Hint}
	if len(e.Tried) < len(registry) {
		doubt.Tried = e.Tried
	}
	return doubt
}

// IsUnreadable reports whether err says that no format was recognised.
func IsUnreadable(err error) bool { return errors.As(err, new(*UnreadableError)) }

const (
	hintLines     = 2000
	longestPrefix = 100
)

// prefixHint looks for a line that would tell a format, but for a prefix that no reader knows.
func (d *detector) prefixHint() string {
	for _, held := range d.backlog.held[:min(len(d.backlog.held), hintLines)] {
		for at := range min(len(held.Text), longestPrefix) {
			if held.Text[at] != ' ' && held.Text[at] != '\t' {
				continue
			}
			bare := held.Line
			bare.Text = held.Text[at+1:]
			if strong, _ := d.sniff(bare, everybody); strong != 0 {
				return fmt.Sprintf("line %d reads as %s without the %q before it: if each line has such a prefix, cut it off",
					held.Number, d.decoder.formats[strong.first()].Name, held.Text[:at+1])
			}
		}
	}
	return ""
}
