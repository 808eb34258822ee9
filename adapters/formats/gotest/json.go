package gotest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"runparity/adapters/format"
	"runparity/adapters/formats/trouble"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

var eventOpenings = []string{`{"Time":"`, `{"Action":"`, `{"ImportPath":"`}

func sniffJSON(line lines.Line) format.Strength {
	if !strings.HasPrefix(line.Text, "{") || !strings.Contains(line.Text, `"Action"`) {
		return format.None
	}
	var e event
	if e.decode(line.Text) && e.known() && (e.Package+e.Test+e.ImportPath != "" || e.Action == "start") {
		return format.Strong
	}
	return format.None
}

// jsonParser follows the packages of a run, whose events interleave.
type jsonParser struct {
	run   run
	open  map[string]*testPackage
	last  *testPackage
	event event
	line  int

	// The events of one test that stand together, up to the latest.
	stretch     result.Span
	stretchPkg  *testPackage
	stretchTest string
}

func (p *jsonParser) Idle() bool { return len(p.open) == 0 }

func (p *jsonParser) End() { p.endRun() }

func (p *jsonParser) Line(line lines.Line) {
	text := line.Text
	p.line = line.Number
	if strings.HasPrefix(text, "{") && p.event.decode(text) {
		p.apply(&p.event)
		return
	}
	if p.run.open && isDamagedEvent(text) {
		p.run.emit.Doubt(result.Damaged, line.Number, "this event is damaged")
	}
	// Standard error shares the stream, and a cut line runs into the next.
	if at := strings.LastIndex(text, eventOpenings[0]); at > 0 && p.event.decode(text[at:]) {
		p.apply(&p.event)
	} else {
		p.run.builds.line(text, p.line)
	}
}

func isDamagedEvent(text string) bool {
	return text != "" && slices.ContainsFunc(eventOpenings, func(opening string) bool {
		return strings.HasPrefix(text, opening) || len(text) > 1 && strings.HasPrefix(opening, text)
	})
}

func (p *jsonParser) apply(e *event) {
	switch {
	case !e.known():
	case e.Action == "build-output":
		p.run.builds.add(e.ImportPath, e.output(), p.line)
	case e.Action == "build-fail":
		p.run.open = true
		p.run.builds.fail(e.ImportPath)
	case e.Test != "":
		p.testEvent(p.packageOf(e), e)
	default:
		p.packageEvent(p.packageOf(e), e)
	}
}

func (p *jsonParser) packageOf(e *event) *testPackage {
	if p.last != nil && p.last.name == e.Package && e.Action != "start" {
		return p.last
	}
	pkg := p.open[e.Package]
	if pkg == nil || e.Action == "start" {
		if pkg != nil || p.run.packages[e.Package] {
			p.endRun()
		}
		pkg = &testPackage{}
		pkg.setName(e.Package)
		p.open[pkg.name], p.run.open = pkg, true
		p.run.builds.endBlock()
	}
	p.last = pkg
	return pkg
}

func (p *jsonParser) testEvent(pkg *testPackage, e *event) {
	if pkg != p.stretchPkg || e.Test != p.stretchTest {
		p.stretch, p.stretchPkg, p.stretchTest = result.Span{}, pkg, e.Test
	}
	p.stretch = result.At(p.line).With(p.stretch)
	switch e.Action {
	case "run":
		if earlier := pkg.running[e.Test]; earlier != nil && !earlier.waitsAlone() {
			p.run.emit.Test(pkg.abandon(earlier))
		}
		p.run.emit.Start(pkg.start(e.Test, p.line).test)
	case "output":
		if e.isFraming() {
			return
		}
		if running := pkg.find(e.Test); running != nil {
			running.write(e.output(), p.stretch)
		} else {
			pkg.write(e.output(), p.line)
		}
	case "pause", "cont":
		if running := pkg.running[e.Test]; running != nil {
			running.paused = e.Action == "pause"
		}
	case "pass", "fail", "skip":
		running := pkg.stop(e.Test, statusOf(e.Action))
		running.test.Span = p.stretch
		if e.Elapsed != nil {
			running.test.Took(seconds(*e.Elapsed))
		}
		p.run.emit.Test(running.describe())
	}
}

func (p *jsonParser) packageEvent(pkg *testPackage, e *event) {
	switch e.Action {
	case "output":
		text := strings.TrimSuffix(e.output(), "\n")
		if ending, ok := readTrailer(text); ok {
			pkg.trailer = ending
		} else if text == "PASS" || text == "FAIL" {
			pkg.closed = true
		} else {
			pkg.write(e.output(), p.line)
			pkg.failedLate = pkg.failedLate || pkg.closed && trouble.IsCertain(text)
		}
	case "pass", "fail", "skip":
		for _, test := range pkg.leftOver() {
			p.run.emit.Test(test)
		}
		p.run.endPackage(pkg, e.Action == "fail", e.FailedBuild, p.line)
		delete(p.open, pkg.name)
		p.last = nil
	}
}

func (p *jsonParser) endRun() {
	for _, name := range slices.Sorted(maps.Keys(p.open)) {
		for _, test := range p.open[name].leftOver() {
			p.run.emit.Test(test)
		}
	}
	p.run.end(len(p.open) == 0)
	clear(p.open)
	p.last = nil
}

func statusOf(word string) result.Status {
	switch word {
	case "pass", "PASS":
		return result.Passed
	case "fail", "FAIL":
		return result.Failed
	case "skip", "SKIP":
		return result.Skipped
	default:
		return result.Other
	}
}

func seconds(count float64) time.Duration {
	return time.Duration(count * float64(time.Second)).Round(time.Microsecond)
}
