package reporters_test

import (
	"encoding/xml"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"runparity/adapters/result"
)

func init() { _ = flag.Set("rapid.seed", "1") } // a seed on the command line is parsed later, and wins

var syntaxOfSomeFormat = []string{
	"#", " # TODO ", " # SKIP", `\`, `\#`, "\n", "\r", "\r\n", "\t", " ", "ok 1", "\nnot ok 2\n",
	"\n1..1\n", "\n  ...\n", "---", "Bail out!", "- ", "{", "12",
	"<", "&", "]]>", `"`, "'", "|", "|n", "]", "##teamcity[", " > ", ".", "::", ": ",
	"\x00", "\x1b[31m", "\u0085", "\u2028", "\ufeff", "\uffff", "é", "🧾", " (3ms)", "a.js",
}

var text = rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(syntaxOfSomeFormat), rapid.StringN(1, 4, -1)), 0, 4),
	func(parts []string) string { return strings.Join(parts, "") })

var anyTest = rapid.Custom(func(t *rapid.T) *result.Test {
	test := &result.Test{
		Name: text.Draw(t, "name"), Suite: rapid.SliceOfN(text, 0, 3).Draw(t, "suite"), File: text.Draw(t, "file"),
		Status: rapid.SampledFrom([]result.Status{
			result.Passed, result.Passed, result.Failed, result.Skipped, result.Pending,
		}).Draw(t, "status"),
	}
	if test.Status != result.Passed {
		test.Edit().Message = "m" + text.Draw(t, "message")
	} else if rapid.Bool().Draw(t, "flaky") {
		test.Flaky, test.Retries = true, 1
	}
	if test.Status == result.Failed {
		test.Detail.Trace = text.Draw(t, "trace")
		test.Detail.Expected, test.Detail.Actual = text.Draw(t, "expected"), text.Draw(t, "actual")
		test.Detail.Description, test.Line = text.Draw(t, "description"), 3
	}
	if rapid.Bool().Draw(t, "timed") {
		test.Took(time.Duration(rapid.SampledFrom([]int{0, 1, 2e6, 1234567890}).Draw(t, "duration")))
	}
	return test
})

var anyReport = rapid.Custom(func(t *rapid.T) *result.Report {
	report := reportOf(rapid.SliceOfN(anyTest, 0, 5).Draw(t, "tests")...)
	switch rapid.IntRange(0, 9).Draw(t, "trouble") {
	case 5:
		report.Errors = []result.RunError{
			{Message: "e" + text.Draw(t, "error"), File: text.Draw(t, "file"), Trace: text.Draw(t, "trace")},
		}
	case 6:
		report.Doubts, report.SummaryDetected = doubt("r"+text.Draw(t, "reason")), rapid.Bool().Draw(t, "ended")
	case 7:
		report.WeighExit(rapid.IntRange(0, 2).Draw(t, "exit"))
	case 8:
		report.Counts.Add(rapid.SampledFrom(result.Statuses[:4]).Draw(t, "unnamed"), 2)
	case 9:
		report.Uncounted, report.RunnerVersion = result.SetOf(result.Passed), "8.6"
		report.Mode, report.TTY = "multi", "pty"
		report.Started, report.Duration = time.Unix(1e9, 5).UTC(), 1500*time.Microsecond
	}
	return report
})

func identities(report *result.Report) []string {
	var all []string
	for _, test := range report.Tests {
		if test.Name != "" {
			all = append(all, fmt.Sprintf("%q %q %s flaky=%t", test.Suite, test.Name, test.Status, test.Flaky))
		}
	}
	slices.Sort(all)
	return all
}

func TestReadingBackKeepsNamesStatusesAndTheVerdict(t *testing.T) {
	for _, name := range machineReadable {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			report := anyReport.Draw(t, "report")
			output := shown(t, name, report)
			read := readBack(t, output)
			if diff := cmp.Diff(identities(report), identities(read)); diff != "" {
				t.Fatalf("%s\n%s", diff, output)
			}
			if read.Verdict() != report.Verdict() || read.Counts != report.Counts {
				t.Fatalf("%s (%s) reads back as %s (%s) %q %v:\n%s", report.Verdict(), report.Counts,
					read.Verdict(), read.Counts, read.Reasons(), read.Errors, output)
			}
		}))
	}
}

