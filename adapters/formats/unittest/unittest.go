// Package unittest reads the console of Python's unittest, and so of Django's runner and nose.
//
// Under -v a test's output stands between its name and its mark, and may look like one. So the marks
// are only provisional: every failure has a section, and the summary accounts for the rest.
package unittest

import (
	"cmp"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the text runner, at any verbosity.
var Format = console.Format(format.Format{
	Name: "unittest", About: "the console of Python's unittest, Django and nose", Carries: result.Message,
	PrintsLate: true,
}, rules)

const (
	listing  console.State = console.First << iota
	heading                // of a failure section, until its dashes
	sections               // past the listing
	summing                // "Ran" was read, and the verdict comes next

	// A run has no header, so its first lines are noted before it is known to be one.
	early = console.Between | console.Next | listing | summing
)

type reader struct {
	console.Run
	described console.Match // an id on a line of its own, whose docstring comes next; nil for a subtest
	describes int           // and that next line
	oldIDs    bool          // before Python 3.11, hooks and subtests have no lines of their own
	lucky     []*console.Test
	loose     []result.Test // lines that are tests only if the total needs them
	// docstrings are given to their tests last, since a mark or a section replaces a test's text.
	docstrings map[*console.Test]string
	totals
	section
	django
}

// id is "test_add (shop.Cart)" or, since Python 3.11, "test_add (shop.Cart.test_add)".
const (
	id      = `^(test.*?|\w+(?:\.\w+)*)` + within
	gluedID = `(test\w*)` + within // after output that has no line feed
	within  = ` \(([A-Za-z_][\w<>-]*(?:\.[\w<>-]+)+?(?:\.test.*?)?)\)`
	dots    = ` \.\.\.(?: |$)`
	hooks   = `(?:setUp|tearDown)(?:Class|Module)`
	marks   = `(ok|FAIL|ERROR|expected failure|unexpected success|skipped (['"].*['"])|SKIP(?:: (.*))?)` + took
	took    = `(?: \(([\d.]+)s\))?$`
)

var rules = []console.Rule[*reader]{
	// The summary was that of a run within a test, whose own mark this is.
	{In: console.Summed, Line: console.Re(`^` + marks), If: (*reader).hasHost, Then: listing, Do: (*reader).resumeHost},

	// test_create (shop.tests.ItemTests.test_create)
	// An item can be saved. ... ok
	// Doctest: shop.total ... ok
	{In: early, Line: console.Re(`^Doctest: (.+?)` + dots), Sniff: format.Strong, Then: listing, Rest: true,
		Do: (*reader).startDotted},
	{In: early, Line: console.Re(`^(.*?)` + dots), If: (*reader).isDocstring, Then: listing, Rest: true,
		Do: (*reader).startDescribed},
	// setUpClass (test_barn.Goats) ... skipped 'no goats this year'
	{In: listing, Line: console.Re(hooks + ` \([\w.<>]+\)` + dots), Sniff: format.Strong, Then: listing, Rest: true,
		Do: func(r *reader, _ console.Match) { r.Settle() }},
	//   test_flood (test_tide.Tide.test_flood) (height=4) ... FAIL
	{In: listing, Line: console.Re(`^  \S.*? \([\w<>-]+\.\S.*\) [\[(]`), If: (*reader).isSubtest, Rest: true,
		Do: (*reader).subtest},
	// test_closes (test_oven.Door) ... ok
	{In: early, Line: console.Re(`^(test.*?)` + within + dots), Sniff: format.Strong, Then: listing, Rest: true,
		Do: (*reader).start},
	// shop (unittest.loader._FailedTest.shop) ... ERROR
	{In: early, Line: console.Re(id + dots), Then: listing, Rest: true, Do: (*reader).start},
	// Applying auth.0012_alter_user...test_count (shop.tests.ItemTests.test_count) ... FAIL
	{In: early, Line: console.Re(gluedID + dots), Then: listing, Rest: true, Do: (*reader).start},
	// absltest 2.1 then marks its tests as googletest does: "Running tests under Python 3.12.1: /usr/bin/python3"
	{Line: console.Re(`^Running tests under Python \d`), Sniff: format.Strong, Then: listing},
	// nose 1.3: "tests.test_oven.test_heats(180,) ... ok"
	{In: early, Line: console.Re(`^((?:\w+\.)+test\w*(?:\(.*?\))?)` + dots), Sniff: format.Weak, Then: listing,
		Rest: true, Do: (*reader).startDotted},

	// ======================================================================
	// FAIL: test_hinges (test_oven.Door) (hinge=2)
	// ----------------------------------------------------------------------
	{In: early | sections, Line: console.Re(doubleRule + `$`),
		Do: func(r *reader, _ console.Match) { r.ruled = r.Line.Number }},
	{In: early | sections, Line: console.Re(`^(FAIL|ERROR)(?: \[[\d.]+s\])?: (.+)$`), If: (*reader).isRuled,
		Do: (*reader).head},
	{In: heading | console.Between, Line: console.Re(`^` + singleRule + `$`), If: (*reader).isHeaded, Then: sections,
		Do: (*reader).openSection},
	{In: early | sections, Line: console.Re(`^UNEXPECTED SUCCESS: (.+)$`), If: (*reader).listsLucky, Then: sections,
		Do: (*reader).listLucky},
	// Django's --parallel stops where it cannot pass a failure on: "test_add (shop.Cart) failed:"
	{In: early, Line: console.Re(gluedID + ` failed:$`), Sniff: format.Strong, Then: listing,
		Do: (*reader).failInWorker},
	// Without -v, a heading is the first sign, even where the log has lost what stood above it.
	{Line: console.Re(`^(FAIL|ERROR): ((?:test\w*|` + hooks + `) \([\w.]+\).*|Doctest: .+)$`), Sniff: format.Strong,
		Do: (*reader).head},
	{In: sections | listing, Line: console.Re(`^Slowest test durations$`), Then: sections},

	// Ran 10 tests in 0.002s
	//
	// FAILED (failures=3, errors=2, skipped=1, expected failures=1, unexpected successes=1)
	{In: early | heading | sections, Line: console.Re(`^Ran (\d+) tests? in [\d.]+s$`), Sniff: format.Weak,
		Do: (*reader).noteTotal},
	{In: summing, Line: console.Re(`^(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`), Do: (*reader).verdict},
	// E.F.FF.sx.FE
	{In: console.Between | console.Next, Line: console.Re(`^[.EFsSxu]+$`),
		Do: func(r *reader, m console.Match) { r.dots = m[0] }},

	// Django 4.0 on: "Found 5 test(s)."
	{In: console.Summed, Line: found, If: (*reader).lacksFound, Do: (*reader).noteLateFound},
	{In: console.Between | console.Next, Line: found, Do: func(r *reader, m console.Match) { r.found = m.Int(1) }},
	// Destroying test database for alias 'default'...
	{In: console.Summed, Line: console.Re(`^(?:Destroying|Preserving) test database for alias `),
		Do: func(r *reader, _ console.Match) { r.tornDownAt = r.Line.Number }},

	{In: early, Line: console.Re(id + `$`), Do: (*reader).awaitDocstring},
	{In: early, Line: console.Re(gluedID + `$`), Do: (*reader).awaitDocstring},
	// nose shows a docstring in place of the id: "The oven heats. ... ok"
	{In: early, Line: console.Re(`^(\S.*?) \.\.\. ` + marks), If: (*reader).followsMark, Do: (*reader).noteLoose},
	{In: listing | summing, Line: console.Re(marks), Then: listing, Do: (*reader).mark},
	// Before Python 3.11, the hook of the first class may be skipped before any test is named.
	{In: console.Between | console.Next, Line: console.Re(`^skipped ['"].*['"]$`),
		Do: func(r *reader, _ console.Match) { r.skipMarks++ }},
}

var (
	doubleRule = strings.Repeat("=", 70)
	singleRule = strings.Repeat("-", 70)
)

// named is a test as either form of id gives it.
func named(name, within string) result.Test {
	suite := strings.TrimSuffix(within, "."+name)
	if suite == "" {
		return result.Test{Name: name}
	}
	return result.Test{Name: name, Suite: []string{suite}, ID: suite + "." + name}
}

// dotted is a test that has only a path, as a doctest or a function under nose.
func dotted(path string) result.Test {
	function, _, _ := strings.Cut(path, "(")
	dot := strings.LastIndexByte(function, '.')
	return named(path[dot+1:], path[:max(dot, 0)])
}

func (r *reader) start(m console.Match) {
	// What a hook printed can be glued to the name, which a new id repeats. A module that
	// failed to import is repeated whole: "shop.test_cart (unittest.loader._FailedTest.shop.test_cart)".
	name, repeated := m[1], m[2][strings.LastIndexByte(m[2], '.')+1:]
	isWhole := strings.HasSuffix(m[2], "."+name)
	if !isWhole && strings.HasPrefix(repeated, "test") && strings.HasSuffix(name, repeated) {
		name = repeated
	}
	r.oldIDs = !strings.HasSuffix(m[2], "."+name)
	r.begin(named(name, m[2]))
}

func (r *reader) startDescribed(m console.Match) {
	if r.described == nil {
		return
	}
	r.start(r.described)
	if r.docstrings == nil {
		r.docstrings = map[*console.Test]string{}
	}
	r.docstrings[r.Open] = strings.Clone(m[1])
}

func (r *reader) startDotted(m console.Match) { r.begin(dotted(m[1])) }

func (r *reader) begin(test result.Test) {
	if r.describes == r.Line.Number {
		test.Span = result.Lines(r.describes-1, r.describes)
	}
	r.describes, r.Ending.Announced = 0, true
	// Since Python 3.11 a test is named again for each further outcome, such as an error in its tearDown.
	if r.Open != nil && r.Open.ID == test.ID && !r.oldIDs {
		if m := furtherMark.Find(r.Line.Text); m != nil {
			test.Status, test.Span = statusOf(m[1]), r.Here()
			r.loose = append(r.loose, test)
			return
		}
	}
	r.Start(test)
}

var furtherMark = console.Re(` \.\.\. (FAIL|ERROR|skipped ['"].*['"])$`)

func (r *reader) awaitDocstring(m console.Match) { r.described, r.describes = m, r.Line.Number+1 }

func (r *reader) isDocstring(console.Match) bool {
	return r.describes == r.Line.Number && !startLine.Matches(r.Line.Text)
}

var startLine = console.Re(id + dots)

func (r *reader) isSubtest(m console.Match) bool {
	return r.Open != nil && strings.HasPrefix(m[0], "  "+r.Open.Name+" (")
}

func (r *reader) subtest(console.Match) {
	if !strings.Contains(r.Line.Text, " ... ") {
		r.described, r.describes = nil, r.Line.Number+1
	}
}

func statusOf(mark string) result.Status {
	switch mark {
	case "ok":
		return result.Passed
	case "expected failure":
		return result.Pending
	case "FAIL", "ERROR", unexpectedSuccess:
		return result.Failed
	default:
		return result.Skipped
	}
}

const unexpectedSuccess = "unexpected success"

func (r *reader) mark(m console.Match) {
	status := statusOf(m[1])
	if status == result.Skipped {
		r.skipMarks++
	}
	if r.Open == nil {
		return
	}
	settled := r.Open.Status != result.Other && r.Open.Status != result.Failed
	endOfWord := status == result.Passed && m[0] != r.Line.Text
	// Before Python 3.11, the skip of a class's hook is a mark with no name.
	ofHook := r.oldIDs && status == result.Skipped
	if settled && (endOfWord || ofHook) {
		return
	}
	r.Mark(status)
	if status != result.Failed {
		r.Open.Detail = nil
	}
	m.Time(r.Open, 4, "s")
	if m[1] == unexpectedSuccess {
		r.lucky = append(r.lucky, r.Open)
	} else if reason := unquoted(m[2]) + m[3]; reason != "" {
		r.Open.Edit().Message = reason
	}
}

var unescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\t`, "\t")

// unquoted undoes Python's repr of a string.
func unquoted(repr string) string {
	if repr == "" {
		return ""
	}
	return unescape.Replace(repr[1 : len(repr)-1])
}

func (r *reader) followsMark(console.Match) bool {
	return r.Open == nil || r.Open.Status != result.Other
}

// noteLoose holds a line that may as well be a print. A failure has its section.
func (r *reader) noteLoose(m console.Match) {
	status := statusOf(m[2])
	if status == result.Skipped {
		r.skipMarks++
	}
	if status != result.Failed {
		r.loose = append(r.loose, result.Test{Name: m[1], Status: status, Span: r.Here()})
	}
}

func (r *reader) addLoose() {
	for _, test := range r.loose {
		r.Add(test)
	}
	r.loose = nil
}

func (r *reader) Closing() {
	if r.State == heading {
		r.fail("")(console.Block{})
	}
	r.Drop(func(test *console.Test) bool { return r.inner[test] })
	if r.State == console.Summed {
		r.weigh()
	} else {
		r.explainLucky()
	}
	for test, docstring := range r.docstrings {
		test.Edit().Description = cmp.Or(test.Shape().Description, docstring)
	}
}
