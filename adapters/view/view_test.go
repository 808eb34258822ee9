package view_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"runparity/adapters/view"
)

var (
	media   = map[string]view.Medium{"text": view.Screen, "markdown": view.Markdown, "html": view.HTML}
	layouts = []view.Layout{view.Listing, view.Cards, view.Rows, view.Failures}
)

func draw(t *testing.T, medium view.Medium, document *view.Document) string {
	t.Helper()
	var out strings.Builder
	if err := view.Draw(&out, document, medium, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func drawBlocks(t *testing.T, medium view.Medium, blocks ...view.Block) string {
	t.Helper()
	return draw(t, medium, &view.Document{Name: "Title", Layout: view.Cards, Blocks: blocks})
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

// everyBlock has the text in every place that takes one.
func everyBlock(text string) view.Blocks {
	line := view.Line{{Text: text, Tone: view.Bad, Bold: true}, {Text: text}}
	calendar := view.Calendar{
		Corner: text, Moments: []view.Moment{{Commit: text}, {}}, Rows: []view.CalendarRow{{Title: line[0], Marks: line}},
	}
	return view.Blocks{
		view.Heading(text), line, view.Fact{Label: text, Text: text},
		view.Code{Label: text, Text: text}, view.Command{Label: text, Text: text},
		view.Diff{Label: text, BeforeName: text, AfterName: text, Before: text, After: "not " + text},
		view.Only{In: view.HTML, Show: calendar, Else: view.Strip{Label: text, Marks: line}},
		view.Grid([]view.Line{line, line[:1]}, text, text),
		view.Fold{Badge: text, Title: text, Aside: text, Mark: line},
	}
}

func TestUsersTextStaysTextInEveryBlockAndMedium(t *testing.T) {
	const hostile = "nasty\"><img src=x></pre></title>\x1b[2J\u202e\x00\xff\r[a](b) `x` | @all"
	codeOfMarkdown := regexp.MustCompile("(?ms)^```\\w+\n.*?\n```$|`` .* ``")
	for name, medium := range media {
		for _, layout := range layouts {
			for _, block := range everyBlock(hostile) {
				verdict := view.Verdict{Text: hostile, Totals: hostile, Source: hostile}
				withVerdict := draw(t, medium, &view.Document{Verdict: verdict, Layout: layout, Blocks: view.Blocks{block}})
				mustHold(t, draw(t, medium, &view.Document{Layout: layout, Blocks: view.Blocks{block}}), "nasty")
				forbidden := []string{"\x1b", "\u202e", "\x00", "\xff", "\r"}
				switch medium {
				case view.HTML:
					forbidden = append(forbidden, "<img", `nasty"`)
				case view.Markdown:
					withVerdict = codeOfMarkdown.ReplaceAllString(withVerdict, "")
					forbidden = append(forbidden, "><img", "[a]", " `x", "` |", "@all")
				}
				for _, part := range forbidden {
					if strings.Contains(withVerdict, part) {
						t.Errorf("a %T in %s lets %q through:\n%s", block, name, part, withVerdict)
					}
				}
			}
		}
	}
}

func TestMarkdownEscapes(t *testing.T) {
	for want, block := range map[string]view.Block{
		`a \| \<b\> \*c\* \[d\](e)`:          view.Plain.Line("a | <b> *c* [d](e)"),
		`1\. two\\nlines`:                    view.Plain.Line("1. two\nlines"),
		`\- note: \:tada: \@&#8203;team`:     view.Plain.Line("- note: :tada: @team"),
		"#### t `` a`b ``":                   view.Fold{Title: "t", Badge: "a`b"},
		"`````text\n````\n\\x1b[2J\n`````\n": view.Code{Text: "````\n\x1b[2J\n"},
	} {
		mustHold(t, drawBlocks(t, view.Markdown, block), "\n"+want+"\n")
	}
}

func TestAPageMarksTheWholeWordsThatDiffer(t *testing.T) {
	mustHold(t, drawBlocks(t, view.HTML, view.Diff{Before: "same\n<é>\nis true\ngone", After: "same\n<è>\nis false"}),
		"<tr><td>same</td><td>same</td></tr>",
		`<td class="left">&lt;<mark>é</mark>&gt;</td><td class="right">&lt;<mark>è</mark>&gt;</td>`,
		`<td class="left">is <mark>true</mark></td>`,
		`<td class="left">gone</td><td></td>`)
}

func TestACommandIsNeverShortened(t *testing.T) {
	command := "pytest" + strings.Repeat(" a.py", 2000)
	for _, medium := range media {
		mustHold(t, drawBlocks(t, medium, view.Command{Label: "reproduce", Text: command}), command)
	}
}

func TestWhatHasNoRoomIsCountedAndNeverMade(t *testing.T) {
	for medium, shown := range map[view.Medium]int{view.Screen: 30, view.Markdown: 200, view.HTML: 1000} {
		made := 0
		folds := view.Each(make([]int, 1500), func(int) view.Block {
			return view.Fold{Title: "a", Body: func() view.Blocks { made++; return nil }}
		})
		mustHold(t, drawBlocks(t, medium, folds), fmt.Sprintf("%d more are not shown", 1500-shown))
		if made != shown {
			t.Errorf("%d bodies were made, and %d shown", made, shown)
		}
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	long := strings.Repeat("*", 3000)
	many := make([]int, 5000)
	folds := view.Each(many, func(int) view.Block {
		body := func() view.Blocks { return view.Blocks{view.Code{Text: strings.Repeat(long+"\n", 100)}} }
		return view.Fold{Title: long, Body: body}
	})
	table := view.TableOf(many, func(int) view.Line { return view.Plain.Line(long) }, "name")
	for _, layout := range layouts {
		page := draw(t, view.Markdown, &view.Document{Layout: layout, Blocks: view.Blocks{folds, table}})
		mustHold(t, page, "more are not shown")
		if len(page) > 1<<20 {
			t.Errorf("layout %d has %d bytes", layout, len(page))
		}
	}
}
