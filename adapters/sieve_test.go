package adapters

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/trouble"
	"runparity/adapters/lines"
)

func TestEachFormatHasABitOfItsOwn(t *testing.T) {
	if len(registry) > maxFormats {
		t.Fatalf("%d formats, and room for %d: widen cue.Set and formatSet", len(registry), maxFormats)
	}
}

func TestAFormatWithNoCuesIsAskedAboutEveryLine(t *testing.T) {
	index := indexOf([]format.Format{{Cues: cue.List("LAMP ")}, {}, {Cues: cue.List()}})
	for text, want := range map[string]formatSet{"": 0b110, "building": 0b110, "LAMP ok": 0b111} {
		if got := interest(index.Find(text)).formats(); got != want {
			t.Errorf("%q: got %b, want %b", text, got, want)
		}
	}
}

// recordedLines returns each line of the recordings once, as it is and without what a CI system put before it.
func recordedLines(t testing.TB) (all []string) {
	seen := map[string]bool{}
	split := lines.NewWriter(func(line lines.Line) {
		unstamped, _ := lines.CutStamp(line.Text)
		_, bare, _ := lines.CutStream(unstamped)
		bare, _ = lines.CutStamp(bare)
		for _, text := range []string{line.Text, unstamped, bare} {
			if !seen[text] {
				seen[text], all = true, append(all, text)
			}
		}
	})
	outputs, _ := filepath.Glob("../fixtures/cases/*/*/output.*")
	for _, path := range outputs {
		output, err := lines.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = split.Write(output)
		_, _ = io.WriteString(split, "\n")
	}
	if len(all) == 0 {
		t.Fatal("no recorded cases")
	}
	return all
}

// mustBeCued holds that the index hides a line from nobody who would make something of it.
func mustBeCued(t *testing.T, text string) {
	t.Helper()
	found := registryIndex().Find(text)
	for i, one := range registry {
		if interest(found).formats()&only(i) == 0 && one.Sniff(lines.Line{Text: text}) != format.None {
			t.Errorf("%s knows %q, which holds none of its Cues", one.Name, text)
		}
	}
	if !interest(found).inDocument() && documentStart(text) >= 0 {
		t.Errorf("a document may open in %q, which holds no cue of one", text)
	}
	var sifted, unsifted trouble.Watcher
	if sifted.Line(text, found) != unsifted.Line(text, cue.All) || sifted != unsifted {
		t.Errorf("the watcher knows %q, which holds none of its Cues", text)
	}
}

func TestEveryLineThatIsKnownHoldsACue(t *testing.T) {
	t.Parallel()
	for _, text := range recordedLines(t) {
		// With a word less, a line can lose its cue and still be known.
		_, tail, _ := strings.Cut(strings.TrimSpace(text), " ")
		head := text[:max(0, strings.LastIndexByte(text, ' '))]
		for _, variant := range []string{text, tail, head, "  " + text, "x" + text, text + " ", text + "x"} {
			mustBeCued(t, variant)
		}
	}
}

// FuzzCues starts from a few lines that each format knows.
func FuzzCues(f *testing.F) {
	const seedsPerFormat, longestSeed = 40, 300
	recorded := recordedLines(f)
	for _, one := range registry {
		var known []string
		for _, text := range recorded {
			if len(text) <= longestSeed && one.Sniff(lines.Line{Text: text}) != format.None {
				known = append(known, text)
			}
		}
		for i := 0; i < len(known); i += 1 + len(known)/seedsPerFormat {
			f.Add(known[i])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		line, _, _ := strings.Cut(text, "\n")
		mustBeCued(t, line)
	})
}
