package dart_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"runparity/adapters"
	"runparity/adapters/result"
)

// opening is a run of one file up to its first test, "a", which passes.
func opening(files, tests int) string {
	return `{"protocolVersion":"0.1.1","runnerVersion":"1.25.0","type":"start","time":0}
{"suite":{"id":0,"platform":"vm","path":"a_test.dart"},"type":"suite","time":0}
` + fmt.Sprintf(`{"count":%d,"type":"allSuites","time":0}
{"group":{"id":1,"suiteID":0,"parentID":null,"name":"","testCount":%d},"type":"group","time":0}
`, files, tests) + start(2, "a", 1) + finish(2, "success", false)
}

func start(id int, name string, group int) string {
	const event = `{"test":{"id":%d,"name":%q,"suiteID":0,"groupIDs":[%d]},"type":"testStart","time":10}`
	return fmt.Sprintf(event+"\n", id, name, group)
}

func finish(id int, word string, hidden bool) string {
	return fmt.Sprintf(`{"testID":%d,"result":%q,"hidden":%t,"type":"testDone","time":35}`+"\n", id, word, hidden)
}

func fail(id int) string {
	return fmt.Sprintf(`{"testID":%d,"error":"no","stackTrace":"a_test.dart 1:1","type":"error","time":20}`+"\n", id)
}

func done(success string) string { return `{"success":` + success + `,"type":"done","time":40}` + "\n" }

func read(t *testing.T, log string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(log), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestRuns(t *testing.T) {
	const green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted
	one, two := opening(1, 1), opening(1, 2)
	for name, c := range map[string]struct {
		log     string
		verdict result.Verdict
		tests   string // after "passed a"
		reason  string
	}{
		"the runner was closed":         {one + done("null"), unsure, "", "closed before"},
		"a failure with no failed test": {one + done("false"), red, "", ""},
		"success beside a failure": {
			two + start(3, "b", 1) + fail(3) + finish(3, "success", false) + done("true"), red, "failed b", "yet 1",
		},
		"a test is missing":     {two + done("true"), unsure, "", "1 of the 2 tests"},
		"a file is missing":     {opening(2, 1) + done("true"), unsure, "", "1 of the 2 files"},
		"a test never finishes": {two + start(3, "b", 1), red, "failed b", "stops here"},
		"an unknown result": {
			two + start(3, "b", 1) + finish(3, "splendid", false) + done("true"), unsure, "other b", "unknown",
		},
		"a hidden test fails late": {
			one + start(3, "(tearDownAll)", 1) + finish(3, "success", true) + fail(3) + done("false"),
			red, "failed (tearDownAll)", "",
		},
		"other output and new events": {
			two + "[{\"event\":\"test.startedProcess\"}]\n{\"count\":3}\n{\"type\":\"new\",\"time\":1}\n" +
				start(3, "b", 1) + "working..." + finish(3, "success", false) + done("true"),
			green, "passed b", "",
		},
		"a damaged event":         {one + fail(2)[:20] + "\n" + done("true"), unsure, "", "line 7"},
		"an error of a lost test": {one + fail(9) + done("true"), red, "", "never started"},
		"a test starts twice":     {one + start(2, "b", 1) + done("true"), unsure, "", "started before"},
		"the head is missing": {
			start(2, "a", 1) + finish(2, "success", false) + done("true"), unsure, "", "before this one",
		},
		"a cut run before a rerun": {
			one + one + done("true"), unsure, "", "did not pass",
		},
		"groups and platforms": {
			one + `{"suite":{"id":3,"platform":"chrome","path":"a_test.dart"},"type":"suite","time":0}
{"group":{"id":4,"suiteID":3,"parentID":null,"name":"","testCount":1},"type":"group","time":0}
{"group":{"id":5,"suiteID":3,"parentID":4,"name":"the cart"},"type":"group","time":0}
{"group":{"id":6,"suiteID":3,"parentID":5,"name":"the cart when full"},"type":"group","time":0}
` + start(7, "the cart when full refuses more", 6) + finish(7, "success", false) + done("true"),
			green, "passed chrome > the cart > when full > refuses more", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := read(t, c.log)
			var tests []string
			for _, test := range report.Tests {
				tests = append(tests, test.Status.String()+" "+test.FullName())
			}
			if got, want := strings.Join(tests, " "), strings.TrimSpace("passed a "+c.tests); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			reasons := strings.Join(report.Reasons(), "\n")
			if report.Verdict() != c.verdict || !strings.Contains(reasons, c.reason) || report.Trusted() != (c.reason == "") {
				t.Errorf("got %s %q, want %s %q", report.Verdict(), reasons, c.verdict, c.reason)
			}
		})
	}
}

func TestFluttersExceptionIsPartOfTheFailure(t *testing.T) {
	const printed = `{"testID":3,"messageType":"print","message":%q,"type":"print","time":20}` + "\n"
	const exception = "══╡ EXCEPTION CAUGHT BY FLUTTER TEST FRAMEWORK ╞══\nExpected: <2>"
	log := opening(1, 2) + start(3, "b", 1) + fmt.Sprintf(printed, "chatter") + fmt.Sprintf(printed, exception) +
		fail(3) + finish(3, "error", false) + done("false")
	test := read(t, log).Tests[1]
	want := result.Shape{Message: "no", Trace: exception + "\na_test.dart 1:1"}
	if test.Shape() != want || test.Duration != 25*time.Millisecond || test.File != "a_test.dart" {
		t.Errorf("got %+v, %s, in %s", test.Shape(), test.Duration, test.File)
	}
}
