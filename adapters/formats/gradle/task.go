package gradle

import (
	"maps"
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// task is one task of the build. In a parallel build its header and its events come in several parts.
type task struct {
	headed      bool
	idle        bool // its header says that it had nothing to do
	ran, cached bool // by its name or its progress, it is a test task
	passedOn    bool // Gradle went on to something else
	summed      bool
	seen, claim result.Counts

	started map[string]result.Span
	suites  map[string]bool // with minGranularity, these have events too
}

// isSilent reports a test task that neither named nor counted its passes.
func (t *task) isSilent() bool {
	return t.ran && t.passedOn && !t.summed && t.seen.Passed == 0
}

// totals are those of some task. They go to stderr, so in a parallel build they can stand under another's header.
type totals struct {
	result.Counts
	under *task
}

const separator = " > "

var (
	statuses = map[string]result.Status{"PASSED": result.Passed, "FAILED": result.Failed, "SKIPPED": result.Skipped}
	// Gradle's own levels, and the two that it makes up for TestNG.
	ownLevels = console.Re(`^(?:(?:Gradle Test Run \S+|Gradle Test Executor \d+|Gradle suite|Gradle test)(?: > |$))+`)
	// Gradle Test Run :test > Gradle Test Executor 3 SKIPPED    with minGranularity = 0
	executor = console.Re(`(?:^| > )Gradle Test Executor \d+$`)
	frame    = console.Re(`^ +at \S+\(`)
)

func named(path string) result.Test {
	levels := strings.Split(path, separator)
	last := len(levels) - 1
	return result.Test{Name: levels[last], Suite: levels[:last:last], ID: path}
}

func (r *reader) event(m console.Match) {
	task, path, span := r.current(), m[1], r.Here()
	if r.InName(m) {
		start, above := r.NameSoFar()
		path, span = start+"\n"+path, above.With(span)
	}
	// Gradle skips whatever is open when a JVM exits with 0. Only its own level shows that this was no ordinary skip.
	if m[2] == "SKIPPED" && executor.Matches(path) && task.seen.Failed == 0 {
		r.Doubt(result.NotAllRan, "a JVM exited before its last test: look for System.exit in the last one skipped")
	}
	if own := ownLevels.Find(path); own != nil {
		path = path[len(own[0]):]
	}
	if task.started == nil {
		task.started, task.suites = map[string]result.Span{}, map[string]bool{}
	}
	task.passedOn = false
	status, isOutcome := statuses[m[2]]
	if m[2] == "STARTED" && path != "" {
		task.started[path] = span
	} else if isOutcome {
		delete(task.started, path)
	}
	for suite := path; strings.Contains(suite, separator); {
		suite = suite[:strings.LastIndex(suite, separator)]
		task.suites[suite] = true
	}
	if !isOutcome || path == "" || task.suites[path] {
		return
	}
	next := named(path)
	next.Status, next.Span = status, span
	test := r.Add(next)
	task.seen.Add(status, 1)
	if status == result.Failed {
		r.Below(func(block console.Block) { r.Explain(test, shape(block.Text), span.Near(block.Span)) })
	}
}

// shape reads an exception. Unless exceptionFormat is full, that is only its class and its place.
func shape(text string) result.Shape {
	text = console.Dedent(text)
	message, frames := console.CutAt(text, frame)
	if frames == "" {
		return result.Shape{Message: message}
	}
	return result.Shape{Message: message, Trace: text}
}

// sum claims the totals of the tasks that have any, and the events of the others.
func (r *reader) sum() {
	var claim result.Counts
	r.assignTotals()
	for _, task := range r.tasks {
		r.addUnfinished(task)
		if !task.summed {
			task.claim = task.seen
		}
		for _, status := range result.Statuses {
			if task.claim.Of(status) > 0 && (task.seen.Of(status) == 0 || !task.headed) {
				r.Ending.Quiet |= result.SetOf(status)
			}
		}
		claim = claim.Plus(task.claim)
	}
	r.Ending.Claim, r.Ending.Stated = claim, result.AllStatuses
}

// assignTotals finds the task of each by its number of failures, and first by its place.
func (r *reader) assignTotals() {
	var misplaced []totals
	for _, stated := range r.totals {
		if owner := stated.under; !owner.summed && owner.seen.Failed == stated.Failed {
			owner.summed, owner.claim = true, stated.Counts
		} else {
			misplaced = append(misplaced, stated)
		}
	}
	byFailures := map[int][]*task{}
	for _, task := range r.tasks {
		if !task.summed {
			byFailures[task.seen.Failed] = append(byFailures[task.seen.Failed], task)
		}
	}
	for _, stated := range misplaced {
		owner := stated.under
		if fitting := byFailures[stated.Failed]; len(fitting) > 0 {
			owner, byFailures[stated.Failed] = fitting[0], fitting[1:]
		}
		owner.summed, owner.claim = true, owner.claim.Plus(stated.Counts)
	}
}

func (r *reader) addUnfinished(task *task) {
	byLine := func(a, b string) int { return int(task.started[a].First - task.started[b].First) }
	for _, path := range slices.SortedFunc(maps.Keys(task.started), byLine) {
		if !task.suites[path] {
			test := named(path)
			test.Span = task.started[path]
			test.MarkUnfinished()
			r.Add(test)
			task.seen.Failed++
		}
	}
}
