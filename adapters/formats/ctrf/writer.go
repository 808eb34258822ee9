package ctrf

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/result"
)

// Write prints a report as a CTRF document, one test a line.
func Write(w io.Writer, report *result.Report) error {
	toolText, toolErr := json.Marshal(tool{cmp.Or(report.Format, "unknown"), report.RunnerVersion}, jsonwalk.Lenient)
	summaryText, summaryErr := json.Marshal(summaryOf(report))
	extraText, extraErr := json.Marshal(ExtraOf(report), jsonwalk.Lenient)
	if err := cmp.Or(toolErr, summaryErr, extraErr); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(out, `{"reportFormat":"CTRF","specVersion":"0.0.0","generatedBy":"runparity","results":{
"tool":%s,
"summary":%s,
"extra":%s,
"tests":[`, toolText, summaryText, extraText)
	var line []byte
	separator := "\n"
	for _, test := range report.Tests {
		line = AppendTest(append(line[:0], separator...), test, SuiteList)
		if _, err := out.Write(line); err != nil {
			return err
		}
		separator = ",\n"
	}
	fmt.Fprint(out, "\n]}}\n")
	return out.Flush()
}

func summaryOf(report *result.Report) summary {
	counts := report.Counts
	totals := summary{
		Tests: whole(counts.Total()), Passed: whole(counts.Passed), Failed: whole(counts.Failed),
		Skipped: whole(counts.Skipped), Pending: whole(counts.Pending), Other: whole(counts.Other),
		Duration: float64(report.Duration.Milliseconds()),
	}
	if !report.Started.IsZero() {
		totals.Start = float64(report.Started.UnixMilli())
		totals.Stop = totals.Start + totals.Duration
	}
	return totals
}

// Dialect is how much of a test is written, and how its suites are.
type Dialect uint8

// CTRF lists the suites. Check-events joins them, and gives a test that has only started no outcome.
const (
	SuiteList Dialect = iota
	SuiteJoined
	NameOnly
)

// AppendTest appends a test as a JSON object. It is the inner loop of every
// large report, so it does without reflection.
func AppendTest(b []byte, test *result.Test, dialect Dialect) []byte {
	b = append(b, `{"name":`...)
	nameAt := len(b)
	b = appendString(b, cmp.Or(test.Name, test.ID, "unnamed"))
	quotedName := b[nameAt:]
	ambiguous := false
	if dialect == SuiteList {
		b = appendList(b, test.Suite)
	} else {
		joined := strings.Join(test.Suite, result.SuiteSeparator)
		b, ambiguous = appendText(b, `,"suite":`, joined), !slices.Equal(splitSuites(joined), test.Suite)
	}
	b = appendText(b, `,"filePath":`, test.File)
	if dialect == NameOnly {
		return append(b, '}')
	}
	shape := test.Shape()
	b = appendCount(b, `,"line":`, int64(test.Line))
	b = append(append(append(b, `,"status":"`...), test.Status.String()...), '"')
	b = strconv.AppendInt(append(b, `,"duration":`...), test.Duration.Round(time.Millisecond).Milliseconds(), 10)
	b = appendText(b, `,"message":`, shape.Message)
	b = appendText(b, `,"trace":`, shape.Trace)
	b = appendText(b, `,"rawStatus":`, test.RawStatus())
	b = appendCount(b, `,"retries":`, int64(test.Retries))
	if test.Flaky {
		b = append(b, `,"flaky":true`...)
	}
	if dialect == SuiteList {
		b = appendAttempts(b, test.Attempts())
	}
	b = append(b, `,"extra":{"runparity.test":{"id":`...)
	if test.ID == "" && test.Name != "" {
		b = append(b, quotedName...)
	} else {
		b = appendString(b, test.ID)
	}
	// An event is written before the console is whole, so it cannot know its lines.
	if dialect == SuiteList {
		b = appendSpan(b, test.Span)
	}
	b = appendText(b, `,"description":`, shape.Description)
	b = appendText(b, `,"expected":`, shape.Expected)
	b = appendText(b, `,"actual":`, shape.Actual)
	if test.Name == "" {
		b = append(b, `,"nameless":true`...)
	}
	if ambiguous {
		b = appendList(b, test.Suite)
	}
	if test.Timed && (test.Duration <= 0 || test.Duration%time.Millisecond != 0) {
		b = strconv.AppendInt(append(b, `,"durationNs":`...), test.Duration.Nanoseconds(), 10)
	}
	return append(appendBytes(b, test, &shape), "}}}"...)
}

func appendSpan(b []byte, span result.Span) []byte {
	if span.First == 0 {
		return b
	}
	b = appendCount(b, `,"span":{"first":`, int64(span.First))
	b = appendCount(b, `,"last":`, int64(span.Last))
	b = appendCount(b, `,"capture":`, int64(span.Capture))
	return append(appendCount(b, `,"run":`, int64(span.Run)), '}')
}

func appendAttempts(b []byte, attempts []*result.Test) []byte {
	if len(attempts) == 0 {
		return b
	}
	text, _ := json.Marshal(attemptsOf(attempts), jsonwalk.Lenient) // every value has a JSON form
	return append(append(b, `,"retryAttempts":`...), text...)
}

// appendBytes keeps the texts that JSON strings cannot, so that values which differ only in invalid bytes still differ.
func appendBytes(b []byte, test *result.Test, shape *result.Shape) []byte {
	if test.Detail == nil && utf8.ValidString(test.Name) && utf8.ValidString(test.ID) {
		return b
	}
	start, before := len(b), `,"bytes":{`
	for _, text := range textsOf(test, shape) {
		if !utf8.ValidString(*text.value) {
			b = appendString(append(b, before...), text.key)
			b, before = appendText(b, ":", base64.StdEncoding.EncodeToString([]byte(*text.value))), ","
		}
	}
	if len(b) > start {
		b = append(b, '}')
	}
	return b
}

func appendList(b []byte, suites []string) []byte {
	if len(suites) == 0 {
		return b
	}
	b = append(b, `,"suite":[`...)
	for _, suite := range suites {
		b = append(appendString(b, suite), ',')
	}
	return append(b[:len(b)-1], ']')
}

func appendText(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return appendString(append(b, key...), text)
}

func appendCount(b []byte, key string, n int64) []byte {
	if n == 0 {
		return b
	}
	return strconv.AppendInt(append(b, key...), n, 10)
}

func appendString(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // its one error is invalid UTF-8, which it has replaced
	return b
}
