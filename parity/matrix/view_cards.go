package matrix

import (
	"cmp"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/causes"
	"runparity/parity/compare"
	"runparity/parity/stored"
)

// How many names a list has room for.
const (
	maxNamedCells = 8
	inBrief       = 4
	onPage        = 1000
)

func (m *Matrix) changeCard(entry causes.Cause[Change]) view.Block {
	change, tests := entry.Members[0], testsOf(entry, testOfChange)
	card := view.Fold{Tone: change.Allowed.Tone(true), Badge: change.Cause, Open: change.Allowed == nil}
	card.Title = change.title()
	if len(tests) > 1 {
		card.Title = titleOfMany(terminal.Count(len(tests), "test"), entry.Text)
	}
	switch {
	case change.Cause == Flaky:
		card.Aside = "a rerun of the same cell disagreed"
	case change.Reruns > 0:
		card.Aside = "the same in " + terminal.Count(change.Reruns, "rerun")
	}
	usual, odd := change.Shown[0].String(), change.Shown[1].String()
	state := func(one stateInCells) view.Block { return view.Fact{Label: one.state, Text: one.cells} }
	card.Body = func() view.Blocks {
		return view.Blocks{
			members(tests), view.Each(change.byState(), state), view.Fact{Label: "why", Text: change.Detail},
			view.Fact{Label: "new", Text: change.since}, allowance(change.Allowed, change.Refused),
			compare.Evidence(change.Test, change.Differences, usual, odd),
			onlyOnPage(compare.FirstFailure(usual, change.inShown[0]), compare.FirstFailure(odd, change.inShown[1]),
				m.outputs[change.subject()]),
			m.pastOf(tests, odd, usual),
		}
	}
	return card
}

func (c Change) title() string {
	if c.Test != nil {
		return cmp.Or(c.Test.FullName(), c.Name)
	}
	return cmp.Or(c.Name, "the run as a whole")
}

// sinceBaseline lists what broke first.
func (m *Matrix) sinceBaseline(listed listing, broke []causes.Cause[compare.Group]) view.Blocks {
	section := func(heading string, belongs func(compare.Group) bool) view.Block {
		return view.Each(listed.baselineEntries(belongs), m.baselineCard).Under(heading + " since " + m.Baseline.Before)
	}
	return view.Blocks{
		view.Each(broke, m.baselineCard).Under("What broke since " + m.Baseline.Before),
		section("No longer failing", func(g compare.Group) bool { return g.Welcome }),
		section("Recovered", func(g compare.Group) bool { return g.Class == compare.Recovered }),
		section("Added", func(g compare.Group) bool { return g.Class == compare.Added }),
		section("Allowed", func(g compare.Group) bool { return g.Allowed != nil }),
	}
}

func (m *Matrix) baselineCard(entry causes.Cause[compare.Group]) view.Block {
	group, tests := entry.Members[0], testsOf(entry, testOfGroup)
	card := group.Fold(terminal.List(group.Captures, maxNamedCells), nil)
	if len(tests) > 1 {
		card.Title = titleOfMany(terminal.Count(testsIn(entry), "test")+group.WhatHappened(), entry.Text)
	}
	card.Body = func() view.Blocks {
		return view.Blocks{
			members(tests),
			view.If(!strings.Contains(card.Title, group.Detail), view.Fact{Label: "why", Text: group.Detail}),
			view.Fact{Label: "witness", Text: string(group.Witness)}, view.Fact{Label: "replaced by", Text: group.ReplacedBy},
			allowance(group.Allowed, group.Refused),
			compare.Evidence(group.After, group.Differences, "before", "after"),
			onlyOnPage(compare.FirstFailure("before", group.Before), compare.FirstFailure("after", group.After), group.Outputs),
			m.pastOf(tests, group.Cell),
		}
	}
	return card
}

// testsIn counts namesakes, for which one group stands, each.
func testsIn(entry causes.Cause[compare.Group]) (count int) {
	for _, group := range entry.Members {
		if testOfGroup(group) != nil {
			count += group.Times
		}
	}
	return count
}

func testsOf[T any](entry causes.Cause[T], test func(T) *result.Test) (tests []*result.Test) {
	for _, member := range entry.Members {
		if test(member) != nil {
			tests = append(tests, test(member))
		}
	}
	return tests
}

func titleOfMany(tests, cause string) string {
	const maxCauseBytes = 100
	if cause == "" {
		return tests
	}
	return tests + ": " + terminal.Shorten(strings.Join(strings.Fields(cause), " "), maxCauseBytes)
}

// members names the tests of an entry that has several. What follows it in a card is of the first.
func members(tests []*result.Test) view.Block {
	named := func(most int) view.Block { return view.Fact{Label: "tests", Text: namesOf(tests, most)} }
	return view.If(len(tests) > 1, view.Only{In: view.HTML, Show: named(onPage), Else: named(inBrief)})
}

func namesOf(tests []*result.Test, most int) string {
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = cmp.Or(test.FullName(), test.ID)
	}
	return terminal.List(names, most)
}

func allowance(allowed, refused *compare.Allowance) view.Block {
	if refused != nil {
		return view.Fact{Label: "not allowed", Text: "no allowance covers a crash or an incomplete run: " + refused.Why()}
	}
	return view.Fact{Label: "allowed", Text: allowed.Why()}
}

// pastOf shows what the history knows of an entry's tests, and of a lone one its nights in the cells in question.
func (m *Matrix) pastOf(tests []*result.Test, cells ...string) view.Blocks {
	blocks := view.Blocks{m.Timelines.KnownFlakes(tests...)}
	if len(tests) == 1 {
		name := history.NameOf(tests[0])
		blocks = append(blocks, stored.Nights(name, m.Timelines[name], cells...))
	}
	return blocks
}

func (m *Matrix) quarantineTable() view.Block {
	row := func(one causes.Cause[*result.Test]) view.Line {
		return view.Line{{Text: namesOf(one.Members, inBrief)}, {Text: one.Text}}
	}
	table := view.TableOf(m.quarantines(), row, "test", "reason")
	table.Filtered = true
	return view.If(len(m.Quarantined) > 0, view.Heading("Quarantined, and still failing"), table)
}
