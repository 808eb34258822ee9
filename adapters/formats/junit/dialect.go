package junit

import (
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/formats/cargo"
	"runparity/adapters/formats/carry"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

// dialect is the runner that wrote a report. It decides a test's identity,
// which must be the one that the runner's other formats give.
type dialect uint8

const (
	generic dialect = iota
	pytest
	node
	nextest
	vitest
	jest
	googletest
	mocha
	bun
)

func dialectOf(suite xmlscan.Token) dialect {
	switch name := suite.Attributes.Get("name"); {
	case name == "pytest" || name == "pytest tests":
		return pytest
	case name == "Mocha Tests":
		return mocha
	case suite.Name != "testsuites":
		return generic
	case name == "nextest-run":
		return nextest
	case name == "jest tests":
		return jest
	case name == "vitest tests":
		return vitest
	case name == "bun test":
		return bun
	case name == "AllTests":
		return googletest
	default:
		return generic
	}
}

// <testcase classname="cart" name="&#x22;before all&#x22; hook for &#x22;adds&#x22;">    Mocha 11
var mochaHook = regexp.MustCompile(`"(?:before|after) (?:all|each)" hook`)

// googletest 1.12 calls a test that never started "completed", at the time 0 in the local zone.
var epoch = regexp.MustCompile(`^(?:1970-01-01|1969-12-31)T\d\d:(?:00|15|30|45):00(?:\.000)?$`)

func isEpoch(timestamp string) bool { return timestamp != "" && epoch.MatchString(timestamp) }

// runError recognises a failure outside any test, which runners can only write as a case.
func (d dialect) runError(e *entry, in *scope) (result.RunError, bool) {
	name := e.test.Name
	switch {
	case e.fault == nil, e.rider != "":
		return result.RunError{}, false
	case e.fault.kind == carry.ErrorMark:
		return e.fault.runError("", e.test.File), true
	case e.classname == "" && name == "TestMain": // a package that gotestsum could not build or run
		return result.RunError{Message: "the package failed outside its tests", File: strings.Join(in.suites, "/"), Trace: e.fault.body}, true
	case e.classname == "" && e.fault.message == "collection failure":
		return e.fault.runError(pythonFile(name), e.test.File), true
	case name == "" && d != bun, // googletest's environments and Surefire's class hooks
		d == pytest && e.classname == "pytest" && name == "internal",
		d == mocha && mochaHook.MatchString(name),
		d == vitest && name == e.classname,
		d == nextest && strings.HasPrefix(e.classname, "@setup-script:"):
		return e.fault.runError(e.classname, e.test.File), true
	default:
		return result.RunError{}, false
	}
}

func (d dialect) adapt(e *entry, in *scope) {
	test := e.test
	// --gtest_list_tests writes the same document, with no outcomes.
	if d == googletest && e.status == "" && test.Status == result.Passed && !test.Timed {
		test.Status = result.Other
	}
	switch {
	case d == pytest:
		adaptPytest(e, in)
	case d == nextest:
		test.Suite = []string{cargo.TargetOf(e.classname)}
		if test.Status == result.Failed && strings.Contains(test.Detail.Trace, "panicked at") {
			test.Detail.Shape = cargo.ShapeOf(test.Detail.Trace)
		}
	case d == vitest:
		path := strings.Split(test.Name, " > ")
		test.Suite, test.Name, test.File = path[:len(path)-1], path[len(path)-1], e.classname
	case d == bun:
		adaptBun(e, in)
	case e.class != "":
		// PHPUnit's outer suites are folders, and its inner ones data providers.
		test.Suite = []string{e.class}
		if title, rest, _ := strings.Cut(test.Shape().Message, "\n"); rest != "" && strings.HasPrefix(title, e.class+"::"+test.Name) {
			test.Detail.Message = rest
		}
	case d == node && e.classname == "test":
		adaptNode(test, in)
	case e.classname == "", e.classname == test.Name,
		slices.Contains(in.suites, e.classname):
		test.Suite = in.suites
	default:
		test.Suite = append(slices.Clip(in.suites), e.classname)
	}
}

// A class of Bun lists the suites, innermost first and escaped twice. In 1.1, only the file has an element.
//
//	<testcase name="grills" classname="door &amp;gt; oven"><skipped message="TODO" />    Bun 1.3
func adaptBun(e *entry, in *scope) {
	test := e.test
	test.Suite = in.suites
	if len(in.suites) == 1 && e.classname != "" {
		test.Suite = append(strings.Split(e.classname, " &gt; "), in.suites[0])
		slices.Reverse(test.Suite)
	}
	if test.Status == result.Skipped && test.Shape().Message == "TODO" {
		test.Status, test.Detail = result.Pending, nil
	}
}

// Node 20 to 25 escapes a quote in an attribute twice, and gives a skip with no reason the reason "true".
func adaptNode(test *result.Test, in *scope) {
	unquote := func(text string) string { return strings.ReplaceAll(text, "&quot;", `"`) }
	test.Name, test.Suite = unquote(test.Name), slices.Clone(in.suites)
	for i, suite := range test.Suite {
		test.Suite[i] = unquote(suite)
	}
	if test.Detail == nil {
		return
	}
	if test.Detail.Message = unquote(test.Detail.Message); test.Status != result.Failed && test.Detail.Message == "true" {
		test.Detail.Message = ""
	}
}

// goLog returns what a Go test logged, without the lines that frame it. Other text is left alone.
func goLog(output string) string {
	if !strings.HasPrefix(output, "=== RUN ") {
		return output
	}
	var log strings.Builder
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(strings.TrimLeft(line, " "), "--- ") {
			log.WriteString(strings.TrimPrefix(line, "    "))
		}
	}
	return strings.TrimSpace(log.String())
}

// markTodos returns how many cases it made pending. jest-junit 17 writes a todo
// as a pass that took no time, and leaves it out of the header. Where a real
// pass was as quick, nothing tells them apart, and the header's doubt stands.
func markTodos(tests []*result.Test, surplus int) int {
	instant := slices.DeleteFunc(slices.Clone(tests), func(test *result.Test) bool {
		return test.Status != result.Passed || test.Duration > 0
	})
	if len(instant) != surplus {
		return 0
	}
	for _, test := range instant {
		test.Status = result.Pending
	}
	return surplus
}
