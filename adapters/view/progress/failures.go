package progress

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

const (
	maxFailures     = 50
	maxFailureLines = 24
	maxFailureBytes = 2000
	maxPlaces       = 6
)

// Failure is a test that failed, or an error outside any. Its text is that of the first time.
type Failure struct {
	Name             string
	IsError          bool     `json:",omitzero"`
	Message          string   `json:",omitzero"` // empty until the runner tells it
	Expected, Actual string   `json:",omitzero"`
	In               []string // the first few labels
	Times            int

	previewed *result.Test // whose text is still to come
}

// brief also lets go of the output that a text was cut from.
func brief(text string) string {
	text = view.Excerpt(strings.Trim(text, "\n"), maxFailureLines, maxLineBytes)
	return strings.Clone(terminal.Shorten(text, maxFailureBytes))
}

func failureOf(test *result.Test) Failure {
	shape := test.Shape()
	message := cmp.Or(shape.Message, shape.Description)
	if strings.Contains(shape.Trace, strings.TrimSpace(message)) {
		message = ""
	}
	return Failure{
		Name:    strings.Clone(shortLine(cmp.Or(test.FullName(), test.ID))),
		Message: brief(message + "\n" + shape.Trace), Expected: brief(shape.Expected), Actual: brief(shape.Actual),
	}
}

// noteFailure also takes back a preview that the finished test overturns.
func (bar *Bar) noteFailure(event result.Event) {
	if event.Kind == result.RunErred && bar.hasRoom() {
		name := strings.Clone(shortLine(event.Error.String()))
		bar.failures = append(bar.failures, Failure{Name: name, IsError: true, Message: brief(event.Error.Trace)})
	}
	if event.Kind != result.TestPreviewed && event.Kind != result.TestFinished {
		return
	}
	at := bar.previewOf(event.Test)
	if event.Test.Status != result.Failed {
		if at >= 0 {
			bar.failures = slices.Delete(bar.failures, at, at+1)
		}
		return
	}
	if at < 0 {
		if !bar.hasRoom() {
			return
		}
		at, bar.failures = len(bar.failures), append(bar.failures, Failure{})
	}
	bar.failures[at] = failureOf(event.Test)
	if event.Kind == result.TestPreviewed {
		bar.failures[at].previewed = event.Test
	}
}

func (bar *Bar) previewOf(test *result.Test) int {
	return slices.IndexFunc(bar.failures, func(failure Failure) bool { return failure.previewed == test })
}

// hasRoom lets one more in than a snapshot takes, which then says that there are more.
func (bar *Bar) hasRoom() bool { return len(bar.failures) <= maxFailures }

// gather adds a bar's failures. One that other bars had too is listed once.
func (s *Snapshot) gather(bar *Bar) {
	others, label := len(s.Failures), shortLine(bar.row.Label)
	for _, failure := range bar.failures {
		at := slices.IndexFunc(s.Failures[:others], func(known Failure) bool { return known.Name == failure.Name })
		if at < 0 { // within a run, one name may be two tests, or one that was retried
			at = slices.IndexFunc(s.Failures, func(known Failure) bool {
				return known.Name == failure.Name && known.Message == failure.Message
			})
		}
		if at < 0 && len(s.Failures) == maxFailures {
			s.MoreFailures = true
			continue
		} else if at < 0 {
			failure.previewed = nil
			at, s.Failures = len(s.Failures), append(s.Failures, failure)
		}
		known := &s.Failures[at]
		known.Times++
		if len(known.In) < maxPlaces && !slices.Contains(known.In, label) {
			known.In = append(known.In, label)
		}
	}
	s.MoreFailures = s.MoreFailures || !bar.hasRoom()
}

func cloneFailures(failures []Failure) []Failure {
	failures = slices.Clone(failures)
	for i := range failures {
		failures[i].In = slices.Clone(failures[i].In)
	}
	return failures
}
