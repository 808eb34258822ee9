package logview

import (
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

func (s *scanner) showEvent(event goEvent) {
	if event.Output == "" {
		words := strings.Fields(event.Action + " " + event.Package + event.ImportPath + " " + event.Test)
		if event.Elapsed > 0 {
			words = append(words, fmt.Sprintf("(%gs)", event.Elapsed))
		}
		s.row.add(s.secrets.Mask(strings.Join(words, " ")), remark)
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