func junitNames(t rapid.TB, output string) []string {
	var document struct {
		Cases []struct {
			Class string `xml:"classname,attr"`
			Name  string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(output), &document); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, c := range document.Cases {
		names = append(names, c.Class+" | "+c.Name)
	}
	return names
}

// GitLab reads only the first of the cases that share a classname and a name.
func TestJUnitTellsNamesakesApart(t *testing.T) {
	in := func(file, name string, status result.Status) *result.Test {
		return &result.Test{Name: name, Suite: []string{"cart"}, File: file, Status: status}
	}
	report := reportOf(
		in("a.js", "adds", result.Passed), in("b.js", "adds", result.Failed),
		in("a.js", "sums", result.Passed), in("a.js", "sums (2)", result.Passed), in("a.js", "sums", result.Failed),
	)
	output := shown(t, "junit", report)
	want := []string{"a.js > cart | adds", "b.js > cart | adds", "cart | sums", "cart | sums (2)", "cart | sums (3)"}
	if diff := cmp.Diff(want, junitNames(t, output)); diff != "" {
		t.Error(diff)
	}
	for i, test := range readBack(t, output).Tests {
		if was := report.Tests[i]; test.Key() != was.Key() || test.File != was.File || test.Status != was.Status {
			t.Errorf("%+v reads back as %+v", was, test)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		names := junitNames(t, shown(t, "junit", anyReport.Draw(t, "report")))
		slices.Sort(names)
		if len(slices.Compact(slices.Clone(names))) != len(names) {
			t.Fatalf("%q", names)
		}
	})
}

func TestOurOwnFormatsReadBackWhole(t *testing.T) {
	for _, name := range []string{"json", "events"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			report := anyReport.Draw(t, "report")
			if len(report.Tests) > 0 && report.Tests[0].Status == result.Failed {
				report.Tests[0].Name += "\xfe"
				report.Tests[0].Detail.Actual += "\xff"
			}
			if diff := cmp.Diff(report, readBack(t, shown(t, name, report)), butSpans); diff != "" {
				t.Fatal(diff)
			}
		}))
	}
}

func TestACheckOfLintAloneStaysGreen(t *testing.T) {
	report := reportOf()
	report.Phases = []result.Phase{
		{Name: "lint", Command: "just lint", Verdict: result.VerdictPassed, Duration: time.Second},
		{Name: "e2e", NeedsTests: true, Reason: "no target"},
	}
	for _, name := range []string{"json", "events"} {
		read := readBack(t, shown(t, name, report))
		if diff := cmp.Diff(report, read, butSpans); diff != "" || read.Verdict() != result.VerdictPassed {
			t.Errorf("%s reads back as %s:\n%s", name, read.Verdict(), diff)
		}
	}
	for name, red := range map[string]string{
		"tap": "1..1", "junit": "<error", "teamcity": "buildProblem", "github": "::error", "detailed": "Not trusted",
	} {
		if output := shown(t, name, report); strings.Contains(output, red) {
			t.Errorf("%s is red:\n%s", name, output)
		}
	}
}

func TestNoFormatShowsTroubleAsGreen(t *testing.T) {
	for trouble, report := range notGreen() {
		for _, name := range machineReadable {
			if read := readBack(t, shown(t, name, report)); read.Verdict() != report.Verdict() {
				t.Errorf("%s with %s reads back as %s", name, trouble, read.Verdict())
			}
		}
		for _, name := range []string{"detailed", "compact", "github", "markdown", "html"} {
			output := shown(t, name, report)
			mustHold(t, output, strings.ToUpper(string(report.Verdict())))
			if strings.Contains(output, "PASSED") {
				t.Errorf("%s with %s says PASSED", name, trouble)
			}
		}
		mustHold(t, shown(t, "github", report), "::error ")
	}
}

func TestAMessageQuotedAsASCIIJSONReadsBackFromTAP(t *testing.T) {
	read := readBack(t, "TAP version 13\nnot ok 1 - a\n  ---\n  message: "+`"\u00bd \ud835\udfdb"`+"\n  ...\n1..1\n")
	if got := read.Tests[0].Shape().Message; got != "½ 𝟛" {
		t.Errorf("got %q", got)
	}
}
