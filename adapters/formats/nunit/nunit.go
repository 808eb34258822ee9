// Package nunit reads the XML of NUnit 3 and later, and that of NUnit 2, which Pester and others also write.
//
// Both are a tree of suites: assemblies, namespaces, fixtures and parameterised methods. Only its cases are tests.
// A suite has an outcome too, which mostly repeats that of a case. Where its own setup or teardown failed, or
// where nothing inside it did, its failure is an error of the run. The root's totals are the claim.
package nunit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/dotnet"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

const name = "nunit"

// Format is NUnit's XML, in both versions.
var Format = format.Format{
	Name:       name,
	About:      "NUnit's XML, versions 2 and 3, as its console, NUnitLite, Unity and Pester write it",
	Confidence: result.Exact,
	Cues:       xmlscan.Cues,
	Sniff:      roots.Sniff,
	Decode:     decode,
}

// The roots of version 3, of version 2, and of the result of one assembly.
var roots = xmlscan.Roots{"test-run", "test-results", "test-suite"}

type reader struct {
	scanner *xmlscan.Scanner
	emit    result.Emit

	assembly               string // the first
	cases, skips, warnings int
	invalid                int // cases that are notRunnable
	failures               int // of cases and of suites
}

func decode(document format.Document, emit result.Emit) error {
	return roots.Read(document, emit, name, func(scanner *xmlscan.Scanner, root xmlscan.Token) error {
		return (&reader{scanner: scanner, emit: emit}).root(root)
	})
}

func (r *reader) root(start xmlscan.Token) error {
	// The attributes have to outlast the tokens that follow.
	start.Attributes = slices.Clone(start.Attributes)
	header := r.scanner.Since(r.scanner.Opened())
	if err := r.suite(start, scope{}); err != nil {
		return err
	}
	r.weigh(start, r.emit.At(header))
	ending := result.Ending{Complete: true, Span: header, Scope: r.assembly}
	ending.Claim, ending.Stated = r.claim(start)
	r.emit.End(ending)
	return nil
}

// scope is what a suite hands down.
type scope struct {
	path        string // the namespaces and the fixture, joined by dots
	fixture     string // the last of those
	setUpFailed bool   // which the suites inside repeat
}

// enter goes into a suite. Those that group assemblies, a method's cases or a class's fixtures are no part of a name.
func (s scope) enter(kind, suite string) scope {
	switch kind {
	case "Namespace", "TestSuite", "SetUpFixture", "TestFixture":
		s.path, s.fixture = strings.TrimPrefix(s.path+"."+suite, "."), suite
	}
	return s
}

// classOf finds the class in a name of version 2, which is mostly the full one.
func (s scope) classOf(test string) string {
	for _, class := range [...]string{s.path, s.fixture} { // Pester's suites have full names themselves
		if class != "" && strings.HasPrefix(test, class+".") {
			return class
		}
	}
	return cmp.Or(dotnet.ClassIn(test), s.path)
}

// <test-suite type="TestFixture" name="Till" fullname="Shop.Till" result="Failed" label="Error" site="TearDown">
func (r *reader) suite(start xmlscan.Token, outer scope) error {
	a, header, before := start.Attributes, r.scanner.Since(r.scanner.Opened()), r.failures
	inner, outcome := outer.enter(a.Get("type"), a.Get("name")), outcomeOf(a)
	subject := cmp.Or(a.Get("fullname"), a.Get("name"))
	ownFault := a.Get("site") == "SetUp" || a.Get("site") == "TearDown" || a.Get("result") == "Error"
	inner.setUpFailed = outer.setUpFailed || outcome.Status == result.Failed && a.Get("site") == "SetUp"
	if a.Get("type") == "Assembly" {
		r.assembly = cmp.Or(r.assembly, subject)
	}
	if outcome.Status == result.Other && outcome.Raw != "" {
		r.emit.At(header).Doubt(result.UnknownOutcome, 0, fmt.Sprintf("a suite has the unknown result %q", outcome.Raw))
	}
	var (
		shape result.Shape
		span  = header
		each  func(xmlscan.Token) error
	)
	each = func(child xmlscan.Token) (err error) {
		switch child.Name {
		case "results":
			return r.scanner.Children(child, nil, each)
		case "test-suite":
			return r.suite(child, inner)
		case "test-case":
			return r.testCase(child, inner)
		case "failure", "reason":
			if child.Name == "failure" {
				outcome.Status = result.Failed
			}
			shape, err = dotnet.ReadFailure(r.scanner, child)
			span = r.scanner.Since(int(header.First))
			return err
		}
		return r.scanner.Discard(child)
	}
	err := r.scanner.Children(start, nil, each)
	// In a cut file, the failure that the suite speaks of may be in the part that is lost.
	unexplained := err == nil && r.failures == before
	if outcome.Status == result.Failed && (ownFault || unexplained) && !outer.setUpFailed {
		r.failures++
		shape.Message = strings.TrimPrefix(shape.Message, childFailures)
		r.emit.Error(dotnet.RunError(subject, shape, "the suite failed outside its tests", span))
	}
	return err
}

// A failed teardown adds its message to this one.
const childFailures = "One or more child tests had errors\n"

// <test-case name="Adds(1.5d)" fullname="Shop.Cart.Adds(1.5d)" result="Passed" duration="0.004" />    NUnit 5
// <test-case name="Shop.Cart.Adds(1.5d)" executed="True" result="Success" success="True" time="0.004" />    NUnit 2.6
func (r *reader) testCase(start xmlscan.Token, in scope) error {
	a, first := start.Attributes, r.scanner.Opened()
	test, outcome, shape := &result.Test{Name: a.Get("name")}, outcomeOf(a), result.Shape{}
	if a.Get("result") == "NotRunnable" && strings.EqualFold(a.Get("executed"), "false") {
		outcome = notRunnable
	}
	// The full name has a fixture's arguments, which classname lacks.
	if class, found := strings.CutSuffix(a.Get("fullname"), "."+test.Name); found {
		test.Suite = []string{class}
	} else {
		dotnet.Place(test, cmp.Or(a.Get("classname"), in.classOf(test.Name)))
	}
	if duration, stated := xmlscan.Seconds(cmp.Or(a.Get("duration"), a.Get("time"))); stated {
		test.Took(duration)
	}
	err := r.scanner.Children(start, nil, func(child xmlscan.Token) (err error) {
		if child.Name == "failure" && outcome.Status != result.Failed && outcome.Status != result.Skipped {
			outcome = dotnet.Outcome{Status: result.Failed}
		}
		if child.Name != "failure" && (child.Name != "reason" || shape.Message != "") {
			return r.scanner.Discard(child)
		}
		shape, err = dotnet.ReadFailure(r.scanner, child)
		return err
	})
	// A failure stands even if the file is cut inside it.
	if err != nil && outcome.Status != result.Failed {
		return err
	}
	r.cases++
	test.Span = r.scanner.Since(first)
	switch {
	case outcome == notRunnable:
		r.invalid++
		r.failures++
		r.emit.Error(dotnet.RunError(test.Joined("."), shape, "the test cannot be run", test.Span))
	case outcome == warning:
		r.warnings++
	case outcome.Status == result.Skipped:
		r.skips++
	case outcome.Status == result.Failed:
		r.failures++
	}
	outcome.Give(test, shape)
	r.emit.Test(test)
	return err
}
