// Package trx reads TRX, the report of dotnet test, VSTest, MSTest and Microsoft.Testing.Platform.
//
// A report lists results, the definitions that give them their classes, and a summary, in any order. So the
// reader holds its tests until the end, and of a definition only the class. A result that has inner ones, such
// as a data-driven test, is no test itself. The summary has the claim, and the errors outside the tests.
package trx

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"runparity/adapters/format"
	"runparity/adapters/formats/dotnet"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

const name = "trx"

// Format is TRX.
var Format = format.Format{
	Name:       name,
	About:      "TRX, from dotnet test --logger trx or --report-trx, and from Visual Studio",
	Confidence: result.Exact,
	Cues:       xmlscan.Cues,
	Sniff:      roots.Sniff,
	Decode:     decode,
}

var roots = xmlscan.Roots{"TestRun"}

// outcomes has every word of the schema's TestOutcome, for a result.
var outcomes = dotnet.Outcomes{
	"Passed":              {Status: result.Passed},
	"PassedButRunAborted": {Status: result.Passed}, // which also casts a doubt
	"Failed":              {Status: result.Failed},
	"Error":               {Status: result.Failed, Raw: "error"},
	"Timeout":             {Status: result.Failed, Raw: "timeout"},
	"Aborted":             {Status: result.Failed, Raw: "aborted"},
	"NotRunnable":         {Status: result.Skipped, Raw: "not runnable"}, // its reason is an error of the run
	"InProgress":          {Status: result.Failed, Raw: result.Unfinished},
	"NotExecuted":         {Status: result.Skipped},
	"Inconclusive":        {Status: result.Skipped, Raw: "inconclusive"},
	// These say neither that the test passed, nor that it was meant not to run.
	"Pending":      {Status: result.Other, Raw: "queued"},
	"Disconnected": {Status: result.Other, Raw: "disconnected"},
	"Completed":    {Status: result.Other, Raw: "completed"},
	"Warning":      {Status: result.Other, Raw: "warning"},
}

type reader struct {
	scanner *xmlscan.Scanner
	emit    result.Emit

	// Ids are kept as hashes, which take a fraction of the memory.
	seed     maphash.Seed
	held     []heldTest
	classOf  map[uint64]*suite // by the id of a definition
	suites   map[string]*suite // by class
	assembly string            // of the first definition

	seen      result.Counts
	parents   result.Counts  // results that have inner ones
	words     map[string]int // how many tests have each outcome
	runErrors int
	summary   summary
}

// suite is a class, as all of its tests share it.
type suite [1]string

type heldTest struct {
	test *result.Test
	id   uint64
}

func decode(document format.Document, emit result.Emit) error {
	return roots.Read(document, emit, name, func(scanner *xmlscan.Scanner, root xmlscan.Token) error {
		r := &reader{
			scanner: scanner, emit: emit, seed: maphash.MakeSeed(),
			classOf: map[uint64]*suite{}, suites: map[string]*suite{}, words: map[string]int{},
		}
		err := scanner.Children(root, nil, r.section)
		r.release()
		r.reportErrors(err == nil)
		if err == nil {
			r.end()
		}
		return err
	})
}

func (r *reader) section(start xmlscan.Token) error {
	switch start.Name {
	case "Results":
		return r.scanner.Children(start, nil, r.result)
	case "TestDefinitions":
		return r.scanner.Children(start, nil, r.definition)
	case "ResultSummary":
		return r.readSummary(start)
	}
	return r.scanner.Discard(start)
}

