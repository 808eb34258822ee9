package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"runparity/adapters/view"
	"runparity/adapters/view/progress"
	"runparity/adapters/view/terminal"
	"runparity/history/ongoing"
	"runparity/parity/digest"
	"runparity/parity/stored"
)

// overview is the digest, with its pictures.
func (r *request) overview() (*view.Document, error) {
	label, since := r.query.Get("label"), cmp.Or(r.query.Get("since"), digest.UsualPeriod)
	period, err := stored.ParseAge(since)
	if err != nil {
		return nil, badAddress("Its since is wrong. %v.", err)
	}
	quarantine, err := r.Quarantine()
	if err != nil {
		return nil, err
	}
	past, err := r.history()
	if err != nil {
		return nil, err
	}
	now := time.Now()
	options := digest.Options{
		Label: label, Since: now.Add(-period), Now: now, Quarantine: quarantine, HasSuite: r.HasSuite, Overview: true,
	}
	found, err := digest.Of(r.session, past, options)
	var old digest.OldError
	if errors.As(err, &old) {
		options.Since = old.Newest.Add(-period)
		found, err = digest.Of(r.session, past, options)
	}
	switch {
	case errors.Is(err, digest.ErrNoRuns) && label != "":
		return nil, badAddress("No stored run has the label %q. Runs lists them all.", label)
	case errors.Is(err, digest.ErrNoRuns):
		return r.welcome(), nil
	case err != nil:
		return nil, err
	}
	document, calls := found.Document(), r.calls()
	document.Summary = view.Blocks{r.boxOfNow(calls), choices(found, label, since)}
	if !old.Newest.IsZero() {
		outdate(document, since)
		since = fmt.Sprint(int(now.Sub(options.Since).Hours()/24)+1, "d")
	}
	addUntold(document, untold(calls, found, options.Since))
	document.Stamp = view.Stamp{
		Time: now, Commit: stored.ShortCommit(found.Nights[0].Commit, false), Command: r.digestCommand(label, since),
	}
	return document, nil
}

// outdate says that the nights are from before the period. However they ended, nothing shows that all is well now.
func outdate(document *view.Document, since string) {
	line := view.Warn.Line("No run is younger than " + since + ", so these are the newest nights that are stored.")
	qualify(document, "No run in the period. Before it: ", line)
}

// qualify sets words before the digest's verdict, which is then not green, and the reason below it.
func qualify(document *view.Document, words string, reason view.Block) {
	if document.Verdict.Tone == view.Good {
		document.Verdict.Tone = view.Warn
	}
	document.Verdict.Text = words + document.Verdict.Text
	document.Summary = append(document.Summary, reason)
}

// untold returns the calls of a period whose trouble the history lacks: one that was cut short or broke parity, in
// a judged night or after them all, and a check with a failed phase that stores no run and has not run again.
func untold(calls []*ongoing.Call, judged *digest.Digest, since time.Time) (found []watched) {
	nights := judged.Nights
	newest := slices.MaxFunc(nights, func(a, b digest.Night) int { return a.Started.Compare(b.Started) }).Started
	isJudged := func(row progress.Row) bool {
		return slices.ContainsFunc(nights, func(night digest.Night) bool { return slices.Contains(night.Runs, row.Run) })
	}
	ranAgain := map[string]bool{}
	for _, call := range calls {
		condemned := call.Condemned() && judged.Green // a red digest names the tests that differ
		isUntold := (call.Interrupted() || call.StoppedEarly() || condemned || call.Trouble != "") &&
			(call.Heard.After(newest) || slices.ContainsFunc(call.Rows, isJudged))
		for _, phase := range call.Rows {
			if call.Verdict != "" && phase.Verdict != progress.Skipped && !ranAgain[phase.Label] {
				ranAgain[phase.Label], isUntold = true, isUntold || phase.IsBad() && phase.Run == 0
			}
		}
		if isUntold && call.Heard.After(since) {
			found = append(found, shownCall(call))
		}
	}
	return found
}

func addUntold(document *view.Document, calls []watched) {
	if len(calls) == 0 {
		return
	}
	lines := view.Each(calls, func(call watched) view.Block {
		return view.Line{
			view.Warn.Of("The history does not tell all of "), view.Link(call.title, call.address),
			{Text: ": " + joined(call.state.Text, call.totals(), call.trouble)},
		}
	})
	words := ""
	if document.Verdict.Tone == view.Good {
		words = terminal.Count(len(calls), "call") + " did not pass. By the stored runs alone: "
	}
	qualify(document, words, lines)
}

func choices(found *digest.Digest, label, since string) view.Block {
	var labels view.Links
	for _, night := range found.Nights {
		if night.Label != "" && len(found.Nights) > 1 {
			only := view.OverviewAddress.With("label", night.Label).With("since", since)
			labels = append(labels, view.Link("Only "+night.Label, only))
		}
	}
	if label != "" {
		labels = view.Links{view.Link("All labels", view.OverviewAddress.With("since", since))}
	}
	fields := []view.Field{{Name: "label", Label: "Label", Value: label}, {Name: "since", Label: "Period", Value: since}}
	return view.Blocks{view.Form{To: view.OverviewAddress, Fields: fields, Button: "Show"}, labels}
}

func (r *request) digestCommand(label, since string) string {
	words := []string{"digest"}
	if label != "" {
		words = append(words, "--label", label)
	}
	if since != digest.UsualPeriod {
		words = append(words, "--since", since)
	}
	return r.session.HistoryCommand(words...)
}

// runCommand is what fills an empty history.
func (r *request) runCommand() view.Command {
	run := r.session.OwnCommand("run")
	if !r.HasSuite {
		run += " -- YOUR TEST COMMAND"
	}
	return view.Command{Label: "run the tests", Text: run}
}

// welcome is for an empty history.
func (r *request) welcome() *view.Document {
	return &view.Document{Name: "No runs are stored yet", Blocks: view.Blocks{
		r.boxOfNow(r.calls()),
		view.Plain.Line("Run your tests through runparity in another terminal, and load this page again."),
		r.runCommand(),
		view.Command{Label: "or import a log", Text: r.session.HistoryCommand("import", "FILE")},
	}}
}
