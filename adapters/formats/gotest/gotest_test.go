package gotest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/formats/gotest"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func recording(t *testing.T, name string) string {
	t.Helper()
	paths, _ := filepath.Glob(live.Path("cases", "gotest", name, "output.*"))
	if len(paths) != 1 {
		t.Fatalf("no case %s", name)
	}
	output, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func read(t testing.TB, output string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(output), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func failures(report *result.Report) []string {
	var listed []string
	for _, test := range report.Tests {
		if shape := test.Shape(); test.Status == result.Failed {
			listed = append(listed, fmt.Sprintf("%s %s:%d %q %q %q", test.FullName(), test.File, test.Line, shape.Message, shape.Expected, shape.Actual))
		}
	}
	slices.Sort(listed)
	return listed
}

func TestEveryFormatGivesAFailureTheSameIdentityAndMessage(t *testing.T) {
	for events, texts := range map[string][]string{
		"json-packages-subtests": {"verbose-packages-subtests", "plain-failures"},
		"json-nested-and-panic":  {"verbose-nested-and-panic", "plain-nested-and-panic"},
		"json-race":              {"verbose-race"},
	} {
		want := failures(read(t, recording(t, events)))
		for _, text := range texts {
			if diff := cmp.Diff(want, failures(read(t, recording(t, text)))); diff != "" || len(want) == 0 {
				t.Errorf("%s against %s:\n%s", text, events, diff)
			}
		}
	}
}

func TestAFailureStatesItsPlaceAndAnExampleItsValues(t *testing.T) {
	got := failures(read(t, recording(t, "plain-failures")))
	for _, want := range []string{
		`example.com/shop/cart > ExampleTotal_rounded :0 "got:\n11\nwant:\n10" "10" "11"`,
		`example.com/shop/cart > TestTotal/two_items cart_test.go:12 "cart_test.go:12: total = 7, want 8" "" ""`,
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no %s in %q", want, got)
		}
	}
}

