package result

import (
	"fmt"
	"slices"
)

// Verdict is the one-word answer about a run.
type Verdict string

// The verdicts of a run that could be read.
const (
	VerdictPassed    Verdict = "passed"
	VerdictFailed    Verdict = "failed"
	VerdictUntrusted Verdict = "untrusted"
)

// Trusted reports whether the output reached its end and nothing in it contradicts the rest.
func (r *Report) Trusted() bool { return len(r.Doubts) == 0 }

// Verdict is derived, never stored, so that no code can set a run green.
func (r *Report) Verdict() Verdict {
	switch {
	case r.showsFailure() || r.exitedBadly():
		return VerdictFailed
	case r.Trusted() && (r.Counts.Passed > 0 || r.phasesAlonePass()):
		return VerdictPassed
	default:
		return VerdictUntrusted
	}
}

// AllDoubts returns the doubts or, of a trusted run that is still
// not green, the fact that nothing passed.
func (r *Report) AllDoubts() []Doubt {
	switch {
	case !r.Trusted() || r.Verdict() != VerdictUntrusted:
		return slices.Clone(r.Doubts)
	case r.Uncounted.Has(Passed):
		text := "this output neither names nor counts passing tests; ask the runner for verbose or JSON output"
		return []Doubt{{Kind: NothingPassed, Text: text}}
	default:
		return []Doubt{{Kind: NothingPassed, Text: "no test passed"}}
	}
}

// Explain returns the sentences of AllDoubts.
func (r *Report) Explain() []string { return sentences(r.AllDoubts()) }

// WeighExit records a process's exit code, and distrusts one that no failure
// explains. The reverse is no contradiction: tcltest exits 0 after failures.
// An exit code of 0 also shows that the process survived what it printed after its run.
// It is a step of the fold and of adapters.ReportOf, which all other code goes through.
func (r *Report) WeighExit(code int) {
	explained := r.Verdict() == VerdictFailed || r.HasDoubt(NeedsExitZero)
	if code == 0 {
		r.Doubts = slices.DeleteFunc(r.Doubts, func(doubt Doubt) bool { return doubt.Kind == NeedsExitZero })
	}
	r.noteExit(&code)
	if code != 0 {
		r.ExitCode = &code // a wrapper's own code stands above the one that it quotes
	}
	if code != 0 && !explained {
		r.Doubt(UnexplainedExit, fmt.Sprintf("the exit code is %d, but the output shows no failure", code))
	}
}

func (r *Report) showsFailure() bool { return r.Counts.Failed > 0 || len(r.Errors) > 0 }

func (r *Report) exitedBadly() bool { return r.ExitCode != nil && *r.ExitCode != 0 }
