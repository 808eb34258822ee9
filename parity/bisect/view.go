package bisect

import (
	"fmt"
	"math"
	"strings"
	"time"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

const (
	filesShown   = 6
	subjectBytes = 60
	reasonBytes  = 120
)

// Document is the commit or the range, and the runs that show it.
func (r *Result) Document() *view.Document {
	tried := view.TableOf(r.Tried, r.row, "commit", "subject", "the test")
	tried.Filtered = true
	return &view.Document{
		Layout:  view.Cards,
		Verdict: r.verdict(),
		Blocks: view.Blocks{
			view.If(r.Reason != "", view.Plain.Line(sentence(r.Reason))),
			view.If(r.Good != "" || r.Message != "", r.card()),
			view.If(len(r.Tried) > 0, view.Heading("Commits tried, oldest first"), tried),
			view.Remarks(view.Plain, "Note: ", r.Notes),
			view.If(r.Next != "" && len(r.Tried) > 0, view.Line{}),
			view.Command{Label: "go on with", Text: r.Next},
		},
	}
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func (r *Result) verdict() view.Verdict {
	way := "the suite"
	if r.Alone {
		way = "the test alone"
	}
	source := fmt.Sprintf("%s at %s", terminal.Count(r.Runs, "run"), terminal.Count(len(r.Tried), "commit"))
	if r.Good == "" {
		return view.Verdict{Tone: view.Bad, Text: "Nothing was established about " + r.name, Source: source}
	}
	source = fmt.Sprintf("%.0f%% confidence, from %s; the search ran %s", math.Floor(100*r.Confidence), source, way)
	began := "began to fail"
	switch {
	case r.Added && r.Commit != "" && r.Flaky:
		began = "was added flaky"
	case r.Added && r.Commit != "":
		began = "was added failing"
	case r.Flaky:
		began = "began to flake"
	}
	tone, place := view.Plain, "at "+r.badShort // the search went well, but the test is broken
	if r.Commit == "" {
		tone = view.Warn
		place = fmt.Sprintf("in %s..%s (%s)", r.goodShort, r.badShort, terminal.Count(r.Commits, "commit"))
	}
	return view.Verdict{Tone: tone, Text: r.name + " " + began + " " + place, Source: source}
}

func (r *Result) card() view.Block {
	fold := view.Fold{Tone: view.Bad, Badge: "failure", Title: r.name, Open: true, Body: r.facts}
	if r.Commit != "" {
		fold.Badge, fold.Title = r.badShort, r.Subject
		fold.Aside = r.Author + ", " + r.Date.Format(time.DateOnly)
	}
	return fold
}

func (r *Result) facts() view.Blocks {
	good, bad := r.tried(r.Good), r.tried(r.Bad)
	return view.Blocks{
		view.Fact{Label: "changed", Text: terminal.List(r.Files, filesShown)},
		view.Code{Label: "message", Text: r.Message},
		view.If(r.Good != "",
			view.Fact{Label: "at " + good.short, Text: good.outcome().Text},
			view.Fact{Label: "at " + bad.short, Text: bad.outcome().Text}),
		view.Command{Label: "suite", Text: r.Command},
		view.If(r.Cell != "pipe", view.Fact{Label: "cell", Text: r.Cell}),
	}
}

func (r *Result) row(one Tried) view.Line {
	return view.Line{
		{Text: one.short, Bold: one.Commit == r.Commit}, view.Plain.Of(terminal.Shorten(one.Subject, subjectBytes)),
		one.outcome(),
	}
}

func (t Tried) outcome() view.Phrase {
	switch {
	case t.NotRun == noSuchTest:
		return view.Faint.Of("is not there")
	case t.Runs == 0:
		return view.Warn.Of("did not run: " + terminal.Shorten(t.NotRun, reasonBytes))
	case t.Failures == 0:
		return view.Good.Of("passed " + terminal.Count(t.Runs, "run"))
	default:
		return view.Bad.Of(fmt.Sprintf("failed %d of %s", t.Failures, terminal.Count(t.Runs, "run")))
	}
}
