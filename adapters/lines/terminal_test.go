package lines

import (
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTerminalControls(t *testing.T) {
	for name, c := range map[string]struct {
		raw  string
		want []Line
	}{
		"colour is stripped":         {"\x1b[1;32mok\x1b[0m", []Line{{Text: "ok"}}},
		"overprinting hides nothing": {"FAIL a\rok   b", []Line{{Text: "FAIL a", Return: true}, {Text: "ok   b"}}},
		"return and erase takes text back": {
			"10%\r\x1b[Kdone", []Line{{Text: "10%", Return: true, Erased: true}, {Text: "done"}},
		},
		"the whole row is erased": {
			"10%\x1b[2K\x1b[0Gdone", []Line{{Text: "10%", Return: true, Erased: true}, {Text: "done"}},
		},
		"far left is a return":            {"wait\x1b[999D\x1b[K", []Line{{Text: "wait", Return: true, Erased: true}, {}}},
		"erasing after the text keeps it": {"ok\x1b[K", []Line{{Text: "ok"}}},
		"clearing the screen keeps text":  {"FAIL\x1b[2J", []Line{{Text: "FAIL"}}},
		"Jest climbs over its status":     {"\r\x1b[K\r\x1b[1A\r\x1b[K\r\x1b[1APASS", []Line{{Text: "PASS", Up: 2}}},
		"Vitest climbs over its summary":  {"\x1b[?2026h\x1b[K\x1b[1A\x1b[K\x1b[1A\x1b[K", []Line{{Up: 2}}},
		"going down undoes going up":      {"\x1b[3A\x1b[2Bok", []Line{{Text: "ok", Up: 1}}},
		"the next row is another line":    {"a\x1b[1Eb", []Line{{Text: "a", Return: true}, {Text: "b"}}},
		"text before a climb stays":       {"FAIL\x1b[Aok", []Line{{Text: "FAIL", Return: true}, {Text: "ok", Up: 1}}},
		"a cut sequence loses no text":    {"ok\x1b[1", []Line{{Text: "ok"}}},
		"a Buildkite stamp is removed":    {"\x1b_bk;t=1700000000\aok", []Line{{Text: "ok"}}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []Line
			writer := NewWriter(func(line Line) { got = append(got, line) })
			if _, err := io.WriteString(writer, c.raw+"\r\n"); err != nil {
				t.Fatal(err)
			}
			for i := range c.want {
				c.want[i].Number = 1
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
