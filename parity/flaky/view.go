package flaky

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/harness/runners/plan"
	"runparity/parity/chance"
)

const (
	maxMessages = 3
	maxNamed    = 5 // of the further tests with one cause
)

// Document is what an investigation or the history shows.
func (r *Result) Document() *view.Document {
	verb := "rule"
	if r.CleanRuns == 1 {
		verb = "rules"
	}
	ruledOut := fmt.Sprintf("%s %s out a failure rate above %.0f%% (95%% confidence) for a test that is not listed, "+
		"in the cell where it ran most. A rarer failure needs a higher --repeat.",
		terminal.Count(r.CleanRuns, "clean run"), verb, percentRuledOut(r.CleanRuns))
	unmade := fmt.Sprintf("The budget ended with %s of the plan not made: raise --budget, or name a test.",
		terminal.Count(r.Unmade, "run"))
	tone := view.GoodIf(!r.Fails())
	if tone == view.Good && (r.Unmade > 0 || len(r.Findings) > 0) {
		tone = view.Warn
	}
	return &view.Document{
		Layout:  view.Cards,
		Verdict: view.Verdict{Tone: tone, Text: r.headline(), Source: r.source()},
		Blocks: view.Blocks{
			view.Each(r.groups(), card),
			view.If(r.StoredRuns == 0 && r.Tests > len(r.Findings), r.triedTable(), view.Plain.Line(ruledOut)),
			view.If(r.Unmade > 0, view.Warn.Line(unmade)),
			view.Remarks(view.Plain, "Note: ", r.Notes),
		},
	}
}

func (r *Result) triedTable() view.Block {
	table := view.TableOf(r.Tried, func(one Attempt) view.Line {
		runs, tone := terminal.Count(one.Runs, "run"), view.Plain
		if one.Runs == 0 {
			runs, tone = "not tried", view.Faint
		}
		return view.Line{tone.Of(one.What), tone.Of(runs), tone.Of(one.How)}
	}, "varied", "runs", "how")
	return view.If(len(r.Tried) > 0, table)
}

func (r *Result) source() string {
	if r.StoredRuns > 0 {
		return "from " + terminal.Count(r.StoredRuns, "stored run") +
			"; flaky means both outcomes on the same sources in the same cell, or a pass on retry"
	}
	var cells []string
	for _, cell := range r.Cells {
		cells = append(cells, fmt.Sprintf("%s %d×", cell.Cell, cell.Runs))
	}
	return fmt.Sprintf("%s watched in %s (%v); with nothing varied, the suite ran in %s",
		terminal.Count(r.Tests, "test"), terminal.Count(r.Runs, "run"), rounded(r.Took), strings.Join(cells, ", "))
}

func (r *Result) headline() string {
	if len(r.Findings) == 0 && r.Unmade > 0 {
		return "No flake was seen before the budget ended"
	} else if len(r.Findings) == 0 {
		return "No flake was seen"
	}
	var parts []string
	counts := map[string]int{}
	for _, finding := range r.Findings {
		parts = append(parts, finding.badge())
		counts[finding.badge()]++
	}
	parts = plan.Unique(parts)
	for i, badge := range parts {
		parts[i] = fmt.Sprint(counts[badge], " ", badge)
	}
	if r.StoredRuns > 0 && counts[quarantined] > 0 {
		return fmt.Sprintf("%s, %d quarantined", terminal.Count(len(r.Findings), "flaky test"), counts[quarantined])
	} else if r.StoredRuns > 0 {
		return terminal.Count(len(r.Findings), "flaky test")
	}
	return terminal.Count(len(r.Findings), "test") + " failed: " + strings.Join(parts, ", ")
}

const quarantined = "quarantined"

func (f *Finding) badge() string {
	switch {
	case f.Quarantined != nil:
		return quarantined
	case f.Undecided:
		return "undecided"
	case f.Provoked != "":
		return string(f.Kind) + " (provoked)"
	default:
		return string(f.Kind)
	}
}

