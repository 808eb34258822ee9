package gotest

import (
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-json"
)

// event is one line of go test -json.
type event struct {
	Action      string
	Package     string
	Test        string
	Output      string
	Elapsed     *float64
	ImportPath  string // of a build event
	FailedBuild string

	escaped bool // Output is still a JSON string, quotes and all
	elapsed float64
}

func (e *event) known() bool {
	switch e.Action {
	case "output", "run", "pass", "fail", "skip", "start", "pause", "cont", "bench", "attr", "artifacts", "build-output", "build-fail":
		return true
	default:
		return false
	}
}

// decode reports whether text is a whole JSON object.
func (e *event) decode(text string) bool {
	if e.decodeUsual(text) {
		return true
	}
	*e = event{}
	return json.Unmarshal([]byte(text), e) == nil
}

// decodeUsual reads the layout of nearly every line without copying any of it,
// several times faster than a general decoder. Go 1.26:
//
//	{"Time":"2025-01-01T00:00:00Z","Action":"output","Package":"shop/tax","Test":"TestNew","Output":"=== RUN   TestNew\n"}
//	{"Time":"2025-01-01T00:00:00Z","Action":"pass","Package":"shop/tax","Test":"TestNew","Elapsed":0.02}
func (e *event) decodeUsual(text string) bool {
	*e = event{}
	_, rest := cutString(text, `{"Time":"`)
	e.Action, rest = cutString(rest, `,"Action":"`)
	e.Package, rest = cutString(rest, `,"Package":"`)
	e.Test, rest = cutString(rest, `,"Test":"`)
	if e.Action == "" || strings.IndexByte(text[:len(text)-len(rest)], '\\') >= 0 || text[0] != '{' {
		return false
	}
	rest, closed := strings.CutSuffix(rest, "}")
	if output, ok := strings.CutPrefix(rest, `,"Output":`); ok {
		e.Output, e.escaped = output, true
		return closed && isOneString(output)
	}
	if number, ok := strings.CutPrefix(rest, `,"Elapsed":`); ok {
		var err error
		e.elapsed, err = strconv.ParseFloat(number, 64)
		e.Elapsed = &e.elapsed
		return closed && err == nil && e.elapsed >= 0 && !math.IsInf(e.elapsed, 0)
	}
	return closed && rest == ""
}

// cutString returns the string that follows key, or nothing and all of text.
func cutString(text, key string) (value, rest string) {
	if after, ok := strings.CutPrefix(text, key); ok {
		if end := strings.IndexByte(after, '"'); end >= 0 {
			return after[:end], after[end+1:]
		}
	}
	return "", text
}

// isOneString reports whether text opens with a quote that only its last byte closes.
func isOneString(text string) bool {
	if len(text) < 2 || text[0] != '"' {
		return false
	}
	for at := 1; ; at++ {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return false
		}
		at += next
		if backslashes := at - len(strings.TrimRight(text[:at], `\`)); backslashes%2 == 0 {
			return at == len(text)-1
		}
	}
}

func (e *event) output() string {
	if e.escaped {
		text, _ := jsontext.AppendUnquote(nil, e.Output) // invalid UTF-8 is replaced, and the rest kept
		e.Output, e.escaped = string(text), false
	}
	return e.Output
}

// isFraming reports whether the output only repeats an event of its test.
func (e *event) isFraming() bool {
	text, newline := e.Output, "\n"
	if e.escaped {
		text, newline = text[1:], `\n`
	}
	// Before Go 1.20, the outcome of a subtest was indented.
	if strings.HasPrefix(text, indent) && strings.Contains(e.Test, "/") {
		text = strings.TrimLeft(text, " ")
	}
	const width = len("=== RUN   ") // and of "--- PASS: "
	if len(text) < width || !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") {
		return false
	}
	if rest, named := strings.CutPrefix(text[width:], e.Test); named {
		return strings.HasPrefix(rest, newline) || strings.HasPrefix(rest, " ")
	}
	// The name may be escaped.
	return e.escaped && e.output() != "" && e.isFraming()
}