func TestErrorsOutsideTestsNameTheirPackageAndCause(t *testing.T) {
	for name, want := range map[string][]string{
		"json-build-failure":           {"example.com/shop/label: build failed: label/label_test.go:5:32: undefined: printLabel"},
		"json-build-failure-stderr":    {"./absent: setup failed: stat ", "example.com/shop/label: build failed: label/label_test.go"},
		"json-testmain-and-init":       {"example.com/shop/leak: the package failed outside", "example.com/shop/boot: panic: settings file"},
		"plain-build-and-vet-failures": {"example.com/mill/dep: build failed: lib/lib.go:3", "example.com/mill/vet: build failed: vet/vet_test.go:5"},
		"plain-timeout":                {"example.com/mill/hang: panic: test timed out after 300ms"},
	} {
		got := read(t, recording(t, name)).Errors
		if !slices.EqualFunc(got, want, func(err result.RunError, prefix string) bool { return strings.HasPrefix(err.String(), prefix) }) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestTheLikeliestTestToHaveHungComesFirst(t *testing.T) {
	var unfinished []string
	for _, test := range read(t, recording(t, "json-timeout")).Tests {
		if test.RawStatus() == result.Unfinished {
			unfinished = append(unfinished, test.Name)
		}
	}
	if want := []string{"TestWaitForCourier/evening", "TestWaitForCourier", "TestTrack"}; !slices.Equal(unfinished, want) {
		t.Errorf("got %q", unfinished)
	}
}

func TestARerunReplacesARunAndAnotherPackageAddsUp(t *testing.T) {
	for _, name := range []string{"json-packages-subtests", "verbose-packages-subtests"} {
		whole := recording(t, name)
		if report := read(t, whole+whole); report.Counts.Total() != 18 || len(report.Superseded) != 1 {
			t.Errorf("%s twice: %s %q", name, report.Counts, report.Reasons())
		}
		// Text that is cut never says which package it ran, so nothing can replace it.
		cut := strings.Join(strings.SplitAfter(whole, "\n")[:8], "")
		if report := read(t, cut+whole); (len(report.Superseded) == 1) != strings.HasPrefix(name, "json") {
			t.Errorf("%s after a cut run: %s %q", name, report.Counts, report.Reasons())
		}
		if report := read(t, whole+strings.ReplaceAll(whole, "/shop/", "/mall/")); report.Counts.Total() != 36 {
			t.Errorf("%s and other packages: %s", name, report.Counts)
		}
	}
}

func TestTheLastLineOfARedRunIsNeverGreen(t *testing.T) {
	report := read(t, "=== RUN   TestNew\n--- PASS: TestNew (0.00s)\nPASS\nok  \texample.com/shop/tax\t0.009s\nFAIL\n")
	if report.Verdict() != result.VerdictFailed {
		t.Errorf("got %s", report.Verdict())
	}
}

func TestOutputWithoutAPackageLineHidesNothing(t *testing.T) {
	const green = "=== RUN   TestNew\n--- PASS: TestNew (0.00s)\nPASS\n"
	for output, want := range map[string]result.Verdict{
		strings.ReplaceAll(green, "PASS", "FAIL") + green:      result.VerdictFailed,
		green + "ok  \texample.com/shop/tax\t0.009s\n" + green: result.VerdictUntrusted,
	} {
		if got := read(t, output).Verdict(); got != want {
			t.Errorf("%s from\n%s", got, output)
		}
	}
}

func TestLinesPaddedByATerminalGiveTheSameOutcomes(t *testing.T) {
	for _, name := range []string{"verbose-packages-subtests", "verbose-benchmarks"} {
		clean := recording(t, name)
		if padded := read(t, strings.ReplaceAll(clean, "\n", "  \n")); padded.Counts != read(t, clean).Counts || !padded.Trusted() {
			t.Errorf("%s: %s %q", name, padded.Counts, padded.Reasons())
		}
	}
}

func TestADamagedEventIsNamedAndTheRestIsKept(t *testing.T) {
	events := strings.SplitAfter(recording(t, "json-cached"), "\n")
	events[2] = events[2][:len(events[2])-9]
	report := read(t, strings.Join(events, ""))
	if !slices.Equal(report.Reasons(), []string{"line 3: this event is damaged"}) || report.Counts.Total() != 4 {
		t.Errorf("%s %q", report.Counts, report.Reasons())
	}
}

func TestEventsReadTheSameInAnyLayout(t *testing.T) {
	for _, name := range []string{"json-quoted-run", "json-nested-and-panic", "json-benchmarks"} {
		usual := recording(t, name)
		spaced := strings.ReplaceAll(usual, `{"Time":`, `{ "Time": `)
		if diff := cmp.Diff(read(t, usual), read(t, spaced)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestDisplayShowsWhatGoTestWould(t *testing.T) {
	var shown bytes.Buffer
	display := gotest.NewDisplay(&shown)
	_, _ = display.Write([]byte("go: downloading\n" + recording(t, "json-cached")))
	want := "go: downloading\n    tax_test.go:8: no export rates yet\nPASS\nok  \texample.com/shop/tax\t(cached)\n?   \texample.com/shop/money\t[no test files]\n"
	if err := display.Close(); err != nil || shown.String() != want {
		t.Errorf("%q, %v", &shown, err)
	}
}

func BenchmarkRead(b *testing.B) {
	const tests = 200_000
	event := func(action, rest string) string {
		return `{"Time":"2025-01-01T00:00:00Z","Action":"` + action + `","Package":"example.com/shop"` + rest + "}\n"
	}
	const named = `,"Test":"TestCase%[1]d"`
	for name, layout := range map[string][2]string{
		"text": {"=== RUN   TestCase%[1]d\n--- PASS: TestCase%[1]d (0.01s)\n", "PASS\nok  \texample.com/shop\t1.000s\n"},
		"json": {
			event("run", named) + event("output", named+`,"Output":"=== RUN   TestCase%[1]d\n"`) +
				event("output", named+`,"Output":"--- PASS: TestCase%[1]d (0.01s)\n"`) + event("pass", named+`,"Elapsed":0.01`),
			event("pass", ""),
		},
	} {
		b.Run(name, func(b *testing.B) {
			var output strings.Builder
			for i := range tests {
				fmt.Fprintf(&output, layout[0], i)
			}
			output.WriteString(layout[1])
			b.SetBytes(int64(output.Len()))
			b.ReportAllocs()
			for b.Loop() {
				if report := read(b, output.String()); report.Counts.Passed != tests {
					b.Fatal(report.Counts)
				}
			}
		})
	}
}

func TestARaceAfterTheLastTestFailsABinaryRunByHand(t *testing.T) {
	report := read(t, "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nWARNING: DATA RACE\nFound 1 data race(s)\n")
	if report.Verdict() != result.VerdictFailed || report.Counts.Passed != 1 {
		t.Errorf("got %s, %s", report.Verdict(), report.Counts)
	}
}

func TestARunSaysWhetherAnyOfItsTestsCameFromTheCache(t *testing.T) {
	const fresh = "ok  \texample.com/shop/cart\t0.009s\n"
	for output, want := range map[string][]bool{
		recording(t, "json-cached"):                                    {true},
		recording(t, "plain-cached"):                                   {true},
		recording(t, "json-packages-subtests"):                         {false},
		"ok  \texample.com/shop/tax\t(cached)\n" + fresh:               {true},
		"ok  \texample.com/shop/cart\t(cached)\n" + fresh:              {true, false},
		"ok  \texample.com/shop\t(cached) [no tests to run]\n" + fresh: {false},
	} {
		var got []bool
		_, err := adapters.Read(strings.NewReader(output), adapters.Options{Observe: func(event result.Event) {
			if event.Kind == result.RunEnded {
				got = append(got, event.Ending.Cached)
			}
		}})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v, want %v from\n%s", got, err, want, output)
		}
	}
}

func TestGoTestsOwnLineOutweighsWhatLooksLikeACrash(t *testing.T) {
	const printed = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\npanic: only a print\nok  \texample.com/shop\t0.009s\n"
	if report := read(t, printed); report.Verdict() != result.VerdictPassed {
		t.Errorf("got %s, %q", report.Verdict(), report.Errors)
	}
}

func TestBothOfTwoParallelNamesakesMustFinish(t *testing.T) {
	const waits = "=== RUN   TestA\n=== PAUSE TestA\n"
	report := read(t, waits+waits+"=== CONT  TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \texample.com/shop\t0.009s\n")
	if want := (result.Counts{Passed: 1, Failed: 1}); report.Counts != want {
		t.Errorf("got %s", report.Counts)
	}
}
