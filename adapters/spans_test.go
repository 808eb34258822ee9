package adapters_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// allSpans lists those of the tests, then of the errors, then of the doubts.
func allSpans(report *result.Report) (spans []result.Span) {
	if report == nil {
		return nil
	}
	for _, test := range report.Tests {
		spans = append(spans, test.Span)
	}
	for _, err := range report.Errors {
		spans = append(spans, err.Span)
	}
	for _, doubt := range report.Doubts {
		spans = append(spans, doubt.Span)
	}
	return spans
}

// spelled writes spans as "2 4-7 none".
func spelled(spans []result.Span) string {
	var words []string
	for _, span := range spans {
		switch {
		case span == result.Span{}:
			words = append(words, "none")
		case span.First == span.Last:
			words = append(words, fmt.Sprint(span.First))
		default:
			words = append(words, fmt.Sprintf("%d-%d", span.First, span.Last))
		}
	}
	return strings.Join(words, " ")
}

// cleanLines returns the text of each line, at its number.
func cleanLines(output []byte) []string {
	text := []string{""}
	split := lines.NewWriter(func(line lines.Line) {
		if line.Number == len(text) {
			text = append(text, "")
		}
		text[line.Number] += line.Text
	})
	_, _ = split.Write(output)
	_ = split.Close()
	return text
}

var punctuation = regexp.MustCompile(`\\u00[23].|[^\pL\pN]`)

// holds goes by letters and digits, since formats escape the rest and terminals wrap it.
func holds(text, part string) bool {
	letters := func(text string) string { return punctuation.ReplaceAllString(html.UnescapeString(text), "") }
	return strings.Contains(letters(text), letters(part))
}

func TestEveryResultOfEveryCaseKnowsItsLines(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		report, text := read(t, c.output), cleanLines(c.output)
		if report == nil {
			return
		}
		report.Doubts = slices.DeleteFunc(report.Doubts, func(doubt result.Doubt) bool {
			return doubt.Kind == result.UnexplainedExit && doubt.Span == result.Span{}
		})
		for _, span := range allSpans(report) {
			if span.First < 1 || span.Last < span.First || int(span.Last) >= len(text) {
				t.Fatalf("%+v is not within its %d lines: %s", span, len(text)-1, spelled(allSpans(report)))
			}
		}
		for _, test := range report.Tests {
			shown := strings.Join(text[test.Span.First:test.Span.Last+1], "\n")
			name, _, _ := strings.Cut(test.Name, "\n")
			message, _, _ := strings.Cut(test.Shape().Message, "\n")
			tellsFailure := test.Status == result.Failed && message != "" && holds(shown, message)
			if !holds(shown, name) && !tellsFailure {
				t.Errorf("%s %q has the lines\n%s", test.Status, test.Name, shown)
			}
			if test.Status == result.Passed && test.Span.Last-test.Span.First > 25 {
				t.Errorf("%q passed in the lines %d to %d", test.Name, test.Span.First, test.Span.Last)
			}
		}
	})
}

// TestCasesReadTheSameInPiecesOfAnySize compares spans too.
func TestADisguiseMovesSpansOnlyByTheLinesThatItAdds(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		if c.isFramed() {
			return
		}
		plain := allSpans(read(t, c.output))
		for name, disguise := range disguises {
			want := slices.Clone(plain)
			for i, span := range want {
				if name == "title" && span.First > 0 {
					want[i] = result.Lines(int(span.First)+2, int(span.Last)+2)
				}
			}
			if got := allSpans(read(t, disguise(c.output))); !slices.Equal(got, want) {
				t.Errorf("%s:\n got %s\nwant %s", name, spelled(got), spelled(want))
			}
		}
	})
}

// A file "spans" beside a recording pins them, as spelled writes them.
func TestTheSpansOfEachFormat(t *testing.T) {
	pinned := map[string]bool{}
	for _, c := range loadCases(t) {
		want, err := os.ReadFile(filepath.Join("../fixtures/cases", c.name, "spans"))
		if err != nil {
			continue
		}
		report := read(t, c.output)
		pinned[report.Format] = true
		if got := spelled(allSpans(report)); got != strings.TrimSpace(string(want)) {
			t.Errorf("%s, read as %s: got %s, want %s", c.name, report.Format, got, want)
		}
	}
	for _, format := range adapters.Formats() {
		if !pinned[format.Name] {
			t.Errorf("no case of %s has a file \"spans\"", format.Name)
		}
	}
}

func TestSpansInAwkwardPlaces(t *testing.T) {
	noise := strings.Repeat("still building\n", 300)
	for name, c := range map[string]struct{ log, want string }{
		"a carriage return starts no line":  {"10%\r50%\r\n1..2\nok 1 - a\rok 2 - b\n", "3 3"},
		"weak lines are read late":          {"ok 1 - a\nnot ok 2 - b\n" + noise + "1..2\n", "1 2"},
		"and before another format":         {"✔ a (1ms)\nℹ pass 1\nℹ fail 0\n" + noise + "1..1\nok 1 - b\n", "1 305"},
		"streams interleave":                {"a-1 | 1..1\nb-1 | 1..1\nb-1 | ok 1 - b\na-1 | ok 1 - a\n", "4 3"},
		"a pass leaves out what it printed": {"=== RUN   TestA\n" + noise + "--- PASS: TestA (0.00s)\nPASS\n", "302"},
		"a failure leaves a far outcome": {
			"=== RUN   TestA\n    a_test.go:3: no\n=== RUN   TestA/b\n" + noise +
				"--- FAIL: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n",
			"1-2 305",
		},
		"runparity's display of go test logs first": {
			"    a_test.go:3: no\n--- FAIL: TestA (0.00s)\n    a_test.go:7: nor\n--- FAIL: TestB (0.00s)\n" +
				"FAIL\nFAIL\tshop\t0.1s\n",
			"1-2 3-4",
		},
		"a run is cut short":        {"=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n", "1-2 3 3"},
		"the totals disagree":       {"✔ a (1.5ms)\nℹ pass 2\nℹ fail 0\nℹ duration_ms 3\n" + noise, "1 2-4"},
		"a crash follows the tests": {"1..1\nok 1 - a\npanic: no\n\tmain.go:3\n\nnext step\n", "2 3-4"},
	} {
		if got := spelled(allSpans(read(t, []byte(c.log)))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestALongIndentedReportHasTheSameSpansOnBothPaths(t *testing.T) {
	const test = "  {\n   \"name\": \"adds\",\n   \"status\": \"passed\"\n  },\n"
	report := []byte("{\n \"reportFormat\": \"CTRF\",\n \"results\": {\"tests\": [\n" + strings.Repeat(test, 5000) +
		"  {\"name\": \"last\", \"status\": \"passed\"}],\n \"summary\": {\"tests\": 1, \"passed\": 1}}\n}\n")
	saved, err := adapters.ReadSaved(capture.Bytes(report), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	spans := allSpans(saved)
	if got := spelled(spans[4999:]); got != "20000-20003 20004 20005" {
		t.Errorf("it ends in %s", got)
	}
	if !slices.Equal(spans, allSpans(read(t, report))) {
		t.Error("the paths differ")
	}
}
