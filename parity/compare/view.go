package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// The most that one screen shows of changes that break parity, and of any other list.
const (
	breakingOnScreen = 20
	harmlessOnScreen = 10
)

// Document is the answer, what broke, and then what did not.
func (c *Comparison) Document() *view.Document {
	groups := c.Groups()
	section := func(heading string, most int, belongs func(Change) bool) view.Block {
		own := slices.DeleteFunc(slices.Clone(groups), func(group Group) bool { return !belongs(group.Change) })
		more := view.Line{{Text: "  "}, view.SeeFull(len(own) - most)}
		return view.Each(own, c.changeFold).OnScreen(most, more).Under(heading)
	}
	probed := "Probes: no finding in " + terminal.Count(c.Probed, "altered capture") + "."
	return &view.Document{
		Layout:  view.Rows,
		Verdict: view.Verdict{Tone: view.GoodIf(c.Holds()), Text: c.headline()},
		Summary: c.sides(),
		Blocks: view.Blocks{
			section("What broke", breakingOnScreen, Change.Breaks),
			c.crashOfBoth(),
			view.If(c.Probed > 0 && len(c.Findings) == 0, view.Line{}, view.Plain.Line(probed)),
			view.Each(c.Findings, findingFold).Under("What will break it next"),
			section("Recovered", harmlessOnScreen, func(one Change) bool { return one.Class == Recovered }),
			section("Added", harmlessOnScreen, func(one Change) bool { return one.Class == Added }),
			section("Allowed", harmlessOnScreen, func(one Change) bool { return one.Allowed != nil }),
			c.footnotes(),
			view.Only{In: view.Pages, Show: view.If(c.hasNamedCaptures(), c.captureTable())},
		},
	}
}

func (c *Comparison) hasNamedCaptures() bool { return len(c.Captures) > 0 && c.Captures[0].Name != "" }

// sides names what was compared, and who judged it. A terminal has room for a side's score or its counts.
func (c *Comparison) sides() view.Blocks {
	var lines view.Blocks
	var rows []view.Line
	line := func(label, text string) view.Line {
		return view.Line{{Text: "  "}, view.Faint.Of(fmt.Sprintf("%-8s", label)), {Text: text}}
	}
	add := func(label, name string, sum Summary) {
		read, score := "", ""
		if sum.Counts.Total() > 0 {
			read = sum.Counts.String()
		}
		if sum.Score != nil {
			score = sum.Score.String()
		}
		if name != "" {
			lines = append(lines, line(label, strings.TrimSuffix(name+": "+cmp.Or(score, read), ": ")))
			read, score = sum.Counts.String(), cmp.Or(score, "no witness")
			rows = append(rows, view.Line{{Text: label}, {Text: name}, {Text: read}, {Text: score}})
		}
	}
	before, after := c.sums()
	add("before", c.Before, before)
	add("after", c.After, after)
	if c.hasNamedCaptures() {
		over := terminal.Count(len(c.Captures), "capture")
		if len(c.Captures) == 1 {
			over = c.Captures[0].Name
		}
		lines = append(lines, line("over", over+"; witness: "+c.witnessNames()))
	}
	table := view.Grid(rows, "side", "source", "read", "against the witness")
	return view.Blocks{view.Only{In: view.Terminal, Show: lines, Else: table}}
}

// witnessNames says how many captures each witness judged, unless one judged all.
func (c *Comparison) witnessNames() string {
	var names []string
	judged := map[string]int{}
	for _, one := range c.Captures {
		name := cmp.Or(string(one.Witness), "none")
		names = union(names, name)
		judged[name]++
	}
	for i, name := range names {
		if len(names) > 1 {
			names[i] = fmt.Sprintf("%s (%d)", name, judged[name])
		}
	}
	return strings.Join(names, ", ")
}

func (c *Comparison) captureTable() view.Block {
	side := func(summary Summary) view.Phrase {
		if summary.Crash != nil {
			return view.Bad.Of("the parser " + summary.Crash.Reason)
		}
		return view.Plain.Of(summary.Counts.String())
	}
	row := func(one Capture) view.Line {
		return view.Line{{Text: one.Name}, side(one.Before), side(one.After), {Text: cmp.Or(string(one.Witness), "none")}}
	}
	return view.Blocks{
		view.Heading(terminal.Count(len(c.Captures), "capture")),
		view.TableOf(c.Captures, row, "capture", "before", "after", "witness"),
	}
}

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
		Tone: g.Allowed.Tone(g.Class.Breaks()), Badge: string(g.Class), Title: g.title(), Aside: aside,
		Open: g.Breaks(), Body: body,
	}
}

func (c *Comparison) changeFold(group Group) view.Block {
	var tags []string
	if captures := len(c.Captures); len(group.Captures) == captures && captures > 1 {
		tags = append(tags, fmt.Sprintf("in all %d captures", captures))
	} else if captures > 1 || group.Crash != nil && group.Capture != "" {
		tags = append(tags, "in "+terminal.List(group.Captures, maxNamedCaptures))
	}
	if group.Times > len(group.Captures) {
		tags = append(tags, fmt.Sprintf("%d times", group.Times))
	}
	if group.Witness != "" {
		tags = append(tags, "by "+string(group.Witness))
	}
	return group.Fold(strings.Join(tags, "; "), func() view.Blocks {
		return view.Blocks{
			moreCaptures(group.Captures), remark("replaced by ", group.ReplacedBy), remark("allowed: ", group.Allowed.Why()),
			stderrOf(group.Crash), view.Only{
				In: view.Terminal, Show: view.If(group.Crash == nil, group.briefEvidence()),
				Else: Evidence(group.After, group.Differences, "before", "after"),
			},
			remark("shrunk to ", group.Shrunk),
		}
	})
}

