package lines

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func texts(t *testing.T, input string) []string {
	t.Helper()
	var got []string
	w := NewWriter(func(line Line) {
		if !line.Erased {
			got = append(got, line.Text)
		}
	})
	if _, err := w.Write([]byte(input)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestSharedLinesAreTheSameLines(t *testing.T) {
	pieces := []string{"a", "é", "\n", "\n", "\n", "\x1b[1;32m", "\x1b[0m", "\x1b[2K", "\r", "\ufeff", "\x9d"}
	random := rand.New(rand.NewPCG(12, 1))
	for range 2000 {
		input := "top\n"
		for usable := 3 + random.IntN(len(pieces)-2); len(input) < 60; {
			input += pieces[random.IntN(usable)]
		}
		var got [2][]Line
		for i := range got {
			w := NewWriter(func(line Line) { got[i] = append(got[i], line) })
			w.Share(i == 1)
			for piece := range slices.Chunk([]byte(input), 25) {
				_, _ = w.Write(piece)
			}
			_ = w.Close()
		}
		if diff := cmp.Diff(got[0], got[1]); diff != "" {
			t.Fatalf("%q:\n%s", input, diff)
		}
	}
}

func TestBytesBecomeCleanLines(t *testing.T) {
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"no final line feed":             {"a\nb", []string{"a", "b"}},
		"shorter than a BOM":             {"a", []string{"a"}},
		"pty line endings":               {"a\r\r\nb\r\n\r\n", []string{"a", "b", ""}},
		"colour after the return":        {"\x1b[32ma\r\x1b[0m\n", []string{"a"}},
		"a BOM on each joined file":      {"\ufeffa\n\ufeffb\n", []string{"a", "b"}},
		"UTF-16 big-endian":              {"\xfe\xff\x00a\x00\n\x00\xe9", []string{"a", "é"}},
		"overprinting hides nothing":     {"not ok 1\rok 2\n", []string{"not ok 1", "ok 2"}},
		"an open OSC ends with its line": {"a\x1b]0;title\nnot ok\n", []string{"a", "not ok"}},
		"invalid bytes stay as they are": {"a\xffb\x9dc\n", []string{"a\xffb\x9dc"}},
	} {
		if diff := cmp.Diff(c.want, texts(t, c.input)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestALongLineComesInPiecesThatSplitNoCharacter(t *testing.T) {
	long := "x" + strings.Repeat("é", MaxLine)
	got := texts(t, long+"\nnext\n")
	if len(got) != 4 || strings.Join(got[:3], "") != long || got[3] != "next" || !strings.HasPrefix(got[1], "é") {
		t.Errorf("got %d pieces", len(got))
	}
}

func TestClippingKeepsBothEndsAndNeverHidesADifference(t *testing.T) {
	filler := strings.Repeat("-", 2*MaxText)
	a, b := Clip("head"+filler+"a"+filler+"tail"), Clip("head"+filler+"b"+filler+"tail")
	if a == b || !strings.HasPrefix(a, "head") || !strings.HasSuffix(a, "tail") || !Clipped(a) || len(a) > MaxText+100 {
		t.Errorf("clipped to %d bytes; equal: %t", len(a), a == b)
	}
	if Clip(a) != a {
		t.Error("clipping twice changes the text")
	}
}

func TestStampsAreCut(t *testing.T) {
	for input, want := range map[string]string{
		"2026-03-09T14:02:58.0759036Z   ok 1":     "  ok 1",
		"2026-03-09T14:02:58.0759036Z":            "",
		"2026-03-09T14:02:58.075903Z 01O ok 1":    "ok 1",
		"2026-03-09T14:02:58Z ##[error]not ok 1":  "not ok 1",
		"[2026-03-09T14:02:58.075+01:00] ok 1":    "ok 1",
		"[2026-03-09 14:02:58,075] ok 1":          "ok 1",
		"[14:02:58]W:\t\t [Step 1/2]   ok 1":      "  ok 1",
		"[14:02:58] : ok 1":                       "ok 1",
		"14:02:58 ok 1":                           "ok 1",
		"14:02:58.123abc ok 1":                    "14:02:58.123abc ok 1",
		"2026-03-09 is a date, and this is prose": "2026-03-09 is a date, and this is prose",
	} {
		if got, _ := CutStamp(input); got != want {
			t.Errorf("%q gives %q, want %q", input, got, want)
		}
	}
}

func TestStreamsAreCut(t *testing.T) {
	for input, want := range map[string][2]string{
		"till-1       |   ok 1":                      {"till-1", "  ok 1"},
		"till-1  |":                                  {"till-1", ""},
		"@shop/web:test:unit: ok 1":                  {"@shop/web:test:unit", "ok 1"},
		"packages/web test: ok 1":                    {"packages/web test", "ok 1"},
		"unit\tRun it\t2026-03-09T14:02:58.07Z ok 1": {"unit", "2026-03-09T14:02:58.07Z ok 1"},
		"@shop/web: ok 1":                            {"@shop/web", "ok 1"},
		"#12 3.456   ok 1":                           {"#12", "  ok 1"},
		"[0] ok 1":                                   {"0", "ok 1"},
		"[pod/web-1/app] ok 1":                       {"pod/web-1/app", "ok 1"},
		"[CI/unit tests  ]   | ok 1":                 {"CI/unit tests", "ok 1"},
		"[gw0] PASSED a.py::test":                    {"", "[gw0] PASSED a.py::test"},
		"#1 adds tea":                                {"", "#1 adds tea"},
		"12 | let x = 1;":                            {"", "12 | let x = 1;"},
		"cart.go:12: undefined":                      {"", "cart.go:12: undefined"},
		"all.tcl:\tTotal\t3":                         {"", "all.tcl:\tTotal\t3"},
	} {
		if stream, rest, _ := CutStream(input); [2]string{stream, rest} != want {
			t.Errorf("%q gives %q and %q, want %q", input, stream, rest, want)
		}
	}
}
