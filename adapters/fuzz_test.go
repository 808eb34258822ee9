package adapters_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/result"
)

// Fuzzing crawls on large seeds.
const maxSeed = 16 << 10

// seedsOf returns the recordings that are read as a format.
func seedsOf(t testing.TB, cases []recorded, name string) [][]byte {
	var seeds [][]byte
	for _, c := range cases {
		detected := read(t, c.output)
		forced, _ := adapters.Read(bytes.NewReader(c.output), adapters.Options{Formats: []string{name}})
		// A report of runparity's own names the format that it came from.
		if detected != nil && forced != nil && detected.Counts == forced.Counts && detected.Format == forced.Format {
			seeds = append(seeds, c.output)
		}
	}
	return seeds
}

func TestEveryFormatHasRecordings(t *testing.T) {
	t.Parallel()
	cases := loadCases(t)
	for _, registered := range adapters.Formats() {
		if len(seedsOf(t, cases, registered.Name)) == 0 {
			t.Errorf("no case in fixtures/cases is read as %s", registered.Name)
		}
	}
}

// FuzzEachReader gives its bytes to the one reader that it names, so every registered format is a target.
func FuzzEachReader(f *testing.F) {
	cases, formats := loadCases(f), adapters.Formats()
	for i, registered := range formats {
		for _, seed := range seedsOf(f, cases, registered.Name) {
			f.Add(uint8(i), seed[:min(len(seed), maxSeed)])
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, output []byte) {
		mustReadSoundly(t, output, adapters.Options{Formats: []string{formats[int(index)%len(formats)].Name}})
	})
}

func FuzzDetection(f *testing.F) {
	for _, c := range loadCases(f) {
		f.Add(c.output[:min(len(c.output), maxSeed)])
	}
	f.Fuzz(func(t *testing.T, output []byte) { mustReadSoundly(t, output, adapters.Options{}) })
}

func mustReadSoundly(t *testing.T, output []byte, options adapters.Options) {
	report, err := adapters.Read(bytes.NewReader(output), options)
	if adapters.IsUnreadable(err) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	named, seen := result.Tally(report.Tests), map[*result.Test]bool{}
	for _, status := range result.Statuses {
		if report.Counts.Of(status) < named.Of(status) {
			t.Fatalf("the totals are %s, but it names %s", report.Counts, named)
		}
	}
	for _, test := range report.Tests {
		if seen[test] || test.Previewed {
			t.Fatalf("test %q was handed over twice, or touched afterwards", test.Name)
		}
		seen[test] = true
	}
	if report.Counts.Total() < 0 || slices.Contains(report.Reasons(), "") {
		t.Fatalf("totals %+v, reasons %q", report.Counts, report.Reasons())
	}
	var written bytes.Buffer
	if err := ctrf.Write(&written, report); err != nil || !json.Valid(written.Bytes()) {
		t.Fatalf("no valid JSON (%v): %s", err, written.Bytes())
	}
	back := read(t, written.Bytes())
	if back == nil || back.Verdict() != report.Verdict() || back.Counts != report.Counts {
		t.Fatalf("%s with %s does not read back: %s", report.Verdict(), report.Counts, written.Bytes())
	}
}
