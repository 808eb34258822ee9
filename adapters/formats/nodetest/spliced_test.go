package nodetest_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/format"
	"runparity/adapters/formats/nodespec"
	"runparity/adapters/formats/tap"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

// Pieces of different recordings, joined at random, reach states that no runner leaves a reader in.
func TestSplicedRecordingsNeverWedgeOrRepeat(t *testing.T) {
	paths, _ := filepath.Glob(live.Path("cases", "[nt][oa][dp]*", "*", "output.log"))
	var rows []string
	for _, path := range paths {
		output, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for row := range strings.Lines(string(output)) {
			if !strings.Contains(row, "node:") && len(row) < 120 && !strings.ContainsAny(row, "+\x1b") {
				rows = append(rows, strings.TrimRight(row, "\r\n"))
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var spliced []string
		for range 12 {
			at := random.IntN(len(rows) - 8)
			spliced = append(spliced, rows[at:at+1+random.IntN(8)]...)
		}
		for _, reader := range []format.Format{tap.Format, nodespec.Format} {
			handed := map[*result.Test]int{}
			parser := reader.New(func(event result.Event) {
				if event.Kind == result.TestFinished {
					handed[event.Test]++
				}
			})
			for number, row := range spliced {
				parser.Line(lines.Line{Text: row, Number: number + 1})
			}
			parser.End()
			for test, times := range handed {
				if times > 1 {
					t.Fatalf("%s hands over %q %d times:\n%s", reader.Name, test.Name, times, strings.Join(spliced, "\n"))
				}
			}
			if !parser.Idle() {
				t.Fatalf("%s is not idle after:\n%s", reader.Name, strings.Join(spliced, "\n"))
			}
		}
	}
}