// moreCaptures names on a page those that the head of a fold has no room for.
func moreCaptures(names []string) view.Block {
	fact := view.Fact{Label: "in", Text: terminal.List(names, 10*maxNamedCaptures)}
	return view.Only{In: view.Pages, Show: view.If(len(names) > maxNamedCaptures, fact)}
}

func remark(label, text string) view.Block {
	return view.If(text != "", view.Line{view.Faint.Of(label), {Text: text}})
}

// briefEvidence is what a terminal has room for.
func (c Change) briefEvidence() view.Block {
	if c.Differences == nil && c.Class == Regressed && c.After != nil {
		shape := c.After.Shape()
		first, _, _ := strings.Cut(strings.TrimSpace(shape.Message), "\n")
		values := view.Diff{Label: "expected → actual", Before: shape.Expected, After: shape.Actual}
		return view.Blocks{remark("", brief(first)), values}
	}
	return view.Each(c.Differences, func(d Difference) view.Block {
		switch {
		case d.Field == "totals" || d.Field == "verdict":
			return remark(d.Field+": ", d.Before+" → "+d.After)
		case c.Class.Breaks():
			return d.diff("", "")
		default:
			inBrief := remark(d.Field+": ", brief(cmp.Or(d.After, "no longer: "+d.Before)))
			return view.Only{In: view.Screen, Show: inBrief, Else: d.diff("", "")}
		}
	})
}

// Evidence shows in full how two sides differ or, if only their statuses do, how the test failed.
func Evidence(test *result.Test, differences []Difference, before, after string) view.Block {
	if differences != nil || test == nil || test.Status != result.Failed {
		return view.Each(differences, func(d Difference) view.Block { return d.diff(before, after) })
	}
	shape := test.Shape()
	return view.Blocks{
		view.Code{Label: "failure", Text: strings.TrimSpace(cmp.Or(shape.Message, shape.Description, shape.Trace))},
		Difference{"value", shape.Expected, shape.Actual}.diff("expected", "actual"),
	}
}

func (d Difference) diff(before, after string) view.Diff {
	return view.Diff{Label: d.Field, BeforeName: before, AfterName: after, Before: d.Before, After: d.After}
}

func brief(text string) string {
	const most = 100
	if runes := []rune(text[:min(len(text), 4*most+4)]); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

func stderrOf(crash *external.Crash) view.Block {
	if crash == nil {
		return nil
	}
	return view.Code{Label: "stderr", Text: strings.TrimSpace(crash.Stderr)}
}

// crashOfBoth shows the first capture that neither parser could read.
func (c *Comparison) crashOfBoth() view.Block {
	at := slices.IndexFunc(c.Captures, func(one Capture) bool { return one.Crashed })
	if at < 0 {
		return nil
	}
	side := func(badge string, crash *external.Crash) view.Block {
		if crash == nil {
			return nil
		}
		body := func() view.Blocks { return view.Blocks{stderrOf(crash)} }
		return view.Fold{Tone: view.Bad, Badge: badge, Title: "the parser " + crash.Reason, Open: true, Body: body}
	}
	one := c.Captures[at]
	heading := view.Heading("Crashes on " + one.Name)
	return view.Blocks{heading, side("before", one.Before.Crash), side("after", one.After.Crash)}
}

func findingFold(f Finding) view.Block {
	body := func() view.Blocks {
		example := view.Fact{Label: "what happens", Text: f.Example}
		return view.Blocks{
			moreCaptures(f.Captures), view.Only{In: view.Pages, Show: example, Else: remark("", brief(f.Example))},
			remark("allowed: ", f.Allowed.Why()), remark("shrunk to ", f.Shrunk),
		}
	}
	return view.Fold{
		Tone: f.Allowed.Tone(true), Badge: f.Perturbation, Title: f.Finding,
		Aside: "in " + terminal.List(f.Captures, maxNamedCaptures), Open: true, Body: body,
	}
}

func (c *Comparison) footnotes() view.Block {
	warning := func(text string) view.Block { return view.Line{view.Warn.Of("Warning: "), {Text: text}} }
	warnings := c.warnings()
	// Notices about allowances come last, and are never left out.
	general := len(warnings) - len(c.Notices)
	left := general - harmlessOnScreen
	return view.Blocks{
		view.If(len(warnings)+len(c.Notes)+len(c.Masked) > 0, view.Line{}),
		view.Each(warnings[:general], warning).OnScreen(harmlessOnScreen),
		view.Each(warnings[general:], warning),
		view.Only{In: view.Screen, Show: view.If(left > 0, view.Line{view.SeeFull(left)})},
		view.Each(c.Notes, func(note string) view.Block { return view.Faint.Line("Note: " + note) }),
		view.If(len(c.Masked) > 0, view.Faint.Line("Masked: "+strings.Join(c.Masked, ", "))),
	}
}
