// Package checkevents reads and writes check-events: one JSON object a line,
// from any number of phases and streams at once. docs/events.md is the reference.
package checkevents

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/formats/ctrf"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/result"
)

const version = 2

// Phases lists the phases of a check, in the order that they run.
var Phases = []string{"typecheck", "lint", "test", "e2e", "build"}

// Kind is the "event" of a line.
type Kind string

// The events of version 2.
const (
	RunStarted   Kind = "run_started"
	TestStarted  Kind = "test_started"
	TestFinished Kind = "test_finished"
	Output       Kind = "output"
	RunFinished  Kind = "run_finished"
	Skipped      Kind = "skipped"
)

// Line is one event. Only the fields of its Event are set.
type Line struct {
	V      int    `json:"v"`
	Phase  string `json:"phase"`
	Event  Kind   `json:"event"`
	Stream string `json:"stream,omitempty"`
	At     string `json:"at,omitempty"`

	Framework  string     `json:"framework,omitempty"`
	Command    string     `json:"command,omitempty"`
	Reason     string     `json:"reason,omitempty"`
	Text       string     `json:"text,omitempty"`
	Status     string     `json:"status,omitempty"`
	ExitCode   *int       `json:"exitCode,omitzero"`
	DurationMs *float64   `json:"durationMs,omitzero"`
	Counts     *Counts    `json:"counts,omitzero"`
	Test       *ctrf.Test `json:"test,omitzero"`

	// Withdrawn numbers, from 1, the stream's test_finished events that a rerun or later output replaced.
	Withdrawn []int         `json:"withdrawn,omitempty"`
	Extra     ctrf.RunExtra `json:"extra,omitzero"`
}

// Counts are a stream's totals so far. Total is what it expects in the end, where its producer knows.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Pending int `json:"pending,omitzero"`
	Other   int `json:"other,omitzero"`
	Total   int `json:"total"`
}

func countsOf(c result.Counts) *Counts {
	return &Counts{c.Passed, c.Failed, c.Skipped, c.Pending, c.Other, c.Total()}
}

// Result returns the counts in the neutral model.
func (c Counts) Result() result.Counts {
	return result.Counts{Passed: c.Passed, Failed: c.Failed, Skipped: c.Skipped, Pending: c.Pending, Other: c.Other}
}

// Decode reads one line. A line of version 1 comes back as a run_finished.
func Decode(text string) (*Line, error) {
	var line Line
	if json.Unmarshal([]byte(text), &line, jsonwalk.Lenient) != nil || line.Phase == "" {
		return nil, errors.New("this is no check event, or a damaged one")
	}
	if line.V < version && line.Event == "" && line.Status != "" {
		line.Event = RunFinished
	}
	switch {
	case line.V > version:
		return nil, fmt.Errorf("this event is of version %d, and runparity reads up to %d", line.V, version)
	case !slices.Contains([]Kind{RunStarted, TestStarted, TestFinished, Output, RunFinished, Skipped}, line.Event):
		return nil, fmt.Errorf("unknown event %q", line.Event)
	case line.Test == nil && (line.Event == TestStarted || line.Event == TestFinished):
		return nil, fmt.Errorf("this %s has no test", line.Event)
	}
	return &line, nil
}

const failureNotice = "failed: "

// AnnouncesFailure reports whether the line names a failed test whose test_finished is still to come.
func (l *Line) AnnouncesFailure() bool {
	return l.Event == Output && l.Test != nil && strings.HasPrefix(l.Text, failureNotice)
}

// Producer names the line's phase and stream, as in "test" or "test/api".
func (l *Line) Producer() string {
	if l.Stream == "" {
		return l.Phase
	}
	return l.Phase + "/" + l.Stream
}
