package dotnet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/result"
)

const green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted

type document struct {
	xml     string
	verdict result.Verdict
	tests   string // each with its status, parted by "; "
	trouble string // part of an error or a doubt; empty where there is none
}

func read(t *testing.T, xml string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(xml), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func check(t *testing.T, documents map[string]document) {
	for name, want := range documents {
		t.Run(name, func(t *testing.T) {
			report := read(t, want.xml)
			var tests []string
			for _, test := range report.Tests {
				tests = append(tests, test.Status.String()+" "+test.FullName())
			}
			if diff := cmp.Diff(want.tests, strings.Join(tests, "; ")); diff != "" {
				t.Error(diff)
			}
			troubles := report.Reasons()
			for _, err := range report.Errors {
				troubles = append(troubles, err.String())
			}
			got := strings.Join(troubles, "\n")
			if report.Verdict() != want.verdict || !strings.Contains(got, want.trouble) || want.trouble == "" && got != "" {
				t.Errorf("got %s %q, want %s %q", report.Verdict(), got, want.verdict, want.trouble)
			}
		})
	}
}

// trx has a test "a" that passes, beside the given results.
func trx(results, outcome, counters, infos string) string {
	return fmt.Sprintf(`<TestRun id="1"><Results><UnitTestResult testName="a" outcome="Passed"/>%s</Results>`+
		`<ResultSummary outcome=%q><Counters %s/><RunInfos>%s</RunInfos></ResultSummary></TestRun>`,
		results, outcome, counters, infos)
}

func TestEveryOutcomeOfTRX(t *testing.T) {
	const one, two = `total="1" passed="1"`, `total="2" passed="1"`
	documents := map[string]document{}
	for word, want := range map[string]struct {
		status, counter string
		verdict         result.Verdict
		trouble         string
	}{
		"Failed": {"failed", "failed", red, ""}, "Error": {"failed", "error", red, ""},
		"Timeout": {"failed", "timeout", red, ""}, "Aborted": {"failed", "aborted", red, ""},
		"NotRunnable": {"skipped", "notRunnable", red, "b: why"}, "InProgress": {"failed", "inProgress", red, ""},
		"NotExecuted": {"skipped", "notExecuted", green, ""}, "Inconclusive": {"skipped", "inconclusive", green, ""},
		"Pending": {"other", "pending", unsure, "unknown"}, "Disconnected": {"other", "disconnected", unsure, "unknown"},
		"Completed": {"other", "completed", unsure, "unknown"}, "Warning": {"other", "warning", unsure, "unknown"},
		"PassedButRunAborted": {"passed", "passedButRunAborted", unsure, "aborted"},
		"Splendid":            {"other", "splendid", unsure, "unknown"},
	} {
		results := fmt.Sprintf(`<UnitTestResult testName="b" outcome=%q>`+
			`<Output><ErrorInfo><Message>why</Message></ErrorInfo></Output></UnitTestResult>`, word)
		xml := trx(results, "Completed", two+" "+want.counter+`="1"`, "")
		documents["a test that is "+word] = document{xml, want.verdict, "passed a; " + want.status + " b", want.trouble}
	}
	for verdict, words := range map[result.Verdict]string{
		green:  "Completed Passed Warning Inconclusive",
		red:    "Failed Error NotRunnable Aborted Timeout PassedButRunAborted",
		unsure: "InProgress Pending NotExecuted Disconnected Splendid",
	} {
		for word := range strings.FieldsSeq(words) {
			want := document{trx("", word, one, ""), verdict, "passed a", word}
			if verdict == green {
				want.trouble = ""
			}
			documents["a run that is "+word] = want
		}
	}
	check(t, documents)
}

func TestTRX(t *testing.T) {
	const (
		one, oneFailed = `total="1" passed="1"`, `total="2" passed="1" failed="1"`

		failure = `<UnitTestResult testName="b" outcome="Failed"/>`
		echo    = `<RunInfo outcome="Error"><Text>[xUnit.net 00:00:00.51]     b [FAIL]</Text></RunInfo>`
		exit    = `<RunInfo outcome="Error"><Text>Exit code indicates failure: '%d'. Please refer to</Text></RunInfo>`
		rows    = `<UnitTestResult testName="b" outcome=%q><InnerResults>` +
			`<UnitTestResult testName="b (1)" outcome="Passed"/></InnerResults></UnitTestResult>`
	)
	check(t, map[string]document{
		"a message that repeats a failure": {
			trx(failure, "Failed", oneFailed, echo+fmt.Sprintf(exit, 2)), red, "passed a; failed b", "",
		},
		"and one whose failure is missing": {trx("", "Completed", one, echo), red, "passed a", "[FAIL]"},
		"an exit code that says more": {
			trx(failure, "Failed", oneFailed, fmt.Sprintf(exit, 7)), red, "passed a; failed b", "'7'",
		},
		"a warning": {
			trx("", "Completed", one, `<RunInfo outcome="Warning"><Text>slow</Text></RunInfo>`), green, "passed a", "",
		},
		"a result is missing": {
			trx("", "Completed", `total="2" passed="1"`, ""), unsure, "passed a", "1 skipped",
		},
		"a failure only in the counters": {trx("", "Completed", oneFailed, ""), red, "passed a", "1 failed"},
		"a timeout is counted apart": {
			trx(failure, "Failed", `total="2" passed="1" timeout="1"`, ""), red, "passed a; failed b", "",
		},
		"a result with no outcome": {
			trx(`<UnitTestResult testName="b"/>`, "Error", `total="2" passed="1" error="1"`, ""),
			red, "passed a; failed b", "",
		},
		"xUnit.net's explicit test": {
			trx(`<UnitTestResult testName="b" outcome="NotRunnable"/>`,
				"Completed", `total="2" passed="1" notRunnable="1"`, ""),
			green, "passed a; skipped b", "",
		},
		"a parent that is not counted": {
			trx(fmt.Sprintf(rows, "Passed"), "Completed", `total="2" passed="2"`, ""), green, "passed a; passed b (1)", "",
		},
		"a parent that fails alone": {
			trx(fmt.Sprintf(rows, "Failed"), "Failed", `total="3" passed="2" failed="1"`, ""),
			red, "passed a; passed b (1)", "none of its inner",
		},
		"no summary": {
			`<TestRun><Results><UnitTestResult testName="a" outcome="Passed"/></Results></TestRun>`,
			unsure, "passed a", "ResultSummary",
		},
		"MSTest's order and classes": {
			`<TestRun><ResultSummary outcome="Completed"><Counters total="2" passed="2"/></ResultSummary><TestDefinitions>` +
				`<UnitTest id="A1"><TestMethod className="Shop.Cart, Shop, Version=1.0.0.0, Culture=neutral"/></UnitTest>` +
				`</TestDefinitions>` +
				`<Results><UnitTestResult testId="a1" testName="v1.2 adds" outcome="Passed"/>` +
				`<UnitTestResult testId="b2" testName="Shop.Till.Opens(1.5)" outcome="Passed"/></Results></TestRun>`,
			green, "passed Shop.Cart > v1.2 adds; passed Shop.Till > Opens(1.5)", "",
		},
		"damage keeps what is before it": {
			"<TestRun>\n<Results>" + failure + "\n<UnitTestResult testName=c />", red, "failed b", "line 3",
		},
	})
}

func nunit3(totals, content string) string {
	return `<test-run ` + totals + `><test-case name="a" fullname="S.a" result="Passed"/>` + content + `</test-run>`
}

func TestEveryOutcomeOfNUnit(t *testing.T) {
	documents := map[string]document{}
	for status, spellings := range map[string][]string{
		"passed": {
			`result="Passed"`, `result="Passed" label="Ignored"`, `result="Success" success="True"`,
			`executed="True" success="true"`,
		},
		"failed": {
			`result="Failed"`, `result="Failed" label="Cancelled"`, `result="Failed" label="Ignored"`, `result="Failed:Error"`,
			`result="Failed(Child)"`, `result="Skipped" label="Invalid"`, `result="Failure"`, `result="Error"`,
			`result="Cancelled"`, `result="NotRunnable" executed="True"`, `executed="True" success="False"`,
		},
		"skipped": {
			`result="Skipped"`, `result="Skipped" label="Explicit"`, `result="Ignored"`,
			`result="Inconclusive" success="False"`,
			`result="Warning"`, `result="Success" success="False"`, `executed="False"`,
		},
		"other": {
			`result="Splendid"`, `result="" executed="True" success=""`, `executed="True" success="Yes"`,
			`runstate="Runnable"`,
		},
	} {
		want, failures := document{verdict: green}, 0
		switch status {
		case "failed":
			want.verdict, failures = red, 1
		case "other":
			want.verdict, want.trouble = unsure, "unknown"
		}
		for _, attributes := range spellings {
			want.xml = fmt.Sprintf(`<test-results total="2" failures="%d"><test-case name="a" result="Success"/>`+
				`<test-case name="b" %s/></test-results>`, failures, attributes)
			want.tests = "passed a; " + status + " b"
			documents[attributes] = want
		}
	}
	check(t, documents)
}

func TestNUnit(t *testing.T) {
	const one, oneFailed = `total="1" passed="1"`, `total="2" passed="1" failed="1"`
	check(t, map[string]document{
		"an assembly that cannot be loaded": {
			nunit3(one, `<test-suite name="b.dll" result="Failed" label="Invalid"><reason><message>not found</message>`+
				`</reason></test-suite>`),
			red, "passed S > a", "b.dll: not found",
		},
		"a teardown beside a failed test": {
			nunit3(oneFailed, `<test-suite name="T" result="Failed" site="TearDown"><failure>`+
				`<message>One or more child tests had errors`+
				"\n"+`TearDown : locked</message></failure><test-case name="b" result="Failed"/></test-suite>`),
			red, "passed S > a; failed b", "T: TearDown : locked",
		},
		"a suite that repeats a failure": {
			nunit3(oneFailed, `<test-suite result="Failed" site="Child"><failure/><test-case name="b" result="Failed"/>`+
				`</test-suite>`),
			red, "passed S > a; failed b", "",
		},
		"a root that fails alone": {
			nunit3(one+` result="Failed" label="Cancelled"`, ""), red, "passed S > a", "outside its tests",
		},
		"a suite with an unknown word": {
			nunit3(one, `<test-suite result="Splendid"/>`), unsure, "passed S > a", "Splendid",
		},
		"a case is missing": {
			nunit3(`total="2" passed="1" warnings="1"`, ""), unsure, "passed S > a", "counts 2",
		},
		"an old root has no warnings": {
			nunit3(one, `<test-case name="b" result="Warning"/>`), green, "passed S > a; skipped b", "",
		},
		"a failure in a passing case": {
			nunit3(oneFailed, `<test-case name="b" result="Passed"><failure/></test-case>`), red, "passed S > a; failed b", "",
		},
		"a part of a report": {
			`<test-suite result="Success"><test-case name="a" result="Success"/></test-suite>`,
			unsure, "passed a", "no totals",
		},
		"a fixture that lost all around it": {
			`<test-suite type="TestFixture" total="1" passed="1"><test-case name="a" result="Passed"/></test-suite>`,
			unsure, "passed a", "a part",
		},
		"a case too many, in version 2": {
			`<test-results total="1">` + strings.Repeat(`<test-case name="a" result="Success"/>`, 2) + `</test-results>`,
			unsure, "passed a; passed a", "holds 2",
		},
		"an ignored case is missing, in version 2": {
			`<test-results total="1" not-run="1" ignored="1"><test-case name="a" result="Success"/></test-results>`,
			unsure, "passed a", "1 skipped",
		},
		"a case that version 2 cannot run": {
			`<test-results total="0" not-run="1" invalid="1"><test-suite result="Failure">` +
				`<test-case name="S.a" executed="False" result="NotRunnable">` +
				`<reason><message>private</message></reason></test-case></test-suite></test-results>`,
			red, "skipped S > a", "S.a: private",
		},
		"a report that lost its head": {
			`<test-suite type="Assembly" total="1" passed="1"><test-case name="a" result="Passed"/></test-suite>` +
				`</test-run>`,
			unsure, "passed a", "start is missing",
		},
		"a root whose tag spans lines": {
			"<!-- a > b -->\n<test-results\ntotal='1'><test-case name='S.T(\"a.b\").c(1.5)' result='Success'/></test-results>",
			green, `passed S.T("a.b") > c(1.5)`, "",
		},
		"a name with dots, in version 2": {
			`<test-results total="1"><test-suite type="Namespace" name="S"><test-suite type="TestFixture" name="T"><results>` +
				`<test-case name="S.T.reads.csv" result="Success"/></results></test-suite></test-suite></test-results>`,
			green, "passed S.T > reads.csv", "",
		},
	})
}

func xunit(attributes, content string) string {
	return `<assemblies><assembly name="a.dll" ` + attributes + `><collection>` +
		`<test name="S.a" type="S" result="Pass"/></collection>` +
		content + `</assembly></assemblies>`
}

func TestXUnit(t *testing.T) {
	const one, two = `total="1" passed="1"`, `total="2" passed="2"`
	const escaped = `<class><test name="b(\&quot;c:\\t\&quot;)" result="Pass"/></class>`
	check(t, map[string]document{
		"an assembly that never finished": {xunit("", ""), unsure, "passed S > a", "a.dll has no totals"},
		"no assembly":                     {`<assemblies timestamp="now" />`, unsure, "", "no assembly"},
		"errors that are only counted":    {xunit(one+` errors="1"`, ""), red, "passed S > a", "counts 1 errors"},
		"a fatal error": {
			xunit(one, `<errors><error type="fatal"/></errors>`), red, "passed S > a", "fatal error",
		},
		"a fixture of version 1": {
			xunit(one, `<class><failure><message>locked</message></failure></class>`), red, "passed S > a", "locked",
		},
		"a test is missing": {xunit(two, ""), unsure, "passed S > a", "2 passed"},
		"an unknown word": {
			xunit(two, `<class><test name="b" result="Splendid"/></class>`), unsure, "passed S > a; other b", "2 passed",
		},
		"2.2 escapes names": {
			xunit(two+` test-framework="xUnit.net 2.2.0"`, escaped), green, `passed S > a; passed b("c:\t")`, "",
		},
		"other writers do not": {
			xunit(two+` test-framework="Fixie 3"`, escaped), green, `passed S > a; passed b(\"c:\\t\")`, "",
		},
		"the root of version 1": {
			`<assembly run-date="" total="1" passed="1"><class><test name="a" result="Pass"/></class></assembly>`,
			green, "passed a", "",
		},
		"other XML is no report": {
			"<assembly xmlns='maven'>\n</assembly>\n<assemblies>\n<add assembly='System'/>\n</assemblies>\n" + xunit(one, ""),
			green, "passed S > a", "",
		},
	})
}

// The reports of one test in each format, on one line.
var reports = map[string]string{
	"trx": `<TestRun id="1"><Results>` +
		`<UnitTestResult testId="1" testName="café" duration="1.01:02:03.5" outcome="Failed"><Output><ErrorInfo>` +
		"<Message>  want 3&#xD;&#xA;   got 4&#xD;</Message></ErrorInfo></Output></UnitTestResult>" +
		`</Results><TestDefinitions>` +
		`<UnitTest id="1"><TestMethod className="S"/></UnitTest></TestDefinitions>` +
		`<ResultSummary outcome="Failed"><Counters total="1" failed="1"/></ResultSummary></TestRun>`,
	"nunit": `<test-run total="1" passed="0" failed="1">` +
		`<test-case name="café" fullname="S.café" duration="90123.5" result="Failed">` +
		`<failure><message>  want 3&#xA;   got 4</message></failure></test-case></test-run>`,
	"xunit-net": `<assemblies><assembly test-framework="xUnit.net 2.9.3" total="1" failed="1"><collection>` +
		`<test name="S.café" type="S" time="90123,5" result="Fail"><failure><message>  want 3\r\n   got 4</message>` +
		`</failure></test>` +
		`</collection></assembly></assemblies>`,
}

func TestATestIsTheSameInEachFormatHoweverItIsSaved(t *testing.T) {
	const prolog = "<?xml version='1.0' encoding='windows-1252'?>\n" +
		"<!DOCTYPE a [\n<!ENTITY b SYSTEM 'c'>\n]>\n<!-- made\nby > hand -->\n"
	for name, xml := range reports {
		for way, text := range map[string]string{
			"plain":                xml,
			"with an old encoding": prolog + strings.ReplaceAll(xml, "é", "\xe9"),
			"glued to output":      "working..." + xml,
			"glued to a report":    `<testsuite><testcase name="a"/></testsuite>` + "\ufeff<?xml version='1.0'?>" + xml,
			"after a cut report":   xml[:strings.Index(xml, ">")+1] + "\n<?xml version='1.0'?>\n" + xml,
		} {
			failures := read(t, text).Failures()
			if len(failures) != 1 {
				t.Fatalf("%s %s: %d failures", name, way, len(failures))
			}
			test := failures[0]
			got := fmt.Sprintf("%s|%s|%s", test.FullName(), test.Shape().Message, test.Duration)
			if got != "S > café|  want 3\n   got 4|25h2m3.5s" {
				t.Errorf("%s %s: got %q", name, way, got)
			}
		}
	}
}

func TestNoCutIsTrusted(t *testing.T) {
	for name, xml := range reports {
		for end := strings.Index(xml, ">") + 1; end <= len(xml); end++ {
			if report := read(t, xml[:end]); report.Trusted() != (end == len(xml)) || report.Format != name {
				t.Errorf("trusted is %t for %s, read as %s", report.Trusted(), xml[:end], report.Format)
			}
		}
	}
}

func TestNestingHasALimit(t *testing.T) {
	check(t, map[string]document{
		"trx":   {"<TestRun><Results>" + strings.Repeat(`<a outcome="Passed"><InnerResults>`, 500), unsure, "", "deeper"},
		"nunit": {strings.Repeat("<test-suite>", 500), unsure, "", "deeper"},
		"xunit": {`<assemblies><assembly total="0">` + strings.Repeat("<collection>", 500), unsure, "", "deeper"},
	})
}
