package ctrf_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/result"
)

const onePass = `"summary":{"tests":1,"passed":1}`

func own(t testing.TB, report *result.Report) string {
	var out bytes.Buffer
	if err := ctrf.Write(&out, report); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func passes(n int) *result.Report {
	report := &result.Report{Counts: result.Counts{Passed: n}, SummaryDetected: true, Format: "tap"}
	for i := range n {
		report.Tests = append(report.Tests, &result.Test{Name: fmt.Sprint("t", i), Suite: []string{"cart"}, Status: result.Passed})
	}
	return report
}

func TestReports(t *testing.T) {
	green := own(t, passes(2))
	firstOnly, _, _ := strings.Cut(green, ",\n"+`{"name":"t1"`)
	for name, c := range map[string]struct{ document, want string }{
		"an older report on one line": {
			`{"results":{"tool":{"name":"jest"},` + onePass + `,"tests":[{"name":"a","suite":"x > y","status":"passed","duration":1.5,"retry":1}]}}`,
			`passed, 1 passed, [], ["x" "y"] 1.5ms 1`,
		},
		"sorted keys":                {`{"results":{"environment":{},"summary":{"failed":0,"passed":1,"tests":1},"tests":[{"name":"a","status":"passed"}]}}`, "passed, 1 passed"},
		"null for no tests":          {`{"reportFormat":"CTRF","results":{"summary":{"tests":0},"tests":null}}`, "untrusted, no tests counted, []"},
		"whole numbers with a point": {`{"reportFormat":"CTRF","results":{"summary":{"tests":1.0,"passed":1e0},"tests":[{"name":"a","status":"passed","line":3.0}]}}`, "passed, 1 passed"},
		"half a failure":             {`{"reportFormat":"CTRF","results":{"summary":{"tests":1,"passed":1,"failed":0.5},"tests":[{"name":"a","status":"passed"}]}}`, "untrusted"},
		"no summary":                 {`{"reportFormat":"CTRF","results":{"tests":[{"name":"a","status":"passed"}]}}`, "untrusted, 1 passed, [the CTRF report has no summary]"},
		"an unknown status":          {`{"reportFormat":"CTRF","results":{` + onePass + `,"tests":[{"name":"a","status":"timedOut"}]}}`, "untrusted"},
		"a status in capitals":       {`{"reportFormat":"CTRF","results":{` + onePass + `,"tests":[{"name":"a","status":"FAILED"}]}}`, "failed, "},
		"a summary too kind":         {`{"reportFormat":"CTRF","results":{` + onePass + `,"tests":[{"name":"a","status":"failed"}]}}`, "failed"},
		"a verdict too kind": {
			`{"reportFormat":"CTRF","results":{"summary":{"tests":1,"failed":1},"tests":[{"name":"a","status":"failed"}],` +
				`"extra":{"runparity.run":{"verdict":"passed","trusted":true,"summaryDetected":true}}}}`,
			"verdict is passed, but what it holds makes it failed",
		},
		"escapes and nulls": {
			`{"reportFormat":"CTRF","results":{` + onePass + `,"tests":[{"name":"a","st\u0061tus":"p\u0061ssed","suite":["x\ty","z"],"trace":null}]}}`,
			`passed, 1 passed, [], ["x\ty" "z"]`,
		},
		"tests left out": {`{"reportFormat":"CTRF","results":{"summary":{"tests":2,"passed":1},"tests":[{"name":"a","status":"passed"}]}}`, "add up to 1"},
		"damage":         {strings.Replace(green, `{"name":"t1"`, `{"name":t1`, 1), "untrusted, 1 passed, [line 7: damaged"},
		"ours with a test taken out": {
			firstOnly + "]}}", "untrusted, 2 passed, [the summary says 2 passed, but the output names 1]",
		},
		"ours with its verdict edited": {strings.Replace(green, `"verdict":"passed"`, `"verdict":"failed"`, 1), "untrusted"},
		"two glued together":           {strings.TrimSpace(own(t, passes(1))) + strings.ReplaceAll(green, `"t0"`, `"u0"`), "passed, 3 passed"},
	} {
		report, err := adapters.Read(strings.NewReader(c.document), adapters.Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := fmt.Sprintf("%s, %s, %s", report.Verdict(), report.Counts, report.Reasons())
		for _, test := range report.Tests {
			got += fmt.Sprintf(", %q %s %d", test.Suite, test.Duration, test.Retries)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOtherJSONIsNoReport(t *testing.T) {
	for _, document := range []string{`{"results":{"summary":{"rows":3}}}`, `{"results":[{"tool":{"name":"x"}}]}`, `{"note":"\"reportFormat\":\"CTRF\""}`} {
		if _, err := adapters.Read(strings.NewReader(document), adapters.Options{Formats: []string{"ctrf"}}); !adapters.IsUnreadable(err) {
			t.Errorf("%s: got %v", document, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	report := passes(200_000)
	for b.Loop() {
		if err := ctrf.Write(io.Discard, report); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	document := own(b, passes(200_000))
	for b.Loop() {
		if report, err := adapters.Read(strings.NewReader(document), adapters.Options{}); err != nil || len(report.Tests) != 200_000 {
			b.Fatal(err)
		}
	}
}
