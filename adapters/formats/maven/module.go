package maven

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// module is what is known of the modules that owe their totals. A parallel build has several at once.
type module struct {
	headed, levelled bool // "T E S T S" was read, and with a level
	owed             int
	doubtful         []result.Counts // totals that a test may have printed

	classes   map[string]bool // that were said to be running
	started   string          // the last of those
	class     string          // the last to end, whose tests are being told
	classOpen bool
	classAt   result.Span

	due       int    // failures that the lines of classes counted, and that are yet to be told
	told      bool   // some were
	nameStart string // the first line of a name that has several
	byID      map[string]*console.Test
	failing   []*console.Test
	inFlakes  bool                   // the list that is being read
	lost      map[*console.Test]bool // listed as failed after all their runs
}

func (r *reader) moduleStarts(m console.Match) {
	r.owed++
	r.headed, r.levelled = true, m[1] != ""
}

func (r *reader) isQuiet(console.Match) bool { return !r.headed }

func (r *reader) mayStartClass(m console.Match) bool { return r.levelled == (m[1] != "") || !r.headed }

func (r *reader) classStarts(m console.Match) {
	if r.classes == nil {
		r.classes = map[string]bool{}
	}
	r.started, r.classOpen, r.classAt = m[1]+m[2], true, r.Here()
	r.classes[r.started] = true
}

var qualified = console.Re(`^[\w$]+(?:\.[\w$]+)+$`)

// isRunning is false for the line of a class that never started. Display names need not be the same in both lines.
func (r *reader) isRunning(m console.Match) bool {
	return r.classes[m[6]] || !r.classOpen || !qualified.Matches(m[6]) || !qualified.Matches(r.started)
}

func (r *reader) classEnds(m console.Match) {
	r.class, r.classOpen, r.owed = cmp.Or(m[6], r.started), false, max(r.owed, 1)
	r.due += m.Int(2) + m.Int(3)
}

func (r *reader) afterClass(console.Match) bool { return !r.classOpen }

func (r *reader) awaitsFailure(console.Match) bool { return r.due > 0 }

// outcome returns the test of a line under its class. Surefire takes a failure and all its namesakes for one test.
func (r *reader) outcome(description string, status result.Status) *console.Test {
	named := r.named(description)
	test := r.byID[named.ID]
	if test == nil || test.Status == result.Passed && status == result.Passed {
		named.Status = status
		test = r.Add(named)
		if r.byID == nil {
			r.byID = map[string]*console.Test{}
		}
		// The closing lists are read by lines, so they know a name by its first.
		firstLine, _, _ := strings.Cut(named.ID, "\n")
		r.byID[named.ID], r.byID[firstLine] = test, test
	}
	return test
}

func (r *reader) failure(m console.Match) {
	description, span := m[2], r.Here()
	if r.nameStart != "" && m[1] == "" {
		above := r.Above()
		description = strings.ReplaceAll(r.nameStart+"\n"+above.Text+"\n", "\n\n", "\n") + description
		span.First = cmp.Or(above.Span.First, span.First) - 1
	}
	r.due, r.told, r.nameStart = r.due-1, true, ""
	test := r.outcome(description, result.Failed)
	r.Below(func(block console.Block) {
		failure := shape(block.Text)
		span.Last = max(span.Last, min(block.Span.Last, block.Span.First+int32(strings.Count(failure.Trace, "\n"))))
		if test.Explained {
			r.failsAgain(test, &result.Test{Status: result.Failed, Span: span, Detail: &result.Detail{Shape: failure}})
			return
		}
		r.fails(test, failure, span)
		took(test, m[3])
		if m[4] == "ERROR" {
			test.Edit().RawStatus = "error"
		}
	})
}

func (r *reader) fails(test *console.Test, shape result.Shape, span result.Span) {
	test.Status = result.Failed
	r.Explain(test, shape, span)
	r.failing = append(r.failing, test)
}

func (r *reader) failsAgain(test *console.Test, attempt *result.Test) {
	if test.Retries == 0 {
		test.AddAttempt(&test.Test)
	}
	test.AddAttempt(attempt)
	test.Retries = min(test.Retries, math.MaxUint16-2) + 1
	// Before 2.18 each of these counts as a test.
	if !r.levelled {
		r.Ending.Quiet |= result.SetOf(result.Failed)
	}
}

