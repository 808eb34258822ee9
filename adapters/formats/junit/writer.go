package junit

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"

	"runparity/adapters/formats/carry"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// Write prints a report as JUnit XML, with one flat testsuite for each path of suites.
// Errors of the run and reasons for distrust are test cases in error, since readers look at nothing else.
func Write(w io.Writer, report *result.Report, comments ...string) error {
	out := writer{bufio.NewWriter(w), newNames(report.Tests)}
	var paths []string
	suites := map[string][]*result.Test{}
	var counts result.Counts
	add := func(test *result.Test) {
		path := suitePath(test)
		if suites[path] == nil {
			paths = append(paths, path)
		}
		suites[path] = append(suites[path], test)
		counts.Add(test.Status, 1)
	}
	for _, test := range report.Tests {
		add(test)
	}
	for standIn := range carry.StandIns(report) {
		add(standIn)
	}
	errors, doubts := carry.Errors(report), report.Explain()
	fmt.Fprint(out, xml.Header, `<testsuites name="runparity"`)
	out.totals(counts, len(errors)+len(doubts), report.Duration)
	for _, comment := range comments {
		// A comment cannot hold two hyphens in a row, and some readers search even a comment for tags.
		fmt.Fprintf(out, "  <!-- %s -->\n", strings.ReplaceAll(writeText.Replace(terminal.Line(comment)), "--", "-&#45;"))
	}
	for _, path := range paths {
		out.suite(path, suites[path])
	}
	out.problems(errors, doubts)
	fmt.Fprintln(out, "</testsuites>")
	return out.Flush()
}

type writer struct {
	*bufio.Writer
	names names
}

func (w writer) totals(counts result.Counts, problems int, took time.Duration) {
	fmt.Fprintf(w, " tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.3f\">\n",
		counts.Total()+problems, counts.Failed, problems, counts.Skipped+counts.Pending+counts.Other, took.Seconds())
}

func (w writer) suite(path string, tests []*result.Test) {
	var took time.Duration
	for _, test := range tests {
		took += test.Duration
	}
	fmt.Fprint(w, "  <testsuite")
	w.attribute("name", cmp.Or(path, "tests"))
	w.totals(result.Tally(tests), 0, took)
	for i, test := range tests {
		w.test(test, w.names.of(test, path, i+1))
	}
	fmt.Fprintln(w, "  </testsuite>")
}

func (w writer) test(test *result.Test, called caseName) {
	w.open(called, test.File)
	if test.Line > 0 {
		fmt.Fprintf(w, ` line="%d"`, test.Line)
	}
	if test.Timed {
		fmt.Fprintf(w, ` time="%.6f"`, test.Duration.Seconds())
	}
	// Dialects disagree on how a classname splits into suites, so every test has a rider.
	fmt.Fprint(w, `><properties><property name="`+carry.Key+`" value='`, writeRider.Replace(carry.Rider(test)), "'/></properties>")
	shape := test.Shape()
	switch test.Status {
	case result.Passed:
	case result.Failed:
		w.outcome("failure", "", cmp.Or(shape.Message, shape.Description), writeBody(shape))
	default:
		w.outcome("skipped", "", shape.Message, "")
	}
	fmt.Fprintln(w, "</testcase>")
}

// A rider has only visible characters, and single quotes keep its own quotes readable.
var writeRider = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;")

// writeBody holds the whole failure, since some readers show nothing else.
func writeBody(shape result.Shape) string {
	var parts []string
	if shape.Description != "" && !strings.Contains(shape.Message, shape.Description) {
		parts = append(parts, shape.Description)
	}
	if !strings.Contains(shape.Trace, shape.Message) {
		parts = append(parts, shape.Message)
	}
	if shape.Expected != shape.Actual {
		parts = append(parts, "expected: "+shape.Expected, "actual: "+shape.Actual)
	}
	if shape.Trace != "" {
		parts = append(parts, shape.Trace)
	}
	return strings.Join(parts, "\n")
}

func (w writer) problems(errors []result.RunError, doubts []string) {
	if len(errors)+len(doubts) == 0 {
		return
	}
	fmt.Fprint(w, `  <testsuite name="runparity"`)
	w.totals(result.Counts{}, len(errors)+len(doubts), 0)
	problem := func(name, mark string, err result.RunError) {
		w.open(w.names.unique(caseName{"runparity", name}), err.File)
		fmt.Fprint(w, ">")
		w.outcome("error", mark, err.Message, err.Trace)
		fmt.Fprintln(w, "</testcase>")
	}
	for i, err := range errors {
		problem(fmt.Sprintf("error %d outside any test", i+1), carry.ErrorMark, err)
	}
	for i, doubt := range doubts {
		problem(fmt.Sprintf("reason %d not to trust the result", i+1), carry.DoubtMark, result.RunError{Message: doubt})
	}
	fmt.Fprintln(w, "  </testsuite>")
}

func (w writer) open(called caseName, file string) {
	fmt.Fprint(w, "    <testcase")
	w.attribute("name", called.name)
	w.attribute("classname", called.class)
	w.attribute("file", file)
}

var writeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\ufffe", `\ufffe`, "\uffff", `\uffff`)

// XML has no way to write most control characters, so they are spelt out.
func (w writer) outcome(element, kind, message, body string) {
	fmt.Fprint(w, "<", element)
	w.attribute("type", kind)
	w.attribute("message", message)
	fmt.Fprint(w, ">", writeText.Replace(terminal.Block(body)), "</", element, ">")
}

func (w writer) attribute(name, value string) {
	if value == "" {
		return
	}
	fmt.Fprint(w, " ", name, `="`)
	_ = xml.EscapeText(w, []byte(terminal.Block(value))) // Flush reports a failed write
	fmt.Fprint(w, `"`)
}
