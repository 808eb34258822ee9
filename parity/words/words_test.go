package words

import (
	"slices"
	"strings"
	"testing"
)

func TestAnIndexAndStandsAtAgreeOnWholeWords(t *testing.T) {
	for text, want := range map[string]bool{
		"cart::test_add PASSED": true, "test_add[1]": true, "\xfftest_add": true,
		"test_add_more": false, "test_add2": false, "étest_add": false,
	} {
		var index Index
		index.Add("test_add")
		found := false
		for range index.In(text) {
			found = true
		}
		stands := StandsAt(text, strings.Index(text, "test_add"), "test_add")
		if found != want || stands != want {
			t.Errorf("%q: the index says %t and StandsAt %t, want %t", text, found, stands, want)
		}
	}
}

func TestAnIndexFindsTextsHoweverTheyAreSpaced(t *testing.T) {
	var index Index
	index.Add("got 3, want 4")
	index.Add("want")
	index.Remove(index.Add("got"))
	const text = "  got 3 ,\n\twant  4!"
	var found []string
	for _, at := range index.In(text) {
		found = append(found, text[at.Start:at.End])
	}
	if want := []string{"got 3 ,\n\twant  4", "want"}; !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
}
