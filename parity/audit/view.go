package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/fixtures/awkward/suites"
	"runparity/parity/compare"
	"runparity/parity/loglines"
)

// What one screen has room for.
const (
	linesOnScreen    = 3
	reasonsOnScreen  = 10
	dialectsOnScreen = 4
)

// findingsOnScreen says how many of n findings get their log lines in 40 rows. The others get one row each.
func findingsOnScreen(n int) int {
	const rows, rowsOfAFinding = 32, linesOnScreen + 3
	return (rows - n) / (rowsOfAFinding - 1)
}

// Document is the score and the findings of one parser, or a table of several.
func (r *Result) Document() *view.Document {
	if len(r.Parsers) > 1 {
		return r.table()
	}
	row := r.Parsers[0]
	verdict := view.Verdict{Tone: view.GoodIf(r.Clean()), Text: row.headline()}
	return &view.Document{Layout: view.Listing, Verdict: verdict, Blocks: row.blocks()}
}

func (row *Row) headline() string {
	if row.Unread != "" {
		return "Nothing was judged: " + row.Unread
	}
	found := "No finding"
	if len(row.Findings) > 0 {
		found = terminal.Count(len(row.Findings), "finding")
	}
	if n := row.falseGreens(); n > 0 {
		found += ", " + terminal.Count(n, "false green")
	}
	return fmt.Sprintf("%s: %d of %d recordings are read rightly", found, row.Right, row.Judged)
}

func (row *Row) falseGreens() (n int) {
	for _, finding := range row.Findings {
		if finding.Severity == FalseGreen {
			n++
		}
	}
	return n
}

// onlyRemark keeps a parser that is asked for little from looking like one that is asked for all.
func (row *Row) onlyRemark() string {
	if row.GivesOnly == "" {
		return ""
	}
	return " (only " + row.GivesOnly + ")"
}

func (row *Row) blocks() view.Blocks {
	if row.Unread != "" {
		return view.Blocks{view.Code{Text: strings.TrimSpace(row.said)}}
	}
	// Colour hides the whole log from a parser, and no line shows more than another.
	shown := slices.DeleteFunc(slices.Clone(row.Findings), func(f *Finding) bool {
		return f.About == suites.Colour.About && f.Severity > Crash
	})
	reads := func(most int) view.Line {
		return view.Line{view.Faint.Of("It reads "), {Text: terminal.List(row.Dialects, most) + row.onlyRemark()}}
	}
	inFull := findingsOnScreen(len(shown))
	rest := view.Later(func() view.Blocks {
		table := view.TableOf(shown[inFull:], (*Finding).cells)
		table.Bare = true
		return view.Blocks{view.Line{}, table, view.Faint.Line("-r full shows their lines.")}
	})
	sensitive := "Sensitive to " + strings.Join(row.Sensitive, " and ") + ": the same run then reads differently."
	leftOut := fmt.Sprintf("It also reads a part of %s: if that is no chance, add --runner.",
		terminal.List(row.LeftOut, dialectsOnScreen))
	lacks := "It was loaded without modules that are not installed: " + terminal.List(row.Lacks, dialectsOnScreen)
	return view.Blocks{
		view.Only{In: view.Screen, Show: reads(dialectsOnScreen), Else: reads(len(row.Dialects))},
		view.Each(shown, (*Finding).fold).OnScreen(inFull, rest),
		view.If(len(row.Sensitive) > 0, view.Line{}, view.Warn.Line(sensitive)),
		view.If(len(row.LeftOut) > 0, view.Faint.Line(leftOut)),
		view.If(len(row.Lacks) > 0, view.Faint.Line(lacks)),
	}
}

func (f *Finding) where() string {
	if len(f.Dialects) == 1 {
		return "in " + f.Dialects[0]
	}
	return fmt.Sprintf("in %s, and %d more", f.Dialects[0], len(f.Dialects)-1)
}

func (f *Finding) cells() view.Line {
	return view.Line{{Text: f.About}, view.Bad.Of(f.Severity.String()), {Text: f.where()}}
}

func (f *Finding) fold() view.Block {
	log := func(most int) view.Block { return view.Code{Text: strings.Join(f.lines.Best(most).Numbered(), "\n")} }
	body := func() view.Blocks {
		return view.Blocks{
			view.Plain.Line(f.sentence()),
			view.Only{In: view.Screen, Show: log(linesOnScreen), Else: view.Blocks{
				view.Only{In: view.HTML, Show: view.Later(f.beside), Else: log(len(f.lines))},
				view.If(len(f.Dialects) > 1, view.Fact{Label: "in", Text: strings.Join(f.Dialects, ", ")}),
				view.Fact{Label: "saved in", Text: strings.Join(f.Saved, ", ")},
			}},
		}
	}
	return view.Fold{
		Tone: view.Bad, Badge: f.Severity.String(), Mark: view.Bad.Line(f.Severity.String()), Title: f.About,
		Aside: f.where(), Open: true, Body: body,
	}
}

// beside sets the lines against what the parser made of them.
func (f *Finding) beside() view.Blocks {
	first := f.faults[0]
	// A recording is in memory, and so cannot fail to be read.
	rows, _ := loglines.Rows(capture.Bytes(first.in.console), nil, loglines.Excerpt{Lines: f.lines, Tone: view.Warn})
	truth := "the truth"
	if f.About == readTwice.About {
		truth = "the parser, at first"
	}
	return view.Blocks{view.Beside{
		view.Log{Label: view.Plain.Line(first.in.name()), Rows: slices.Concat(rows...)},
		compare.Readings(f.reading("the parser", f.Got), f.reading(truth, f.Want)),
	}}
}

// reading takes a status, or any other words about the finding's test.
func (f *Finding) reading(reader, said string) view.Line {
	subject := view.Plain.Of(cmp.Or(f.Test, "the whole run"))
	switch status, _ := result.ParseStatus(said); said {
	case status.String():
		return view.Line{{Text: reader}, view.Toned(status), subject}
	case nothing:
		return view.Line{{Text: reader}, view.Faint.Of(nothing), subject}
	default:
		return view.Line{{Text: reader}, {Text: said}, {}}
	}
}

func (f *Finding) sentence() string {
	const most = 100
	test, got := terminal.Shorten(f.Test, most), terminal.Shorten(f.Got, most)
	switch {
	case f.Severity == Crash:
		return f.Got
	case f.About == readTwice.About:
		return fmt.Sprintf("the parser first says %s, and then %s", terminal.Shorten(f.Want, most), got)
	case f.Test == "":
		return fmt.Sprintf("the run: %s, but the parser says %s", f.Want, got)
	case f.Want == f.Test:
		return fmt.Sprintf("%q gets the id %q", test, got)
	case f.Severity == WrongText:
		return fmt.Sprintf("%q failed with %q, but the parser says %q", test, f.Want, got)
	case f.Want == nothing:
		return fmt.Sprintf("%q is no test, but the parser says %s", test, got)
	default:
		return fmt.Sprintf("%q: %s, but the parser says %s", test, f.Want, got)
	}
}
