package reportfiles

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

func packed(t rapid.TB, files ...string) capture.Bytes {
	var kept bytes.Buffer
	side := &Writer{To: &kept, Kind: ByRunner}
	for _, content := range files {
		if err := side.Add("a\n.xml", iotest.HalfReader(strings.NewReader(content))); err != nil {
			t.Fatal(err)
		}
	}
	if err := side.Close(Objections{}); err != nil {
		t.Fatal(err)
	}
	return kept.Bytes()
}

func unpacked(t rapid.TB, side capture.Bytes) (files []string, doubts []result.Doubt) {
	against, err := Read(side, func(_ string, content io.Reader) error {
		text, err := io.ReadAll(content)
		files = append(files, string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files, against.Doubts
}

func TestNoContentCanEndItsFileOrOpenAnother(t *testing.T) {
	pieces := []string{"\n", "\r\n", "a", "\xe9", recordStart, recordStart + `s","count":1}`, strings.Repeat("x", 4080)}
	content := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string {
		return strings.Join(parts, "")
	})
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.SliceOfN(content, 0, 4).Draw(t, "files")
		var want []string
		for _, text := range files {
			text = strings.ReplaceAll("\n"+text, "\n"+recordStart, "\n "+recordStart)
			want = append(want, (strings.TrimSuffix(text, "\n") + "\n")[1:])
		}
		if got, doubts := unpacked(t, packed(t, files...)); !slices.Equal(got, want) || doubts != nil {
			t.Errorf("got %q and %v, want %q", got, doubts, want)
		}
	})
}

func TestAFileInUTF16IsKeptAsUTF8(t *testing.T) {
	got, _ := unpacked(t, packed(t, "\xff\xfeo\x00k\x00", "\xef\xbb\xbfok"))
	if !slices.Equal(got, []string{"ok\n", "ok\n"}) {
		t.Errorf("got %q", got)
	}
}

func TestEveryCutIsDoubted(t *testing.T) {
	side := packed(t, "first\n", "second\n")
	for end := range len(side) - 1 {
		if _, doubts := unpacked(t, side[:end]); len(doubts) == 0 {
			t.Errorf("no doubt about %q", side[:end])
		}
	}
}
