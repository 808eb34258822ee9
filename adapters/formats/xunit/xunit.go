// Package xunit reads the XML of xUnit.net: that of v2, which v3 also writes, and the older one of v1.
//
// Tests stand in collections or classes, and those in assemblies. An assembly states its totals, which add up
// to the claim, and lists the errors outside its tests, such as a fixture that could not be disposed of.
package xunit

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/dotnet"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const name = "xunit-net"

// Format is xUnit.net's own XML, which is not JUnit's.
var Format = format.Format{
	Name:       name,
	About:      "xUnit.net's XML, from its -xml option, dotnet test --logger xunit or Fixie",
	Confidence: result.Exact,
	Cues:       xmlscan.Cues,
	Sniff:      sniff,
	Decode:     decode,
}

var roots = xmlscan.Roots{"assemblies", "assembly"}

// Maven's descriptors and Windows' manifests are an <assembly> too.
//
//	<assembly name="Shop.Tests.dll" run-date="2012-01-14" run-time="10:21:10"    xUnit.net 1.9
func sniff(line lines.Line) format.Strength {
	if strings.HasSuffix(xmlscan.FirstTag(line.Text), "assembly") && !strings.Contains(line.Text, " run-date=") {
		return format.None
	}
	return roots.Sniff(line)
}

var outcomes = dotnet.Outcomes{
	"Pass":   {Status: result.Passed},
	"Fail":   {Status: result.Failed},
	"Skip":   {Status: result.Skipped},
	"NotRun": {Status: result.Skipped, Raw: "not run"}, // v3's explicit tests
}

type reader struct {
	scanner *xmlscan.Scanner
	emit    result.Emit
	ending  result.Ending
	escapes bool // the current assembly's names and messages are escaped
	errors  int  // of the current assembly
}

func decode(document format.Document, emit result.Emit) error {
	return roots.Read(document, emit, name, func(scanner *xmlscan.Scanner, root xmlscan.Token) error {
		return (&reader{scanner: scanner, emit: emit}).root(root)
	})
}

func (r *reader) root(start xmlscan.Token) error {
	var assemblies, others int
	each := func(child xmlscan.Token) error {
		if child.Name == "assembly" {
			assemblies++
			return r.assembly(child)
		}
		if child.Name != "" {
			others++
		}
		return r.scanner.Discard(child)
	}
	var err error
	if start.Name == "assembly" {
		err = each(start)
	} else {
		err = r.scanner.Children(start, nil, each)
	}
	switch {
	case err != nil:
		return err
	case assemblies == 0 && others > 0: // the <assemblies> of a web.config
		return nil
	case assemblies == 0:
		r.emit.Doubt(result.NotAllRan, 0, "the report has no assembly, so none could be run")
	}
	r.ending.Complete = true
	r.emit.End(r.ending)
	return nil
}

// <assembly name="Shop.Tests.dll" test-framework="xUnit.net v3 3.2.2" errors="0" failed="0" passed="2" total="4">
func (r *reader) assembly(start xmlscan.Token) error {
	a, header := start.Attributes, r.scanner.Since(r.scanner.Opened())
	path, framework, errors := a.Get("name"), a.Get("test-framework"), a.Count("errors")
	r.escapes, r.errors = escapingVersion.MatchString(framework), 0
	r.ending.Scope, r.ending.Span = cmp.Or(r.ending.Scope, path), cmp.Or(r.ending.Span, header)
	if a.Has("total") {
		// The rest is skipped or not run, and not every writer states the latter.
		passed, failed := a.Count("passed"), a.Count("failed")
		stated := result.Counts{Passed: passed, Failed: failed, Skipped: max(0, a.Count("total")-passed-failed)}
		r.ending.Claim = r.ending.Claim.Plus(stated)
		r.ending.Stated = result.SetOf(result.Passed, result.Failed, result.Skipped)
	} else {
		r.emit.At(header).Doubt(result.NotAllRan, 0, fmt.Sprintf("%s has no totals, so its run never finished", path))
	}
	err := r.scanner.Children(start, nil, r.element)
	if err == nil && errors > r.errors {
		message := fmt.Sprintf("the assembly counts %d errors outside its tests, and shows %d", errors, r.errors)
		r.emit.Error(result.RunError{Message: message, File: path, Span: header})
	}
	return err
}

func (r *reader) element(start xmlscan.Token) error {
	switch start.Name {
	case "collection", "class", "errors":
		return r.scanner.Children(start, nil, r.element)
	case "test":
		return r.test(start)
	case "error", "failure": // the second is how v1 tells of a class's fixture
		return r.runError(start)
	}
	return r.scanner.Discard(start)
}

// <test name="Shop.CartTests.Adds" result="Pass" time="0.0004286" type="Shop.CartTests" method="Adds" />
func (r *reader) test(start xmlscan.Token) error {
	a, first := start.Attributes, r.scanner.Opened()
	test := &result.Test{Name: r.unescape(a.Get("name")), File: a.Get("source-file"), Line: int32(a.Count("source-line"))}
	dotnet.Place(test, a.Get("type"))
	if duration, stated := xmlscan.Seconds(a.Get("time")); stated {
		test.Took(duration)
	}
	outcome, shape := outcomes.Of(a.Get("result")), result.Shape{}
	err := r.scanner.Children(start, nil, func(child xmlscan.Token) (err error) {
		switch child.Name {
		case "failure":
			outcome = outcomes["Fail"]
			shape, err = r.failure(child)
		case "reason":
			shape, err = r.failure(child)
		default:
			err = r.scanner.Discard(child)
		}
		return err
	})
	// A failure stands even if the file is cut inside it.
	if err == nil || outcome.Status == result.Failed {
		outcome.Give(test, shape)
		test.Span = r.scanner.Since(first)
		r.emit.Test(test)
	}
	return err
}

// <error type="test-class-cleanup" name="Shop.StockTests"><failure exception-type="…">…</failure></error>
func (r *reader) runError(start xmlscan.Token) (err error) {
	subject, first := start.Attributes.Get("name"), r.scanner.Opened()
	kind := cmp.Or(start.Attributes.Get("type"), "fixture")
	var shape result.Shape
	read := func(failure xmlscan.Token) (err error) {
		shape, err = r.failure(failure)
		return err
	}
	if start.Name == "failure" {
		err = read(start)
	} else {
		err = r.scanner.Each(start, "failure", read)
	}
	r.errors++
	r.emit.Error(dotnet.RunError(subject, shape, kind+" error", r.scanner.Since(first)))
	return err
}

func (r *reader) failure(start xmlscan.Token) (result.Shape, error) {
	shape, err := dotnet.ReadFailure(r.scanner, start)
	shape.Message = dotnet.Tidy(r.unescape(shape.Message))
	return shape, err
}

var (
	// From 2.2 on, xUnit.net writes names and messages as a string in C# would be. Other writers do not.
	escapingVersion = regexp.MustCompile(`^xUnit\.net (?:v\d|2\.(?:[2-9]|\d\d))`)
	// Shop.CartTests.Names(text: \"a.b\")    xUnit.net 3.2
	escape = regexp.MustCompile(`\\(?:["\\abfnrtv]|x[01][0-9a-f])`)
)

func (r *reader) unescape(text string) string {
	if !r.escapes || !strings.Contains(text, `\`) {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(escaped string) string {
		char, _, _, _ := strconv.UnquoteChar(escaped, '"') // Go spells each of these alike
		return string(char)
	})
}
