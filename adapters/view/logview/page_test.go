package logview

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/view"
)

// chunked is a console in chunks of one size, with its index.
type chunked struct {
	Index
	text        string
	size, reads int
}

func (c *chunked) chunk(n int) ([]byte, bool, error) {
	c.reads++
	end := min((n+1)*c.size, len(c.text))
	return []byte(c.text[n*c.size : end]), end == len(c.text), nil
}

func (c *chunked) page(t *testing.T, window Window) Page {
	t.Helper()
	for !c.Reaches(window.Line) {
		if err := c.CountNext(c.chunk); err != nil {
			t.Fatal(err)
		}
	}
	window.Bytes = max(window.Bytes, 1)
	page, err := c.Page(c.chunk, window, secrets)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

const plenty = 1 << 30

var scraps = []string{
	"\n", "\n", "\n", "\r\n", "\r\r\n", "\r", "ok", "FAIL a", " ", "é", "Ċ", "😀", "\ufeff", "\t", "\x00", "\x7f",
	"\x1b[31m", "\x1b[1;42m", "\x1b[38;5;33m", "\x1b[4:3m", "\x1b[39m", "\x1b[0m", "\x1b[m", "\x1b[7m",
	"\x1b[K", "\x1b[2K", "\x1b[1A", "\x1b[G", "\x1b[99D", "\x1b[?25l", "\x1b]0;title\a", "\x1b_bk;t=1\a",
	"\x1b", "\x1b[", "\x1b[3", "\xff", "\xe2", "\x9b",
}

func randomConsole(random *rand.Rand) (text string) {
	for range random.IntN(200) {
		text += scraps[random.IntN(len(scraps))]
	}
	if random.IntN(4) == 0 {
		order := unicode.Endianness(random.IntN(2) == 0)
		text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ToValidUTF8(text, "?"))
	}
	return text
}

// asReadersSee is the text of each line, with what was printed over on rows of its own.
func asReadersSee(t *testing.T, console string) (texts []string) {
	err := capture.EachLine(capture.Bytes(console), func(line lines.Line) {
		if line.Number > len(texts) {
			texts = append(texts, "")
		}
		if !line.Erased && line.Text != "" {
			texts[line.Number-1] = strings.TrimPrefix(texts[line.Number-1]+"\n"+line.Text, "\n")
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func plainText(row view.LogRow) (text string) {
	for _, part := range row.Parts {
		text += part.Text
	}
	return text
}

func TestNumbersAndTextAreThoseThatReadersSee(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		console := randomConsole(random)
		want := asReadersSee(t, console)
		whole, err := Excerpts(capture.Bytes(console), []Stretch{{Span: result.At(1), After: plenty}}, nil)
		if err != nil || len(whole[0]) != len(want) {
			t.Fatalf("seed %d: %d rows of %d lines, %v", seed, len(whole[0]), len(want), err)
		}
		for at, row := range whole[0] {
			if row.Number != at+1 || plainText(row) != want[at] {
				t.Fatalf("seed %d: line %d is %q, not %d and %q", seed, at+1, want[at], row.Number, plainText(row))
			}
		}
		// Pages that start in any chunk have the same rows, colours included.
		stored := &chunked{text: console, size: 128 + 2*random.IntN(20)}
		for _, at := range random.Perm(len(want)) {
			page := stored.page(t, Window{Line: at + 1, Before: 2, After: 2, Bytes: plenty})
			first, last := page.Rows[0].Number, page.Rows[len(page.Rows)-1].Number
			diff := cmp.Diff(spelled(whole[0][first-1:last]), spelled(page.Rows))
			if diff != "" || first > at+1 || last < at+1 || page.More != (last < len(want)) {
				t.Fatalf("seed %d, line %d: rows %d to %d, more: %v\n%s", seed, at+1, first, last, page.More, diff)
			}
		}
		past := stored.page(t, Window{Line: len(want) + 1})
		if total, _, all := stored.Counted(); total != len(want) || !all || len(past.Rows) > 0 {
			t.Fatalf("seed %d: %d lines are counted, of %d", seed, total, len(want))
		}
	}
}

func TestOnlyAFirstJumpReadsFar(t *testing.T) {
	stored := &chunked{text: numbered(10_000), size: 1000}
	for _, step := range []struct{ line, mostReads int }{{1, 4}, {9000, 95}, {4000, 4}, {8000, 4}} {
		stored.reads = 0
		page := stored.page(t, Window{Line: step.line})
		expect(t, page.Rows, fmt.Sprintf("%d|line %[1]d", step.line))
		if stored.reads > step.mostReads {
			t.Errorf("line %d took %d chunks", step.line, stored.reads)
		}
	}
}

func TestTheMiddleOfAHugeLineIsNotRead(t *testing.T) {
	const length, size = 10_000_000, 100_000
	stored := &chunked{text: "a\nhead" + strings.Repeat("x", length-8) + "tail\nb", size: size}
	if page := stored.page(t, Window{Line: 1, After: 9, Bytes: plenty}); len(page.Rows) != 1 || !page.More {
		t.Errorf("the page before it has %d rows, more: %v", len(page.Rows), page.More)
	}
	expect(t, stored.page(t, Window{Line: 3, Before: 9, Bytes: plenty}).Rows, "3|b")
	stored.reads = 0
	end := strings.Repeat("x", ownLineBytes/2-4)
	expect(t, stored.page(t, Window{Line: 2}).Rows,
		fmt.Sprintf("2|head%s<di0: … %d bytes are left out … >%[1]stail", end, length-ownLineBytes))
	if stored.reads > 5 {
		t.Errorf("it took %d chunks", stored.reads)
	}
}

func TestAPageKeepsTheRowsNearestToItsLine(t *testing.T) {
	stored := &chunked{text: numbered(9), size: 1000}
	page := stored.page(t, Window{Line: 5, Before: 9, After: 9, Bytes: 2 * (len("line 1") + bytesPerPart)})
	expect(t, page.Rows, "3|line 3", "4|line 4", "5|line 5", "6|line 6", "7|line 7")
}

func TestASecretThatBeginsInAnEarlierChunkIsMasked(t *testing.T) {
	first := `{"Action":"output","Output":"hunter2-"}` + "\n"
	stored := &chunked{text: first + `{"Action":"output","Output":"hunter2 b"}`, size: len(first) - 2}
	expect(t, stored.page(t, Window{Line: 2}).Rows, "2| b")
}

func TestRawRowsHideNothing(t *testing.T) {
	stored := &chunked{text: "10%\r\x1b[Kdone\n" + `{"Action":"start"}`, size: 1000}
	expect(t, stored.page(t, Window{Line: 1, After: 1, Bytes: plenty, Raw: true}).Rows,
		"1|<d0:10%>\ndone", `2|{"Action":"start"}`)
}
