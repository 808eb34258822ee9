package logview

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/view"
)

// spelled writes a row as "7 tone|plain<style:text>|notes".
func spelled(rows []view.LogRow) (all []string) {
	for _, row := range rows {
		text := strings.TrimSpace(fmt.Sprint(row.Number, " ", row.Tone)) + "|"
		for _, part := range row.Parts {
			if part.Style == (view.LogStyle{}) {
				text += part.Text
			} else {
				text += "<" + styleName(part.Style) + ":" + part.Text + ">"
			}
		}
		all = append(all, strings.TrimSuffix(text+"|"+row.Notes.String(), "|"))
	}
	return all
}

func styleName(s view.LogStyle) (name string) {
	for at, set := range []bool{s.Bold, s.Dim, s.Italic, s.Underline} {
		if set {
			name += "bdiu"[at : at+1]
		}
	}
	return name + strings.TrimSuffix(fmt.Sprint(s.Colour, "/", s.Ground), "/0")
}

func expect(t *testing.T, rows []view.LogRow, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, spelled(rows)); diff != "" {
		t.Error(diff)
	}
}

var secrets = secret.New([]string{"API_TOKEN=hunter2-hunter2"})

func quoted(t *testing.T, console string, stretches ...Stretch) [][]view.LogRow {
	t.Helper()
	recording := &capture.Recording{Captures: []capture.Capture{{Console: capture.Bytes(console)}}}
	rows, err := OfRecording(recording, stretches, secrets)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestLinesKeepTheirColours(t *testing.T) {
	long := strings.Repeat("é", 250)
	for name, c := range map[string][]string{
		"a style carries over lines": {"a\x1b[1;31mb\nc\x1b[22md\x1b[m\ne", "1|a<b2:b>", "2|<b2:c><2:d>", "3|e"},
		"bright, and on a ground":    {"\x1b[92;104ma\x1b[39mb\x1b[49mc", "1|<11/13:a><0/13:b>c"},
		"256 colours":                {"\x1b[38;5;196;1ma\x1b[0;48:5:22mb", "1|<b10:a><0/3:b>"},
		"true colours":               {"\x1b[38;2;0;0;250;4ma\x1b[0;38:2::250:0:0mb", "1|<u13:a><10:b>"},
		"an underline's colour":      {"\x1b[58;5;1;4:3ma\x1b[4:0mb", "1|<u0:a>b"},
		"half a colour":              {"\x1b[38;5ma\x1b[38mb", "1|ab"},
		"Jest's inverse badge":       {"\x1b[7m\x1b[31m FAIL \x1b[39mx\x1b[27m a", "1|<0/2: FAIL ><0/8:x> a"},
		"concealed text shows":       {"\x1b[8mFAIL", "1|FAIL"},
		"other escapes go":           {"\x1b]8;;http://a\x07a\x1b]8;;\x07\x1b[?25l\x1b[32mb\r\r\n", "1|a<3:b>"},
		"overprinted text stays":     {"\x1b[31mFAIL a\r\x1b[32mok b\n", "1|<2:FAIL a>\n<3:ok b>"},
		"erased progress goes":       {"\x1b[33m10%\r\x1b[Kdone\x1b[0m\n20%\x1b[2K\n", "1|<4:done>", "2|"},
		"UTF-16":                     {"\xff\xfea\x00\r\x00\n\x00\x0a\x01\n\x00", "1|a", "2|Ċ"},
		"a long line keeps its ends": {
			long + "middle" + long, "1|" + long + "<di0: … 6 bytes are left out … >" + long,
		},
		"a secret in two colours":  {"a hunter2\x1b[31m-hunter2 b", "1|a masked_API_TOKEN<2: b>"},
		"a secret that grep found": {"a \x1b[31m\x1b[Khunter2\x1b[m\x1b[K-hunter2 b", "1|a masked_API_TOKEN b"},
		"Go's events": {
			`{"Time":"1","Action":"output","Test":"TestA","Output":"  \u001b[31mgot \"1\"\n"}` + "\n" +
				`{"Action":"fail","Package":"shop","Test":"TestA","Elapsed":0.5}` + "\n" + `{"Action":"buy"}`,
			`1|  <2:got "1">`, "2|<di0:fail shop TestA (0.5s)>", `3|{"Action":"buy"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, quoted(t, c[0], Stretch{Span: result.At(1), After: 9})[0], c[1:]...)
		})
	}
}

func numbered(count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintln(&text, "line", n+1)
	}
	return text.String()
}

func TestStretchesOverlapAndComeInAnyOrder(t *testing.T) {
	rows := quoted(t, "\x1b[36m"+numbered(9),
		Stretch{Span: result.Lines(8, 9), Before: 1, After: 2, Tone: view.Bad, Notes: view.Plain.Line("rounds")},
		Stretch{}, Stretch{Span: result.At(7), Tone: view.Good}, Stretch{Span: result.At(10)})
	expect(t, rows[0], "7|<7:line 7>", "8 bad|<7:line 8>|rounds", "9 bad|<7:line 9>")
	expect(t, rows[1])
	expect(t, rows[2], "7 good|<7:line 7>")
	expect(t, rows[3])
}

func TestALongSpanKeepsBothEnds(t *testing.T) {
	rows := quoted(t, numbered(1000), Stretch{Span: result.Lines(101, 900), Before: 1, After: 1, Tone: view.Bad})[0]
	expect(t, append(rows[30:33:33], rows[0], rows[len(rows)-1]),
		"130 bad|line 130", "0|740 more lines", "871 bad|line 871", "100|line 100", "901|line 901")
}

// breaksAfter is a console that cannot be read past its text.
type breaksAfter string

var errBroken = errors.New("broken")

func (b breaksAfter) Open() (io.ReadCloser, error) {
	return io.NopCloser(io.MultiReader(strings.NewReader(string(b)), iotest.ErrReader(errBroken))), nil
}

func TestReadingStopsAfterTheLastWantedLine(t *testing.T) {
	for line, want := range map[int]error{3: nil, 4: errBroken} {
		_, err := Excerpts(breaksAfter(numbered(3)), []Stretch{{Span: result.At(line)}}, nil)
		if !errors.Is(err, want) {
			t.Errorf("line %d: %v", line, err)
		}
	}
}
