package match

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/result"
)

func shop() []*result.Test {
	return []*result.Test{
		{File: "/home/dev/src/cart.test.js", Suite: []string{"cart"}, Name: "adds"},
		{File: "/home/dev/src/cart.test.js", Suite: []string{"cart", "tax"}, Name: "adds"},
		{File: "/home/dev/src/cart.test.js", Suite: []string{"cart", "tax"}, Name: "adds 2 items"},
		{File: "/home/dev/src/order.test.js", Suite: []string{"order"}, Name: "adds"},
		{File: "/home/dev/src/order.test.js", Suite: []string{"order"}, Name: "ships [a b]"},
	}
}

// pairedWith returns the place among the tests of each id's partner, or -1.
func pairedWith(ids []string, tests []*result.Test) (places []int) {
	var entries []*result.Test
	for _, id := range ids {
		entries = append(entries, &result.Test{Name: id})
	}
	for _, pair := range Tests(entries, tests, SameKey|Spellings)[:len(ids)] {
		places = append(places, slices.Index(tests, pair.After))
	}
	return places
}

func TestAConsistentSpellingIsLearned(t *testing.T) {
	for name, spell := range map[string]func(int, *result.Test) string{
		"Vitest": func(_ int, t *result.Test) string {
			return strings.TrimPrefix(t.File, "/home/dev/") + " > " + t.FullName()
		},
		"spaces":              func(_ int, t *result.Test) string { return t.Joined(" ") },
		"a sign":              func(_ int, t *result.Test) string { return "- " + t.Joined(" ~ ") },
		"unittest":            func(_ int, t *result.Test) string { return t.Name + " (" + strings.Join(t.Suite, ".") + ")" },
		"unittest since 3.11": func(_ int, t *result.Test) string { return t.Name + " (" + t.Joined(".") + ")" },
		"the innermost suite": func(_ int, t *result.Test) string { return t.Suite[len(t.Suite)-1] + "#" + t.Name },
		"numbered":            func(i int, t *result.Test) string { return fmt.Sprint(i+8, " - ", t.Joined("/")) },
		"Playwright": func(i int, t *result.Test) string {
			return fmt.Sprintf("[chromium] › %s:%d:5 › %s", path.Base(t.File), 7*i, t.Joined(" › "))
		},
	} {
		tests := shop()
		var ids []string
		for i, test := range slices.Backward(tests) {
			ids = append(ids, spell(i, test))
		}
		if got := pairedWith(ids, tests); !slices.Equal(got, []int{4, 3, 2, 1, 0}) {
			t.Errorf("%s: %q go with %v", name, ids, got)
		}
	}
}

func TestAMistakeInAnIDIsNoSpelling(t *testing.T) {
	for name, try := range map[string]struct {
		ids  []string
		want []int
	}{
		"a word after one":  {[]string{"cart.adds", "order.adds FAILED", "junk", "more junk"}, []int{0, -1, -1, -1}},
		"a sign after one":  {[]string{"cart.adds:", "junk", "more junk"}, []int{-1, -1, -1}},
		"a longer name":     {[]string{"cart.adds_more"}, []int{-1}},
		"a cut name":        {[]string{"cart.adds", "order.ships [a"}, []int{0, -1}},
		"another suite":     {[]string{"order.adds", "cart.ships [a b]"}, []int{3, -1}},
		"durations":         {[]string{"cart.adds (3 ms)", "order.adds (14 ms)"}, []int{-1, -1}},
		"colour":            {[]string{"\x1b[1mcart.adds\x1b[0m", "\x1b[1morder.adds\x1b[0m"}, []int{-1, -1}},
		"ids of their own":  {[]string{"x1", "x2"}, []int{-1, -1}},
		"a number for name": {[]string{"1 cart.adds", "2 cart.tax.adds 3 items", "3 order.adds"}, []int{0, -1, 3}},
	} {
		if got := pairedWith(try.ids, shop()); !slices.Equal(got, try.want) {
			t.Errorf("%s: %q go with %v, want %v", name, try.ids, got, try.want)
		}
	}
}

func TestIDsThatAreAllCutAlikeAreNoSpelling(t *testing.T) {
	tests := []*result.Test{{Name: "tea[a large]"}, {Name: "jam[b large]"}}
	if got := pairedWith([]string{"tea[a", "jam[b"}, tests); !slices.Equal(got, []int{-1, -1}) {
		t.Errorf("they go with %v", got)
	}
}

func BenchmarkLearn(b *testing.B) {
	var entries, tests []*result.Test
	for i := range 200_000 {
		test := &result.Test{File: fmt.Sprint(i/100, ".test.js"), Suite: []string{"cart"}, Name: fmt.Sprint("adds ", i)}
		tests, entries = append(tests, test), append(entries, &result.Test{Name: test.File + " > " + test.FullName()})
	}
	for b.Loop() {
		if pairs := Tests(entries, tests, SameKey|Spellings); len(pairs) != len(tests) {
			b.Fatalf("%d are not paired", len(pairs)-len(tests))
		}
	}
}
