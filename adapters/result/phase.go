package result

import (
	"slices"
	"time"
)

// Phase is one step of a check: a run of tests, or a command that passes on exit code 0.
type Phase struct {
	Name       string
	Command    string  // empty for a phase that has no target
	Verdict    Verdict // empty for a phase that did not run
	NeedsTests bool
	Counts     Counts
	Confidence Confidence
	Duration   time.Duration
	Reason     string // why it did not pass, or did not run
}

// Texts points at all of the phase that is text.
func (p *Phase) Texts() []*string {
	return []*string{&p.Name, &p.Command, (*string)(&p.Verdict), (*string)(&p.Confidence), &p.Reason}
}

// phasesAlonePass reports whether a check asked for no tests, and all that it ran passed.
func (r *Report) phasesAlonePass() bool {
	ran := slices.DeleteFunc(slices.Clone(r.Phases), func(phase Phase) bool { return phase.Verdict == "" })
	fallsShort := func(phase Phase) bool { return phase.NeedsTests || phase.Verdict != VerdictPassed }
	return len(ran) > 0 && !slices.ContainsFunc(ran, fallsShort)
}
