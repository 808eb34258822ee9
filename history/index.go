package history

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// The index answers questions across runs without opening their reports.

const (
	pageSize     = 256 // tests in a row of outcomes; schema.sql holds it too
	maxMessages  = 1000
	messageBytes = 200
)

// The letters of the table outcomes.
const (
	absent        = '.'
	skipped       = 's'
	pending       = 't'
	passed        = 'p'
	unknown       = 'o'
	passedOnRetry = 'r'
	failed        = 'f'
)

// byGravity decides among namesakes, which share one place in the index.
var byGravity = string([]byte{skipped, pending, passed, unknown, passedOnRetry, failed})

func letterOf(test *result.Test, interrupted bool) byte {
	switch {
	case test == nil:
		return absent
	case interrupted && test.RawStatus() == result.Unfinished: // Ctrl-C is not the test's fault
		return unknown
	case test.Status == result.Passed && test.Flaky:
		return passedOnRetry
	case test.Status == result.Passed:
		return passed
	case test.Status == result.Failed:
		return failed
	case test.Status == result.Skipped:
		return skipped
	case test.Status == result.Pending:
		return pending
	default:
		return unknown
	}
}

func (w *writer) index(run int64, tests []*result.Test, interrupted bool) error {
	ids, err := w.testIDs(tests)
	if err != nil {
		return err
	}
	gravity := func(test *result.Test) int { return strings.IndexByte(byGravity, letterOf(test, interrupted)) }
	pages := paged[*result.Test]{}
	for i, test := range tests {
		place := &pages.page(ids[i] / pageSize)[ids[i]%pageSize]
		if gravity(test) > gravity(*place) {
			*place = test
		}
	}
	messages := 0
	for _, number := range slices.Sorted(maps.Keys(pages)) {
		var letters []byte
		for place, test := range pages[number] {
			letters = append(letters, letterOf(test, interrupted))
			hasFailure := letters[place] == failed || letters[place] == passedOnRetry
			if !hasFailure || messages == maxMessages {
				continue
			}
			messages++
			id := number*pageSize + int64(place)
			if err := w.exec("INSERT INTO messages VALUES (?, ?, ?)", run, id, headline(test)); err != nil {
				return err
			}
		}
		// A row is as long as its last test needs.
		row := strings.TrimRight(string(letters), string(absent))
		err := w.exec("INSERT INTO outcomes VALUES (?, ?, ?, ?)", run, number, row, durations(pages[number][:]))
		if err != nil {
			return err
		}
	}
	return nil
}

// paged holds a value for each test, laid out as the table outcomes is.
type paged[T any] map[int64]*[pageSize]T

func (p paged[T]) page(number int64) *[pageSize]T {
	if p[number] == nil {
		p[number] = new([pageSize]T)
	}
	return p[number]
}

// eachPage visits the letters of all rows of outcomes.
func eachPage(db querier, visit func(number int64, letters string)) error {
	var number int64
	var letters string
	return eachRow(db, "SELECT page, letters FROM outcomes", nil, []any{&number, &letters}, func() {
		visit(number, letters[:min(len(letters), pageSize)])
	})
}

func durations(tests []*result.Test) string {
	var list []byte
	stated := 0 // the length up to the last duration
	for _, test := range tests {
		if test != nil && test.Timed {
			list = strconv.AppendInt(list, test.Duration.Microseconds(), 10)
			stated = len(list)
		} else {
			list = append(list, "null"...)
		}
		list = append(list, ',')
	}
	return "[" + string(list[:stated]) + "]"
}

// headline is the start of a failure's first line.
func headline(test *result.Test) string {
	shape := test.Failure()
	return terminal.Shorten(terminal.FirstLine(cmp.Or(shape.Message, shape.Description, shape.Trace)), messageBytes)
}
