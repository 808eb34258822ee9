package history

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

var benchRuns = flag.Int("runs", 1000, "the runs of 10,000 tests that BenchmarkLargeHistory stores")

// largeReport has tests of random durations, in random order within their
// suites as a parallel runner prints them. One in 200 fails one time in five.
func largeReport(tests int, random *rand.Rand) *result.Report {
	const suiteSize = 50
	words := []string{"rejects", "accepts", "an_empty", "the_largest", "order", "invoice", "twice", "after_login",
		"with_tax", "in_utc"}
	report := &result.Report{SummaryDetected: true, Format: "pytest"}
	for first := 0; first < tests; first += suiteSize {
		file, suite := fmt.Sprintf("tests/unit/test_module_%d.py",
			first/suiteSize), []string{fmt.Sprint("TestCase", first/suiteSize)}
		for _, offset := range random.Perm(suiteSize) {
			n := first + offset
			name := fmt.Sprintf("test_%s_%s_%s_%d", words[n%10], words[n/7%10], words[n/61%10], n)
			test := &result.Test{Name: name, Suite: suite, File: file, ID: file + "::" + suite[0] + "::" + name,
				Line: int32(offset * 9), Status: result.Passed}
			test.Took(time.Duration(random.ExpFloat64() * float64(20*time.Millisecond)))
			if n%200 == 0 && random.IntN(5) == 0 {
				test.Status = result.Failed
				test.Edit().Shape = result.Shape{Message: fmt.Sprint("assert 4 == ", random.Int()), Trace: file + ":12: in " + name}
			}
			report.Tests = append(report.Tests, test)
		}
	}
	report.Counts = result.Tally(report.Tests)
	return report
}

func BenchmarkLargeHistory(b *testing.B) {
	const tests = 10_000
	h, random := newHistory(b), rand.New(rand.NewPCG(1, 2))
	for run := range *benchRuns {
		must(h.Add(Meta{Sources: fmt.Sprint("commit ", run/10)}, recordingOf(""), largeReport(tests, random)))
	}
	bytesEach := float64(must(os.Stat(h.path)).Size()) / float64(*benchRuns*tests)
	// Each round opens the history, as a command does.
	measure := func(name string, want int, query func(*History) int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				reader := must(OpenToRead(h.path, nil))
				if got := query(reader); got != want {
					b.Fatalf("found %d, want %d", got, want)
				}
				reader.Close()
			}
			b.ReportMetric(bytesEach, "bytes/result")
		})
	}
	measure("test", *benchRuns, func(h *History) int { return len(must(h.Timeline(must(h.FindTest("_9800")), Filter{}))) })
	measure("flaky", tests/200, func(h *History) int { return len(must(h.Flaky(Filter{}))) })
}

func BenchmarkAdd(b *testing.B) {
	report := largeReport(200_000, rand.New(rand.NewPCG(1, 2)))
	var console bytes.Buffer
	for _, test := range report.Tests {
		for _, action := range []string{"run", "output", "output", "pass"} {
			fmt.Fprintf(&console, `{"Time":"2026-01-01T00:00:00.%09dZ","Action":%q,"Test":%q}`+"\n",
				test.Duration+time.Duration(console.Len()), action, test.ID)
		}
	}
	recording := recordingOf("")
	recording.Captures[0].Console = capture.Bytes(console.Bytes())
	known := newHistory(b)
	must(known.Add(Meta{}, recording, report))
	for name, open := range map[string]func(testing.TB) *History{
		"new tests": newHistory, "known tests": func(testing.TB) *History { return known },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(console.Len()))
			for b.Loop() {
				must(open(b).Add(Meta{}, recording, report))
			}
		})
	}
}
