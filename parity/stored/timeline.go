package stored

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/harness"
	"runparity/history"
)

// outcomesShown is how many people see for each cell, unless they give a limit.
const outcomesShown = 10

// Timeline is one test's outcomes over time, by cell. Runs that differ only in their seeds share one.
type Timeline struct {
	Name  string         `json:"name"`
	Suite string         `json:"suite,omitempty"`
	Flaky bool           `json:"flaky"`
	Cells []cellTimeline `json:"cells"`
	shown int
	all   history.Timeline
	stamp view.Stamp  // of its newest run
	next  view.Blocks // the commands to go on with
}

type cellTimeline struct {
	Name     string `json:"name"`
	Runs     int    `json:"runs"`
	Failures int    `json:"failures"`
	// Where the latest failures began or, if they are a flake's, its flaking: see history.Onset.
	Flaking       bool            `json:"flaking,omitzero"`
	MayFollowSeed bool            `json:"mayFollowSeed,omitzero"`
	FirstFailure  *timelineEntry  `json:"firstFailure"`
	PassBefore    *timelineEntry  `json:"passBefore"`
	Outcomes      []timelineEntry `json:"outcomes"`
}

type timelineEntry struct {
	Run           int64         `json:"run"`
	Status        result.Status `json:"status"`
	PassedOnRetry bool          `json:"passedOnRetry,omitzero"`
	DurationMS    *float64      `json:"durationMs,omitzero"`
	Message       string        `json:"message,omitempty"`
	Started       time.Time     `json:"started"`
	Commit        string        `json:"commit,omitempty"`
	Dirty         bool          `json:"dirty,omitzero"`
	Label         string        `json:"label,omitempty"`
	Cell          string        `json:"cell,omitempty"` // with its seeds, if it had any
	Raw           string        `json:"raw"`            // the command that prints its capture
}

// Test follows the test that text names through the runs that fit the filter.
func Test(session *harness.Session, text string, filter history.Filter) (*Timeline, error) {
	past, err := session.ReadHistory()
	if err != nil {
		return nil, err
	}
	defer past.Close()
	name, err := past.FindTest(text)
	if err != nil {
		return nil, err
	}
	return TimelineOf(session, past, name, filter)
}

// ErrNoOutcome is in the error for a test that none of the chosen runs has.
var ErrNoOutcome = errors.New("none of the chosen runs names the test")

// TimelineOf is Test for a name in full, in a history that is open.
func TimelineOf(
	session *harness.Session, past *history.History, name history.TestName, filter history.Filter,
) (*Timeline, error) {
	limit := filter.Limit
	filter.Limit = 0 // a failure may have begun before what is shown
	all, err := past.Timeline(name, filter)
	if err != nil {
		return nil, err
	} else if len(all) == 0 {
		return nil, fmt.Errorf("%w %q: leave out a filter", ErrNoOutcome, name)
	}
	timeline := &Timeline{
		Name: name.Name, Suite: name.Suite, Flaky: all.IsFlaky(), shown: cmp.Or(limit, outcomesShown), all: all,
		next: nextSteps(session, name, all), stamp: StampOf(all[len(all)-1].Run, session.Secrets),
	}
	text := Typed(name)
	raw := func(run int64) string { return session.HistoryCommand("raw", fmt.Sprint(run), "--test", text) }
	for _, inPlace := range all.ByPlace() {
		timeline.Cells = append(timeline.Cells, cellTimelineOf(inPlace, limit, raw))
	}
	return timeline, nil
}

// nextSteps offers bisect where failures began between two commits, and flaky for the newest failure or else run.
func nextSteps(session *harness.Session, name history.TestName, all history.Timeline) view.Blocks {
	run := all[len(all)-1].Run
	for _, outcome := range all {
		if outcome.Failed() {
			run = outcome.Run
		}
	}
	spansCommits := func(inPlace history.Timeline) bool { return inPlace.Onset().SpansCommits() }
	bisect := view.Command{Label: "find the commit", Text: session.OwnCommand("bisect", Typed(name))}
	flaky := cmp.Or(Investigation(session.Root, name, run), session.OwnCommand("flaky", Typed(name)))
	return view.Blocks{
		view.If(slices.ContainsFunc(all.ByPlace(), spansCommits), bisect),
		view.Command{Label: "look for a flake", Text: session.Secrets.Mask(flaky)},
	}
}

func cellTimelineOf(timeline history.Timeline, limit int, raw func(run int64) string) cellTimeline {
	onset := timeline.Onset()
	cell := cellTimeline{
		Name: timeline[0].Run.Place().String(), Runs: len(timeline), Failures: timeline.Failures(),
		FirstFailure: entryOf(onset.Bad, raw), PassBefore: entryOf(onset.Good, raw), Flaking: onset.Flaky,
		MayFollowSeed: onset.MayFollowSeed(),
	}
	for _, outcome := range timeline.Newest(limit) {
		cell.Outcomes = append(cell.Outcomes, *entryOf(&outcome, raw))
	}
	return cell
}

func entryOf(outcome *history.Outcome, raw func(run int64) string) *timelineEntry {
	if outcome == nil {
		return nil
	}
	run := outcome.Run
	entry := &timelineEntry{
		Run: run.ID, Status: outcome.Status, PassedOnRetry: outcome.PassedOnRetry, Message: outcome.Message,
		Started: run.Started.UTC(), Commit: run.Commit, Dirty: run.Dirty, Label: run.Label,
		Raw: raw(run.ID),
	}
	if run.Cell != run.Place() {
		entry.Cell = run.Cell.String()
	}
	if outcome.Duration != nil {
		entry.DurationMS = new(float64(outcome.Duration.Microseconds()) / 1000)
	}
	return entry
}

// How much of the past is shown beside a test that differs or flakes.
const (
	StripLength    = 60
	recentOutcomes = 200
	maxRecentTests = 200
)

// Recent returns the latest outcomes of the first of the named tests.
func Recent(
	past *history.History, names []history.TestName, filter history.Filter,
) (map[history.TestName]history.Timeline, error) {
	filter.Limit = recentOutcomes
	return past.Timelines(names[:min(len(names), maxRecentTests)], filter)
}
