package loglines

import (
	"hash/maphash"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/logview"
	"runparity/parity/match"
)

// What a test prints is in no result's span, and may be far from its own: Node prints the results of
// a file after all of its tests' output. Such stray lines matter where the other log lacks them.

const (
	maxOutlined = 500_000 // lines of a log; a longer one is shown without stray lines

	straysBefore = 8 // the nearest before a test's first line, however far they are
	straysWithin = 5 // after that, those within so many lines
	mostRepeats  = 2 // a line that comes more often is the runner's own, such as "type: 'test'"
)

// outline is as much of a log as tells which of its lines another one lacks.
type outline struct {
	times  map[uint64]int // of each hash; nil for a log that is too long
	strays []stray
}

type stray struct {
	number int
	hash   uint64
}

func outlineOf(console capture.Blob, spans []result.Span) (*outline, error) {
	o := &outline{times: map[uint64]int{}}
	slices.SortFunc(spans, func(a, b result.Span) int { return int(a.First - b.First) })
	err := capture.EachLine(console, func(line lines.Line) {
		if line.Number > maxOutlined {
			*o = outline{}
			return
		}
		for len(spans) > 0 && int(spans[0].Last) < line.Number {
			spans = spans[1:]
		}
		inSpan := len(spans) > 0 && int(spans[0].First) <= line.Number
		if !inSpan { // masking is slow, and most lines are in a span
			line.Text, _ = lines.CutStamp(line.Text)
			line.Text = match.Mask(logview.Tidy(line.Text))
		}
		hash := hashOf(line.Text)
		o.times[hash]++
		if hash != 0 && !inSpan && !line.Erased {
			o.strays = append(o.strays, stray{line.Number, hash})
		}
	})
	return o, err
}

var seed = maphash.MakeSeed()

// hashOf is equal for lines that differ only in blanks and rules, and 0 for one that has nothing else.
func hashOf(text string) (hash uint64) {
	for word := range strings.FieldsSeq(text) {
		if strings.Trim(word, "=-_") != "" {
			hash = 31*hash + maphash.String(seed, word)
		}
	}
	return hash
}

// notIn numbers the stray lines that another log lacks.
func (o *outline) notIn(other *outline) (numbers []int) {
	for _, one := range o.strays {
		if other.times != nil && other.times[one.hash] == 0 && o.times[one.hash] <= mostRepeats {
			numbers = append(numbers, one.number)
		}
	}
	return numbers
}

// straysNear chooses those that a test may have printed, and marks each stretch of them.
func straysNear(numbers []int, found Lines) (stretches []logview.Stretch) {
	note := view.Warn.Line("only here")
	from, to := 0, min(len(numbers), straysBefore)
	if len(found) > 0 {
		from, _ = slices.BinarySearch(numbers, found[0].Number)
		to, _ = slices.BinarySearch(numbers, found[0].Number+straysWithin+1)
		from = max(0, from-straysBefore)
	}
	for _, number := range numbers[from:to] {
		if last := len(stretches) - 1; last >= 0 && int(stretches[last].Span.Last) == number-1 {
			stretches[last].Span.Last++
		} else if !slices.Contains(found.Numbers(), number) {
			stretches = append(stretches, logview.Stretch{Span: result.At(number), After: 1, Tone: view.Warn, Notes: note})
		}
	}
	return stretches
}
