package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// byRank goes by the share of recordings that are right, then by false greens, and then by how much
// a parser reads. Those with no share come last.
func byRank(a, b *Row) int {
	return cmp.Or(min(1, b.Judged)-min(1, a.Judged), b.Right*a.Judged-a.Right*b.Judged, a.falseGreens()-b.falseGreens(),
		b.Judged-a.Judged)
}

// table has a row for each parser that was judged, and a line for each reason why others were not.
func (r *Result) table() *view.Document {
	var clean, green int
	var judged []*Row
	var reasons []string
	unjudged, folder := map[string][]string{}, r.sharedFolder()
	for _, row := range r.Parsers {
		if row.Unread != "" {
			if unjudged[row.Unread] == nil {
				reasons = append(reasons, row.Unread)
			}
			unjudged[row.Unread] = append(unjudged[row.Unread], strings.TrimPrefix(row.Parser, folder))
			continue
		}
		judged, clean, green = append(judged, row), clean+1-min(1, len(row.Findings)), green+min(1, row.falseGreens())
	}
	headline := fmt.Sprintf(
		"%d parsers: %d with no finding, %d with a false green, %d with lesser findings, %d not judged",
		len(r.Parsers), clean, green, len(judged)-clean-green, len(r.Parsers)-len(judged))
	cells := func(row *Row) view.Line {
		return slices.Concat(view.Plain.Line(strings.TrimPrefix(row.Parser, folder)), row.cells())
	}
	reason := func(text string) view.Block {
		names := func(most int) view.Line {
			return view.Line{{Text: terminal.List(unjudged[text], most) + ": "}, view.Faint.Of(text)}
		}
		return view.Only{In: view.Screen, Show: names(2), Else: names(len(r.Parsers))}
	}
	details := func(row *Row) view.Block { return view.Blocks{view.Heading(row.Parser), row.blocks()} }
	more := view.Line{view.SeeFull(len(reasons) - reasonsOnScreen)}
	return &view.Document{
		Layout: view.Listing, Verdict: view.Verdict{Tone: view.GoodIf(r.Clean()), Text: headline},
		Blocks: view.Blocks{
			view.If(folder != "", view.Faint.Line("In "+folder)),
			view.If(judged != nil, view.Line{}, view.TableOf(judged, cells, "parser", "right", "reads", "findings", "worst")),
			view.Each(reasons, reason).OnScreen(reasonsOnScreen, more).Under("Not judged"),
			view.Only{In: view.FullText | view.HTML, Show: view.Each(judged, details)},
		},
	}
}

// sharedFolder is what the names of all parsers open with, up to a slash.
func (r *Result) sharedFolder() string {
	shared := r.Parsers[0].Parser
	for _, row := range r.Parsers {
		for !strings.HasPrefix(row.Parser, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared[:strings.LastIndexByte(shared, '/')+1]
}

func (row *Row) cells() view.Line {
	var worst view.Phrase
	if len(row.Findings) > 0 {
		worst = view.Bad.Of(row.Findings[0].Severity.String() + ": " + row.Findings[0].About)
	}
	return view.Line{
		{Text: fmt.Sprintf("%d/%d", row.Right, row.Judged)}, {Text: terminal.List(row.runners, 2) + row.onlyRemark()},
		{Text: fmt.Sprint(len(row.Findings))}, worst,
	}
}
