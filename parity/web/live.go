package web

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"runparity/adapters/view"
	"runparity/history"
	"runparity/history/ongoing"
	"runparity/parity/stored"
)

// The live pages read the files of package ongoing. They open the history only for calls that are over.

const (
	// A call that was killed is news for so long, and then joins those that are over.
	interruptedIsNews = 10 * time.Minute
	latestRuns        = 5
)

// callAddress is that of a call while it runs. It comes to lead to what the call has left.
func callAddress(group string) view.Address { return view.LiveAddress.With("id", group) }

// endedAddress is that of a call which has left no stored run, or more to tell than those do.
func endedAddress(group string) view.Address { return view.LiveAddress.With("ended", group) }

var earlierAddress = view.LiveAddress.With("list", "earlier")

func (r *request) live() (*view.Document, error) {
	switch {
	case r.query.Has("id"):
		return r.liveCall(r.query.Get("id"))
	case r.query.Has("ended"):
		return r.endedCall(r.query.Get("ended"))
	}
	calls := r.calls()
	return &view.Document{Name: "Live", Blocks: view.Blocks{
		r.boxOfNow(calls), view.Refreshed{From: earlierAddress, Blocks: r.earlier(calls)},
	}}, nil
}

// calls are masked before a page shortens them: whoever wrote them may not have known this process's secrets.
func (r *request) calls() []*ongoing.Call {
	calls := r.session.Ongoing().Calls()
	for _, call := range calls {
		call.ChangeText(r.session.Secrets.Mask)
	}
	return calls
}

func (r *request) call(group string) *ongoing.Call {
	call := r.session.Ongoing().Find(group)
	if call != nil {
		call.ChangeText(r.session.Secrets.Mask)
	}
	return call
}

func isNews(call *ongoing.Call) bool {
	return call.Running() || call.Interrupted() && time.Since(call.Heard) < interruptedIsNews
}

// boxOfNow is a box that keeps itself current, with what runs now.
func (r *request) boxOfNow(calls []*ongoing.Call) view.Block {
	var blocks view.Blocks
	for _, call := range calls {
		if isNews(call) {
			blocks = append(blocks, shownCall(call).inBrief())
		}
	}
	if r.followed != nil {
		blocks = append(blocks, r.followed.shown().inBrief())
	}
	if len(blocks) == 0 {
		blocks = view.Blocks{view.Faint.Line("Nothing is running. A run, matrix, flaky or check will appear here.")}
	}
	box := view.Refreshed{From: view.LiveAddress, Blocks: blocks}
	// An overview that stays open must not go on saying green once a red run has ended.
	info, err := os.Stat(r.session.HistoryPath())
	if err == nil && !slices.ContainsFunc(calls, (*ongoing.Call).Running) {
		box.Edition = fmt.Sprint(info.ModTime().UnixNano(), "-", info.Size())
		if len(calls) > 0 { // it may have stored nothing
			box.Edition += "-" + calls[0].Group
		}
	}
	return box
}

// earlier lists what is over, so that a run does not just vanish from under a reader's eyes.
func (r *request) earlier(calls []*ongoing.Call) view.Blocks {
	type item struct {
		started time.Time
		row     view.Line
	}
	var items []item
	row := func(started time.Time, state, name view.Phrase, detail string) {
		when := started.Local().Format(time.DateTime)
		items = append(items, item{started, view.Line{state, name, {Text: detail}, {Text: when}}})
	}
	for _, call := range calls {
		if shown := shownCall(call); !isNews(call) {
			row(cmp.Or(call.Started, call.Heard), shown.state, view.Link(shown.title, shown.address), shown.totals())
		}
	}
	for _, run := range r.latestRuns(calls) {
		title := stored.Title(run) + ": " + stored.StampOf(run, r.session.Secrets).Command
		row(run.Started, view.Toned(run.Verdict), view.Link(title, view.RunAddress(run.ID)), run.Counts.String())
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.started.Compare(a.started) })
	table := view.TableOf(items, func(one item) view.Line { return one.row }, "Verdict", "What", "Results", "Started")
	return view.Blocks{view.If(len(items) > 0, view.Heading("Earlier"), table)}
}

// latestRuns are none while a call runs, or the history cannot be read: the other pages say why.
// Those of a call that has a page are left to that, since they are only a part of it.
func (r *request) latestRuns(calls []*ongoing.Call) []*history.Run {
	if slices.ContainsFunc(calls, (*ongoing.Call).Running) {
		return nil
	}
	runs, _ := r.storedRuns(history.Filter{Limit: latestRuns})
	return slices.DeleteFunc(runs, func(run *history.Run) bool {
		return slices.ContainsFunc(calls, func(call *ongoing.Call) bool { return call.Group == run.Group })
	})
}

func (r *request) storedRuns(filter history.Filter) ([]*history.Run, error) {
	past, err := r.history()
	if err != nil {
		return nil, err
	}
	return past.List(filter)
}

// liveCall has a heading with no verdict, since only its box is kept current.
func (r *request) liveCall(group string) (*view.Document, error) {
	var shown watched
	switch call := r.call(group); {
	case group == "":
		return nil, badAddress("It needs id, which the list of Live gives.")
	case group == followedID && r.followed != nil:
		shown = r.followed.shown()
	case call == nil:
		return nil, r.whatIsLeftOf(group)
	case !call.Ended.IsZero():
		return nil, goTo(endedAddress(group))
	default:
		shown = shownCall(call)
	}
	box := view.Refreshed{From: callAddress(group), Blocks: view.Blocks{shown.stateLine(), shown.inFull()}}
	return &view.Document{Name: shown.title, Blocks: view.Blocks{box}}, nil
}

func (r *request) whatIsLeftOf(group string) error {
	runs, err := r.storedRuns(history.Filter{Group: group, Limit: 2})
	switch {
	case err != nil:
		return err
	case len(runs) == 0:
		return goTo(endedAddress(group))
	case len(runs) == 1:
		return goTo(view.RunAddress(runs[0].ID))
	default:
		return goTo(view.GroupAddress(group))
	}
}

func (r *request) endedCall(group string) (*view.Document, error) {
	call := r.call(group)
	if call == nil {
		return nil, notFound("Nothing is kept of this command",
			"It stored no run, as verify and bisect may not, or it is too old. Runs lists all that are stored.")
	} else if call.Ended.IsZero() {
		return nil, goTo(callAddress(group))
	}
	shown := shownCall(call)
	return &view.Document{
		Verdict: view.Verdict{Tone: shown.state.Tone, Text: shown.heading(), Totals: shown.totals(), Source: shown.aside},
		Blocks:  view.Blocks{view.Command{Label: "command", Text: call.Command}, shown.inFull()},
	}, nil
}

// wholeOf is what a stored run's page says of the check, or other call, that the run was only a part of.
func (r *request) wholeOf(run *history.Run) view.Block {
	call := r.call(run.Group)
	if call == nil {
		return nil
	}
	shown := shownCall(call)
	line := view.Line{
		shown.state.Tone.Of("This is only a part of "), view.Link(shown.title, shown.address),
		{Text: ": " + shown.state.Text + "."},
	}
	return view.Blocks{line, view.If(call.Verdict != "", shown.gauges(len(call.Rows)))}
}
