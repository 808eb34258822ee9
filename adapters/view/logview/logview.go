// Package logview reads the lines of a console that a page shows, in their colours.
package logview

import (
	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view"
)

// Stretch asks for the lines of a result, and some on either side.
type Stretch struct {
	Span          result.Span // an empty one gets no lines
	Before, After int
	Tone          view.Tone // of the span's own lines
	Notes         view.Line // beside its first
}

// Excerpts reads a console once, and returns the rows of each stretch.
// Of a long span it keeps both ends. The console must come with its secrets masked.
func Excerpts(console capture.Blob, stretches []Stretch) ([][]view.LogRow, error) {
	rows := make([][]view.LogRow, len(stretches))
	err := capture.EachLine(console, func(line lines.Line) {
		for i, one := range stretches {
			first, last := int(one.Span.First), int(one.Span.Last)
			if first == 0 || line.Number < first-one.Before || line.Number > last+one.After {
				continue
			}
			row := view.LogRow{Number: line.Number, Parts: []view.LogPart{{Text: line.Text}}}
			if line.Number >= first && line.Number <= last {
				row.Tone = one.Tone
			}
			if line.Number == first {
				row.Notes = one.Notes
			}
			rows[i] = append(rows[i], row)
		}
	})
	return rows, err
}

// OfRecording is Excerpts for spans in any of a recording's captures. It masks the secrets itself.
func OfRecording(recording *capture.Recording, stretches []Stretch, secrets *secret.Masker) ([][]view.LogRow, error) {
	rows := make([][]view.LogRow, len(stretches))
	places := map[int][]int{}
	for i, one := range stretches {
		if at := max(int(one.Span.Capture), 1) - 1; one.Span.First > 0 && at < len(recording.Captures) {
			places[at] = append(places[at], i)
		}
	}
	for at, members := range places {
		console := recording.Captures[at].Console
		if console == nil { // a pipe that was read once
			continue
		}
		var own []Stretch
		for _, i := range members {
			own = append(own, stretches[i])
		}
		found, err := Excerpts(secrets.Blob(console), own)
		if err != nil {
			return nil, err
		}
		for n, i := range members {
			rows[i] = found[n]
		}
	}
	return rows, nil
}
