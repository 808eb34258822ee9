package digest

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/sys/shell"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/stored"
)

// canRepeat reports whether the history holds all that it takes to start a run again. Of --files it lacks the patterns.
func canRepeat(run *history.Run) bool {
	return len(run.Command) > 0 && !slices.Contains(run.Command, "{files}")
}

func (r *reader) show(run *history.Run) string {
	return r.session.HistoryCommand("show", fmt.Sprint(run.ID))
}

func (s *series) follow(name history.TestName) string {
	return s.session.HistoryCommand(append([]string{"test", stored.Typed(name)}, s.labelFlag...)...)
}

func (s *series) bisect(name history.TestName) string {
	return s.session.OwnCommand(append([]string{"bisect", stored.Typed(name)}, s.labelFlag...)...)
}

// chooseLabelFlag keeps a command to the runs of the series, where there are others.
// A label that is new each night would leave out the nights before.
func (s *series) chooseLabelFlag() {
	label := s.label()
	hasOthers := slices.ContainsFunc(s.ledger.Runs, func(run *history.Run) bool { return run.Label != label })
	if hasOthers && label != "" && s.nights[0].newest().Label == label {
		s.labelFlag = []string{"--label", label}
	}
}

func (s *series) investigate(name history.TestName, run *history.Run) string {
	if len(run.Command) == 0 && s.HasSuite {
		// With no flag, flaky would only rank the history.
		return shell.Join([]string{harness.OwnName(), "flaky", "--budget", "5m", stored.Typed(name)})
	}
	if !canRepeat(run) {
		return s.follow(name)
	}
	return cmp.Or(stored.Investigation(s.session.Root, name, run), s.follow(name))
}