// card shows the tests of one cause by one of them: that which has the shortest command.
func card(group []*Finding) view.Block {
	length := func(f *Finding) int { return cmp.Or(len(f.Reproduce), math.MaxInt32) }
	f := slices.MinFunc(group, func(a, b *Finding) int { return length(a) - length(b) })
	var others []string
	for _, other := range group {
		if other != f {
			others = append(others, other.Test.FullName())
		}
	}
	title, tone := f.Test.FullName(), view.Bad
	if len(others) > 0 {
		title += fmt.Sprintf(" and %d more", len(others))
	}
	if f.Quarantined != nil || f.Provoked != "" {
		tone = view.Warn
	}
	body := func() view.Blocks { return f.facts(others) }
	return view.Fold{Tone: tone, Badge: f.badge(), Title: title, Aside: f.figures(), Open: true, Body: body}
}

func (f *Finding) figures() string {
	interval, runs := f.Interval(), terminal.Count(f.Runs, "run")
	failsPlainly := len(f.Cells) > 0 && f.Cells[0].Failures > 0
	switch {
	case !failsPlainly && f.With.Runs > 0 && f.Kind != Mode:
		runs += " with its cause"
	case len(f.Cells) > 1 && f.Cell != capture.Cell{}:
		runs += " in " + f.Cell.String()
	}
	return fmt.Sprintf("failed %d of %s (95%% interval %.0f%% to %.0f%%)",
		f.Failures, runs, 100*interval[0], 100*interval[1])
}

func (f *Finding) facts(others []string) view.Blocks {
	note := func(text string) view.Block { return view.Fact{Label: "note", Text: text} }
	tests := func(label string, tests []*result.Test) view.Block {
		return view.Fact{Label: label, Text: strings.Join(f.namesOf(tests), " and ")}
	}
	reproduce := "reproduce"
	if f.Reproduced.Runs > 0 {
		reproduce += fmt.Sprintf(" (failed %d of %s)", f.Reproduced.Failures, terminal.Count(f.Reproduced.Runs, "run"))
	}
	shown := min(len(f.Messages), maxMessages)
	if f.With.Runs > 0 {
		shown = 1 // the cause says more than further messages would
	}
	more := len(f.Messages) - shown
	return view.Blocks{
		view.If(!strings.Contains(f.Test.FullName(), f.Test.File), view.Fact{Label: "file", Text: f.Test.File}),
		view.Fact{Label: "likewise", Text: terminal.List(others, maxNamed)},
		view.If(f.Quarantined != nil, view.Fact{Label: string(f.Kind), Text: "quarantined: " + f.Quarantined.Why()}),
		tests("fails after", f.Polluters), tests("unless cleaned up by", f.Cleaners),
		tests("passes only after", f.Needs), tests("fails together with", f.Partners),
		view.Fact{Label: "cause", Text: f.Cause},
		view.Fact{Label: "condition", Text: f.Condition},
		view.Fact{Label: "provoked", Text: f.Provoked},
		view.Fact{Label: "failures", Text: f.tallies()},
		view.If(len(f.Strip) > 1 && (f.Mixed() || f.With.Runs == 0), f.runs()), f.past,
		view.Each(f.Messages[:shown], func(message Message) view.Block {
			return view.Code{Label: terminal.Count(message.Count, "time"), Text: message.Text}
		}),
		view.If(more > 0 && f.With.Runs == 0, note(terminal.Count(more, "further message")+" in -r json")),
		view.If(f.Undecided, note("its cause was not established: name it, or raise --budget or --limit")),
		view.Each(f.Notes, note),
		view.Command{Label: reproduce, Text: f.Reproduce},
	}
}

// runs is the order of the outcomes in one call, of which a calendar has only one mark.
func (f *Finding) runs() view.Block {
	strip := view.StripOf("runs", f.Strip)
	return view.Only{In: view.HTML, Show: view.Fact{Label: "runs, oldest first", Text: strip.Line().String()}, Else: strip}
}

func (f *Finding) tallies() string {
	var tallies []string
	count := func(name string, tally chance.Tally) {
		if tally.Runs > 0 {
			tallies = append(tallies, fmt.Sprintf("%s %d/%d", name, tally.Failures, tally.Runs))
		}
	}
	count("with its cause", f.With)
	count("without", f.Without)
	for _, cell := range f.Cells {
		count(cell.Cell.String(), cell.Tally)
	}
	count("varied", f.Varied)
	count("alone", f.Alone)
	return strings.Join(tallies, ", ")
}

// namesOf names the tests that a finding depends on, or their files where no more is known.
func (f *Finding) namesOf(tests []*result.Test) (names []string) {
	for _, test := range tests {
		if f.ByFile {
			names = append(names, test.File)
		} else {
			names = append(names, test.FullName())
		}
	}
	return names
}
