package terminal

import (
	"slices"
	"testing"
)

func TestShortenCutsNoCharacter(t *testing.T) {
	for limit, want := range map[int]string{2: "a…", 3: "aé…", 4: "aéb"} {
		if got := Shorten("aéb", limit); got != want {
			t.Errorf("at %d bytes: %q, want %q", limit, got, want)
		}
	}
}

func TestColumnsMeasureWhatATerminalShows(t *testing.T) {
	red := Paint(true).Bad("a")
	got := Columns([][]string{{red, "", "x"}, {"表", "", ""}})
	if want := []string{red + "   x", "表"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestListCountsWhatItLeavesOut(t *testing.T) {
	for most, want := range map[int]string{2: "a and 3 more", 3: "a, b and 2 more", 4: "a, b, c, d"} {
		if got := List([]string{"a", "b", "c", "d"}, most); got != want {
			t.Errorf("at most %d: %q, want %q", most, got, want)
		}
	}
}

func TestTheFirstLineHasWords(t *testing.T) {
	for message, want := range map[string]string{
		"no rate\nfor eur": "no rate", "{\n  input: \"A\",\n}": `input: "A",`, "\n====\n[ 数 ]\nx": "[ 数 ]",
		"[\n 3,\n]": "3,", "\n{\n}": "{", "": "",
	} {
		if got := FirstLine(message); got != want {
			t.Errorf("of %q it is %q, not %q", message, got, want)
		}
	}
}
