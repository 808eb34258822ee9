package ctrf

import (
	"cmp"
	"time"

	"runparity/adapters/result"
)

// The status of a phase that did not run, and so has no verdict.
const skippedPhase result.Verdict = "skipped"

type phase struct {
	Name       string            `json:"name"`
	Status     result.Verdict    `json:"status"`
	Command    string            `json:"command,omitempty"`
	NeedsTests bool              `json:"needsTests"`
	Confidence result.Confidence `json:"confidence,omitempty"`
	Counts     result.Counts     `json:"counts"`
	DurationMs int64             `json:"durationMs"`
	Reason     string            `json:"reason,omitempty"`
}

func phasesOf(report *result.Report) []phase {
	var phases []phase
	for _, p := range report.Phases {
		phases = append(phases, phase{
			p.Name, cmp.Or(p.Verdict, skippedPhase), p.Command, p.NeedsTests, p.Confidence, p.Counts, p.Duration.Milliseconds(), p.Reason,
		})
	}
	return phases
}

func restorePhases(phases []phase) []result.Phase {
	var restored []result.Phase
	for _, p := range phases {
		if p.Status == skippedPhase {
			p.Status = ""
		}
		restored = append(restored, result.Phase{
			Name: p.Name, Verdict: p.Status, Command: p.Command, NeedsTests: p.NeedsTests, Confidence: p.Confidence,
			Counts: p.Counts, Duration: time.Duration(p.DurationMs) * time.Millisecond, Reason: p.Reason,
		})
	}
	return restored
}
