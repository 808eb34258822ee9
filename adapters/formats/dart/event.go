package dart

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
)

// {"protocolVersion":"0.1.1","runnerVersion":null,"pid":12989,"type":"start","time":0}    package:test 1.32
// {"test":{"id":3,"name":"saves","suiteID":0,"groupIDs":[2],"line":6},"type":"testStart","time":27}
// {"testID":3,"result":"success","skipped":false,"hidden":false,"type":"testDone","time":29}
// {"success":false,"type":"done","time":237}
type event struct {
	Type string `json:"type"`
	Time *int64 `json:"time"` // in milliseconds

	ProtocolVersion string `json:"protocolVersion"`
	RunnerVersion   string `json:"runnerVersion"`
	Count           int    `json:"count"`
	Success         *bool  `json:"success"`

	Suite entry `json:"suite"`
	Group entry `json:"group"`
	Test  entry `json:"test"`

	TestID      int32  `json:"testID"`
	MessageType string `json:"messageType"`
	Message     string `json:"message"`
	Error       string `json:"error"`
	StackTrace  string `json:"stackTrace"`
	Result      string `json:"result"`
	Hidden      bool   `json:"hidden"`
	Skipped     bool   `json:"skipped"`
}

// entry is a suite, a group or a test.
type entry struct {
	ID        int32   `json:"id"`
	Name      string  `json:"name"` // with those of the groups around it
	Path      string  `json:"path"`
	Platform  string  `json:"platform"`
	SuiteID   int32   `json:"suiteID"`
	ParentID  *int32  `json:"parentID"`
	GroupIDs  []int32 `json:"groupIDs"`
	TestCount int     `json:"testCount"`
	Line      int32   `json:"line"`
	RootLine  int32   `json:"root_line"` // in the suite's file, where a helper such as testWidgets declares the test
}

// openings is how the runner's events start. None can stand inside an event, whose strings escape their quotes.
var openings = []string{
	`{"protocolVersion":`, `{"suite":{`, `{"group":{`, `{"test":{`, `{"testID":`, `{"count":`, `{"success":`,
}

// read takes the event that a line ends in. What a test writes to stdout itself can stand before it.
// A line is damaged if it opens an event that cannot be read.
func (e *event) read(text string) (found, damaged bool) {
	text = strings.TrimLeft(text, " \t")
	if e.decode(text) {
		return true, false
	}
	last := 0
	for _, opening := range openings {
		last = max(last, strings.LastIndex(text, opening))
		damaged = damaged || strings.HasPrefix(text, opening)
	}
	// A test may write JSON of its own.
	damaged = damaged && !jsontext.Value(text).IsValid(jsonwalk.Lenient)
	return last > 0 && e.decode(text[last:]), damaged
}

func (e *event) decode(text string) bool {
	*e = event{}
	return strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), e, jsonwalk.Lenient) == nil && e.Time != nil
}

// Any but the first is what remains of a log that lost its head.
var telling = []string{`"protocolVersion"`, `"testStart"`, `"testDone"`}

var cues = cue.List(telling...)

func sniff(line lines.Line) format.Strength {
	if !slices.ContainsFunc(telling, func(word string) bool { return strings.Contains(line.Text, word) }) {
		return format.None
	}
	var e event
	found, _ := e.read(line.Text)
	switch {
	case !found:
	case e.Type == "start" && e.ProtocolVersion != "",
		e.Type == "testStart" && e.Test.GroupIDs != nil,
		e.Type == "testDone" && e.Result != "":
		return format.Strong
	}
	return format.None
}
