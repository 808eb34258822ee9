// Package side reads what runparity's embedded reporters write to their side
// channel: one JSON record a line, flushed as it happens. docs/side-channel.md
// is the reference. Side files are stored, so the records of a version never change meaning.
package side

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const version = 1

// Format is the side channel.
var Format = format.Format{
	Name:       "runparity-side",
	About:      "the side channel of the reporters that runparity adds to a runner",
	Confidence: result.Exact,
	Carries:    result.Message | result.Expected | result.Actual,
	Cues:       cue.List(cue.Start + `{"runparity":`),
	Sniff: func(line lines.Line) format.Strength {
		if isRecord(line.Text) {
			return format.Strong
		}
		return format.None
	},
	New: func(emit result.Emit) format.Parser {
		return &parser{emit: emit, started: map[string][]started{}, entered: map[worker]started{}}
	},
}

func isRecord(text string) bool { return strings.HasPrefix(text, `{"runparity":`) }

// {"runparity":1,"event":"test","name":"adds","suite":["cart"],"status":"passed","ms":1.5}
type record struct {
	Runparity int    `json:"runparity"`
	Event     string `json:"event"`
	Version   string `json:"version"`
	Worker    worker `json:"worker"`

	Name      string        `json:"name"`
	Suite     []string      `json:"suite"`
	File      string        `json:"file"`
	Line      int32         `json:"line"`
	ID        string        `json:"id"`
	Status    result.Status `json:"status"`
	RawStatus string        `json:"rawStatus"`
	Millis    *float64      `json:"ms"`
	Retries   uint16        `json:"retries"`
	failure
	Attempts []failure `json:"attempts"`

	Counts    *result.Counts `json:"counts"`
	Collected int            `json:"collected"`
	Stopped   *bool          `json:"stopped"`
}

// failure has the fields of a result.Shape, so that it converts to one.
type failure struct {
	Description string `json:"description"`
	Message     string `json:"message"`
	Trace       string `json:"trace"`
	Expected    string `json:"expected"`
	Actual      string `json:"actual"`
}

func (r *record) test(line int) *result.Test {
	test := &result.Test{
		Name: r.Name, Suite: r.Suite, File: r.File, Line: r.Line, ID: r.ID, Span: result.At(line),
		Status: r.Status, Retries: r.Retries, Flaky: r.Retries > 0 && r.Status == result.Passed,
	}
	if r.Millis != nil {
		test.Took(time.Duration(*r.Millis * float64(time.Millisecond)))
	}
	shape := result.Shape(r.failure)
	if detail := (result.Detail{Shape: shape, RawStatus: r.RawStatus}); detail != (result.Detail{}) {
		test.Detail = &detail
	}
	for _, attempt := range r.Attempts {
		test.AddFailedAttempt(result.Shape(attempt))
	}
	return test
}

type started struct {
	test *result.Test
	line int
}

type parser struct {
	emit          result.Emit
	open          bool
	runnerVersion string
	started       map[string][]started
	entered       map[worker]started
	outcomes      int  // of the open run
	red           bool // the open run has a failed test or an error
}

func (p *parser) Line(line lines.Line) {
	if strings.TrimSpace(line.Text) == "" || !p.open && !isRecord(line.Text) {
		return
	}
	var next record
	if err := json.Unmarshal([]byte(line.Text), &next); err != nil || next.Runparity != version {
		p.open = true
		p.emit.Doubt(result.Damaged, line.Number, "a record of the side channel is damaged, or from a newer runparity")
		return
	}
	// Workers write these by themselves, also before the run's first record and after its last.
	if next.Event == "enter" {
		if delete(p.entered, next.Worker); next.Name != "" {
			p.entered[next.Worker] = started{next.test(line.Number), line.Number}
		}
		return
	}
	if next.Event == "begin" && p.open {
		p.close(result.Ending{})
	}
	p.open = true
	switch next.Event {
	case "begin":
		p.runnerVersion = next.Version
	case "start":
		test := next.test(line.Number)
		test.Status = result.Other
		p.started[startKey(test)] = append(p.started[startKey(test)], started{test, line.Number})
		p.emit.Start(test)
	case "attempt":
		p.attempt(next.test(line.Number), line.Number)
	case "test":
		p.finish(next.test(line.Number))
	case "error":
		p.red = true
		p.emit.Error(result.RunError{Message: cmp.Or(next.Message, "error outside any test"), File: next.File, Trace: next.Trace})
	case "doubt":
		p.emit.Restate(next.Message)
	case "end":
		p.end(&next)
	default:
		p.emit.Doubt(result.Damaged, line.Number, "unknown record of the side channel: "+next.Event)
	}
}

