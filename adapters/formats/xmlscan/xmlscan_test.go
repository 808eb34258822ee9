package xmlscan_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

func TestFirstTag(t *testing.T) {
	for text, want := range map[string]string{
		`<a b="c">`: "a", " \t<a/>": "a", "<a": "a", "<a\tb": "a", "</a>": "/a",
		`<?xml version="1.0"?> <!-- <b> --><a>`:  "a",
		`<!DOCTYPE a [<!ENTITY b "<c>">]><a>`:    "a",
		`<!DOCTYPE a SYSTEM "b"><a><![CDATA[]]>`: "a",
		`<?xml version="1.0"?>`:                  "", "<!-- <a>": "", "b <a>": "", "": "",
	} {
		if got := xmlscan.FirstTag(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// reports has a failed test in each format, with one text as its name and its message.
var reports = map[string]string{
	"junit": `<testsuite><testcase name="TEXT"><failure>TEXT</failure></testcase></testsuite>`,
	"trx": `<TestRun><Results><UnitTestResult testName="TEXT" outcome="Failed"><Output><ErrorInfo>` +
		`<Message>TEXT</Message></ErrorInfo></Output></UnitTestResult></Results></TestRun>`,
	"nunit": `<test-run><test-case name="TEXT" result="Failed"><failure><message>TEXT</message></failure>` +
		`</test-case></test-run>`,
	"xunit-net": `<assemblies><assembly><test name="TEXT" result="Fail"><failure><message>TEXT</message></failure>` +
		`</test></assembly></assemblies>`,
}

func read(t *testing.T, xml string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(xml), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestEntitiesAreNeverExpanded(t *testing.T) {
	const text = "&a; &c;"
	const doctype = `<!DOCTYPE a SYSTEM "xmlscan.go" [<!ENTITY a "b"><!ENTITY c SYSTEM "xmlscan.go">]>`
	for name, xml := range reports {
		test := read(t, doctype+strings.ReplaceAll(xml, "TEXT", text)).Tests[0]
		if test.Name != text || test.Shape().Message != text {
			t.Errorf("%s: got %q, %q", name, test.Name, test.Shape().Message)
		}
	}
}

func TestLongValuesKeepBothEnds(t *testing.T) {
	const limit, gapMark = 1 << 20, 200
	text := "first" + strings.Repeat("x", 5*limit) + "last" // twice that is more than a line may have
	for name, xml := range reports {
		test := read(t, strings.ReplaceAll(xml, "TEXT", text)).Tests[0]
		for _, got := range []string{test.Name, test.Shape().Message} {
			if len(got) > limit+gapMark || !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") {
				t.Errorf("%s: got %d bytes, from %.20q", name, len(got), got)
			}
		}
	}
}

func TestElementsThatAreNotReadNestNoDeeper(t *testing.T) {
	for name, xml := range reports {
		root, rest, _ := strings.Cut(xml, ">")
		report := read(t, root+">\n"+strings.Repeat("<a>", 200)+strings.Repeat("</a>", 200)+rest)
		reasons := strings.Join(report.Reasons(), "\n")
		if !strings.Contains(reasons, "line 2: ") || !strings.Contains(reasons, "deeper than 200") {
			t.Errorf("%s: got %q", name, reasons)
		}
	}
}

func TestAnEncodingAloneTellsNoFormat(t *testing.T) {
	for _, xml := range []string{`<?xml version="1.0" encoding="runes"?>`,
		"<?xml version='1.0' encoding='ISO-8859-1'?>\n<project>\n</project>"} {
		if report, err := adapters.Read(strings.NewReader(xml), adapters.Options{}); !adapters.IsUnreadable(err) {
			t.Errorf("%s: got %+v, %v", xml, report, err)
		}
	}
}
