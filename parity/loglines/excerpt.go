package loglines

import (
	"maps"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view"
	"runparity/adapters/view/logview"
)

// linesAround is how many a page shows on either side of those that matter.
const linesAround = 2

// Excerpt is what a page shows of a log for one query.
type Excerpt struct {
	Lines Lines
	Spans []result.Span // are shown to their end, where Lines has only their start
	Tone  view.Tone     // of both

	strays []logview.Stretch
}

func (e Excerpt) stretches() []logview.Stretch {
	spans := slices.DeleteFunc(slices.Clone(e.Spans), func(span result.Span) bool { return span.First == 0 })
	for _, line := range e.Lines {
		holds := func(span result.Span) bool { return int(span.First) <= line.Number && line.Number <= int(span.Last) }
		if !slices.ContainsFunc(spans, holds) {
			spans = append(spans, result.At(line.Number))
		}
	}
	var stretches []logview.Stretch
	for _, span := range spans {
		stretches = append(stretches, logview.Stretch{Span: span, Before: linesAround, After: linesAround, Tone: e.Tone})
	}
	return append(stretches, e.strays...)
}

// Excerpts is Find for a page: it gives each query its lines in their colours, among those around them.
func Excerpts(console capture.Blob, secrets *secret.Masker, queries []Query, tone view.Tone) ([][]view.LogRow, error) {
	found, err := Find(console, queries)
	if err != nil {
		return nil, err
	}
	excerpts := make([]Excerpt, len(queries))
	for i, query := range queries {
		excerpts[i] = Excerpt{Lines: found[i], Spans: query.Spans, Tone: tone}
	}
	return Rows(console, secrets, excerpts...)
}

// Rows reads a console once, and returns the rows of each excerpt.
// It needs the secrets too, for one that is whole only without the colours in it.
func Rows(console capture.Blob, secrets *secret.Masker, excerpts ...Excerpt) ([][]view.LogRow, error) {
	var stretches []logview.Stretch
	starts := []int{0}
	for _, excerpt := range excerpts {
		stretches = append(stretches, excerpt.stretches()...)
		starts = append(starts, len(stretches))
	}
	rows := make([][]view.LogRow, len(excerpts))
	if len(stretches) == 0 {
		return rows, nil
	}
	read, err := logview.Excerpts(console, stretches, secrets)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i] = merged(slices.Concat(read[starts[i]:starts[i+1]]...))
	}
	return rows, nil
}

// merged has each line once, in the first tone that it was given, and says where lines are left out.
func merged(overlapping []view.LogRow) (rows []view.LogRow) {
	byNumber := map[int]view.LogRow{}
	for _, row := range overlapping {
		if row.Number > 0 && byNumber[row.Number].Tone == view.Plain {
			byNumber[row.Number] = row
		}
	}
	numbers := slices.Sorted(maps.Keys(byNumber))
	for i, number := range numbers {
		if i > 0 && number > numbers[i-1]+1 {
			rows = append(rows, view.LogGap(byNumber[numbers[i-1]], byNumber[number]))
		}
		rows = append(rows, byNumber[number])
	}
	return rows
}
