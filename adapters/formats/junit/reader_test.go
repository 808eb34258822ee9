package junit_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/result"
)

func readXML(t testing.TB, text io.Reader) *result.Report {
	t.Helper()
	report, err := adapters.Read(text, adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestDocuments(t *testing.T) {
	const (
		green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted

		cart = `<testsuite name="cart" tests="1"><testcase name="adds"/></testsuite>`
		till = `<testsuite name="till" tests="1"><testcase name="opens"/></testsuite>`
	)
	for name, c := range map[string]struct {
		xml     string
		verdict result.Verdict
		tests   []string
		reason  string
	}{
		"a declared encoding": {
			"<?xml version='1.0' encoding='ISO-8859-1'?>\n<!DOCTYPE testsuite>\n<testsuite><testcase name='caf\xe9 &#233;'/></testsuite>",
			green, []string{"passed café é"}, "",
		},
		"Bun repeats the suites in the class": {
			`<testsuites name="bun test"><testsuite name="a.js"><testsuite name="oven"><testsuite name="door">` +
				`<testcase name="" classname="door &amp;gt; oven"><failure/></testcase>` +
				`<testcase name="locks" classname="door &amp;gt; oven"><skipped message="TODO"/></testcase>` +
				`</testsuite></testsuite></testsuite></testsuites>`,
			red, []string{"failed a.js > oven > door > ", "pending a.js > oven > door > locks"}, "",
		},
		"and at first had only the class": {
			`<testsuites name="bun test"><testsuite name="a.js">` +
				`<testcase name="shuts" classname="door &amp;gt; oven"/></testsuite></testsuites>`,
			green, []string{"passed a.js > oven > door > shuts"}, "",
		},
		"a test that prints is risky to PHPUnit": {
			`<testsuite><testcase name="a"><error type="PHPUnit\Framework\OutputError"/></testcase></testsuite>`,
			green, []string{"passed a"}, "",
		},
		"an unknown encoding": {`<?xml version="1.0" encoding="runes"?>` + cart, unsure, nil, "runes"},
		"references and bare ampersands": {
			`<testsuite><testcase name="&lt;&#x1F36F;&gt; R&D &amp;lt;"/></testsuite>`, green, []string{"passed <🍯> R&D &lt;"}, "",
		},
		"markup in text is no test": {
			`<testsuite><!-- <testcase name="a"/> --><testcase name="b"><system-out><![CDATA[<failure/></testcase>]]></system-out></testcase></testsuite>`,
			green, []string{"passed b"}, "",
		},
		"documents glued together": {cart + `<?xml version="1.0"?>` + till, green, []string{"passed cart > adds", "passed till > opens"}, ""},
		"a cut document before a whole one": {
			"<testsuite name='cart'><testcase name='adds'/>\n<?xml version='1.0'?>" + till,
			unsure, []string{"passed cart > adds", "passed till > opens"}, "another follows",
		},
		"a document glued to output": {"working..." + cart, green, []string{"passed cart > adds"}, ""},
		"a document that a message quotes": {
			"+ echo '" + cart + "'\nread: " + cart + "\n> opens <testsuite name='a'>\n> and more\n" + till, green, []string{"passed till > opens"}, "",
		},
		"pytest's skipped subtests are no tests": {
			`<testsuite name="pytest" tests="4" skipped="2"><testcase classname="m" name="a" time="0.02"><skipped/><skipped/></testcase></testsuite>`,
			unsure, []string{"skipped m.py > a"}, "may be subtests",
		},
		"pytest's header counts more than its slow cases": {
			`<testsuite name="pytest" tests="500"><testcase classname="m" name="a" time="2.5"/></testsuite>`,
			unsure, []string{"passed m.py > a"}, "exit code of 0",
		},
		"googletest with no clock": {
			`<testsuites name="AllTests" timestamp="1970-01-01T00:00:00.000"><testcase name="a" status="run" timestamp="1970-01-01T00:00:00.000"/></testsuites>`,
			green, []string{"passed a"}, "",
		},
		"cut inside a failure":     {`<testsuite><testcase name="a"><failure message="no">at`, red, []string{"failed a"}, "line 1"},
		"cut inside a case":        {`<testsuite><testcase name="a"><system-out>`, unsure, nil, "before its end"},
		"the start is missing":     {cart + "\n</testsuites>", unsure, []string{"passed cart > adds"}, "start is missing"},
		"a wrong closing tag":      {"<testsuite>\n<testcase name='a'/>\n</testcase>", unsure, []string{"passed a"}, "line 3"},
		"nesting without end":      {strings.Repeat("<testsuite>", 500), unsure, nil, "deeper"},
		"a failure only in header": {`<testsuites failures="1">` + cart + `</testsuites>`, red, []string{"passed cart > adds"}, "1 failed"},
		"a header that denies a failure": {
			`<testsuite failures="0"><testcase name="a"><failure/></testcase></testsuite>`, red, []string{"failed a"}, "nothing failed",
		},
		"an error of the suite": {`<testsuite errors="1"><error message="no power"/><testcase name="a"/></testsuite>`, red, []string{"passed a"}, ""},
		"a later pass hides no failure": {
			`<testsuite name="pytest" tests="1"><testcase classname="t.m.C" name="a"><failure/></testcase><testcase classname="t.m.C" name="a"/></testsuite>`,
			red, []string{"failed t/m.py > C > a", "passed t/m.py > C > a"}, "holds 2",
		},
		"a listing is no run": {
			`<testsuites tests="1" name="AllTests"><testsuite name="A" tests="1"><testcase name="a" file="a.cc" line="2" /></testsuite></testsuites>`,
			unsure, []string{"other A > a"}, "unknown",
		},
		"Mocha's hook is no test": {
			`<testsuite name="Mocha Tests" tests="1" failures="0" errors="1"><testcase name="a"/>` +
				`<testcase name='"after all" hook for "a"'><failure>no</failure></testcase></testsuite>`,
			red, []string{"passed Mocha Tests > a"}, "",
		},
		"an outcome in an attribute": {
			`<testsuite><testcase name="a" result="fail"/><testcase name="b" status="run" result="skipped"/><testcase name="c" status="timeout"/></testsuite>`,
			red, []string{"failed a", "skipped b", "failed c"}, "",
		},
		"an unknown word is no pass": {`<testsuite><testcase name="a" status="blocked"/></testsuite>`, unsure, []string{"other a"}, "unknown"},
		"a case within a case": {
			`<testsuite><testcase name="a"><testcase name="b"><failure/></testcase></testcase></testsuite>`, red, []string{"failed b", "passed a"}, "",
		},
		"a count with a fraction": {`<testsuites failures="1.0">` + cart + `</testsuites>`, red, []string{"passed cart > adds"}, "1 failed"},
		"TestNG's ignored test": {
			`<testsuite tests="1"><testcase name="a"/><testcase name="b"><ignored/></testcase></testsuite>`, green, []string{"passed a", "skipped b"}, "",
		},
		"Catch2 counts assertions": {
			`<testsuite tests="9" failures="0" hostname="tbd"><testcase name="a"/>` +
				`<testcase name="b"><skipped message="TEST_CASE tagged with !mayfail"/><failure/></testcase></testsuite>`,
			green, []string{"passed a", "pending b"}, "",
		},
		"and may forgive only one of a case's failures": {
			`<testsuite failures="1" hostname="tbd"><testcase name="a"/>` +
				`<testcase name="b"><skipped message="TEST_CASE tagged with !mayfail"/><failure/></testcase></testsuite>`,
			red, []string{"passed a", "pending b"}, "1 failed",
		},
		"Newman counts requests": {
			`<testsuites tests="1"><testsuite tests="2"><testcase name="a"/><testcase name="b"/></testsuite></testsuites>`, green, []string{"passed a", "passed b"}, "",
		},
		"Mocha's skips have no element": {
			`<testsuites name="Mocha Tests" tests="2" skipped="1"><testsuite tests="2"><testcase name="a"/></testsuite></testsuites>`, green, []string{"passed a"}, "",
		},
		"and explain no more than their number": {
			`<testsuites name="Mocha Tests" skipped="1">` + strings.Repeat(`<testsuite tests="2"><testcase name="a"/></testsuite>`, 2) + `</testsuites>`,
			unsure, []string{"passed a", "passed a"}, "counts 2",
		},
		"Node's quotes": {
			`<testsuites><testsuite name="&amp;quot;s"><testcase name="&amp;quot;a" classname="test"/></testsuite></testsuites>`, green, []string{`passed "s > "a`}, "",
		},
		"Node's empty suite": {
			`<testsuites><testcase name="s" classname="test"/><!-- pass 0 --></testsuites>`, unsure, []string{"passed s"}, "empty suite",
		},
		"a todo that looks like a quick pass": {
			`<testsuites name="jest tests"><testsuite tests="1"><testcase name="a" time="0"/><testcase name="b" time="0"/></testsuite></testsuites>`,
			unsure, []string{"passed a", "passed b"}, "holds 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := readXML(t, strings.NewReader(c.xml))
			var tests []string
			for _, test := range report.Tests {
				tests = append(tests, test.Status.String()+" "+test.FullName())
			}
			if diff := cmp.Diff(c.tests, tests); diff != "" {
				t.Error(diff)
			}
			reasons := strings.Join(report.Reasons(), "\n")
			if report.Verdict() != c.verdict || !strings.Contains(reasons, c.reason) || report.Trusted() != (c.reason == "") {
				t.Errorf("got %s %q, want %s %q", report.Verdict(), reasons, c.verdict, c.reason)
			}
		})
	}
}

func TestNoCutOfADocumentIsGreen(t *testing.T) {
	const whole = `<testsuites><testsuite name="a"><testcase name="b" time="1"><system-out><![CDATA[&]]></system-out></testcase></testsuite></testsuites>`
	for end := len("<testsuites>"); end <= len(whole); end++ {
		if green := readXML(t, strings.NewReader(whole[:end])).Verdict() == result.VerdictPassed; green != (end == len(whole)) {
			t.Errorf("green is %t for %s", green, whole[:end])
		}
	}
}

func TestValuesLongerThanTheBufferStayWhole(t *testing.T) {
	long := strings.Repeat("é]", 40_000)
	report := readXML(t, strings.NewReader(`<testsuite><testcase name="a"><failure message="`+long+`"><![CDATA[`+long+`]]></failure></testcase></testsuite>`))
	if shape := report.Tests[0].Shape(); shape.Message != long || shape.Trace != long {
		t.Errorf("got %d and %d bytes, want %d", len(shape.Message), len(shape.Trace), len(long))
	}
}

func BenchmarkRead(b *testing.B) {
	text := []byte("<testsuite>\n")
	for i := range 20_000 {
		text = fmt.Appendf(text, "<testcase classname=\"shop/cart%d\" name=\"TestAdds%d\" time=\"0.023\"></testcase>\n", i/100, i)
	}
	text = append(text, "</testsuite>"...)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		readXML(b, bytes.NewReader(text))
	}
}
