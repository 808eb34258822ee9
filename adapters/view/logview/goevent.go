package logview

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/lines"
)

// goEvent is a line of go test -json, which people read as the text that it carries.
//
//	{"Time":"2026-03-09T14:02:58Z","Action":"output","Package":"shop","Test":"TestA","Output":"=== RUN   TestA\n"}
type goEvent struct {
	Action, Package, ImportPath, Test, Output string
	Elapsed                                   float64
}

func goEventOf(text string) (event goEvent, is bool) {
	for _, opening := range [...]string{`{"Time":"`, `{"Action":"`, `{"ImportPath":"`} {
		if strings.HasPrefix(text, opening) {
			err := json.Unmarshal([]byte(text), &event)
			return event, err == nil && isGoAction(event.Action)
		}
	}
	return event, false
}

// isGoAction leaves alone what a test logs as JSON, and events such as attr that say more than goEvent holds.
func isGoAction(action string) bool {
	switch action {
	case "start", "run", "pause", "cont", "pass", "fail", "skip", "output", "build-output", "build-fail":
		return true
	default:
		return false
	}
}

// Tidy returns what a reader is shown of a clean line.
func Tidy(text string) string {
	if event, is := goEventOf(text); is {
		return cmp.Or(event.Output, event.remark())
	}
	return text
}

func (e goEvent) remark() string {
	words := strings.Fields(e.Action + " " + e.Package + e.ImportPath + " " + e.Test)
	if e.Elapsed > 0 {
		words = append(words, fmt.Sprintf("(%gs)", e.Elapsed))
	}
	return strings.Join(words, " ")
}

func (s *scanner) showEvent(event goEvent) {
	if event.Output == "" {
		s.row.add(s.secrets.Mask(event.remark()), remark)
		return
	}
	// The index knows nothing of colours within JSON, so they end with their event.
	outer := s.pen
	output := lines.NewColourWriter(func(line lines.Line, colours []lines.Colour) {
		line.Return = !line.Continues
		s.show(line, colours)
	})
	_, _ = io.WriteString(output, event.Output) // a writer that decodes nothing cannot fail
	_ = output.Close()
	s.pen = outer
}
