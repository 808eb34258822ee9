package web

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"runparity/adapters/view"
	"runparity/adapters/view/progress"
	"runparity/adapters/view/terminal"
	"runparity/history/ongoing"
)

const (
	briefRows     = 6
	placesBytes   = 60
	briefFailures = 5
	briefBytes    = 200
	openFailures  = 10
)

// watched is a call, or a followed file, as the live pages show it.
type watched struct {
	progress.Snapshot
	title   string
	address view.Address
	state   view.Phrase
	aside   string
	trouble string
	stored  view.Address // of its runs, once they are all there

	until   time.Time // that a row which has not ended has run
	stopped bool      // no such row ever will
}

var (
	running     = view.Busy.Of("running")
	interrupted = view.Warn.Of("interrupted")
)

func shownCall(call *ongoing.Call) watched {
	shown := watched{
		Snapshot: call.Snapshot, title: terminal.Shorten(cmp.Or(call.Command, "An unknown command"), briefBytes),
		address: callAddress(call.Group), trouble: call.Trouble, until: time.Now(), stopped: !call.Running(),
	}
	started := "started " + call.Started.Local().Format(time.DateTime)
	switch {
	case call.Running():
		shown.state, shown.aside = running, "for "+between(call.Started, shown.until)+", "+started
	case call.Interrupted():
		shown.state, shown.until = interrupted, call.Heard
		shown.aside = "last heard of at " + call.Heard.Local().Format(time.DateTime) + ": it was killed, or is suspended"
	default:
		shown.state, shown.address, shown.until = view.Warn.Of("ended"), endedAddress(call.Group), call.Ended
		shown.aside = started + ", and took " + between(call.Started, call.Ended)
		switch {
		case call.Verdict != "":
			shown.state = view.Toned(call.Verdict)
		case call.Condemned():
			shown.state = view.Bad.Of("failed")
		case call.StoppedEarly():
			shown.state = view.Warn.Of("stopped early")
		}
	}
	if shown.stopped && call.Stored {
		shown.stored = view.GroupAddress(call.Group)
	}
	return shown
}

func between(start, end time.Time) string { return max(0, end.Sub(start)).Round(time.Second).String() }

func (w watched) heading() string {
	if w.Verdict == "" {
		return strings.ToUpper(w.state.Text[:1]) + w.state.Text[1:]
	}
	return "Check " + string(w.Verdict)
}

// totals names what did not pass, and counts the tests of all rows.
func (w watched) totals() string {
	var parts []string
	counts := w.Earlier.Counts
	for _, row := range w.Rows {
		counts = counts.Plus(row.Counts)
		if row.IsBad() && (w.Verdict != "" || row.Counts.Failed == 0) {
			parts = append(parts, row.Label+" "+string(row.Verdict))
		}
	}
	if counts.Total() == 0 {
		return terminal.List(parts, briefFailures)
	}
	return terminal.Join("; of the tests, ", terminal.List(parts, briefFailures), counts.String())
}

func (w watched) stateLine() view.Line {
	return view.Line{w.state, {Text: " · " + joined(w.totals(), w.aside)}}
}

func joined(parts ...string) string { return terminal.Join(" · ", parts...) }

// inBrief has no folds, since it stands among those of other pages.
func (w watched) inBrief() view.Block {
	head := view.Line{w.state, {Text: " · "}, view.Link(w.title, w.address), {Text: " · " + w.aside}}
	blocks := view.Blocks{head, w.doubts(), w.gauges(briefRows)}
	shown := w.Failures[:min(len(w.Failures), briefFailures)]
	table := view.TableOf(shown, func(failure progress.Failure) view.Line {
		return view.Line{
			view.Bad.Of(badgeOf(failure)), view.Link(failure.Name, w.address.At(failure.Name)),
			{Text: terminal.Shorten(terminal.FirstLine(failure.Message), briefBytes)}, {Text: placesOf(failure)},
		}
	}, "Status", "Name", "Message", "In")
	more := view.Line{{Text: "More have failed.", Tone: view.Faint, Link: w.address}}
	return append(blocks, table, view.If(len(w.Failures) > len(shown), more))
}

