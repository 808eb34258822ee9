// Package gradle reads the console of Gradle's test tasks. A run is one build. Each event of a test is a line
// under its task's header, and all that belongs to it is indented, so the reader is idle everywhere else: tasks
// start other runners. Only a task with a failure states totals. By default a green one prints nothing.
// Each event is a test, as Gradle counts them: nothing tells a retry from a namesake in another package.
package gradle

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the plain and the rich console, with any testLogging events.
var Format = console.Format(format.Format{
	Name: "gradle", About: "the console of Gradle, which names passing tests only with testLogging events",
}, rules)

const (
	inEvent   console.State = console.First << iota
	inProblem               // under "What went wrong"

	inBuild = inEvent | inProblem | console.Summed
)

type reader struct {
	console.Run
	tasks  []*task
	byPath map[string]*task
	task   *task // whose header was the last
	totals []totals

	unfinished bool // a task's header was read, and the build's last line was not
	ended      bool
}

const (
	events   = `(PASSED|FAILED|SKIPPED|STARTED|STANDARD_OUT|STANDARD_ERROR) ?$`
	outcomes = `(?: (FAILED|UP-TO-DATE|FROM-CACHE|NO-SOURCE|SKIPPED))?$`
)

// Gradle 9.3.
var rules = []console.Rule[*reader]{
	// What a test printed or threw is indented.
	{In: inEvent, Line: console.Re(`^(?:\s|$)`), Keep: true},
	// Starting a Gradle Daemon (subsequent builds will be faster)
	{In: inBuild, Line: console.Re(`^(?:Starting a Gradle Daemon|To honour the JVM settings for this build )`),
		Sniff: format.Weak, Header: true, Then: console.Summed},
	// No task is done twice in one build, so the one before was killed.
	{In: inBuild, Line: header, If: (*reader).isDone, Header: true, Then: console.Summed, Do: (*reader).header},
	// > Task :belt:test FAILED
	{In: inBuild, Line: console.Re(`^> Task (:\S*[tT]est)` + outcomes), Sniff: format.Strong, Then: console.Summed,
		Do: (*reader).header},
	// > Task :belt:processResources NO-SOURCE
	{In: inBuild, Line: header, Sniff: format.Weak, Then: console.Summed, Do: (*reader).header},
	// :belt:test UP-TO-DATE    before 4.7
	{In: console.Between | inBuild, Line: console.Re(`^(:[\w:.-]+)` + outcomes), Then: console.Summed,
		Do: (*reader).header},
	// > :belt:test > 2 tests completed    the rich console's progress, whose counts are not final
	{In: inEvent | console.Summed, Line: console.Re(`^> (:\S+) > \d+ tests? completed`), Sniff: format.Weak,
		Then: console.Summed, Do: (*reader).progress},
	// PressTest > sorts(String) > [2] bramley (sour) FAILED
	{In: inEvent | console.Summed, Line: console.Re(`^((?:[^\s>:]|:[^:])(?:[^:]|:[^:])*? > .*) ` + events),
		Sniff: format.Weak, If: (*reader).startsName, Then: inEvent, Do: (*reader).event},
	// shop.TillTest.setUp FAILED    a hook of TestNG, under Gradle 2
	{In: inEvent | console.Summed, Line: console.Re(`^([\w$]+\.[\w$.]+) (FAILED)$`), If: (*reader).inTestTask,
		Then: inEvent, Do: (*reader).event},
	// the door FAILED    the end of a name with a line break
	{In: console.Summed, Line: console.Re(`^(.*) ` + events), If: (*reader).InName, Then: inEvent,
		Do: (*reader).event},
	// 7 tests completed, 3 failed, 1 skipped
	{In: inEvent | console.Summed, Line: console.Re(`^(\d+) tests? completed, (\d+) failed(?:, (\d+) skipped)?$`),
		Sniff: format.Weak, Then: console.Summed, Do: (*reader).counted},
	// * What went wrong:
	{In: inBuild, Line: console.Re(`^\* What went wrong:$`), Sniff: format.Weak, Then: inProblem,
		Do: (*reader).problem},
	// * Try:
	{In: inProblem, Line: console.Re(`^\* (?:Try:|Exception is:|Get more help)`), Then: console.Summed},
	// BUILD FAILED in 17s
	{In: inBuild, Line: console.Re(`^BUILD (SUCCESSFUL|FAILED)(?: in [\dhms ]+)?$`), Sniff: format.Weak,
		Then: console.Summed, Do: (*reader).buildEnds},
	// CaveTest > WhenFull > shuts    and any other line
	{In: inEvent | console.Summed, Then: console.Summed, Do: (*reader).other},
}

