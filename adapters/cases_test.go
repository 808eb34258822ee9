package adapters_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"runparity/adapters"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
)

// recorded is a case of fixtures/cases.
type recorded struct {
	name   string
	output []byte
	isLog  bool
	expect *truth.Expect
}

func loadCases(t testing.TB) []recorded {
	t.Helper()
	const root = "../fixtures/cases"
	outputs, _ := filepath.Glob(root + "/*/*/output.*")
	if len(outputs) == 0 {
		t.Fatal("no recorded cases")
	}
	var cases []recorded
	for _, path := range outputs {
		output, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		expect, err := truth.Load(filepath.Join(filepath.Dir(path), truth.FileName))
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), root+"/")
		cases = append(cases, recorded{name, output, filepath.Ext(path) == ".log", expect})
	}
	return cases
}

func eachCase(t *testing.T, test func(*testing.T, recorded)) {
	for _, c := range loadCases(t) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

// read returns nil for output in no known format.
func read(t testing.TB, output []byte) *result.Report {
	t.Helper()
	report, err := adapters.Read(bytes.NewReader(output), adapters.Options{})
	if err != nil && !adapters.IsUnreadable(err) {
		t.Fatal(err)
	}
	return report
}

func (c recorded) check(t *testing.T, output []byte) {
	t.Helper()
	report := read(t, output)
	if (report == nil) != slices.Contains(c.expect.Verdict, truth.Unreadable) {
		t.Fatalf("got %+v, want the verdict %s", report, c.expect.Verdict)
	}
	if report == nil {
		return
	}
	if c.expect.ExitCode != nil {
		report.WeighExit(*c.expect.ExitCode)
	}
	reading := external.OutputOf(report)
	reading.Own = true // and so owes every field that the truth states
	options := compare.Options{Golden: true, Witnesses: []*compare.Witness{compare.WitnessOfTruth(c.expect, nil)}}
	for _, change := range compare.Outputs(external.NoResult(), reading, options).Changes {
		t.Errorf("%s %q %s %q (read as %s)", change.Class, change.Name, change.Detail, change.Differences, report.Format)
	}
	c.checkToTheLetter(t, report)
}

// checkToTheLetter asks what a user's parser is spared: every total, and the very names with their retries.
func (c recorded) checkToTheLetter(t *testing.T, report *result.Report) {
	t.Helper()
	for _, status := range result.Statuses {
		if want, stated := c.expect.Counts[status.String()]; stated && report.Counts.Of(status) != want {
			t.Errorf("%d %s, not %d", report.Counts.Of(status), status, want)
		}
	}
	if c.expect.Tests == nil {
		return
	}
	var want, got []string
	retries := map[string]int{}
	for _, test := range report.Tests {
		if test.Name != "" {
			got = append(got, test.Name+": "+test.Status.String())
			retries[fmt.Sprint(test.Name, test.Status, test.Flaky)]++
		}
	}
	for _, test := range c.expect.Tests {
		want = append(want, test.Name+": "+test.Status.String())
		if test.Flaky != nil {
			key := fmt.Sprint(test.Name, test.Status, *test.Flaky)
			retries[key]--
			if retries[key] < 0 {
				t.Errorf("%q should have flaky %t", test.Name, *test.Flaky)
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("the tests differ (read as %s):\n%s", report.Format, diff)
	}
}

func TestCasesReadAsTheirTruth(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) { c.check(t, c.output) })
}

func TestCasesReadTheSameInPiecesOfAnySize(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		whole := read(t, c.output)
		bytewise, _ := adapters.Read(iotest.OneByteReader(bytes.NewReader(c.output)), adapters.Options{})
		if diff := cmp.Diff(whole, bytewise); diff != "" {
			t.Errorf("byte by byte:\n%s", diff)
		}
		for _, size := range []int{2, 7, 61, 1021} {
			decoder, _ := adapters.NewDecoder(adapters.Options{})
			buffer := make([]byte, size)
			for piece := range slices.Chunk(c.output, size) {
				_, _ = decoder.Write(buffer[:copy(buffer, piece)])
				clear(buffer)
			}
			pieces, _ := decoder.Finish()
			if diff := cmp.Diff(whole, pieces); diff != "" {
				t.Errorf("in pieces of %d:\n%s", size, diff)
			}
		}
	})
}

