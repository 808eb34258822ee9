package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/parity/loglines"
)

// detail is how much a row shows.
type detail int

const (
	terse detail = iota // where room is short
	usual
	whole
)

// linesOfLog is how many lines of the log a terminal shows for one row.
var linesOfLog = [...]int{terse: 2, usual: 3, whole: loglines.Most}

// Tone is how a change is shown that this allowance, if there is one, lets keep parity.
func (a *Allowance) Tone(breaks bool) view.Tone {
	if a != nil {
		return view.Warn
	}
	return view.GoodIf(!breaks)
}

// Fold is the head of a group, for any layout.
func (g Group) Fold(aside string, body view.Later) view.Fold {
	return view.Fold{
		Tone: g.Allowed.Tone(g.needsAllowance()), Badge: string(g.label()), Title: g.title(), Aside: aside,
		Open: g.Breaks(), Body: body,
	}
}

func (c *Comparison) row(group Group, shown detail) view.Block {
	tests, captures := group.extent()
	var tags []string
	if all := len(c.Captures); len(captures) == all && all > 1 {
		tags = append(tags, fmt.Sprintf("in all %d captures", all))
	} else if all > 1 || group.Crash != nil && group.Capture != "" {
		tags = append(tags, "in "+fewNames(captures, maxNamedCaptures))
	}
	if group.Times > 1 && group.Alike == nil {
		tags = append(tags, fmt.Sprintf("%d times", group.Times))
	}
	if group.Witness != "" {
		tags = append(tags, "by "+string(group.Witness))
	}
	if group.Frozen {
		tags = append(tags, "frozen")
	}
	row := group.Fold(strings.Join(tags, "; "), func() view.Blocks {
		flakes := c.Pasts.KnownFlakes(group.tests()...)
		return view.Blocks{
			group.examples(), moreCaptures(captures), remark("allowed: ", group.Allowed.Why()), stderrOf(group.Crash),
			view.If(group.Crash == nil, group.evidence(shown)),
			view.Only{In: view.HTML, Show: c.pageOf(group.Change), Else: group.quoted(shown)},
			remark("shrunk to ", group.Shrunk), view.If(group.needsAllowance(), remark(flakes.Label+": ", flakes.Text)),
		}
	})
	row.Links = c.links(group.Change)
	if group.Alike != nil {
		row.Title = group.titleOfMany(tests)
	} else if group.rename != nil && shown != whole {
		row.Title = group.bothIDs() + group.WhatHappened()
	}
	if shown != whole {
		row.Title = terminal.Shorten(row.Title, maxLabelBytes)
	}
	return row
}

func (g Group) titleOfMany(n int) string {
	switch {
	case g.renamedInItsStatus():
		return terminal.Count(n, "test") + ": " + g.rename.how()
	case g.rename != nil:
		return terminal.Count(n, "test") + g.WhatHappened() + ": " + g.rename.how()
	case g.isOfTest():
		return terminal.Count(n, "test") + g.WhatHappened()
	case g.Name != "":
		return terminal.Count(n, "JSON difference")
	default:
		return g.Detail
	}
}

// bothIDs gives a long start that the old and the new id share only once.
func (c Change) bothIDs() string {
	const longStart = 40
	from := shortlyBeforeTheyPart(c.Name, c.ReplacedBy)
	if from < longStart {
		return brief(c.Name) + " → " + brief(c.ReplacedBy)
	}
	return brief(c.Name[:from]) + brief(c.Name[from:]) + " → …" + brief(c.ReplacedBy[from:])
}

func shortlyBeforeTheyPart(a, b string) int {
	const lead = 15
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	from := max(0, shared-lead)
	for from > 0 && !utf8.RuneStart(a[from]) {
		from--
	}
	return from
}

// examples names the first of many. The evidence below is that of the very first.
func (g Group) examples() view.Block {
	switch {
	case g.Alike == nil:
		return nil
	case g.rename != nil:
		return remark("such as ", g.bothIDs())
	case g.Name == "":
		return remark("such as in ", g.Capture)
	}
	names := brief(g.Name)
	for _, other := range g.Alike {
		if utf8.RuneCountInString(names+other.Name) > briefRunes {
			break
		} else if other.Name != g.Name {
			names += ", " + other.Name
		}
	}
	return remark("such as ", names)
}

// moreCaptures names on a page those that the head of a fold has no room for.
func moreCaptures(names []string) view.Block {
	fact := view.Fact{Label: "in", Text: terminal.List(names, 10*maxNamedCaptures)}
	namesAll := fewNames(names, maxNamedCaptures) == strings.Join(names, ", ")
	return view.Only{In: view.Pages, Show: view.If(!namesAll, fact)}
}

