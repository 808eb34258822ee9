package view_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view"
)

func pictures(text string) view.Blocks {
	phrase := view.Bad.Of(text).To(view.TestAddress(text, text))
	moments := []view.Moment{{Time: time.Unix(0, 0), Commit: text, Link: phrase.Link}}
	series := view.Series{Name: text, Points: []view.Point{{Value: 1, Known: true}}}
	return view.Blocks{
		view.Gauge{Label: phrase, State: phrase, Aside: text, Counts: result.Counts{Failed: 1}},
		view.Calendar{Corner: text, Moments: moments, Rows: []view.CalendarRow{{Title: phrase, Marks: view.Line{phrase}}}},
		view.Plot{Title: text, Moments: moments, Series: []view.Series{series, series},
			Spell: func(float64) string { return text }},
		view.Log{Label: view.Line{phrase}, Rows: []view.LogRow{
			{Number: 1, Parts: []view.LogPart{{Text: text}}, Notes: view.Line{phrase}, Link: phrase.Link},
		}},
		view.Form{To: view.CompareAddress, Button: text, Fields: []view.Field{{Name: "a", Label: text, Value: text}}},
		view.Links{phrase}, view.Line{phrase}, view.Fold{Title: text, Links: view.Line{phrase}},
		view.Grid([]view.Line{{phrase}}, text),
	}
}

func TestOnlyAServedPageHasLinksAndNoneLetsTextBecomeCode(t *testing.T) {
	for _, block := range pictures("nasty\"><img src=x>\x1b[2J") {
		served := drawBlocks(t, view.HTML|view.Served, block)
		mustHold(t, served, "nasty")
		if strings.Contains(served, "<img") || strings.Contains(served, `nasty"`) || strings.Contains(served, "\x1b") {
			t.Errorf("a %T lets text through:\n%s", block, served)
		}
		if saved := drawBlocks(t, view.HTML, block); regexp.MustCompile(`href="|<form`).MatchString(saved) {
			t.Errorf("a saved %T leads to a server:\n%s", block, saved)
		}
	}
}

func TestAPageStaysUnderTenMegabytesAndKeepsTheStartOfEachFailure(t *testing.T) {
	numbers := make([]int, 60_000)
	for n := range numbers {
		numbers[n] = n
	}
	long := strings.Repeat(strings.Repeat(`"`, 3000)+"\n", 450)
	fold := func(n int) view.Block {
		return view.Fold{Title: "a", Body: func() view.Blocks {
			return view.Blocks{view.Code{Text: fmt.Sprintf("cause %d.\n%s", n, long)}, view.Diff{Before: long, After: "a"}}
		}}
	}
	table := view.TableOf(numbers, func(int) view.Line { return view.Plain.Line(strings.Repeat("<", 100)) }, "name")
	table.Filtered = true
	page := drawBlocks(t, view.HTML, view.Each(numbers[:500], fold), table, view.Fact{Label: "long", Text: long})
	mustHold(t, page, "cause 0.", "cause 499.", "more are not shown", "</html>")
	if len(page) >= 10_000_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestNamesakesHaveAddressesOfTheirOwn(t *testing.T) {
	_, anchor, _ := strings.Cut(string(view.ResultAddress(1, "adds")), "#at=")
	mustHold(t, drawBlocks(t, view.HTML, view.Fold{Title: "adds"}, view.Fold{Title: "adds"}),
		`id="`+anchor+`"`, `id="`+anchor+`-2"`)
}

func TestAPlotLeavesOutWhatIsNotKnown(t *testing.T) {
	plot := view.Plot{Moments: make([]view.Moment, 4), Spell: func(value float64) string { return fmt.Sprint(value, "s") }}
	plot.Series = []view.Series{{Points: make([]view.Point, 4)}}
	if page := drawBlocks(t, view.HTML, plot); strings.Contains(page, "<figure") {
		t.Errorf("a plot of nothing is drawn:\n%s", page)
	}
	plot.Series[0].Points[0], plot.Series[0].Points[3] = view.Point{Known: true}, view.Point{Value: 17, Known: true}
	page := drawBlocks(t, view.HTML, plot)
	mustHold(t, page, `cx="12.5%" cy="120"`, `cx="87.5%" cy="26.5"`, ">20s</text>")
	if dots := strings.Count(page, "<circle"); dots != 2 {
		t.Errorf("two values have %d dots", dots)
	}
}
