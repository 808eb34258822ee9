package pages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/compare"
	"runparity/parity/matrix"
	"runparity/parity/render"
)

const (
	maxListed        = 50
	maxNamedCaptures = 8
)

// Comparison describes the outcome of diff, verify or reporter.
func Comparison(sheet Sheet, c *compare.Comparison) {
	sheet.Title(verdictTone(c.Holds()), render.Headline(c), "")
	sides(sheet, c)
	changes(sheet, c, "", nil)
	for i, finding := range c.Findings {
		if i == 0 {
			sheet.Heading("What will break it next")
		}
		sheet.Card(markup.Card{Tone: changeTone(true, finding.Allowed), Badge: finding.Perturbation, Title: finding.Finding, Open: true}, func() {
			facts(sheet, "in", terminal.List(finding.Captures, maxNamedCaptures), "what happens", finding.Example, "allowed", finding.Allowed.Why(), "shrunk to", finding.Shrunk)
		})
	}
	captures(sheet, c.Captures)
	footnotes(sheet, render.Warnings(c), c.Notes, c.Masked)
}

// sides names what was compared. It has only the columns that one of them fills.
func sides(sheet Sheet, c *compare.Comparison) {
	var before, after result.Counts
	for _, one := range c.Captures {
		before, after = before.Plus(one.Before.Counts), after.Plus(one.After.Counts)
	}
	columns, rows := []string{"side"}, [][]markup.Cell{{{Text: "before"}}, {{Text: "after"}}}
	add := func(column, before, after string) {
		columns = append(columns, column)
		rows[0], rows[1] = append(rows[0], markup.Cell{Text: before}), append(rows[1], markup.Cell{Text: after})
	}
	add("source", c.Before, c.After)
	if before.Total()+after.Total() > 0 {
		add("read", before.String(), after.String())
	}
	if before, after := render.Scores(c); before != nil || after != nil {
		add("against the witness", scoreText(before), scoreText(after))
	}
	if c.Before == "" {
		rows = rows[1:]
	}
	sheet.Table(columns, rows)
}

func scoreText(score *compare.Score) string {
	if score == nil {
		return "no witness"
	}
	return score.String()
}

// changes lists what broke first.
func changes(sheet Sheet, c *compare.Comparison, since string, records map[string]matrix.Record) {
	groups := render.Groups(c)
	for _, section := range []struct {
		heading string
		holds   func(render.Group) bool
	}{
		{"What broke", func(g render.Group) bool { return g.Breaks() && g.Class != compare.Fixed }},
		{"No longer failing", func(g render.Group) bool { return g.Breaks() && g.Class == compare.Fixed }},
		{"Recovered", func(g render.Group) bool { return g.Class == compare.Recovered }},
		{"Added", func(g render.Group) bool { return g.Class == compare.Added }},
		{"Allowed", func(g render.Group) bool { return g.Allowed != nil }},
	} {
		headed := false
		for _, group := range groups {
			if section.holds(group) {
				if !headed {
					sheet.Heading(section.heading + since)
				}
				headed = true
				change(sheet, group, records)
			}
		}
	}
}

func change(sheet Sheet, group render.Group, records map[string]matrix.Record) {
	card := markup.Card{
		Tone: changeTone(group.Class.Breaks(), group.Allowed), Badge: string(group.Class),
		Title: render.Title(group.Change), Aside: terminal.List(group.Captures, maxNamedCaptures), Open: group.Breaks(),
	}
	sheet.Card(card, func() {
		if !strings.Contains(card.Title, group.Detail) {
			sheet.Fact("why", group.Detail)
		}
		facts(sheet, "witness", string(group.Witness), "replaced by", group.ReplacedBy, "allowed", group.Allowed.Why(), "shrunk to", group.Shrunk)
		if group.Crash != nil && group.Crash.Stderr != "" {
			sheet.Block("stderr", group.Crash.Stderr)
		}
		for _, d := range group.Differences {
			sheet.Diff(d.Field, "before", "after", d.Before, d.After)
		}
		if group.Differences == nil && group.After != nil && group.After.Status == result.Failed {
			failure(sheet, group.After)
		}
		record(sheet, cmp.Or(group.After, group.Before), group.Cell, records)
	})
}

func failure(sheet Sheet, test *result.Test) {
	shape := test.Shape()
	if text := strings.TrimSpace(cmp.Or(shape.Message, shape.Description, shape.Trace)); text != "" {
		sheet.Block("failure", text)
	}
	if shape.Expected != shape.Actual {
		sheet.Diff("value", "expected", "actual", shape.Expected, shape.Actual)
	}
}

func record(sheet Sheet, test *result.Test, cell string, records map[string]matrix.Record) {
	if test == nil {
		return
	}
	known := records[test.Key()]
	if known.Flaky {
		sheet.Fact("known to be flaky", fmt.Sprintf("%d failures in its last %s", known.Failures, terminal.Count(known.Runs, "run")))
	}
	// The cell in question, and any other where the outcome has changed.
	for _, name := range slices.Sorted(maps.Keys(known.Strips)) {
		strip := known.Strips[name]
		if changed := len(slices.Compact(slices.Clone(strip))) > 1; len(strip) > 1 && (name == cell || changed && !slices.Equal(strip, known.Strips[cell])) {
			sheet.Strip("in "+name, strip)
		}
	}
}

func captures(sheet Sheet, all []compare.Capture) {
	if len(all) == 0 || all[0].Name == "" {
		return
	}
	side := func(summary compare.Summary) markup.Cell {
		if summary.Crash != nil {
			return markup.Cell{Text: "the parser " + summary.Crash.Reason, Tone: markup.Bad}
		}
		return markup.Cell{Text: summary.Counts.String()}
	}
	var rows [][]markup.Cell
	for _, one := range all[:min(len(all), maxListed)] {
		rows = append(rows, []markup.Cell{{Text: one.Name}, side(one.Before), side(one.After), {Text: cmp.Or(string(one.Witness), "none")}})
	}
	sheet.Heading(terminal.Count(len(all), "capture"))
	sheet.Table([]string{"capture", "before", "after", "witness"}, rows)
	if len(all) > maxListed {
		sheet.Note(markup.Plain, fmt.Sprintf("%d more are not listed.", len(all)-maxListed))
	}
}

func footnotes(sheet Sheet, warnings, notes, masked []string) {
	for _, warning := range firstOf(warnings) {
		sheet.Note(markup.Warn, "Warning: "+warning)
	}
	for _, note := range firstOf(notes) {
		sheet.Note(markup.Plain, "Note: "+note)
	}
	if len(masked) > 0 {
		sheet.Note(markup.Plain, "Masked: "+strings.Join(masked, ", "))
	}
	sheet.End()
}

func firstOf(remarks []string) []string {
	if len(remarks) <= maxListed {
		return remarks
	}
	return append(remarks[:maxListed:maxListed], fmt.Sprintf("%d more are not shown; -r json has them all.", len(remarks)-maxListed))
}

// facts shows each label that has a text after it.
func facts(sheet Sheet, labelsAndTexts ...string) {
	for i := 0; i < len(labelsAndTexts); i += 2 {
		if text := labelsAndTexts[i+1]; text != "" {
			sheet.Fact(labelsAndTexts[i], text)
		}
	}
}

func verdictTone(good bool) markup.Tone {
	if good {
		return markup.Good
	}
	return markup.Bad
}

func changeTone(breaks bool, allowed *compare.Allowance) markup.Tone {
	if allowed != nil {
		return markup.Warn
	}
	return verdictTone(!breaks)
}