func startKey(test *result.Test) string { return test.File + "\x00" + test.Key() }

// attempt holds an outcome that a retry may still change. It stands if the run ends first.
func (p *parser) attempt(test *result.Test, line int) {
	key := startKey(test)
	if at := slices.IndexFunc(p.started[key], func(s started) bool { return s.test.Status == result.Other }); at >= 0 {
		p.started[key][at].test = test
	} else {
		p.started[key] = append(p.started[key], started{test, line})
	}
}

func (p *parser) finish(test *result.Test) {
	key := startKey(test)
	namesakes := p.started[key]
	if len(namesakes) > 0 {
		held := namesakes[0].test
		test.Span = test.Span.With(held.Span)
		if held.Status == result.Failed && held.Retries < test.Retries {
			test.Follow(held)
		}
	}
	if len(namesakes) > 1 {
		p.started[key] = namesakes[1:]
	} else {
		delete(p.started, key)
	}
	maps.DeleteFunc(p.entered, func(_ worker, s started) bool { return s.test.Name == test.Name && startKey(s.test) == key })
	p.outcomes++
	p.red = p.red || test.Status == result.Failed
	p.emit.Test(test)
}

// end weighs what the runner says it collected against the outcomes that it gave.
func (p *parser) end(last *record) {
	ending := result.Ending{Complete: true}
	if last.Counts != nil {
		ending.Claim, ending.Stated = *last.Counts, result.AllStatuses
	}
	p.startEntered()
	unfinished := len(p.started) > 0
	missing := last.Collected - p.outcomes
	stopped := last.Stopped != nil && *last.Stopped
	switch {
	case p.red || unfinished: // the failure explains the rest
	case missing > 0:
		p.emit.Doubt(result.NotAllRan, 0, fmt.Sprintf("%d of the %d tests that the runner collected did not run", missing, last.Collected))
	case stopped:
		p.emit.Doubt(result.NotAllRan, 0, "the runner stopped before it had run all of its tests")
	}
	if last.Stopped != nil && !stopped {
		ending.RanAll = missing <= 0 && !unfinished
	}
	p.close(ending)
}

// startEntered starts each test that its worker never left, in place of the file that would stand for it.
func (p *parser) startEntered() {
	for _, entry := range p.entered {
		if key := startKey(entry.test); len(p.started[key]) == 0 {
			p.started[key] = []started{entry}
		}
		delete(p.started, startKey(&result.Test{Name: entry.test.File, File: entry.test.File}))
	}
	clear(p.entered)
}

func (p *parser) close(ending result.Ending) {
	p.startEntered()
	unfinished := slices.Concat(slices.Collect(maps.Values(p.started))...)
	slices.SortFunc(unfinished, func(a, b started) int { return a.line - b.line })
	for _, entry := range unfinished {
		if entry.test.Status == result.Other {
			entry.test.MarkUnfinished()
		}
		p.emit.Test(entry.test)
	}
	clear(p.started)
	ending.Version = p.runnerVersion
	p.emit.End(ending)
	p.open, p.outcomes, p.red = false, 0, false
}

func (p *parser) Idle() bool { return !p.open && len(p.entered) == 0 }

func (p *parser) End() {
	if !p.Idle() {
		p.close(result.Ending{})
	}
}