var everyLine = regexp.MustCompile(`(?m)^(.*\n|.+\z)`)

func framed(before string) func([]byte) []byte {
	return func(output []byte) []byte { return everyLine.ReplaceAll(output, []byte(before+"${1}")) }
}

var disguises = map[string]func([]byte) []byte{
	"crlf":         func(output []byte) []byte { return bytes.ReplaceAll(output, []byte("\n"), []byte("\r\n")) },
	"bom":          func(output []byte) []byte { return append([]byte("\ufeff"), output...) },
	"title":        func(output []byte) []byte { return append([]byte("Nightly build\n\n"), output...) },
	"colour":       framed("\x1b[1;32m"),
	"timestamps":   framed("2026-03-04T05:06:07.1234567Z "),
	"gh":           framed("unit tests\tRun the suite\t2026-03-04T05:06:07.1234567Z "),
	"compose":      framed("web-1  | "),
	"docker build": framed("#12 3.456 "),
	"teamcity":     framed("[05:06:07] :\t [Step 1/2] "),
	"turbo":        framed("@shop/web:test: "),
	"utf16": func(output []byte) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(output)
		return encoded
	},
}

// isFramed knows terminal and field recordings, which take no disguise.
func (c recorded) isFramed() bool { return c.expect.TTY || strings.Contains(c.name, "/field-") }

func TestCasesReadTheSameInDisguise(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		if c.isFramed() {
			return
		}
		for name, disguise := range disguises {
			t.Run(name, func(t *testing.T) { c.check(t, disguise(c.output)) })
		}
	})
}

// Text that is copied from a terminal can have spaces up to its margin.
func TestPaddingTurnsNoCaseGreen(t *testing.T) {
	lineEnd := regexp.MustCompile(`\r*\n`)
	eachCase(t, func(t *testing.T, c recorded) {
		plain, padded := read(t, c.output), read(t, lineEnd.ReplaceAll(c.output, []byte("   $0")))
		if padded != nil && padded.Verdict() == result.VerdictPassed && plain.Verdict() != result.VerdictPassed {
			t.Errorf("passed with %s", padded.Counts)
		}
	})
}

// A cut may be green only where what is left is a complete run of its own.
// Each such case is listed in a file "complete-prefix" beside its output, which says why.
func TestCasesCutShortAreNeverGreen(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		whole := read(t, c.output)
		_, err := os.Stat(filepath.Join("../fixtures/cases", c.name, "complete-prefix"))
		excused, needed := err == nil, false
		for end, b := range c.output {
			if b != '\n' {
				continue
			}
			cut := read(t, c.output[:end+1])
			if cut == nil || cut.Verdict() != result.VerdictPassed {
				continue
			}
			if whole.Verdict() == result.VerdictPassed && cut.Counts == whole.Counts {
				continue
			}
			needed = true
			if !excused {
				t.Fatalf("green with %s when cut after line %d", cut.Counts, bytes.Count(c.output[:end+1], []byte("\n")))
			}
		}
		if excused && !needed {
			t.Error("no cut is green, so complete-prefix is stale")
		}
	})
}

func TestARedRunAfterAGreenOneIsRed(t *testing.T) {
	var green, red []recorded
	for _, c := range loadCases(t) {
		if report := read(t, c.output); report == nil || bytes.HasPrefix(c.output, []byte("\xff\xfe")) {
			continue
		} else if report.Verdict() == result.VerdictPassed {
			green = append(green, c)
		} else if report.Verdict() == result.VerdictFailed {
			red = append(red, c)
		}
	}
	for _, first := range green {
		t.Run(first.name, func(t *testing.T) {
			t.Parallel()
			for _, second := range red {
				joined := slices.Concat(bytes.TrimSuffix(first.output, []byte("\n")), []byte("\n"), second.output)
				if report := read(t, joined); report.Verdict() != result.VerdictFailed {
					t.Errorf("%s when followed by %s", report.Verdict(), second.name)
				}
			}
		})
	}
}
