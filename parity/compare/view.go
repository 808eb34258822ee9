package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// maxLabelBytes is how much of a name or a command heads a row, where room is short.
const maxLabelBytes = 500

// Document is the answer, what broke, and then what did not. It fits one screen, and in Markdown one comment.
func (c *Comparison) Document() *view.Document {
	groups := c.Groups()
	headline := terminal.Shorten(c.headline(groups), 2*maxLabelBytes)
	head := view.Document{
		Layout:  view.Rows,
		Verdict: view.Verdict{Tone: view.GoodIf(c.Holds()), Text: headline},
		Summary: c.sides(),
	}
	sections := c.sections(groups)
	fitted := func(r room, more ...section) view.Later {
		return func() view.Blocks { return r.fit(&head, slices.Concat(sections, more)) }
	}
	screen := oneScreen
	if c.Scrolls {
		screen = fewScreens
	}
	document := head
	document.Blocks = view.Blocks{
		view.Only{In: view.Screen, Show: fitted(screen)},
		view.Only{In: view.Markdown, Show: fitted(oneComment, c.captureSection())},
		view.Only{In: view.FullText | view.HTML, Show: view.Each(sections, section.inFull)},
		view.Only{In: view.HTML, Show: view.Blocks{c.retries(), c.captureSection().inFull()}},
	}
	return &document
}

func (c *Comparison) sections(groups []Group) []section {
	changes := func(heading string, belongs func(Change) bool) section {
		own := slices.DeleteFunc(slices.Clone(groups), func(group Group) bool { return !belongs(group.Change) })
		byKind := foldAlike(own, func(Group) bool { return true })
		return section{heading, []form{
			c.rows(own, whole), c.rows(FoldByRule(own), usual), c.rows(byKind, usual), c.rows(byKind, terse),
		}}
	}
	harmless := func(class Class) func(Change) bool {
		return func(one Change) bool { return one.Class == class && !one.Frozen }
	}
	var probed []string
	if c.Probed > 0 && len(c.Findings) == 0 {
		probed = []string{"Probes: no finding in " + terminal.Count(c.Probed, "altered capture") + "."}
	}
	return []section{
		changes("What broke", Change.Breaks),
		c.crashOfBoth(),
		{"", []form{formOf(probed, func(text string) view.Block { return view.Plain.Line(text) })}},
		{"What will break it next", []form{formOf(c.Findings, findingFold)}},
		changes("Recovered", harmless(Recovered)),
		changes("Added", harmless(Added)),
		changes("Allowed", func(one Change) bool { return one.Allowed != nil }),
		c.footnotes(),
	}
}

func (c *Comparison) rows(groups []Group, shown detail) form {
	list := formOf(groups, func(group Group) view.Block { return c.row(group, shown) })
	list.entries = func(i int) int { return 1 + len(groups[i].Alike) }
	return list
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
		if sum.Score != nil && *sum.Score != (Score{}) {
			score = sum.Score.String()
		}
		if name != "" {
			name = terminal.Shorten(name, maxLabelBytes)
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
	return view.Blocks{
		view.Only{In: view.Terminal, Show: lines}, view.Only{In: view.Markdown, Show: table},
		view.Only{In: view.HTML, Show: c.gauges()},
	}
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

// captureSection is a table for a page. Where that is too long, it keeps the first captures.
func (c *Comparison) captureSection() section {
	const fewCaptures = 20
	var forms []form
	for _, most := range []int{len(c.Captures), len(c.Captures), fewCaptures} {
		shown := c.Captures[:min(most, len(c.Captures))]
		left := len(c.Captures) - len(shown)
		table := view.Blocks{captureTable(shown), view.If(left > 0, oneComment.leftOut(left))}
		row, entries := func(int) view.Block { return table }, func(int) int { return len(c.Captures) }
		forms = append(forms, form{1, row, entries})
	}
	if !c.hasNamedCaptures() {
		forms = []form{{}}
	}
	return section{terminal.Count(len(c.Captures), "capture"), forms}
}

func captureTable(captures []Capture) view.Block {
	side := func(summary Summary) view.Phrase {
		if summary.Crash != nil {
			return view.Bad.Of("the parser " + summary.Crash.Reason)
		}
		return view.Plain.Of(summary.Counts.String())
	}
	row := func(one Capture) view.Line {
		return view.Line{{Text: one.Name}, side(one.Before), side(one.After), {Text: cmp.Or(string(one.Witness), "none")}}
	}
	return view.TableOf(captures, row, "capture", "before", "after", "witness")
}

func stderrOf(crash *external.Crash) view.Block {
	if crash == nil {
		return nil
	}
	return view.Code{Label: "stderr", Text: strings.TrimSpace(crash.Stderr)}
}

// crashOfBoth shows the first capture that neither parser could read.
func (c *Comparison) crashOfBoth() section {
	at := slices.IndexFunc(c.Captures, func(one Capture) bool { return one.Crashed })
	if at < 0 {
		return section{forms: []form{{}}}
	}
	side := func(badge string, crash *external.Crash) view.Block {
		if crash == nil {
			return nil
		}
		body := func() view.Blocks { return view.Blocks{stderrOf(crash)} }
		return view.Fold{Tone: view.Bad, Badge: badge, Title: "the parser " + crash.Reason, Open: true, Body: body}
	}
	one := c.Captures[at]
	both := func(one Capture) view.Block {
		return view.Blocks{side("before", one.Before.Crash), side("after", one.After.Crash)}
	}
	return section{"Crashes on " + brief(one.Name), []form{formOf([]Capture{one}, both)}}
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
		Aside: "in " + fewNames(f.Captures, maxNamedCaptures), Open: true, Body: body,
	}
}

// footnotes puts notices about allowances first, so that a screen leaves them out last.
func (c *Comparison) footnotes() section {
	var notes []view.Block
	warnings := c.warnings()
	general := len(warnings) - len(c.Notices)
	for _, text := range slices.Concat(warnings[general:], warnings[:general]) {
		notes = append(notes, view.Line{view.Warn.Of("Warning: "), {Text: text}})
	}
	for _, note := range c.Notes {
		notes = append(notes, view.Faint.Line("Note: "+note))
	}
	if len(c.Masked) > 0 {
		notes = append(notes, view.Faint.Line("Masked: "+strings.Join(c.Masked, ", ")))
	}
	return section{forms: []form{formOf(notes, func(note view.Block) view.Block { return note })}}
}
