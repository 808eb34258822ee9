package mocha

import (
	"strings"

	"github.com/goccy/go-json"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// JSONStream is the json-stream reporter.
var JSONStream = format.Format{
	Name:       "mocha-json-stream",
	About:      "mocha --reporter json-stream",
	Confidence: result.Exact,
	Carries:    result.Message,
	Cues:       cue.List(cue.Starts(eventOpenings[:]...)...),
	Sniff: func(line lines.Line) format.Strength {
		if strings.HasPrefix(line.Text, `["`) && eventAt(line.Text) == 0 {
			return format.Strong
		}
		return format.None
	},
	New: func(emit result.Emit) format.Parser { return &streamParser{emit: emit} },
}

// Mocha 12:
//
//	["start",{"total":8}]
//	["pass",{"title":"lends a book","fullTitle":"library lends a book","duration":1,"currentRetry":0}]
//	["fail",{"title":"charges","fullTitle":"library charges","err":"30 !== 45","stack":"Error: 30 !== 45\n    at …"}]
//	["end",{"suites":2,"tests":8,"passes":4,"pending":2,"failures":2}]
var eventOpenings = [...]string{`["pass",{"title":`, `["fail",{"title":`, `["start",{"total":`, `["end",{"suites":`}

// eventAt returns where an event begins, or -1. It may follow output that a test left unterminated.
func eventAt(text string) int {
	for _, opening := range eventOpenings {
		if at := strings.Index(text, opening); at >= 0 {
			return at
		}
	}
	return -1
}

type streamEvent struct {
	runnable
	stats
	Err   any    `json:"err"` // the message of whatever was thrown
	Stack string `json:"stack"`
}

type streamParser struct {
	emit         result.Emit
	open         bool
	outsideTests int
}

func (p *streamParser) Line(line lines.Line) {
	at := eventAt(line.Text)
	if at < 0 {
		return
	}
	kind, body, _ := strings.Cut(line.Text[at+len(`["`):], `",`)
	if kind == "start" {
		p.End()
	}
	p.open = true
	var event streamEvent
	body, closed := strings.CutSuffix(strings.TrimSpace(body), "]")
	if !closed || json.Unmarshal([]byte(body), &event) != nil {
		p.emit.Doubt(result.Damaged, line.Number, "a json-stream event is damaged")
		return
	}
	switch kind {
	case "pass":
		p.emit.Test(event.test(result.Passed))
	case "fail":
		if event.fail(p.emit, shapeOf(stringOf(event.Err), event.Stack)) {
			p.outsideTests++
		}
	case "end":
		ending := event.ending(p.outsideTests)
		ending.Quiet = result.SetOf(result.Pending)
		p.close(ending)
	}
}

func (p *streamParser) close(ending result.Ending) {
	p.emit.End(ending)
	*p = streamParser{emit: p.emit}
}

func (p *streamParser) Idle() bool { return !p.open }

func (p *streamParser) End() {
	if p.open {
		p.close(result.Ending{})
	}
}