func (r *reader) listStarts(m console.Match) {
	r.inFlakes, r.owed = strings.HasPrefix(m[1], "Flake"), max(r.owed, 1)
}

// listedOnce names a failure that had no line of its own. The method is the outermost in its trace.
func (r *reader) listedOnce(m console.Match) {
	if r.told || r.classOpen {
		return
	}
	if test := r.outcome(cmp.Or(m[3], m[1]+"."+m[2]), result.Failed); !test.Explained {
		r.fails(test, result.Shape{Message: m[4]}, r.Here())
	}
	r.Ending.Quiet |= result.SetOf(result.Failed) // a method with parameters is listed without them
}

func (r *reader) namesTest(m console.Match) bool { return r.byID[r.named(m[1]).ID] != nil }

func (r *reader) listedWithRuns(m console.Match) {
	test := r.byID[r.named(m[1]).ID]
	if r.inFlakes {
		flake(test)
		return
	}
	if r.lost == nil {
		r.lost = map[*console.Test]bool{}
	}
	r.lost[test] = true
}

// flake makes a pass on retry of a failed test.
func flake(test *console.Test) {
	if test.Status != result.Failed {
		return
	}
	if test.Retries == 0 {
		test.AddAttempt(&test.Test)
	}
	test.Status, test.Flaky, test.Edit().RawStatus = result.Passed, true, ""
	test.Retries++
}

// onlyFlakes ends a module under -q in which every failure passed on a rerun.
func (r *reader) onlyFlakes(console.Match) {
	for _, test := range r.failing {
		flake(test)
	}
	r.Doubt(result.CutShort, "under -q, Maven leaves out the totals of a module whose tests passed")
	r.owed = 0
	r.settle()
}

// findFlakes is for flakes whose list was hidden: they are the failures that the other lists left out.
func (r *reader) findFlakes(count int) {
	var unlisted []*console.Test
	for _, test := range r.failing {
		if test.Flaky {
			count--
		} else if !r.lost[test] && !isHook(test) {
			unlisted = append(unlisted, test)
		}
	}
	if len(unlisted) == count {
		for _, test := range unlisted {
			flake(test)
		}
	}
}

// isHook knows the failure of a class, which JUnit 4 does not rerun.
func isHook(test *console.Test) bool { return slices.Contains(test.Suite, test.Name) }

// totals takes those of a module. While a class runs they may be a test's print, or another module's in a parallel
// build. Such totals count only if the modules turn out to lack as many.
func (r *reader) totals(m console.Match) {
	counts := result.Counts{Failed: m.Int(2) + m.Int(3), Skipped: m.Int(4)}
	counts.Passed = max(0, m.Int(1)-counts.Total())
	r.Ending.Span, r.Ending.Stated = r.Here(), result.AllStatuses
	r.Ending.Quiet |= result.SetOf(result.Passed, result.Skipped)
	deniesFailures := !r.headed && len(r.failing) > 0 && counts.Failed+m.Int(5) == 0
	if r.classOpen || deniesFailures {
		r.doubtful = append(r.doubtful, counts)
		return
	}
	if !r.told && counts.Failed > 0 || !r.headed {
		r.Ending.Quiet |= result.SetOf(result.Failed)
	}
	if r.owed <= 1 {
		r.findFlakes(m.Int(5))
	}
	r.Ending.Claim, r.owed, r.State = r.Ending.Claim.Plus(counts), max(0, r.owed-1), running
	if r.owed == 0 {
		r.settle()
	} else if r.owed <= len(r.doubtful) {
		r.State = console.Summed
	}
}

func (r *reader) takeDoubtful() {
	for _, counts := range r.doubtful[max(0, len(r.doubtful)-r.owed):] {
		r.Ending.Claim = r.Ending.Claim.Plus(counts)
		r.owed--
	}
	r.doubtful = nil
}

// modulesEnd is called when Maven says that the build is over.
func (r *reader) modulesEnd() {
	if r.classOpen {
		r.Error(result.RunError{Message: r.started + " started and never finished", Span: r.classAt})
		r.Doubt(result.NotAllRan, "the totals leave out "+r.started+", and any class that was to follow it")
	}
	r.takeDoubtful()
	r.settle()
}

// settle forgets the modules that are done, since the next may have tests of the same names.
func (r *reader) settle() {
	r.module = module{headed: r.headed, levelled: r.levelled, owed: r.owed}
	r.State = console.Summed
}