func remark(label, text string) view.Block {
	return view.If(text != "", view.Line{view.Faint.Of(label), {Text: text}})
}

func (c Change) quoted(shown detail) view.Block {
	if c.Allowed != nil && shown != whole {
		return nil
	}
	few, onPage := c.Lines.Best(linesOfLog[shown]).Numbered(), c.Lines.Numbered()
	if shown == terse {
		onPage = few
	}
	line := func(row string) view.Block { return view.Faint.Line(strings.ReplaceAll(row, "\t", "  ")) }
	code := view.Code{Label: cmp.Or(c.Capture, "log"), Text: strings.Join(onPage, "\n")}
	return view.Only{In: view.Terminal, Show: view.Each(few, line), Else: code}
}

const longDifference = 1000 // bytes

func (c Change) evidence(shown detail) view.Block {
	if shown == terse {
		return c.terseEvidence()
	}
	// A page that is nearly full leaves out diffs, but not this line.
	isLong := func(d Difference) bool { return len(d.Before)+len(d.After) > longDifference }
	lead := view.Only{In: view.HTML, Show: view.If(slices.ContainsFunc(c.Differences, isLong), c.terseEvidence())}
	inFull := view.Blocks{lead, Evidence(c.After, c.Differences, "before", "after")}
	return view.Only{In: view.Terminal, Show: c.briefEvidence(), Else: inFull}
}

// briefEvidence is what a terminal has room for.
func (c Change) briefEvidence() view.Block {
	if c.Differences == nil && c.Class == Regressed && c.After != nil {
		shape := c.After.Shape()
		values := view.Diff{Label: "expected → actual", Before: shape.Expected, After: shape.Actual}
		return view.Blocks{c.terseEvidence(), values}
	}
	return view.Each(c.Differences, func(d Difference) view.Block {
		switch {
		case d.isOneWord():
			return remark(d.Field+": ", d.Before+" → "+d.After)
		case c.Class.Breaks():
			return d.diff("", "")
		default:
			inBrief := remark(d.Field+": ", brief(cmp.Or(d.After, "no longer: "+d.Before)))
			return view.Only{In: view.Screen, Show: inBrief, Else: d.diff("", "")}
		}
	})
}

func (d Difference) isOneWord() bool {
	return d.Field == "totals" || d.Field == "verdict" || d.Field == StatusWordField
}

// terseEvidence has one line for each of the first fields that differ.
func (c Change) terseEvidence() view.Block {
	const maxFields = 3
	if c.Differences == nil && c.Class == Regressed && c.After != nil {
		return remark("", brief(terminal.FirstLine(c.After.Shape().Message)))
	}
	return view.Each(c.Differences[:min(len(c.Differences), maxFields)], func(d Difference) view.Block {
		if d.isOneWord() {
			return remark(d.Field+": ", brief(d.Before)+" → "+brief(d.After))
		}
		return remark(d.Field+": ", d.whereTheyPart())
	})
}

// whereTheyPart quotes both values, from shortly before their first difference.
func (d Difference) whereTheyPart() string {
	const most = 45
	from := shortlyBeforeTheyPart(d.Before, d.After)
	part := func(text string) string {
		text = terminal.Shorten(text[from:], most)
		if from > 0 {
			text = "…" + text
		}
		return `"` + text + `"`
	}
	return part(d.Before) + " → " + part(d.After)
}

// Evidence shows in full how two sides differ or, if only their statuses do, how the test failed.
func Evidence(test *result.Test, differences []Difference, before, after string) view.Block {
	if differences != nil || test == nil || test.Status != result.Failed {
		return view.Each(differences, func(d Difference) view.Block { return d.diff(before, after) })
	}
	return failure("failure", test.Shape())
}

func failure(label string, shape result.Shape) view.Block {
	return view.Blocks{
		view.Code{Label: label, Text: strings.TrimSpace(cmp.Or(shape.Message, shape.Description, shape.Trace))},
		Difference{"value", shape.Expected, shape.Actual}.diff("expected", "actual"), traceFold(shape),
	}
}

func (d Difference) diff(before, after string) view.Diff {
	return view.Diff{Label: d.Field, BeforeName: before, AfterName: after, Before: d.Before, After: d.After}
}

const briefRunes = 100

func brief(text string) string {
	if runes := []rune(text[:min(len(text), 4*briefRunes+4)]); len(runes) > briefRunes {
		return string(runes[:briefRunes]) + "…"
	}
	return text
}