var (
	header = console.Re(`^> Task (:\S+)` + outcomes)
	// test, testDebugUnitTest, integrationTest, jvmTest
	testTask = console.Re(`:(?:test|\w+Test)$`)
	// Tasks that work on tests, and run none.
	toolTask = console.Re(`:(?:animalsniffer|assemble|bundle|checkstyle|clean|codenarc|compile|detekt|extract|` +
		`forbiddenApis|format|findbugs|generate|javaPreCompile|kapt|ksp|ktlint|license|link|lint|merge|package|` +
		`pmd|pre|process|spotbugs)(?:[A-Z]\w*)?Test$`)
)

func (r *reader) taskAt(path string) *task {
	if r.byPath[path] == nil {
		if r.byPath == nil {
			r.byPath = map[string]*task{}
		}
		r.byPath[path] = &task{}
		r.tasks = append(r.tasks, r.byPath[path])
	}
	return r.byPath[path]
}

func (r *reader) isDone(m console.Match) bool { return r.byPath[m[1]] != nil && r.byPath[m[1]].idle }

func (r *reader) header(m console.Match) {
	r.passOn()
	r.task, r.unfinished = r.taskAt(m[1]), true
	r.task.headed, r.task.idle = true, m[2] != "" && m[2] != "FAILED"
	if !testTask.Matches(m[1]) || toolTask.Matches(m[1]) {
		return
	}
	switch m[2] {
	case "UP-TO-DATE", "FROM-CACHE":
		r.task.cached = true
		r.Doubt(result.NotAllRan, m[1]+" is "+m[2]+", so its tests did not run: give Gradle --rerun-tasks")
	case "", "FAILED":
		r.task.ran = true
	}
}

// passOn leaves a task. Until then its name says little, since a task "test" may start any runner.
func (r *reader) passOn() {
	if r.task != nil {
		r.task.passedOn = true
	}
}

func (r *reader) progress(m console.Match) {
	task := r.taskAt(m[1])
	task.ran, task.passedOn = true, true
}

// current returns the task of an event. The tail of a log and the output of -q have no headers.
func (r *reader) current() *task {
	if r.task == nil {
		r.task = &task{}
		r.tasks = append(r.tasks, r.task)
	}
	return r.task
}

func (r *reader) other(m console.Match) {
	if r.InName(m) && m[0] != "" {
		r.ExtendName(m)
	} else if nameOpens.Matches(m[0]) {
		r.OpenName(m[0])
	}
}

var nameOpens = console.Re(`^(?:[\w$.]+|Gradle [^>]+) > `)

func (r *reader) inTestTask(console.Match) bool { return r.task != nil && r.task.ran }

func (r *reader) startsName(m console.Match) bool { return !r.InName(m) }

func (r *reader) counted(m console.Match) {
	counts := result.Counts{Failed: m.Int(2), Skipped: m.Int(3)}
	counts.Passed = max(0, m.Int(1)-counts.Total())
	r.totals, r.Ending.Span = append(r.totals, totals{counts, r.current()}), r.Here()
	if !r.task.headed {
		r.task = nil
	}
}

func (r *reader) problem(console.Match) {
	here := r.Here()
	r.Below(func(block console.Block) {
		if strings.Contains(block.Text, "> There were failing tests.") {
			return
		}
		message, rest, _ := strings.Cut(block.Text, "\n")
		if cause, _, _ := strings.Cut(rest, "\n"); strings.HasPrefix(cause, "> ") {
			message += cause[1:]
		}
		r.Error(result.RunError{Message: "Gradle failed: " + message, Trace: block.Text, Span: here.Near(block.Span)})
	})
}

func (r *reader) buildEnds(m console.Match) {
	r.passOn()
	r.ended, r.unfinished = true, false
	r.Close()
	r.sum()
	if m[1] == "FAILED" && !r.Erred() && r.Ending.Claim.Failed+r.Tally().Failed == 0 {
		r.Error(result.RunError{Message: "Gradle failed outside its tests: " + m[0]})
	}
}

func (r *reader) Closing() {
	if !r.ended {
		r.sum()
	}
	var tested, silent, headed, open bool
	for _, task := range r.tasks {
		tested = tested || task.summed || task.cached || task.seen.Total() > 0
		silent = silent || task.isSilent()
		headed = headed || task.headed
		open = open || !task.summed && task.seen.Total() > 0 && !task.passedOn
	}
	if !r.Ending.Announced && (r.ended || r.unfinished && (tested || silent)) {
		r.Emit.Resume()
	}
	if !tested && !silent && !r.Erred() {
		r.Discard() // a build with no tests is no run
		return
	}
	r.Ending.Complete = r.ended || !open
	r.Ending.Announced, r.Ending.Part = headed || silent, !r.ended || !headed
	r.Ending.InBuild = r.unfinished
	// An ending cannot both count passes and say that there are more.
	if silent {
		r.Emit.End(result.Ending{Complete: true, Part: true, Quiet: result.SetOf(result.Passed, result.Skipped)})
	}
}