// result reads a result of any kind: of a unit test, an ordered, a web or a manual one.
//
//	<UnitTestResult testId="19c1eed8-…" testName="Rounds" duration="00:00:00.0125000" outcome="Failed">    VSTest 18
func (r *reader) result(start xmlscan.Token) error {
	if start.Name == "" {
		return nil
	}
	a, first := start.Attributes, r.scanner.Opened()
	test, id := &result.Test{Name: a.Get("testName")}, maphash.String(r.seed, strings.ToLower(a.Get("testId")))
	if duration, stated := timeSpan(a.Get("duration")); stated {
		test.Took(duration)
	}
	// Error is the first of the outcomes, and MSTest leaves a default value out.
	word, shape := cmp.Or(a.Get("outcome"), "Error"), result.Shape{}
	tests, failures := len(r.held), r.seen.Failed+r.runErrors
	err := r.scanner.Children(start, nil, func(child xmlscan.Token) error {
		switch child.Name {
		case "InnerResults":
			return r.scanner.Children(child, nil, r.result)
		case "Output":
			return r.scanner.Each(child, "ErrorInfo", func(info xmlscan.Token) (err error) {
				shape, err = dotnet.ReadFailure(r.scanner, info)
				return err
			})
		}
		return r.scanner.Discard(child)
	})
	test.Span = r.scanner.Since(first)
	// A test that really cannot be run comes with the reason. xUnit.net 3 calls an explicit test so, and gives none.
	if word == "NotRunnable" && shape.Message != "" {
		r.fail(dotnet.RunError(test.Name, shape, "the test cannot be run", test.Span))
	}
	outcome := outcomes.Of(word)
	switch {
	case len(r.held) > tests:
		r.parents.Add(outcome.Status, 1)
		if err == nil && outcome.Status == result.Failed && r.seen.Failed+r.runErrors == failures {
			r.fail(dotnet.RunError(test.Name, shape, "it failed, though none of its inner results did", test.Span))
		}
	case err == nil || outcome.Status == result.Failed: // a failure stands even if the file is cut inside it
		outcome.Give(test, shape)
		r.hold(test, id)
		r.seen.Add(outcome.Status, 1)
		r.words[word]++
	}
	return err
}

// timeSpan reads .NET's spelling of a duration, [days.]hh:mm:ss[.fffffff].
func timeSpan(text string) (duration time.Duration, stated bool) {
	hours, rest, _ := strings.Cut(text, ":")
	minutes, seconds, _ := strings.Cut(rest, ":")
	days, hours, found := strings.Cut(hours, ".")
	if !found {
		days, hours = "0", days
	}
	duration, err := time.ParseDuration(hours + "h" + minutes + "m" + seconds + "s")
	duration += time.Duration(xmlscan.Count(days)) * 24 * time.Hour
	return duration, err == nil && duration >= 0
}

// <UnitTest id="19c1eed8-…"><TestMethod codeBase="Shop.Tests.dll" className="Shop.CartTests" name="Rounds" />
func (r *reader) definition(start xmlscan.Token) error {
	id := maphash.String(r.seed, strings.ToLower(start.Attributes.Get("id")))
	return r.scanner.Each(start, "TestMethod", func(method xmlscan.Token) error {
		class := method.Attributes.Get("className")
		// MSTest.exe adds the assembly: Shop.CartTests, Shop.Tests, Version=1.0.0.0, Culture=neutral
		if qualified, _, found := strings.Cut(class, ", Version="); found {
			class = qualified[:max(0, strings.LastIndex(qualified, ", "))]
		}
		if class != "" {
			r.classOf[id] = r.suiteOf(class)
		}
		r.assembly = cmp.Or(r.assembly, method.Attributes.Get("codeBase"))
		return r.scanner.Discard(method)
	})
}

// hold keeps a test in the class that its name shows. That stands if its definition
// is lost, and spares a copy of the class for each test until then.
func (r *reader) hold(test *result.Test, id uint64) {
	if class := dotnet.ClassIn(test.Name); class != "" {
		test.Suite, test.Name = r.suiteOf(class)[:], strings.Clone(test.Name[len(class)+1:])
	}
	r.held = append(r.held, heldTest{test, id})
}

// release emits the tests, each in the class of its definition.
func (r *reader) release() {
	for _, held := range r.held {
		test, class := held.test, r.classOf[held.id]
		if class != nil && !slices.Equal(test.Suite, class[:]) {
			test.Suite, test.Name = class[:], strings.TrimPrefix(test.Joined("."), class[0]+".")
		}
		r.emit.Test(test)
	}
}

func (r *reader) suiteOf(class string) *suite {
	if r.suites[class] == nil {
		r.suites[class] = &suite{class}
	}
	return r.suites[class]
}

func (r *reader) fail(err result.RunError) {
	r.runErrors++
	r.emit.Error(err)
}
