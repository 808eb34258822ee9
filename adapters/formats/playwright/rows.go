package playwright

import (
	"math"
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// rows is what the list reporter has shown. It numbers the attempts in the order that they begin.
type rows struct {
	started  map[int]*console.Test // on a terminal, by number
	numbers  numberSet             // of the rows that have their mark
	last     *console.Test
	lastRow  int
	lastLine int
	doubtful map[*console.Test]bool   // its number is out of turn, so a test may have printed it
	crossed  map[string]*console.Test // by title, for a retry that comes long after
}

func newRows() rows {
	return rows{
		started: map[int]*console.Test{}, numbers: numberSet{above: map[int]bool{}},
		doubtful: map[*console.Test]bool{}, crossed: map[string]*console.Test{},
	}
}

// numberSet is all numbers up to one, and a few that came early.
type numberSet struct {
	upTo  int
	above map[int]bool
}

func (s *numberSet) has(number int) bool { return number <= s.upTo || s.above[number] }

func (s *numberSet) count() int { return s.upTo + len(s.above) }

func (s *numberSet) add(number int) {
	s.above[number] = true
	for s.above[s.upTo+1] {
		s.upTo++
		delete(s.above, s.upTo)
	}
}

var (
	row      = console.Re(`^  (✓|✘|-|ok|x| ) +(\d+) (.+)`)
	suffixes = console.Re(`^` + retry + `(?: \((` + duration + `)\))?`)
	timedRow = console.Re(`^(.*?)` + retry + `(?: \((` + duration + `)\))?$`)
	plainRow = console.Re(`^(.*?)` + retry + `()$`)

	marks = map[string]result.Status{
		"✓": result.Passed, "ok": result.Passed, "✘": result.Failed, "x": result.Failed, "-": result.Skipped,
	}
)

func (r *reader) isRow(m console.Match) bool {
	// A rewritten row may be cut down to its time.
	return r.Ending.Announced && (isTitle(m[3]) || r.Line.Up > 0) && r.isOpen(m)
}

func (r *reader) row(m console.Match) {
	r.noteStray()
	if m[1] != " " {
		r.finish(m.Int(2), m[3], marks[m[1]])
	} else if r.Line.Up == 0 { // else it shows a step
		r.start(m.Int(2), m[3])
	}
}

func (r *reader) start(number int, text string) {
	if r.started[number] != nil || r.numbers.has(number) {
		return
	}
	parts := plainRow.Find(text)
	r.started[number] = r.begin(parts[1], parts.Int(2))
	r.lastRow = number
	r.Emit.Start(&r.last.Test)
}

func (r *reader) finish(number int, text string, status result.Status) {
	pattern := timedRow
	if status == result.Skipped {
		pattern = plainRow
	}
	parts, test := pattern.Find(text), r.started[number]
	if test != nil && (r.Line.Up > 0 || sameTitle(test.RunnerID(), parts[1])) {
		delete(r.started, number)
		if after, whole := strings.CutPrefix(text, test.RunnerID()); whole {
			parts[3] = suffixes.Find(after)[2]
		}
		r.numbers.add(number)
	} else {
		before := r.last
		test = r.begin(parts[1], parts.Int(2))
		r.weigh(number, test, before)
	}
	parts.Time(test, 3, "")
	// A retry of a serial group skips the tests after its failure, and their earlier outcome stands.
	if attempts := test.Attempts(); status == result.Skipped && len(attempts) > 0 {
		status = attempts[len(attempts)-1].Status
	}
	test.Span, r.last, r.lastRow, r.lastLine = r.Here(), test, number, r.Line.Number
	r.Finish(test, status)
	if status == result.Failed {
		r.crossed[test.RunnerID()] = test
	}
}

// weigh checks the number of a row. Of two in a row with the same, the first is what the second's test printed.
func (r *reader) weigh(number int, test, before *console.Test) {
	switch {
	case r.numbers.has(number) && number == r.lastRow && !r.doubtful[before]:
		r.doubtful[before] = true
	case r.numbers.has(number) || r.started[number] != nil || number > r.numbers.count()+r.workers:
		r.doubtful[test] = true
	default:
		r.numbers.add(number)
	}
}

// begin returns the test whose attempt begins.
func (r *reader) begin(title string, retry int) *console.Test {
	test := r.retried(title, retry)
	if test == nil {
		test = r.Add(named(title))
	} else {
		test.Retry()
	}
	test.Retries = uint16(min(retry, math.MaxUint16))
	r.last, r.lastLine = test, r.Line.Number
	return test
}

// maxRetryDistance is how many tests back a retry looks for its test, unless that has a cross and a whole title.
const maxRetryDistance = 200

// retried finds the test of a retry. One that passed is retried with the rest of its serial group.
func (r *reader) retried(title string, retry int) (found *console.Test) {
	if retry == 0 {
		return nil
	}
	for _, test := range slices.Backward(r.Tests[max(0, len(r.Tests)-maxRetryDistance):]) {
		if int(test.Retries) >= retry || !sameTitle(test.RunnerID(), title) {
			continue
		}
		if test.Status == result.Failed || test.Status == result.Other {
			return test
		}
		if found == nil {
			found = test
		}
	}
	if found == nil {
		return r.crossed[title]
	}
	return found
}

// shared returns a title in the memory of its cross, so that the lines which repeat it can go.
func (r *reader) shared(title string) string {
	if test := r.crossed[title]; test != nil {
		return test.RunnerID()
	}
	return title
}

// sameTitle allows for a later row that shows less of the title.
func sameTitle(first, later string) bool {
	end, isCut := strings.CutPrefix(later, ellipsis)
	return first == later || isCut && strings.HasSuffix(first, end)
}

// maxTitleLines is how far below its row the end of a title is looked for.
const maxTitleLines = 5

func (r *reader) endsTitle(m console.Match) bool {
	if r.last == nil || r.last.Timed || r.Line.Number > r.lastLine+maxTitleLines {
		return false
	}
	lacksTime := r.last.Status == result.Passed || r.last.Status == result.Failed
	return lacksTime || m[2] != "" && r.last.Retries == 0
}

// endTitle completes a name, whose first line stays the test's id. The row may turn out to be a retry.
func (r *reader) endTitle(m console.Match) {
	test, retry, newest := r.last, m.Int(2)+m.Int(3), len(r.Tests)-1
	if retry > 0 && test.Retries == 0 && r.Tests[newest] == test {
		r.Tests = r.Tests[:newest]
		r.begin(test.RunnerID(), retry).Status = test.Status
		if r.started[r.lastRow] == test {
			r.started[r.lastRow] = r.last
		}
	}
	m.Time(r.last, 4, "")
	whole := named(jserror.Join(r.last.RunnerID(), r.Above().Text, m[1]))
	r.last.ID, r.last.Name, r.last.Suite = r.last.RunnerID(), whole.Name, whole.Suite
}

// dropPrints leaves out the rows with doubtful numbers, if the summary counts just the others.
func (r *reader) dropPrints() {
	ran := 0
	for _, test := range r.Tests {
		if !r.doubtful[test] && (test.Status == result.Passed || test.Status == result.Failed) {
			ran++
		}
	}
	if ran == r.ran() {
		r.Drop(func(test *console.Test) bool { return r.doubtful[test] })
	}
}
