package nextest

import (
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/cargo"
	"runparity/adapters/lines"
)

// {"type":"test","event":"ok","name":"orchard::press$picks#2","exec_time":0.0047}    nextest 0.9.132
// { "type": "suite", "event": "started", "test_count": 7 }                           libtest 1.95
type event struct {
	Type    string   `json:"type"`
	Event   string   `json:"event"`
	Name    string   `json:"name"`
	Seconds *float64 `json:"exec_time"`
	Stdout  string   `json:"stdout"`
	Reason  string   `json:"reason"`
	Message string   `json:"message"`

	TestCount int `json:"test_count"`
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Ignored   int `json:"ignored"`
	Measured  int `json:"measured"`
}

var eventOpenings = [...]string{
	`{"type":"suite","event":`, `{"type":"test","event":`, `{ "type": "suite", "event":`, `{ "type": "test", "`, `{ "type": "bench", "`,
}

func isEvent(text string) bool {
	return strings.HasPrefix(text, "{") &&
		slices.ContainsFunc(eventOpenings[:], func(opening string) bool { return strings.HasPrefix(text, opening) })
}

func sniffJSON(line lines.Line) format.Strength {
	switch {
	case isEvent(line.Text):
		return format.Strong
	case cargo.IsFrame(line.Text):
		return format.Weak
	default:
		return format.None
	}
}
