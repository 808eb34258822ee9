// Package loglines finds the few lines of a log that show a test, or the failure of a run.
//
// Find reads a console once for any number of queries. names.go looks for all their names at once, and keeps a few
// lines for each. Every line has a weight, and a query gets its lightest ones: those that name the test with an
// outcome, then those that only name it, then the start of its span. A console must come with its secrets masked.
// A page gets those lines in colour and among their neighbours (excerpt.go), also for two executions (sides.go).
package loglines

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/words"
)

// Most is how many lines a query gets.
const Most = 12

// maxBytes is how much of one line is kept.
const maxBytes = 200

// Query says what some lines are to show.
type Query struct {
	Names []string      // the surest first; each is sought as whole words, and by its first line
	Spans []result.Span // where a reader saw it; an empty one is passed over
	OrEnd bool          // the end of the log will do, if nothing else is found
}

// OfTest asks for one test, as several readers know it. Any of them may be nil.
func OfTest(readings ...*result.Test) (query Query) {
	for _, test := range readings {
		if test != nil {
			query.Names = append(query.Names, test.ID, test.Name)
			query.Spans = append(query.Spans, test.Span)
		}
	}
	// A TAP point's id is its number, which any line may hold.
	query.Names = slices.DeleteFunc(query.Names, func(name string) bool { return strings.Trim(name, "0123456789") == "" })
	return query
}

// OfRun asks for what keeps a run from being green: its first error, failure or doubt. The report may be nil.
func OfRun(report *result.Report) (query Query) {
	switch {
	case report == nil:
	case len(report.Errors) > 0:
		query = Query{Names: []string{report.Errors[0].Message}, Spans: []result.Span{report.Errors[0].Span}}
	case len(report.Failures()) > 0:
		query = OfTest(report.Failures()[0])
	case len(report.Doubts) > 0:
		query.Spans = []result.Span{report.Doubts[0].Span}
	}
	query.OrEnd = true
	return query
}

// Line is a line of the log without its escapes, shortened if it is long.
type Line struct {
	Number int
	Text   string

	weight     int
	hasOutcome bool
	start, end int // of the name in the whole line; 0 for a line that only a span asked for
}

// Lines are in the order of the log.
type Lines []Line

// Best returns the n that tell most.
func (l Lines) Best(n int) Lines {
	byWeight := func(a, b Line) int { return cmp.Or(a.weight-b.weight, a.Number-b.Number) }
	var best Lines
	for _, line := range slices.SortedStableFunc(slices.Values(l), byWeight) {
		isSame := func(other Line) bool { return other.Number == line.Number }
		if len(best) < n && !slices.ContainsFunc(best, isSame) {
			best = append(best, line)
		}
	}
	slices.SortFunc(best, func(a, b Line) int { return a.Number - b.Number })
	return best
}

// Origin returns the lines that a parser can have taken a name from: those with an outcome, if there are any.
func (l Lines) Origin() Lines {
	told := slices.DeleteFunc(slices.Clone(l), func(line Line) bool { return !line.hasOutcome })
	if len(told) == 0 {
		return l
	}
	return told
}

// Overlaps reports whether two names were found in the same text of one line.
func (l Lines) Overlaps(other Lines) bool {
	return slices.ContainsFunc(l, func(a Line) bool {
		overlaps := func(b Line) bool { return a.Number == b.Number && a.start < b.end && b.start < a.end }
		return slices.ContainsFunc(other, overlaps)
	})
}

// Numbers returns the number of each line.
func (l Lines) Numbers() (numbers []int) {
	for _, line := range l {
		numbers = append(numbers, line.Number)
	}
	return numbers
}

// Texts returns the lines without their numbers.
func (l Lines) Texts() (texts []string) {
	for _, line := range l {
		texts = append(texts, line.Text)
	}
	return texts
}

// Numbered returns each line after its number.
func (l Lines) Numbered() (rows []string) {
	for _, line := range l {
		width := len(strconv.Itoa(l[len(l)-1].Number))
		rows = append(rows, fmt.Sprintf("%*d | %s", width, line.Number, line.Text))
	}
	return rows
}

// Find returns the lines for each query.
func Find(console capture.Blob, queries []Query) ([]Lines, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	s := &search{names: names{hits: map[words.ID]*hits{}}, spanned: map[int]string{}}
	for _, query := range queries {
		s.expect(query)
	}
	if err := capture.EachLine(console, s.read); err != nil {
		return nil, err
	}
	found := make([]Lines, len(queries))
	for i, query := range queries {
		found[i] = s.answer(query)
	}
	return found, nil
}

type search struct {
	names   names
	spanned map[int]string // by number, the lines that a span asks for
	end     Lines
}

func (s *search) expect(query Query) {
	for _, name := range query.Names {
		s.names.add(name)
		s.names.add(lastPart(name))
	}
	for _, span := range query.Spans {
		for _, number := range opening(span) {
			s.spanned[number] = ""
		}
	}
}

// opening numbers the start of a span, with room for blank lines.
func opening(span result.Span) (numbers []int) {
	for number := span.First; number > 0 && number <= min(span.Last, span.First+2*Most); number++ {
		numbers = append(numbers, int(number))
	}
	return numbers
}

func (s *search) read(line lines.Line) {
	if line.Erased || strings.TrimSpace(line.Text) == "" {
		return
	}
	s.names.read(line)
	if _, wanted := s.spanned[line.Number]; wanted {
		s.spanned[line.Number] = shortened(line.Text, 0)
	}
	if len(s.end) == Most {
		s.end = slices.Delete(s.end, 0, 1)
	}
	s.end = append(s.end, Line{Number: line.Number, Text: line.Text})
}

func (s *search) answer(query Query) Lines {
	var found Lines
	for _, span := range query.Spans {
		for i, number := range opening(span) {
			if text := s.spanned[number]; text != "" {
				found = append(found, Line{Number: number, Text: text, weight: inSpan + i})
			}
		}
	}
	found = append(found, s.names.linesOf(query.Names, query.Spans)...)
	for _, name := range query.Names {
		if len(found) == 0 {
			found = s.names.linesOf([]string{lastPart(name)}, nil)
		}
	}
	if len(found) == 0 && query.OrEnd {
		for i, line := range s.end {
			found = append(found, Line{Number: line.Number, Text: shortened(line.Text, 0), weight: -i})
		}
	}
	// A subtest or a longer name shows a test only where nothing else does.
	if slices.ContainsFunc(found, func(line Line) bool { return line.weight < inLongerName }) {
		found = slices.DeleteFunc(found, func(line Line) bool { return line.weight >= inLongerName })
	}
	return found.Best(Most)
}

// shortened keeps the part of a long line in which a name starts. It is a copy, which lets the line go.
func shortened(text string, nameAt int) string {
	text = lines.Unpadded(text)
	if from := nameAt - maxBytes/4; len(text) > maxBytes && nameAt > maxBytes/2 {
		for from < nameAt && !utf8.RuneStart(text[from]) {
			from++
		}
		text = "…" + text[from:min(len(text), from+maxBytes)]
	}
	return strings.Clone(strings.ToValidUTF8(terminal.Shorten(text, maxBytes), "\uFFFD"))
}
