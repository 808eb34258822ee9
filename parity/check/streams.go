package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/result"
	"runparity/adapters/sys/proc"
	"runparity/harness"
)

// All of a phase's run_started come before its other events, but a wrapper's runners are known only
// as they start. So the first events wait this long for a further runner, and at most maxGathering in all.
const (
	gathering    = time.Second
	maxGathering = 5 * time.Second
)

// phaseStreams gives each runner of a phase a stream. The first stream has the first
// runner, those that start too late for their own, and all that the wrapper itself adds.
type phaseStreams struct {
	events *checkevents.Writer
	phase  *result.Phase
	first  *checkevents.Stream

	lock     sync.Mutex
	calls    int
	own      []ownStream
	timer    *time.Timer
	deadline time.Time
	flowing  bool
}

type ownStream struct {
	*checkevents.Stream
	name string
	call *harness.Call
}

func startStreams(events *checkevents.Writer, phase *result.Phase, framework string) *phaseStreams {
	first := events.Stream(phase.Name, phase.Name)
	_ = first.Start(framework, phase.Command)
	return &phaseStreams{events: events, phase: phase, first: first}
}

// open returns the stream for a runner that has just started.
func (s *phaseStreams) open(call *harness.Call) *checkevents.Stream {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.calls++
	if s.calls == 1 || s.flowing {
		return s.first
	}
	wanted := cmp.Or(call.Folder, proc.Getenv(call.Suite.Env, "npm_lifecycle_event"), call.Runner.Name)
	name := wanted
	hasName := func(other ownStream) bool { return other.name == name }
	for n := 2; name == s.phase.Name || slices.ContainsFunc(s.own, hasName); n++ {
		name = fmt.Sprint(wanted, " ", n)
	}
	stream := s.events.Stream(s.phase.Name, name)
	_ = stream.Start(call.Runner.Name, s.phase.Command)
	s.own = append(s.own, ownStream{stream, name, call})
	if s.timer != nil {
		s.timer.Reset(min(gathering, time.Until(s.deadline)))
	}
	return stream
}

func (s *phaseStreams) write(stream *checkevents.Stream, event result.Event) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.flowing = s.flowing || s.calls == 0
	if !s.flowing && s.timer == nil {
		s.events.Hold(true)
		s.timer, s.deadline = time.AfterFunc(gathering, s.flow), time.Now().Add(maxGathering)
	}
	_ = stream.Event(event)
}

func (s *phaseStreams) flow() {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.flowing {
		s.flowing = true
		s.events.Hold(false)
	}
}

// finish ends the first stream last: until then the phase is not complete.
func (s *phaseStreams) finish(execution *harness.Execution) {
	s.flow()
	if len(s.own) == 0 {
		_ = s.first.Finish(execution.Report)
		return
	}
	others := slices.Clone(execution.Calls)
	for _, stream := range s.own {
		if at := slices.Index(others, stream.call); at >= 0 {
			others = slices.Delete(others, at, at+1)
			_ = stream.Finish(stream.call.Report)
		} else {
			_ = stream.Withdraw()
		}
	}
	parts := []*result.Report{cmp.Or(execution.Rest, execution.Report)}
	for _, call := range others {
		parts = append(parts, call.Report)
	}
	report := result.Sum(parts...)
	// A wrapper's exit code that another stream explains is not this one's failure.
	if slices.ContainsFunc(s.own, func(stream ownStream) bool {
		return slices.Contains(execution.Calls, stream.call) && stream.call.Report.Verdict() == result.VerdictFailed
	}) {
		report.ExitCode = result.Sum(parts[1:]...).ExitCode
	}
	report.Duration = execution.Report.Duration
	_ = s.first.Finish(report)
}
