package digest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/stored"
)

// The room of a page. Labels share the rows, down to the least.
const (
	mostPictured                = 8 // labels
	nightsPlotted, nightsInGrid = 60, 30
	mostRows, leastRows         = 200, 25
)

// overview is the pictures of each series, those of a red one first.
type overview struct {
	pictures []view.Blocks
	leftOut  int // labels
}

func (r *reader) overviewOf(judged []*series) (o overview) {
	isGreen := func(s *series) bool {
		return !slices.ContainsFunc(r.digest.Failing, func(f Failure) bool { return f.Label == s.label() }) &&
			!slices.ContainsFunc(r.digest.Incomplete, func(gap Gap) bool { return gap.Label == s.label() })
	}
	// Runs with no label are somebody's tries, and do not take the place of the nights.
	isUnlabelled := func(s *series) bool { return s.label() == "" }
	shown := putLast(putLast(judged, isUnlabelled), isGreen)
	shown = shown[:min(len(shown), mostPictured)]
	for _, s := range shown {
		heading := view.If(len(judged) > 1, view.Heading(r.digest.labelOf(s.label())))
		o.pictures = append(o.pictures, view.Blocks{heading, s.pictures(max(leastRows, mostRows/len(shown)))})
	}
	o.leftOut = len(judged) - len(shown)
	return o
}

func putLast(all []*series, is func(*series) bool) []*series {
	return append(slices.DeleteFunc(slices.Clone(all), is), only(all, is)...)
}

// around sets the entries after the first label's pictures, so that neither pushes the other far down.
func (o overview) around(entries view.Block) view.Block {
	if len(o.pictures) == 0 {
		return entries
	}
	others := view.Each(o.pictures[1:], func(pictures view.Blocks) view.Block { return pictures })
	leftOut := "Not pictured: " + terminal.Count(o.leftOut, "more label") + ". --label shows any one."
	return view.Blocks{o.pictures[0], entries, others, view.If(o.leftOut > 0, view.Faint.Line(leftOut))}
}

func (s *series) pictures(rows int) view.Blocks {
	inPeriod := func(one night) bool { return !one.newest().Started.Before(s.Since) }
	ofPeriod := len(s.nights) - slices.IndexFunc(s.nights, inPeriod)
	first := len(s.nights) - min(ofPeriod, nightsPlotted)
	var moments []view.Moment
	for at := first; at <= s.last(); at++ {
		moments = append(moments, s.momentOf(at))
	}
	nights, earlier := s.nights[first:], max(0, len(moments)-nightsInGrid)
	grid, leftOut := s.grid(nights[earlier:], moments[earlier:], rows)
	legend := "✓ passed, ✕ failed, ! did both, – skipped or unclear."
	if leftOut > 0 {
		legend += " Left out: " + terminal.Count(leftOut, "more test") + "."
	}
	if ofPeriod > nightsInGrid {
		legend += fmt.Sprintf(" Of the period's %d nights, the grid has the newest %d and the plots %d.",
			ofPeriod, nightsInGrid, len(nights))
	}
	if slices.ContainsFunc(moments, func(moment view.Moment) bool { return moment.Doubt != "" }) {
		legend += " A night under ? is incomplete or untrusted."
	}
	return view.Blocks{s.plots(nights, moments), grid, view.Faint.Line(legend)}
}

// momentOf leads to the first red run of a night, or to the call that made it beside others.
func (s *series) momentOf(at int) view.Moment {
	one := s.nights[at]
	moment, lead := stored.MomentOf(one.newest()), one.newest()
	if red := slices.IndexFunc(one.counted, isRed); red >= 0 {
		lead = one.counted[red]
	}
	moment.Link = view.RunAddress(lead.ID)
	if slices.ContainsFunc(one.counted, func(run *history.Run) bool { return run != lead && run.Group == lead.Group }) {
		moment.Link = view.GroupAddress(lead.Group)
	}
	if gaps, _ := s.gapsOf(at); len(gaps) > 0 {
		moment.Doubt = terminal.Shorten(oneLine(gaps[0].why), mostBytes)
	}
	return moment
}

func (s *series) plots(nights []night, moments []view.Moment) view.Panels {
	plot := func(title string, spell func(float64) string, pointOf func(night) view.Point) view.Plot {
		var points []view.Point
		for _, one := range nights {
			points = append(points, pointOf(one))
		}
		return view.Plot{Title: title, Moments: moments, Series: []view.Series{{Points: points}}, Spell: spell}
	}
	flaked := map[*history.Run]int{}
	for _, flake := range s.digest.Flaky {
		if flake.series == s {
			for _, run := range flake.failedIn {
				flaked[run]++
			}
		}
	}
	failures := plot("Failures", func(n float64) string { return fmt.Sprintf("%.0f", n) }, night.failures)
	failures.Bars = true
	percent := func(rate float64) string { return fmt.Sprintf("%.3g%%", rate) }
	flakes := plot("Flake rate", percent, func(one night) view.Point { return one.flakeRate(flaked) })
	seconds := func(n float64) string { return duration(int64(n * 1000)) }
	durations := plot("Duration", seconds, s.durationOf)
	if !slices.ContainsFunc(durations.Series[0].Points, func(point view.Point) bool { return point.Known }) {
		return view.Panels{failures, flakes}
	}
	return view.Panels{failures, flakes, durations}
}

// failures are those of the whole runs. Those of a rerun count where they are the only ones.
func (n night) failures() view.Point {
	whole, all := 0, 0
	for _, run := range n.counted {
		all += run.Counts.Failed
		if !run.Partial {
			whole += run.Counts.Failed
		}
	}
	return view.Point{Value: float64(cmp.Or(whole, all)), Known: true, Tone: view.GoodIf(all == 0)}
}

// flakeRate is the percentage of a night's passes and failures in which a flake failed.
func (n night) flakeRate(flaked map[*history.Run]int) view.Point {
	flakes, results := 0, 0
	for _, run := range n.all() {
		flakes, results = flakes+flaked[run], results+run.Counts.Passed+run.Counts.Failed
	}
	return view.Point{Value: 100 * float64(flakes) / float64(max(1, results)), Known: results > 0}
}

// durationOf adds up a night's cells and shards, without their repeats.
func (s *series) durationOf(one night) view.Point {
	var total time.Duration
	for _, run := range one.firstRuns() {
		total += s.suiteTime(run)
	}
	return view.Point{Value: total.Seconds(), Known: total > 0}
}
