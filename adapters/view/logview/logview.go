// Package logview reads the lines of a console that a page shows, in their colours.
//
// Package lines numbers and cleans the lines, as it does for the readers, so a result's span means the same here.
// Excerpts quotes some results in one pass. An Index finds any page of a stored console without one.
package logview

import (
	"cmp"
	"slices"
	"sort"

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

// A longer span or line keeps both its ends.
const (
	spanRows         = 60
	excerptLineBytes = 1000
)

// ranges are the lines to show, in order.
func (s Stretch) ranges() []lineRange {
	first, last := int(s.Span.First), int(max(s.Span.First, s.Span.Last))
	switch {
	case first == 0:
		return nil
	case last-first <= spanRows: // a gap saves nothing in the place of one line
		return []lineRange{{first - s.Before, last + s.After}}
	default:
		return []lineRange{{first - s.Before, first + spanRows/2 - 1}, {last - spanRows/2 + 1, last + s.After}}
	}
}

// pick returns the stretch's own among rows, marked.
func (s Stretch) pick(rows []view.LogRow) (own []view.LogRow) {
	place := func(number int) int {
		return sort.Search(len(rows), func(at int) bool { return rows[at].Number >= number })
	}
	for _, wanted := range s.ranges() {
		found := rows[place(wanted.first):place(wanted.last+1)]
		if len(own) > 0 && len(found) > 0 {
			own = append(own, view.LogGap(own[len(own)-1], found[0]))
		}
		own = append(own, found...)
	}
	for at, row := range own {
		if row.Number == int(s.Span.First) {
			own[at].Notes = s.Notes
		}
		if row.Number >= int(s.Span.First) && row.Number <= int(max(s.Span.First, s.Span.Last)) {
			own[at].Tone = s.Tone
		}
	}
	return own
}

// Excerpts reads a console once, as far as it must, and returns the rows of each stretch.
// Of a long span it keeps both ends.
func Excerpts(console capture.Blob, stretches []Stretch, secrets *secret.Masker) ([][]view.LogRow, error) {
	var found []view.LogRow
	scanner := &scanner{
		number: 1, secrets: secrets,
		start: func(int) row { return row{room: excerptLineBytes / 2} },
		each:  func(row view.LogRow) { found = append(found, row) },
	}
	for _, one := range stretches {
		scanner.wanted = append(scanner.wanted, one.ranges()...)
	}
	slices.SortFunc(scanner.wanted, func(a, b lineRange) int { return cmp.Compare(a.first, b.first) })
	opened, err := secrets.Blob(console).Open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	err = scanner.scan(lines.Decoded(opened), true)
	rows := make([][]view.LogRow, len(stretches))
	for i, one := range stretches {
		rows[i] = one.pick(found)
	}
	return rows, err
}

// OfRecording is Excerpts for spans in any of a recording's captures.
func OfRecording(recording *capture.Recording, stretches []Stretch, secrets *secret.Masker) ([][]view.LogRow, error) {
	rows := make([][]view.LogRow, len(stretches))
	places := map[int][]int{}
	for i, one := range stretches {
		if at := one.Span.CaptureNumber() - 1; one.Span.First > 0 && at < len(recording.Captures) {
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
		found, err := Excerpts(console, own, secrets)
		if err != nil {
			return nil, err
		}
		for n, i := range members {
			rows[i] = found[n]
		}
	}
	return rows, nil
}