func (w watched) inFull() view.Block {
	var outputs, failures view.Blocks
	for _, row := range w.Rows {
		if row.Output != "" {
			outputs = append(outputs, view.Fold{
				Tone: view.ToneOf(row.Verdict), Badge: string(row.Verdict), Title: "Output of " + row.Label, Aside: row.Reason,
				Open: true, Body: func() view.Blocks { return view.Blocks{view.Code{Text: row.Output}} },
			})
		}
	}
	for at, failure := range w.Failures {
		failures = append(failures, failureFold(failure, at < openFailures))
	}
	more := view.Warn.Line("More have failed than a live page lists. A stored run has them all.")
	return view.Blocks{
		w.doubts(), w.gauges(len(w.Rows)), view.If(w.stored != "", view.Links{view.Link("Its stored runs", w.stored)}),
		view.If(len(outputs)+len(failures) > 0, view.Heading("Failures"), outputs, failures), view.If(w.MoreFailures, more),
	}
}

func (w watched) doubts() view.Block {
	trouble := view.If(w.trouble != "", view.Bad.Line(w.trouble))
	return view.Blocks{trouble, view.Remarks(view.Warn, "Not trusted: ", w.Doubts)}
}

// gauges sums up the oldest of the rows that have ended, and then leaves out the last of all.
func (w watched) gauges(most int) view.Block {
	var gauges view.Panels
	earlier, hidden, left := w.Earlier, w.MoreRows, len(w.Rows)
	for _, row := range w.Rows {
		switch {
		case left > most && row.Verdict != "":
			earlier.Add(row)
			left--
		case len(gauges) < most:
			gauges = append(gauges, w.gauge(row))
		default:
			hidden++
		}
	}
	if earlier.Rows > 0 {
		sum := view.Gauge{State: view.Faint.Of("ended"), Counts: earlier.Counts}
		sum.Label.Text = terminal.Count(earlier.Rows, "earlier run")
		if earlier.Bad > 0 {
			sum.State = view.Bad.Of(fmt.Sprint(earlier.Bad, " did not pass"))
		}
		gauges = append(view.Panels{sum}, gauges...)
	}
	return view.Blocks{gauges, view.If(hidden > 0, view.Faint.Line(fmt.Sprintf("%d more are not shown.", hidden)))}
}

func (w watched) gauge(row progress.Row) view.Gauge {
	gauge := view.Gauge{Label: view.Phrase{Text: row.Label, Link: view.RunAddress(row.Run)}, Counts: row.Counts}
	switch {
	case row.Waits() && w.stopped:
		gauge.State = view.Faint.Of("not started")
	case row.Waits():
		gauge.State = view.Faint.Of("waiting")
	case row.Verdict == "":
		gauge.State, gauge.Unfinished = running, true
		gauge.Aside = joined(between(row.Started, w.until), row.Current)
		if w.stopped {
			gauge.State = interrupted
		}
		if row.Expected > row.Counts.Total() {
			gauge.Expected = row.Expected
		}
	case row.Verdict == progress.Skipped:
		gauge.State = view.Faint.Of(string(row.Verdict))
	case row.Claimed:
		gauge.State = view.Faint.Of("says it " + string(row.Verdict))
	default:
		gauge.State = view.Toned(row.Verdict)
	}
	if row.Verdict != "" {
		gauge.Aside = joined(tookOf(row), runOf(row), row.Reason)
	}
	return gauge
}

// tookOf states no time that is too short to mean anything, such as that of reading a file.
func tookOf(row progress.Row) string {
	const least = 100 * time.Millisecond
	if took := row.Ended.Sub(row.Started); !row.Started.IsZero() && took >= least {
		return terminal.Roughly(took)
	}
	return ""
}

func runOf(row progress.Row) string {
	if row.Run == 0 {
		return ""
	}
	return fmt.Sprint("run ", row.Run)
}

func badgeOf(failure progress.Failure) string {
	if failure.IsError {
		return "error"
	}
	return "failed"
}

func placesOf(failure progress.Failure) string {
	all := strings.Join(failure.In, ", ")
	places := terminal.Shorten(all, placesBytes) // the cells of flaky have long names
	if failure.Times > len(failure.In) || failure.Times > 1 && places != all {
		places += fmt.Sprintf(" (%d times)", failure.Times)
	}
	return places
}

func failureFold(failure progress.Failure, open bool) view.Fold {
	diff := view.Diff{BeforeName: "expected", AfterName: "actual", Before: failure.Expected, After: failure.Actual}
	told := failure.Message != "" || diff.Before != diff.After
	return view.Fold{
		Tone: view.Bad, Badge: badgeOf(failure), Title: failure.Name, Aside: "in " + placesOf(failure), Open: open,
		Body: func() view.Blocks {
			untold := view.Faint.Line("The runner has said no more of it.")
			return view.Blocks{view.Code{Text: failure.Message}, diff, view.If(!told, untold)}
		},
	}
}
